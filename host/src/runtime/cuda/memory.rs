//! Device memory, and pinned host memory.

use std::ptr::null_mut;
use std::sync::Arc;

use super::bindings;
use super::capture::Lease;
use super::driver::{call, despite_capture};
use super::{Context, Stream};
use crate::error::{Error, MemoryKind, Result};
use crate::sys::lock;

/// Device memory that is freed in stream order: after the work queued before its drop.
pub(in crate::runtime) struct GpuMemory {
    stream: Arc<Stream>,
    block: Block,
    /// Frees the memory instead, if a captured graph shares it.
    lease: Option<Arc<Lease>>,
}

/// What the driver needs to free an allocation.
#[derive(Clone, Copy)]
pub(super) struct Block {
    address: u64,
    pub bytes: usize,
    is_from_pool: bool,
}

impl Block {
    /// Frees the memory after what the driver has of `stream`'s work. The context must be current.
    pub fn free(self, stream: &Stream) {
        if self.is_from_pool {
            // SAFETY: the memory is ours, and only this stream uses it.
            despite_capture(|| unsafe { bindings::cuMemFreeAsync(self.address, stream.raw()) });
        } else if stream.wait_for_queued().is_ok() {
            // SAFETY: the memory is ours, and the work that used it is over.
            despite_capture(|| unsafe { bindings::cuMemFree_v2(self.address) });
        }
    }
}

fn name_shortage(error: Error, bytes: usize, kind: MemoryKind, owner: &dyn std::fmt::Display) -> Error {
    match error {
        Error::Driver { code: bindings::ERROR_OUT_OF_MEMORY, .. } => {
            Error::out_of_memory(bytes as u128, kind, owner)
        }
        other => other,
    }
}

impl GpuMemory {
    pub fn new(stream: &Arc<Stream>, bytes: usize) -> Result<Self> {
        let context = stream.context();
        let (_current, mut address) = (context.enter()?, 0);
        let graph = stream.captured_graph()?;
        if graph.is_none() {
            stream.free_retired();
        }
        // The driver refuses a size of 0.
        let size = bytes.max(1);
        // A pool can refuse what a plain allocation still gets, as under a limit on address space. In a
        // capture it would add a node to the graph, which allocates at each launch.
        let is_from_pool = context.pool.filter(|_| graph.is_none()).is_some_and(|pool| {
            // SAFETY: the handles are valid, and the call writes one address.
            despite_capture(|| unsafe {
                bindings::cuMemAllocFromPoolAsync(&mut address, size, pool, stream.raw()) == bindings::SUCCESS
            })
        });
        if !is_from_pool {
            // SAFETY: the call writes one address.
            despite_capture(|| unsafe { call!(cuMemAlloc_v2(&mut address, size)) }).map_err(|error| {
                name_shortage(error, bytes, MemoryKind::Device, &format_args!("gpu:{}", context.index))
            })?;
        }
        let mut memory =
            Self { stream: Arc::clone(stream), block: Block { address, bytes, is_from_pool }, lease: None };
        graph.map_or(Ok(()), |graph| memory.share_with(graph)).map(|()| memory)
    }

    fn share_with(&mut self, graph: bindings::Handle) -> Result<()> {
        self.lease.get_or_insert_with(|| Lease::new(&self.stream, self.block)).share_with(graph)
    }

    /// Whether a captured graph may use the memory at any time.
    pub fn is_shared(&self) -> bool {
        self.lease.is_some()
    }

    pub fn address(&self) -> usize {
        self.block.address as usize
    }

    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    /// Hands the memory to another stream of its context.
    pub fn move_to(&mut self, stream: &Arc<Stream>) -> Result<()> {
        stream.wait_for(&self.stream)?;
        self.stream = Arc::clone(stream);
        self.lease.iter().for_each(|lease| lease.move_to(stream));
        Ok(())
    }
}

impl Drop for GpuMemory {
    fn drop(&mut self) {
        let Ok(_current) = self.stream.context().enter() else { return };
        match self.stream.captured_graph() {
            Ok(Some(graph)) => drop(self.share_with(graph)),
            Ok(None) if self.lease.is_none() => self.stream.free(self.block),
            Ok(None) | Err(_) => {}
        }
    }
}

/// Page-locked host memory, which the GPU reaches at the same address. Its owner must let work that
/// uses it finish before dropping it.
pub(in crate::runtime) struct Pinned {
    context: &'static Context,
    pointer: *mut u8,
    bytes: usize,
    /// Whether it goes to its context's spare buffers on drop.
    is_reused: bool,
}

/// Reading text takes three buffers.
const SPARE_BUFFERS: usize = 3;

// SAFETY: this owns its memory, as a `Box<[u8]>` does.
unsafe impl Send for Pinned {}
// SAFETY: as above.
unsafe impl Sync for Pinned {}

impl Pinned {
    /// Zeros, aligned to 256 bytes.
    pub fn zeros(context: &'static Context, bytes: usize) -> Result<Self> {
        let (_current, mut pointer) = (context.enter()?, null_mut());
        // SAFETY: the call writes one pointer.
        despite_capture(|| unsafe {
            call!(cuMemHostAlloc(
                &mut pointer,
                bytes.max(1),
                bindings::MEMHOSTALLOC_PORTABLE | bindings::MEMHOSTALLOC_DEVICEMAP
            ))
        })
        .map_err(|error| name_shortage(error, bytes, MemoryKind::PinnedHost, &"the host, pinned"))?;
        assert!(pointer.addr().is_multiple_of(256), "the driver aligns its allocations");
        // SAFETY: the allocation has this size. The driver may hand out memory that was used before.
        unsafe { pointer.cast::<u8>().write_bytes(0, bytes) };
        Ok(Self { context, pointer: pointer.cast(), bytes, is_reused: false })
    }

    /// At least `bytes` initialised bytes, which are kept for the next call. Pinning takes longer than many transfers.
    pub fn reused(context: &'static Context, bytes: usize) -> Result<Self> {
        let spare = lock(&context.spare_buffers).pop_if(|largest| largest.bytes >= bytes);
        let mut memory = spare.map_or_else(|| Self::zeros(context, bytes), Ok)?;
        memory.is_reused = true;
        Ok(memory)
    }

    pub fn pointer(&self) -> *mut u8 {
        self.pointer
    }

    /// Gives the memory up for good, where work may still use it.
    pub fn leak(&mut self) {
        self.pointer = null_mut();
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        if self.pointer.is_null() {
            return;
        }
        if self.is_reused {
            let mut spare = lock(&self.context.spare_buffers);
            spare.push(Self { is_reused: false, ..*self });
            spare.sort_by_key(|memory| memory.bytes);
            let surplus = spare.len().saturating_sub(SPARE_BUFFERS);
            spare.drain(..surplus);
        } else if let Ok(_current) = self.context.enter() {
            // SAFETY: the memory is ours, and no work uses it.
            despite_capture(|| unsafe { bindings::cuMemFreeHost(self.pointer.cast()) });
        }
    }
}

/// A page of pinned zeros. It goes back to its context on drop, because freeing it would stall the whole GPU.
pub(in crate::runtime) struct PinnedPage(Option<Pinned>);

impl PinnedPage {
    pub const BYTES: usize = 4096;

    pub fn new(context: &'static Context) -> Result<Self> {
        let spare = lock(&context.spare_pages).pop();
        spare.map_or_else(|| Pinned::zeros(context, Self::BYTES), Ok).map(|page| Self(Some(page)))
    }

    pub fn pointer(&self) -> *mut u8 {
        self.0.as_ref().map_or(null_mut(), Pinned::pointer)
    }

    /// Gives the page up for good, where work may still use it.
    pub fn leak(&mut self) {
        std::mem::forget(self.0.take());
    }
}

impl Drop for PinnedPage {
    fn drop(&mut self) {
        if let Some(page) = self.0.take() {
            // SAFETY: the page has this size, and no work uses it.
            unsafe { page.pointer.write_bytes(0, Self::BYTES) };
            lock(&page.context.spare_pages).push(page);
        }
    }
}
