//! Marks in a stream.

use std::ptr::null_mut;
use std::time::Duration;

use cudarc::driver::sys::{self, CUevent_flags, CUresult};

use super::driver::call;
use super::{Context, Stream};
use crate::error::Result;

/// A mark in a stream. One that was never recorded has no work before it.
pub(in crate::backend) struct Event {
    context: &'static Context,
    raw: sys::CUevent,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Event {}
// SAFETY: as above.
unsafe impl Sync for Event {}

impl Event {
    pub fn new(context: &'static Context) -> Result<Self> {
        Self::with_flags(context, CUevent_flags::CU_EVENT_DISABLE_TIMING)
    }

    /// An event for [`since`](Self::since).
    pub fn timed(context: &'static Context) -> Result<Self> {
        Self::with_flags(context, CUevent_flags::CU_EVENT_DEFAULT)
    }

    fn with_flags(context: &'static Context, flags: CUevent_flags) -> Result<Self> {
        let (_current, mut raw) = (context.enter()?, null_mut());
        // SAFETY: the call writes one handle.
        unsafe { call!(cuEventCreate(&mut raw, flags as u32))? };
        Ok(Self { context, raw })
    }

    /// Moves the mark to the end of `stream`. After a failure, too, no work is left before it.
    pub fn record(&self, stream: &Stream) -> Result<()> {
        let _current = self.context.enter()?;
        // SAFETY: both handles are valid.
        unsafe { call!(cuEventRecord(self.raw, stream.raw())) }.inspect_err(|_| drop(stream.synchronize()))
    }

    /// Makes later work on `stream` wait for the mark.
    pub fn hold_back(&self, stream: &Stream) -> Result<()> {
        let _current = stream.enter()?;
        // SAFETY: both handles are valid, and the driver allows destroying an event that is waited for.
        unsafe { call!(cuStreamWaitEvent(stream.raw(), self.raw, 0)) }
    }

    /// Whether the work before the mark is still running. The context must be current.
    pub(super) fn is_pending(&self) -> bool {
        // SAFETY: the handle is valid.
        unsafe { sys::cuEventQuery(self.raw) == CUresult::CUDA_ERROR_NOT_READY }
    }

    pub fn synchronize(&self) -> Result<()> {
        let _current = self.context.enter()?;
        // SAFETY: the handle is valid.
        unsafe { call!(cuEventSynchronize(self.raw)) }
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
            unsafe { sys::cuEventDestroy_v2(self.raw) };
        }
    }
}
