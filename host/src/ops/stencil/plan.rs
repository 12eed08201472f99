//! The plan of the stencil.

#![allow(unsafe_code)]

use bytemuck::Pod;
use warpline_device::kernels::stencil as kernels;
use warpline_device::kernels::stencil::tuning::{GATHER_FROM, THREADS, TILE_F32, TILE_F64};
use warpline_device::{Kernel, MatrixMut, MatrixRef, Slice, SliceMut};

use crate::error::Result;
use crate::resident::{MatrixView, MatrixViewMut};
use crate::runtime::{Device, Launch};

type StencilParams<T> = (MatrixMut<T>, Slice<T>, usize, MatrixMut<T>);

/// The most scratch memory for a matrix of `side` rows, in cells: a copy of its diagonal.
pub fn scratch_cells(side: usize) -> usize {
    side
}

/// The kernels for one type of cell.
pub struct StencilKernels<T: Pod> {
    stencil: Kernel<StencilParams<T>>,
    diagonal: Kernel<(MatrixRef<T>, SliceMut<T>)>,
    tile: usize,
}

impl StencilKernels<f32> {
    pub fn for_f32() -> Self {
        // SAFETY: only `run` launches it.
        Self { stencil: unsafe { kernels::stencil_f32() }, diagonal: kernels::diagonal_f32(), tile: TILE_F32 }
    }
}

impl StencilKernels<f64> {
    pub fn for_f64() -> Self {
        // SAFETY: only `run` launches it.
        Self { stencil: unsafe { kernels::stencil_f64() }, diagonal: kernels::diagonal_f64(), tile: TILE_F64 }
    }
}

impl<T: Pod> StencilKernels<T> {
    /// Writes the stencil of `source`, or of `destination` itself.
    pub fn run(
        self,
        device: &Device,
        source: Option<MatrixView<T>>,
        destination: MatrixViewMut<T>,
    ) -> Result<()> {
        let n = destination.rows();
        let from = source.unwrap_or(destination.view());
        assert!([from.rows(), from.columns(), destination.columns()] == [n; 3]);

        // In place, blocks overwrite the diagonal while others still need it, so it is copied out first.
        let mut copy = None;
        let (diagonal, stride) = if source.is_some() && n < GATHER_FROM {
            (from.cells(), from.pitch() + 1)
        } else {
            let copy = copy.insert(device.scratch::<T>(scratch_cells(n))?);
            device.launch(self.diagonal, n, (from, copy.view_mut()))?;
            (copy.view(), 1)
        };
        let launch = Launch::new(kernels::grid(n.div_ceil(self.tile) as u32), [THREADS, 1, 1]);
        // SAFETY: the kernel only reads its source, and the rest of its terms are met above.
        unsafe {
            let cells = SliceMut::from_raw_parts(from.cells().address(), from.cells().len());
            let source = MatrixMut::new(cells, n, n, from.pitch());
            device.launch_params(
                self.stencil,
                launch,
                (source, diagonal.param(), stride, destination.param()),
            )
        }
    }
}
