//! Knowing when work goes into a graph, and refusing what a graph cannot hold.

use std::cell::Cell;
use std::sync::Arc;

use super::device::Device;
use crate::error::{Result, ensure};

thread_local! {
    /// The address of the device whose graph's steps this thread is in, or 0.
    static RECORDED: Cell<usize> = const { Cell::new(0) };
}

/// Marks this thread as being in the steps of a graph, until it is dropped.
pub(super) struct Recording {
    outer: usize,
}

impl Recording {
    pub fn start(device: &Device) -> Self {
        // While one of rayon's threads waits for an operation on the host, it runs other jobs, which are no steps.
        let is_shared = device.cuda().is_none() && rayon::current_thread_index().is_some();
        Self { outer: RECORDED.replace(if is_shared { 0 } else { Arc::as_ptr(&device.0).addr() }) }
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        RECORDED.set(self.outer);
    }
}

impl Device {
    /// Whether this thread is in the steps of one of this device's graphs.
    pub(super) fn is_recording(&self) -> bool {
        RECORDED.get() == Arc::as_ptr(&self.0).addr()
    }

    /// Whether the owner of the stream is capturing a CUDA graph. Work then runs only when that graph is launched.
    pub(crate) fn is_captured(&self) -> Result<bool> {
        self.cuda().map_or(Ok(false), |stream| stream.is_captured())
    }

    /// Fails if work goes into a graph, which cannot hold `what`.
    pub(super) fn check_outside_graph(&self, what: &str) -> Result<()> {
        ensure!(!self.is_recording(), "{what} cannot be a step of a graph: do that between replays");
        ensure!(
            !self.is_captured()?,
            "{what} cannot be captured in a CUDA graph: do that before or after the capture"
        );
        Ok(())
    }

    /// Runs `work`, which builds `what` once for all later calls and may wait. It takes no part in a graph.
    pub(crate) fn prepare<R>(&self, what: &str, work: impl FnOnce() -> Result<R>) -> Result<R> {
        ensure!(
            !self.is_captured()?,
            "{what} cannot be built while a CUDA graph is captured: run the operation once before the capture, on the same stream"
        );
        let _paused = Recording { outer: RECORDED.replace(0) };
        work()
    }
}
