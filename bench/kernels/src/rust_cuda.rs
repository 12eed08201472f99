//! A kernel in rust-cuda's dialect.

use core::mem::MaybeUninit;

use cuda_std::{address_space, kernel, thread};

const TILE: usize = 16;

/// Multiplies two square matrices of any side.
#[kernel]
pub unsafe fn gemm_tiled(a: &[f32], b: &[f32], product: *mut f32, side: usize) {
    #[address_space(shared)]
    static mut A: [MaybeUninit<f32>; TILE * TILE] = [MaybeUninit::uninit(); TILE * TILE];
    #[address_space(shared)]
    static mut B: [MaybeUninit<f32>; TILE * TILE] = [MaybeUninit::uninit(); TILE * TILE];

    let (x, y) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    let (column, row) =
        (thread::block_idx_x() as usize * TILE + x, thread::block_idx_y() as usize * TILE + y);
    let mut sum = 0.0;
    for start in (0..side).step_by(TILE) {
        let of_a = if row < side && start + x < side { a[row * side + start + x] } else { 0.0 };
        let of_b = if start + y < side && column < side { b[(start + y) * side + column] } else { 0.0 };
        unsafe {
            A[y * TILE + x].write(of_a);
            B[y * TILE + x].write(of_b);
        }
        thread::sync_threads();
        for k in 0..TILE {
            sum += unsafe { A[y * TILE + k].assume_init() * B[k * TILE + x].assume_init() };
        }
        thread::sync_threads();
    }
    if row < side && column < side {
        unsafe { *product.add(row * side + column) = sum };
    }
}
