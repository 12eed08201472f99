//! The pitched copy and row gather.

use bytemuck::Pod;

use super::{cpu, plan};
use crate::error::{Result, ensure};
use crate::resident::{DeviceMatrix, MatrixView, MatrixViewMut};
use crate::runtime::{Device, View};
use crate::sys::copy;

impl Device {
    /// Copies a matrix into a new one.
    ///
    /// ```
    /// use warpline::{Device, MatrixView};
    ///
    /// let device = Device::best()?;
    /// let cells = device.upload(&[1, 2, 3, 4, 5, 6])?;
    /// let last_two_columns = MatrixView::new(2, 2, 3, cells.slice(1..)?)?;
    /// assert_eq!(device.copy_matrix(last_two_columns)?.download()?.to_rows(), [[2, 3], [5, 6]]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn copy_matrix<'a, T: Pod>(&self, source: impl Into<MatrixView<'a, T>>) -> Result<DeviceMatrix<T>> {
        let source = source.into();
        let mut destination = self.uninit_matrix(source.rows(), source.columns())?;
        self.copy_matrix_into(source, &mut destination).map(|()| destination)
    }

    /// Copies a matrix over one of the same shape. The pitches may differ, and the gaps between rows stay as they are.
    ///
    /// ```
    /// use warpline::{Device, Matrix, MatrixViewMut};
    ///
    /// let device = Device::best()?;
    /// let (tile, mut image) = (device.upload(&Matrix::from_rows(&[[1, 2], [3, 4]])?)?, device.zeros(6)?);
    /// device.copy_matrix_into(&tile, MatrixViewMut::new(2, 2, 3, &mut image)?)?;
    /// assert_eq!(image.download()?, [1, 2, 0, 3, 4, 0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn copy_matrix_into<'a, T: Pod>(
        &self,
        source: impl Into<MatrixView<'a, T>>,
        destination: impl Into<MatrixViewMut<'a, T>>,
    ) -> Result<()> {
        let (source, destination) = (source.into(), destination.into());
        self.check_owns(source.device(), "the source")?;
        self.check_destination(destination.view(), source.rows(), source.columns())?;
        let [width, from_pitch, to_pitch] = [source.columns(), source.pitch(), destination.pitch()]
            .map(|cells| cells.saturating_mul(size_of::<T>()));
        if from_pitch == width && to_pitch == width {
            return self.copy_into(source.cells(), destination.into_cells());
        }
        if self.is_cpu() {
            let (from, to) = (source.cells().bytes().host(), destination.into_cells().bytes().host());
            copy::rows(from, from_pitch, to, to_pitch, width);
            return Ok(());
        }
        plan::rows(self, source, None, destination)
    }

    /// A matrix whose row `i` is row `indices[i]` of `source`. Indices may repeat.
    ///
    /// An index past the last row leaves its row unspecified, and the next download or [`wait`](Self::wait)
    /// fails with its position.
    ///
    /// ```
    /// use warpline::{Device, Matrix};
    ///
    /// let device = Device::best()?;
    /// let table = device.upload(&Matrix::from_rows(&[[1, 2], [3, 4], [5, 6]])?)?;
    /// let picked = device.gather_rows(&table, &device.upload(&[2, 0, 2])?)?;
    /// assert_eq!(picked.download()?.to_rows(), [[5, 6], [1, 2], [5, 6]]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn gather_rows<'a, T: Pod>(
        &self,
        source: impl Into<MatrixView<'a, T>>,
        indices: impl Into<View<'a, u64>>,
    ) -> Result<DeviceMatrix<T>> {
        let (source, indices) = (source.into(), indices.into());
        let mut destination = self.uninit_matrix(indices.len(), source.columns())?;
        self.gather_rows_into(source, indices, &mut destination).map(|()| destination)
    }

    /// [`gather_rows`](Self::gather_rows) into a matrix with a row for each index, and the source's columns.
    ///
    /// ```
    /// use warpline::{Device, Matrix};
    ///
    /// let device = Device::best()?;
    /// let table = device.upload(&Matrix::from_rows(&[[1, 2], [3, 4]])?)?;
    /// let mut swapped = device.zero_matrix(2, 2)?;
    /// device.gather_rows_into(&table, &device.upload(&[1, 0])?, &mut swapped)?;
    /// assert_eq!(swapped.download()?.values(), [3, 4, 1, 2]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn gather_rows_into<'a, T: Pod>(
        &self,
        source: impl Into<MatrixView<'a, T>>,
        indices: impl Into<View<'a, u64>>,
        destination: impl Into<MatrixViewMut<'a, T>>,
    ) -> Result<()> {
        let (source, indices, destination) = (source.into(), indices.into(), destination.into());
        self.check_owns(source.device(), "the source")?;
        self.check_owns(indices.device(), "the list of indices")?;
        self.check_destination(destination.view(), indices.len(), source.columns())?;
        if indices.is_empty() {
            return Ok(());
        }
        if !self.is_cpu() {
            return plan::rows(self, source, Some(indices), destination);
        }
        let [width, from_pitch, to_pitch] =
            [source.columns(), source.pitch(), destination.pitch()].map(|cells| cells * size_of::<T>());
        let (from, to) = (source.cells().bytes().host(), destination.into_cells().bytes().host());
        if let Some(position) =
            cpu::gather((from, from_pitch), source.rows(), indices.host(), (to, to_pitch), width)
        {
            self.defer_fault(plan::BAD_ROW, position);
        }
        Ok(())
    }

    fn check_destination<T: Pod>(
        &self,
        destination: MatrixView<T>,
        rows: usize,
        columns: usize,
    ) -> Result<()> {
        ensure!(
            (destination.rows(), destination.columns()) == (rows, columns),
            "cannot copy {rows} x {columns} cells over {} x {}",
            destination.rows(),
            destination.columns()
        );
        self.check_owns(destination.device(), "the destination")
    }
}
