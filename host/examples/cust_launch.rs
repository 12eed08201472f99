//! Launches warpline's kernels with `cust::launch!`, then runs a warpline operation on the same buffer.

use cust::prelude::*;
use warpline::View;

/// A slice, as warpline's kernels take it: the address, then the length.
fn slice<T: cust::memory::DeviceCopy>(slice: &DeviceSlice<T>) -> [u64; 2] {
    [slice.as_device_ptr().as_raw(), slice.len() as u64]
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let _context = cust::quick_init()?;
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;
    let (copy, xor_sum) =
        (Module::from_ptx(warpline::ptx::COPY, &[])?, Module::from_ptx(warpline::ptx::XOR_SUM, &[])?);

    let source = DeviceBuffer::from_slice(b"abcde")?;
    let destination = DeviceBuffer::from_slice(&[0u8; 5])?;
    let (tally, root) = (DeviceBuffer::from_slice(&[0u64])?, DeviceBuffer::from_slice(&[0u8])?);
    // SAFETY: the parameters and block sizes are those that `warpline::ptx` describes.
    unsafe {
        launch!(copy.copy_bytes<<<1, 512, 0, stream>>>(slice(&source), slice(&destination)))?;
        launch!(xor_sum.xor_sum_root<<<1, 512, 0, stream>>>(slice(&destination), slice(&tally), slice(&root)))?;
    }
    stream.synchronize()?;
    let by_cust = root.as_host_vec()?[0];

    // SAFETY: the stream and the buffer outlive the device, and `xor_sum` waits for its work.
    let by_warpline = unsafe {
        let device = warpline::Device::from_cust(&stream)?;
        device.xor_sum(View::from_cust(&device, &destination)?)?
    };
    println!("launched by cust: {by_cust}, by warpline: {by_warpline}");
    assert_eq!(by_cust, by_warpline);
    Ok(())
}
