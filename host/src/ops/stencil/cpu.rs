//! The stencil on the CPU. As on the GPU, a task takes a tile and its mirror, so it works in place.

#![allow(unsafe_code)]

use std::ops::Add;

use bytemuck::Pod;
use rayon::prelude::*;

use crate::resident::{MatrixView, MatrixViewMut};
use crate::runtime::ViewMut;
use crate::sys::with_simd;

/// A tile's side. Two tiles of `f32` fit in the first-level cache.
const TILE: usize = 64;

type Tile<T> = [[T; TILE]; TILE];

/// A square matrix whose tiles many threads use.
#[derive(Clone, Copy)]
struct Square<T> {
    start: *mut T,
    pitch: usize,
}

// SAFETY: tasks use disjoint tiles.
unsafe impl<T: Send> Sync for Square<T> {}

impl<T> Square<T> {
    /// # Safety
    /// The cell is in the matrix.
    #[inline(always)]
    unsafe fn at(&self, row: usize, column: usize) -> *mut T {
        // SAFETY: passed on to the caller.
        unsafe { self.start.add(row * self.pitch + column) }
    }
}

/// Writes the stencil of `source`, or of `destination` itself. Both are square and as large as `diagonal`.
pub fn run<T: Pod + Add<Output = T> + Send + Sync>(
    source: Option<MatrixView<T>>,
    destination: MatrixViewMut<T>,
    diagonal: ViewMut<T>,
) {
    let n = diagonal.len();
    assert!(
        [source.unwrap_or(destination.view()), destination.view()]
            .iter()
            .all(|m| m.rows() == n && m.columns() == n)
    );
    let to = Square { pitch: destination.pitch(), start: destination.into_cells().host().as_mut_ptr() };
    let from = source.map_or(to, |source| Square {
        pitch: source.pitch(),
        start: source.cells().host().as_ptr().cast_mut(),
    });

    let diagonal = diagonal.host();
    for (index, cell) in diagonal.iter_mut().enumerate() {
        // SAFETY: the index is below `n`.
        *cell = unsafe { *from.at(index, index) };
    }
    let diagonal = &*diagonal;
    (0..n.div_ceil(TILE)).into_par_iter().with_max_len(1).for_each(|row| {
        let mut tiles = [[[T::zeroed(); TILE]; TILE]; 2];
        for left in (row * TILE..n).step_by(TILE) {
            with_simd(
                #[inline(always)]
                // SAFETY: the matrices have `n` cells a side, and no other task has this pair of tiles.
                || unsafe { pair(&from, &to, diagonal, row * TILE, left, &mut tiles) },
            );
        }
    });
}

/// # Safety
/// Both matrices are as large as `diagonal`, and nothing else uses the tile at `top`, `left` or its mirror.
#[inline(always)]
unsafe fn pair<T: Pod + Add<Output = T>>(
    from: &Square<T>,
    to: &Square<T>,
    diagonal: &[T],
    top: usize,
    left: usize,
    [sums, mirror]: &mut [Tile<T>; 2],
) {
    let (rows, columns) =
        (&diagonal[top..diagonal.len().min(top + TILE)], &diagonal[left..diagonal.len().min(left + TILE)]);
    // SAFETY: `rows` and `columns` end where the matrix does, and each slice is dropped before the next is made.
    unsafe {
        for (y, row) in mirror.iter_mut().enumerate().take(columns.len()) {
            row[..rows.len()].copy_from_slice(std::slice::from_raw_parts(from.at(left + y, top), rows.len()));
        }
        transpose(mirror, sums);
        for (y, sums) in sums.iter_mut().enumerate().take(rows.len()) {
            for (sum, &cell) in
                sums.iter_mut().zip(std::slice::from_raw_parts(from.at(top + y, left), columns.len()))
            {
                *sum = *sum + cell;
            }
        }
        finish(sums, rows, columns, to, top, left);
        if top != left {
            transpose(sums, mirror);
            finish(mirror, columns, rows, to, left, top);
        }
    }
}

/// Adds the diagonal's cells for the tile's `rows` and `columns`, and stores it.
///
/// # Safety
/// The tile lies in the matrix, and nothing else uses it.
#[inline(always)]
unsafe fn finish<T: Pod + Add<Output = T>>(
    sums: &Tile<T>,
    rows: &[T],
    columns: &[T],
    to: &Square<T>,
    top: usize,
    left: usize,
) {
    for (y, (sums, &own)) in sums.iter().zip(rows).enumerate() {
        // SAFETY: passed on to the caller.
        let cells = unsafe { std::slice::from_raw_parts_mut(to.at(top + y, left), columns.len()) };
        for ((cell, &sum), &other) in cells.iter_mut().zip(sums).zip(columns) {
            *cell = (sum + own) + other;
        }
    }
}

/// Works in squares of 8, which the compiler turns into vector shuffles. It does so reliably only for plain loops.
#[inline(always)]
#[allow(clippy::needless_range_loop)]
fn transpose<T: Copy>(from: &Tile<T>, to: &mut Tile<T>) {
    for y in 0..TILE / 8 {
        for x in 0..TILE / 8 {
            let mut square = [[from[0][0]; 8]; 8];
            for row in 0..8 {
                square[row] = from[8 * y + row].as_chunks().0[x];
            }
            let mut turned = square;
            for row in 0..8 {
                for column in 0..8 {
                    turned[column][row] = square[row][column];
                }
            }
            for column in 0..8 {
                to[8 * x + column].as_chunks_mut().0[y] = turned[column];
            }
        }
    }
}
