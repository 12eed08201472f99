//! Tuning of the operations on trees.

/// Threads in a block: a power of two, and at least a warp.
pub const THREADS: u32 = 256;
/// Consecutive nodes that one thread takes: a multiple of 4, so that they fill whole vectors.
pub const RUN: usize = 8;
/// Consecutive nodes that one block takes.
pub const TILE: usize = THREADS as usize * RUN;
/// Threads in the one block that builds the pyramid over the tiles' totals.
pub const PYRAMID_THREADS: u32 = 1024;

/// Blocks of the kernels that finish a tile of `T` that should fit on a multiprocessor.
pub const fn blocks_at_once<T>() -> u32 {
    if size_of::<T>() <= 4 { 4 } else { 2 }
}

/// The events of an Euler tour for each of its splitters: a power of two.
pub const SPLIT: u32 = 32;
