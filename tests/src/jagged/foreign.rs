//! Buffers and views over memory that something else owns.

use std::sync::Arc;

use warpline::{Buffer, Device, DeviceJagged, DeviceKind, JaggedView, Result, RowLayout, Sum, View};

use crate::harness::{Outcome, Trial, assert_refused};
use crate::mock::Mock;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device: foreign_memory_is_used_in_place, foreign_offsets_are_copied, a_foreign_buffer_moves,
            a_bad_address_is_refused;
        mocked: the_owner_outlives_queued_work, the_owner_outlives_a_failed_wait;
    ]
}

/// A buffer of `device` over another stream's memory, and a token whose count is 2 while the owner lives.
fn foreign(device: &Device, values: &[u64]) -> Result<(Buffer<u64>, Arc<()>)> {
    let (owner, token) = (device.new_stream()?.upload(values)?, Arc::new(()));
    owner.device().wait()?;
    let address = owner.view().address();
    // SAFETY: the upload is over, and nothing else can reach the owner.
    Ok((
        unsafe { Buffer::from_raw_parts(device, address, values.len(), (owner, Arc::clone(&token))) }?,
        token,
    ))
}

fn foreign_memory_is_used_in_place(device: &Device) -> Outcome {
    device.set_memory_limit(1 << 20);
    let (values, token) = foreign(device, &[1, 2, 3])?;
    assert_eq!((device.available_memory()?, device.counters().allocations), (1 << 20, 0));

    let layout = RowLayout::from_host_offsets(device, &[0, 2, 3])?;
    // SAFETY: `values` outlives the view and its work, and is not written meanwhile.
    let view = unsafe { View::<u64>::from_raw_parts(device, values.view().address(), 3) };
    assert_eq!(device.reduce_rows(JaggedView::new(view, &layout)?, Sum)?.download()?, [3, 3]);

    let mut rows = DeviceJagged::new(values, layout)?;
    rows.values_mut().upload(&[4, 5, 6])?;
    assert_eq!((device.reduce_rows(&rows, Sum)?.download()?, Arc::strong_count(&token)), (vec![9, 6], 2));
    assert_eq!((rows.into_host()?.to_rows(), Arc::strong_count(&token)), (vec![vec![4, 5], vec![6]], 1));
    Ok(())
}

fn foreign_offsets_are_copied(device: &Device) -> Outcome {
    let (offsets, token) = foreign(device, &[0, 2, 3])?;
    let layout = RowLayout::from_offsets(offsets)?;
    assert_eq!((layout.offsets().download()?, Arc::strong_count(&token)), (vec![0, 2, 3], 1));
    Ok(())
}

fn a_foreign_buffer_moves(device: &Device) -> Outcome {
    let ((mut values, token), other) = (foreign(device, &[1, 2, 3])?, device.new_stream()?);
    values.view_mut().upload(&[4, 5, 6])?;
    values.move_to(&other)?;
    let is_in_place = device.kind() == DeviceKind::Gpu;
    assert_eq!((other.reduce(&values, Sum)?, Arc::strong_count(&token) == 2), (15, is_in_place));
    values.move_to(&Device::cpu())?;
    assert_eq!((values.download()?, Arc::strong_count(&token)), (vec![4, 5, 6], 1));
    Ok(())
}

fn a_bad_address_is_refused(device: &Device) -> Outcome {
    let bytes = device.zeros::<u8>(16)?;
    // SAFETY: a buffer comes of this only where it has no elements.
    let at = |address, len| unsafe { Buffer::<u64>::from_raw_parts(device, address, len, ()) };
    assert_refused(at(bytes.view().address() | 1, 1), &["u64", "multiple of 8"]);
    assert_refused(at(0, 1), &["0x0"]);
    assert_eq!(device.reduce(&at(0, 0)?, Sum)?, 0);
    Ok(())
}

fn the_owner_outlives_queued_work(_: &Mock) -> Outcome {
    /// Reads the memory through its own stream, which sees only transfers that are over.
    struct Owner(Buffer<u64>, std::sync::mpsc::Sender<Vec<u64>>);
    impl Drop for Owner {
        fn drop(&mut self) {
            self.1.send(self.0.download().unwrap()).unwrap();
        }
    }
    for moves in [false, true] {
        let (device, (sender, seen)) = (Device::gpu(0)?, std::sync::mpsc::channel());
        let (memory, other) = (device.new_stream()?.zeros::<u64>(2)?, device.new_stream()?);
        memory.device().wait()?;
        // SAFETY: the owner reads the memory only when it is dropped.
        let mut buffer =
            unsafe { Buffer::from_raw_parts(&device, memory.view().address(), 2, Owner(memory, sender)) }?;
        let mut pinned = device.pinned_zeros::<u64>(2)?;
        pinned.values_mut()?.fill(7);
        buffer.view_mut().queue_upload(&pinned)?;
        if moves {
            buffer.move_to(&other)?;
        }
        assert!(seen.try_recv().is_err());
        drop(buffer);
        assert_eq!(seen.try_recv()?, [7, 7]);
    }
    Ok(())
}

fn the_owner_outlives_a_failed_wait(mock: &Mock) -> Outcome {
    let (buffer, token) = foreign(&Device::gpu(0)?, &[1])?;
    mock.set("cuStreamSynchronize=700");
    drop(buffer);
    assert_eq!(Arc::strong_count(&token), 2);
    Ok(())
}
