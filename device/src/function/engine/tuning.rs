//! Tuning of the kernels that give each warp a tile.

/// Threads in a block.
pub const THREADS: u32 = 128;
/// Warps in a block.
pub const WARPS: usize = THREADS as usize / 32;
/// Blocks on a multiprocessor. A function that may need more registers than those leave gets half as many.
pub const BLOCKS: u32 = 8;
/// The most values in a warp's tile. At most 512, which the entries of a gather have bits for.
pub const TILE: usize = 512;
/// The rows for each value of a tile above which it is quicker to search for each value's row than to read all offsets.
pub const SPARSE: usize = 8;

/// The values in a tile of a map, if each has this many bytes. A lane then has up to 64 bytes in flight.
pub const fn map_tile(value_bytes: usize) -> usize {
    match value_bytes {
        ..=4 => TILE,
        5..=8 => TILE / 2,
        _ => TILE / 4,
    }
}
