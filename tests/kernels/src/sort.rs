//! Kernels that sort with their warp or their block.

use warpline_device::{Pod, SliceMut, block, kernel, thread, warp};

/// Replaces the thread's `N` items with what `sort` makes of them.
#[inline(always)]
fn with_own<T: Pod, const N: usize>(items: SliceMut<[T; N]>, sort: impl Fn([T; N]) -> [T; N]) {
    let own = (thread::block_idx_x() * thread::block_size() + thread::block_rank()) as usize;
    items.write(own, sort(items.read(own)));
}

kernel! {
    /// Sorts each warp's numbers, one in a lane.
    pub fn sort_warps(items: SliceMut<[u32; 1]>) {
        with_own(items, |own| warp::sort(own, |a, b| a < b));
    }

    /// Sorts each warp's floats, eight in a lane, from the greatest down.
    pub fn sort_warps_down(items: SliceMut<[f64; 8]>) {
        with_own(items, |own| warp::sort(own, |a, b| a > b));
    }

    /// Sorts each block's pairs by their first number alone, four in a thread.
    pub fn sort_blocks(items: SliceMut<[[u32; 2]; 4]>) {
        with_own(items, |own| block::sort(own, |a, b| a[0] < b[0]));
    }
}
