//! Copies, transfers, the stencil and the XOR/sum tree.

use dlpark::ffi::DLDataType;
use pyo3::prelude::*;

use crate::error::Result;
use crate::memory::Memory;
use crate::stream::Stream;
use crate::tensor::Tensor;

#[pyfunction]
pub fn copy(py: Python, stream: &Stream, source: Tensor, mut out: Tensor) -> Result<()> {
    stream.run(py, |device| Ok(device.copy_into(source.view::<u8>(device)?, out.view_mut(device)?)?))
}

#[pyfunction]
pub fn upload(py: Python, stream: &Stream, mut out: Tensor, on_host: Tensor) -> Result<()> {
    stream.run(py, |device| Ok(out.view_mut::<u8>(device)?.upload(on_host.host()?)?))
}

#[pyfunction]
pub fn download(py: Python, stream: &Stream, source: Tensor, mut on_host: Tensor) -> Result<()> {
    stream.run(py, |device| Ok(source.view::<u8>(device)?.download_into(on_host.host_mut()?)?))
}

#[pyfunction]
pub fn gather_rows(
    py: Python,
    stream: &Stream,
    source: Tensor,
    indices: Tensor,
    mut out: Tensor,
) -> Result<()> {
    stream.run_checked(py, |device| {
        with_type!(bits, source.dtype, T => {
            Ok(device.gather_rows_into(source.matrix::<T>(device)?, indices.view(device)?, out.matrix_mut(device)?)?)
        })
    })
}

#[pyfunction]
pub fn copy_ranges(
    py: Python,
    stream: &Stream,
    source: Tensor,
    ranges: Tensor,
    mut destination: Tensor,
) -> Result<()> {
    destination.check_apart(&[&source, &ranges])?;
    stream.run_checked(py, |device| {
        with_type!(bits, source.dtype, T => {
            let (source, destination) = (source.view::<T>(device)?, destination.view_mut(device)?);
            Ok(device.copy_device_ranges_into(source, ranges.view(device)?, destination)?)
        })
    })
}

#[pyfunction]
pub fn stencil(py: Python, stream: &Stream, source: Tensor, mut out: Tensor) -> Result<()> {
    stream.run(py, |device| {
        with_type!(floats, source.dtype, T => Ok(device.stencil_into(source.matrix::<T>(device)?, out.matrix_mut(device)?)?))
    })
}

#[pyfunction]
pub fn xor_sum(py: Python, stream: &Stream, data: Tensor) -> Result<u8> {
    stream.run(py, |device| Ok(device.xor_sum(data.view(device)?)?))
}

#[pyfunction]
pub fn xor_sum_levels(py: Python, stream: &Stream, data: Tensor) -> Result<Vec<Memory>> {
    stream.run(py, |device| {
        let tree = device.xor_sum_levels(data.view(device)?)?;
        tree.levels()
            .map(|level| Ok(Memory::of_buffer(stream, device.copy(level)?, DLDataType::U8)))
            .collect()
    })
}
