//! cudarc's streams and slices.

use std::sync::Arc;

use bytemuck::Pod;
use cudarc::driver::{CudaSlice, CudaStream, DevicePtr, DevicePtrMut, SyncOnDrop};

use crate::error::{Error, Result, ensure};
use crate::runtime::{Device, View, ViewMut, cuda};

impl Device {
    /// A device that queues its work on a cudarc stream. Fails unless that is of a primary context.
    ///
    /// As cudarc's own calls do, this leaves the stream's context current on the thread. If cudarc captures the
    /// device's work into a CUDA graph, the buffers and layouts of that work must outlive the graph's launches.
    ///
    /// ```no_run
    /// let stream = cudarc::driver::CudaContext::new(0)?.new_stream()?;
    /// let (from, mut to) = (stream.clone_htod(&[1, 2, 3])?, stream.alloc_zeros::<i32>(3)?);
    /// let device = warpline::Device::from_cudarc(&stream)?;
    /// device.copy_into(&device.borrow_cudarc(&from)?, &mut device.borrow_cudarc_mut(&mut to)?)?;
    /// assert_eq!(stream.clone_dtoh(&to)?, [1, 2, 3]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_cudarc(stream: &Arc<CudaStream>) -> Result<Self> {
        // The default stream has no handle, and stands for that of the thread's current context.
        let bound = stream.context().bind_to_thread();
        ensure!(bound.is_ok(), "cudarc cannot use the stream's context: {bound:?}");
        // SAFETY: the clone keeps the stream alive.
        Self::on_stream(unsafe {
            cuda::Stream::borrow(stream.cu_stream().cast(), Box::new(Arc::clone(stream)))
        }?)
    }

    /// Borrows a cudarc slice for reading. Fails unless this device is on the slice's own stream.
    pub fn borrow_cudarc<'a, T: Pod>(&'a self, slice: &'a CudaSlice<T>) -> Result<CudarcRef<'a, T>> {
        let (address, _access) = slice.device_ptr(self.stream_of(slice)?);
        // SAFETY: the slice is borrowed, and is freed only after the work queued on its stream.
        let view = unsafe { View::from_raw_parts(self, address as usize, slice.len()) };
        Ok(CudarcRef { view, _queued: Queued(self), _access })
    }

    /// [`borrow_cudarc`](Self::borrow_cudarc) for writing.
    pub fn borrow_cudarc_mut<'a, T: Pod>(&'a self, slice: &'a mut CudaSlice<T>) -> Result<CudarcMut<'a, T>> {
        let (stream, len) = (self.stream_of(slice)?, slice.len());
        let (address, _access) = slice.device_ptr_mut(stream);
        // SAFETY: as above, and the borrow is exclusive.
        let view = unsafe { ViewMut::from_raw_parts(self, address as usize, len) };
        Ok(CudarcMut { view, _queued: Queued(self), _access })
    }

    /// cudarc frees a slice in the order of the slice's stream. If that is ours, our work comes first.
    fn stream_of<T>(&self, slice: &CudaSlice<T>) -> Result<&CudaStream> {
        let ours = self.cuda().and_then(|stream| stream.owner::<Arc<CudaStream>>());
        let is_same = |ours: &&Arc<CudaStream>| {
            let theirs = slice.stream();
            ours.cu_stream() == theirs.cu_stream() && ours.context().cu_ctx() == theirs.context().cu_ctx()
        };
        let ours = ours.filter(is_same).ok_or_else(|| {
            Error::invalid(
                "the slice belongs to another stream than this device's: use `Device::from_cudarc`",
            )
        })?;
        // A borrow in a graph's steps may be forgotten there, and the slice freed. So no step may wait for its drop.
        self.cuda().map_or(Ok(()), |stream| stream.end_holds()).map(|()| &**ours)
    }
}

/// A cudarc slice, borrowed for reading by [`Device::borrow_cudarc`]. Operations take a reference to it.
///
/// Its drop tells cudarc of the work queued on it, so that cudarc's other streams wait for that.
#[derive(Debug)]
pub struct CudarcRef<'a, T> {
    view: View<'a, T>,
    _queued: Queued<'a>,
    _access: SyncOnDrop<'a>,
}

/// [`CudarcRef`] for writing, from [`Device::borrow_cudarc_mut`].
#[derive(Debug)]
pub struct CudarcMut<'a, T> {
    view: ViewMut<'a, T>,
    _queued: Queued<'a>,
    _access: SyncOnDrop<'a>,
}

/// On drop, queues the steps that a graph holds back, which must reach the stream before cudarc uses the slice again.
#[derive(Debug)]
struct Queued<'a>(&'a Device);

impl Drop for Queued<'_> {
    fn drop(&mut self) {
        // If a step cannot be queued, the replay reports that.
        let _ = self.0.cuda().map(|stream| stream.hand_back());
    }
}

impl<T: Pod> CudarcRef<'_, T> {
    /// The elements, to read.
    pub fn view(&self) -> View<'_, T> {
        self.view
    }
}

impl<T: Pod> CudarcMut<'_, T> {
    /// The elements, to read.
    pub fn view(&self) -> View<'_, T> {
        self.view.view()
    }

    /// The elements, to write.
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        self.view.view_mut()
    }
}

impl<'a, T: Pod> From<&'a CudarcRef<'_, T>> for View<'a, T> {
    fn from(slice: &'a CudarcRef<'_, T>) -> Self {
        slice.view()
    }
}

impl<'a, T: Pod> From<&'a CudarcMut<'_, T>> for View<'a, T> {
    fn from(slice: &'a CudarcMut<'_, T>) -> Self {
        slice.view()
    }
}

impl<'a, T: Pod> From<&'a mut CudarcMut<'_, T>> for ViewMut<'a, T> {
    fn from(slice: &'a mut CudarcMut<'_, T>) -> Self {
        slice.view_mut()
    }
}
