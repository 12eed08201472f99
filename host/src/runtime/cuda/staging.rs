//! Staging buffers: reused pinned memory, through which transfers of pageable memory pass.

use std::collections::VecDeque;
use std::sync::Mutex;

use super::{Event, Pinned, Stream};
use crate::error::{Error, Result};
use crate::sys::{host_vec, lock};

pub(super) const STAGING_BYTES: usize = 4 << 20;
/// With this many of its own buffers in flight, a stream waits for one instead of pinning another.
const PER_STREAM: usize = 8;
/// With this many buffers in flight, a stream waits even for another's.
const PER_GPU: usize = 64;

/// A GPU's staging buffers that no thread holds, with the one longest in flight first.
#[derive(Default)]
pub(super) struct StagingPool(Mutex<VecDeque<StagingBuffer>>);

pub(super) struct StagingBuffer {
    memory: StagingMemory,
    /// Marks the end of the last copy that uses `memory`.
    copied: Event,
    /// The address of the stream of that copy.
    stream: usize,
}

enum StagingMemory {
    Pinned(Pinned),
    /// Slower, for a system that allows little pinned memory, as WSL does.
    Pageable(Vec<u8>),
}

impl Stream {
    /// Lends `work` a staging buffer that no copy is using.
    pub(super) fn with_staging<R>(&self, work: impl FnOnce(&mut StagingBuffer) -> Result<R>) -> Result<R> {
        let mut buffer = self.take_staging()?;
        let result = work(&mut buffer);
        lock(&self.context().staging.0).push_back(buffer);
        result
    }

    fn take_staging(&self) -> Result<StagingBuffer> {
        let own = std::ptr::from_ref(self).addr();
        let reusable = {
            let (_current, mut idle) = (self.enter()?, lock(&self.context().staging.0));
            let is_own = |buffer: &StagingBuffer| buffer.stream == own;
            let is_enough =
                idle.iter().filter(|buffer| is_own(buffer)).count() >= PER_STREAM || idle.len() >= PER_GPU;
            let free = idle.iter().position(|buffer| buffer.copied.is_done());
            let oldest = || is_enough.then(|| idle.iter().position(is_own).unwrap_or(0));
            free.or_else(oldest).and_then(|index| idle.remove(index))
        };
        let buffer = reusable.map_or_else(|| StagingBuffer::new(self), Ok)?;
        if let Err(error) = buffer.copied.synchronize() {
            // The copy may still be running, so its memory must stay.
            std::mem::forget(buffer);
            return Err(error);
        }
        Ok(StagingBuffer { stream: own, ..buffer })
    }
}

impl StagingBuffer {
    fn new(stream: &Stream) -> Result<Self> {
        let memory = match Pinned::zeros(stream.context(), STAGING_BYTES) {
            Err(Error::OutOfMemory { .. }) => StagingMemory::Pageable(host_vec(STAGING_BYTES)?),
            pinned => StagingMemory::Pinned(pinned?),
        };
        Ok(Self { memory, copied: Event::new(stream.context())?, stream: 0 })
    }

    /// The buffer's first bytes. No copy may be using them.
    pub fn bytes(&mut self, len: usize) -> &mut [u8] {
        match &mut self.memory {
            // SAFETY: the memory has this size, and is initialised.
            StagingMemory::Pinned(memory) => unsafe {
                &mut std::slice::from_raw_parts_mut(memory.pointer(), STAGING_BYTES)[..len]
            },
            StagingMemory::Pageable(bytes) => &mut bytes[..len],
        }
    }

    /// Marks the end of the copies that use the buffer.
    pub fn copied(&self) -> &Event {
        &self.copied
    }
}
