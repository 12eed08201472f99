//! A program without shared statics outside its kernels runs their blocks at the same time. That needs a binary
//! of its own, as the integration tests have such a static.

use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicU32, Ordering};

use cuda_std::{address_space, kernel, thread};
use warpline::{Device, Launch};

/// Each block notes its number in shared memory, waits until all have, and reads it back.
#[kernel]
unsafe fn overlap(arrived: &AtomicU32, out: *mut u32) {
    #[address_space(shared)]
    static mut OWN: [MaybeUninit<u32>; 1] = [MaybeUninit::uninit()];

    let block = thread::block_idx_x();
    // SAFETY: the block has one thread, and a result of its own.
    unsafe {
        OWN[0].write(block + 10);
        arrived.fetch_add(1, Ordering::Relaxed);
        while arrived.load(Ordering::Relaxed) < thread::grid_dim_x() {
            thread::nanosleep(10);
        }
        *out.add(block as usize) = OWN[0].assume_init();
    }
}

#[test]
fn each_block_has_its_own_copy_of_a_kernels_static() -> warpline::Result<()> {
    for device in [Device::cpu(), Device::emulator()] {
        let mut out = device.zeros(3)?;
        // SAFETY: there is a result for each block.
        device.launch(unsafe { overlap() }, Launch::blocks(3, 1), (&mut device.zeros(1)?, &mut out))?;
        assert_eq!(out.download()?, [10, 11, 12]);
    }
    Ok(())
}
