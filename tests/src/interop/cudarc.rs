//! Operations on cudarc's slices and streams.

use cudarc::driver::CudaContext;
use warpline::{Device, View, ViewMut};

use crate::harness::{Outcome, Trial, assert_refused};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![gpu: slices_are_borrowed_on_their_stream]
}

fn slices_are_borrowed_on_their_stream(other: &Device) -> Outcome {
    let (context, values) = (CudaContext::new(0)?, random::values::<u32>(1, 100_003));
    for stream in [context.default_stream(), context.new_stream()?] {
        let device = Device::from_cudarc(&stream)?;
        let (source, mut destination) =
            (stream.clone_htod(&values)?, stream.alloc_zeros::<u32>(values.len())?);
        assert_refused(View::from_cudarc(other, &source), &["another stream"]);
        assert_refused(View::from_cudarc(&Device::cpu(), &source), &["another stream"]);
        device.copy_into(
            View::from_cudarc(&device, &source)?,
            ViewMut::from_cudarc(&device, &mut destination)?,
        )?;
        drop(source);
        assert!(stream.clone_dtoh(&destination)? == values);
        assert_eq!((device.counters().allocations, device.counters().uploads), (0, 0));
    }
    Ok(())
}
