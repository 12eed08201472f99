//! A queue of GPU work.

use std::any::Any;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::time::Duration;

use warpline_device::internal::Entry;

use super::bindings::{self, Handle};
use super::context::Current;
use super::driver::{call, despite_capture};
use super::{Context, Event};
use crate::error::{Error, Result, ensure};
use crate::runtime::shape::Shape;

pub(in crate::runtime) struct Stream {
    context: &'static Context,
    raw: Handle,
    /// What keeps a borrowed stream alive. Without it, the stream is ours.
    owner: Option<Box<dyn Any + Send + Sync>>,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Stream {}
// SAFETY: as above.
unsafe impl Sync for Stream {}

impl Stream {
    pub fn new(context: &'static Context) -> Result<Self> {
        let (_current, mut raw) = (context.enter()?, null_mut());
        // SAFETY: the call writes one handle.
        unsafe { call!(cuStreamCreate(&mut raw, bindings::STREAM_NON_BLOCKING))? };
        Ok(Self { context, raw, owner: None })
    }

    /// # Safety
    /// `raw` is a stream that stays valid for as long as `owner` lives.
    pub unsafe fn borrow(raw: *mut c_void, owner: Box<dyn Any + Send + Sync>) -> Result<Self> {
        ensure!(
            raw != bindings::STREAM_PER_THREAD,
            "the per-thread default stream cannot be a device, which any thread may use"
        );
        // SAFETY: passed on to the caller.
        Ok(Self { context: unsafe { Context::of_stream(raw) }?, raw, owner: Some(owner) })
    }

    pub fn context(&self) -> &'static Context {
        self.context
    }

    /// What the stream was borrowed from, if that is an `O`.
    #[cfg(feature = "cudarc")]
    pub fn owner<O: Any>(&self) -> Option<&O> {
        self.owner.as_ref()?.downcast_ref()
    }

    pub fn raw(&self) -> Handle {
        self.raw
    }

    /// Makes the context current for a use of the stream. Fails while its owner records a graph on it,
    /// which could be replayed after our memory has been reused.
    pub(super) fn enter(&self) -> Result<Current> {
        let (current, mut status) = (self.context.enter()?, bindings::STREAM_CAPTURE_STATUS_NONE);
        if self.owner.is_some() {
            // SAFETY: the stream is valid, and the call writes one status.
            unsafe { call!(cuStreamIsCapturing(self.raw, &mut status))? };
        }
        ensure!(
            status == bindings::STREAM_CAPTURE_STATUS_NONE,
            "the stream is capturing a CUDA graph, in which warpline's work cannot take part"
        );
        Ok(current)
    }

    pub fn synchronize(&self) -> Result<()> {
        let _current = self.enter()?;
        // SAFETY: the stream is valid.
        despite_capture(|| unsafe { call!(cuStreamSynchronize(self.raw)) })
    }

    /// Makes later work on this stream wait for the work that `other` has now.
    pub fn wait_for(&self, other: &Stream) -> Result<()> {
        let (_current, event) = (other.enter()?, Event::new(self.context)?);
        event.record(other)?;
        event.hold_back(self)
    }

    /// `work` is the user's code, so it runs in the thread's own context.
    pub fn time(&self, work: impl FnOnce() -> Result<()>) -> Result<Duration> {
        let (start, end) = (Event::timed(self.context)?, Event::timed(self.context)?);
        let mark = |event: &Event| self.enter().and_then(|_current| event.record(self));
        mark(&start)?;
        work()?;
        mark(&end)?;
        end.since(&start)
    }

    /// # Safety
    /// `params` points to the parameters that `entry` takes, and the launch is safe with them.
    pub unsafe fn launch(&self, entry: Entry, shape: Shape, params: &mut [*mut c_void]) -> Result<()> {
        let _current = self.enter()?;
        let function = self.context.function(entry)?;
        if shape.shared_bytes > 0 {
            self.context.allow_shared(entry, function, shape.shared_bytes)?;
        }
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
                shape.shared_bytes,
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
        let _current = self.enter()?;
        if bytes == 0 {
            return Ok(());
        }
        // SAFETY: passed on to the caller.
        unsafe { call!(cuMemsetD8Async(address as u64, 0, bytes, self.raw)) }
    }

    /// # Safety
    /// Both ranges are device memory that the caller may use, and they do not overlap.
    #[cfg(feature = "cli")]
    pub unsafe fn copy(&self, from: usize, to: usize, bytes: usize) -> Result<()> {
        let _current = self.enter()?;
        // SAFETY: passed on to the caller.
        unsafe { call!(cuMemcpyDtoDAsync_v2(to as u64, from as u64, bytes, self.raw)) }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if let (None, Ok(_current)) = (&self.owner, self.context.enter()) {
            // SAFETY: the stream is ours. The driver lets its queued work finish.
            unsafe { bindings::cuStreamDestroy_v2(self.raw) };
        }
    }
}
