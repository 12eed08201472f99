//! Sorting the rows that fit on the chip, by the sorting networks of `network.rs`.
//!
//! A row gets a team with a thread for every 16 or 32 of its values. A *short* row's team fits a warp, and a *medium*
//! row's a block. The work goes in rounds:
//!
//! 1. The threads take their seats at some rows. See `seat.rs`.
//! 2. Unless the warp's *stage* in shared memory has those rows already, it is emptied and filled anew, with coalesced
//!    accesses. The values become keys on their way in.
//! 3. Each thread takes its part of a row into its registers, the team sorts, and each puts its part back.
//! 4. Quantiles and the first k are read off the stage at once. Sorted values and positions leave it when it is emptied.
//!
//! Where positions matter, each key is *tagged* with its column. That also makes the sort stable.

mod first;
mod item;
mod results;
mod seat;
mod stage;

use self::item::Ascending;
pub use self::item::{Item, Plain, Tagged};
pub use self::results::Results;
pub use self::seat::{EvenSeats, Work};
use self::seat::{Seat, Seats};
use self::stage::Stage;
pub use self::stage::shared_bytes;
use super::key::Codec;
use super::tuning::THREADS;
use crate::network::{self, Exchange};
use crate::unroll::unrolled_below;
use crate::{Slice, arch, dynamic_shared, thread, warp};

/// Sorts rows, and writes their results. A thread takes up to `N` values.
///
/// # Safety
/// - `values` is aligned for the codec's type, and the rows cut it. Short rows have no gaps between them.
/// - The results have room for those rows.
/// - Plain items take a top-k only of short rows, and for a k up to [`MOST_PICKED`](super::tuning::MOST_PICKED).
/// - A block has [`shared_bytes`] of dynamic shared memory, and for medium rows [`THREADS`] threads.
#[cfg_attr(target_os = "cuda", inline(always))]
pub unsafe fn run<I: Item, const N: usize>(codec: Codec, values: Slice<u8>, work: Work, results: Results) {
    let is_medium = !work.medium.is_empty();
    let meet = || if is_medium { thread::sync_threads() } else { warp::sync_warp() };
    let (mut seats, mut stage) = (Seats::<N>::new(work), Stage::<I::Word, N>::empty());
    let order = &Ascending { one: codec.one() };
    // SAFETY: a round's values are in its rows and fit the stage, and the caller vouches for the rest.
    unsafe {
        loop {
            let round = seats.next(|row| results.of_empty_row::<I>(row));
            if is_medium || !round.is_some_and(|round| stage.has_next(&round)) {
                results.of_values::<I, N>(&codec, values, stage);
                let Some(round) = &round else { return };
                meet();
                stage = Stage::fill(&codec, values, round, seats.look_ahead(round));
                warp::sync_warp();
                // The keys of a medium row move between its warps.
                if is_medium {
                    stage.has_places = arch::count_running_threads(stage.has_places) > 0;
                }
            }
            let Some(round) = round else { return };
            let seat = Seat { place: stage.take(round.len).wrapping_add(round.seat.place), ..round.seat };
            // Fewer items make a much smaller network.
            let is_packed = !I::IS_TAGGED && !results.fractions.is_empty();
            match (round.longest, !I::IS_TAGGED && results.k > 0) {
                (..=8, true) => {
                    first::pick::<I::Word, N>(stage, seat, 8, round.longest.min(results.k as u32))
                }
                (_, true) => first::pick::<I::Word, N>(stage, seat, N, results.k as u32),
                (..=8, _) => sort::<I, N>(stage, seat, 8, is_packed, order),
                (..=16, _) if N > 16 => sort::<I, N>(stage, seat, 16, is_packed, order),
                _ => sort::<I, N>(stage, seat, N, is_packed, order),
            }
            meet();
            results.of_row::<I, N>(&codec, values, stage, seat);
        }
    }
}

/// Sorts each seat's row on the stage. No thread has more than `slots` values, and with fewer than `N` each team is one
/// thread. If `is_packed`, a thread's keys go back to [packed](stage::Run::packed) cells.
///
/// # Safety
/// The rows are on the stage.
#[cfg_attr(target_os = "cuda", inline(always))]
#[cfg_attr(not(target_os = "cuda"), inline(never))]
unsafe fn sort<I: Item, const N: usize>(
    stage: Stage<I::Word, N>,
    seat: Seat,
    slots: usize,
    is_packed: bool,
    order: &Ascending,
) {
    let (column, mut items) = (seat.member * N as u32, [I::LAST; N]);
    let (own, run) = (seat.len.saturating_sub(column).min(N as u32), stage.run(seat.place + column));
    // SAFETY: the places are in the thread's row.
    unsafe {
        if I::IS_TAGGED || slots <= 8 {
            unrolled_below(slots, own, |slot| {
                items[slot] = I::new(run.cell(slot).read(0), column + slot as u32)
            });
        } else {
            run.pack(own);
            unrolled_below(slots, own, |slot| items[slot] = I::new(run.packed(slot).read(0), 0));
        }
    }
    network::sort_own(&mut items[..slots], order);
    if slots == N {
        let exchange = Exchange { cells: dynamic_shared(), threads: THREADS, at_once: N / 2 };
        network::merge_team(&mut items, seat.team(), Some(exchange), order);
    }
    // Few slots may keep their addresses in registers throughout the sort.
    let run = if slots <= 8 { run } else { stage.run(arch::opaque_32(seat.place + column)) };
    // SAFETY: as above.
    unsafe {
        match is_packed {
            true => unrolled_below(slots, own, |slot| run.packed(slot).write(0, items[slot].staged(0))),
            false => {
                unrolled_below(slots, own, |slot| run.cell(slot).write(0, items[slot].staged(seat.place)))
            }
        }
    }
}
