//! cust's streams and buffers.
//!
//! These are `unsafe` because cust ties a buffer to no stream and lets its slices alias.

use bytemuck::Pod;
use cust::memory::{DeviceCopy, DeviceSlice};
use cust::stream::Stream;

use crate::error::{Result, ensure};
use crate::runtime::{Device, View, ViewMut};

impl Device {
    /// A device that queues its work on a cust stream. Fails unless that is of a primary context,
    /// as those from `cust::quick_init` and `Context::new` are.
    ///
    /// # Safety
    /// `stream` outlives the device, its clones and its buffers.
    pub unsafe fn from_cust(stream: &Stream) -> Result<Self> {
        // SAFETY: passed on to the caller.
        unsafe { Self::from_raw_stream(stream.as_inner().cast()) }
    }
}

fn address_on<T: DeviceCopy>(device: &Device, slice: &DeviceSlice<T>) -> Result<usize> {
    ensure!(device.cuda().is_some(), "a cust buffer is GPU memory, but the device is the {device}");
    Ok(slice.as_device_ptr().as_raw() as usize)
}

impl<'a, T: Pod + DeviceCopy> View<'a, T> {
    /// Borrows a cust buffer or slice. Fails unless `device` is a GPU.
    ///
    /// # Safety
    /// The slice is on that GPU. It stays allocated, and nothing writes it, until the work queued
    /// on the view has finished.
    pub unsafe fn from_cust(device: &'a Device, slice: &'a DeviceSlice<T>) -> Result<Self> {
        // SAFETY: passed on to the caller.
        Ok(unsafe { Self::from_raw_parts(device, address_on(device, slice)?, slice.len()) })
    }
}

impl<'a, T: Pod + DeviceCopy> ViewMut<'a, T> {
    /// Borrows a cust buffer or slice for writing. Fails unless `device` is a GPU.
    ///
    /// # Safety
    /// As for [`View::from_cust`], and nothing else reads the slice either.
    pub unsafe fn from_cust(device: &'a Device, slice: &'a mut DeviceSlice<T>) -> Result<Self> {
        // SAFETY: passed on to the caller.
        Ok(unsafe { Self::from_raw_parts(device, address_on(device, slice)?, slice.len()) })
    }
}
