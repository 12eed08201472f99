//! The gradient of a softmax: `y * (g - s)` for each result `y` and its gradient `g`, where `s` is the row's sum of
//! `y * g`.
//!
//! That is one all-reduce, over a tile of each array.

use core::cell::Cell;

use super::all_reduce::Fold;
use super::parts;
use super::sums::Sums;
use super::tile::Block;
use super::tuning::{GRADIENT_BLOCKS, THREADS};
use crate::function::engine::Cuts;
use crate::operator::Number;
use crate::unroll::unrolled;
use crate::{Float, Slice, SliceMut, thread};

/// # Safety
/// As for [`Block::load`], of both arrays. If any row crosses tiles, `parts` are merged. `out` is aligned, and has a
/// result for each value.
#[cfg_attr(not(target_os = "cuda"), inline(never))]
pub unsafe fn of_softmax<T: Number + Float>(
    [results, gradients]: [Slice<u8>; 2],
    cuts: Cuts,
    parts: Slice<Sums>,
    out: SliceMut<u8>,
) {
    thread::launch_bounds::<THREADS, GRADIENT_BLOCKS>();
    // SAFETY: passed on to the caller.
    let results = unsafe { Block::<T>::load(results, cuts) }.own;
    thread::sync_threads();
    // SAFETY: as above.
    let mut block = unsafe { Block::<T>::load(gradients, cuts) };
    unrolled(Block::<T>::OWN as usize, |at| block.own[at] *= results[at]);

    block.fold(Fold { identity: T::zeroed(), push: T::plus, combine: T::plus });
    // SAFETY: the caller vouches for the parts.
    let sum_of_parts = |tile| unsafe { parts::step(parts, tile, 0) };
    block.settle(Some(T::plus), |row, sum| row.first_tile.map_or(sum, sum_of_parts));
    // The values are visited in their order.
    let at = Cell::new(0);
    block.spread(|product, sum| product - results[at.replace(at.get() + 1)] * sum);
    // SAFETY: passed on to the caller.
    unsafe { block.store(cuts, out) };
}
