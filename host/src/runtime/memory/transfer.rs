//! Moving bytes between the host and a device.

use std::io::Read;

use super::view::{View, ViewMut};
use crate::error::{Error, Result};
use crate::runtime::device::Counter;
use crate::runtime::pitched::Pitched;
use crate::sys::{copy, read_fully};

impl View<'_, u8> {
    /// Downloads rows of `width` bytes that start `pitch` bytes apart, into a `target` that has no gaps.
    /// The view ends with the last row.
    pub(crate) fn download_rows(self, target: &mut [u8], width: usize, pitch: usize) -> Result<()> {
        let (device, rows) = (self.device(), self.as_rows(target.len(), width, pitch));
        device.start_download(target.len())?;
        match device.cuda() {
            // SAFETY: we borrow the rows.
            Some(stream) => unsafe { stream.download(rows, target)? },
            None => copy::rows(self.host(), rows.pitch, target, rows.width, rows.width),
        }
        device.take_fault()
    }

    /// The view as rows that have `bytes` bytes together. Rows without gaps count as one.
    fn as_rows(self, bytes: usize, width: usize, pitch: usize) -> Pitched {
        if bytes == self.len() {
            return Pitched::flat(self.address(), bytes);
        }
        let rows = bytes / width;
        assert!(rows * width == bytes && (rows - 1) * pitch + width == self.len());
        Pitched { address: self.address(), width, pitch, rows }
    }
}

impl ViewMut<'_, u8> {
    /// The reverse of [`View::download_rows`]. The gaps between rows stay as they are.
    pub(crate) fn upload_rows(self, source: &[u8], width: usize, pitch: usize) -> Result<()> {
        let (device, rows) = (self.device(), self.view().as_rows(source.len(), width, pitch));
        device.start_upload(source.len())?;
        match device.cuda() {
            // SAFETY: we borrow the rows exclusively.
            Some(stream) => unsafe { stream.upload(source, rows)? },
            None => copy::rows(source, rows.width, self.host(), rows.pitch, rows.width),
        }
        Ok(())
    }

    /// Fills the view from `reader`, and returns the number of bytes, which is short only at its end.
    ///
    /// For a GPU the reader writes straight into pinned memory, while the bytes before are on their way.
    pub(crate) fn upload_from(&mut self, reader: &mut dyn Read) -> Result<usize> {
        let device = self.device();
        device.start_upload(0)?;
        let mut fill = |buffer: &mut [u8]| read_fully(reader, buffer).map_err(|cause| Error::Read { cause });
        let filled = match device.cuda() {
            // SAFETY: we borrow the bytes exclusively.
            Some(stream) => unsafe { stream.upload_with(self.view().address(), self.len(), &mut fill) },
            None => fill(self.view_mut().host()),
        };
        device.add(Counter::UploadedBytes, *filled.as_ref().unwrap_or(&0));
        filled
    }
}

#[cfg(feature = "cli")]
impl crate::runtime::device::Device {
    /// The platform's own copy, which benchmarks measure against: `cudaMemcpy`, or one `memcpy`.
    /// It is not part of the public API, and may change in any release.
    #[doc(hidden)]
    pub fn baseline_copy(&self, source: View<u8>, destination: ViewMut<u8>) -> Result<()> {
        self.check_owns(source.device(), "the source")?;
        self.check_owns(destination.device(), "the destination")?;
        crate::error::ensure!(source.len() == destination.len(), "the lengths differ");
        match self.cuda() {
            // SAFETY: we borrow both, and they have this length.
            Some(stream) => unsafe {
                stream.copy(source.address(), destination.view().address(), source.len())?
            },
            None => destination.host().copy_from_slice(source.host()),
        }
        Ok(())
    }
}
