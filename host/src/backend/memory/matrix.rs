//! Matrices on a device.
//!
//! ```text
//! ┌─────────── pitch ───────────┐
//! ┌────── columns ──────┐
//! │ row 0               │ gap   │ row 1               │ gap   │ last row            │
//! ```

use bytemuck::Pod;
use warpline_device::MatrixSpan;

use super::allocation::Allocation;
use super::{Buffer, View, ViewMut, host_vec};
use crate::backend::Device;
use crate::data::Matrix;
use crate::error::{Error, Result, ensure};

/// A matrix on a [`Device`], from [`Device::upload`] or [`Device::zero_matrix`].
///
/// On a GPU and the emulator, rows of 2 KiB or more start on cache lines.
#[derive(Debug)]
pub struct DeviceMatrix<T> {
    cells: Buffer<T>,
    layout: Layout,
}

/// A matrix on a device, borrowed for reading.
#[derive(Clone, Copy, Debug)]
pub struct MatrixView<'a, T> {
    cells: View<'a, T>,
    layout: Layout,
}

/// A matrix on a device, borrowed for writing. Nothing is written in the gaps between rows.
#[derive(Debug)]
pub struct MatrixViewMut<'a, T> {
    cells: ViewMut<'a, T>,
    layout: Layout,
}

#[derive(Clone, Copy, Debug)]
struct Layout {
    rows: usize,
    columns: usize,
    pitch: usize,
}

impl Layout {
    /// The layout that suits `device`. Padding costs at most a sixteenth.
    fn choose<T>(device: &Device, rows: usize, columns: usize) -> Result<Self> {
        const LINE: usize = 128;
        Allocation::bytes_for::<T>(device, columns)?;
        let pad = !device.is_cpu() && columns.saturating_mul(size_of::<T>()) >= 16 * LINE;
        let padded = (pad && LINE.is_multiple_of(size_of::<T>()))
            .then(|| columns.checked_next_multiple_of(LINE / size_of::<T>()));
        Ok(Self { rows, columns, pitch: padded.flatten().unwrap_or(columns) })
    }

    /// The cells from the first to the last, or `usize::MAX` if there are more.
    fn extent(self) -> usize {
        if self.rows == 0 || self.columns == 0 {
            return 0;
        }
        (self.rows - 1).saturating_mul(self.pitch).saturating_add(self.columns)
    }

    fn checked<T: Pod>(cells: View<T>, rows: usize, columns: usize, pitch: usize) -> Result<Self> {
        // Even with no rows, operations count a row's bytes.
        Allocation::bytes_for::<T>(cells.device(), columns)?;
        let len = cells.len();
        ensure!(pitch >= columns, "a pitch of {pitch} is less than the {columns} columns");
        // Where the pitch separates no cells, it must not enter any sum.
        let layout = Self { rows, columns, pitch: if rows <= 1 || columns == 0 { columns } else { pitch } };
        ensure!(
            layout.extent() <= len,
            "{rows} rows of {columns} columns, {pitch} apart, do not fit in {len} elements"
        );
        Ok(layout)
    }
}

impl Device {
    /// A matrix of zeros. Fails if it does not fit.
    pub fn zero_matrix<T: Pod>(&self, rows: usize, columns: usize) -> Result<DeviceMatrix<T>> {
        let layout = Layout::choose::<T>(self, rows, columns)?;
        Ok(DeviceMatrix { cells: self.zeros(layout.extent())?, layout })
    }

    /// A matrix for an operation that writes all of it.
    pub(crate) fn uninit_matrix<T: Pod>(&self, rows: usize, columns: usize) -> Result<DeviceMatrix<T>> {
        let layout = Layout::choose::<T>(self, rows, columns)?;
        Ok(DeviceMatrix { cells: self.uninit(layout.extent())?, layout })
    }
}

macro_rules! shape_methods {
    () => {
        /// The number of rows.
        pub fn rows(&self) -> usize {
            self.layout.rows
        }

        /// The number of cells in each row.
        pub fn columns(&self) -> usize {
            self.layout.columns
        }

        /// The number of cells from the start of one row to the start of the next.
        pub fn pitch(&self) -> usize {
            self.layout.pitch
        }
    };
}

impl<T: Pod> DeviceMatrix<T> {
    shape_methods!();

    /// Takes a buffer as `rows` rows of `columns` cells with no gaps. Fails if their number does not match.
    pub fn from_buffer(rows: usize, columns: usize, cells: Buffer<T>) -> Result<Self> {
        Allocation::bytes_for::<T>(cells.device(), columns)?;
        let layout = Layout { rows, columns, pitch: columns };
        if layout.extent() != cells.len() {
            let len = cells.len();
            return Err(Error::invalid(format_args!(
                "{len} elements do not make {rows} rows of {columns} columns"
            )));
        }
        Ok(Self { cells, layout })
    }

    /// The device that holds the matrix.
    pub fn device(&self) -> &Device {
        self.cells.device()
    }

    /// The matrix, to read.
    pub fn view(&self) -> MatrixView<'_, T> {
        MatrixView { cells: self.cells.view(), layout: self.layout }
    }

    /// The matrix, to write.
    pub fn view_mut(&mut self) -> MatrixViewMut<'_, T> {
        MatrixViewMut { cells: self.cells.view_mut(), layout: self.layout }
    }

    /// Waits for queued work, and copies the matrix to the host.
    pub fn download(&self) -> Result<Matrix<T>> {
        self.view().download()
    }

    /// [`download`](Self::download), which on the CPU takes no copy.
    pub fn into_host(self) -> Result<Matrix<T>> {
        if self.pitch() != self.columns() {
            return self.download();
        }
        Matrix::from_vec(self.rows(), self.columns(), self.cells.into_host()?)
    }
}

impl<'a, T: Pod> MatrixView<'a, T> {
    shape_methods!();

    /// Views `cells` as `rows` rows of `columns` cells that start `pitch` cells apart.
    ///
    /// Fails if they do not fit, or if `pitch` is less than `columns`.
    pub fn new(rows: usize, columns: usize, pitch: usize, cells: impl Into<View<'a, T>>) -> Result<Self> {
        let cells = cells.into();
        let layout = Layout::checked(cells, rows, columns, pitch)?;
        Ok(Self { cells: cells.slice(..layout.extent())?, layout })
    }

    /// The device that holds the matrix.
    pub fn device(&self) -> &'a Device {
        self.cells.device()
    }

    /// Everything from the first cell to the last, with the gaps between rows.
    pub fn cells(&self) -> View<'a, T> {
        self.cells
    }

    /// Waits for queued work, and copies the matrix to the host.
    pub fn download(&self) -> Result<Matrix<T>> {
        let mut values = host_vec(self.rows() * self.columns())?;
        self.download_rows(&mut values)?;
        Matrix::from_vec(self.rows(), self.columns(), values)
    }

    /// [`download`](Self::download) into a matrix of the same shape.
    pub fn download_into(&self, matrix: &mut Matrix<T>) -> Result<()> {
        check_shape(self.layout, matrix)?;
        self.download_rows(matrix.values_mut())
    }

    /// The matrix as a kernel parameter.
    pub(in crate::backend) fn param(&self) -> warpline_device::MatrixRef<T> {
        MatrixSpan::new(self.cells.param(), self.rows(), self.columns(), self.pitch())
    }
}

impl<'a, T: Pod> MatrixViewMut<'a, T> {
    shape_methods!();

    /// Views `cells` as `rows` rows of `columns` cells that start `pitch` cells apart.
    ///
    /// Fails if they do not fit, or if `pitch` is less than `columns`.
    pub fn new(rows: usize, columns: usize, pitch: usize, cells: impl Into<ViewMut<'a, T>>) -> Result<Self> {
        let cells = cells.into();
        let layout = Layout::checked(cells.view(), rows, columns, pitch)?;
        Ok(Self { cells: cells.slice(..layout.extent())?, layout })
    }

    /// The device that holds the matrix.
    pub fn device(&self) -> &'a Device {
        self.cells.device()
    }

    /// The same matrix, to read.
    pub fn view(&self) -> MatrixView<'_, T> {
        MatrixView { cells: self.cells.view(), layout: self.layout }
    }

    /// The same matrix for a shorter time, after which this view is usable again.
    pub fn view_mut(&mut self) -> MatrixViewMut<'_, T> {
        MatrixViewMut { cells: self.cells.view_mut(), layout: self.layout }
    }

    /// Everything from the first cell to the last, with the gaps between rows.
    pub fn into_cells(self) -> ViewMut<'a, T> {
        self.cells
    }

    /// Replaces the cells with those of a host matrix of the same shape.
    pub fn upload(&mut self, matrix: &Matrix<T>) -> Result<()> {
        check_shape(self.layout, matrix)?;
        self.upload_rows(matrix.values())
    }

    /// The matrix as a kernel parameter.
    pub(in crate::backend) fn param(&self) -> warpline_device::MatrixMut<T> {
        MatrixSpan::new(self.cells.param(), self.rows(), self.columns(), self.pitch())
    }
}

fn check_shape<T>(Layout { rows, columns, .. }: Layout, host: &Matrix<T>) -> Result<()> {
    ensure!(
        (rows, columns) == (host.rows(), host.columns()),
        "the matrix is {rows} x {columns} on the device, but {} x {} on the host",
        host.rows(),
        host.columns()
    );
    Ok(())
}

impl<'a, T: Pod> From<&'a DeviceMatrix<T>> for MatrixView<'a, T> {
    fn from(matrix: &'a DeviceMatrix<T>) -> Self {
        matrix.view()
    }
}

impl<'a, T: Pod> From<&'a mut DeviceMatrix<T>> for MatrixViewMut<'a, T> {
    fn from(matrix: &'a mut DeviceMatrix<T>) -> Self {
        matrix.view_mut()
    }
}

impl<'a, T: Pod> From<&'a mut MatrixViewMut<'_, T>> for MatrixViewMut<'a, T> {
    fn from(matrix: &'a mut MatrixViewMut<'_, T>) -> Self {
        matrix.view_mut()
    }
}
