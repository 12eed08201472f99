//! Sorting, top-k and quantiles.

use dlpark::ffi::DLDataType;
use pyo3::prelude::*;
use warpline::{Per, Quantiles};

use crate::error::Result;
use crate::layout::Layout;
use crate::memory::Memory;
use crate::names::{self, order};
use crate::stream::Stream;
use crate::tensor::Tensor;

#[pyfunction]
pub fn sort(
    py: Python,
    stream: &Stream,
    values: Tensor,
    mut out: Tensor,
    layout: &Layout,
    descending: bool,
) -> Result<()> {
    stream.run(py, |device| {
        with_type!(numbers, values.dtype, T => layout.with_rows::<T, _>(device, &values, |rows| {
            Ok(device.sort_into(rows, order(descending), out.view_mut(device)?)?)
        }))
    })
}

#[pyfunction]
pub fn argsort(
    py: Python,
    stream: &Stream,
    values: Tensor,
    mut out: Tensor,
    layout: &Layout,
    descending: bool,
) -> Result<()> {
    stream.run(py, |device| {
        with_type!(numbers, values.dtype, T => layout.with_rows::<T, _>(device, &values, |rows| {
            Ok(device.argsort_into(rows, order(descending), out.view_mut(device)?)?)
        }))
    })
}

/// The values, their columns, and the rows of both.
#[pyfunction]
pub fn top_k(
    py: Python,
    stream: &Stream,
    values: Tensor,
    layout: &Layout,
    k: usize,
    descending: bool,
) -> Result<(Memory, Memory, Layout)> {
    stream.run(py, |device| {
        with_type!(numbers, values.dtype, T => layout.with_rows::<T, _>(device, &values, |rows| {
            let (best, columns) = device.top_k(rows, k, order(descending))?;
            let (best, rows) = best.into_parts();
            let columns = Memory::of_buffer(stream, columns.into_parts().0, DLDataType::I64);
            Ok((Memory::of_buffer(stream, best, values.dtype), columns, Layout::of(rows, None)?))
        }))
    })
}

#[pyfunction]
pub fn quantiles(
    py: Python,
    stream: &Stream,
    values: Tensor,
    mut out: Tensor,
    layout: &Layout,
    fractions: Vec<f64>,
    per: &str,
    skip_nan: bool,
) -> Result<()> {
    let (per, wanted) = (names::per(per)?, Quantiles::new(&fractions).ignoring(names::ignore(skip_nan)));
    stream.run(py, |device| {
        let out = out.view_mut(device)?;
        with_type!(numbers, values.dtype, T => match per {
            Per::Group | Per::GroupColumn => {
                layout.with_files::<T>(device, &values, |files| Ok(device.quantiles_into(files, per, wanted, out)?))
            }
            _ => layout.with_rows::<T, _>(device, &values, |rows| Ok(device.quantiles_into(rows, per, wanted, out)?)),
        })
    })
}
