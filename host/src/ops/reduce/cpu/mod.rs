//! Reduce and scan on the CPU. Work is cut by its size alone, so the number of threads changes no bit.

pub mod columns;
mod fold;
pub mod scan;

use warpline_device::operator::Operator;

use crate::sys::{parallel, with_simd};
use fold::{LEAF, fold, fold_leaf, is_one_task};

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
    parallel::divide(0..out.len(), out, &|row| row, &|rows| is_one_task(rows, cost), &|rows, out| {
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
