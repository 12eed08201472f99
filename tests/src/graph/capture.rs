//! Operations in a CUDA graph that the owner of their stream captures.

use warpline::{Binary, Device, PerRow, Sum};

use super::foreign::{Captured, borrowed};
use super::workload;
use crate::harness::{Outcome, Trial, assert_refused, assert_same};

pub fn tests() -> Vec<Trial> {
    tests![gpu: every_kind_of_operation_is_captured, a_capture_leaves_no_unfilled_table, a_refusal_leaves_the_capture_whole, a_device_made_in_a_capture_works_before_any_launch]
}

fn every_kind_of_operation_is_captured(owner: &Device) -> Outcome {
    let (device, beside) = (borrowed(owner)?, owner.new_stream()?);
    let mut rows = workload::rows(&device, 0)?;
    let mut results = workload::room(&rows)?;
    workload::run(&rows, results.view_mut())?;
    let graph = Captured::new(owner, || workload::run(&rows, results.view_mut()))?;
    for seed in 1..=3 {
        let next = workload::rows(&device, seed)?;
        device.copy_into(next.values(), rows.values_mut())?;
        device.release_unused_memory()?;
        // The graph shares no scratch memory with the device, and so may run beside it.
        (0..10).for_each(|_| graph.launch(&beside));
        let expected = workload::expected(&next)?;
        beside.wait()?;
        assert_same(&results.view().cast()?.download()?, &expected, seed);
    }
    Ok(())
}

fn a_capture_leaves_no_unfilled_table(owner: &Device) -> Outcome {
    let device = borrowed(owner)?;
    let [rows, same] = [workload::rows(&device, 1)?, workload::rows(&device, 1)?];
    let sums = device.reduce_rows(&rows, Sum)?;
    let _never_launched =
        Captured::new(owner, || device.map_with(&rows, Binary::Sub, PerRow(&sums)).map(drop))?;
    let [found, expected] =
        [rows, same].map(|rows| device.map_with(&rows, Binary::Sub, PerRow(&sums))?.download());
    assert!(found? == expected?);
    Ok(())
}

fn a_device_made_in_a_capture_works_before_any_launch(owner: &Device) -> Outcome {
    let mut made = None;
    let _never_launched = Captured::new(owner, || {
        // Another stream allocates and frees beside the capture.
        drop(Device::gpu(0)?.upload(&[u64::MAX])?);
        made = Some(borrowed(owner)?);
        Ok(())
    })?;
    let device = made.expect("the work has run");
    assert_eq!(device.reduce(&device.upload(vec![1_u32; 1 << 22])?, Sum)?, 1 << 22);
    Ok(())
}

fn a_refusal_leaves_the_capture_whole(owner: &Device) -> Outcome {
    let device = borrowed(owner)?;
    let (rows, source, mut copy) = (workload::rows(&device, 1)?, device.upload(b"abc")?, device.zeros(3)?);
    let graph = Captured::new(owner, || {
        assert_refused(device.reduce_columns(&rows, Sum), &["index", "once before the capture"]);
        assert_refused(device.xor_sum(&source), &["waits", "capture"]);
        device.copy_into(&source, &mut copy)?;
        drop(source);
        Ok(())
    })?;
    // This would take the memory of the source, if the graph did not keep that.
    let _later = device.upload(b"xyz")?;
    assert_eq!(copy.download()?, [0; 3]);
    graph.launch(owner);
    assert_eq!(copy.download()?, b"abc");
    Ok(())
}
