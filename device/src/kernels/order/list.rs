//! Listing the rows that are too long for a warp, so that the host never has to look at a length.
//!
//! The lists fill in the order of atomic additions, which differs from run to run. No result depends on that order.

use super::params::{CLASSES, LongRow, RowsRef, Tile};
use super::tuning::WARPS;
use crate::{Slice, SliceMut, Zeroable, thread};

/// Lists each medium row in its class's third of `medium`, and each long row in `long`.
///
/// A short row has up to `short_len` values, and each warp of a medium row's team takes up to `warp_len`.
/// `counters` has a zero for each class, and then one that becomes [`LongRows::counter`](super::params::LongRows).
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn rows(
    rows: RowsRef,
    [short_len, warp_len, tile_len]: [u64; 3],
    counters: SliceMut<u64>,
    medium: SliceMut<u64>,
    long: SliceMut<LongRow>,
) {
    let row = thread::index_1d() as u64;
    let len = rows.len_of(row);
    if len > warp_len * WARPS as u64 {
        // One addition takes both an entry and its tiles, so the entries are in the order of their tiles.
        let taken = counters.atomic_add(CLASSES, 1 << 32 | len.div_ceil(tile_len));
        long.write((taken >> 32) as usize, LongRow { row, len, first_tile: (taken as u32).into() });
    } else if len > short_len {
        let class = usize::from(len > 2 * warp_len) + usize::from(len > 4 * warp_len);
        medium.write(class * (medium.len() / CLASSES) + counters.atomic_add(class, 1) as usize, row);
    }
}

/// Describes each tile, with a thread for each.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn tiles(rows: RowsRef, tile_len: u64, counter: u64, long: Slice<LongRow>, tiles: SliceMut<Tile>) {
    let index = thread::index_1d();
    if index >= counter as u32 as usize {
        if index < tiles.len() {
            tiles.write(index, Tile::zeroed());
        }
        return;
    }
    let (mut entry, mut end) = (0, (counter >> 32) as usize);
    while end - entry > 1 {
        let middle = entry.midpoint(end);
        (entry, end) =
            if long.read(middle).first_tile <= index as u64 { (middle, end) } else { (entry, middle) };
    }
    let LongRow { row, len, first_tile } = long.read(entry);
    let column = (index as u64 - first_tile) * tile_len;
    let (source, len) = (rows.source(row) + column, tile_len.min(len - column) as u32);
    tiles.write(index, Tile { source, row_start: rows.start(row), column, len, entry: entry as u32 });
}
