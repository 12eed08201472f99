//! A shared static in a kernel of warpline's own dialect.

use std::mem::MaybeUninit;

use warpline::{Device, Launch};
use warpline_device::prelude::*;

#[cuda_std::address_space(shared)]
static mut BLOCK: MaybeUninit<u32> = MaybeUninit::uninit();

#[kernel]
fn block_numbers(out: SliceMut<u32>) {
    let cell = (&raw mut BLOCK).cast::<u32>();
    if thread::block_rank() == 0 {
        // SAFETY: one thread writes, before the barrier.
        unsafe { cell.write(thread::block_idx_x()) };
    }
    thread::sync_threads();
    // SAFETY: all threads read, after the barrier.
    out.write(thread::index_1d(), unsafe { cell.read() });
}

#[test]
fn blocks_take_turns_at_it() -> warpline::Result<()> {
    for device in [Device::cpu(), Device::emulator_with_seed(1)] {
        let mut out = device.zeros(200 * 8)?;
        device.launch(block_numbers(), Launch::blocks(200, 8), (&mut out,))?;
        assert_eq!(out.download()?, Vec::from_iter((0..200 * 8).map(|thread| thread / 8)));
    }
    Ok(())
}
