//! Operations on cust's buffers and streams, and our kernels under cust's launcher.

use cust::prelude::*;
use warpline::{Device, MatrixViewMut, View, ViewMut};

use crate::harness::{Outcome, Trial, assert_refused};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![gpu: buffers_are_borrowed_without_a_copy, the_copy_kernel_takes_any_grid]
}

fn buffers_are_borrowed_without_a_copy(_: &Device) -> Outcome {
    let _context = cust::quick_init()?;
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;
    let source = DeviceBuffer::from_slice(&[1.0f32, 2.0, 3.0, 4.0])?;
    let mut cells = DeviceBuffer::from_slice(&[0.0f32; 4])?;
    // SAFETY: the stream and both buffers outlive the device and its work.
    unsafe {
        let device = Device::from_cust(&stream)?;
        assert_refused(View::from_cust(&Device::cpu(), &source), &["GPU memory"]);
        let mut view = ViewMut::from_cust(&device, &mut cells)?;
        device.copy_into(View::from_cust(&device, &source)?, &mut view)?;
        device.stencil_in_place(MatrixViewMut::new(2, 2, 2, view)?)?;
        assert_eq!((device.counters().uploads, device.counters().downloads), (0, 0));
        stream.synchronize()?;
    }
    assert_eq!(cells.as_host_vec()?, [4.0, 10.0, 10.0, 16.0]);
    Ok(())
}

fn the_copy_kernel_takes_any_grid(_: &Device) -> Outcome {
    let _context = cust::quick_init()?;
    let (stream, module) =
        (Stream::new(StreamFlags::DEFAULT, None)?, Module::from_ptx(warpline::ptx::COPY, &[])?);
    let bytes = random::values::<u8>(1, 10_007);
    let source = DeviceBuffer::from_slice(&bytes)?;
    for (blocks, threads) in [(1u32, 1u32), (3, 33), (100, 512)] {
        let destination = DeviceBuffer::from_slice(&[0u8; 10_000])?;
        let (from, to) =
            ([source.as_device_ptr().as_raw() + 3, 10_004], [destination.as_device_ptr().as_raw(), 10_000]);
        // SAFETY: both slices lie in their buffers.
        unsafe { launch!(module.copy_bytes<<<blocks, threads, 0, stream>>>(from, to))? };
        stream.synchronize()?;
        assert!(destination.as_host_vec()? == bytes[3..10_003]);
    }
    Ok(())
}
