//! Memory for work that another library captures into a CUDA graph.
//!
//! Such a graph may be launched at any later time, so what an operation allocates or frees during the capture must
//! outlive it. The graph gets a share in a [`Lease`] on the memory, as a *user object*, which the driver releases
//! once the graph and its launches are gone. That happens on a thread that may not call the driver. So an ended
//! lease only lists its memory, and a stream frees that at its next allocation.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::{Arc, Mutex, Weak};

use super::bindings::{self, Handle};
use super::driver::call;
use super::memory::Block;
use super::{Context, Stream};
use crate::error::Result;
use crate::sys::lock;

/// Memory that nothing uses but the work which is queued on that stream.
pub(super) type Retired = (Weak<Stream>, Block);

/// Memory that a buffer shares with graphs.
pub(super) struct Lease {
    context: &'static Context,
    stream: Mutex<Weak<Stream>>,
    block: Block,
}

impl Lease {
    pub fn new(stream: &Arc<Stream>, block: Block) -> Arc<Self> {
        Arc::new(Self { context: stream.context(), stream: Arc::downgrade(stream).into(), block })
    }

    pub fn move_to(&self, stream: &Arc<Stream>) {
        *lock(&self.stream) = Arc::downgrade(stream);
    }

    /// Gives `graph` a share. If the driver refuses, the memory is never freed. The context must be current.
    pub fn share_with(self: &Arc<Self>, graph: Handle) -> Result<()> {
        unsafe extern "system" fn release(share: *mut c_void) {
            // SAFETY: the driver calls this once, with the pointer from below.
            drop(unsafe { Arc::from_raw(share.cast::<Lease>()) });
        }
        let (share, mut object) = (Arc::into_raw(Arc::clone(self)).cast_mut().cast(), null_mut());
        // SAFETY: the first call writes one handle, whose one reference the second moves to the graph.
        unsafe {
            call!(cuUserObjectCreate(
                &mut object,
                share,
                release,
                1,
                bindings::USER_OBJECT_NO_DESTRUCTOR_SYNC
            ))?;
            call!(cuGraphRetainUserObject(graph, object, 1, bindings::GRAPH_USER_OBJECT_MOVE))
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        lock(&self.context.retired).push((lock(&self.stream).clone(), self.block));
    }
}

impl Stream {
    /// The graph that the stream's owner is capturing, if any. The context must be current.
    pub(super) fn captured_graph(&self) -> Result<Option<Handle>> {
        let (mut status, mut graph) = (bindings::STREAM_CAPTURE_STATUS_NONE, null_mut());
        if self.is_borrowed() {
            let (id, nodes, count) = (null_mut(), null_mut(), null_mut());
            // SAFETY: the stream is valid, and the call writes a status and a handle.
            unsafe {
                call!(cuStreamGetCaptureInfo_v2(self.raw(), &mut status, id, &mut graph, nodes, count))?
            };
        }
        Ok((status != bindings::STREAM_CAPTURE_STATUS_NONE).then_some(graph))
    }

    /// Whether the stream's owner is capturing a graph.
    pub fn is_captured(&self) -> Result<bool> {
        if !self.is_borrowed() {
            return Ok(false);
        }
        let _current = self.context().enter()?;
        Ok(self.captured_graph()?.is_some())
    }

    /// Frees the memory of ended leases that were this stream's, or whose stream is gone. The context must be
    /// current, and the stream not captured.
    pub(super) fn free_retired(&self) {
        let is_ours =
            |(stream, _): &mut Retired| std::ptr::eq(stream.as_ptr(), self) || stream.strong_count() == 0;
        let ours: Vec<_> = lock(&self.context().retired).extract_if(.., is_ours).collect();
        ours.into_iter().for_each(|(_, block)| self.free(block));
    }
}
