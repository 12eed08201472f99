//! Tuning of the check of offsets.

/// Threads in a block.
pub const THREADS: u32 = 256;
/// The fewest offsets that repay another block.
pub const BLOCK_OFFSETS: usize = 1024;
