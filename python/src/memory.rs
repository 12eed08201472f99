//! Arrays that we own, lent to other libraries through DLPack.

use std::any::Any;
use std::sync::Arc;

use dlpark::ffi::{DLDataType, DLDevice};
use dlpark::metadata::Dynamic;
use dlpark::python::{CudaStreamRequest, ExportRequest};
use dlpark::{DlpackElement, DlpackFlags, Managed, ManagedTensorBase};
use pyo3::exceptions::{PyBufferError, PyMemoryError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use warpline::{Buffer, Device, Pod};

use crate::dtype;
use crate::error::Result;
use crate::stream::Stream;
use crate::tensor::Tensor;

/// JAX copies host memory that is less aligned.
const ALIGNMENT: usize = 64;

#[pyclass(frozen, module = "warpline._native")]
pub struct Memory {
    owner: Arc<dyn Any + Send + Sync>,
    address: usize,
    shape: Vec<usize>,
    dtype: DLDataType,
    /// The GPU's index, and the stream whose work makes the values.
    gpu: Option<(usize, Device)>,
    flags: DlpackFlags,
}

impl Memory {
    pub fn of_buffer<T: Pod + Send + Sync>(stream: &Stream, buffer: Buffer<T>, dtype: DLDataType) -> Self {
        let (address, shape) = (buffer.view().address(), vec![buffer.len()]);
        let gpu = stream.gpu.map(|gpu| (gpu, stream.device.clone()));
        Self { owner: Arc::new(buffer), address, shape, dtype, gpu, flags: DlpackFlags::empty() }
    }

    pub fn of_vec<T: DlpackElement + Send + Sync + 'static>(mut values: Vec<T>) -> Self {
        let (address, shape) = (values.as_mut_ptr().expose_provenance(), vec![values.len()]);
        let (dtype, flags) = (DLDataType::of::<T>(), DlpackFlags::empty());
        Self { owner: Arc::new(values), address, shape, dtype, gpu: None, flags }
    }

    pub fn of_arrow(values: arrow_buffer::Buffer, dtype: DLDataType) -> Self {
        let (address, shape) =
            (values.as_ptr().expose_provenance(), vec![values.len() / dtype.element_size()]);
        Self { owner: Arc::new(values), address, shape, dtype, gpu: None, flags: DlpackFlags::READ_ONLY }
    }

    fn device(&self) -> DLDevice {
        self.gpu.as_ref().map_or(DLDevice::CPU, |&(gpu, _)| DLDevice::cuda(gpu as i32))
    }

    fn export<M: ManagedTensorBase>(&self) -> PyResult<Managed<M>> {
        let failed = |error: &dyn std::fmt::Display| PyBufferError::new_err(error.to_string());
        let shape: Vec<_> = self.shape.iter().map(|&len| len as i64).collect();
        let owner = Box::new(Arc::clone(&self.owner));
        let mut tensor = Dynamic::compact(shape).initialize_as::<M>(owner).map_err(|error| failed(&error))?;
        tensor.set_data(std::ptr::with_exposed_provenance_mut(self.address));
        tensor
            .set_dtype(self.dtype)
            .set_device(self.device())
            .set_flags(self.flags)
            .map_err(|error| failed(&error))?;
        // SAFETY: the fields describe memory that the tensor's share in the owner keeps alive.
        Ok(unsafe { tensor.finish() })
    }
}

#[pymethods]
impl Memory {
    /// An array of zeros.
    #[new]
    fn new(py: Python, stream: &Stream, shape: Vec<usize>, dtype: &str) -> Result<Self> {
        let dtype = dtype::by_name(dtype)?;
        let bytes = shape.iter().try_fold(dtype.element_size(), |bytes, &len| bytes.checked_mul(len));
        let bytes =
            bytes.ok_or_else(|| PyMemoryError::new_err(format!("an array of {shape:?} does not fit")))?;
        let buffer = stream.run(py, |device| Ok(device.zeros::<u8>(bytes.saturating_add(ALIGNMENT))?))?;
        let whole = Self::of_buffer(stream, buffer, dtype);
        Ok(Self { address: whole.address.next_multiple_of(ALIGNMENT), shape, ..whole })
    }

    /// Takes over an array of a library that the package does not know, which is ready on `stream`.
    #[staticmethod]
    fn borrow(stream: &Stream, tensor: Tensor) -> Result<Self> {
        let (address, flags) =
            (tensor.view::<u8>(&stream.device)?.address(), tensor.flags() & DlpackFlags::READ_ONLY);
        let (shape, dtype, gpu) =
            (tensor.shape.clone(), tensor.dtype, stream.gpu.map(|gpu| (gpu, stream.device.clone())));
        Ok(Self { owner: Arc::new(tensor), address, shape, dtype, gpu, flags })
    }

    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, &self.shape)
    }

    #[getter]
    fn dtype(&self) -> &'static str {
        dtype::name(self.dtype)
    }

    /// The elements from `start` to `stop`, as far as there are any.
    fn part(&self, start: usize, stop: usize) -> Self {
        let stop = stop.min(self.shape.iter().product());
        let start = start.min(stop);
        let (address, shape) = (self.address + start * self.dtype.element_size(), vec![stop - start]);
        Self { owner: Arc::clone(&self.owner), address, shape, gpu: self.gpu.clone(), ..*self }
    }

    fn __dlpack_device__(&self) -> (u32, i32) {
        self.device().into()
    }

    #[pyo3(signature = (*, stream=None, max_version=None, dl_device=None, copy=None))]
    fn __dlpack__(
        &self,
        py: Python,
        stream: Option<&Bound<PyAny>>,
        max_version: Option<(u32, u32)>,
        dl_device: Option<(u32, i32)>,
        copy: Option<bool>,
    ) -> Result<Py<PyAny>> {
        let request = ExportRequest::parse(stream, max_version, dl_device, copy)?;
        if let Some((_, device)) = &self.gpu {
            let ours = device.raw_stream().map_or(0, |handle| handle.addr());
            let is_ordered = match request.cuda_stream()? {
                CudaStreamRequest::NoSync => true,
                CudaStreamRequest::Omitted | CudaStreamRequest::LegacyDefault => ours == 0,
                CudaStreamRequest::Pointer(theirs) => ours == theirs,
                _ => false,
            };
            if !is_ordered {
                py.detach(|| device.wait())?;
            }
        }
        Ok(request.export_zero_copy(py, self.device(), self.flags, || self.export(), || self.export())?)
    }
}
