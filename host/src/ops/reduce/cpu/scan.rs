//! Scanning rows in chunks of equal size: each chunk's open row, their prefixes, then the results.

use warpline_device::operator::Operator;

use super::fold;
use super::layout::{Layout, TASK};
use crate::sys::parallel::for_chunks;

/// Values after which a running sum moves into the prefix, so that its rounding errors stay small.
const BLOCK: usize = 256;

/// `carries` has room for a state for each of [`chunks`].
pub fn rows<T: Copy + Sync, O: Operator<T>>(
    operator: O,
    values: &[T],
    layout: Layout,
    carries: &mut [O::State],
    out: &mut [O::Output],
) {
    for_chunks(carries, 1, &|chunk, carry| {
        // What the chunk before holds of the row that this chunk's first value is in.
        let row = layout.row_of(chunk * TASK);
        let from = layout.start(row).max(chunk.saturating_sub(1) * TASK);
        let before = &values[layout.place(row, from)..layout.place(row, chunk * TASK)];
        carry[0] = fold::slice(operator, before, from as u64);
    });
    for chunk in 1..carries.len() {
        if layout.start(layout.row_of(chunk * TASK)) < (chunk - 1) * TASK {
            carries[chunk] = operator.combine(carries[chunk - 1], carries[chunk]);
        }
    }
    for_chunks(out, TASK, &|chunk, mut out| {
        let (layout, mut index, mut prefix) = (layout, chunk * TASK, carries[chunk]);
        let mut row = layout.row_of(index);
        let (mut origin, mut end) = (layout.start(row), layout.start(row + 1));
        while !out.is_empty() {
            while end == index {
                (row, origin, end, prefix) = (row + 1, end, layout.start(row + 2), operator.identity());
            }
            let (block, rest) = out.split_at_mut((end - index).min(BLOCK).min(out.len()));
            let (mut state, mut done) = (operator.identity(), 0);
            let values = &values[layout.place(row, index)..][..block.len()];
            // Small states are cheap to join but slow to wait for, so four values at a time wait for the earlier ones.
            if const { size_of::<O::State>() == 4 } {
                for (results, values) in
                    block.as_chunks_mut::<4>().0.iter_mut().zip(values.as_chunks::<4>().0)
                {
                    let (earlier, mut own) = (state, operator.lift(values[0], (index + done) as u64));
                    for at in 0..4 {
                        if at > 0 {
                            own = operator.push(own, values[at], (index + done + at) as u64);
                        }
                        state = operator.combine(earlier, own);
                        results[at] = operator.finish(operator.combine(prefix, state), origin as u64);
                    }
                    done += 4;
                }
            }
            for at in done..block.len() {
                state = operator.push(state, values[at], (index + at) as u64);
                block[at] = operator.finish(operator.combine(prefix, state), origin as u64);
            }
            index += block.len();
            (prefix, out) = (operator.combine(prefix, state), rest);
        }
    });
}

/// The number of chunks in `len` values.
pub fn chunks(len: usize) -> usize {
    len.div_ceil(TASK)
}
