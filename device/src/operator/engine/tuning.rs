//! Tuning of reduce and scan.

/// Threads in a block of every kernel.
pub const THREADS: u32 = 256;
/// Warps in a block.
pub const WARPS: usize = THREADS as usize / 32;

/// The largest state, in bytes, whose loops are unrolled.
pub const SMALL_STATE: usize = 8;

/// Vectors that a lane has in flight when it reduces rows. Odd, so that the lanes' chunks start in
/// different banks of shared memory.
pub const ROW_VECTORS: usize = 5;
/// Blocks on a multiprocessor that reduce rows, if the state is small.
pub const ROW_BLOCKS: u32 = 3;
/// How many rows ahead a warp with short rows fills the cache with offsets. From much further ahead,
/// they are evicted again before their use.
pub const ROW_PREFETCH: u64 = 128;
/// The fewest values and row ends that repay another block.
pub const ROW_BLOCK_WORK: usize = 4096;
/// Vectors that a lane has in flight when it reduces one long row in any order.
pub const FLAT_VECTORS: usize = 8;

/// How many bytes ahead of its own tile a block of a scan fills the cache, for each multiprocessor.
pub const SCAN_PREFETCH: usize = 40 << 10;
/// Blocks on a multiprocessor that scan, if values and states have 4 bytes.
pub const SCAN_BLOCKS: u32 = 3;
/// Vectors that a thread scans if the state is small.
pub const SCAN_STEPS: usize = 8;
/// Vectors that a thread scans otherwise.
pub const SCAN_STEPS_LARGE: usize = 2;

/// Rows of values in a band, which one thread folds for each column.
pub const BAND_ROWS: usize = 128;
/// Rows of states in a band of the levels above.
pub const UPPER_BAND_ROWS: usize = 32;
/// Loads that a thread has in flight in a band of equal rows, if the state is small.
pub const BAND_LOADS: usize = 16;
