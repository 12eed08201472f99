//! cuda_std's atomics and core's, in global memory, shared memory and on the stack.

use core::mem::MaybeUninit;
use core::sync::atomic::Ordering::*;
use core::sync::atomic::{AtomicI64, AtomicU32};

use cuda_std::atomic::{AtomicF32, AtomicF64, BlockAtomicF32, SystemAtomicF64, intrinsics, mid};
use cuda_std::{address_space, kernel, thread};

/// Sums the values into four bins by their index, first within each block.
#[kernel]
pub unsafe fn binned_sums(values: &[f32], bins: &[AtomicF32], total: &SystemAtomicF64) {
    #[address_space(shared)]
    static mut LOCAL: MaybeUninit<[BlockAtomicF32; 4]> = MaybeUninit::uninit();

    let (own, index) = (thread::thread_idx_x() as usize, thread::index_1d() as usize);
    let local = &*(&raw const LOCAL).cast::<[BlockAtomicF32; 4]>();
    if own < 4 {
        local[own].store(0.0, Relaxed);
    }
    thread::sync_threads();
    if let Some(&value) = values.get(index) {
        local[index % 4].fetch_add(value, Relaxed);
        let on_the_stack = core::hint::black_box(AtomicF64::new(1.0));
        on_the_stack.fetch_sub(f64::from(value) + 1.0, SeqCst);
        total.fetch_sub(on_the_stack.load(Acquire), AcqRel);
    }
    thread::sync_threads();
    if own < 4 {
        bins[own].fetch_add(local[own].load(Relaxed), Relaxed);
    }
}

/// Finds the least and the greatest value, the XOR of all, and their number.
#[kernel]
pub unsafe fn integers(values: &[i64], least: &AtomicI64, figures: *mut i64, count: &AtomicU32) {
    if let Some(&value) = values.get(thread::index_1d() as usize) {
        least.fetch_min(value, Relaxed);
        mid::atomic_fetch_max_i64_device(figures, Relaxed, value);
        intrinsics::atomic_fetch_xor_acqrel_i64_system(figures.add(1), value);
        let on_the_stack = AtomicU32::new(3);
        core::hint::black_box(&on_the_stack).fetch_sub(2, AcqRel);
        count.fetch_add(on_the_stack.into_inner(), SeqCst);
    }
}

/// The threads of one block write the running sum of their numbers, from the last thread down. Each waits its turn.
#[kernel]
pub unsafe fn in_turn(turn: *mut u32, list: *mut u32) {
    let place = thread::block_dim_x() - 1 - thread::thread_idx_x();
    while mid::atomic_load_32_device(turn, Acquire) != place {}
    *list.add(place as usize + 1) = *list.add(place as usize) + thread::thread_idx_x();
    cuda_std::assert_eq!(mid::atomic_compare_and_swap_u32_device(turn, place, place + 1, Release), place);
}
