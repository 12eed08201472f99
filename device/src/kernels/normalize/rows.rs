//! Each method, as a few all-reduces over a tile. A row that crosses tiles takes its numbers from `parts.rs` instead.

use super::all_reduce::{Fold, Member};
use super::memory::edges;
use super::parts;
use super::sums::{Method, Sums, finite};
use super::tile::Block;
use super::tuning::{BLOCKS, THREADS};
use crate::function::engine::{Cuts, hidden, typed};
use crate::function::exponential::exp_approx;
use crate::operator::Number;
use crate::{Float, Slice, SliceMut, thread};

/// One of a row's steps, if the row crosses tiles.
///
/// # Safety
/// Then `parts` are merged. `step` is below 4.
#[cfg_attr(target_os = "cuda", inline(always))]
unsafe fn step<T: Number>(parts: Slice<Sums>, row: Member, step: usize) -> Option<T> {
    // SAFETY: passed on to the caller.
    row.first_tile.map(|tile| unsafe { parts::step(parts, tile, step) })
}

/// `1 / divisor` for a count or a sum of exponentials, by Newton's method from the GPU's estimate. A division of `f64`s
/// would need more registers. 0 and infinity give NaN.
#[cfg_attr(target_os = "cuda", inline(always))]
fn reciprocal<T: Number + Float>(divisor: T) -> T {
    let refine = |estimate: T| estimate.mul_add((-divisor).mul_add(estimate, T::from(1.0)), estimate);
    let estimate = refine(T::from((divisor.as_f64() as f32).recip_approx()));
    if size_of::<T>() == 4 { estimate } else { refine(estimate) }
}

#[inline(always)]
fn sum_with<T: Number, P>(push: P) -> Fold<T, P, impl Fn(T, T) -> T> {
    Fold { identity: T::zeroed(), push, combine: T::plus }
}

/// Finds each row's greatest value, and then the sum of the exponentials of the differences to that.
///
/// # Safety
/// As for [`Block::load`]. If any row crosses tiles, `parts` are merged. `out` is aligned, and has a result for each
/// value, or for a log-sum-exp for each row.
#[cfg_attr(not(target_os = "cuda"), inline(never))]
pub unsafe fn softmax<T: Number + Float>(
    method: Method,
    values: Slice<u8>,
    cuts: Cuts,
    parts: Slice<Sums>,
    out: SliceMut<u8>,
) {
    thread::launch_bounds::<THREADS, BLOCKS>();
    let is_logarithm = || hidden((method == Method::LOG_SUM_EXP).into()) != 0;
    if is_logarithm() {
        let tile = cuts.tile(thread::block_idx_x() as usize);
        if tile.first_row == tile.last_row && tile.shares(cuts.row(tile.first_row)) {
            return;
        }
    }
    // SAFETY: the caller vouches for the parts.
    let step = |row, index| unsafe { step::<T>(parts, row, index) };
    // SAFETY: passed on to the caller.
    let (mut block, results) = unsafe { (Block::<T>::load(values, cuts), typed::<T, _>(out)) };

    block.fold(Fold { identity: T::LEAST, push: T::greater, combine: T::greater });
    block.settle(Some(T::greater), |row, greatest| step(row, 0).unwrap_or(finite(greatest)));
    if is_logarithm() {
        // SAFETY: there is a result for each row.
        block.for_each_number(cuts, |row, greatest| unsafe { results.write_unchecked(row, greatest) });
    }
    block.spread_and_fold(|value, greatest| exp_approx(value - greatest), sum_with(T::plus));
    block.settle(
        Some(T::plus),
        |row, sum| if is_logarithm() { sum } else { step(row, 1).unwrap_or(reciprocal(sum)) },
    );
    // SAFETY: passed on to the caller.
    unsafe {
        if is_logarithm() {
            block.for_each_number(cuts, |row, sum| {
                results.write_unchecked(row, results.read_unchecked(row) + sum.ln())
            });
        } else {
            block.spread(|value, factor| value * factor);
            block.store(cuts, out);
        }
    }
}

/// Takes each row's first value from it, then the mean of what is left, and then divides by the root of the mean
/// square.
///
/// The first step makes a large mean harmless, and equal values exactly 0. If a row's squares overflow or underflow
/// an `f32`, the last step multiplies it by a power of two instead, and the tile repeats that step.
///
/// # Safety
/// As for [`softmax`].
#[cfg_attr(not(target_os = "cuda"), inline(never))]
pub unsafe fn standardize<T: Number + Float>(
    values: Slice<u8>,
    cuts: Cuts,
    parts: Slice<Sums>,
    out: SliceMut<u8>,
) {
    thread::launch_bounds::<THREADS, BLOCKS>();
    // SAFETY: the caller vouches for the parts.
    let step = |row, index| unsafe { step::<T>(parts, row, index) };
    let repeats = edges().part(3, 1);
    if thread::thread_idx_x() == 0 {
        repeats.write(0, 0);
    }
    // SAFETY: passed on to the caller.
    let mut block = unsafe { Block::<T>::load(values, cuts) };
    let share = |row: Member| reciprocal(T::from(row.len as f32));

    block.settle(None, |row, first| step(row, 0).unwrap_or(first));
    block.spread_and_fold(|value, first| value - first, sum_with(T::plus));
    block.settle(Some(T::plus), |row, sum| step(row, 1).unwrap_or(sum * share(row)));

    let (is_narrow, squares) = (size_of::<T>() == 4, || sum_with(|sum, value: T| value.mul_add(value, sum)));
    let [tiny, huge] = [-80, 96].map(|power: i32| T::from(f32::from_bits(((127 + power) as u32) << 23)));
    let factor = |row, squares: T| match squares * share(row) {
        mean if mean == T::zeroed() => mean,
        mean if mean == T::GREATEST => T::from(f32::NAN),
        mean => mean.rsqrt_approx(),
    };
    block.spread_and_fold(|value, mean| value - mean, squares());
    block.settle(Some(T::plus), |row, squares| {
        let (factor, is_done) = match step(row, 2) {
            Some(factor) => (factor, step(row, 3) == Some(T::from(1.0))),
            None if is_narrow && squares == T::GREATEST => (tiny, false),
            None if is_narrow && squares < tiny && row.len > 1 => (huge, false),
            None => (factor(row, squares), true),
        };
        if is_narrow && !is_done {
            repeats.atomic_or(0, 1);
        }
        factor
    });
    if const { size_of::<T>() == 4 } && repeats.read(0) != 0 {
        block.spread_and_fold(|value, factor| value * factor, squares());
        block.settle(Some(T::plus), |row, squares| step(row, 3).unwrap_or(factor(row, squares)));
    }
    block.spread(|value, factor| value * factor);
    // SAFETY: passed on to the caller.
    unsafe { block.store(cuts, out) };
}
