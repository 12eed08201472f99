//! The gather behind take, pad and unpad: each row of the output is a row of the source, cut short or filled up.
//!
//! The *output* is cut into tiles, a warp for each, so the work is even whatever the rows' lengths are.
//!
//! 1. For each row in its tile, the warp works out an entry: where the source of the tile's place 0 would be, the place
//!    at which the source's row ends, and the place at which the output's row does. See `heads.rs`.
//! 2. Each lane looks up the entries of its places, and starts all its loads.
//! 3. It stores the values, or the fill value where the source has none.

use bytemuck::Pod;

use crate::function::engine::tuning::{BLOCKS, THREADS, TILE};
use crate::function::engine::{Cuts, Heads, Row, Tile, hidden, lane, typed, warp_in_launch};
use crate::kernel::{Param, Region};
use crate::signature::Footprint;
use crate::unroll::unrolled;
use crate::{Slice, SliceMut, thread};

const ROUNDS: usize = TILE / 32;
/// The bits of a place, or of the end of a tile.
const PLACE_BITS: u32 = TILE.ilog2() + 1;

/// The rows that a gather reads.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Source {
    /// Empty if the rows are even.
    pub offsets: Slice<u64>,
    /// The source's row for each row of the output. If this is empty, it is the row with the same index.
    pub indices: Slice<u64>,
    /// The number of rows.
    pub rows: usize,
    /// The number of values, gaps included. The last even row ends with them.
    pub values: usize,
    /// The length of even rows.
    pub len: usize,
    /// The distance between their starts.
    pub pitch: usize,
}

impl Source {
    /// The start and the length of the row for a row of the output, if it exists.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub(super) fn row(self, position: usize) -> Option<(usize, usize)> {
        let row = self.indices.get(position).map_or(position, |index| index as usize);
        if row >= self.rows {
            return None;
        }
        if self.offsets.is_empty() {
            let start = self.values.min(row * self.pitch);
            return Some((start, self.len.min(self.values - start)));
        }
        // SAFETY: there is an offset for each row, and one more.
        let (start, end) =
            unsafe { (self.offsets.read_unchecked(row), self.offsets.read_unchecked(row + 1)) };
        Some((start as usize, (end - start) as usize))
    }

    /// The entry of a row of the output. The 44 bits of its signed index are more than any memory needs.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn entry(self, tile: Tile, row: Row, width: usize) -> u64 {
        let (start, len) = self.row(row.index).unwrap_or((0, 0));
        let place =
            |column: usize| (row.start + column).saturating_sub(tile.origin).min(tile.len as usize) as u64;
        let index = (start + tile.origin).wrapping_sub(row.start) as u64;
        (index << PLACE_BITS | place(width)) << PLACE_BITS | place(len.min(width))
    }
}

/// # Safety
/// - Blocks have [`THREADS`] threads, and the tiles of `cuts` have [`TILE`] values.
/// - `values` and `out` are aligned words. The rows of `source` lie in the first, and those of `cuts` in the second.
/// - `width` is below 2^63.
#[cfg_attr(not(target_os = "cuda"), inline(never))]
pub unsafe fn run<W: Pod>(
    values: Slice<u8>,
    source: Source,
    cuts: Cuts,
    width: usize,
    fill: W,
    out: SliceMut<u8>,
) {
    thread::launch_bounds::<THREADS, BLOCKS>();
    let index = warp_in_launch();
    if cuts.origin(index) >= cuts.values() {
        return;
    }
    let (tile, heads) = (cuts.tile(index), Heads::of_warp());
    let (mut own, mut stored) = ([fill; ROUNDS], 0_u32);
    // SAFETY: an entry's places lie in the tile, and those below its first in the source's row too.
    unsafe {
        let values = typed::<W, _>(values).streamed();
        let mut load = |round: usize, entry: u64| {
            let (place, mask) = (32 * round as u32 + lane(), (1 << PLACE_BITS) - 1);
            if place < entry as u32 & mask {
                let first = (entry as i64 >> (2 * PLACE_BITS)) as usize;
                own[round] =
                    values.read_unchecked(first.wrapping_add(lane() as usize).wrapping_add(32 * round));
            }
            stored |= u32::from(place < entry as u32 >> PLACE_BITS & mask) << round;
        };
        if tile.first_row == tile.last_row {
            let entry = source.entry(tile, cuts.row(tile.first_row), width);
            unrolled(ROUNDS, |round| load(round, entry));
        } else {
            heads.mark(cuts, tile, |row| source.entry(tile, row, width));
            unrolled(ROUNDS, |round| load(round, heads.entry(32 * round as u32 + lane())));
        }
        let out = typed::<W, _>(out).streamed().tail(tile.origin + lane().min(tile.len) as usize);
        let stored = hidden(stored);
        unrolled(ROUNDS, |round| {
            if stored >> round & 1 == 1 {
                out.write_unchecked(32 * round, own[round]);
            }
        });
    }
}

// SAFETY: two spans and four words in C's layout.
unsafe impl Param for Source {
    const FOOTPRINT: Footprint = Footprint::of::<Self>("source");

    fn regions(&self, visit: &mut dyn FnMut(Region)) {
        self.offsets.regions(visit);
        self.indices.regions(visit);
    }
}
