//! Tuning of reduce and scan.

/// Threads in a block of every kernel.
pub const THREADS: u32 = 256;
/// Warps in a block.
pub const WARPS: usize = THREADS as usize / 32;

/// The largest state, in bytes, whose loops are unrolled.
pub const SMALL_STATE: usize = 8;

/// Vectors that a lane loads for a tile of rows.
pub const ROW_VECTORS: usize = 8;
/// Blocks on a multiprocessor that reduce rows.
pub const ROW_BLOCKS: u32 = 3;
/// The units in the shortest piece of a row. Shorter ones save less than it takes to merge them.
pub const LEAST_PIECE: u32 = 4;
/// The units that a row is taken to leave unused in its last piece.
pub const PIECE_SLACK: u32 = 5;
/// The units that a lane folds in the time that it takes to cut rows into pieces: with a small state, and otherwise.
pub const PIECE_MARGINS: [u32; 2] = [8, 4];
/// How many rows ahead a warp with short rows fills the cache with offsets. From much further ahead,
/// they are evicted again before their use.
pub const ROW_PREFETCH: u32 = 128;
/// The bytes of values that take as long as the end of a row, where a value counts as at least 4. A power of two.
pub const ROW_END_BYTES: usize = 64;
/// The fewest values and row ends that repay another block.
pub const ROW_BLOCK_WORK: usize = 4096;
/// Vectors that a lane has in flight when it reduces one long row in any order.
pub const FLAT_VECTORS: usize = 8;

/// How many bytes ahead of its own tile a block of a scan fills the cache, for each multiprocessor.
pub const SCAN_PREFETCH: usize = 40 << 10;
/// The rows of 32 tiles that a tile of a scan looks back on.
pub const TILE_ROWS: u32 = 4;
/// The rows of their parents that it looks back on before those.
pub const NODE_ROWS: u32 = 2;
/// The rows whose starts one thread marks before a scan.
pub const MARKED_ROWS: usize = 4;
/// Blocks on a multiprocessor that scan, if the state is small.
pub const SCAN_BLOCKS: u32 = 4;

/// The jobs into which a large input's columns are cut, if its panels are full: several for each block that runs.
pub const COLUMN_JOBS: usize = 1024;
/// The fewest rows that a thread folds in a tall panel.
pub const LEAST_DEPTH: u32 = 16;
/// The rows of states that a thread combines, if there are threads enough.
pub const STATES_DEPTH: u32 = 4;
/// The most rows that a thread folds as one run.
pub const COLUMN_RUN: u32 = 128;
/// The columns in a window of a tall panel.
pub const WINDOW: u32 = 64;
/// The fewest rows for which a panel gets another band.
pub const LEAST_BAND: u64 = 64;
/// The most rows in a low panel. It is at most [`LEAST_DEPTH`] and [`MOST_TURNS`].
pub const MOST_LOW_ROWS: u64 = 15;
/// About the most values that a thread takes in a low panel, over all its turns.
pub const MOST_TURNS: u32 = 16;
/// The turns that a thread takes together there, if the state has at most 16 bytes.
pub const TURNS_AT_ONCE: u32 = 4;
/// The fewest threads in a team.
pub const LEAST_TEAM: u32 = 4;
/// Loads that a thread has in flight in even rows.
pub const EVEN_LOADS: usize = 16;
/// Loads that a thread has in flight in uneven rows.
pub const LISTED_LOADS: usize = 8;
/// How many such groups of loads ahead it prefetches there.
pub const LISTED_AHEAD: u32 = 3;

/// The least width of the first tier. The greatest is [`THREADS`].
pub const LEAST_HEAD: u64 = 8;
/// The rows from whose lengths the width of the first tier is chosen.
pub const HEAD_SAMPLES: u64 = 4096;
/// What an entry costs beside its columns, as a number of columns.
pub const TIER_COST: u64 = 80;
