//! Sorting the rows that fit on the chip, by [sorting networks](crate::network).
//!
//! A row gets a team with a thread for every 16 or 32 of its values. A *short* row's team fits a warp, and a *medium*
//! row's a block. The work goes in rounds:
//!
//! 1. The threads take their seats at some rows. See `seat.rs`.
//! 2. Each warp copies its values to the *stage* in shared memory, with coalesced loads, and turns them into keys.
//! 3. Each thread takes its part of a row into its registers, the team sorts, and each puts its part back.
//! 4. The results are read off the stage: the values, their positions, quantiles, or the first k. See `results.rs`.
//!
//! Where positions matter, each key is *tagged* with its column. That also makes the sort stable.

mod item;
mod results;
mod seat;
mod stage;

pub use self::item::{Item, Plain, Tagged};
pub use self::results::Results;
use self::seat::{Round, Seats};
use self::stage::Stage;
pub use self::stage::shared_bytes;
use super::key::Codec;
use super::params::{RowsRef, parameter};
use super::tuning::THREADS;
use crate::network::{self, Exchange};
use crate::unroll::unrolled_below;
use crate::{Slice, arch, dynamic_shared, thread, warp};

parameter! {
    /// The rows that a launch sorts: the short ones if `medium` is empty, and else those.
    Work {
        rows: RowsRef,
        /// The steps in a warp's share of short rows. A row's end counts as `ROW_WEIGHT` steps, and a value as one.
        share: u64,
        /// The lists of medium rows, and their lengths.
        medium: Slice<u64>,
        counters: Slice<u64>,
    }
}

/// Sorts rows, and writes their results.
///
/// # Safety
/// - `values` is aligned for the codec's type, and the rows cut it. Short rows have no gaps between them.
/// - The results have room for those rows.
/// - A block has [`shared_bytes`] of dynamic shared memory, and for medium rows [`THREADS`] threads.
#[cfg_attr(target_os = "cuda", inline(always))]
pub unsafe fn run<I: Item, const N: usize>(codec: Codec, values: Slice<u8>, work: Work, results: Results) {
    let is_medium = !work.medium.is_empty();
    let meet = || if is_medium { thread::sync_threads() } else { warp::sync_warp() };
    let mut seats = Seats::<N>::new(work);
    let mut is_first = true;
    // SAFETY: the results have room for every row.
    let on_empty = |row| unsafe { results.of_empty_row::<I>(row) };
    while let Some(round) = seats.next(on_empty) {
        let stage = Stage::<I::Word>::new();
        round.prefetch(&codec, values, is_first || is_medium, !is_medium);
        is_first = false;
        // SAFETY: a round's values are in its rows, and fit the warp's part of the stage.
        unsafe {
            stage.fill(&codec, values, &round);
            warp::sync_warp();
            // Fewer items make a much smaller network.
            match round.longest {
                ..=8 => sort::<I, N>(stage, &round, 8),
                ..=16 if N > 16 => sort::<I, N>(stage, &round, 16),
                _ => sort::<I, N>(stage, &round, N),
            }
            meet();
            results.write::<I>(&codec, values, stage, &round);
        }
        meet();
    }
}

/// Sorts each row of the round on the stage. No thread has more than `slots` values, and with fewer than `N` each team
/// is one thread.
///
/// # Safety
/// The round's rows are on the stage.
#[cfg_attr(target_os = "cuda", inline(always))]
#[cfg_attr(not(target_os = "cuda"), inline(never))]
unsafe fn sort<I: Item, const N: usize>(stage: Stage<I::Word>, round: &Round, slots: usize) {
    let (seat, mut items) = (round.seat, [I::LAST; N]);
    let column = seat.team.member * N as u32;
    let (first, own) = (seat.place + column, seat.len.saturating_sub(column));
    // SAFETY: the places are in the thread's row.
    unrolled_below(slots, own, |slot| {
        items[slot] = I::new(unsafe { stage.read(first + slot as u32) }, column + slot as u32)
    });
    network::sort_own(&mut items[..slots], &item::Ascending);
    if slots == N {
        let exchange = Exchange { cells: dynamic_shared(), threads: THREADS, at_once: N / 2 };
        network::merge_team(&mut items, seat.team, Some(exchange), &item::Ascending);
    }
    // Unless this is hidden, each slot's address stays in a register throughout the sort.
    let first = arch::opaque_32(first);
    // SAFETY: as above.
    unrolled_below(slots, own, |slot| unsafe {
        stage.write(first + slot as u32, items[slot].staged(seat.place))
    });
}
