//! A result for each value, and choosing among the values.

use dlpark::ffi::DLDataType;
use pyo3::prelude::*;
use warpline::{Binary, Cast, Compare, Device, Mapping, PerColumn, PerRow, Pod, Unary};

use crate::error::Result;
use crate::layout::Layout;
use crate::memory::Memory;
use crate::names::choose;
use crate::stream::Stream;
use crate::tensor::Tensor;

#[pyfunction]
pub fn unary(py: Python, stream: &Stream, values: Tensor, mut out: Tensor, function: &str) -> Result<()> {
    use Unary::*;
    #[rustfmt::skip]
    let function = choose("the function", function, &[
        ("negative", Neg), ("abs", Abs), ("square", Square), ("sign", Sign), ("floor", Floor), ("ceil", Ceil),
        ("round", Round), ("trunc", Trunc), ("reciprocal", Recip), ("sqrt", Sqrt), ("exp", Exp), ("expm1", ExpM1),
        ("log", Ln), ("log1p", Ln1p), ("log2", Log2), ("log10", Log10), ("sin", Sin), ("cos", Cos), ("tanh", Tanh),
        ("sigmoid", Sigmoid),
    ])?;
    stream.run(py, |device| {
        with_type!(numbers, values.dtype, T => Ok(device.map_into(values.view::<T>(device)?, function, out.view_mut(device)?)?))
    })
}

#[pyfunction]
pub fn cast(py: Python, stream: &Stream, values: Tensor, mut out: Tensor) -> Result<()> {
    stream.run(py, |device| {
        with_type!(numbers, values.dtype, T => {
            let values = values.view::<T>(device)?;
            macro_rules! to {
                ($($name:ident),*) => {
                    $(if out.dtype.matches(DLDataType::$name) {
                        return Ok(device.map_into(values, Cast::$name, out.view_mut(device)?)?);
                    })*
                };
            }
            to!(U8, U32, I32, U64, I64, F32, F64);
            Ok(device.map_with_into(values, Compare::NotEqual, T::default(), out.view_mut(device)?)?)
        })
    })
}

/// The second argument of a function, which has the values' type.
#[derive(Clone, Copy)]
enum Operand<'a> {
    Scalar(&'a [u8]),
    PerValue(&'a Tensor),
    PerRow(&'a Tensor, &'a Layout),
    PerColumn(&'a Tensor, &'a Layout),
}

fn apply<T: Pod + Sync, F: Mapping<T, Operand = T>>(
    device: &Device,
    values: &Tensor,
    function: F,
    operand: Operand,
    out: &mut Tensor,
) -> Result<()> {
    let (flat, out) = (values.view::<T>(device)?, out.view_mut(device)?);
    match operand {
        Operand::Scalar(bytes) => {
            Ok(device.map_with_into(flat, function, bytemuck::pod_read_unaligned::<T>(bytes), out)?)
        }
        Operand::PerValue(each) => Ok(device.map_with_into(flat, function, each.view::<T>(device)?, out)?),
        Operand::PerRow(each, layout) => layout.with_rows::<T, _>(device, values, |rows| {
            Ok(device.map_with_into(rows, function, PerRow(each.view::<T>(device)?), out)?)
        }),
        Operand::PerColumn(each, layout) => layout.with_rows::<T, _>(device, values, |rows| {
            Ok(device.map_with_into(rows, function, PerColumn(each.view::<T>(device)?), out)?)
        }),
    }
}

/// Applies a function of each value and an operand: one of `each` for each value, row or column, or else `scalar`.
#[pyfunction]
pub fn binary(
    py: Python,
    stream: &Stream,
    values: Tensor,
    each: Option<Tensor>,
    mut out: Tensor,
    function: &str,
    scalar: &[u8],
    per: Option<(PyRef<Layout>, bool)>,
) -> Result<()> {
    use {Binary::*, Compare::*};
    #[rustfmt::skip]
    let function = choose("the function", function, &[
        ("+", Ok(Add)), ("-", Ok(Sub)), ("r-", Ok(ReverseSub)), ("*", Ok(Mul)), ("/", Ok(Div)), ("r/", Ok(ReverseDiv)),
        ("min", Ok(Min)), ("max", Ok(Max)), ("**", Ok(Pow)), ("<", Err(Less)), ("<=", Err(LessOrEqual)),
        ("==", Err(Equal)), ("!=", Err(NotEqual)), (">=", Err(GreaterOrEqual)), (">", Err(Greater)),
    ])?;
    let operand = match (&each, &per) {
        (None, _) => Operand::Scalar(scalar),
        (Some(each), None) => Operand::PerValue(each),
        (Some(each), Some((layout, false))) => Operand::PerRow(each, layout),
        (Some(each), Some((layout, true))) => Operand::PerColumn(each, layout),
    };
    stream.run(py, |device| {
        with_type!(numbers, values.dtype, T => match function {
            Ok(arithmetic) => apply::<T, _>(device, &values, arithmetic, operand, &mut out),
            Err(comparison) => apply::<T, _>(device, &values, comparison, operand, &mut out),
        })
    })
}

/// Repeats each number along its row or column.
#[pyfunction]
pub fn broadcast(
    py: Python,
    stream: &Stream,
    numbers: Tensor,
    mut out: Tensor,
    layout: &Layout,
    by_column: bool,
) -> Result<()> {
    stream.run(py, |device| {
        with_type!([BOOL | U8 u8, U32 | I32 | F32 u32, U64 | I64 | F64 u64], numbers.dtype, T => {
            let (rows, numbers, out) = (layout.rows_on(device)?, numbers.view::<T>(device)?, out.view_mut(device)?);
            Ok(match by_column {
                true => device.__broadcast(&rows, PerColumn(numbers), out),
                false => device.__broadcast(&rows, PerRow(numbers), out),
            }?)
        })
    })
}

#[pyfunction]
pub fn normalize(
    py: Python,
    stream: &Stream,
    values: Tensor,
    mut out: Tensor,
    layout: &Layout,
    how: &str,
) -> Result<()> {
    stream.run(py, |device| {
        with_type!(numbers, values.dtype, T => layout.with_rows::<T, _>(device, &values, |rows| {
            let out = out.view_mut(device)?;
            Ok(match how {
                "softmax" => device.softmax_rows_into(rows, out),
                "logsumexp" => device.log_sum_exp_rows_into(rows, out),
                "row" => device.standardize_rows_into(rows, out),
                _ => device.standardize_columns_into(rows, out),
            }?)
        }))
    })
}

#[pyfunction]
pub fn softmax_gradient(
    py: Python,
    stream: &Stream,
    results: Tensor,
    gradients: Tensor,
    mut out: Tensor,
    layout: &Layout,
) -> Result<()> {
    stream.run(py, |device| {
        with_type!(floats, results.dtype, T => layout.with_rows::<T, _>(device, &results, |rows| {
            Ok(device.__softmax_gradient(rows, gradients.view(device)?, out.view_mut(device)?)?)
        }))
    })
}

#[pyfunction]
pub fn filter(
    py: Python,
    stream: &Stream,
    values: Tensor,
    mask: Tensor,
    mut kept: Tensor,
    mut offsets: Tensor,
    layout: &Layout,
) -> Result<()> {
    stream.run(py, |device| {
        with_type!(numbers, values.dtype, T => layout.with_rows::<T, _>(device, &values, |rows| {
            Ok(device.filter_into(rows, mask.view(device)?, kept.view_mut(device)?, offsets.view_mut(device)?)?)
        }))
    })
}

#[pyfunction]
pub fn take(
    py: Python,
    stream: &Stream,
    values: Tensor,
    indices: Tensor,
    layout: &Layout,
) -> Result<(Memory, Layout)> {
    stream.run(py, |device| {
        with_type!(numbers, values.dtype, T => layout.with_rows::<T, _>(device, &values, |rows| {
            let indices = indices.indices(device, rows.layout().rows(), "row")?;
            let (taken, rows) = device.take_rows(rows, indices)?.into_parts();
            Ok((Memory::of_buffer(stream, taken, values.dtype), Layout::of(rows, None)?))
        }))
    })
}

#[pyfunction]
pub fn pad(
    py: Python,
    stream: &Stream,
    values: Tensor,
    mut out: Tensor,
    layout: &Layout,
    fill: &[u8],
) -> Result<()> {
    stream.run(py, |device| {
        with_type!(numbers, values.dtype, T => layout.with_rows::<T, _>(device, &values, |rows| {
            Ok(device.pad_into(rows, bytemuck::pod_read_unaligned(fill), out.matrix_mut(device)?)?)
        }))
    })
}

#[pyfunction]
pub fn unpad(py: Python, stream: &Stream, matrix: Tensor, mut out: Tensor, layout: &Layout) -> Result<()> {
    stream.run(py, |device| {
        with_type!(numbers, matrix.dtype, T => {
            Ok(device.unpad_into(matrix.matrix::<T>(device)?, &*layout.rows_on(device)?, out.view_mut(device)?)?)
        })
    })
}
