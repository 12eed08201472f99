//! Tuning of the element-wise copy.

/// Threads in a block. Each copies one vector: with more, blocks drift apart in memory and the copy slows.
pub const THREADS: u32 = 512;
/// Bytes that a block copies.
pub const TILE: usize = THREADS as usize * 16;
/// Tiles start at multiples of this in the destination, so that warps write whole cache lines.
pub const LINE: usize = 128;
