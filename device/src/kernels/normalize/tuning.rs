//! Tuning of softmax, log-sum-exp and standardizing.

/// Threads in a block of every kernel.
pub const THREADS: u32 = 256;
/// Warps in a block.
pub const WARPS: usize = THREADS as usize / 32;
/// Blocks on a multiprocessor that hold a tile.
pub const BLOCKS: u32 = 3;
/// Such blocks that hold two tiles, for a gradient.
pub const GRADIENT_BLOCKS: u32 = 2;
/// The bytes of consecutive values that a thread holds. It keeps a bit for each value in a word.
pub const THREAD_BYTES: usize = 128;
/// The bytes of values in a full tile.
pub const TILE_BYTES: usize = THREADS as usize * THREAD_BYTES;
/// How many bytes ahead of its own tile a block fills the cache, for each multiprocessor.
pub const PREFETCH: usize = 41 << 10;
/// The loads that a lane has in flight while it sums a part of a row.
pub const PART_LOADS: usize = 16;
/// The parts that one warp merges in a launch.
pub const FAN_IN: usize = 256;

/// The tile that holds the value with `index`, if tiles are full. They are whenever a row crosses tiles.
#[inline(always)]
pub const fn full_tile_of<T>(index: usize) -> usize {
    index / (TILE_BYTES / size_of::<T>())
}
