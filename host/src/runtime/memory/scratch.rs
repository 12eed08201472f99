//! Temporary device memory, which operations reuse so that a warm call allocates nothing.

use std::marker::PhantomData;

use bytemuck::Pod;

use super::view::{View, ViewMut};
use crate::error::Result;
use crate::runtime::allocation::Allocation;
use crate::runtime::device::Device;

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
        let allocation = self.scratch_bytes(self.bytes_for::<T>(len)?)?;
        Ok(Scratch {
            device: self,
            address: allocation.address(),
            allocation: Some(allocation),
            len,
            marker: PhantomData,
        })
    }

    fn scratch_bytes(&self, bytes: usize) -> Result<Allocation> {
        // A captured graph gets memory of its own, as it may run beside this device's later work.
        let idle = if self.is_captured()? { None } else { self.0.scratch.take(bytes) };
        let mut allocation = idle.map_or_else(|| self.allocate(bytes), Ok)?;
        self.poison(&mut allocation, bytes);
        Ok(allocation)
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
        if let Some(allocation) = self.allocation.take().filter(|allocation| !allocation.is_shared()) {
            self.device.0.scratch.put(allocation);
        }
    }
}
