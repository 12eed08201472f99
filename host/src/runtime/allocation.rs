//! Untyped device memory, and the limit on how much of it a device takes.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::cuda;
use crate::error::Result;
use crate::sys::{Aligned, NoMemory, lock};

/// The bytes that a device may take, and has taken.
pub(super) struct Budget {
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

    /// What is left once `idle` of the taken bytes are given back.
    pub fn left_without(&self, idle: usize) -> usize {
        self.limit.load(Relaxed).saturating_sub(self.used.load(Relaxed).saturating_sub(idle))
    }

    /// Takes `bytes`, unless that would pass the limit.
    pub fn claim(self: &Arc<Self>, bytes: usize) -> Option<Claim> {
        let grow = |used: usize| used.checked_add(bytes).filter(|&used| used <= self.limit.load(Relaxed));
        self.used.fetch_update(Relaxed, Relaxed, grow).ok()?;
        Some(Claim { budget: Arc::clone(self), bytes })
    }
}

/// Bytes of a budget, which return to it on drop.
pub(super) struct Claim {
    budget: Arc<Budget>,
    bytes: usize,
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(self.bytes, Relaxed);
    }
}

/// Device memory, aligned to 256 bytes.
pub(super) struct Allocation {
    backing: Backing,
    claim: Claim,
}

enum Backing {
    Host(Aligned),
    Gpu(cuda::GpuMemory),
}

impl Allocation {
    /// The claimed bytes, on the GPU of `stream`. Without a stream they are zeros on the host.
    pub fn new(claim: Claim, stream: Option<&Arc<cuda::Stream>>) -> Result<Self> {
        let backing = match stream {
            Some(stream) => Backing::Gpu(cuda::GpuMemory::new(stream, claim.bytes)?),
            None => Backing::Host(Aligned::new(claim.bytes).ok_or(NoMemory(claim.bytes as u128))?),
        };
        Ok(Self { backing, claim })
    }

    /// Fills up to `bytes` bytes of host memory. A GPU's memory stays as it is.
    pub fn fill_on_host(&mut self, byte: u8, bytes: usize) {
        if let Backing::Host(memory) = &self.backing {
            let start = std::ptr::with_exposed_provenance_mut::<u8>(memory.address());
            // SAFETY: the bytes are this allocation's, and we hold it exclusively.
            unsafe { start.write_bytes(byte, bytes.min(self.bytes())) };
        }
    }

    pub fn address(&self) -> usize {
        match &self.backing {
            Backing::Host(memory) => memory.address(),
            Backing::Gpu(memory) => memory.address(),
        }
    }

    /// Whether a graph that another library captured may use the memory at any time.
    pub fn is_shared(&self) -> bool {
        matches!(&self.backing, Backing::Gpu(memory) if memory.is_shared())
    }

    pub fn bytes(&self) -> usize {
        self.claim.bytes
    }

    /// Hands a GPU's memory to another of its streams, whose budget has given `claim` for it.
    pub fn move_to(&mut self, stream: &Arc<cuda::Stream>, claim: Claim) -> Result<()> {
        assert_eq!(claim.bytes, self.bytes());
        if let Backing::Gpu(memory) = &mut self.backing {
            memory.move_to(stream)?;
        }
        self.claim = claim;
        Ok(())
    }
}

/// A device's idle scratch allocations, from the smallest to the largest.
///
/// One may be reused while the work that used it is still queued, because the device runs its work in order.
#[derive(Default)]
pub(super) struct ScratchPool(Mutex<Vec<Allocation>>);

impl ScratchPool {
    pub fn bytes(&self) -> usize {
        lock(&self.0).iter().map(Allocation::bytes).sum()
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }

    /// Takes the smallest allocation that fits. If none does, frees the largest, which a new one replaces.
    pub fn take(&self, bytes: usize) -> Option<Allocation> {
        let mut idle = lock(&self.0);
        let index = idle.partition_point(|allocation| allocation.bytes() < bytes);
        if index < idle.len() {
            return Some(idle.remove(index));
        }
        idle.pop();
        None
    }

    pub fn put(&self, allocation: Allocation) {
        let mut idle = lock(&self.0);
        let index = idle.partition_point(|other| other.bytes() < allocation.bytes());
        idle.insert(index, allocation);
    }
}
