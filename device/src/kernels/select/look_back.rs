//! How a tile of a filter learns how many values the earlier tiles keep: decoupled look-back (Merrill and Garland,
//! 2016).
//!
//! Each tile has a word on the *board*. It first publishes its own count there. Then it adds the words of the tiles
//! before it, 32 at a time, back to one that holds a running total, and publishes its own running total. Sums of
//! integers are exact, so it does not matter where that walk ends.

use crate::function::engine::lane;
use crate::unroll::doublings;
use crate::{Slice, SliceMut, thread, warp};

/// The low bits of a word tell what the others hold. A word of 0 is not published yet.
const OWN_COUNT: u64 = 1;
const RUNNING_TOTAL: u64 = 2;
const FLAG_BITS: u32 = 2;

/// Takes the next tile, so that all tiles before it have started. The board's first word counts them.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn take_tile(board: SliceMut<u64>) -> u32 {
    board.atomic_add(0, 1) as u32
}

/// Publishes a tile's `count`, and returns that of all earlier tiles. One whole warp calls this.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn exchange(board: SliceMut<u64>, tile: u32, count: u32) -> u64 {
    let publish = |value: u64, flag: u64| {
        if lane() == 0 {
            board.atomic_store(1 + tile as usize, value << FLAG_BITS | flag);
        }
    };
    publish(count.into(), OWN_COUNT);
    // `nearest` is the word of the nearest tile that is not added yet.
    let (mut before, mut nearest) = (0, tile);
    loop {
        let word =
            if lane() < nearest { board.atomic_load((nearest - lane()) as usize) } else { RUNNING_TOTAL };
        let (totals, missing) = (warp::ballot(word & RUNNING_TOTAL != 0), warp::ballot(word == 0));
        // The lanes up to the first with a running total, or else all.
        let needed = totals ^ totals.wrapping_sub(1);
        if missing & needed != 0 {
            thread::yield_now();
            continue;
        }
        before += if needed >> lane() & 1 == 1 { word >> FLAG_BITS } else { 0 };
        if totals != 0 {
            break;
        }
        nearest -= 32;
    }
    doublings(true, |distance| before += warp::shuffle_xor(before, distance));
    publish(before + u64::from(count), RUNNING_TOTAL);
    before
}

/// The values that the first `tiles` tiles keep, from the board of a filter that has ended.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn total(board: Slice<u64>, tiles: usize) -> u64 {
    if tiles == 0 { 0 } else { board.read(tiles) >> FLAG_BITS }
}
