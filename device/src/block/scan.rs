//! Reduce and scan over a block's threads.

use bytemuck::Pod;

use crate::{shared_array, thread, warp};

/// Combines the values of all threads, and gives every thread the result.
#[inline(always)]
pub fn reduce<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> T {
    join_warps(warp::inclusive_scan(value, &combine), &combine).1
}

/// Combines the values of the threads up to and including this one.
#[inline(always)]
pub fn inclusive_scan<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> T {
    let in_warp = warp::inclusive_scan(value, &combine);
    let (before_warp, _) = join_warps(in_warp, &combine);
    if warp::warp_id() == 0 { in_warp } else { combine(before_warp, in_warp) }
}

/// Combines the values of the threads before this one; the first thread gets `identity`.
/// Returns that, and the combination of all threads' values.
#[inline(always)]
pub fn exclusive_scan<T: Pod>(value: T, identity: T, combine: impl Fn(T, T) -> T) -> (T, T) {
    let in_warp = warp::inclusive_scan(value, &combine);
    let before_lane = warp::shuffle_up(in_warp, 1);
    let (before_warp, total) = join_warps(in_warp, &combine);
    let before = match (warp::warp_id(), warp::lane_id()) {
        (0, 0) => identity,
        (0, _) => before_lane,
        (_, 0) => before_warp,
        _ => combine(before_warp, before_lane),
    };
    (before, total)
}

/// From each warp's inclusive scan: the total of the earlier warps (meaningless in the first warp),
/// and the total of all.
#[inline(always)]
fn join_warps<T: Pod>(in_warp: T, combine: impl Fn(T, T) -> T) -> (T, T) {
    let totals = shared_array![T; 32];
    let own = warp::warp_id();
    if warp::lane_id() + 1 == warp::lane_count() {
        totals.write(own as usize % 32, in_warp);
    }
    thread::sync_threads();
    let mut total = totals.read(0);
    let mut before = total;
    for other in 1..thread::block_size().div_ceil(warp::SIZE) {
        if other == own {
            before = total;
        }
        total = combine(total, totals.read(other as usize % 32));
    }
    // The next call reuses `totals`.
    thread::sync_threads();
    (before, total)
}
