//! Tuning of the XOR/sum tree.

/// Threads in a block of the root kernel.
pub const ROOT_THREADS: u32 = 512;
/// Vectors that each thread of the root kernel has in flight.
pub const ROOT_VECTORS: usize = 4;
/// Bytes that a block of the root kernel reads in one step.
pub const ROOT_TILE: usize = ROOT_THREADS as usize * ROOT_VECTORS * 16;
/// The root kernel's grid is this many times what runs at once. Fresh blocks even out the last step.
pub const ROOT_WAVES: usize = 16;

/// Threads in a block of the level kernels.
pub const LEVEL_THREADS: u32 = 256;
/// Vectors that each thread of the level kernels has in flight.
pub const LEVEL_VECTORS: usize = 4;
/// Bytes that a block of the level kernels reads.
pub const LEVEL_TILE: usize = LEVEL_THREADS as usize * LEVEL_VECTORS * 16;
