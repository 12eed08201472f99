//! Host memory that a GPU reads and writes by itself.

use std::fmt;
use std::sync::Mutex;

use bytemuck::Pod;

use super::view::{View, ViewMut};
use crate::error::{Error, Result, ensure};
use crate::runtime::cuda;
use crate::runtime::device::Device;
use crate::runtime::pitched::Pitched;
use crate::sys::{host_vec, lock};

/// An array in page-locked host memory, from [`Device::pinned_zeros`].
///
/// Transfers to and from it are queued like any operation. They return at once and take no host
/// thread, so the host can fill one buffer while another is on its way. On the CPU and the emulator
/// it is ordinary memory. Dropping it waits for its transfers.
///
/// ```
/// use warpline::{Device, Sum};
///
/// let device = Device::best()?;
/// let mut pinned = [device.pinned_zeros::<u32>(1000)?, device.pinned_zeros(1000)?];
/// let (mut chunk, mut sums) = (device.zeros(1000)?, device.zeros(4)?);
/// for i in 0..4 {
///     // This waits only for the upload before the last one.
///     pinned[i % 2].values_mut()?.fill(i as u32);
///     chunk.view_mut().queue_upload(&pinned[i % 2])?;
///     device.reduce_into(&chunk, Sum, sums.slice_mut(i..=i)?)?;
/// }
/// assert_eq!(sums.download()?, [0, 1000, 2000, 3000]);
/// # Ok::<(), warpline::Error>(())
/// ```
///
/// The elements cannot be borrowed across a transfer that changes them:
///
/// ```compile_fail,E0502
/// let device = warpline::Device::cpu();
/// let mut pinned = device.pinned_zeros::<u8>(4).unwrap();
/// let values = pinned.values().unwrap();
/// device.zeros(4).unwrap().view().queue_download(&mut pinned);
/// values[0];
/// ```
pub struct PinnedBuffer<T> {
    memory: HostMemory<T>,
    len: usize,
    device: Device,
}

enum HostMemory<T> {
    Plain(Vec<T>),
    Pinned {
        memory: cuda::Pinned,
        /// Marks the end of the last transfer. The lock keeps the marks in their transfers' order.
        transferred: Mutex<cuda::Event>,
    },
}

impl Device {
    /// A host buffer of `len` zeros for this device's transfers. Fails if the host cannot pin that much.
    ///
    /// Pinning is slower than a transfer, so reuse the buffer. See [`PinnedBuffer`] for an example.
    pub fn pinned_zeros<T: Pod>(&self, len: usize) -> Result<PinnedBuffer<T>> {
        let bytes = self.bytes_for::<T>(len)?;
        let memory = match self.cuda().map(|stream| stream.context()) {
            Some(context) => HostMemory::Pinned {
                memory: cuda::Pinned::zeros(context, bytes)?,
                transferred: Mutex::new(cuda::Event::new(context)?),
            },
            None => HostMemory::Plain(host_vec(len)?),
        };
        Ok(PinnedBuffer { memory, len, device: self.clone() })
    }

    /// A buffer of unspecified bytes, whose memory is kept for reuse. It is pageable if the host cannot pin that much.
    pub(crate) fn pinned_scratch(&self, len: usize) -> Result<PinnedBuffer<u8>> {
        let pinned =
            self.cuda().map(|stream| (stream.context(), cuda::Pinned::reused(stream.context(), len)));
        let memory = match pinned {
            None | Some((_, Err(Error::OutOfMemory { .. }))) => HostMemory::Plain(host_vec(len)?),
            Some((context, memory)) => {
                HostMemory::Pinned { memory: memory?, transferred: Mutex::new(cuda::Event::new(context)?) }
            }
        };
        Ok(PinnedBuffer { memory, len, device: self.clone() })
    }
}

impl<T: Pod> PinnedBuffer<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The device whose transfers may use the buffer.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Waits for the buffer's transfers, and lends the elements. Fails on a fault in the work before those.
    pub fn values(&self) -> Result<&[T]> {
        self.wait()?;
        Ok(match &self.memory {
            HostMemory::Plain(values) => values,
            // SAFETY: the memory is aligned and initialised. No download is pending, and the next one
            // needs the buffer exclusively.
            HostMemory::Pinned { memory, .. } => unsafe {
                std::slice::from_raw_parts(memory.pointer().cast(), self.len)
            },
        })
    }

    /// [`values`](Self::values), for changing them.
    pub fn values_mut(&mut self) -> Result<&mut [T]> {
        self.wait()?;
        Ok(match &mut self.memory {
            HostMemory::Plain(values) => values,
            // SAFETY: as above, and no upload is pending either.
            HostMemory::Pinned { memory, .. } => unsafe {
                std::slice::from_raw_parts_mut(memory.pointer().cast(), self.len)
            },
        })
    }

    fn wait(&self) -> Result<()> {
        self.memory.wait()?;
        self.device.take_fault()
    }

    fn check_fits(&self, view: View<T>) -> Result<()> {
        view.device().check_owns(&self.device, "the pinned buffer")?;
        ensure!(view.len() <= self.len, "{} elements do not fit a pinned buffer of {}", view.len(), self.len);
        Ok(())
    }

    /// # Safety
    /// The buffer is pinned and `view` fits it. The caller holds whichever is written exclusively.
    unsafe fn queue_transfer(&self, view: View<T>, direction: cuda::Direction) -> Result<()> {
        let (HostMemory::Pinned { memory, transferred }, Some(stream)) = (&self.memory, self.device.cuda())
        else {
            unreachable!("a GPU's host buffers are pinned")
        };
        let rows = Pitched::flat(view.address(), view.bytes().len());
        // SAFETY: every later use of the memory, and its drop, waits for the mark.
        unsafe { stream.queue_transfer(memory.pointer(), rows, direction, &lock(transferred)) }
    }
}

impl<T> HostMemory<T> {
    fn wait(&self) -> Result<()> {
        match self {
            Self::Plain(_) => Ok(()),
            Self::Pinned { transferred, .. } => lock(transferred).synchronize(),
        }
    }
}

impl<T> Drop for HostMemory<T> {
    fn drop(&mut self) {
        // A wait that fails does not show that the transfers have ended, so the memory must stay.
        if self.wait().is_err()
            && let Self::Pinned { memory, .. } = self
        {
            memory.leak();
        }
    }
}

impl<T: Pod> ViewMut<'_, T> {
    /// Queues replacing the elements with the first ones of `source`, and does not wait.
    ///
    /// Fails if `source` is shorter, or another device's. See [`PinnedBuffer`] for an example.
    pub fn queue_upload(&mut self, source: &PinnedBuffer<T>) -> Result<()> {
        source.check_fits(self.view())?;
        if let HostMemory::Plain(values) = &source.memory {
            return self.upload(&values[..self.len()]);
        }
        self.device().start_upload(self.view().bytes().len())?;
        // SAFETY: the view fits, and we hold it exclusively.
        unsafe { source.queue_transfer(self.view(), cuda::Direction::ToDevice) }
    }
}

impl<T: Pod> View<'_, T> {
    /// Queues copying the elements to the start of `target`, and does not wait.
    ///
    /// Fails if `target` is shorter, or another device's.
    ///
    /// ```
    /// let device = warpline::Device::best()?;
    /// let mut pinned = device.pinned_zeros(4)?;
    /// device.upload(&[1, 2, 3])?.view().queue_download(&mut pinned)?;
    /// assert_eq!(pinned.values()?, [1, 2, 3, 0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn queue_download(self, target: &mut PinnedBuffer<T>) -> Result<()> {
        target.check_fits(self)?;
        self.device().start_download(self.bytes().len())?;
        if let HostMemory::Plain(values) = &mut target.memory {
            values[..self.len()].copy_from_slice(self.host());
            return Ok(());
        }
        // SAFETY: the view fits, and we hold the buffer exclusively.
        unsafe { target.queue_transfer(self, cuda::Direction::ToHost) }
    }
}

impl<T> fmt::Debug for PinnedBuffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "PinnedBuffer<{}>({} for {})", std::any::type_name::<T>(), self.len, self.device)
    }
}
