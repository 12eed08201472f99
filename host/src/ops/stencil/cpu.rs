//! The stencil on the CPU. As on the GPU, a task takes a tile and its mirror, so it works in place.

#![allow(unsafe_code)]

use std::ops::Add;

use bytemuck::{Pod, bytes_of, cast_slice, cast_slice_mut, pod_read_unaligned};
use rayon::prelude::*;
use wide::{f32x4, f64x2};

use crate::resident::{MatrixView, MatrixViewMut};
use crate::runtime::ViewMut;
use crate::sys::{prefetch, with_simd};

/// A tile's side. Two tiles of `f32` fit in the first-level cache.
const TILE: usize = 64;
/// How many rows ahead to ask for memory, as the processor's own prefetching does not follow rows so far apart.
const AHEAD: usize = 8;
/// The pairs of tiles in one task.
const PAIRS: usize = 8;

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
    /// Asks for the row that is needed [`AHEAD`] rows after row `y` of a tile. It need not be in the matrix.
    ///
    /// A task goes to the right above the diagonal, and so its mirrors go down.
    #[inline(always)]
    fn prefetch(&self, top: usize, left: usize, y: usize) {
        let y = y + AHEAD;
        let (row, column) =
            if top <= left { (top + y % TILE, left + y / TILE * TILE) } else { (top + y, left) };
        for line in 0..TILE * size_of::<T>() / 64 {
            prefetch(self.start.wrapping_add(row * self.pitch + column).wrapping_byte_add(64 * line));
        }
    }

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
    let (side, turns) = (n.div_ceil(TILE), n.div_ceil(PAIRS * TILE));
    (0..side * turns).into_par_iter().with_max_len(1).for_each(|task| {
        let (row, turn) = (task / turns, task % turns);
        let first = (row + turn * PAIRS) * TILE;
        if first >= n {
            return;
        }
        let mut tiles = [[[T::zeroed(); TILE]; TILE]; 2];
        for left in (first..n).step_by(TILE).take(PAIRS) {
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
            from.prefetch(left, top, y);
            row[..rows.len()].copy_from_slice(std::slice::from_raw_parts(from.at(left + y, top), rows.len()));
        }
        transpose(mirror, sums);
        for (y, sums) in sums.iter_mut().enumerate().take(rows.len()) {
            from.prefetch(top, left, y);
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
        to.prefetch(top, left, y);
        // SAFETY: passed on to the caller.
        let cells = unsafe { std::slice::from_raw_parts_mut(to.at(top + y, left), columns.len()) };
        for ((cell, &sum), &other) in cells.iter_mut().zip(sums).zip(columns) {
            *cell = (sum + own) + other;
        }
    }
}

/// Works in squares whose rows are vectors of 16 bytes, which every processor can shuffle.
#[inline(always)]
fn transpose<T: Pod>(from: &Tile<T>, to: &mut Tile<T>) {
    match const { size_of::<T>() } {
        4 => in_squares(from, to, f32x4::transpose),
        8 => in_squares(from, to, f64x2::transpose),
        _ => in_squares(from, to, |cell: [T; 1]| cell),
    }
}

/// `turn` transposes a square of `N` rows, each of which is a `V`.
#[inline(always)]
fn in_squares<T: Pod, V: Pod, const N: usize>(
    from: &Tile<T>,
    to: &mut Tile<T>,
    turn: impl Fn([V; N]) -> [V; N],
) {
    for y in (0..TILE).step_by(N) {
        for x in (0..TILE).step_by(N) {
            let mut square = [V::zeroed(); N];
            for (row, vector) in square.iter_mut().enumerate() {
                *vector = pod_read_unaligned(cast_slice(&from[y + row][x..x + N]));
            }
            for (column, vector) in turn(square).iter().enumerate() {
                cast_slice_mut(&mut to[x + column][y..y + N]).copy_from_slice(bytes_of(vector));
            }
        }
    }
}
