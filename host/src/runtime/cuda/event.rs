//! Marks in a stream.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use super::bindings::{self, Handle};
use super::driver::{call, despite_capture};
use super::{Context, Stream};
use crate::error::{Result, ensure};

/// A mark in a stream. One that was never recorded has no work before it.
pub(in crate::runtime) struct Event {
    context: &'static Context,
    raw: Handle,
    /// Set if work was queued that the mark should cover, but could neither be marked nor waited for.
    is_behind: AtomicBool,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Event {}
// SAFETY: as above.
unsafe impl Sync for Event {}

impl Event {
    pub fn new(context: &'static Context) -> Result<Self> {
        Self::with_flags(context, bindings::EVENT_DISABLE_TIMING)
    }

    /// An event for [`since`](Self::since).
    pub fn timed(context: &'static Context) -> Result<Self> {
        Self::with_flags(context, bindings::EVENT_DEFAULT)
    }

    fn with_flags(context: &'static Context, flags: u32) -> Result<Self> {
        let (_current, mut raw) = (context.enter()?, null_mut());
        // SAFETY: the call writes one handle.
        unsafe { call!(cuEventCreate(&mut raw, flags))? };
        Ok(Self { context, raw, is_behind: false.into() })
    }

    /// Moves the mark to the end of `stream`. Even after a failure, a wait for the mark succeeds only once
    /// the work that the stream has now is over.
    pub fn record(&self, stream: &Stream) -> Result<()> {
        // SAFETY: both handles are valid.
        let record = |_current| unsafe { call!(cuEventRecord(self.raw, stream.raw())) };
        let recorded = self.context.enter().and_then(record);
        self.is_behind.store(recorded.is_err() && stream.synchronize().is_err(), Relaxed);
        recorded
    }

    /// Makes later work on `stream` wait for the mark.
    pub fn hold_back(&self, stream: &Stream) -> Result<()> {
        let _current = stream.enter()?;
        // SAFETY: both handles are valid, and the driver allows destroying an event that is waited for.
        unsafe { call!(cuStreamWaitEvent(stream.raw(), self.raw, 0)) }
    }

    /// Whether the work before the mark is known to be over. The context must be current.
    pub(super) fn is_done(&self) -> bool {
        // SAFETY: the handle is valid.
        let status = despite_capture(|| unsafe { bindings::cuEventQuery(self.raw) });
        status == bindings::SUCCESS && !self.is_behind.load(Relaxed)
    }

    /// Waits for the work before the mark. If this fails, that work may still be running.
    pub fn synchronize(&self) -> Result<()> {
        let _current = self.context.enter()?;
        // SAFETY: the handle is valid.
        despite_capture(|| unsafe { call!(cuEventSynchronize(self.raw)) })?;
        ensure!(
            !self.is_behind.load(Relaxed),
            "an earlier transfer of this memory failed and may still be running"
        );
        Ok(())
    }

    /// Waits for the mark, and returns the time from the earlier mark `start`.
    pub fn since(&self, start: &Self) -> Result<Duration> {
        let (_current, mut milliseconds) = (self.context.enter()?, 0.0);
        self.synchronize()?;
        // SAFETY: both events have completed.
        unsafe { call!(cuEventElapsedTime(&mut milliseconds, start.raw, self.raw))? };
        Ok(Duration::from_secs_f64(f64::from(milliseconds.max(0.0)) / 1e3))
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        if let Ok(_current) = self.context.enter() {
            // SAFETY: the event is ours. The driver keeps it until it has completed.
            unsafe { bindings::cuEventDestroy_v2(self.raw) };
        }
    }
}
