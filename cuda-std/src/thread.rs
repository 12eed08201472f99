//! Where a thread is in its launch, barriers for its block, and fences.
//!
//! As on a GPU, a barrier does not wait for threads that have returned. All others must reach the same call.

use glam::{UVec2, UVec3};
use warpline_device::internal::{self as device, Scope};
pub use warpline_device::thread::{
    block_dim_x, block_dim_y, block_dim_z, block_idx_x, block_idx_y, block_idx_z, grid_dim_x, grid_dim_y,
    grid_dim_z, thread_idx_x, thread_idx_y, thread_idx_z,
};
use warpline_device::thread::{block_rank, block_size};

/// The thread's index in its block.
#[inline(always)]
pub fn thread_idx() -> UVec3 {
    UVec3::new(thread_idx_x(), thread_idx_y(), thread_idx_z())
}

/// The block's index in the grid.
#[inline(always)]
pub fn block_idx() -> UVec3 {
    UVec3::new(block_idx_x(), block_idx_y(), block_idx_z())
}

/// The number of threads in a block.
#[inline(always)]
pub fn block_dim() -> UVec3 {
    UVec3::new(block_dim_x(), block_dim_y(), block_dim_z())
}

/// The number of blocks in the grid.
#[inline(always)]
pub fn grid_dim() -> UVec3 {
    UVec3::new(grid_dim_x(), grid_dim_y(), grid_dim_z())
}

/// A number of its own for each thread of a launch of any shape, block after block. It wraps at 2^32.
#[inline(always)]
pub fn index() -> u32 {
    let block =
        (block_idx_z() * grid_dim_y() + block_idx_y()).wrapping_mul(grid_dim_x()).wrapping_add(block_idx_x());
    block.wrapping_mul(block_size()).wrapping_add(block_rank())
}

/// The thread's index in the whole grid, along x. It wraps at 2^32.
#[inline(always)]
pub fn index_1d() -> u32 {
    block_idx_x().wrapping_mul(block_dim_x()).wrapping_add(thread_idx_x())
}

/// The thread's index in the whole grid, along x and y.
#[inline(always)]
pub fn index_2d() -> UVec2 {
    UVec2::new(index_1d(), block_idx_y() * block_dim_y() + thread_idx_y())
}

/// The thread's index in the whole grid.
#[inline(always)]
pub fn index_3d() -> UVec3 {
    index_2d().extend(block_idx_z() * block_dim_z() + thread_idx_z())
}

/// Whether this is thread 0 of block 0.
#[inline(always)]
pub fn first() -> bool {
    (block_idx() | thread_idx()) == UVec3::ZERO
}

/// The number of threads in a full warp: 32.
#[inline(always)]
pub fn warp_size() -> u32 {
    warpline_device::warp::SIZE
}

/// Waits for the rest of the block, and makes its threads' writes visible to each other.
#[inline(always)]
#[track_caller]
pub fn sync_threads() {
    device::sync_running_threads();
}

/// [`sync_threads`], which also counts the threads whose `predicate` is not 0.
#[inline(always)]
#[track_caller]
pub fn sync_threads_count(predicate: u32) -> u32 {
    device::count_running_threads(predicate != 0)
}

/// [`sync_threads`], which also gives 1 if no thread's `predicate` is 0, and otherwise 0.
#[inline(always)]
#[track_caller]
pub fn sync_threads_and(predicate: u32) -> u32 {
    (device::count_running_threads(predicate == 0) == 0).into()
}

/// [`sync_threads`], which also gives 0 if every thread's `predicate` is 0, and otherwise 1.
#[inline(always)]
#[track_caller]
pub fn sync_threads_or(predicate: u32) -> u32 {
    (device::count_running_threads(predicate != 0) != 0).into()
}

/// Orders this thread's accesses for all threads of the launch. It waits for none of them.
#[inline(always)]
pub fn grid_fence() {
    device_fence();
}

/// Orders this thread's accesses for the whole GPU.
#[inline(always)]
pub fn device_fence() {
    device::fence(Scope::Device, true);
}

/// Orders this thread's accesses for the host and other GPUs too.
#[inline(always)]
pub fn system_fence() {
    device::fence(Scope::System, true);
}

/// Sleeps for up to twice this many nanoseconds. On the host it only lets other threads run.
#[inline(always)]
pub fn nanosleep(nanos: u32) {
    device::sleep(nanos);
}
