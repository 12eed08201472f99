//! Copy and fill inside a kernel, by one thread, a warp or a block.
//!
//! The spans may hold any [`Pod`] type, have any length and alignment, and lie in global or shared
//! memory. The block may have any shape. All but the ends move in aligned 16-byte accesses, and
//! nothing outside the spans is read or written.
//!
//! Every thread of the warp or block must make the same call, with the same arguments. None of
//! these functions holds a barrier: call [`sync_warp`](crate::warp::sync_warp) or
//! [`sync_threads`](crate::thread::sync_threads) between one of them and any other use of what it writes.
//!
//! A copy between spans of different lengths fails the launch. If they overlap, the destination
//! gets unspecified values.
//!
//! ```
//! use warpline_device::{MatrixMut, MatrixRef, copy, kernel, shared_array, thread};
//!
//! kernel! {
//!     /// Rotates rows of up to 1024 cells by one place, a block for each row.
//!     pub fn rotate(source: MatrixRef<u16>, destination: MatrixMut<u16>) {
//!         let (row, len) = (thread::block_idx_x() as usize, source.columns());
//!         let cells = shared_array![u16; 1024].slice(..len);
//!         copy::block(source.row(row), cells);
//!         thread::sync_threads();
//!         copy::block(cells.slice(1..), destination.row(row).slice(..len - 1));
//!         copy::fill_block(destination.row(row).slice(len - 1..), cells.read(0));
//!     }
//! }
//!
//! let device = warpline::Device::emulator();
//! let source = device.upload(warpline::Matrix::from_rows(&[[1, 2, 3], [4, 5, 6]])?)?;
//! let mut rotated = device.zero_matrix(2, 3)?;
//! device.launch(rotate(), warpline::Launch::blocks(2, 32), (&source, &mut rotated))?;
//! assert_eq!(rotated.download()?.to_rows(), [[2, 3, 1], [5, 6, 4]]);
//! # Ok::<(), warpline::Error>(())
//! ```

mod fill;
mod span;

use bytemuck::Pod;

use crate::slice::Span;
use crate::slice::space::{Space, Writable};

/// The threads that share one copy or fill, as one of them sees it.
#[derive(Clone, Copy)]
struct Team {
    rank: usize,
    size: usize,
}

impl Team {
    const THREAD: Self = Self { rank: 0, size: 1 };

    #[inline(always)]
    fn warp() -> Self {
        Self { rank: crate::warp::lane_id() as usize, size: crate::warp::lane_count() as usize }
    }

    #[inline(always)]
    fn block() -> Self {
        Self { rank: crate::thread::block_rank() as usize, size: crate::thread::block_size() as usize }
    }

    /// Calls `work` with this thread's share of `0..count`.
    #[inline(always)]
    fn share(self, count: usize, work: impl Fn(usize)) {
        let mut index = self.rank;
        while index < count {
            work(index);
            index += self.size;
        }
    }
}

/// Copies `source` to `destination` with the calling thread alone.
#[inline(always)]
#[track_caller]
pub fn thread<T: Pod>(source: Span<T, impl Space>, destination: Span<T, impl Writable>) {
    span::copy(Team::THREAD, source, destination);
}

/// Copies `source` to `destination` with all threads of the warp.
#[inline(always)]
#[track_caller]
pub fn warp<T: Pod>(source: Span<T, impl Space>, destination: Span<T, impl Writable>) {
    span::copy(Team::warp(), source, destination);
}

/// Copies `source` to `destination` with all threads of the block.
#[inline(always)]
#[track_caller]
pub fn block<T: Pod>(source: Span<T, impl Space>, destination: Span<T, impl Writable>) {
    span::copy(Team::block(), source, destination);
}

/// Sets every element of `destination` to `value` with the calling thread alone.
#[inline(always)]
pub fn fill_thread<T: Pod>(destination: Span<T, impl Writable>, value: T) {
    fill::fill(Team::THREAD, destination, value);
}

/// Sets every element of `destination` to `value` with all threads of the warp.
#[inline(always)]
pub fn fill_warp<T: Pod>(destination: Span<T, impl Writable>, value: T) {
    fill::fill(Team::warp(), destination, value);
}

/// Sets every element of `destination` to `value` with all threads of the block.
#[inline(always)]
pub fn fill_block<T: Pod>(destination: Span<T, impl Writable>, value: T) {
    fill::fill(Team::block(), destination, value);
}
