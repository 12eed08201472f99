//! cudarc's streams and slices.

use std::sync::Arc;

use bytemuck::Pod;
use cudarc::driver::{CudaSlice, CudaStream, DevicePtr, DevicePtrMut};

use crate::backend::{Device, View, ViewMut, cuda};
use crate::error::{Result, ensure};

impl Device {
    /// A device that queues its work on a cudarc stream. Fails unless that is of a primary context.
    pub fn from_cudarc(stream: &Arc<CudaStream>) -> Result<Self> {
        // The default stream has no handle, and stands for that of the thread's current context.
        let bound = stream.context().bind_to_thread();
        ensure!(bound.is_ok(), "cudarc cannot use the stream's context: {bound:?}");
        // SAFETY: the clone keeps the stream alive.
        Self::on_stream(unsafe {
            cuda::Stream::borrow(stream.cu_stream().cast(), Box::new(Arc::clone(stream)))
        }?)
    }

    /// cudarc frees a slice in the order of the slice's stream. If that is ours, our work comes first.
    fn check_stream(&self, stream: &CudaStream) -> Result<()> {
        let is_ours = |ours: &Arc<cuda::Stream>| {
            ours.raw() == stream.cu_stream() && ours.context().is(stream.context().cu_ctx())
        };
        ensure!(
            self.cuda().is_some_and(is_ours),
            "the slice belongs to another stream than this device's: use `Device::from_cudarc`"
        );
        Ok(())
    }
}

impl<'a, T: Pod> View<'a, T> {
    /// Borrows a cudarc slice. Fails unless `device` is on the slice's own stream.
    ///
    /// Later work on that stream comes after warpline's. Before any on another stream, call [`Device::wait`].
    pub fn from_cudarc(device: &'a Device, slice: &'a CudaSlice<T>) -> Result<Self> {
        device.check_stream(slice.stream())?;
        let (address, _access) = slice.device_ptr(slice.stream());
        // SAFETY: the slice is borrowed, and is freed only after the work queued on its stream.
        Ok(unsafe { Self::from_raw_parts(device, address as usize, slice.len()) })
    }
}

impl<'a, T: Pod> ViewMut<'a, T> {
    /// Borrows a cudarc slice for writing, on the terms of [`View::from_cudarc`].
    pub fn from_cudarc(device: &'a Device, slice: &'a mut CudaSlice<T>) -> Result<Self> {
        let (stream, len) = (Arc::clone(slice.stream()), slice.len());
        device.check_stream(&stream)?;
        let (address, _access) = slice.device_ptr_mut(&stream);
        // SAFETY: the slice is borrowed exclusively, and is freed only after the work queued on its stream.
        Ok(unsafe { Self::from_raw_parts(device, address as usize, len) })
    }
}
