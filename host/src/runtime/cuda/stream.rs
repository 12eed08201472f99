//! A queue of GPU work.

use std::any::Any;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use warpline_device::internal::Entry;

use super::batch::Batch;
use super::bindings::{self, Handle};
use super::context::Current;
use super::driver::{call, despite_capture};
use super::step::{Params, Step};
use super::{Context, Event};
use crate::error::{Result, ensure};
use crate::runtime::shape::Shape;

pub(in crate::runtime) struct Stream {
    context: &'static Context,
    raw: Handle,
    /// What keeps a borrowed stream alive. Without it, the stream is ours.
    owner: Option<Box<dyn Any + Send + Sync>>,
    pub(super) batch: Mutex<Batch>,
    was_captured: AtomicBool,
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
        Ok(Self::of(context, raw, None))
    }

    fn of(context: &'static Context, raw: Handle, owner: Option<Box<dyn Any + Send + Sync>>) -> Self {
        Self { context, raw, owner, batch: Mutex::default(), was_captured: false.into() }
    }

    /// # Safety
    /// `raw` is a stream that stays valid for as long as `owner` lives.
    pub unsafe fn borrow(raw: *mut c_void, owner: Box<dyn Any + Send + Sync>) -> Result<Self> {
        ensure!(
            raw != bindings::STREAM_PER_THREAD,
            "the per-thread default stream cannot be a device, which any thread may use"
        );
        // SAFETY: passed on to the caller.
        Ok(Self::of(unsafe { Context::of_stream(raw) }?, raw, Some(owner)))
    }

    /// [`borrow`](Self::borrow), where a default stream is that of the GPU with this index.
    ///
    /// # Safety
    /// As for `borrow`.
    pub unsafe fn borrow_of_gpu(
        gpu: usize,
        raw: *mut c_void,
        owner: Box<dyn Any + Send + Sync>,
    ) -> Result<Self> {
        let _current = Context::get(gpu)?.enter()?;
        // SAFETY: passed on to the caller.
        let stream = unsafe { Self::borrow(raw, owner) }?;
        let found = stream.context.index;
        ensure!(found == gpu, "the current stream is one of gpu:{found}, but the data is on gpu:{gpu}");
        Ok(stream)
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

    pub(super) fn is_borrowed(&self) -> bool {
        self.owner.is_some()
    }

    /// Whether a graph that another library captured may hold a kernel of this stream.
    pub fn was_captured(&self) -> bool {
        self.was_captured.load(Relaxed)
    }

    /// Makes the context current for a use of the stream that no graph can hold, and queues the steps that are held
    /// back. Fails while the stream's owner captures a graph.
    pub(super) fn enter(&self) -> Result<Current> {
        let current = self.context.enter()?;
        ensure!(
            self.captured_graph()?.is_none(),
            "the stream is capturing a CUDA graph, which can hold no transfer and no wait"
        );
        self.flush().map(|()| current)
    }

    /// Lets the stream's owner queue work that follows all of ours.
    #[cfg(feature = "cudarc")]
    pub fn hand_back(&self) -> Result<()> {
        self.context.enter().and_then(|_current| self.flush())
    }

    pub fn synchronize(&self) -> Result<()> {
        self.enter().and_then(|_current| self.wait_for_queued())
    }

    /// Waits for what the driver has been given. The context must be current.
    pub(super) fn wait_for_queued(&self) -> Result<()> {
        // SAFETY: the stream is valid.
        despite_capture(|| unsafe { call!(cuStreamSynchronize(self.raw)) })
    }

    /// Waits, and gives the driver back the memory that the pool holds idle.
    pub fn release_memory(&self) -> Result<()> {
        let _current = self.enter()?;
        self.free_retired();
        self.synchronize().and_then(|()| self.context.trim_pool())
    }

    /// The end of the work that the stream has now.
    pub fn mark(&self) -> Result<Event> {
        let (_current, event) = (self.enter()?, Event::new(self.context)?);
        event.record(self).map(|()| event)
    }

    /// Makes later work on this stream wait for the work that `other` has now.
    pub fn wait_for(&self, other: &Stream) -> Result<()> {
        other.mark()?.hold_back(self)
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
    /// `params` are those that `entry` takes, and the launch is safe with them.
    pub unsafe fn launch(&self, entry: Entry, shape: Shape, params: Params) -> Result<()> {
        let _current = self.context.enter()?;
        if self.captured_graph()?.is_some() {
            self.was_captured.store(true, Relaxed);
        }
        let function = self.context.function(entry)?;
        if shape.shared_bytes > 0 {
            self.context.allow_shared(entry, function, shape.shared_bytes)?;
        }
        // SAFETY: passed on to the caller.
        unsafe { self.submit(Step::Kernel { name: entry.name, function, shape, params }) }
    }

    /// # Safety
    /// The bytes are device memory that the caller may write.
    pub unsafe fn zero(&self, address: usize, bytes: usize) -> Result<()> {
        let _current = self.context.enter()?;
        if bytes == 0 {
            return Ok(());
        }
        // SAFETY: passed on to the caller.
        unsafe { self.submit(Step::Zero { address, bytes }) }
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
