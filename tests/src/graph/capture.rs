//! Operations in a CUDA graph that the owner of their stream captures.

use warpline::{Binary, Device, PerRow, Sum};

use super::foreign::{Captured, borrowed};
use super::workload;
use crate::harness::{Outcome, Trial, assert_refused, assert_same};

pub fn tests() -> Vec<Trial> {
    tests![gpu: every_kind_of_operation_is_captured, a_capture_leaves_no_unfilled_table, a_refusal_leaves_the_capture_whole]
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
