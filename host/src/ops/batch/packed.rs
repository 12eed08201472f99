//! A copy of a matrix without the gaps between its rows, for the kernels that read many rows as one run.

use crate::error::Result;
use crate::resident::{EvenRows, MatrixView, MatrixViewMut};
use crate::runtime::{Scratch, View};

/// Copies `rows` of `values`, which have `value_bytes` each, to scratch memory. Returns that, and the rows in it.
pub(crate) fn packed_rows(
    values: View<'_, u8>,
    value_bytes: usize,
    rows: EvenRows,
) -> Result<(Scratch<'_, u8>, EvenRows)> {
    let (device, width, pitch) = (values.device(), rows.len * value_bytes, rows.pitch * value_bytes);
    let mut packed = device.scratch(rows.count * width)?;
    let destination = MatrixViewMut::new(rows.count, width, width, packed.view_mut())?;
    device.copy_matrix_into(MatrixView::new(rows.count, width, pitch, values)?, destination)?;
    Ok((packed, EvenRows { pitch: rows.len, ..rows }))
}
