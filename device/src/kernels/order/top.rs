//! Picking the first k values of each long row, once radix selection has found the key of the last of them.
//!
//! They are the values with a lesser key, and the earliest of those with that very key. One launch counts both kinds
//! in each tile, a scan sums the counts, and a second launch writes the values in the order of their columns. A
//! stable sort of those few then finishes the work.

use super::key::{Codec, Word};
use super::params::{LongRows, RowsRef, parameter, write_cell};
use super::select::{PREFIX, RANK, Selection};
use super::tuning::PICK_LOADS;
use crate::unroll::{rolled, unrolled, unrolled_below};
use crate::{Slice, SliceMut, thread, warp};

parameter! {
    /// One of the two launches.
    Pick {
        k: u64,
        /// Each tile's number of lesser keys, and then each one's number of equal keys. The first launch writes them.
        counts: SliceMut<u64>,
        /// The running totals of those, from 0. Empty in the first launch.
        totals: Slice<u64>,
        /// The rows of the results.
        top: RowsRef,
        values: SliceMut<u8>,
        columns: SliceMut<u64>,
    }
}

/// Counts or writes, with a warp for each tile.
///
/// # Safety
/// `values` is aligned for the codec's type, and holds the long rows. The results hold their rows, and are aligned too.
#[cfg_attr(target_os = "cuda", inline(always))]
pub unsafe fn pick<W: Word>(
    codec: Codec,
    values: Slice<u8>,
    long: LongRows,
    selection: Selection,
    pick: Pick,
) {
    let (index, lane) = (thread::index_1d() / warp::SIZE as usize, thread::thread_idx_x() % warp::SIZE);
    let Some(tile) = long.tiles.get(index) else { return };
    let (tiles, writes) = (long.tiles.len(), !pick.totals.is_empty());
    // The next place for a lesser and for an equal key, and the end of the row's places.
    let (mut places, mut end, mut last) = ([0; 2], 0, W::MAX);
    if tile.len > 0 {
        let (state, row) = (selection.state(tile.entry as usize, 0), long.rows.read(tile.entry as usize));
        last = W::of(state.read(PREFIX));
        if writes {
            let before = |kind: usize| {
                pick.totals.read(kind + index) - pick.totals.read(kind + row.first_tile as usize)
            };
            let start = pick.top.start(row.row);
            end = start + pick.k.min(row.len);
            places = [start + before(0), end - 1 - state.read(RANK) + before(tiles)];
        }
    }
    if writes && pick.counts.read(index) == 0 && (pick.counts.read(tiles + index) == 0 || places[1] >= end) {
        return;
    }
    rolled(0, tile.len.div_ceil(warp::SIZE * PICK_LOADS as u32), |turn| {
        let (first, mut words) =
            (turn * warp::SIZE * PICK_LOADS as u32 + lane, [W::of(0).hidden(); PICK_LOADS]);
        let has = |load: usize| first + 32 * (load as u32) < tile.len;
        codec.by_width::<W>(|is_narrow| {
            let own = W::from_on(values, tile.source + u64::from(first), is_narrow);
            unrolled_below(PICK_LOADS, tile.len.saturating_sub(first).div_ceil(warp::SIZE), |load| {
                // SAFETY: the value is in the tile.
                words[load] = unsafe { W::load(own, 32 * load, is_narrow) };
            });
        });
        unrolled(PICK_LOADS, |load| {
            let key = codec.key(words[load]);
            let [lesser, equal] =
                [warp::ballot(has(load) & (key < last)), warp::ballot(has(load) & (key == last))];
            if writes && (lesser | equal) >> lane & 1 == 1 {
                let (place, peers) = if key < last { (places[0], lesser) } else { (places[1], equal) };
                let place = place + u64::from((peers & !(u32::MAX << lane)).count_ones());
                if place < end {
                    // SAFETY: the place is in the row's results.
                    unsafe {
                        write_cell(pick.values, codec.bytes, place, words[load].into());
                        pick.columns.write_unchecked(
                            place as usize,
                            tile.column + u64::from(first) + 32 * load as u64,
                        );
                    }
                }
            }
            places = [places[0] + u64::from(lesser.count_ones()), places[1] + u64::from(equal.count_ones())];
        });
    });
    if !writes && lane == 0 {
        pick.counts.write(index, places[0]);
        pick.counts.write(tiles + index, places[1]);
    }
}
