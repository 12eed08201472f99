//! What the Python package needs of streams beyond the public API. It may change in any release.

use std::ffi::c_void;

use crate::error::Result;
use crate::runtime::{Device, cuda};

/// The end of the work that a device had at some time.
pub struct Mark(Option<cuda::Event>);

impl Mark {
    /// Waits for that work. Unlike a wait for the device, this is allowed while a graph is captured.
    pub fn wait(&self) -> Result<()> {
        self.0.as_ref().map_or(Ok(()), cuda::Event::synchronize)
    }
}

impl Device {
    /// [`from_raw_stream`](Self::from_raw_stream), where a default stream is that of `gpu`, whatever the thread's context.
    ///
    /// # Safety
    /// `stream` is valid for as long as `owner` lives.
    #[doc(hidden)]
    pub unsafe fn __on_stream(
        gpu: usize,
        stream: *mut c_void,
        owner: impl Send + Sync + 'static,
    ) -> Result<Self> {
        // SAFETY: passed on to the caller.
        Self::on_stream(unsafe { cuda::Stream::borrow_of_gpu(gpu, stream, Box::new(owner)) }?)
    }

    #[doc(hidden)]
    pub fn __is_captured(&self) -> Result<bool> {
        self.is_captured()
    }

    #[doc(hidden)]
    pub fn __mark(&self) -> Result<Mark> {
        self.cuda().map(|stream| stream.mark()).transpose().map(Mark)
    }
}
