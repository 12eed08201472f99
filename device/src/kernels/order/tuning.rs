//! Tuning of sorting and selecting.

/// Threads in a block of most kernels. The radix kernels need one for each digit.
pub const THREADS: u32 = 256;
/// Warps in such a block.
pub const WARPS: usize = THREADS as usize / 32;

/// Threads in a block that sorts short rows. Its warps work alone, so small blocks leave fewer of them idle.
pub const SHORT_THREADS: u32 = 128;
/// The values that the end of a short row counts as.
pub const ROW_WEIGHT: u64 = 4;
/// The most full stages in a warp's share of short rows. More save searches, and fewer spread the work better.
pub const SHARE_STAGES: usize = 8;
/// The values that a lane moves to or from the stage under one condition.
pub const BATCH: usize = 4;
/// So many of so many comparisons find their maximum from a sum.
pub const SUMMED: (usize, usize) = (3, 4);
/// The greatest k for which the first values of a short row are picked one by one.
pub const MOST_PICKED: usize = 24;

/// The items that a thread sorts in its registers: for keys of these bytes, and with a tag or without.
pub const fn thread_items(key_bytes: usize, is_tagged: bool) -> usize {
    if key_bytes <= 4 && !is_tagged { 32 } else { 16 }
}

/// The keys that a thread ranks in a radix pass: for keys of these bytes, and with cargo or without.
pub const fn pass_items(key_bytes: usize, has_cargo: bool) -> usize {
    match (key_bytes <= 4, has_cargo) {
        (true, false) => 32,
        (true, true) | (false, false) => 16,
        (false, true) => 12,
    }
}
/// Blocks on a multiprocessor in a radix pass.
pub const PASS_BLOCKS: u32 = 3;
/// The earlier tiles whose counts a thread loads together when it looks back.
pub const LOOK_BACK: usize = 4;
/// How many tiles ahead of its own a block of a radix pass fills the cache, for each multiprocessor.
pub const PASS_PREFETCH: usize = 1;

/// Loads that a thread has in flight while it counts digits.
pub const COUNT_LOADS: usize = 16;
/// The values in a tile of radix selection.
pub const SELECT_TILE: usize = COUNT_LOADS * THREADS as usize;
/// The most quantiles that one round of passes selects.
pub const TARGETS: usize = 8;
/// Loads that a lane has in flight while it picks the first k values of a long row.
pub const PICK_LOADS: usize = 8;

/// The neighbouring values that a thread moves when even rows become columns.
pub const TRANSPOSED_RUN: usize = 8;
