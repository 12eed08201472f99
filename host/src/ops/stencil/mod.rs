//! The stencil with transposed reads.

mod cpu;
mod plan;

use std::ops::Add;

use bytemuck::Pod;

use self::plan::StencilKernels;
use crate::data::StencilValue;
use crate::error::{Result, ensure};
use crate::resident::{DeviceMatrix, MatrixView, MatrixViewMut};
use crate::runtime::Device;

impl Device {
    /// The matrix `dst[x][y] = src[y][x] + src[x][y] + src[x][x] + src[y][y]`, for a square `src`.
    ///
    /// The terms are added from left to right, so every device gives the bits of the plain double
    /// loop, and the result need not be symmetric.
    ///
    /// Fails if the matrix is not square.
    ///
    /// ```
    /// use warpline::{Device, Matrix};
    ///
    /// let device = Device::best()?;
    /// let source = device.upload(&Matrix::from_rows(&[[1.0, 2.0], [3.0, 4.0]])?)?;
    /// assert_eq!(device.stencil(&source)?.download()?.values(), [4.0, 10.0, 10.0, 16.0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn stencil<'a, T: StencilValue>(
        &self,
        source: impl Into<MatrixView<'a, T>>,
    ) -> Result<DeviceMatrix<T>> {
        let source = source.into();
        self.check_square(source, "the source")?;
        let mut destination = self.uninit_matrix(source.rows(), source.rows())?;
        self.stencil_into(source, &mut destination).map(|()| destination)
    }

    /// [`stencil`](Self::stencil) into a matrix of the same size. The pitches may differ.
    ///
    /// ```
    /// use warpline::{Device, MatrixView};
    ///
    /// let device = Device::best()?;
    /// let cells = device.upload(&[1.0, 2.0, -1.0, 3.0, 4.0])?;
    /// let mut result = device.zero_matrix(2, 2)?;
    /// device.stencil_into(MatrixView::new(2, 2, 3, &cells)?, &mut result)?;
    /// assert_eq!(result.download()?.values(), [4.0, 10.0, 10.0, 16.0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn stencil_into<'a, T: StencilValue>(
        &self,
        source: impl Into<MatrixView<'a, T>>,
        destination: impl Into<MatrixViewMut<'a, T>>,
    ) -> Result<()> {
        let (source, destination) = (source.into(), destination.into());
        self.check_square(source, "the source")?;
        self.check_square(destination.view(), "the destination")?;
        let (from, to) = (source.rows(), destination.rows());
        ensure!(from == to, "the source is {from} x {from}, but the destination is {to} x {to}");
        run(self, Some(source), destination)
    }

    /// Replaces a square matrix with its [`stencil`](Self::stencil), using one row's worth of scratch memory.
    ///
    /// Fails if the matrix is not square.
    ///
    /// ```
    /// use warpline::{Device, Matrix};
    ///
    /// let device = Device::best()?;
    /// let mut matrix = device.upload(Matrix::from_vec(2, 2, vec![1.0, 2.0, 3.0, 4.0])?)?;
    /// device.stencil_in_place(&mut matrix)?;
    /// assert_eq!(matrix.into_host()?.values(), [4.0, 10.0, 10.0, 16.0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn stencil_in_place<'a, T: StencilValue>(
        &self,
        matrix: impl Into<MatrixViewMut<'a, T>>,
    ) -> Result<()> {
        let matrix = matrix.into();
        self.check_square(matrix.view(), "the matrix")?;
        run(self, None, matrix)
    }

    /// The scratch memory of a stencil of `side` rows. It is not part of the public API.
    #[doc(hidden)]
    pub fn stencil_scratch_bytes<T: StencilValue>(&self, side: usize) -> usize {
        plan::scratch_cells(side) * size_of::<T>()
    }

    fn check_square<T: Pod>(&self, matrix: MatrixView<T>, what: &str) -> Result<()> {
        let (rows, columns) = (matrix.rows(), matrix.columns());
        ensure!(
            rows == columns,
            "the stencil needs a square matrix, but {what} has {rows} rows and {columns} columns"
        );
        self.check_owns(matrix.device(), what)
    }
}

/// Writes the stencil of `source`, or of `destination` itself.
fn run<T: StencilValue>(
    device: &Device,
    source: Option<MatrixView<T>>,
    destination: MatrixViewMut<T>,
) -> Result<()> {
    // The two are not generic, so that only this crate compiles them.
    fn on_f32(
        device: &Device,
        source: Option<MatrixView<f32>>,
        destination: MatrixViewMut<f32>,
    ) -> Result<()> {
        run_with(StencilKernels::for_f32(), device, source, destination)
    }
    fn on_f64(
        device: &Device,
        source: Option<MatrixView<f64>>,
        destination: MatrixViewMut<f64>,
    ) -> Result<()> {
        run_with(StencilKernels::for_f64(), device, source, destination)
    }
    match size_of::<T>() {
        4 => on_f32(device, source.map(MatrixView::cast).transpose()?, destination.cast()?),
        _ => on_f64(device, source.map(MatrixView::cast).transpose()?, destination.cast()?),
    }
}

fn run_with<T: StencilValue + Add<Output = T>>(
    kernels: StencilKernels<T>,
    device: &Device,
    source: Option<MatrixView<T>>,
    destination: MatrixViewMut<T>,
) -> Result<()> {
    if !device.is_cpu() {
        return kernels.run(device, source, destination);
    }
    let mut diagonal = device.scratch(destination.rows())?;
    cpu::run(source, destination, diagonal.view_mut());
    Ok(())
}
