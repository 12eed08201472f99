//! A pitched matrix, as a kernel sees it.

use bytemuck::Pod;

use crate::arch;
use crate::slice::Span;
use crate::slice::space::{self, Space};

/// A matrix that the kernel only reads.
pub type MatrixRef<T> = MatrixSpan<T, space::ReadOnly>;
/// A matrix that the kernel reads and writes.
pub type MatrixMut<T> = MatrixSpan<T, space::Global>;

/// Rows of equal length in device memory: a [`MatrixRef`] or [`MatrixMut`].
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct MatrixSpan<T, S> {
    cells: Span<T, S>,
    rows: usize,
    columns: usize,
    pitch: usize,
}

impl<T: Pod, S: Space> MatrixSpan<T, S> {
    /// Views `cells` as `rows` rows of `columns` cells that start `pitch` cells apart.
    #[doc(hidden)]
    #[inline(always)]
    pub fn new(cells: Span<T, S>, rows: usize, columns: usize, pitch: usize) -> Self {
        Self { cells, rows, columns, pitch }
    }

    /// The number of rows.
    #[inline(always)]
    pub fn rows(self) -> usize {
        self.rows
    }

    /// The number of cells in each row.
    #[inline(always)]
    pub fn columns(self) -> usize {
        self.columns
    }

    /// The cells of one row. Fails the launch if there is no such row.
    #[inline(always)]
    #[track_caller]
    pub fn row(self, row: usize) -> Span<T, S> {
        if row >= self.rows {
            arch::out_of_bounds(row, 1, self.rows);
        }
        self.cells.part(row * self.pitch, self.columns)
    }

    /// The number of cells from the start of one row to the start of the next.
    #[inline(always)]
    pub fn pitch(self) -> usize {
        self.pitch
    }

    /// Everything from the first cell to the last, with the gaps between rows.
    #[inline(always)]
    pub fn cells(self) -> Span<T, S> {
        self.cells
    }
}
