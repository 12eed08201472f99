//! Devices, their memory and transfers.

use warpline::{Device, Matrix, MatrixViewMut};

use crate::harness::{Outcome, Trial, assert_refused, assert_same, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device: transfers_of_any_size, pitched_transfers, zeros_are_zero_in_reused_memory, ranges_are_checked,
            too_much_memory_leaves_the_device_usable, buffers_move_between_devices, buffers_drop_under_queued_work,
            eight_threads_share_a_device, repeated_work_takes_no_more_memory, pinned_transfers_are_queued,
            small_results_of_any_value, a_small_result_brings_earlier_faults;
        once: a_missing_gpu_is_named;
    ]
}

fn transfers_of_any_size(device: &Device) -> Outcome {
    for len in random::around(&[1, 256 << 10, 1 << 20]).into_iter().chain([50_000_017]) {
        let bytes = random::values::<u8>(len as u64, len);
        let before = device.counters();
        assert!(device.upload(&bytes)?.download()? == bytes, "{len} bytes");
        assert_eq!(
            (device.counters().uploads, device.counters().downloads),
            (before.uploads + 1, before.downloads + 1)
        );
    }
    Ok(())
}

fn pitched_transfers(device: &Device) -> Outcome {
    for (rows, columns) in [(0, 0), (0, 5), (5, 0), (3, 7), (700, 1031), (3, 300_001)] {
        let matrix = Matrix::from_vec(rows, columns, random::values::<u32>(1, rows * columns))?;
        assert!(device.upload(&matrix)?.download()? == matrix, "{rows} x {columns}");
        assert!(device.upload(matrix.clone())?.into_host()? == matrix, "{rows} x {columns}, by value");
    }
    let mut cells = device.upload(b"........")?;
    MatrixViewMut::new(2, 2, 5, &mut cells)?.upload(&Matrix::from_slice(2, 2, b"abcd")?)?;
    assert_eq!(cells.download()?, b"ab...cd.");
    Ok(())
}

fn pinned_transfers_are_queued(device: &Device) -> Outcome {
    const CHUNK: usize = 1 << 20;
    let values = random::values::<u32>(3, 5 * CHUNK + 17);
    let mut pinned = [device.pinned_zeros(CHUNK)?, device.pinned_zeros(CHUNK)?];
    assert!(pinned[0].values()? == vec![0; CHUNK]);
    let mut buffer = device.zeros(values.len())?;
    for (index, chunk) in values.chunks(CHUNK).enumerate() {
        pinned[index % 2].values_mut()?[..chunk.len()].copy_from_slice(chunk);
        buffer.slice_mut(index * CHUNK..index * CHUNK + chunk.len())?.queue_upload(&pinned[index % 2])?;
    }
    assert_refused(buffer.view_mut().queue_upload(&pinned[0]), &["do not fit", "1048576"]);
    assert_refused(buffer.view().queue_download(&mut pinned[0]), &["do not fit"]);
    assert_refused(Device::cpu().zeros(1)?.view().queue_download(&mut pinned[0]), &["another device"]);
    drop(pinned);

    let mut whole = device.pinned_zeros(values.len() + 1)?;
    buffer.view().queue_download(&mut whole)?;
    drop(buffer);
    assert!(whole.values()? == [&values[..], &[0]].concat());
    let mut empty = device.pinned_zeros::<u64>(0)?;
    device.zeros(0)?.view().queue_download(&mut empty)?;
    assert!(empty.values()?.is_empty());
    Ok(())
}

/// The host watches a word for a small result, which may hold what the word held before.
fn small_results_of_any_value(device: &Device) -> Outcome {
    for byte in 0..=255 {
        assert_eq!(device.xor_sum(&device.upload(&[byte])?)?, byte);
        let word = u64::from_le_bytes([byte; 8]);
        assert_eq!(device.reduce(&device.upload(&[word])?, warpline::Sum)?, word);
    }
    Ok(())
}

fn a_small_result_brings_earlier_faults(device: &Device) -> Outcome {
    let (rows, mut picked) = (device.zero_matrix::<u8>(2, 2)?, device.zero_matrix(1, 2)?);
    let (bad_row, bytes) = (device.upload(&[2u64])?, device.upload(b"abcde")?);
    for _ in 0..scaled(device, 3, 2000) {
        let queued = device.gather_rows_into(&rows, &bad_row, &mut picked);
        assert_refused(queued.and_then(|()| device.xor_sum(&bytes)), &["index"]);
        assert_eq!(device.xor_sum(&bytes)?, 111);
    }
    Ok(())
}

fn zeros_are_zero_in_reused_memory(device: &Device) -> Outcome {
    drop(device.upload(vec![!0u32; 1000])?);
    assert_same(&device.zeros::<u32>(1000)?.download()?, &[0; 1000], "zeros");
    Ok(())
}

fn ranges_are_checked(device: &Device) -> Outcome {
    let mut buffer = device.zeros::<u8>(9)?;
    assert_refused(buffer.slice(3..10), &["3..10", "9"]);
    assert_refused(buffer.slice(..=usize::MAX), &["outside"]);
    assert_refused(buffer.view_mut().split_at(10), &["outside"]);
    assert_refused(buffer.view_mut().upload(&[0; 8]), &["8", "9"]);
    assert_refused(buffer.view().download_into(&mut [0; 8]), &["8", "9"]);
    assert_refused(buffer.view().cast::<u32>(), &["u32"]);
    assert_refused(buffer.slice(1..)?.cast::<u32>(), &["aligned"]);
    assert_eq!(buffer.slice(..8)?.cast::<u32>()?.download()?, [0, 0]);
    Ok(())
}

fn too_much_memory_leaves_the_device_usable(device: &Device) -> Outcome {
    assert_refused(device.zeros::<u8>(1 << 50), &["out of memory", "1125899906842624 bytes"]);
    assert_refused(device.zeros::<u64>(usize::MAX), &["out of memory"]);
    assert_refused(device.zero_matrix::<f32>(usize::MAX, usize::MAX), &["out of memory"]);
    assert_refused(device.upload(Matrix::<f64>::from_vec(0, 1 << 62, Vec::new())?), &["out of memory"]);
    device.set_memory_limit(1000);
    let held = device.zeros::<u8>(600)?;
    assert_refused(device.zeros::<u8>(600), &["out of memory"]);
    drop(held);
    assert_eq!(device.xor_sum(&device.upload(&[1; 601])?)?, 1);
    // Idle scratch memory counts as available, so it must give way.
    assert_eq!(device.xor_sum_reader(&b"abcd"[..])?, 10);
    device.set_memory_limit(1);
    assert_eq!(device.available_memory()?, 1);
    device.set_memory_limit(1000);
    assert_eq!(device.zeros::<u8>(device.available_memory()?)?.len(), 1000);
    Ok(())
}

fn buffers_move_between_devices(device: &Device) -> Outcome {
    let values = random::values::<u64>(1, 50_000);
    for other in [device.new_stream()?, Device::cpu()] {
        let mut buffer = device.copy(&device.upload(&values)?)?;
        other.set_memory_limit(100);
        assert_refused(buffer.move_to(&other), &["out of memory"]);
        other.set_memory_limit(usize::MAX);
        buffer.move_to(&other)?;
        assert_refused(device.copy(&buffer), &["another device"]);
        let mut copy = other.copy(&buffer)?;
        copy.move_to(device)?;
        assert!(copy.download()? == values);
    }
    Ok(())
}

fn buffers_drop_under_queued_work(device: &Device) -> Outcome {
    let values = random::values::<u32>(2, 20_000);
    let mut buffer = device.upload(values.clone())?;
    for _ in 0..20 {
        buffer = device.copy(&buffer)?;
        drop(device.zeros::<u32>(values.len())?);
    }
    assert!(buffer.download()? == values);
    Ok(())
}

fn eight_threads_share_a_device(device: &Device) -> Outcome {
    let work = |seed: u64| -> warpline::Result<()> {
        for round in 0..10 {
            let bytes = random::values::<u8>(seed * 100 + round, 70_000);
            let expected = bytes.chunks(2).fold(0u8, |sum, pair| sum.wrapping_add(pair[0] ^ pair[1]));
            assert_eq!(device.xor_sum(&device.copy(&device.upload(&bytes)?)?)?, expected);
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..8).map(|seed| scope.spawn(move || work(seed))).collect();
        threads.into_iter().try_for_each(|thread| Ok(thread.join().expect("the thread passed")?))
    })
}

fn repeated_work_takes_no_more_memory(device: &Device) -> Outcome {
    // Any leak would pass this limit within a few rounds.
    device.set_memory_limit(1000);
    for _ in 0..200 {
        let mut matrix = device.stencil(&device.zero_matrix::<f32>(5, 5)?)?;
        device.stencil_in_place(&mut matrix)?;
        assert_eq!(device.xor_sum(matrix.view().cells().cast()?)?, 0);
    }
    Ok(())
}

fn a_missing_gpu_is_named() -> Outcome {
    let cause = if Device::gpu_count().is_ok() { "gpu:999" } else { "driver" };
    assert_refused(Device::gpu(999), &["no usable GPU", cause]);
    Ok(())
}
