//! Reducing rows: short ones in batches, and long ones by halves, which keeps the rounding error of a sum small.

use std::ops::Range;

use warpline_device::operator::Operator;
use warpline_device::operator::on_cpu::{FoldRows, LEAF};

use super::layout::{Layout, TASK};
use crate::sys::parallel::{divide, join};

/// The rows whose states wait together to be finished.
const BATCH: usize = 128;

pub fn rows<T: Copy + Sync, O: Operator<T>>(
    operator: O,
    values: &[T],
    layout: Layout,
    out: &mut [O::Output],
) {
    let cost = |row: usize| layout.start(row) + row;
    let is_one_task = |rows: Range<usize>| cost(rows.end) - cost(rows.start) <= TASK;
    divide(0..out.len(), out, &|row| row, &is_one_task, &|rows, out| {
        let (mut room, mut states) = ([0; BATCH + 1], [bytemuck::Zeroable::zeroed(); BATCH]);
        for (batch, out) in out.chunks_mut(BATCH).enumerate() {
            let first = rows.start + batch * BATCH;
            let bounds = layout.starts(first, &mut room[..=out.len()]);
            let start = layout.place(first, bounds[0] as usize).min(values.len());
            fold(operator, &values[start..], bounds, layout.gap, &mut states[..out.len()]);
            for at in 0..out.len() {
                out[at] = operator.finish(states[at], bounds[at]);
            }
        }
    });
}

/// The state of `values`, the first of which has the index `first`.
pub fn slice<T: Copy + Sync, O: Operator<T>>(operator: O, values: &[T], first: u64) -> O::State {
    let [mut earlier, mut later] = [operator.identity(); 2];
    if values.len() <= LEAF {
        fold(operator, values, &[first, first + values.len() as u64], 0, std::slice::from_mut(&mut earlier));
        return earlier;
    }
    let (left, right) = values.split_at((values.len() / 2).next_multiple_of(LEAF));
    both(values.len() > TASK, &mut || earlier = slice(operator, left, first), &mut || {
        later = slice(operator, right, first + left.len() as u64);
    });
    operator.combine(earlier, later)
}

/// Runs both closures: on two threads if they are `large`.
pub fn both(large: bool, left: &mut (dyn FnMut() + Send), right: &mut (dyn FnMut() + Send)) {
    if large {
        return join(left, right);
    }
    left();
    right();
}

#[inline(never)]
fn fold<T: Copy + Sync, O: Operator<T>>(
    operator: O,
    values: &[T],
    bounds: &[u64],
    gap: usize,
    states: &mut [O::State],
) {
    let long = &|row: &[T], first| slice(operator, row, first);
    operator.__on_cpu::<false>(FoldRows { values, bounds, gap, long, states }, 0);
}
