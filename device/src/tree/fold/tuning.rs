//! Tuning of the folds over trees.

/// The most threads in a block, whose runs make up a tile as the spine's marks have it.
pub const THREADS: u32 = (crate::tree::spine::TILE / crate::tree::spine::RUN) as u32;

/// Threads in a block: a power of two, at least a warp, and so few that their states fit in shared memory.
pub const fn threads(state_bytes: usize) -> u32 {
    match state_bytes {
        ..=8 => THREADS,
        9..=16 => THREADS / 2,
        17..=32 => THREADS / 4,
        _ => THREADS / 8,
    }
}

/// Blocks that should fit on a multiprocessor.
pub const fn blocks_at_once(state_bytes: usize) -> u32 {
    match state_bytes {
        ..=3 => 4,
        4 => 5,
        5..=8 => 3,
        _ => 1,
    }
}
