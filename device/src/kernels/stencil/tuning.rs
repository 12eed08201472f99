//! Tuning of the stencil.

/// Threads in a block.
pub const THREADS: u32 = 256;
/// The side of a tile of `f32`.
pub const TILE_F32: usize = 64;
/// The side of a tile of `f64`.
pub const TILE_F64: usize = 32;
/// Rows of tiles that neighbouring blocks spread over, so that mirror tiles are neighbours too.
pub const SWIZZLE_ROWS: u32 = 16;
/// From this many cells a side on, a launch that gathers the diagonal costs less than each block's
/// strided reads of it.
pub const GATHER_FROM: usize = 8192;
