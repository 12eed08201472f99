//! What graphs ask of the driver, on the mock. It ends the process if memory is freed under queued work, and runs out
//! of handles if something leaks.

use warpline::Device;

use super::foreign::borrowed;
use crate::harness::{Outcome, Trial, assert_refused};
use crate::mock::Mock;

pub fn tests() -> Vec<Trial> {
    tests![
        mocked: a_replay_is_one_launch, a_graph_that_refuses_new_arguments_is_built_again, graphs_leak_nothing,
            a_graph_that_cannot_be_built_is_an_error, a_capture_refuses_waits_and_transfers,
            a_captured_graph_keeps_its_memory, a_step_that_fails_in_another_thread_fails_the_replay,
            a_block_that_is_too_large_fails_its_own_call, lost_steps_end_the_device, other_threads_are_not_held_back,
            dropped_memory_does_not_pile_up;
    ]
}

/// Replays steps that clear one more byte each time, with `settings` from the second replay on.
fn clear_bytes(mock: &Mock, settings: &str) -> Outcome {
    let device = Device::gpu(0)?;
    let mut graph = device.graph((device.upload(b"abcd")?, device.zeros(4)?), |(bytes, copy), replay| {
        device.copy_into(&*bytes, copy)?;
        bytes.slice_mut(replay.number() as usize..=replay.number() as usize)?.fill_zero()
    });
    graph.replay()?;
    mock.set(settings);
    (0..2).try_for_each(|_| graph.replay())?;
    assert_eq!(graph.into_buffers().0.download()?, b"a\0\0\0");
    Ok(())
}

fn a_replay_is_one_launch(mock: &Mock) -> Outcome {
    clear_bytes(
        mock,
        "cuLaunchKernel=1 cuMemsetD8Async=1 cuGraphCreate=1 cuMemAllocFromPoolAsync=1 cuMemAlloc_v2=1",
    )
}

fn a_graph_that_refuses_new_arguments_is_built_again(mock: &Mock) -> Outcome {
    clear_bytes(mock, "cuLaunchKernel=1 cuMemsetD8Async=1 cuGraphExecMemsetNodeSetParams=1")
}

fn graphs_leak_nothing(mock: &Mock) -> Outcome {
    for settings in ["", "cuMemAllocFromPoolAsync=2"] {
        let device = Device::gpu(0)?;
        mock.set(settings);
        for _ in 0..300 {
            let mut graph = device.graph((), |(), replay| {
                (0..replay.number()).try_for_each(|_| device.zeros::<u8>(100).map(drop))
            });
            (0..3).try_for_each(|_| graph.replay())?;
            drop(graph);
            device.wait()?;
        }
    }
    Ok(())
}

fn a_graph_that_cannot_be_built_is_an_error(mock: &Mock) -> Outcome {
    let device = Device::gpu(0)?;
    let mut graph = device.graph(device.zeros::<u8>(4)?, |bytes, _| device.copy(&*bytes).map(drop));
    mock.set("cuGraphInstantiateWithFlags=999");
    assert_refused(graph.replay(), &["cuGraphInstantiateWithFlags"]);
    mock.set("");
    graph.replay()?;

    let mut graph = device.graph(graph.into_buffers(), |bytes, _| device.copy(&*bytes).map(drop));
    mock.set("cuGraphAddKernelNode_v2=1 cuLaunchKernel=701");
    assert_refused(graph.replay(), &["kernel copy", "launch bounds"]);
    Ok(())
}

fn a_block_that_is_too_large_fails_its_own_call(mock: &Mock) -> Outcome {
    let device = Device::gpu(0)?;
    let mut graph = device.graph(device.upload(b"abcd")?, |bytes, _| {
        bytes.slice_mut(..1)?.fill_zero()?;
        assert_refused(device.copy(&*bytes), &["kernel copy", "launch bounds"]);
        bytes.slice_mut(3..)?.fill_zero()
    });
    mock.set("threads=1");
    graph.replay()?;
    assert_eq!(graph.buffers().download()?, b"\0bc\0");
    Ok(())
}

/// Their callers were told of success, so later work could read what they never wrote.
fn lost_steps_end_the_device(mock: &Mock) -> Outcome {
    let device = Device::gpu(0)?;
    let mut graph = device.graph((), |(), _| device.zeros::<u8>(4).map(drop));
    let bytes = device.upload(b"abcd")?;
    mock.set("cuGraphLaunch=999");
    assert_refused(graph.replay(), &["cuGraphLaunch", "open a new device"]);
    mock.set("");
    assert_refused(graph.replay(), &["cuGraphLaunch"]);
    assert_refused(device.copy(&bytes), &["cuGraphLaunch"]);
    assert_refused(bytes.download(), &["cuGraphLaunch"]);
    assert_eq!(Device::gpu(0)?.zeros::<u8>(1)?.download()?, [0]);
    Ok(())
}

fn other_threads_are_not_held_back(mock: &Mock) -> Outcome {
    let device = Device::gpu(0)?;
    let mut graph = device.graph(device.zeros::<u8>(4)?, |bytes, _| {
        let copied = std::thread::scope(|scope| scope.spawn(|| device.copy(&*bytes)).join());
        assert_refused(copied.expect("the thread passed"), &["kernel copy"]);
        Ok(())
    });
    mock.set("cuLaunchKernel=701");
    graph.replay()?;
    Ok(device.wait()?)
}

fn dropped_memory_does_not_pile_up(mock: &Mock) -> Outcome {
    let device = Device::gpu(0)?;
    // Without a pool, the driver gets each buffer back at once.
    mock.set("cuMemAllocFromPoolAsync=2");
    let (bytes, free) = (device.zeros::<u8>(16 << 20)?, device.available_memory()?);
    let mut graph = device.graph((), |(), _| {
        for _ in 0..10 {
            device.copy(&bytes)?;
            let waiting = free - device.available_memory()?;
            assert!(waiting <= 64 << 20, "{waiting} bytes wait to be freed");
        }
        Ok(())
    });
    Ok(graph.replay()?)
}

fn a_step_that_fails_in_another_thread_fails_the_replay(mock: &Mock) -> Outcome {
    let device = Device::gpu(0)?;
    let mut graph = device.graph(device.zeros::<u8>(4)?, |bytes, _| {
        device.copy(&*bytes)?;
        let waited = std::thread::scope(|scope| scope.spawn(|| device.wait()).join());
        assert_refused(waited.expect("the thread passed"), &["kernel copy"]);
        Ok(())
    });
    mock.set("cuLaunchKernel=701");
    assert_refused(graph.replay(), &["could not be launched"]);
    Ok(())
}

fn a_capture_refuses_waits_and_transfers(mock: &Mock) -> Outcome {
    let owner = Device::gpu(0)?;
    let device = borrowed(&owner)?;
    let mut buffer = device.upload(b"abc")?;
    mock.set("capturing=1");
    assert_refused(device.xor_sum(&buffer), &["waits", "graph"]);
    assert_refused(buffer.view_mut().upload(b"xyz"), &["an upload", "graph"]);
    assert_refused(buffer.download(), &["a download", "graph"]);
    assert_refused(device.zeros::<u8>(2 << 30), &["out of memory"]);
    mock.set("");
    assert_eq!(buffer.download()?, b"abc");
    Ok(())
}

fn a_captured_graph_keeps_its_memory(mock: &Mock) -> Outcome {
    let owner = Device::gpu(0)?;
    let device = borrowed(&owner)?;
    let taken =
        |free: usize| device.release_unused_memory().and_then(|()| Ok(free - device.available_memory()?));
    let free = device.available_memory()?;
    let earlier = device.zeros::<u8>(1 << 20)?;
    mock.set("capturing=1");
    let result = device.copy(&device.copy(&earlier)?)?;
    drop(earlier);
    mock.set("");
    assert_eq!(taken(free)?, 3 << 20);
    mock.destroy_captured_graph();
    assert_eq!(taken(free)?, 1 << 20);
    drop(result);
    assert_eq!(taken(free)?, 0);
    Ok(())
}
