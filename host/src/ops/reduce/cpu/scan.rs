//! Scanning rows in chunks of equal size: each chunk's open row, their prefixes, then the results.

use warpline_device::operator::Operator;

use super::fold::{TASK, fold};
use crate::sys::parallel::for_chunks;

/// Values after which a running sum moves into the prefix, so that its rounding errors stay small.
const BLOCK: usize = 256;

/// `carries` has room for a state for each of [`chunks`].
pub fn rows<T: Copy + Sync, O: Operator<T>>(
    operator: O,
    values: &[T],
    offsets: &[u64],
    carries: &mut [O::State],
    out: &mut [O::Output],
) {
    let row_of = |index: usize| offsets.partition_point(|&start| start <= index as u64) - 1;
    // The start of the row that a chunk's first value is in.
    let open = |chunk: usize| offsets[row_of(chunk * TASK)] as usize;
    for_chunks(carries, 1, &|chunk, carry| {
        let from = open(chunk).max(chunk.saturating_sub(1) * TASK);
        carry[0] = fold(operator, &values[from..chunk * TASK], from as u64);
    });
    for chunk in 1..carries.len() {
        if open(chunk) < (chunk - 1) * TASK {
            carries[chunk] = operator.combine(carries[chunk - 1], carries[chunk]);
        }
    }
    for_chunks(out, TASK, &|chunk, out| {
        let (base, mut at, mut prefix) = (chunk * TASK, 0, carries[chunk]);
        let mut row = row_of(base);
        while at < out.len() {
            while offsets[row + 1] as usize == base + at {
                (row, prefix) = (row + 1, operator.identity());
            }
            let end = (offsets[row + 1] as usize - base).min(at + BLOCK).min(out.len());
            let (origin, mut state) = (offsets[row], operator.identity());
            let block = out[at..end].iter_mut().zip(&values[base + at..]);
            for (index, (result, &value)) in ((base + at) as u64..).zip(block) {
                state = operator.push(state, value, index);
                *result = operator.finish(operator.combine(prefix, state), origin);
            }
            (prefix, at) = (operator.combine(prefix, state), end);
        }
    });
}

/// The number of chunks in `len` values.
pub fn chunks(len: usize) -> usize {
    len.div_ceil(TASK)
}
