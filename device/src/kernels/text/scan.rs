//! The block's scan of two counts and a flag in one word.

use super::masks::bits_below;
use super::tuning::THREADS;
use crate::unroll::{doublings, unrolled};
use crate::{Shared, thread, warp};

/// Each count takes this many bits.
const COUNT_BITS: u32 = 15;
pub const FLAG: u32 = 1 << 31;

pub const WARPS: usize = THREADS as usize / 32;

#[cfg_attr(target_os = "cuda", inline(always))]
pub fn word(first: u32, second: u32, flag: bool) -> u32 {
    first | second << COUNT_BITS | if flag { FLAG } else { 0 }
}

#[cfg_attr(target_os = "cuda", inline(always))]
pub fn counts(word: u32) -> (u32, u32) {
    (word & bits_below(COUNT_BITS), (word & !FLAG) >> COUNT_BITS)
}

/// [`block::exclusive_scan`](crate::block::exclusive_scan) from 0, with one barrier instead of two. So the block must meet
/// another barrier before it uses `totals` again, which has a word for each warp.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn scan(own: u32, totals: Shared<u32>, combine: impl Fn(u32, u32) -> u32) -> (u32, u32) {
    let (lane, own_warp) = (thread::thread_idx_x() % 32, thread::thread_idx_x() as usize / 32 % WARPS);
    let mut in_warp = own;
    doublings(true, |distance| {
        let below = warp::shuffle_up(in_warp, distance);
        in_warp = combine(if lane >= distance { below } else { 0 }, in_warp);
    });
    let before_lane = warp::shuffle_up(in_warp, 1);
    if lane == 31 {
        totals.write(own_warp, in_warp);
    }
    thread::sync_threads();
    let (mut before_warp, mut all) = (0, 0);
    unrolled(WARPS, |other| {
        before_warp = if other == own_warp { all } else { before_warp };
        all = combine(all, totals.read(other));
    });
    (combine(before_warp, if lane > 0 { before_lane } else { 0 }), all)
}
