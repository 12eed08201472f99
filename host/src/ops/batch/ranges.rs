//! The batched copy.

use bytemuck::{Pod, Zeroable};
use warpline_device::kernels::batch::Range;

use super::{cpu, plan};
use crate::error::{Error, Result};
use crate::runtime::{Device, View, ViewMut};

/// One copy of a batch, counted in elements. A kernel can write it as a `[usize; 3]`, in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct CopyRange {
    /// Where it starts in the source.
    pub source: usize,
    /// Where it starts in the destination.
    pub destination: usize,
    /// The number of elements.
    pub len: usize,
}

impl Device {
    /// Copies any number of ranges, of any mix of sizes, and leaves the rest of `destination` as it is.
    ///
    /// Fails, before anything is copied, if a range lies outside a buffer or two destinations
    /// overlap. That check is one pass if the destinations ascend, and a sort otherwise. Sources may overlap.
    ///
    /// ```
    /// use warpline::{CopyRange, Device};
    ///
    /// let device = Device::best()?;
    /// let (words, mut text) = (device.upload(b"linewarp")?, device.upload(b"..........")?);
    /// let ranges = [
    ///     CopyRange { source: 4, destination: 1, len: 4 },
    ///     CopyRange { source: 0, destination: 5, len: 4 },
    /// ];
    /// device.copy_ranges_into(&words, &ranges, &mut text)?;
    /// assert_eq!(text.download()?, b".warpline.");
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn copy_ranges_into<'a, T: Pod>(
        &self,
        source: impl Into<View<'a, T>>,
        ranges: &[CopyRange],
        destination: impl Into<ViewMut<'a, T>>,
    ) -> Result<()> {
        let (source, destination) = (source.into(), destination.into());
        self.check_owns(source.device(), "the source")?;
        self.check_owns(destination.device(), "the destination")?;
        let list: &[Range] = bytemuck::cast_slice(ranges);
        let survey = cpu::survey(list, source.len(), destination.len());
        if let Some(position) = survey.outside {
            return Err(outside(position, ranges[position], source.len(), destination.len()));
        }
        if !survey.ascending
            && let Some((first, second)) = cpu::overlap(list)
        {
            let span = |position: usize| {
                ranges[position].destination..ranges[position].destination + ranges[position].len
            };
            return Err(Error::invalid(format_args!(
                "ranges {first} and {second} overlap in the destination: {:?} and {:?}",
                span(first),
                span(second)
            )));
        }
        if self.is_cpu() {
            cpu::ranges(source.bytes().host(), list, survey, size_of::<T>(), destination.bytes().host());
            return Ok(());
        }
        let mut on_device = self.scratch(list.len())?;
        on_device.view_mut().upload(list)?;
        plan::ranges(self, source, on_device.view(), destination)
    }

    /// [`copy_ranges_into`](Self::copy_ranges_into) with ranges that are on the device, so that nothing is transferred.
    ///
    /// A range that lies outside a buffer is skipped whole, and the next download or
    /// [`wait`](Self::wait) fails with its position. Overlap is not detected: a byte that several
    /// ranges write gets its value from one of them, which may differ from byte to byte and from run to run.
    ///
    /// ```
    /// use warpline::{CopyRange, Device};
    ///
    /// let device = Device::best()?;
    /// let (values, mut picked) = (device.upload(&[1.0, 2.0, 3.0, 4.0])?, device.zeros(3)?);
    /// let ranges = device.upload(&[CopyRange { source: 2, destination: 0, len: 2 }])?;
    /// device.copy_device_ranges_into(&values, &ranges, &mut picked)?;
    /// assert_eq!(picked.download()?, [3.0, 4.0, 0.0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn copy_device_ranges_into<'a, T: Pod>(
        &self,
        source: impl Into<View<'a, T>>,
        ranges: impl Into<View<'a, CopyRange>>,
        destination: impl Into<ViewMut<'a, T>>,
    ) -> Result<()> {
        let (source, ranges, destination) =
            (source.into(), ranges.into().cast::<Range>()?, destination.into());
        self.check_owns(source.device(), "the source")?;
        self.check_owns(ranges.device(), "the list of ranges")?;
        self.check_owns(destination.device(), "the destination")?;
        if !self.is_cpu() {
            return plan::ranges(self, source, ranges, destination);
        }
        let survey = cpu::survey(ranges.host(), source.len(), destination.len());
        cpu::ranges(source.bytes().host(), ranges.host(), survey, size_of::<T>(), destination.bytes().host());
        if let Some(position) = survey.outside {
            self.defer_fault(plan::BAD_RANGE, position);
        }
        Ok(())
    }
}

fn outside(position: usize, range: CopyRange, source: usize, destination: usize) -> Error {
    let (side, start, room) = match range.source.checked_add(range.len) {
        Some(end) if end <= source => ("destination", range.destination, destination),
        _ => ("source", range.source, source),
    };
    let end = start as u128 + range.len as u128;
    Error::invalid(format_args!(
        "range {position} covers {start}..{end} of the {side}, which has {room} elements"
    ))
}
