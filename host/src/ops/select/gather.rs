//! The public methods that take, pad and unpad rows.

use warpline_device::operator::{Number, Sum};

use super::cpu::{self, Gather};
use super::plan;
use crate::error::{Result, ensure};
use crate::ops::layout::Integers;
use crate::ops::map::check_output;
use crate::resident::{
    AsShaped, ByRow, DeviceJagged, DeviceMatrix, EvenRows, MatrixView, MatrixViewMut, RowLayout, Rows, Shaped,
};
use crate::runtime::{Device, Scratch, View, ViewMut};

impl Device {
    /// Rows whose row `i` is row `indices[i]` of the input. Indices may repeat, and groups are not kept.
    ///
    /// This waits for queued work, and moves four words to the host. It fails, naming its position, if an index is
    /// past the last row.
    ///
    /// ```
    /// use warpline::{Device, Jagged};
    ///
    /// let device = Device::best()?;
    /// let rows = device.upload(Jagged::from(vec![vec![1, 2, 3], vec![], vec![4]]))?;
    /// let taken = device.take_rows(&rows, &device.upload(&[2, 0])?)?;
    /// let matrix = device.pad(&taken, -1, None)?;
    /// assert_eq!(matrix.download()?.to_rows(), [[4, -1, -1], [1, 2, 3]]);
    /// assert_eq!(device.unpad(&matrix, taken.layout())?.download()?, taken.download()?);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn take_rows<'a, T: Number>(
        &self,
        rows: impl Shaped<T>,
        indices: impl Into<View<'a, u64>>,
    ) -> Result<DeviceJagged<T>> {
        let (parts, indices) = (rows.shaped(), indices.into());
        let layout = RowLayout::from_lengths(
            self.taken_lengths(parts.by_row(), parts.columns.longest, indices)?.view(),
        )?;
        let mut values = self.uninit(layout.value_count())?;
        gather(
            parts.by_row(),
            Some(indices),
            layout.cuts(),
            layout.columns(),
            T::zeroed(),
            values.view_mut(),
        )?;
        DeviceJagged::new(values, layout)
    }

    /// [`take_rows`](Self::take_rows) into the front of `values`. It waits too, and returns the number of values.
    ///
    /// `offsets` gets the start of each row, and then the end of the last. It also fails if `values` is too short.
    pub fn take_rows_into<'a, 'b, 'c, T: Number>(
        &self,
        rows: impl Shaped<T>,
        indices: impl Into<View<'a, u64>>,
        values: impl Into<ViewMut<'b, T>>,
        offsets: impl Into<ViewMut<'c, u64>>,
    ) -> Result<usize> {
        let (parts, indices, values, mut offsets) =
            (rows.shaped(), indices.into(), values.into(), offsets.into());
        self.check_owns(values.device(), "the output")?;
        check_output(self, &offsets, indices.len() + 1, "index, and one more")?;
        let (longest, room) = (parts.columns.longest, values.len());
        let lengths = self.taken_lengths(parts.by_row(), longest, indices)?;
        Integers::of(lengths.view()).running_totals(offsets.view_mut())?;
        let len = self.reduce(offsets.view().slice(indices.len()..)?, Sum)? as usize;
        ensure!(
            len <= room,
            "the output has {room} elements, but the rows that are taken have {len}; give it room for those"
        );
        let rows = Rows::Offsets(offsets.view());
        gather(parts.by_row(), Some(indices), rows, longest, T::zeroed(), values.slice(..len)?).map(|()| len)
    }

    /// Queues the lengths of the rows at `indices`. The next wait reports a bad index.
    fn taken_lengths<T: Number>(
        &self,
        source: ByRow<T>,
        longest: usize,
        indices: View<u64>,
    ) -> Result<Scratch<'_, u64>> {
        self.check_owns(source.values.device(), "the input")?;
        lengths(self, source.rows, source.values.len(), longest, indices)
    }

    /// A matrix with a row for each of the input's, which is followed by `fill`.
    ///
    /// It is as wide as the longest row, but at most `greatest_width`. Longer rows lose their ends.
    /// [`take_rows`](Self::take_rows) has an example.
    pub fn pad<T: Number>(
        &self,
        rows: impl Shaped<T>,
        fill: T,
        greatest_width: Option<usize>,
    ) -> Result<DeviceMatrix<T>> {
        let columns = rows.shaped().columns;
        let width = columns.longest.min(greatest_width.unwrap_or(usize::MAX));
        let mut matrix = self.uninit_matrix(columns.rows.count(), width)?;
        self.pad_into(rows, fill, &mut matrix).map(|()| matrix)
    }

    /// [`pad`](Self::pad) into a matrix of any width, with a row for each of the input's.
    pub fn pad_into<'b, T: Number>(
        &self,
        rows: impl Shaped<T>,
        fill: T,
        out: impl Into<MatrixViewMut<'b, T>>,
    ) -> Result<()> {
        let (parts, out) = (rows.shaped(), out.into());
        self.check_owns(parts.values.device(), "the input")?;
        self.check_owns(out.device(), "the output")?;
        let (count, width, pitch) = (parts.columns.rows.count(), out.columns(), out.pitch());
        ensure!(out.rows() == count, "the output has {} rows, but must have the input's {count}", out.rows());
        // The gather steps over the gaps too, so a narrow part of a wide matrix is quicker by way of a copy.
        if count > 1 && pitch / 4 > width {
            let mut packed = self.scratch(count * width)?;
            let rows = Rows::Even(EvenRows { count, len: width, pitch: width });
            gather(parts.by_row(), None, rows, width, fill, packed.view_mut())?;
            return self.copy_matrix_into(MatrixView::new(count, width, width, packed.view())?, out);
        }
        // Each row is taken to reach the next, and `width` spares the gap.
        let len = if count == 0 { 0 } else { (count - 1) * pitch + width };
        let rows = Rows::Even(EvenRows { count, len: pitch, pitch });
        gather(parts.by_row(), None, rows, width, fill, out.into_cells().slice(..len)?)
    }

    /// The reverse of [`pad`](Self::pad): the start of each row of `matrix`, as long as that row is in `layout`.
    ///
    /// Fails unless the layout has as many rows as the matrix, and none that is longer than the matrix is wide.
    pub fn unpad<'a, T: Number>(
        &self,
        matrix: impl Into<MatrixView<'a, T>>,
        layout: &RowLayout,
    ) -> Result<DeviceJagged<T>> {
        let mut values = self.uninit(layout.value_count())?;
        self.unpad_into(matrix, layout, &mut values)?;
        DeviceJagged::new(values, layout.clone())
    }

    /// [`unpad`](Self::unpad) into an element for each of the layout's values.
    pub fn unpad_into<'a, 'b, T: Number>(
        &self,
        matrix: impl Into<MatrixView<'a, T>>,
        layout: &RowLayout,
        out: impl Into<ViewMut<'b, T>>,
    ) -> Result<()> {
        let (matrix, out) = (matrix.into(), out.into());
        self.check_owns(matrix.device(), "the matrix")?;
        self.check_owns(layout.device(), "the layout")?;
        let (rows, columns, longest) = (matrix.rows(), matrix.columns(), layout.columns());
        ensure!(
            layout.rows() == rows,
            "the layout has {} rows, but must have the matrix's {rows}",
            layout.rows()
        );
        ensure!(
            longest <= columns,
            "the layout has a row of {longest} values, but the matrix only {columns} columns; \
             pad to the full width, or give a layout of shorter rows"
        );
        check_output(self, &out, layout.value_count(), "value of the layout")?;
        gather(matrix.shaped().by_row(), None, layout.cuts(), longest, T::zeroed(), out)
    }
}

fn lengths<'a>(
    device: &'a Device,
    rows: Rows<View<u64>>,
    values: usize,
    longest: usize,
    indices: View<u64>,
) -> Result<Scratch<'a, u64>> {
    device.check_owns(indices.device(), "the list of indices")?;
    ensure!(
        indices.len().checked_mul(longest).is_some(),
        "{} rows of up to {longest} values may be more than 64 bits can count; take fewer at a time",
        indices.len()
    );
    let mut lengths = device.scratch(indices.len())?;
    if !device.is_cpu() {
        plan::lengths(rows, values, indices, lengths.view_mut())?;
    } else if let Some(position) =
        cpu::lengths(rows.host(), values, indices.host(), lengths.view_mut().host())
    {
        device.defer_fault(plan::BAD_ROW, position);
    }
    Ok(lengths)
}

/// Fills the first `width` values of each of the `rows` of `out` from a row of `source`, and then with `fill`. That row
/// is the one at its index, or without `indices` the one at its own position.
fn gather<T: Number>(
    source: ByRow<T>,
    indices: Option<View<u64>>,
    rows: Rows<View<u64>>,
    width: usize,
    fill: T,
    out: ViewMut<T>,
) -> Result<()> {
    if out.is_empty() {
        return Ok(());
    }
    if !out.device().is_cpu() {
        let (source, fill) =
            (ByRow { values: source.values.bytes(), rows: source.rows }, bytemuck::bytes_of(&fill));
        return plan::gather(plan::gather_kernel::<T>(), source, indices, rows, width, fill, out.bytes());
    }
    let (indices, rows) = (indices.map(View::host), rows.host());
    Gather { source: source.rows.host(), indices, rows, width }.run(source.values.host(), fill, out.host());
    Ok(())
}
