//! Tuning of the genetic kernels.

/// Threads in a block of the crossover kernels.
pub const THREADS: u32 = 256;
/// Words of 16 bytes that a thread takes from each parent.
pub const WORDS_OF_16: usize = 1;
/// Words of 4 bytes that a thread takes from each parent.
pub const WORDS_OF_4: usize = 4;
/// Vectors that a thread takes from each parent, one after the other, if the rows are not aligned.
pub const UNALIGNED_VECTORS: usize = 2;
/// Unaligned rows of fewer bytes than this are mostly ends, and go faster at one vector for a thread.
pub const SHORT_ROW: usize = 768;
/// Short rows of at least this many bytes are gathered, if the children have no gaps between them.
pub const GATHERED_ROW: usize = 32;
/// Vectors that a thread then takes from each parent.
pub const GATHERED_VECTORS: usize = 2;
/// Such blocks on a multiprocessor.
pub const GATHERED_BLOCKS: u32 = 6;

/// Fitness values that a lane has in flight while its warp ranks a chromosome.
pub const RIVALS: usize = 16;
/// The most bytes in a chromosome that one warp copies as an elite.
pub const ELITE_ROW: usize = 8192;

/// Blocks of the recombination kernel on a multiprocessor. More would leave too few registers.
pub const RECOMBINING_BLOCKS: u32 = 6;

/// Vectors that a thread has in flight when a block crosses packed rows in shared memory.
pub const PACKED_VECTORS: usize = 4;
/// Such blocks on a multiprocessor. More would leave too few registers for the vectors.
pub const PACKED_BLOCKS: u32 = 5;
/// The bytes of that block's tile.
pub const PACKED_TILE: usize = THREADS as usize * PACKED_VECTORS * 16;
/// The most pairs in that tile.
pub const PACKED_PAIRS: usize = 1024;
/// Warps write the tile in whole cache lines of this size.
pub const LINE: usize = 128;
