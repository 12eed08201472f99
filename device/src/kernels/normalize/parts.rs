//! The rows that cross from one tile into another.
//!
//! Each tile has two slots for [`Sums`]: the first for a row that began in an earlier tile, and the second for a row
//! that begins in it and goes on. A warp looks after each tile's start, and the row that crosses it.
//!
//! ```text
//! tiles    │ 0         │ 1         │ 2         │
//! a row            └─1─┴─────2─────┴─4─┘            its parts' slots
//! ```
//!
//! 1. One launch sums all parts.
//! 2. The next merges each row's later parts in runs of [`FAN_IN`], the next those runs, and so on.
//! 3. The warp that merges the last run adds the row's first part. It leaves the row's [steps](Sums::steps) in that
//!    part's slot, where the tiles find them, or writes the row's log-sum-exp.

use super::sums::{Method, Sums, finite};
use super::tuning::{FAN_IN, PART_LOADS, full_tile_of};
use crate::function::engine::{Cuts, Row, for_rounds, lane, typed, warp_in_launch};
use crate::function::exponential::exp_approx;
use crate::operator::Number;
use crate::unroll::{doublings, rolled, unrolled};
use crate::{Float, Slice, SliceMut, warp};

/// The warp's tile, and the row that crosses into it.
#[cfg_attr(target_os = "cuda", inline(always))]
fn crossing(cuts: Cuts) -> Option<(usize, Row)> {
    let tile = 1 + warp_in_launch();
    if cuts.origin(tile) >= cuts.values() {
        return None;
    }
    let row = cuts.row(cuts.first_row(tile));
    (row.start < cuts.origin(tile)).then_some((tile, row))
}

/// Leaves what `sum` makes of each part, given its first value's index and its length.
#[cfg_attr(target_os = "cuda", inline(always))]
fn for_parts(cuts: Cuts, parts: SliceMut<Sums>, sum: impl Fn(usize, usize) -> Sums) {
    let Some((tile, row)) = crossing(cuts) else { return };
    let origin = cuts.origin(tile);
    rolled(0, 1 + u32::from(row.start >= cuts.origin(tile - 1)), |side| {
        let part = if side == 0 { origin..row.end.min(cuts.origin(tile + 1)) } else { row.start..origin };
        let sums = sum(part.start, part.end - part.start);
        if lane() == 0 {
            parts.write(2 * tile - side as usize, sums);
        }
    });
}

/// # Safety
/// There is a warp for each tile but the first. `values` is aligned, and is cut by `cuts`.
#[cfg_attr(not(target_os = "cuda"), inline(never))]
pub unsafe fn sum<T: Number + Float>(method: Method, values: Slice<u8>, cuts: Cuts, parts: SliceMut<Sums>) {
    for_parts(cuts, parts, |start, len| {
        // SAFETY: the part lies in a row.
        let part = unsafe { typed::<T, _>(values).part_unchecked(start, len) };
        if method == Method::STANDARDIZE { moments(part) } else { exponentials(part) }
    });
}

/// # Safety
/// As for [`sum`], of both arrays.
#[cfg_attr(not(target_os = "cuda"), inline(never))]
pub unsafe fn sum_products<T: Number + Float>(factors: [Slice<u8>; 2], cuts: Cuts, parts: SliceMut<Sums>) {
    for_parts(cuts, parts, |start, len| {
        // SAFETY: the part lies in a row.
        let [a, b] = factors.map(|factor| unsafe { typed::<T, _>(factor).part_unchecked(start, len) });
        let (len, batch, mut sum) = (len as u32, 32 * PART_LOADS as u32, T::zeroed());
        rolled(0, len.div_ceil(batch), |turn| {
            let (first, mut pairs) = (turn * batch + lane(), [[T::zeroed(); 2]; PART_LOADS]);
            // SAFETY: only values of the part are read.
            unsafe {
                let (a, b) = (a.tail(first.min(len) as usize), b.tail(first.min(len) as usize));
                for_rounds(PART_LOADS, first, len, |at| {
                    pairs[at] = [a.read_unchecked(32 * at), b.read_unchecked(32 * at)]
                });
            }
            unrolled(PART_LOADS, |at| sum += pairs[at][0] * pairs[at][1]);
        });
        Sums { count: len.into(), first: of_lanes(sum, T::plus).as_f64(), ..Sums::default() }
    });
}

/// Hands `visit` a lane's values of a part, a few at a time, with `padding` in place of those past its end.
#[cfg_attr(target_os = "cuda", inline(always))]
fn for_each_batch<T: Number>(part: Slice<T>, padding: T, mut visit: impl FnMut(&[T; PART_LOADS])) {
    let (len, batch) = (part.len() as u32, 32 * PART_LOADS as u32);
    rolled(0, len.div_ceil(batch), |turn| {
        let (first, mut values) = (turn * batch + lane(), [padding; PART_LOADS]);
        // SAFETY: only values of the part are read.
        unsafe {
            let own = part.tail(first.min(len) as usize);
            for_rounds(PART_LOADS, first, len, |at| values[at] = own.read_unchecked(32 * at));
        }
        visit(&values);
    });
}

/// Combines the values of all lanes with an operation that commutes.
#[cfg_attr(target_os = "cuda", inline(always))]
fn of_lanes<T: Number>(mut value: T, combine: impl Fn(T, T) -> T) -> T {
    doublings(true, |distance| value = combine(value, warp::shuffle_xor(value, distance)));
    value
}

#[cfg_attr(target_os = "cuda", inline(always))]
fn exponentials<T: Number + Float>(part: Slice<T>) -> Sums {
    let (mut shift, mut sum) = (finite(T::LEAST), T::zeroed());
    for_each_batch(part, T::LEAST, |values| {
        let (earlier, mut batch) = (shift, T::zeroed());
        unrolled(PART_LOADS, |at| shift = shift.greater(values[at]));
        shift = finite(shift);
        unrolled(PART_LOADS, |at| batch += exp_approx(values[at] - shift));
        sum = sum * exp_approx(earlier - shift) + batch;
    });
    let greatest = of_lanes(shift, T::greater);
    let sum = of_lanes(sum * exp_approx(shift - greatest), T::plus);
    Sums { count: part.len() as f64, shift: greatest.as_f64(), first: sum.as_f64(), second: 0.0 }
}

#[cfg_attr(target_os = "cuda", inline(always))]
fn moments<T: Number + Float>(part: Slice<T>) -> Sums {
    let (shift, mut sum, mut squares) = (part.read(0), 0.0, 0.0);
    for_each_batch(part, shift, |values| {
        unrolled(PART_LOADS, |at| {
            let difference = values[at].as_f64() - shift.as_f64();
            (sum, squares) = (sum + difference, Float::mul_add(difference, difference, squares));
        });
    });
    let (sum, squares) = (of_lanes(sum, |a, b| a + b), of_lanes(squares, |a, b| a + b));
    Sums::of_differences(part.len() as f64, shift.as_f64(), sum, squares)
}

/// # Safety
/// There is a warp for each tile but the first. `stride` is a power of [`FAN_IN`], and the launches for all lower ones
/// have run. For a log-sum-exp, `out` has an aligned result for each row.
#[cfg_attr(not(target_os = "cuda"), inline(never))]
pub unsafe fn merge<T: Number + Float>(
    method: Method,
    cuts: Cuts,
    stride: usize,
    parts: SliceMut<Sums>,
    out: SliceMut<u8>,
) {
    let Some((tile, row)) = crossing(cuts) else { return };
    let (first, last) = (full_tile_of::<T>(row.start), full_tile_of::<T>(row.end - 1));
    // An earlier launch has finished a row whose later parts are all within one stride.
    if (tile - first - 1) & (stride * FAN_IN - 1) != 0 || stride > 1 && last - first <= stride {
        return;
    }
    let (each, mut sums) = (FAN_IN / 32, Sums::default());
    rolled(0, each as u32, |at| {
        let other = tile + (lane() as usize * each + at as usize) * stride;
        if other <= last {
            sums = sums.merge(parts.read(2 * other), method);
        }
    });
    if last - tile >= each * stride {
        // Only lane 0 needs the total, so it does not matter what the last lanes get.
        doublings(false, |distance| sums = sums.merge(warp::shuffle_down(sums, distance), method));
    }
    if lane() != 0 {
        return;
    }
    if last - first > stride * FAN_IN {
        return parts.write(2 * tile, sums);
    }
    let whole = parts.read(2 * first + 1).merge(sums, method);
    // SAFETY: the caller vouches for the results, and a slot has room for four aligned numbers.
    unsafe {
        if method == Method::LOG_SUM_EXP {
            typed::<T, _>(out).write(row.index, T::from_f64(whole.log_sum_exp()));
        } else {
            typed::<[T; 4], _>(parts.part(2 * first + 1, 1).as_bytes()).write(0, whole.steps(method));
        }
    }
}

/// One of the [steps](Sums::steps) of a row that crosses tiles.
///
/// # Safety
/// The row starts in `first_tile`, its parts are merged, and `step` is below 4.
#[cfg_attr(target_os = "cuda", inline(always))]
pub unsafe fn step<T: Number>(parts: Slice<Sums>, first_tile: u32, step: usize) -> T {
    // SAFETY: the tile has slots, which are aligned for any number and have room for four.
    unsafe {
        typed::<T, _>(parts.part_unchecked(2 * first_tile as usize + 1, 1).as_bytes()).read_unchecked(step)
    }
}
