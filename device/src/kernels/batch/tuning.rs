//! Tuning of the batched and pitched copies and of row gather.

/// Threads in a block. Its warps work independently.
pub const THREADS: u32 = 128;
/// Warps in a block.
pub const WARPS: usize = THREADS as usize / 32;
/// Blocks that a multiprocessor should hold. More of them are slower, except for tiny ranges.
pub const BLOCKS: u32 = 5;
/// Vectors that each thread has in flight.
pub const VECTORS: usize = 4;
/// Bytes or words of the ranges' ends that each thread has in flight.
pub const ENDS: usize = 8;
/// A misaligned range shorter than this counts as one end, which spares its warp a pass for one vector.
pub const SHORT: u32 = 32;

/// A batch with fewer bytes of destination than this for each range is one of tiny ranges.
pub const TINY: usize = 40;
/// [`VECTORS`] for tiny ranges.
pub const TINY_VECTORS: usize = 2;

/// The most bytes of vectors in a group of 32 ranges that its own warp copies.
pub const LIGHT: usize = 16 << 10;
/// Bytes that a warp takes from a heavier group.
pub const SHARE: usize = 8 << 10;
/// The grid of the heavy groups fills the device at most this many times, because it may find no work.
pub const HEAVY_WAVES: usize = 8;
/// Bytes that a warp takes from a matrix, at most.
pub const ROW_SHARE: usize = 4 << 10;
/// [`BLOCKS`] for matrices.
pub const ROW_BLOCKS: u32 = 6;
/// Ranges are cut at multiples of this in the destination, so that warps write whole cache lines.
pub const LINE: usize = 128;
