//! Putting host data on a device.

use bytemuck::Pod;

use crate::error::Result;
use crate::runtime::{Buffer, Device, Sealed};

/// Host data that [`Device::upload`] takes.
pub trait Upload {
    /// The same data on a device.
    type Output;

    #[doc(hidden)]
    fn upload_to(self, device: &Device, _: Sealed) -> Result<Self::Output>;
}

impl Device {
    /// Puts host data on the device: a slice, array or `Vec` as a [`Buffer`], a [`Matrix`](crate::Matrix)
    /// as a [`DeviceMatrix`](crate::DeviceMatrix), and so on for each [`Upload`].
    ///
    /// The data has been read when this returns. Passed by value, it is not copied on the CPU.
    ///
    /// Fails if the data does not fit in the device's memory.
    ///
    /// ```
    /// let device = warpline::Device::best()?;
    /// assert_eq!(device.upload(vec![1.5, 2.5])?.download()?, [1.5, 2.5]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn upload<U: Upload>(&self, data: U) -> Result<U::Output> {
        data.upload_to(self, Sealed)
    }
}

macro_rules! slices {
    ($([$($generics:tt)*] $slice:ty;)*) => {$(
        impl<T: Pod, $($generics)*> Upload for $slice {
            type Output = Buffer<T>;

            fn upload_to(self, device: &Device, _: Sealed) -> Result<Buffer<T>> {
                device.buffer_from(self)
            }
        }
    )*};
}

slices! {
    [] &[T];
    [] &Vec<T>;
    [const N: usize] &[T; N];
}

impl<T: Pod> Upload for Vec<T> {
    type Output = Buffer<T>;

    fn upload_to(self, device: &Device, _: Sealed) -> Result<Buffer<T>> {
        device.adopt(self)
    }
}
