//! Borrowed parts of device memory.

use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};

use bytemuck::Pod;
use warpline_device::{Slice, SliceMut};

use crate::error::{Result, ensure};
use crate::runtime::device::Device;
use crate::sys::host_vec;

/// Elements on a device, borrowed for reading: the `&[T]` of a [`Buffer`](crate::Buffer).
///
/// It cannot outlive its buffer:
///
/// ```compile_fail,E0505
/// let buffer = warpline::Device::cpu().zeros::<u8>(4).unwrap();
/// let view = buffer.view();
/// drop(buffer);
/// view.download();
/// ```
#[derive(Clone, Copy, Debug)]
pub struct View<'a, T> {
    device: &'a Device,
    address: usize,
    len: usize,
    marker: PhantomData<&'a [T]>,
}

/// Elements on a device, borrowed for writing: the `&mut [T]` of a [`Buffer`](crate::Buffer).
///
/// Operations take `&mut view` too, which leaves the view usable. Passing `view` itself gives it up:
///
/// ```compile_fail,E0382
/// let device = warpline::Device::cpu();
/// let mut buffer = device.zeros::<u8>(4).unwrap();
/// let view = buffer.view_mut();
/// let (left, right) = view.split_at(2).unwrap();
/// device.copy_into(left.view(), view);
/// ```
#[derive(Debug)]
pub struct ViewMut<'a, T> {
    view: View<'a, T>,
    marker: PhantomData<&'a mut [T]>,
}

impl<'a, T: Pod> View<'a, T> {
    /// Borrows memory that something else allocated. On a GPU, `address` is a `CUdeviceptr`.
    ///
    /// # Safety
    /// `len` aligned elements of `device`'s memory lie at `address`. They stay allocated, and
    /// nothing writes them, for `'a` and until the work queued on the view has finished.
    pub unsafe fn from_raw_parts(device: &'a Device, address: usize, len: usize) -> Self {
        const { assert!(size_of::<T>() > 0, "a device cannot hold this type") };
        Self { device, address, len, marker: PhantomData }
    }

    /// The number of elements.
    pub fn len(self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// The device that holds the elements.
    pub fn device(self) -> &'a Device {
        self.device
    }

    /// The address of the first element. On a GPU, this is a `CUdeviceptr`.
    pub fn address(self) -> usize {
        self.address
    }

    /// A part. Fails if the range is outside the view.
    pub fn slice(self, range: impl RangeBounds<usize>) -> Result<Self> {
        let Range { start, end } =
            within(range.start_bound().cloned(), range.end_bound().cloned(), self.len)?;
        Ok(Self { address: self.address + start * size_of::<T>(), len: end - start, ..self })
    }

    /// The same bytes as another type. Fails if their number or address does not suit it.
    ///
    /// ```
    /// let words = warpline::Device::best()?.upload(&[0x0403_0201_u32])?;
    /// assert_eq!(words.view().cast::<u8>()?.download()?, [1, 2, 3, 4]);
    /// assert!(words.view().cast::<u64>().is_err());
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn cast<U: Pod>(self) -> Result<View<'a, U>> {
        let bytes = self.len * size_of::<T>();
        let address = if bytes == 0 { align_of::<U>() } else { self.address };
        ensure!(
            bytes.is_multiple_of(size_of::<U>()) && address.is_multiple_of(align_of::<U>()),
            "{bytes} bytes at {address:#x} are not whole, aligned elements of {}",
            std::any::type_name::<U>()
        );
        // SAFETY: these are the same bytes, aligned, and any bytes are a valid `U`.
        Ok(unsafe { View::from_raw_parts(self.device, address, bytes / size_of::<U>()) })
    }

    /// Waits for queued work, and copies the elements to the host.
    pub fn download(self) -> Result<Vec<T>> {
        let mut values = host_vec(self.len)?;
        self.download_into(&mut values).map(|()| values)
    }

    /// [`download`](Self::download) into a slice of the same length.
    pub fn download_into(self, values: &mut [T]) -> Result<()> {
        ensure!(values.len() == self.len, "cannot download {} elements into {}", self.len, values.len());
        let bytes = self.bytes();
        bytes.download_rows(bytemuck::cast_slice_mut(values), bytes.len, bytes.len)
    }

    pub(crate) fn bytes(self) -> View<'a, u8> {
        View {
            device: self.device,
            address: self.address,
            len: self.len * size_of::<T>(),
            marker: PhantomData,
        }
    }

    /// The elements of the CPU or the emulator.
    pub(crate) fn host(self) -> &'a [T] {
        assert!(self.device.cuda().is_none(), "a GPU's memory is not the host's");
        // SAFETY: these devices' memory is initialised host memory, and their work is never pending.
        unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(self.address), self.len) }
    }

    /// Lends host values to the CPU, which works on them where they are.
    pub(crate) fn on_cpu(device: &'a Device, values: &'a [T]) -> Self {
        assert!(device.is_cpu());
        // SAFETY: the CPU's memory is the host's, its work is never pending, and the values are borrowed.
        unsafe { Self::from_raw_parts(device, values.as_ptr().expose_provenance(), values.len()) }
    }

    /// The view as a kernel parameter, or a slice of no elements in place of a missing view.
    pub(crate) fn param_or_empty(view: Option<Self>) -> Slice<T> {
        // SAFETY: an empty slice reaches no memory.
        view.map_or(unsafe { Slice::from_raw_parts(align_of::<T>(), 0) }, Self::param)
    }

    /// The view as a kernel parameter.
    pub(crate) fn param(self) -> Slice<T> {
        // SAFETY: the view is valid, and whoever launches with the span holds the borrow.
        unsafe { Slice::from_raw_parts(self.address, self.len) }
    }
}

impl<'a, T: Pod> ViewMut<'a, T> {
    /// Borrows memory that something else allocated. On a GPU, `address` is a `CUdeviceptr`.
    ///
    /// # Safety
    /// As for [`View::from_raw_parts`], and nothing else reads the elements either.
    pub unsafe fn from_raw_parts(device: &'a Device, address: usize, len: usize) -> Self {
        // SAFETY: passed on to the caller.
        Self::exclusive(unsafe { View::from_raw_parts(device, address, len) })
    }

    /// `view` must be, or be a part of, a `ViewMut` that is given up for it.
    fn exclusive(view: View<'a, T>) -> Self {
        Self { view, marker: PhantomData }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.view.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.view.is_empty()
    }

    /// The device that holds the elements.
    pub fn device(&self) -> &'a Device {
        self.view.device
    }

    /// The same elements, to read.
    pub fn view(&self) -> View<'_, T> {
        self.view
    }

    /// The same elements for a shorter time, after which this view is usable again.
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut::exclusive(self.view)
    }

    /// A part. Fails if the range is outside the view.
    pub fn slice(self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.view.slice(range).map(Self::exclusive)
    }

    /// The elements before `middle`, and the rest. Fails if `middle` is past the end.
    pub fn split_at(self, middle: usize) -> Result<(Self, Self)> {
        Ok((Self::exclusive(self.view.slice(..middle)?), Self::exclusive(self.view.slice(middle..)?)))
    }

    /// The same bytes as another type. Fails if their number or address does not suit it.
    pub fn cast<U: Pod>(self) -> Result<ViewMut<'a, U>> {
        self.view.cast().map(ViewMut::exclusive)
    }

    /// Replaces the elements with as many from the host. `values` is free again on return.
    pub fn upload(&mut self, values: &[T]) -> Result<()> {
        let len = self.len();
        ensure!(values.len() == len, "cannot upload {} elements into {len}", values.len());
        self.view_mut().bytes().upload_rows(
            bytemuck::cast_slice(values),
            size_of_val(values),
            size_of_val(values),
        )
    }

    /// Queues setting every byte to 0.
    pub fn fill_zero(&mut self) -> Result<()> {
        let bytes = self.view.bytes();
        match self.device().cuda() {
            // SAFETY: we borrow these bytes exclusively.
            Some(stream) => unsafe { stream.zero(bytes.address, bytes.len) },
            None => {
                self.view_mut().bytes().host().fill(0);
                Ok(())
            }
        }
    }

    pub(crate) fn bytes(self) -> ViewMut<'a, u8> {
        ViewMut::exclusive(self.view.bytes())
    }

    /// The elements of the CPU or the emulator.
    pub(crate) fn host(self) -> &'a mut [T] {
        assert!(self.device().cuda().is_none(), "a GPU's memory is not the host's");
        // SAFETY: as for `View::host`, and the borrow is exclusive.
        unsafe {
            std::slice::from_raw_parts_mut(
                std::ptr::with_exposed_provenance_mut(self.view.address),
                self.len(),
            )
        }
    }

    /// The view as a kernel parameter.
    pub(crate) fn param(&self) -> SliceMut<T> {
        // SAFETY: the view is valid, and whoever launches with the span holds the borrow.
        unsafe { SliceMut::from_raw_parts(self.view.address, self.len()) }
    }
}

/// The range between two bounds, if it lies within `len` elements.
fn within(start: Bound<usize>, end: Bound<usize>, len: usize) -> Result<Range<usize>> {
    let start = match start {
        Bound::Included(start) => start,
        Bound::Excluded(start) => start.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match end {
        Bound::Included(end) => end.saturating_add(1),
        Bound::Excluded(end) => end,
        Bound::Unbounded => len,
    };
    ensure!(start <= end && end <= len, "the range {start}..{end} is outside a buffer of {len} elements");
    Ok(start..end)
}

impl<'a, T: Pod> From<&'a ViewMut<'_, T>> for View<'a, T> {
    fn from(view: &'a ViewMut<'_, T>) -> Self {
        view.view()
    }
}

impl<'a, T: Pod> From<&'a mut ViewMut<'_, T>> for ViewMut<'a, T> {
    fn from(view: &'a mut ViewMut<'_, T>) -> Self {
        view.view_mut()
    }
}
