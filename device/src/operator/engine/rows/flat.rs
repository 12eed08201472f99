//! Reduces one long row with an operator that commutes, in a grid-stride loop.
//!
//! As the order of the values does not matter, the blocks take turns along the row. That keeps the loads of the
//! whole GPU close together in memory, which is faster than a share for each warp. The warps' totals are then
//! joined as seams, like those of any row that crosses shares.

use bytemuck::Pod;

use super::seams::{self, NO_ROW};
use crate::bytes::{VECTOR, Vector};
use crate::operator::Operator;
use crate::operator::engine::common::{lane, warp_index};
use crate::operator::engine::tuning::{FLAT_VECTORS, THREADS};
use crate::unroll::{doublings, unrolled};
use crate::{Slice, arch, thread, warp};

/// Folds the block's turns, and leaves the warps' seams.
///
/// # Safety
/// `values` is aligned to the size of a `T`.
pub unsafe fn fold<T: Pod, O: Operator<T>>(operator: O, values: Slice<T>) {
    let (per_vector, index) = (VECTOR / size_of::<T>(), thread::index_1d());
    let loads = if size_of::<T>() < 4 { FLAT_VECTORS / 4 } else { FLAT_VECTORS };
    let start = (values.address().wrapping_neg() % VECTOR / size_of::<T>()).min(values.len());
    let end = values.len() - (values.len() - start) % per_vector;

    let mut total = operator.identity();
    let edge = if index < start { index } else { end + (index - start) };
    if let Some(value) = values.get(edge) {
        total = operator.lift(value, edge as u64);
    }
    let push = |operator: O, mut state, vector: &Vector, first: usize| {
        for at in 0..per_vector {
            // SAFETY: the vector holds this many values, and any bytes are a valid one.
            let value = unsafe { vector.as_ptr().cast::<T>().add(at).read_unaligned() };
            state = operator.push(state, value, (first + at) as u64);
        }
        state
    };

    let stride = THREADS as usize * per_vector;
    let whole = end - (end - start) % (loads * stride);
    let (block, rank) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let mut first = start + block * loads * stride + rank * per_vector;
    operator.__unswitch(|operator| {
        while first < whole {
            let (mut vectors, mut turn) = ([Vector::default(); FLAT_VECTORS], operator.identity());
            // SAFETY: `start..whole` is whole turns of aligned vectors.
            unrolled(loads, |step| vectors[step] = unsafe { values.read_packed(first + step * stride) });
            unrolled(loads, |step| turn = push(operator, turn, &vectors[step], first + step * stride));
            total = operator.combine(total, turn);
            first += thread::grid_dim_x() as usize * loads * stride;
        }
    });
    let mut rest = (index * per_vector) as u32;
    while rest < (end - whole) as u32 {
        let first = whole + arch::keep_rolled(rest) as usize;
        // SAFETY: `whole..end` is whole, aligned vectors.
        total = push(operator, total, &unsafe { values.read_packed(first) }, first);
        rest += (thread::count_1d() * per_vector) as u32;
    }

    doublings(true, |distance| total = operator.combine(total, warp::shuffle_xor(total, distance)));
    if lane() == 0 {
        // The row ends in the last warp, so there its total is a head, and elsewhere a tail.
        let (seams, is_last) = (seams::of_warps(), index + 32 == thread::count_1d());
        seams.write_row(warp_index(), [if is_last { 0 } else { NO_ROW }, 0]);
        seams.write_head(warp_index(), total);
        seams.write_tail(warp_index(), total);
    }
}
