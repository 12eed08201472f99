//! Other libraries' arrays, borrowed through DLPack.

use std::ops::Range;

use dlpark::DlpackFlags;
use dlpark::ffi::{DLDataType, DLDeviceType};
use dlpark::python::{ImportedDlpack, from_dlpack};
use pyo3::exceptions::{PyBufferError, PyValueError};
use pyo3::prelude::*;
use warpline::{ArgMax, Device, DeviceKind, MatrixView, MatrixViewMut, Max, Pod, View, ViewMut};

use crate::error::{Result, invalid};

/// An array without gaps, from a capsule.
///
/// The Python half orders the stream after the array's producer, keeps the array alive until queued work has ended,
/// and has checked that all arrays of a call are on one device.
pub struct Tensor {
    pub dtype: DLDataType,
    pub shape: Vec<usize>,
    bytes: Range<usize>,
    is_on_gpu: bool,
    imported: ImportedDlpack,
}

impl FromPyObject<'_, '_> for Tensor {
    type Error = PyErr;

    fn extract(capsule: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let unusable = |error: dlpark::tensor::Error| PyBufferError::new_err(error.to_string());
        let imported = from_dlpack(capsule, None, None)?;
        let tensor = imported.validate().map_err(unusable)?;
        let shape: Vec<_> = tensor.shape().iter().map(|&len| len as usize).collect();
        // The stride of an axis with one element means nothing, and libraries put anything there.
        let mut step = 1;
        let fits = |(&len, &stride): (&i64, &i64)| {
            let expected = step;
            step *= len;
            len == 1 || stride == expected
        };
        let strides = tensor.strides().unwrap_or_default();
        if tensor.num_elements() > 0 && !tensor.shape().iter().zip(strides).rev().all(fits) {
            return Err(PyValueError::new_err("the array is strided; give a contiguous copy of it"));
        }
        let start = tensor.data_ptr().expose_provenance() + tensor.byte_offset() as usize;
        let is_on_gpu =
            [DLDeviceType::CUDA, DLDeviceType::CUDAMANAGED].contains(&tensor.device().device_type);
        Ok(Self {
            dtype: tensor.dtype(),
            shape,
            bytes: start..start + tensor.num_bytes(),
            is_on_gpu,
            imported,
        })
    }
}

impl Tensor {
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// Fails if an array that is to be written shares memory with one of the inputs.
    pub fn check_apart(&self, inputs: &[&Self]) -> Result<()> {
        let overlaps =
            |other: &&Self| self.bytes.start.max(other.bytes.start) < self.bytes.end.min(other.bytes.end);
        match inputs.iter().any(overlaps) {
            true => Err(invalid(
                "the array to be written shares memory with an input; give a copy of one of them",
            )),
            false => Ok(()),
        }
    }

    /// The address and the number of the array's bytes as elements of `T`.
    fn span<T>(&self, is_on_gpu: bool) -> Result<(usize, usize)> {
        let start = if self.bytes.is_empty() { align_of::<T>() } else { self.bytes.start };
        if self.is_on_gpu != is_on_gpu {
            return Err(invalid("the array is on another device than the operation; move it there"));
        }
        if !start.is_multiple_of(align_of::<T>()) || !self.bytes.len().is_multiple_of(size_of::<T>()) {
            return Err(invalid("the array is not aligned for its type; give a copy of it"));
        }
        Ok((start, self.bytes.len() / size_of::<T>()))
    }

    pub fn flags(&self) -> DlpackFlags {
        self.imported.flags()
    }

    fn check_writable(&self) -> Result<()> {
        match self.flags().contains(DlpackFlags::READ_ONLY) {
            true => Err(invalid("the array is read-only; give a copy of it")),
            false => Ok(()),
        }
    }

    pub fn view<'a, T: Pod>(&'a self, device: &'a Device) -> Result<View<'a, T>> {
        let (address, len) = self.span::<T>(device.kind() == DeviceKind::Gpu)?;
        // SAFETY: the capsule describes this memory, and the type's documentation covers queued work.
        Ok(unsafe { View::from_raw_parts(device, address, len) })
    }

    /// Indices of 64 bits, each of one of `len` things such as a `row`. Waits, to refuse any other.
    pub fn indices<'a>(&'a self, device: &'a Device, len: usize, thing: &str) -> Result<View<'a, u64>> {
        let indices = self.view::<u64>(device)?;
        if !indices.is_empty()
            && let greatest = device.reduce(indices, Max)?
            && greatest >= len as u64
        {
            let (index, position) = (greatest as i64, device.reduce(indices, ArgMax)?);
            return Err(invalid(format_args!(
                "there is no {thing} {index} (at position {position}) among {len}; count them from 0"
            )));
        }
        Ok(indices)
    }

    /// For an array that overlaps no other of the call.
    pub fn view_mut<'a, T: Pod>(&'a mut self, device: &'a Device) -> Result<ViewMut<'a, T>> {
        self.check_writable()?;
        let (address, len) = self.span::<T>(device.kind() == DeviceKind::Gpu)?;
        // SAFETY: as above. A result is a fresh array, and operations that write another call `check_apart`.
        Ok(unsafe { ViewMut::from_raw_parts(device, address, len) })
    }

    pub fn host<T: Pod>(&self) -> Result<&[T]> {
        let (address, len) = self.span::<T>(false)?;
        // SAFETY: the capsule describes this memory, which is the host's.
        Ok(unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(address), len) })
    }

    pub fn host_mut<T: Pod>(&mut self) -> Result<&mut [T]> {
        self.check_writable()?;
        let (address, len) = self.span::<T>(false)?;
        // SAFETY: as above, and as for `view_mut`.
        Ok(unsafe { std::slice::from_raw_parts_mut(std::ptr::with_exposed_provenance_mut(address), len) })
    }

    /// The first axis as rows, and all others as columns.
    fn rows_and_columns(&self) -> (usize, usize) {
        self.shape.split_first().map_or((1, 1), |(&rows, rest)| (rows, rest.iter().product()))
    }

    pub fn matrix<'a, T: Pod>(&'a self, device: &'a Device) -> Result<MatrixView<'a, T>> {
        let (rows, columns) = self.rows_and_columns();
        Ok(MatrixView::new(rows, columns, columns, self.view(device)?)?)
    }

    pub fn matrix_mut<'a, T: Pod>(&'a mut self, device: &'a Device) -> Result<MatrixViewMut<'a, T>> {
        let (rows, columns) = self.rows_and_columns();
        Ok(MatrixViewMut::new(rows, columns, columns, self.view_mut(device)?)?)
    }

    /// The host's memory as an Arrow buffer, which keeps the array alive.
    pub fn into_arrow(self) -> Result<arrow_buffer::Buffer> {
        let (start, len) = (std::ptr::NonNull::from(self.host::<u8>()?).cast(), self.bytes.len());
        let start = if len == 0 { std::ptr::NonNull::<u64>::dangling().cast() } else { start };
        let owner = std::sync::Arc::new(std::panic::AssertUnwindSafe(self));
        // SAFETY: the owner keeps these bytes allocated.
        Ok(unsafe { arrow_buffer::Buffer::from_custom_allocation(start, len, owner) })
    }
}
