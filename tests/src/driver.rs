//! The use of the CUDA driver, on a mock that can be old, busy, full or broken.

use warpline::{Device, DeviceKind, Error, Matrix, MemoryKind, PinnedBuffer};

use crate::graph::foreign::{Captured, borrowed};
use crate::harness::{Outcome, Trial, assert_refused};
use crate::mock::Mock;
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        mocked: an_old_driver_is_named, the_stub_is_named, a_mismatched_driver_is_named, hidden_gpus_are_named,
            old_and_busy_gpus_are_passed_over, only_a_busy_gpu_is_an_error, transfers_wait_for_their_memory,
            transfers_need_no_pools, transfers_need_no_pool_of_ours, transfers_need_little_pinned_memory,
            threads_keep_their_contexts, nothing_leaks, a_lost_gpu_gives_errors_and_drops_quietly,
            compile_errors_name_their_cause, a_full_gpu_stays_usable,
            pinned_memory_is_freed_after_its_upload_during_a_capture, pinned_memory_outlives_a_failed_wait,
            staging_memory_outlives_a_failed_wait, any_result_code_is_an_error, a_pool_that_refuses_is_passed_over,
            a_shortage_says_whose_memory_is_full, other_streams_work_during_a_capture;
        gpu: dropping_pinned_memory_leaves_a_capture_whole;
    ]
}

fn there_is_no_gpu(mock: &Mock, settings: &str, words: &[&str]) -> Outcome {
    mock.set(settings);
    assert!(matches!(Device::gpu(0), Err(Error::NoGpu { .. })));
    assert_refused(Device::gpu(0), words);
    assert_eq!(Device::best()?.kind(), DeviceKind::Cpu);
    Ok(())
}

fn an_old_driver_is_named(mock: &Mock) -> Outcome {
    there_is_no_gpu(mock, "version=11080", &["CUDA 11.8", "update to driver 525"])
}

fn the_stub_is_named(mock: &Mock) -> Outcome {
    there_is_no_gpu(mock, "cuDriverGetVersion=34", &["stub", "LD_LIBRARY_PATH"])
}

fn a_mismatched_driver_is_named(mock: &Mock) -> Outcome {
    there_is_no_gpu(mock, "cuInit=803", &["does not start", "reboot"])
}

fn hidden_gpus_are_named(mock: &Mock) -> Outcome {
    there_is_no_gpu(mock, "cuInit=100", &["shows no GPU", "CUDA_VISIBLE_DEVICES is \"\""])
}

fn old_and_busy_gpus_are_passed_over(mock: &Mock) -> Outcome {
    mock.set("gpus=70,90,75 busy=1");
    assert_refused(Device::gpu(0), &["sm_70", "sm_75"]);
    assert_refused(Device::gpu(1), &["exclusive"]);
    assert_refused(Device::gpu(3), &["gpu:3", "gpu:2"]);
    assert_eq!(Device::best()?.to_string(), "gpu:2");
    Ok(())
}

fn only_a_busy_gpu_is_an_error(mock: &Mock) -> Outcome {
    mock.set("busy=0");
    assert_refused(Device::best(), &["exclusive"]);
    mock.set("");
    assert_eq!(Device::best()?.kind(), DeviceKind::Gpu);
    Ok(())
}

/// Every kind of transfer, with each source changed or dropped as early as the API allows.
fn round_trips(device: &Device, len: usize) -> warpline::Result<()> {
    let bytes = random::values::<u8>(len as u64, len);
    let (mut buffer, other) = (device.upload(bytes.clone())?, device.new_stream()?);
    buffer.move_to(&other)?;
    assert!(buffer.download()? == bytes);
    drop(device.upload(&bytes)?);

    let matrix = Matrix::from_vec(3, 1001, random::values::<u32>(2, 3003))?;
    assert!(device.upload(&matrix)?.download()? == matrix);

    let mut pinned = device.pinned_zeros::<u8>(1000)?;
    let mut buffer = device.zeros(3)?;
    for value in 0..3 {
        pinned.values_mut()?[0] = value + 1;
        buffer.slice_mut(usize::from(value)..=value.into())?.queue_upload(&pinned)?;
    }
    buffer.view().queue_download(&mut pinned)?;
    drop(buffer);
    assert_eq!(pinned.values()?[..4], [1, 2, 3, 0]);
    device.zeros(1000)?.view().queue_download(&mut pinned)
}

fn transfers_work_with(mock: &Mock, settings: &str) -> Outcome {
    mock.set(settings);
    Ok(round_trips(&Device::gpu(0)?, 50_000_017)?)
}

fn transfers_wait_for_their_memory(mock: &Mock) -> Outcome {
    transfers_work_with(mock, "")
}

fn transfers_need_no_pools(mock: &Mock) -> Outcome {
    transfers_work_with(mock, "pools=0 cuMemAllocFromPoolAsync=801")
}

fn transfers_need_no_pool_of_ours(mock: &Mock) -> Outcome {
    transfers_work_with(mock, "cuMemPoolCreate=2")
}

fn transfers_need_little_pinned_memory(mock: &Mock) -> Outcome {
    transfers_work_with(mock, "pinned=4096")?;
    assert_refused(Device::gpu(0)?.pinned_zeros::<u8>(5000), &["out of memory", "pinned"]);
    Ok(())
}

fn threads_keep_their_contexts(mock: &Mock) -> Outcome {
    mock.set("gpus=90,90");
    let devices = [Device::gpu(0)?, Device::gpu(1)?];
    assert_eq!(mock.current_context(), 0);
    let work = |thread: usize| -> warpline::Result<()> {
        if thread % 4 < 2 {
            mock.push_context(0);
        }
        let (device, before) = (&devices[thread % 2], mock.current_context());
        round_trips(device, 2_000_003)?;
        device.time(|| {
            assert_eq!(mock.current_context(), before);
            device.copy(&device.zeros::<u8>(10)?).map(drop)
        })?;
        assert_eq!(mock.current_context(), before);
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..8).map(|thread| scope.spawn(move || work(thread))).collect();
        threads.into_iter().try_for_each(|thread| Ok(thread.join().expect("the thread passed")?))
    })
}

/// The mock refuses to have more than 200 handles and allocations alive.
fn nothing_leaks(_: &Mock) -> Outcome {
    for _ in 0..300 {
        let device = Device::gpu(0)?;
        device.time(|| round_trips(&device, 100))?;
    }
    Ok(())
}

fn a_lost_gpu_gives_errors_and_drops_quietly(mock: &Mock) -> Outcome {
    let device = Device::gpu(0)?;
    let (buffer, mut pinned) = (device.upload(&[1u8; 10])?, device.pinned_zeros(10)?);
    buffer.view().queue_download(&mut pinned)?;
    mock.set("*=700");
    let words = ["error 700", "lost to this process", "emulator"];
    assert_refused(device.wait(), &words);
    assert_refused(buffer.download(), &words);
    assert_refused(pinned.values(), &words);
    assert_refused(device.xor_sum(&buffer), &words);
    assert_refused(device.upload(&[1]), &words);
    assert_refused(device.new_stream(), &words);
    drop((buffer, pinned, device));
    assert_eq!(mock.current_context(), 0);
    Ok(())
}

fn compile_errors_name_their_cause(mock: &Mock) -> Outcome {
    let device = Device::gpu(0)?;
    let buffer = device.zeros::<u8>(10)?;
    mock.set("cuModuleLoadDataEx=222");
    assert_refused(device.xor_sum(&buffer), &["kernel xor_sum_root", "update the NVIDIA driver"]);
    mock.set("cuModuleLoadDataEx=221");
    assert!(matches!(device.xor_sum(&buffer), Err(Error::Driver { code: 221, .. })));
    assert_refused(device.xor_sum(&buffer), &["PTX compiler"]);
    mock.set("");
    Ok(device.xor_sum(&buffer).map(drop)?)
}

fn a_full_gpu_stays_usable(_: &Mock) -> Outcome {
    let device = Device::gpu(0)?;
    assert_refused(device.zeros::<u8>(2 << 30), &["out of memory", "gpu:0"]);
    Ok(round_trips(&device, 1000)?)
}

/// Queues an upload from pinned memory, which `finish` drops, and checks what arrives.
fn upload_from_pinned(device: &Device, len: usize, finish: impl FnOnce(PinnedBuffer<u8>)) -> Outcome {
    let (mut pinned, mut buffer) = (device.pinned_zeros(len)?, device.zeros(len)?);
    pinned.values_mut()?.fill(7);
    buffer.view_mut().queue_upload(&pinned)?;
    finish(pinned);
    assert!(buffer.download()?.iter().all(|&byte| byte == 7));
    Ok(())
}

/// The mock ends the process if memory is freed under queued work, and runs out of handles if none is freed.
fn pinned_memory_is_freed_after_its_upload_during_a_capture(mock: &Mock) -> Outcome {
    let owner = Device::gpu(0)?;
    let device = borrowed(&owner)?;
    (0..300).try_for_each(|_| {
        upload_from_pinned(&device, 100, |pinned| {
            mock.set("capturing=1");
            drop(pinned);
            mock.set("");
        })
    })
}

/// The mock takes every stream to be capturing, but warpline asks only about borrowed ones.
fn other_streams_work_during_a_capture(mock: &Mock) -> Outcome {
    transfers_work_with(mock, "capturing=1 pools=0")
}

fn pinned_memory_outlives_a_failed_wait(mock: &Mock) -> Outcome {
    upload_from_pinned(&Device::gpu(0)?, 100, |pinned| {
        mock.set("cuEventSynchronize=900");
        drop(pinned);
        mock.set("");
    })
}

fn staging_memory_outlives_a_failed_wait(mock: &Mock) -> Outcome {
    let (device, bytes) = (Device::gpu(0)?, random::values::<u8>(1, 50_000_000));
    let queued = device.upload(&bytes)?;
    mock.set("cuEventSynchronize=900 cuEventQuery=900");
    assert_refused(device.upload(vec![0u8; bytes.len()]), &["error 900"]);
    mock.set("");
    assert!(queued.download()? == bytes);
    Ok(())
}

fn dropping_pinned_memory_leaves_a_capture_whole(owner: &Device) -> Outcome {
    upload_from_pinned(&borrowed(owner)?, 256 << 20, |pinned| {
        let work = || {
            drop(pinned);
            Ok(())
        };
        Captured::new(owner, work).expect("the capture is whole");
    })
}

fn any_result_code_is_an_error(mock: &Mock) -> Outcome {
    let device = Device::gpu(0)?;
    for sent in [36, 225, 226, 402, 721, 913, 914, 915, 916, 917, 123_456] {
        mock.set(&format!("cuStreamSynchronize={sent}"));
        assert!(matches!(device.wait(), Err(Error::Driver { code, .. }) if code == sent), "{sent}");
    }
    Ok(())
}

fn a_pool_that_refuses_is_passed_over(mock: &Mock) -> Outcome {
    transfers_work_with(mock, "cuMemAllocFromPoolAsync=2")?;
    transfers_work_with(mock, "cuMemAllocFromPoolAsync=801")
}

fn a_shortage_says_whose_memory_is_full(mock: &Mock) -> Outcome {
    fn kind<T>(result: warpline::Result<T>) -> Option<MemoryKind> {
        if let Err(Error::OutOfMemory { kind, .. }) = result { Some(kind) } else { None }
    }
    mock.set("pinned=4096");
    let (gpu, cpu) = (Device::gpu(0)?, Device::cpu());
    assert_eq!(kind(gpu.zeros::<u8>(2 << 30)), Some(MemoryKind::Device));
    assert_eq!(kind(gpu.pinned_zeros::<u8>(5000)), Some(MemoryKind::PinnedHost));
    assert_eq!(kind(cpu.zeros::<u8>(1 << 60)), Some(MemoryKind::Host));
    cpu.set_memory_limit(1000);
    assert_eq!(kind(cpu.zeros::<u8>(2000)), Some(MemoryKind::Device));
    Ok(())
}
