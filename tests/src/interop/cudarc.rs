//! Operations on cudarc's slices and streams.

use cudarc::driver::CudaContext;
use cudarc::driver::sys::{CUgraphInstantiate_flags, CUstreamCaptureMode};
use warpline::Device;

use crate::harness::{Outcome, Trial, assert_refused};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![gpu: slices_are_borrowed_on_their_stream, other_streams_wait_for_our_work, waits_are_refused_in_a_capture, a_borrow_in_a_graph_keeps_the_order]
}

fn slices_are_borrowed_on_their_stream(other: &Device) -> Outcome {
    let (context, values) = (CudaContext::new(0)?, random::values::<u32>(1, 100_003));
    for stream in [context.default_stream(), context.new_stream()?] {
        let device = Device::from_cudarc(&stream)?;
        let (source, mut destination) =
            (stream.clone_htod(&values)?, stream.alloc_zeros::<u32>(values.len())?);
        assert_refused(other.borrow_cudarc(&source), &["another stream"]);
        assert_refused(Device::cpu().borrow_cudarc(&source), &["another stream"]);
        device
            .copy_into(&device.borrow_cudarc(&source)?, &mut device.borrow_cudarc_mut(&mut destination)?)?;
        drop(source);
        assert!(stream.clone_dtoh(&destination)? == values);
        assert_eq!((device.counters().allocations, device.counters().uploads), (0, 0));
    }
    Ok(())
}

fn other_streams_wait_for_our_work(_: &Device) -> Outcome {
    let context = CudaContext::new(0)?;
    let (ours, other) = (context.new_stream()?, context.new_stream()?);
    let (device, mut slice) = (Device::from_cudarc(&ours)?, ours.alloc_zeros::<u8>(3)?);
    let (source, mut large) = (device.upload(b"abc")?, device.zeros::<u8>(1 << 30)?);
    device.copy(&source)?;
    {
        let mut destination = device.borrow_cudarc_mut(&mut slice)?;
        // Milliseconds of work, which a stream that does not wait would overtake.
        (0..100).try_for_each(|_| large.view_mut().fill_zero())?;
        device.copy_into(&source, &mut destination)?;
    }
    assert_eq!(other.clone_dtoh(&slice)?, b"abc");
    Ok(())
}

fn a_borrow_in_a_graph_keeps_the_order(_: &Device) -> Outcome {
    let stream = CudaContext::new(0)?.new_stream()?;
    let device = Device::from_cudarc(&stream)?;
    let (source, slices) =
        (device.upload(b"abc")?, (stream.alloc_zeros::<u8>(3)?, stream.alloc_zeros::<u8>(3)?));
    let mut graph = device.graph(slices, |(first, second), replay| {
        let mut borrowed = device.borrow_cudarc_mut(first)?;
        device.copy_into(&source, &mut borrowed)?;
        if replay.number() == 1 {
            drop(borrowed)
        } else {
            std::mem::forget(borrowed)
        }
        stream.memcpy_dtod(first, second).expect("cudarc copies");
        stream.memset_zeros(first).expect("cudarc clears");
        Ok(())
    });
    for _ in 0..2 {
        graph.replay()?;
        assert_eq!(stream.clone_dtoh(&graph.buffers().1)?, b"abc");
    }
    Ok(())
}

fn waits_are_refused_in_a_capture(_: &Device) -> Outcome {
    let stream = CudaContext::new(0)?.new_stream()?;
    let device = Device::from_cudarc(&stream)?;
    let buffer = device.upload(b"abcde")?;
    stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED)?;
    assert_refused(device.xor_sum(&buffer), &["graph"]);
    assert_refused(buffer.download(), &["graph"]);
    stream.end_capture(CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH)?;
    assert_eq!(device.xor_sum(&buffer)?, 111);
    Ok(())
}
