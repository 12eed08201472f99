//! Untyped device memory, and the limit on how much of it a device takes.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::host::Aligned;
use crate::backend::device::{Count, Engine};
use crate::backend::{Device, cuda, emulator};
use crate::error::{Error, Result};

/// The bytes that a device may take, and has taken.
pub(in crate::backend) struct Budget {
    limit: AtomicUsize,
    used: AtomicUsize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { limit: usize::MAX.into(), used: 0.into() }
    }
}

impl Budget {
    pub fn set_limit(&self, bytes: usize) {
        self.limit.store(bytes, Relaxed);
    }

    pub fn left(&self) -> usize {
        self.limit.load(Relaxed).saturating_sub(self.used.load(Relaxed))
    }
}

/// Bytes of a budget, which return to it on drop.
pub(super) struct Claim {
    budget: Arc<Budget>,
    bytes: usize,
}

impl Claim {
    pub fn new(device: &Device, bytes: usize) -> Result<Self> {
        let budget = &device.0.budget;
        let grow = |used: usize| used.checked_add(bytes).filter(|&used| used <= budget.limit.load(Relaxed));
        let take = || budget.used.fetch_update(Relaxed, Relaxed, grow).is_ok();
        if !take() {
            device.0.scratch.clear();
            if !take() {
                return Err(Error::out_of_memory::<u8>(bytes, device));
            }
        }
        Ok(Self { budget: Arc::clone(budget), bytes })
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(self.bytes, Relaxed);
    }
}

/// Device memory, aligned to 256 bytes.
pub(super) struct Allocation {
    memory: Memory,
    claim: Claim,
}

enum Memory {
    Host(Aligned),
    Cuda(cuda::Memory),
}

impl Allocation {
    /// The bytes of `len` elements, if an allocation can hold them.
    pub fn bytes_for<T>(device: &Device, len: usize) -> Result<usize> {
        const {
            assert!(size_of::<T>() > 0 && align_of::<T>() <= Aligned::ALIGN, "a device cannot hold this type")
        };
        let bytes = len.checked_mul(size_of::<T>()).filter(|&bytes| bytes <= isize::MAX as usize);
        bytes.ok_or_else(|| Error::out_of_memory::<T>(len, device))
    }

    /// Allocates, giving up idle scratch memory if that is what it takes. On the host, this is zeros.
    pub fn new(device: &Device, bytes: usize) -> Result<Self> {
        device.count(Count::Allocation);
        Self::attempt(device, bytes).or_else(|_| {
            device.release_unused_memory()?;
            Self::attempt(device, bytes)
        })
    }

    fn attempt(device: &Device, bytes: usize) -> Result<Self> {
        let claim = Claim::new(device, bytes)?;
        let memory = match device.cuda() {
            Some(stream) => Memory::Cuda(cuda::Memory::new(stream, bytes)?),
            None => {
                Memory::Host(Aligned::new(bytes).ok_or_else(|| Error::out_of_memory::<u8>(bytes, device))?)
            }
        };
        Ok(Self { memory, claim })
    }

    /// On the emulator, fills the first `bytes` with a pattern that shows a read of unwritten memory.
    pub fn poison(&mut self, device: &Device, bytes: usize) {
        if let (Engine::Emulator, Memory::Host(memory)) = (&device.0.engine, &self.memory) {
            let start = std::ptr::with_exposed_provenance_mut::<u8>(memory.address());
            // SAFETY: the bytes are this allocation's, and we hold it exclusively.
            unsafe { start.write_bytes(emulator::POISON, bytes.min(self.bytes())) };
        }
    }

    pub fn address(&self) -> usize {
        match &self.memory {
            Memory::Host(memory) => memory.address(),
            Memory::Cuda(memory) => memory.address(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.claim.bytes
    }

    /// Hands the memory to `device`, which is on the same hardware.
    pub fn rehome(&mut self, device: &Device) -> Result<()> {
        let claim = Claim::new(device, self.bytes())?;
        if let (Memory::Cuda(memory), Some(stream)) = (&mut self.memory, device.cuda()) {
            memory.move_to(stream)?;
        }
        self.claim = claim;
        Ok(())
    }
}
