//! An array that lives on a device.

use std::fmt;
use std::ops::RangeBounds;

use bytemuck::Pod;

use super::foreign::Foreign;
use super::view::{View, ViewMut};
use crate::error::{Result, ensure};
use crate::runtime::allocation::{Allocation, Claim};
use crate::runtime::device::{Counter, Device};
use crate::sys::host_vec;

/// An array on a [`Device`], from [`Device::upload`] or [`Device::zeros`].
///
/// Operations take `&buffer`, `&mut buffer`, or a part from [`slice`](Self::slice) or
/// [`slice_mut`](Self::slice_mut). Dropping a buffer that queued work still uses is safe.
///
/// ```
/// let device = warpline::Device::best()?;
/// let mut buffer = device.upload(&[1, 2, 3, 4])?;
/// buffer.slice_mut(2..)?.upload(&[7, 8])?;
/// assert_eq!(buffer.download()?, [1, 2, 7, 8]);
/// # Ok::<(), warpline::Error>(())
/// ```
pub struct Buffer<T> {
    storage: Storage<T>,
    address: usize,
    len: usize,
    device: Device,
}

enum Storage<T> {
    Allocated(Allocation),
    /// The CPU works on a `Vec` where it is.
    Adopted {
        values: Vec<T>,
        _claim: Claim,
    },
    Foreign(Foreign),
}

impl Device {
    /// A buffer of `len` zeros. Fails if it does not fit.
    ///
    /// A device holds no type without bytes:
    ///
    /// ```compile_fail,E0080
    /// warpline::Device::cpu().zeros::<()>(4);
    /// ```
    pub fn zeros<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let mut buffer = self.uninit(len)?;
        if !self.is_cpu() {
            buffer.view_mut().fill_zero()?;
        }
        Ok(buffer)
    }

    /// A buffer for an operation that writes all of it.
    pub(crate) fn uninit<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        if self.is_cpu() {
            self.count(Counter::Allocations);
            let claim = self.claim(self.bytes_for::<T>(len)?)?;
            return Ok(self.wrap(host_vec(len)?, claim));
        }
        let mut allocation = self.allocate(self.bytes_for::<T>(len)?)?;
        self.poison(&mut allocation, usize::MAX);
        Ok(Buffer {
            address: allocation.address(),
            storage: Storage::Allocated(allocation),
            len,
            device: self.clone(),
        })
    }

    /// Uploads a copy of `values`.
    pub(crate) fn buffer_from<T: Pod>(&self, values: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.uninit(values.len())?;
        buffer.view_mut().upload(values)?;
        Ok(buffer)
    }

    /// Uploads `values`, which on the CPU takes no copy.
    pub(crate) fn adopt<T: Pod>(&self, values: Vec<T>) -> Result<Buffer<T>> {
        if !self.is_cpu() {
            return self.buffer_from(&values);
        }
        self.start_upload(size_of_val(&values[..]))?;
        let claim = self.claim(self.bytes_for::<T>(values.len())?)?;
        Ok(self.wrap(values, claim))
    }

    fn wrap<T>(&self, mut values: Vec<T>, claim: Claim) -> Buffer<T> {
        let (address, len) = (values.as_mut_ptr().expose_provenance(), values.len());
        Buffer { storage: Storage::Adopted { values, _claim: claim }, address, len, device: self.clone() }
    }
}

impl<T: Pod> Buffer<T> {
    /// Takes over memory that something else allocated, without a copy. On a GPU, `address` is a `CUdeviceptr`.
    ///
    /// Dropping the buffer waits for the device's queued work, and then drops `owner`. If that wait fails, the
    /// work may still be running, so `owner` is leaked. The memory does not count against the device's
    /// [limit](Device::set_memory_limit), and [`into_host`](Self::into_host) always copies it.
    ///
    /// Fails, and drops `owner`, if `address` is null or not aligned for `T` while there are elements.
    ///
    /// # Safety
    /// `len` initialised elements of `device`'s memory lie at `address`, and stay allocated until `owner` is
    /// dropped. Work that was queued on other streams is done with them, or the device's stream waits for it.
    /// From now on nothing else writes them, and nothing else reads them while they are written through the buffer.
    ///
    /// ```
    /// let device = warpline::Device::cpu();
    /// let mut owner = vec![1_u32, 2, 3];
    /// let address = owner.as_mut_ptr().expose_provenance();
    /// // SAFETY: the CPU's memory is the host's, and only the buffer can reach the vector.
    /// let buffer = unsafe { warpline::Buffer::<u32>::from_raw_parts(&device, address, 3, owner) }?;
    /// assert_eq!(device.reduce(&buffer, warpline::Sum)?, 6);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub unsafe fn from_raw_parts(
        device: &Device,
        address: usize,
        len: usize,
        owner: impl Send + 'static,
    ) -> Result<Self> {
        // Other libraries give an empty array any address, but a host slice needs an aligned one.
        let address = if device.bytes_for::<T>(len)? == 0 { align_of::<T>() } else { address };
        ensure!(
            address != 0 && address.is_multiple_of(align_of::<T>()),
            "elements of {} cannot lie at {address:#x}; the address must be a multiple of {}, and not 0",
            std::any::type_name::<T>(),
            align_of::<T>()
        );
        let storage = Storage::Foreign(Foreign::new(Box::new(owner), device.cuda()));
        Ok(Self { storage, address, len, device: device.clone() })
    }

    /// Whether something else may still reach the memory: whoever allocated it, or a captured graph.
    pub(crate) fn is_foreign(&self) -> bool {
        match &self.storage {
            Storage::Allocated(allocation) => allocation.is_shared(),
            Storage::Adopted { .. } => false,
            Storage::Foreign(_) => true,
        }
    }

    /// Forgets the elements from `len` on. Their memory stays allocated.
    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
        if let Storage::Adopted { values, .. } = &mut self.storage {
            values.truncate(len);
        }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The device that holds the buffer.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The whole buffer, to read.
    pub fn view(&self) -> View<'_, T> {
        // SAFETY: the storage holds `len` elements, and is borrowed for as long as the view.
        unsafe { View::from_raw_parts(&self.device, self.address, self.len) }
    }

    /// The whole buffer, to write.
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        // SAFETY: as above, and the borrow is exclusive.
        unsafe { ViewMut::from_raw_parts(&self.device, self.address, self.len) }
    }

    /// A part, to read. Fails if the range is outside the buffer.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
        self.view().slice(range)
    }

    /// A part, to write. Fails if the range is outside the buffer.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        self.view_mut().slice(range)
    }

    /// Waits for queued work, and copies the elements to the host.
    pub fn download(&self) -> Result<Vec<T>> {
        self.view().download()
    }

    /// [`download`](Self::download), which on the CPU takes no copy.
    pub fn into_host(self) -> Result<Vec<T>> {
        match self.storage {
            Storage::Allocated(_) | Storage::Foreign(_) => self.download(),
            Storage::Adopted { values, .. } => {
                self.device.start_download(size_of_val(&values[..]))?;
                self.device.wait().map(|()| values)
            }
        }
    }

    /// Hands the buffer to another device, after the work queued on it so far.
    ///
    /// Between streams of one GPU this copies nothing and does not wait while the old device lives
    /// on, and a fault in that work stays with that device. Otherwise the elements go through the host,
    /// and a [foreign owner](Self::from_raw_parts) is dropped. After an error the buffer is where it was.
    ///
    /// ```
    /// let first = warpline::Device::best()?;
    /// let second = first.new_stream()?;
    /// let mut values = first.upload(&[1_u32, 2, 3])?;
    /// assert!(second.reduce(&values, warpline::Sum).is_err());
    ///
    /// values.move_to(&second)?;
    /// assert_eq!(second.reduce(&values, warpline::Sum)?, 6);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn move_to(&mut self, device: &Device) -> Result<()> {
        [&self.device, device]
            .iter()
            .try_for_each(|end| end.check_outside_graph("a move between devices"))?;
        match (&mut self.storage, self.device.cuda(), device.cuda()) {
            (Storage::Allocated(allocation), Some(from), Some(to))
                if from.context().index == to.context().index =>
            {
                allocation.move_to(to, device.claim(allocation.bytes())?)?;
                self.device = device.clone();
            }
            (Storage::Foreign(foreign), Some(from), Some(to))
                if from.context().index == to.context().index =>
            {
                foreign.move_to(to)?;
                self.device = device.clone();
            }
            _ => *self = device.adopt(self.download()?)?,
        }
        Ok(())
    }
}

impl<'a, T: Pod> From<&'a Buffer<T>> for View<'a, T> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        buffer.view()
    }
}

impl<'a, T: Pod> From<&'a mut Buffer<T>> for ViewMut<'a, T> {
    fn from(buffer: &'a mut Buffer<T>) -> Self {
        buffer.view_mut()
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Buffer<{}>({} on {})", std::any::type_name::<T>(), self.len, self.device)
    }
}
