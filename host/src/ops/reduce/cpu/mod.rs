//! Reduce and scan on the CPU. Work is cut by its size alone, so the number of threads changes no bit.
//!
//! The inner loops of the reductions are the operators' own, in `warpline_device::operator::on_cpu`.

mod columns;
mod fold;
pub mod layout;
mod scan;
#[cfg(test)]
mod tests;

use warpline_device::operator::Operator;

use crate::error::Result;
use crate::resident::Rows;
use crate::runtime::Device;
pub use columns::{reduce as columns, scan as scan_columns};
use layout::Layout;

pub fn all<T: Copy + Sync, O: Operator<T>>(operator: O, values: &[T]) -> O::Output {
    operator.finish(fold::slice(operator, values, 0), 0)
}

pub fn rows<T: Copy + Sync, O: Operator<T>>(
    operator: O,
    values: &[T],
    rows: Rows<&[u64]>,
    out: &mut [O::Output],
) {
    fold::rows(operator, values, Layout::new(rows, values.len()), out);
}

pub fn scan_rows<T: Copy + Sync, O: Operator<T>>(
    device: &Device,
    operator: O,
    values: &[T],
    rows: Rows<&[u64]>,
    out: &mut [O::Output],
) -> Result<()> {
    let mut carries = device.scratch(scan::chunks(out.len()))?;
    scan::rows(operator, values, Layout::new(rows, values.len()), carries.view_mut().host(), out);
    Ok(())
}

/// The most scratch memory that reducing or scanning the columns of such rows takes, in any groups.
///
/// It holds lists of the long rows and no states, so it is at most a 64th of a byte for each value.
pub fn columns_scratch_bytes(values: usize, rows: usize, longest: usize) -> usize {
    columns::scratch_words(values, rows, longest) * size_of::<usize>()
}
