//! Arrow's list arrays, through the PyCapsule interface.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BooleanArray, LargeListArray, PrimitiveArray, types};
use arrow_buffer::{ArrowNativeType, BooleanBuffer, OffsetBuffer, ScalarBuffer};
use arrow_schema::{DataType, Field};
use dlpark::ffi::DLDataType;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyTuple};
use pyo3_arrow::{PyArray, PyChunkedArray};

use crate::error::{Result, invalid};
use crate::memory::Memory;
use crate::tensor::Tensor;

/// Calls `$each` with the names of each type in Arrow and in DLPack.
macro_rules! for_types {
    ($each:ident) => {
        $each!(UInt8Type, U8);
        $each!(UInt32Type, U32);
        $each!(Int32Type, I32);
        $each!(UInt64Type, U64);
        $each!(Int64Type, I64);
        $each!(Float32Type, F32);
        $each!(Float64Type, F64);
    };
}

/// The values and the row lengths of each chunk. The values are Arrow's own memory.
#[pyfunction]
pub fn from_arrow(source: &Bound<PyAny>) -> Result<Vec<(Memory, Memory)>> {
    let chunks = if source.hasattr("__arrow_c_array__")? {
        vec![source.extract::<PyArray>()?.into_inner().0]
    } else {
        let (chunks, field) = source.extract::<PyChunkedArray>()?.into_inner();
        if chunks.is_empty() { vec![arrow_array::new_empty_array(field.data_type())] } else { chunks }
    };
    let mut rows = 0;
    let unpack_next = |chunk: &ArrayRef| {
        rows += chunk.len();
        unpack(chunk, rows - chunk.len())
    };
    chunks.iter().map(unpack_next).collect()
}

fn unpack(lists: &ArrayRef, first_row: usize) -> Result<(Memory, Memory)> {
    fn widen<O: ArrowNativeType>(offsets: &[O]) -> Vec<usize> {
        offsets.iter().map(|offset| offset.as_usize()).collect()
    }
    let wrong_type = || {
        PyTypeError::new_err(format!(
            "the Arrow data is {}; give one column of lists of bool, uint8, or integers or floats of 32 or 64 bits",
            lists.data_type()
        ))
    };
    let (items, offsets) = match lists.data_type() {
        DataType::List(_) => (lists.as_list::<i32>().values(), widen(lists.as_list::<i32>().offsets())),
        DataType::LargeList(_) => (lists.as_list::<i64>().values(), widen(lists.as_list::<i64>().offsets())),
        &DataType::FixedSizeList(_, width) => {
            (lists.as_fixed_size_list().values(), (0..=lists.len()).map(|row| row * width as usize).collect())
        }
        _ => return Err(wrong_type().into()),
    };
    let (start, end) = (offsets[0], offsets[lists.len()]);
    if !offsets.is_sorted() || end > items.len() {
        return Err(invalid("the Arrow array's offsets decrease, or overrun its values"));
    }
    let items = items.slice(start, end - start);

    let first_null = |array: &ArrayRef| {
        array.nulls().filter(|nulls| nulls.null_count() > 0)?.iter().position(|is_valid| !is_valid)
    };
    let row_of = |item| offsets.partition_point(|&offset| offset <= start + item) - 1;
    if let Some(row) = first_null(lists).or(first_null(&items).map(row_of)) {
        let row = first_row + row;
        return Err(invalid(format_args!(
            "the Arrow array has a null in row {row}; fill or drop nulls first"
        )));
    }

    let lengths = Memory::of_vec(offsets.array_windows().map(|[start, end]| (end - start) as i64).collect());
    macro_rules! lend {
        ($arrow:ident, $dtype:ident) => {
            if let Some(values) = items.as_primitive_opt::<types::$arrow>() {
                return Ok((Memory::of_arrow(values.values().inner().clone(), DLDataType::$dtype), lengths));
            }
        };
    }
    for_types!(lend);
    let bytes: Vec<_> =
        items.as_boolean_opt().ok_or_else(wrong_type)?.values().iter().map(u8::from).collect();
    Ok((Memory::of_arrow(arrow_buffer::Buffer::from_vec(bytes), DLDataType::BOOL), lengths))
}

/// The capsules of a `LargeList` that shares the values, which are on the host. `offsets` are a layout's.
#[pyfunction]
pub fn to_arrow<'py>(
    py: Python<'py>,
    values: Tensor,
    offsets: Tensor,
    requested_schema: Option<Bound<'py, PyCapsule>>,
) -> Result<Bound<'py, PyTuple>> {
    let (dtype, values) = (values.dtype, values.into_arrow()?);
    let items = || -> ArrayRef {
        macro_rules! wrap {
            ($arrow:ident, $dtype:ident) => {
                if dtype.matches(DLDataType::$dtype) {
                    return Arc::new(PrimitiveArray::<types::$arrow>::new(values.into(), None));
                }
            };
        }
        for_types!(wrap);
        Arc::new(BooleanArray::new(BooleanBuffer::collect_bool(values.len(), |at| values[at] != 0), None))
    };
    let (items, offsets) = (items(), OffsetBuffer::new(ScalarBuffer::from(offsets.into_arrow()?)));
    let item = Arc::new(Field::new_list_field(items.data_type().clone(), true));
    let lists = LargeListArray::try_new(item, offsets, items, None).map_err(invalid)?;
    let field = Arc::new(Field::new("", lists.data_type().clone(), true));
    Ok(pyo3_arrow::ffi::to_array_pycapsules(py, field, &lists, requested_schema).map_err(PyErr::from)?)
}
