//! Matrices on a device.
//!
//! ```text
//! ┌─────────── pitch ───────────┐
//! ┌────── columns ──────┐
//! │ row 0               │ gap   │ row 1               │ gap   │ last row            │
//! ```

use bytemuck::Pod;
use warpline_device::{MatrixMut, MatrixRef, MatrixSpan};

use super::upload::Upload;
use crate::data::Matrix;
use crate::error::{Error, Result, ensure};
use crate::runtime::{Arg, Buffer, Device, Sealed, View, ViewMut, memory_args};
use crate::sys::host_vec;

/// A matrix on a [`Device`], from [`Device::upload`] or [`Device::zero_matrix`].
///
/// On a GPU and the emulator, rows of 2 KiB or more start on cache lines.
#[derive(Debug)]
pub struct DeviceMatrix<T> {
    cells: Buffer<T>,
    dimensions: Dimensions,
}

/// A matrix on a device, borrowed for reading.
#[derive(Clone, Copy, Debug)]
pub struct MatrixView<'a, T> {
    cells: View<'a, T>,
    dimensions: Dimensions,
}

/// A matrix on a device, borrowed for writing. Nothing is written in the gaps between rows.
#[derive(Debug)]
pub struct MatrixViewMut<'a, T> {
    cells: ViewMut<'a, T>,
    dimensions: Dimensions,
}

#[derive(Clone, Copy, Debug)]
struct Dimensions {
    rows: usize,
    columns: usize,
    pitch: usize,
}

impl Dimensions {
    /// The dimensions that suit `device`. Padding costs at most a sixteenth.
    fn choose<T>(device: &Device, rows: usize, columns: usize) -> Result<Self> {
        const LINE: usize = 128;
        device.bytes_for::<T>(columns)?;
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

    fn in_bytes<T>(self) -> Self {
        Self { columns: self.columns * size_of::<T>(), pitch: self.pitch * size_of::<T>(), ..self }
    }

    fn checked<T: Pod>(cells: View<T>, rows: usize, columns: usize, pitch: usize) -> Result<Self> {
        // Even with no rows, operations count a row's bytes.
        cells.device().bytes_for::<T>(columns)?;
        let len = cells.len();
        ensure!(pitch >= columns, "a pitch of {pitch} is less than the {columns} columns");
        // Where the pitch separates no cells, it must not enter any sum.
        let dimensions =
            Self { rows, columns, pitch: if rows <= 1 || columns == 0 { columns } else { pitch } };
        ensure!(
            dimensions.extent() <= len,
            "{rows} rows of {columns} columns, {pitch} apart, do not fit in {len} elements"
        );
        Ok(dimensions)
    }
}

impl Device {
    /// A matrix of zeros. Fails if it does not fit.
    pub fn zero_matrix<T: Pod>(&self, rows: usize, columns: usize) -> Result<DeviceMatrix<T>> {
        let dimensions = Dimensions::choose::<T>(self, rows, columns)?;
        Ok(DeviceMatrix { cells: self.zeros(dimensions.extent())?, dimensions })
    }

    /// The memory that a matrix takes on this device. It is not part of the public API.
    #[doc(hidden)]
    pub fn matrix_bytes<T: Pod>(&self, rows: usize, columns: usize) -> Result<usize> {
        self.bytes_for::<T>(Dimensions::choose::<T>(self, rows, columns)?.extent())
    }

    /// A matrix for an operation that writes all of it.
    pub(crate) fn uninit_matrix<T: Pod>(&self, rows: usize, columns: usize) -> Result<DeviceMatrix<T>> {
        let dimensions = Dimensions::choose::<T>(self, rows, columns)?;
        Ok(DeviceMatrix { cells: self.uninit(dimensions.extent())?, dimensions })
    }
}

macro_rules! shape_methods {
    () => {
        /// The number of rows.
        pub fn rows(&self) -> usize {
            self.dimensions.rows
        }

        /// The number of cells in each row.
        pub fn columns(&self) -> usize {
            self.dimensions.columns
        }

        /// The number of cells from the start of one row to the start of the next.
        pub fn pitch(&self) -> usize {
            self.dimensions.pitch
        }
    };
}

impl<T: Pod> DeviceMatrix<T> {
    shape_methods!();

    /// Takes a buffer as `rows` rows of `columns` cells with no gaps. Fails if their number does not match.
    pub fn from_buffer(rows: usize, columns: usize, cells: Buffer<T>) -> Result<Self> {
        cells.device().bytes_for::<T>(columns)?;
        let dimensions = Dimensions { rows, columns, pitch: columns };
        if dimensions.extent() != cells.len() {
            let len = cells.len();
            return Err(Error::invalid(format_args!(
                "{len} elements do not make {rows} rows of {columns} columns"
            )));
        }
        Ok(Self { cells, dimensions })
    }

    /// The device that holds the matrix.
    pub fn device(&self) -> &Device {
        self.cells.device()
    }

    /// The matrix, to read.
    pub fn view(&self) -> MatrixView<'_, T> {
        MatrixView { cells: self.cells.view(), dimensions: self.dimensions }
    }

    /// The matrix, to write.
    pub fn view_mut(&mut self) -> MatrixViewMut<'_, T> {
        MatrixViewMut { cells: self.cells.view_mut(), dimensions: self.dimensions }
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
        let dimensions = Dimensions::checked(cells, rows, columns, pitch)?;
        Ok(Self { cells: cells.slice(..dimensions.extent())?, dimensions })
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
        check_shape(self.dimensions, matrix)?;
        self.download_rows(matrix.values_mut())
    }

    fn download_rows(&self, values: &mut [T]) -> Result<()> {
        let rows = self.bytes();
        rows.cells.download_rows(bytemuck::cast_slice_mut(values), rows.columns(), rows.pitch())
    }

    /// The same matrix with a cell for each byte.
    pub(crate) fn bytes(self) -> MatrixView<'a, u8> {
        MatrixView { cells: self.cells.bytes(), dimensions: self.dimensions.in_bytes::<T>() }
    }

    /// The same matrix with cells of another type of the same size.
    pub(crate) fn cast<U: Pod>(self) -> Result<MatrixView<'a, U>> {
        assert_eq!(size_of::<T>(), size_of::<U>());
        Ok(MatrixView { cells: self.cells.cast()?, dimensions: self.dimensions })
    }

    /// The matrix as a kernel parameter.
    pub(crate) fn param(&self) -> MatrixRef<T> {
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
        let dimensions = Dimensions::checked(cells.view(), rows, columns, pitch)?;
        Ok(Self { cells: cells.slice(..dimensions.extent())?, dimensions })
    }

    /// The device that holds the matrix.
    pub fn device(&self) -> &'a Device {
        self.cells.device()
    }

    /// The same matrix, to read.
    pub fn view(&self) -> MatrixView<'_, T> {
        MatrixView { cells: self.cells.view(), dimensions: self.dimensions }
    }

    /// The same matrix for a shorter time, after which this view is usable again.
    pub fn view_mut(&mut self) -> MatrixViewMut<'_, T> {
        MatrixViewMut { cells: self.cells.view_mut(), dimensions: self.dimensions }
    }

    /// Everything from the first cell to the last, with the gaps between rows.
    pub fn into_cells(self) -> ViewMut<'a, T> {
        self.cells
    }

    /// Replaces the cells with those of a host matrix of the same shape.
    pub fn upload(&mut self, matrix: &Matrix<T>) -> Result<()> {
        check_shape(self.dimensions, matrix)?;
        let MatrixViewMut { cells, dimensions } = self.view_mut().bytes();
        cells.upload_rows(bytemuck::cast_slice(matrix.values()), dimensions.columns, dimensions.pitch)
    }

    /// The same matrix with a cell for each byte.
    pub(crate) fn bytes(self) -> MatrixViewMut<'a, u8> {
        MatrixViewMut { cells: self.cells.bytes(), dimensions: self.dimensions.in_bytes::<T>() }
    }

    /// The same matrix with cells of another type of the same size.
    pub(crate) fn cast<U: Pod>(self) -> Result<MatrixViewMut<'a, U>> {
        assert_eq!(size_of::<T>(), size_of::<U>());
        Ok(MatrixViewMut { cells: self.cells.cast()?, dimensions: self.dimensions })
    }

    /// The matrix as a kernel parameter.
    pub(crate) fn param(&self) -> MatrixMut<T> {
        MatrixSpan::new(self.cells.param(), self.rows(), self.columns(), self.pitch())
    }
}

fn check_shape<T>(Dimensions { rows, columns, .. }: Dimensions, host: &Matrix<T>) -> Result<()> {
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

impl<T: Pod> Upload for &Matrix<T> {
    type Output = DeviceMatrix<T>;

    fn upload_to(self, device: &Device, _: Sealed) -> Result<DeviceMatrix<T>> {
        let mut matrix = device.uninit_matrix(self.rows(), self.columns())?;
        matrix.view_mut().upload(self)?;
        Ok(matrix)
    }
}

impl<T: Pod> Upload for Matrix<T> {
    type Output = DeviceMatrix<T>;

    fn upload_to(self, device: &Device, _: Sealed) -> Result<DeviceMatrix<T>> {
        if !device.is_cpu() {
            return device.upload(&self);
        }
        let (rows, columns) = (self.rows(), self.columns());
        DeviceMatrix::from_buffer(rows, columns, device.adopt(self.into_values())?)
    }
}

memory_args! {
    MatrixRef: &DeviceMatrix<T>, MatrixView;
    MatrixMut: &mut DeviceMatrix<T>, MatrixViewMut;
}
