//! Moving bytes between the host and a device.

use std::io::{ErrorKind, Read};

use bytemuck::Pod;

use super::{MatrixView, MatrixViewMut, ViewMut};
use crate::backend::cpu;
use crate::backend::device::Count;
use crate::error::{Error, Result};

/// Rows of bytes in device memory. On the host they have no gaps.
#[derive(Clone, Copy, Debug)]
pub(in crate::backend) struct Rows {
    pub address: usize,
    pub width: usize,
    pub pitch: usize,
    pub count: usize,
}

impl Rows {
    fn of<T: Pod>(matrix: MatrixView<T>) -> Self {
        let address = matrix.cells().address();
        let (width, pitch) = (matrix.columns() * size_of::<T>(), matrix.pitch() * size_of::<T>());
        if width == pitch {
            return Self::single(address, width * matrix.rows());
        }
        Self { address, width, pitch, count: matrix.rows() }
    }

    pub fn single(address: usize, bytes: usize) -> Self {
        Self { address, width: bytes, pitch: bytes, count: 1 }
    }

    pub fn bytes(self) -> usize {
        self.width * self.count
    }
}

impl<T: Pod> MatrixViewMut<'_, T> {
    /// `values` holds exactly the matrix's cells.
    pub(super) fn upload_rows(&mut self, values: &[T]) -> Result<()> {
        let (device, rows, source) = (self.device(), Rows::of(self.view()), bytemuck::cast_slice(values));
        assert_eq!(source.len(), rows.bytes());
        device.count(Count::Upload);
        match device.cuda() {
            // SAFETY: we borrow the rows exclusively.
            Some(stream) => unsafe { stream.upload(source, rows)? },
            None => cpu::copy::rows(
                source,
                rows.width,
                self.view_mut().into_cells().bytes().host(),
                rows.pitch,
                rows.width,
            ),
        }
        Ok(())
    }
}

impl<T: Pod> MatrixView<'_, T> {
    /// `values` has room for exactly the matrix's cells.
    pub(super) fn download_rows(&self, values: &mut [T]) -> Result<()> {
        let (device, rows, target) = (self.device(), Rows::of(*self), bytemuck::cast_slice_mut(values));
        assert_eq!(target.len(), rows.bytes());
        device.count(Count::Download);
        match device.cuda() {
            // SAFETY: we borrow the rows.
            Some(stream) => unsafe { stream.download(rows, target)? },
            None => cpu::copy::rows(self.cells().bytes().host(), rows.pitch, target, rows.width, rows.width),
        }
        device.take_fault()
    }
}

impl ViewMut<'_, u8> {
    /// Fills the view from `reader`, and returns the number of bytes, which is short only at its end.
    ///
    /// For a GPU the reader writes straight into pinned memory, while the last piece is on its way.
    pub(crate) fn upload_from(&mut self, reader: &mut dyn Read) -> Result<usize> {
        let device = self.device();
        device.count(Count::Upload);
        let mut fill = |buffer: &mut [u8]| read_fully(reader, buffer).map_err(|cause| Error::Read { cause });
        match device.cuda() {
            // SAFETY: we borrow the bytes exclusively.
            Some(stream) => unsafe { stream.upload_with(self.view().address(), self.len(), &mut fill) },
            None => fill(self.view_mut().host()),
        }
    }
}

/// Fills `buffer`, and returns the number of bytes, which is short only at the end of `reader`.
pub(crate) fn read_fully(reader: &mut dyn Read, buffer: &mut [u8]) -> std::io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match reader.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(count) => filled = buffer.len().min(filled.saturating_add(count)),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}

#[cfg(feature = "cli")]
impl crate::Device {
    /// The platform's own copy, which benchmarks measure against: `cudaMemcpy`, or one `memcpy`.
    /// It is not part of the public API, and may change in any release.
    #[doc(hidden)]
    pub fn baseline_copy(&self, source: super::View<u8>, destination: ViewMut<u8>) -> Result<()> {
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
