//! Tuning of the text parser.

/// Threads in a block. Two such blocks leave each thread the 80 registers that it needs. A fuzzer gets fewer, as the
/// emulator takes long over each.
pub const THREADS: u32 = if cfg!(fuzzing) { SETTLERS } else { 384 };
/// Blocks on a multiprocessor.
pub const BLOCKS: u32 = 2;
/// The bytes that a thread looks at in each tile: one for each bit of a word.
pub const STRIP: u32 = 32;
/// The bytes that a block looks at between two scans. Their counts must fit 15 bits.
pub const TILE: u32 = THREADS * STRIP;
/// The threads of a block that settle halfway cases, each with a long integer in shared memory.
pub const SETTLERS: u32 = 64;
/// The blocks that move one piece's results.
pub const BLOCKS_PER_MOVE: u32 = 2;

/// The longest number in bytes. The longest exact decimal form of an `f64` has about 1100. The host's reader has a
/// limit too, which is low under a fuzzer.
pub const MAX_NUMBER: u32 = if cfg!(fuzzing) { 128 } else { 2048 };
/// The longest piece in bytes. A position in it must fit the payload of an `f32` NaN.
pub const MAX_PIECE: usize = 1 << 21;
