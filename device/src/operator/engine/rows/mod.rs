//! Segmented reduction: a result for each row, in one launch whose speed does not depend on the rows' lengths.
//!
//! Giving each row to one thread or warp would leave most of the GPU idle beside a long row. So the work is
//! balanced by *merge path* (Merrill and Garland, 2016). Think of the values and the row ends as one sorted
//! sequence, the path. Each step along it either adds a value or finishes a row. (Finishing takes longer, so it really
//! counts as several steps.)
//!
//! ```text
//! path     1 2 ┃ ┃ 3 ┃ 4 5 6 7 8 9 ┃      ┃ is a row's end
//! shares   └ warp 0 ┘└ warp 1 ┘└ warp 2 ┘
//! ```
//!
//! 1. Each warp gets a share of equally many steps. It finds the share's first row by a search in the offsets.
//! 2. The warp works in *rounds*, each of which looks at the next 32 rows. Unless their values are in shared memory
//!    already, it copies a tile of values there, with coalesced loads.
//! 3. The lanes share out the values of the rows that fit, and fold them. See `pieces.rs`.
//! 4. The rows that are complete get their results. Of a long row that is not, the state so far waits for the next
//!    round. A short one starts anew there.
//! 5. A row that crosses into another share is left unfinished, in the share's seam. `seams.rs` finishes it.
//!
//! One row with an operator that commutes needs none of this, and goes to `flat.rs`.

mod flat;
mod path;
mod pieces;
mod seams;
mod tile;

use core::marker::PhantomData;

use bytemuck::Pod;

use super::common::{Settings, cast, is_small, lane, operator_from, place_in_block, warp_index};
use super::results::write_lanes;
use super::stage::{STEP, Stage};
use super::tuning::{PIECE_MARGINS, ROW_BLOCKS, ROW_PREFETCH, ROW_VECTORS, THREADS, WARPS};
use crate::operator::Operator;
use crate::{Slice, SliceMut, shared_array, thread, warp};
use path::Path;
pub use path::{MOST_STEPS, RowShape};
use pieces::Pieces;
use seams::{Joiner, NO_ROW};
use tile::{Fetched, Tile};

/// The parameters of [`run`].
pub type Params = (Settings, Slice<u8>, Slice<u64>, RowShape, SliceMut<u8>, SliceMut<u64>, SliceMut<u8>);

/// Writes a result for each row that `offsets` cut, or for the even rows of `shape` if there are no offsets.
///
/// # Safety
/// - `values` is aligned to the size of a `T`, and `out` holds at least one aligned output: one a row.
/// - The offsets start at 0, never decrease, and end at the number of values. Even rows end with the values too.
/// - The warps' shares cover all values and row ends.
/// - `scratch` is aligned to 16 bytes, and has 16 bytes and two states for each block.
/// - `tally[0]` is 0, as it is again afterwards.
#[cfg_attr(not(target_os = "cuda"), inline(never))]
pub unsafe fn run<T: Pod, O: Operator<T>>((settings, values, offsets, shape, scratch, tally, out): Params) {
    thread::launch_bounds::<THREADS, ROW_BLOCKS>();
    // SAFETY: passed on to the caller.
    unsafe {
        let values = cast::<u8, T, _>(values);
        let joiner =
            Joiner { operator: operator_from::<T, O>(settings), out: cast(out), marker: PhantomData };
        let path = Path { offsets, rows: joiner.out.len() as u64, values: values.len() as u64, shape };
        if const { O::COMMUTATIVE && is_small::<T, O>() } && path.rows == 1 {
            flat::fold(joiner.operator, values);
        } else {
            walk(&joiner, values, path);
        }
        joiner.finish(scratch, tally);
    }
}

/// Writes the rows that end in the warp's share, but for the first, and leaves the warp's seam.
///
/// # Safety
/// As for [`run`].
unsafe fn walk<T: Pod, O: Operator<T>>(joiner: &Joiner<T, O>, values: Slice<T>, path: Path) {
    let (operator, seams, own, gap) = (joiner.operator, seams::of_warps(), lane(), path.shape.gap as i32);
    let share = path.share((thread::block_idx_x() as usize * WARPS + warp_index()) as u64);
    if own == 0 {
        seams
            .write_row(warp_index(), [if share.closed > 0 { share.first_row } else { NO_ROW }, share.origin]);
    }
    // These are seldom needed. Beside a larger state they wait in shared memory, and leave the registers to it.
    let parked = shared_array![[u64; 2]; WARPS];
    if !is_small::<T, O>() {
        if own == 0 {
            parked.write(warp_index(), [share.first_row, share.first_value]);
        }
        warp::sync_warp();
    }
    let firsts = || {
        if is_small::<T, O>() {
            [share.first_row, share.first_value]
        } else {
            parked.read(place_in_block().1)
        }
    };
    // SAFETY: valid offsets put the share within the values.
    let values = || unsafe { values.part_unchecked(firsts()[1] as usize, share.values as usize) };
    let (mut tile, mut fetched) = (tile::<T, O>(values()), Fetched::default());
    // A wide state leaves no registers for the next stride. The other warps cover the wait for it then.
    let fetches_early = const { size_of::<O::State>() <= 16 };
    if fetches_early {
        // SAFETY: a share is short enough, and the caller vouches for the alignment.
        unsafe { tile.fetch(values(), &mut fetched) };
    }
    // `row` is the first row that is not complete, `origin` its start, and `next` its first value that is not folded.
    let mut origin = share.origin.saturating_sub(share.first_value) as i32;
    let (mut row, mut next, mut has_carry, mut fetched_end) = (0, origin, false, share.fetch_end(own));

    loop {
        let row_end = share.end(fetched_end);
        if warp::ballot((row_end > tile.end) & (tile.end - next <= tile.kept() as i32)) != 0 {
            let values = values();
            // SAFETY: as above.
            unsafe {
                if !fetches_early {
                    fetched = Fetched::default();
                    tile.fetch(values, &mut fetched);
                }
                tile.advance(values, &fetched);
                if fetches_early {
                    tile.fetch(values, &mut fetched);
                }
            }
        }
        let (row_start, base) = (warp::shuffle_up(row_end, 1) + gap, tile.base());
        let to = row_end.min(tile.end);
        let places = [if own == 0 { next } else { row_start }.min(to), to].map(|index| (index - base) as u32);
        let margin = PIECE_MARGINS[usize::from(!is_small::<T, O>())];
        let pieces = Pieces::of(tile, firsts()[1].wrapping_add_signed(base.into()), places, margin);
        let (folded, reached) = (pieces.row[1] - pieces.row[0], base + pieces.row[1] as i32);
        let incomplete = warp::ballot(reached != row_end);
        let complete = if incomplete == 0 { 32 } else { incomplete.trailing_zeros() };
        let own_origin = if own == 0 { origin } else { row_start } as u32;
        let closed = complete.min(share.closed - row);
        fetched_end = share.fetch_end(row + complete + own);
        // With a wide state, a round takes long enough for the next offsets to arrive.
        if fetches_early && incomplete == 0 {
            share.prefetch(row + own + ROW_PREFETCH);
        }

        let mut state = operator.__fold(pieces);
        if has_carry {
            warp::sync_warp();
            if own == 0 {
                state = operator.combine(seams.read_tail(place_in_block().1), state);
            }
            warp::sync_warp();
        }
        if closed > 0 {
            if row | own == 0 {
                seams.write_head(place_in_block().1, state);
            }
            let ([first_row, first_value], lanes) = (firsts(), [u32::from(row == 0), closed]);
            let result = || operator.finish(state, first_value + u64::from(own_origin));
            // SAFETY: these rows come before the open one, so they exist.
            unsafe { write_lanes(joiner.out, first_row as usize + row as usize, lanes, result) };
            origin = warp::shuffle(row_end, closed - 1) + gap;
        }
        (row, next, has_carry) = (row + closed, origin, false);
        if closed < 32 {
            // The seam's tail holds the open row in the end, and until then the row that a round leaves unfinished.
            let is_kept = own == closed && (closed < complete || own == 0 || folded > tile.kept());
            if is_kept {
                seams.write_tail(place_in_block().1, state);
            }
            has_carry = warp::ballot(is_kept) != 0;
            // Through a ballot, the assembler knows that the warp stays together.
            if warp::ballot(closed < complete) != 0 {
                break;
            }
            if has_carry {
                next = warp::shuffle(reached, closed);
            }
        }
    }
}

/// The warp's tile. It keeps less where wide results need shared memory too.
fn tile<T: Pod, O: Operator<T>>(values: Slice<T>) -> Tile<T> {
    const fn bytes(kept: usize) -> usize {
        (kept + ROW_VECTORS) * STEP
    }
    let (all, kept) = if const { size_of::<O::Output>() > 16 } {
        (shared_array![u8; WARPS * bytes(1)], 1)
    } else {
        (shared_array![u8; WARPS * bytes(2)], 2)
    };
    Tile::before(values, Stage::of_warp(all, bytes(kept)), kept)
}
