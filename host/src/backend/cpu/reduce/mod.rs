//! Reduce and scan on the CPU. Work is cut by its size alone, so the number of threads changes no bit.

pub mod columns;
mod fold;
pub mod scan;

use std::ops::Range;

use warpline_device::operator::Operator;

use super::{GRAIN, with_simd};
use fold::{LEAF, fold, fold_leaf};

/// Values in one task.
const TASK: usize = GRAIN / 4;

pub fn all<T: Copy + Sync, O: Operator<T>>(operator: O, values: &[T]) -> O::Output {
    operator.finish(fold(operator, values, 0), 0)
}

pub fn rows<T: Copy + Sync, O: Operator<T>>(
    operator: O,
    values: &[T],
    offsets: &[u64],
    out: &mut [O::Output],
) {
    let cost = |row: usize| offsets[row] as usize + row;
    divide(0..out.len(), out, &|row| row, &cost, &|rows, out| {
        with_simd(
            #[inline(always)]
            || {
                for (result, &[start, end]) in out.iter_mut().zip(offsets[rows.start..].array_windows()) {
                    let row = &values[start as usize..end as usize];
                    let state = if row.len() <= LEAF {
                        fold_leaf(operator, row, start)
                    } else {
                        fold(operator, row, start)
                    };
                    *result = operator.finish(state, start);
                }
            },
        );
    });
}

/// Runs `work` in parallel on ranges of `parts`, each with its own piece of `out`.
///
/// Part `i` starts at `place(i)` in the whole output, and the parts before it cost `cost(i)`.
fn divide<E: Send>(
    parts: Range<usize>,
    out: &mut [E],
    place: &(dyn Fn(usize) -> usize + Sync),
    cost: &(dyn Fn(usize) -> usize + Sync),
    work: &(dyn Fn(Range<usize>, &mut [E]) + Sync),
) {
    if parts.len() <= 1 || cost(parts.end) - cost(parts.start) <= TASK {
        return work(parts, out);
    }
    let middle = parts.start.midpoint(parts.end);
    let (left, right) = out.split_at_mut(place(middle) - place(parts.start));
    join(&mut || divide(parts.start..middle, left, place, cost, work), &mut || {
        divide(middle..parts.end, right, place, cost, work)
    });
}

/// Runs `work` in parallel on each `len` elements of `out`, with the index of that chunk.
fn in_chunks<E: Send>(out: &mut [E], len: usize, work: &(dyn Fn(usize, &mut [E]) + Sync)) {
    let total = out.len();
    if total > 0 {
        let place = |chunk: usize| total.min(chunk * len);
        divide(0..total.div_ceil(len), out, &place, &|chunk| chunk * TASK, &|chunks, out| {
            work(chunks.start, out)
        });
    }
}

/// Not generic, so that rayon is compiled once and not for every operator and type.
fn join(left: &mut (dyn FnMut() + Send), right: &mut (dyn FnMut() + Send)) {
    rayon::join(left, right);
}
