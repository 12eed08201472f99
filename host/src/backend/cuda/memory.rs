//! Device memory, and pinned host memory.

use std::ptr::null_mut;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUresult};

use super::driver::call;
use super::{Context, Stream};
use crate::backend::device::lock;
use crate::error::{Error, Result};

/// Device memory that is freed in stream order: after the work queued before its drop.
pub(in crate::backend) struct Memory {
    stream: Arc<Stream>,
    address: sys::CUdeviceptr,
}

fn name_shortage(error: Error, bytes: usize, place: impl std::fmt::Display) -> Error {
    match error {
        Error::Driver { code, .. } if code == CUresult::CUDA_ERROR_OUT_OF_MEMORY as u32 => {
            Error::out_of_memory::<u8>(bytes, place)
        }
        other => other,
    }
}

impl Memory {
    pub fn new(stream: &Arc<Stream>, bytes: usize) -> Result<Self> {
        let context = stream.context();
        let (_current, mut address) = (stream.enter()?, 0);
        // The driver refuses a size of 0.
        let size = bytes.max(1);
        // SAFETY: the handles are valid, and the calls write one address.
        let allocated = unsafe {
            match context.pool {
                Some(pool) => call!(cuMemAllocFromPoolAsync(&mut address, size, pool, stream.raw())),
                None => call!(cuMemAlloc_v2(&mut address, size)),
            }
        };
        allocated.map_err(|error| name_shortage(error, bytes, format_args!("gpu:{}", context.index)))?;
        Ok(Self { stream: Arc::clone(stream), address })
    }

    pub fn address(&self) -> usize {
        self.address as usize
    }

    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    /// Hands the memory to another stream of its context.
    pub fn move_to(&mut self, stream: &Arc<Stream>) -> Result<()> {
        stream.wait_for(&self.stream)?;
        self.stream = Arc::clone(stream);
        Ok(())
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let context = self.stream.context();
        // While its stream captures a graph, freeing the memory would spoil the capture.
        let Ok(_current) = self.stream.enter() else { return };
        // SAFETY: the memory is ours, and only this stream uses it. These calls fail only in a
        // context that is lost, with all its memory.
        unsafe {
            if context.pool.is_some() {
                sys::cuMemFreeAsync(self.address, self.stream.raw());
            } else {
                sys::cuStreamSynchronize(self.stream.raw());
                sys::cuMemFree_v2(self.address);
            }
        }
    }
}

/// Page-locked host memory, which the GPU reaches at the same address. Its owner must let work that
/// uses it finish before dropping it.
pub(in crate::backend) struct Pinned {
    context: &'static Context,
    pointer: *mut u8,
}

// SAFETY: this owns its memory, as a `Box<[u8]>` does.
unsafe impl Send for Pinned {}
// SAFETY: as above.
unsafe impl Sync for Pinned {}

impl Pinned {
    /// Zeros, aligned to 256 bytes.
    pub fn zeros(context: &'static Context, bytes: usize) -> Result<Self> {
        let (_current, mut pointer) = (context.enter()?, null_mut());
        // SAFETY: the call writes one pointer.
        unsafe {
            call!(cuMemHostAlloc(
                &mut pointer,
                bytes.max(1),
                sys::CU_MEMHOSTALLOC_PORTABLE | sys::CU_MEMHOSTALLOC_DEVICEMAP
            ))
        }
        .map_err(|error| name_shortage(error, bytes, "the host, pinned"))?;
        assert!(pointer.addr().is_multiple_of(256), "the driver aligns its allocations");
        // SAFETY: the allocation has this size. The driver may hand out memory that was used before.
        unsafe { pointer.cast::<u8>().write_bytes(0, bytes) };
        Ok(Self { context, pointer: pointer.cast() })
    }

    pub fn pointer(&self) -> *mut u8 {
        self.pointer
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        if let Ok(_current) = self.context.enter() {
            // SAFETY: the memory is ours, and no work uses it.
            unsafe { sys::cuMemFreeHost(self.pointer.cast()) };
        }
    }
}

/// A page of pinned zeros. It goes back to its context on drop, because freeing it would stall the whole GPU.
pub(in crate::backend) struct Page(Option<Pinned>);

impl Page {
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

impl Drop for Page {
    fn drop(&mut self) {
        if let Some(page) = self.0.take() {
            // SAFETY: the page has this size, and no work uses it.
            unsafe { page.pointer.write_bytes(0, Self::BYTES) };
            lock(&page.context.spare_pages).push(page);
        }
    }
}
