//! The one list of element types.

/// Calls the macro `$each` once for every element type of a set: `__element_types!(floats => each)`.
///
/// | set | types |
/// | --- | --- |
/// | `all` | every type of the list: what files, Arrow arrays and genes may hold |
/// | `integers`, `floats` | the two halves of `all` |
/// | `numbers` | those that the built-in operators take |
/// | `integer_numbers` | the integers among the `numbers` |
/// | `wide` | those of 32 and 64 bits |
///
/// `$each` gets the columns below. `bits` is the type whose kernels serve this one where only the order of
/// the values or their bits matter. With brackets, as in `all => [each]`, one call gets every row.
#[doc(hidden)]
#[macro_export]
macro_rules! __element_types {
    ($set:ident => $each:tt) => {
        $crate::__element_types! { @ $set $each
            // type, name, sum, bits, Arrow's name
            [
                (u8, U8, u64, u8, UInt8Type)
            ] [
                (i8, I8, i64, u8, Int8Type)
                (u16, U16, u64, u16, UInt16Type)
                (i16, I16, i64, u16, Int16Type)
            ] [
                (u32, U32, u64, u32, UInt32Type)
                (i32, I32, i64, u32, Int32Type)
                (u64, U64, u64, u64, UInt64Type)
                (i64, I64, i64, u64, Int64Type)
            ] [
                (f32, F32, f32, f32, Float32Type)
                (f64, F64, f64, f64, Float64Type)
            ]
        }
    };
    (@ all $each:tt $byte:tt $narrow:tt $words:tt $floats:tt) => {
        $crate::__element_types! { $each: $byte $narrow $words $floats }
    };
    (@ integers $each:tt $byte:tt $narrow:tt $words:tt $floats:tt) => {
        $crate::__element_types! { $each: $byte $narrow $words }
    };
    (@ floats $each:tt $byte:tt $narrow:tt $words:tt $floats:tt) => {
        $crate::__element_types! { $each: $floats }
    };
    (@ numbers $each:tt $byte:tt $narrow:tt $words:tt $floats:tt) => {
        $crate::__element_types! { $each: $byte $words $floats }
    };
    (@ integer_numbers $each:tt $byte:tt $narrow:tt $words:tt $floats:tt) => {
        $crate::__element_types! { $each: $byte $words }
    };
    (@ wide $each:tt $byte:tt $narrow:tt $words:tt $floats:tt) => {
        $crate::__element_types! { $each: $words $floats }
    };
    ([$each:ident]: $([$($rows:tt)*])*) => {
        $each! { $($($rows)*)* }
    };
    ($each:ident: $([$($columns:tt)*])*) => {
        $($($each! $columns;)*)*
    };
}
