//! Tuning of the filter. A gather has the tuning of the map.

/// Threads in a block.
pub const THREADS: u32 = 256;
/// Warps in a block.
pub const WARPS: usize = THREADS as usize / 32;
/// Blocks on a multiprocessor.
pub const BLOCKS: u32 = 4;
/// How many bytes ahead of its own tile a block fills the cache, for each multiprocessor.
pub const PREFETCH: usize = 41 << 10;

/// The values that a lane loads, if each has this many bytes. At most 32, as it keeps a bit for each in a word.
pub const fn rounds(value_bytes: usize) -> usize {
    if value_bytes <= 4 { 32 } else { 16 }
}

/// The values in a block's tile.
pub const fn tile(value_bytes: usize) -> usize {
    THREADS as usize * rounds(value_bytes)
}
