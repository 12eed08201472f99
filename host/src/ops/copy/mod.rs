//! The element-wise copy. On the CPU it is the copy that transfers use.

mod plan;

use bytemuck::Pod;

use crate::error::{Result, ensure};
use crate::runtime::{Buffer, Device, View, ViewMut};
use crate::sys;

impl Device {
    /// Copies elements into a new buffer.
    ///
    /// ```
    /// let device = warpline::Device::best()?;
    /// let values = device.upload(&[1u16, 2, 3, 4])?;
    /// assert_eq!(device.copy(values.slice(1..)?)?.download()?, [2, 3, 4]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn copy<'a, T: Pod>(&self, source: impl Into<View<'a, T>>) -> Result<Buffer<T>> {
        let source = source.into();
        let mut destination = self.uninit(source.len())?;
        self.copy_into(source, &mut destination).map(|()| destination)
    }

    /// Copies elements over as many others. Either side may start at any address.
    ///
    /// ```
    /// let device = warpline::Device::best()?;
    /// let mut text = device.upload(b"abc...")?;
    /// let (front, back) = text.view_mut().split_at(3)?;
    /// device.copy_into(&front, back)?;
    /// assert_eq!(text.download()?, b"abcabc");
    /// # Ok::<(), warpline::Error>(())
    /// ```
    ///
    /// The two cannot overlap:
    ///
    /// ```compile_fail,E0502
    /// let device = warpline::Device::cpu();
    /// let mut text = device.upload(b"abc...").unwrap();
    /// device.copy_into(text.slice(..4).unwrap(), text.slice_mut(2..).unwrap());
    /// ```
    pub fn copy_into<'a, T: Pod>(
        &self,
        source: impl Into<View<'a, T>>,
        destination: impl Into<ViewMut<'a, T>>,
    ) -> Result<()> {
        let (source, destination) = (source.into(), destination.into());
        self.check_owns(source.device(), "the source")?;
        self.check_owns(destination.device(), "the destination")?;
        ensure!(
            source.len() == destination.len(),
            "cannot copy {} elements over {}",
            source.len(),
            destination.len()
        );
        if self.is_cpu() {
            sys::copy::bytes(source.bytes().host(), destination.bytes().host());
            return Ok(());
        }
        plan::bytes(self, source.bytes(), destination.bytes())
    }
}
