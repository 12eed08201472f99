//! Segmented reduction: a result for each row, in one launch whose speed does not depend on the rows' lengths.
//!
//! Giving each row to one thread or warp would leave most of the GPU idle beside a long row. So the work is
//! balanced by *merge path* (Merrill and Garland, 2016). Think of the values and the row ends as one sorted
//! sequence, the path. Each step along it either adds a value or finishes a row.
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

use core::marker::PhantomData;

use bytemuck::Pod;

use super::common::{Settings, cast, is_small, lane, operator_from, warp_index};
use super::flat;
use super::path::Path;
pub use super::path::{MOST_STEPS, RowShape};
use super::pieces::Pieces;
use super::results::write_lanes;
use super::seams::{self, Joiner, NO_ROW};
use super::tile::{Stage, Tile};
use super::tuning::{ROW_BLOCKS, ROW_PREFETCH, THREADS, WARPS};
use crate::operator::Operator;
use crate::{Slice, SliceMut, thread, warp};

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
pub unsafe fn run<T: Pod, O: Operator<T>>((settings, values, offsets, shape, scratch, tally, out): Params) {
    match size_of::<O::State>() {
        ..=16 => thread::launch_bounds::<THREADS, ROW_BLOCKS>(),
        17..=48 => thread::launch_bounds::<THREADS, 3>(),
        _ => thread::launch_bounds::<THREADS, 2>(),
    }
    // SAFETY: passed on to the caller.
    unsafe {
        let values = cast::<u8, T, _>(values);
        let joiner =
            Joiner { operator: operator_from::<T, O>(settings), out: cast(out), marker: PhantomData };
        let path = Path { offsets, rows: joiner.out.len() as u64, shape };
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
    let (operator, seams, stage) = (joiner.operator, seams::of_warps(), Stage::<T>::of_warp());
    let (own, len, gap) = (lane(), Tile::<T>::LEN, path.shape.gap as usize);
    let share = path.share((thread::block_idx_x() as usize * WARPS + warp_index()) as u64);
    if own == 0 {
        seams
            .write_row(warp_index(), [if share.closed > 0 { share.first_row } else { NO_ROW }, share.origin]);
    }
    // `row` is the first row that is not complete, `origin` its start, and `next` its first value that is not folded.
    let (mut row, mut origin, mut next, mut has_carry) = (0, 0, 0, false);
    let (mut base, mut row_end) = (-1 - len as i32, share.end(own));

    loop {
        // A tile holds no gap, so rows with gaps between them take a round each.
        let (mut skipped, mut reach, mut most) = (share.first_value as usize, share.values, 32);
        if gap > 0 {
            skipped += (share.first_row + u64::from(row)).min(path.rows - 1) as usize * gap;
            reach = warp::shuffle(row_end, 0);
            (row_end, base, most) = (reach, -1 - len as i32, 1);
        }
        if warp::ballot(row_end.wrapping_sub(base as u32) > len) != 0 {
            // SAFETY: the share's values, or those up to the next gap, lie in the values.
            unsafe {
                let values = values.part_unchecked(skipped, reach as usize);
                let tile = Tile::at(values, next, reach);
                tile.load(values, stage);
                base = tile.base;
            }
        }
        let (place, index) =
            (|value: u32| value.wrapping_sub(base as u32), |place: u32| place.wrapping_add(base as u32));
        let below = warp::shuffle_up(row_end, 1);
        let (from, to) = (place(if own == 0 { next } else { below }).min(len), place(row_end));
        let pieces = Pieces::of(stage, share.first_value.wrapping_add_signed(base.into()), from, to.min(len));
        let complete = warp::ballot(pieces.row[1] == to).trailing_ones().min(most);
        let own_origin = share.first_value + u64::from(if own == 0 { origin } else { below });
        let (closed, last_end) = (complete.min(share.closed - row), row_end);
        row_end = share.end(row + complete + own);
        share.prefetch(row + 2 * own + ROW_PREFETCH);

        let mut state = operator.__fold(pieces);
        if has_carry {
            warp::sync_warp();
            if own == 0 {
                state = operator.combine(seams.read_tail(warp_index()), state);
            }
            warp::sync_warp();
        }
        if closed > 0 {
            if row + own == 0 {
                seams.write_head(warp_index(), state);
            }
            let (first, lanes) = (share.first_row as usize + row as usize, [u32::from(row == 0), closed]);
            // SAFETY: these rows come before the open one, so they exist.
            unsafe { write_lanes(joiner.out, first, lanes, operator.finish(state, own_origin)) };
            origin = warp::shuffle(last_end, closed - 1);
        }
        (row, next, has_carry) = (row + closed, origin, false);
        if closed < 32 {
            // The seam's tail holds the open row in the end, and until then the row that a round leaves unfinished.
            let is_kept = own == closed && (closed < complete || own == 0 || pieces.row[1] - from >= len / 8);
            if is_kept {
                seams.write_tail(warp_index(), state);
            }
            has_carry = warp::ballot(is_kept) != 0;
            // Through a ballot, the assembler knows that the warp stays together.
            if warp::ballot(closed < complete) != 0 {
                break;
            }
            if has_carry {
                next = index(warp::shuffle(pieces.row[1], closed));
            }
        }
    }
}
