//! Element types: their names, and choosing generic code by them.

use dlpark::ffi::DLDataType;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::names::choose;

const NAMES: [(&str, DLDataType); 13] = [
    ("bool", DLDataType::BOOL),
    ("uint8", DLDataType::U8),
    ("int8", DLDataType::I8),
    ("uint16", DLDataType::U16),
    ("int16", DLDataType::I16),
    ("uint32", DLDataType::U32),
    ("int32", DLDataType::I32),
    ("uint64", DLDataType::U64),
    ("int64", DLDataType::I64),
    ("float16", DLDataType::F16),
    ("bfloat16", DLDataType::BF16),
    ("float32", DLDataType::F32),
    ("float64", DLDataType::F64),
];

pub fn by_name(name: &str) -> PyResult<DLDataType> {
    choose("dtype", name, &NAMES)
}

pub fn name(dtype: DLDataType) -> &'static str {
    NAMES.iter().find(|(_, known)| known.matches(dtype)).map_or("an unknown type", |(name, _)| name)
}

pub fn unsupported(dtype: DLDataType, allowed: &[DLDataType]) -> PyErr {
    let allowed: Vec<_> = allowed.iter().copied().map(name).collect();
    PyTypeError::new_err(format!(
        "found an array of {}; convert it to one of {}",
        name(dtype),
        allowed.join(", ")
    ))
}

/// Evaluates `$body` with `$T` as the Rust type of `$dtype`, which must be in the named set.
macro_rules! with_type {
    (floats, $($rest:tt)*) => { with_type!([F32 f32, F64 f64], $($rest)*) };
    (indices, $($rest:tt)*) => { with_type!([U32 u32, I32 i32, U64 u64, I64 i64], $($rest)*) };
    (wide, $($rest:tt)*) => { with_type!([U32 u32, I32 i32, U64 u64, I64 i64, F32 f32, F64 f64], $($rest)*) };
    (numbers, $($rest:tt)*) => {
        with_type!([BOOL | U8 u8, U32 u32, I32 i32, U64 u64, I64 i64, F32 f32, F64 f64], $($rest)*)
    };
    (genes, $($rest:tt)*) => {
        with_type!(
            [BOOL | U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, U64 u64, I64 i64, F32 f32, F64 f64],
            $($rest)*
        )
    };
    // For operations that only move values.
    (bits, $($rest:tt)*) => {
        with_type!(
            [BOOL | U8 | I8 u8, U16 | I16 | F16 | BF16 u16, U32 | I32 | F32 u32, U64 | I64 | F64 u64],
            $($rest)*
        )
    };
    ([$($($name:ident)|+ $type:ident),*], $dtype:expr, $T:ident => $body:expr) => {{
        let dtype = $dtype;
        $(if $(dtype.matches(dlpark::ffi::DLDataType::$name))||+ {
            type $T = $type;
            $body
        } else)* {
            Err($crate::dtype::unsupported(dtype, &[$($(dlpark::ffi::DLDataType::$name),+),*]).into())
        }
    }};
}
