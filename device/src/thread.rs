//! Where a thread is in its launch, and the block's barrier.

use crate::arch::{self, Register};

macro_rules! registers {
    ($($register:ident, $what:literal: $x:ident $y:ident $z:ident;)*) => {$(
        registers!(@ $register, $what, $x "x" 0, $y "y" 1, $z "z" 2);
    )*};
    (@ $register:ident, $what:literal, $($name:ident $letter:literal $axis:literal),*) => {$(
        #[doc = concat!($what, ", along ", $letter, ".")]
        #[inline(always)]
        pub fn $name() -> u32 {
            arch::register(Register::$register, $axis)
        }
    )*};
}

registers! {
    ThreadIdx, "The thread's index in its block": thread_idx_x thread_idx_y thread_idx_z;
    BlockIdx, "The block's index in the grid": block_idx_x block_idx_y block_idx_z;
    BlockDim, "The number of threads in a block": block_dim_x block_dim_y block_dim_z;
    GridDim, "The number of blocks in the grid": grid_dim_x grid_dim_y grid_dim_z;
}

/// The thread's index in the whole grid, along x.
#[inline(always)]
pub fn index_1d() -> usize {
    block_idx_x() as usize * block_dim_x() as usize + thread_idx_x() as usize
}

/// The number of threads in the whole grid, along x: the step of a grid-stride loop.
#[inline(always)]
pub fn count_1d() -> usize {
    grid_dim_x() as usize * block_dim_x() as usize
}

/// The thread's index in a block of any shape, with x running fastest.
#[inline(always)]
pub fn block_rank() -> u32 {
    (thread_idx_z() * block_dim_y() + thread_idx_y()) * block_dim_x() + thread_idx_x()
}

/// The number of threads in a block of any shape.
#[inline(always)]
pub fn block_size() -> u32 {
    block_dim_x() * block_dim_y() * block_dim_z()
}

/// Waits until every thread of the block is here, and makes their writes visible to each other.
///
/// If a thread of the block does not reach this same call, the behaviour on a GPU is undefined. The
/// emulator fails the launch.
#[inline(always)]
#[track_caller]
pub fn sync_threads() {
    arch::sync_threads();
}

/// Lets other threads run. A loop that waits for another thread or block must call this.
#[inline(always)]
pub fn yield_now() {
    arch::yield_now();
}

/// Promises that blocks have at most `THREADS` threads, and asks for so few registers that
/// `BLOCKS` of them fit on a multiprocessor. Call it once, at the top of a kernel.
///
/// A launch with larger blocks fails. Where the blocks have more than 1024 threads together, older GPUs hold
/// fewer of them, with the same limit on registers.
#[inline(always)]
pub fn launch_bounds<const THREADS: u32, const BLOCKS: u32>() {
    arch::launch_bounds::<THREADS, BLOCKS>();
}
