//! The stencil `dst[x][y] = ((src[y][x] + src[x][y]) + src[x][x]) + src[y][y]`.
//!
//! Reading `src[y][x]` down a column would not coalesce. So a block takes a square tile on or above the diagonal
//! together with its mirror image below it, reads both row by row, and transposes through shared memory. The
//! first sum is the same for a cell and its mirror, so it is made once.
//!
//! No other block reads these two tiles, apart from the diagonal, which comes from a copy. That is why the
//! source may be the destination.

#![cfg(any(not(target_os = "cuda"), warpline_family = "stencil"))]

pub mod tuning;

use core::ops::Add;

use self::tuning::{SWIZZLE_ROWS, THREADS, TILE_F32, TILE_F64};
use crate::bytes::VECTOR;
use crate::{MatrixMut, MatrixRef, Pod, Shared, Slice, SliceMut, shared_array, thread};

family_ptx!("stencil.ptx");

/// The grid for a matrix of `tiles` tiles a side.
///
/// The triangle of tiles is folded into a rectangle: row `r` of it, followed by row `tiles - 1 - r`,
/// is always `tiles + 1` long.
pub fn grid(tiles: u32) -> [u32; 3] {
    [SWIZZLE_ROWS, tiles + 1, tiles.div_ceil(2).div_ceil(SWIZZLE_ROWS)]
}

/// The row and column of this block's tile, if it has one: the inverse of [`grid`].
#[cfg_attr(target_os = "cuda", inline(always))]
fn own_tile(tiles: u32) -> Option<(usize, usize)> {
    let (row, step) = (thread::block_idx_z() * SWIZZLE_ROWS + thread::block_idx_x(), thread::block_idx_y());
    if row + step < tiles {
        (2 * row < tiles).then_some((row as usize, (row + step) as usize))
    } else {
        (2 * row + 1 < tiles).then(|| ((tiles - 1 - row) as usize, step as usize - 1))
    }
}

macro_rules! entries {
    ($float:ty, $tile:expr, $stencil:ident, $diagonal:ident) => {
        family_kernel! {
            /// Writes the stencil of `source`, whose diagonal is every `stride`th element of `diagonal`.
            ///
            /// # Safety
            /// Both matrices are valid, square and of one size, which the diagonal has too. The
            /// launch is [`grid`] blocks of `THREADS`. The diagonal is no part of `destination`.
            pub unsafe fn $stencil(
                source: MatrixMut<$float>,
                diagonal: Slice<$float>,
                stride: usize,
                destination: MatrixMut<$float>,
            ) {
                thread::launch_bounds::<THREADS, 3>();
                const LANES: usize = VECTOR / size_of::<$float>();
                const CELLS: usize = $tile * $tile / THREADS as usize;
                let Some((row, column)) = own_tile(source.rows().div_ceil($tile) as u32) else { return };
                let job = TilePair {
                    source,
                    diagonal,
                    stride,
                    destination,
                    origin: (row * $tile, column * $tile),
                    sums: shared_array![$float; $tile * ($tile + 1)],
                    diagonals: shared_array![$float; 2 * $tile],
                };
                // SAFETY: the caller vouches for the matrices, and vectors are used only where they fit.
                unsafe {
                    if (column + 1) * $tile <= source.rows() && is_aligned(source) && is_aligned(destination) {
                        job.run::<{ $tile }, LANES, { CELLS / LANES }>();
                    } else {
                        job.run::<{ $tile }, 1, CELLS>();
                    }
                }
            }

            /// Copies out the diagonal, a cell for each thread.
            pub fn $diagonal(source: MatrixRef<$float>, diagonal: SliceMut<$float>) {
                let index = thread::index_1d();
                if index < diagonal.len() {
                    diagonal.write(index, source.row(index).read(index));
                }
            }
        }
    };
}
entries!(f32, TILE_F32, stencil_f32, diagonal_f32);
entries!(f64, TILE_F64, stencil_f64, diagonal_f64);

#[cfg_attr(target_os = "cuda", inline(always))]
fn is_aligned<T: Pod>(matrix: MatrixMut<T>) -> bool {
    (matrix.cells().address() | (matrix.pitch() * size_of::<T>())).is_multiple_of(VECTOR)
}

/// One block's work.
struct TilePair<T> {
    source: MatrixMut<T>,
    diagonal: Slice<T>,
    stride: usize,
    destination: MatrixMut<T>,
    /// The first row and column of the tile; swapped, those of its mirror.
    origin: (usize, usize),
    /// A tile in the mirror's orientation, each row padded by a cell against bank conflicts.
    sums: Shared<T>,
    /// The diagonal beside the tile's rows, then beside its columns.
    diagonals: Shared<T>,
}

impl<T: Pod + Add<Output = T>> TilePair<T> {
    /// Each thread takes `RUNS` runs of `LANES` cells from the tile, and as many from the mirror.
    ///
    /// # Safety
    /// As for the kernel. If `LANES` is above 1, the tile is whole and the matrices are aligned.
    #[cfg_attr(target_os = "cuda", inline(always))]
    #[allow(clippy::needless_range_loop, reason = "an index is a place in the tile as well")]
    unsafe fn run<const TILE: usize, const LANES: usize, const RUNS: usize>(self) {
        let Self { source, diagonal, stride, destination, origin: (top, left), sums, diagonals } = self;
        let n = source.rows();
        let rank = thread::thread_idx_x() as usize;
        let x = rank % (TILE / LANES) * LANES;
        let y = |run: usize| rank / (TILE / LANES) + run * (TILE / RUNS);
        let inside = |row: usize, column: usize| LANES > 1 || (row < n && column < n);
        let padded = |row: usize, column: usize| row * (TILE + 1) + column;

        // SAFETY: `inside` keeps to the matrix, `x + lane` and `y(run)` are below `TILE`, and runs
        // start at multiples of their size.
        unsafe {
            let read = |row: usize, column: usize| -> [T; LANES] {
                if inside(row, column) {
                    source.cells().read_packed(row * source.pitch() + column)
                } else {
                    [T::zeroed(); LANES]
                }
            };
            // Adds the diagonal, whose cells for the rows and columns start at these places in `diagonals`.
            let finish = |mut cells: [T; LANES], run: usize, (top, left): (usize, usize), rows, columns| {
                let own = diagonals.read_unchecked(rows + y(run));
                let other: [T; LANES] = diagonals.read_packed(columns + x);
                for lane in 0..LANES {
                    cells[lane] = (cells[lane] + own) + other[lane];
                }
                if inside(top + y(run), left + x) {
                    destination.cells().write_packed((top + y(run)) * destination.pitch() + left + x, cells);
                }
            };

            let (mut tile, mut mirror) = ([[T::zeroed(); LANES]; RUNS], [[T::zeroed(); LANES]; RUNS]);
            for run in 0..RUNS {
                mirror[run] = read(left + y(run), top + x);
            }
            for run in 0..RUNS {
                tile[run] = read(top + y(run), left + x);
            }
            if rank < 2 * TILE {
                let index = if rank < TILE { top + rank } else { left + rank - TILE };
                diagonals.write_unchecked(rank, diagonal.read_unchecked(index.min(n - 1) * stride));
            }
            for run in 0..RUNS {
                for lane in 0..LANES {
                    sums.write_unchecked(padded(y(run), x + lane), mirror[run][lane]);
                }
            }
            thread::sync_threads();

            for run in 0..RUNS {
                for lane in 0..LANES {
                    tile[run][lane] = sums.read_unchecked(padded(x + lane, y(run))) + tile[run][lane];
                    sums.write_unchecked(padded(x + lane, y(run)), tile[run][lane]);
                }
                finish(tile[run], run, (top, left), 0, TILE);
            }
            if top == left {
                return;
            }
            thread::sync_threads();

            for run in 0..RUNS {
                for lane in 0..LANES {
                    mirror[run][lane] = sums.read_unchecked(padded(y(run), x + lane));
                }
                finish(mirror[run], run, (left, top), TILE, 0);
            }
        }
    }
}
