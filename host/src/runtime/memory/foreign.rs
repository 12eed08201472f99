//! The owner of memory that another library allocated.

use std::sync::{Arc, Mutex};

use crate::error::Result;
use crate::runtime::cuda;

/// Keeps an owner alive until the work that may use its memory has finished.
pub(super) struct Foreign {
    /// Never locked. The mutex lets threads share a buffer whose owner is not `Sync`.
    owner: Option<Mutex<Box<dyn Send>>>,
    /// The CPU and the emulator have none, and their work is never pending.
    stream: Option<Arc<cuda::Stream>>,
}

impl Foreign {
    pub fn new(owner: Box<dyn Send>, stream: Option<&Arc<cuda::Stream>>) -> Self {
        Self { owner: Some(Mutex::new(owner)), stream: stream.cloned() }
    }

    /// Hands a GPU's memory to another of its streams.
    pub fn move_to(&mut self, stream: &Arc<cuda::Stream>) -> Result<()> {
        if let Some(own) = &mut self.stream {
            stream.wait_for(own)?;
            *own = Arc::clone(stream);
        }
        Ok(())
    }
}

impl Drop for Foreign {
    fn drop(&mut self) {
        // A wait that fails does not show that the work has ended, so the memory must stay.
        if self.stream.as_ref().is_some_and(|stream| stream.synchronize().is_err()) {
            std::mem::forget(self.owner.take());
        }
    }
}
