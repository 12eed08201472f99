//! Tuning of the element-wise copy.

/// Threads in a block.
pub const THREADS: u32 = 256;
/// Vectors that each thread has in flight.
pub const VECTORS: usize = 2;
/// Bytes that a block copies.
pub const TILE: usize = THREADS as usize * VECTORS * 16;
/// Tiles start at multiples of this in the destination, so that warps write whole cache lines.
pub const LINE: usize = 128;
