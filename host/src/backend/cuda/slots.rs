//! The reused pinned buffers that transfers of pageable memory pass through.

use std::collections::VecDeque;
use std::sync::Mutex;

use super::{Event, Pinned, Stream};
use crate::backend::device::lock;
use crate::error::{Error, Result};

pub(super) const SLOT_BYTES: usize = 4 << 20;
/// With this many of its own slots in flight, a stream waits for one instead of pinning another.
const STREAM_SLOTS: usize = 8;
/// With this many slots in flight, a stream waits even for another's.
const ALL_SLOTS: usize = 64;

/// A GPU's slots that no thread holds, with the one longest in flight first.
#[derive(Default)]
pub(super) struct Slots(Mutex<VecDeque<Slot>>);

pub(super) struct Slot {
    memory: Memory,
    /// Marks the end of the last copy that uses `memory`.
    copied: Event,
    /// The address of the stream of that copy.
    stream: usize,
}

enum Memory {
    Pinned(Pinned),
    /// Slower, for a system that allows little pinned memory, as WSL does.
    Pageable(Vec<u8>),
}

impl Stream {
    /// Lends `work` a slot that no copy is using.
    pub(super) fn with_slot<R>(&self, work: impl FnOnce(&mut Slot) -> Result<R>) -> Result<R> {
        let (slots, own) = (&self.context().slots.0, std::ptr::from_ref(self).addr());
        let reusable = {
            let (_current, mut idle) = (self.enter()?, lock(slots));
            let is_own = |slot: &Slot| slot.stream == own;
            let is_enough =
                idle.iter().filter(|slot| is_own(slot)).count() >= STREAM_SLOTS || idle.len() >= ALL_SLOTS;
            let free = idle.iter().position(|slot| !slot.copied.is_pending());
            let oldest = || is_enough.then(|| idle.iter().position(is_own).unwrap_or(0));
            free.or_else(oldest).and_then(|index| idle.remove(index))
        };
        let mut slot = reusable.map_or_else(|| Slot::new(self), Ok)?;
        // If the wait fails, no work runs any more, and the slot is of no further use.
        slot.copied.synchronize()?;
        slot.stream = own;
        let result = work(&mut slot);
        lock(slots).push_back(slot);
        result
    }
}

impl Slot {
    fn new(stream: &Stream) -> Result<Self> {
        let memory = match Pinned::zeros(stream.context(), SLOT_BYTES) {
            Err(Error::OutOfMemory { .. }) => Memory::Pageable(crate::backend::host_vec(SLOT_BYTES)?),
            pinned => Memory::Pinned(pinned?),
        };
        Ok(Self { memory, copied: Event::new(stream.context())?, stream: 0 })
    }

    /// The slot's first bytes. No copy may be using them.
    pub fn bytes(&mut self, len: usize) -> &mut [u8] {
        match &mut self.memory {
            // SAFETY: the slot has this size, and is initialised.
            Memory::Pinned(memory) => unsafe {
                &mut std::slice::from_raw_parts_mut(memory.pointer(), SLOT_BYTES)[..len]
            },
            Memory::Pageable(bytes) => &mut bytes[..len],
        }
    }

    /// Marks the end of the copies that use the slot.
    pub fn copied(&self) -> &Event {
        &self.copied
    }
}
