//! Temporary device memory, which operations reuse so that a warm call allocates nothing.

use std::marker::PhantomData;
use std::sync::Mutex;

use bytemuck::Pod;

use super::allocation::Allocation;
use super::{View, ViewMut};
use crate::backend::Device;
use crate::backend::device::lock;
use crate::error::Result;

/// A device's idle scratch allocations, from the smallest to the largest.
///
/// One may be reused while the work that used it is still queued, because the device runs its work in order.
#[derive(Default)]
pub(in crate::backend) struct ScratchPool(Mutex<Vec<Allocation>>);

impl ScratchPool {
    pub fn bytes(&self) -> usize {
        lock(&self.0).iter().map(Allocation::bytes).sum()
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }

    /// Takes the smallest allocation that fits. If none does, frees the largest, which a new one replaces.
    fn take(&self, bytes: usize) -> Option<Allocation> {
        let mut idle = lock(&self.0);
        let index = idle.partition_point(|allocation| allocation.bytes() < bytes);
        if index < idle.len() {
            return Some(idle.remove(index));
        }
        idle.pop();
        None
    }

    fn put(&self, allocation: Allocation) {
        let mut idle = lock(&self.0);
        let index = idle.partition_point(|other| other.bytes() < allocation.bytes());
        idle.insert(index, allocation);
    }
}

/// Elements of unspecified value, which go back to the pool on drop.
pub(crate) struct Scratch<'a, T> {
    device: &'a Device,
    allocation: Option<Allocation>,
    address: usize,
    len: usize,
    marker: PhantomData<T>,
}

impl Device {
    pub(crate) fn scratch<T: Pod>(&self, len: usize) -> Result<Scratch<'_, T>> {
        let bytes = Allocation::bytes_for::<T>(self, len)?;
        let mut allocation = self.0.scratch.take(bytes).map_or_else(|| Allocation::new(self, bytes), Ok)?;
        allocation.poison(self, bytes);
        Ok(Scratch {
            device: self,
            address: allocation.address(),
            allocation: Some(allocation),
            len,
            marker: PhantomData,
        })
    }
}

impl<T: Pod> Scratch<'_, T> {
    pub fn view(&self) -> View<'_, T> {
        // SAFETY: the allocation holds `len` elements, and is borrowed for as long as the view.
        unsafe { View::from_raw_parts(self.device, self.address, self.len) }
    }

    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        // SAFETY: as above, and the borrow is exclusive.
        unsafe { ViewMut::from_raw_parts(self.device, self.address, self.len) }
    }
}

impl<T> Drop for Scratch<'_, T> {
    fn drop(&mut self) {
        if let Some(allocation) = self.allocation.take() {
            self.device.0.scratch.put(allocation);
        }
    }
}
