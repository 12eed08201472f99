//! The kernels. They use nothing but `cuda_std`.

use core::mem::MaybeUninit;

use cuda_std::{address_space, kernel, thread};

/// The side of a block of [`stencil`].
pub const TILE: usize = 16;

/// Copies each element.
///
/// # Safety
/// `dst` has room for all of `src`.
#[kernel]
pub unsafe fn copy(src: &[f32], dst: *mut f32) {
    let i = thread::index_1d() as usize;
    if i < src.len() {
        unsafe { *dst.add(i) = src[i] };
    }
}

/// Computes `dst[x][y] = src[y][x] + src[x][y] + src[x][x] + src[y][y]` for matrices of `side` rows and columns.
///
/// Reading `src[y][x]` directly would give each thread of a warp its own cache line. So a block first reads its
/// mirror tile row by row into shared memory.
///
/// # Safety
/// `dst` has room for all of `src`, and a block is [`TILE`] by [`TILE`] threads.
#[kernel]
pub unsafe fn stencil(src: &[f32], side: usize, dst: *mut f32) {
    // The extra column spreads the cells of a column over the banks of shared memory.
    #[address_space(shared)]
    static mut MIRROR: [[MaybeUninit<f32>; TILE + 1]; TILE] = [[MaybeUninit::uninit(); TILE + 1]; TILE];

    let (row, column) = (thread::thread_idx_y() as usize, thread::thread_idx_x() as usize);
    let (top, left) = (thread::block_idx_y() as usize * TILE, thread::block_idx_x() as usize * TILE);
    let at = |row: usize, column: usize| src[row * side + column];
    if left + row < side && top + column < side {
        unsafe { MIRROR[row][column].write(at(left + row, top + column)) };
    }
    thread::sync_threads();

    let (x, y) = (top + row, left + column);
    if x < side && y < side {
        unsafe {
            *dst.add(x * side + y) = MIRROR[column][row].assume_init() + at(x, y) + at(x, x) + at(y, y)
        };
    }
}

/// Makes one level of the XOR/sum tree from the one below. The first level holds the XOR of each pair of bytes,
/// and every other their wrapping sum. A last byte without a partner is paired with 0.
///
/// # Safety
/// `level` has room for half of `below`, rounded up.
#[kernel]
pub unsafe fn xor_sum_level(below: &[u8], is_first: bool, level: *mut u8) {
    let i = thread::index_1d() as usize;
    if let Some(&left) = below.get(2 * i) {
        let right = below.get(2 * i + 1).copied().unwrap_or(0);
        unsafe { *level.add(i) = if is_first { left ^ right } else { left.wrapping_add(right) } };
    }
}
