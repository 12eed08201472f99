//! A queue of GPU work, and the events that mark places in it.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::time::Duration;

use cudarc::driver::sys::{self, CUevent_flags, CUresult};
use warpline_device::internal::Entry;

use super::Context;
use super::driver::call;
use crate::backend::launch::Shape;
use crate::error::{Error, Result, ensure};

/// `CU_STREAM_PER_THREAD`.
const PER_THREAD: sys::CUstream = std::ptr::without_provenance_mut(2);

pub(in crate::backend) struct Stream {
    context: &'static Context,
    raw: sys::CUstream,
    /// What keeps a borrowed stream alive. Without it, the stream is ours.
    owner: Option<Box<dyn Send + Sync>>,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Stream {}
// SAFETY: as above.
unsafe impl Sync for Stream {}

impl Stream {
    pub fn new(context: &'static Context) -> Result<Self> {
        let (_current, mut raw) = (context.enter()?, null_mut());
        // SAFETY: the call writes one handle.
        unsafe { call!(cuStreamCreate(&mut raw, sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32))? };
        Ok(Self { context, raw, owner: None })
    }

    /// # Safety
    /// `raw` is a stream that stays valid for as long as `owner` lives.
    pub unsafe fn borrow(raw: *mut c_void, owner: Box<dyn Send + Sync>) -> Result<Self> {
        ensure!(
            raw.cast() != PER_THREAD,
            "the per-thread default stream cannot be a device, which any thread may use"
        );
        // SAFETY: passed on to the caller.
        Ok(Self { context: unsafe { Context::of_stream(raw.cast()) }?, raw: raw.cast(), owner: Some(owner) })
    }

    pub fn context(&self) -> &'static Context {
        self.context
    }

    pub fn raw(&self) -> sys::CUstream {
        self.raw
    }

    pub fn synchronize(&self) -> Result<()> {
        let _current = self.context.enter()?;
        // SAFETY: the stream is valid.
        unsafe { call!(cuStreamSynchronize(self.raw)) }
    }

    /// Makes later work on this stream wait for the work that `other` has now.
    pub fn wait_for(&self, other: &Stream) -> Result<()> {
        let _current = self.context.enter()?;
        let event = Event::new(self.context, CUevent_flags::CU_EVENT_DISABLE_TIMING)?;
        event.record(other)?;
        // SAFETY: both handles are valid, and the driver allows destroying an event that is waited for.
        unsafe { call!(cuStreamWaitEvent(self.raw, event.raw, 0)) }
    }

    pub fn time(&self, work: impl FnOnce() -> Result<()>) -> Result<Duration> {
        let _current = self.context.enter()?;
        let event = || Event::new(self.context, CUevent_flags::CU_EVENT_DEFAULT);
        let (start, end, mut milliseconds) = (event()?, event()?, 0.0);
        start.record(self)?;
        work()?;
        end.record(self)?;
        end.synchronize()?;
        // SAFETY: both events have completed.
        unsafe { call!(cuEventElapsedTime(&mut milliseconds, start.raw, end.raw))? };
        Ok(Duration::from_secs_f64(f64::from(milliseconds.max(0.0)) / 1e3))
    }

    /// # Safety
    /// `params` points to the parameters that `entry` takes, and the launch is safe with them.
    pub unsafe fn launch(&self, entry: Entry, shape: Shape, params: &mut [*mut c_void]) -> Result<()> {
        let _current = self.context.enter()?;
        let function = self.context.function(entry)?;
        let ([gx, gy, gz], [bx, by, bz]) = (shape.grid, shape.block);
        // SAFETY: passed on to the caller. The driver copies the parameters before it returns.
        unsafe {
            call!(cuLaunchKernel(
                function,
                gx,
                gy,
                gz,
                bx,
                by,
                bz,
                0,
                self.raw,
                params.as_mut_ptr(),
                null_mut()
            ))
        }
        .map_err(|error| match error {
            Error::Driver { code: 1 | 701, message, .. } => Error::Kernel {
                kernel: entry.name.into(),
                message: format!(
                    "a block of {:?} exceeds its launch bounds or registers: {message}",
                    shape.block
                ),
            },
            other => other,
        })
    }

    /// # Safety
    /// The bytes are device memory that the caller may write.
    pub unsafe fn zero(&self, address: usize, bytes: usize) -> Result<()> {
        let _current = self.context.enter()?;
        if bytes == 0 {
            return Ok(());
        }
        // SAFETY: passed on to the caller.
        unsafe { call!(cuMemsetD8Async(address as u64, 0, bytes, self.raw)) }
    }

    /// # Safety
    /// Both ranges are device memory that the caller may use, and they do not overlap.
    pub unsafe fn copy(&self, from: usize, to: usize, bytes: usize) -> Result<()> {
        let _current = self.context.enter()?;
        // SAFETY: passed on to the caller.
        unsafe { call!(cuMemcpyDtoDAsync_v2(to as u64, from as u64, bytes, self.raw)) }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if let (None, Ok(_current)) = (&self.owner, self.context.enter()) {
            // SAFETY: the stream is ours. The driver lets its queued work finish.
            unsafe { sys::cuStreamDestroy_v2(self.raw) };
        }
    }
}

/// A mark in a stream. Its context must be current for every method.
pub(super) struct Event {
    context: &'static Context,
    raw: sys::CUevent,
}

impl Event {
    pub fn new(context: &'static Context, flags: CUevent_flags) -> Result<Self> {
        let mut raw = null_mut();
        // SAFETY: the call writes one handle.
        unsafe { call!(cuEventCreate(&mut raw, flags as u32))? };
        Ok(Self { context, raw })
    }

    pub fn record(&self, stream: &Stream) -> Result<()> {
        // SAFETY: both handles are valid.
        unsafe { call!(cuEventRecord(self.raw, stream.raw)) }
    }

    /// Whether the work before the mark is still running. An event never recorded has none.
    pub fn is_pending(&self) -> bool {
        // SAFETY: the handle is valid.
        unsafe { sys::cuEventQuery(self.raw) == CUresult::CUDA_ERROR_NOT_READY }
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the handle is valid.
        unsafe { call!(cuEventSynchronize(self.raw)) }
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
