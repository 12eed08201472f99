//! How a device gets memory within its limit.

use crate::error::{Error, MemoryKind, Result};
use crate::runtime::allocation::{Allocation, Claim};
use crate::runtime::device::{Counter, Device, DeviceKind};
use crate::runtime::emulator::POISON;
use crate::sys::Aligned;

impl Device {
    /// The bytes of `len` elements, if an allocation can hold them.
    pub(crate) fn bytes_for<T>(&self, len: usize) -> Result<usize> {
        const {
            assert!(size_of::<T>() > 0 && align_of::<T>() <= Aligned::ALIGN, "a device cannot hold this type")
        };
        let bytes = len as u128 * size_of::<T>() as u128;
        if bytes <= isize::MAX as u128 { Ok(bytes as usize) } else { Err(self.is_full(bytes)) }
    }

    fn is_full(&self, bytes: u128) -> Error {
        Error::out_of_memory(bytes, MemoryKind::Device, self)
    }

    /// Counts `bytes` against the limit, giving up idle scratch memory if that is what it takes.
    pub(super) fn claim(&self, bytes: usize) -> Result<Claim> {
        let claim = self.0.budget.claim(bytes).or_else(|| {
            self.0.scratch.clear();
            self.0.budget.claim(bytes)
        });
        claim.ok_or_else(|| self.is_full(bytes as u128))
    }

    /// Allocates, giving up all memory that is kept for reuse if that is what it takes.
    pub(super) fn allocate(&self, bytes: usize) -> Result<Allocation> {
        self.count(Counter::Allocations);
        let attempt = || Allocation::new(self.claim(bytes)?, self.cuda());
        attempt().or_else(|error| {
            if self.is_captured()? {
                return Err(error);
            }
            self.release_memory()?;
            attempt()
        })
    }

    /// On the emulator, fills the first `bytes` with a pattern that shows a read of unwritten memory.
    pub(super) fn poison(&self, allocation: &mut Allocation, bytes: usize) {
        if self.kind() == DeviceKind::Emulator {
            allocation.fill_on_host(POISON, bytes);
        }
    }

    /// A device on the same hardware for a part of this one's work, which may overlap the other parts.
    ///
    /// It gets `bytes` of this device's limit for as long as it lives, and adds to this device's counters.
    pub(crate) fn side_stream(&self, bytes: usize) -> Result<Device> {
        self.0.scratch.clear();
        let mut state = self.state_of_new_stream()?;
        state.budget.set_limit(bytes);
        (state.counts, state._loan) = (self.0.counts.clone(), Some(self.claim(bytes)?));
        Ok(state.into_device())
    }

    /// A device on the same hardware that shares this one's limit and counters.
    pub(crate) fn sibling_stream(&self) -> Result<Device> {
        let mut state = self.state_of_new_stream()?;
        (state.counts, state.budget) = (self.0.counts.clone(), self.0.budget.clone());
        Ok(state.into_device())
    }
}
