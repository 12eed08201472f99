//! Mapping with the built-in functions.
//!
//! There is a kernel for each width of the values and of the results. Which function it computes, and whether the bits
//! are unsigned, signed or a float, are run-time values.

#![cfg(any(not(target_os = "cuda"), warpline_family = "map"))]

mod arithmetic;
#[cfg(not(target_os = "cuda"))]
mod bind;
mod convert;
mod functions;
mod kinds;

use functions::{Calculate, Convert, Repeat, Test, Transcend};
#[cfg(not(target_os = "cuda"))]
pub use {bind::repetition, functions::Rescale};

use crate::kernel::Ptx;
use crate::{Float, Slice, SliceMut, thread};

family_ptx!("map.ptx");

macro_rules! declare {
    ($($name:ident: $function:ty, $value:ty;)*) => {
        $(crate::__map_kernel!([Ptx::Family(PTX)] $name, $function, $value);)*
    };
}

declare! {
    calculate_8: Calculate, u8;
    calculate_32: Calculate, u32;
    calculate_64: Calculate, u64;
    transcend_32: Transcend, u32;
    transcend_64: Transcend, u64;
    compare_8: Test, u8;
    compare_32: Test, u32;
    compare_64: Test, u64;
    cast_8_to_8: Convert<u8>, u8;
    cast_8_to_32: Convert<u32>, u8;
    cast_8_to_64: Convert<u64>, u8;
    cast_32_to_8: Convert<u8>, u32;
    cast_32_to_32: Convert<u32>, u32;
    cast_32_to_64: Convert<u64>, u32;
    cast_64_to_8: Convert<u8>, u64;
    cast_64_to_32: Convert<u32>, u64;
    cast_64_to_64: Convert<u64>, u64;
    repeat_8: Repeat, u8;
    repeat_32: Repeat, u32;
    repeat_64: Repeat, u64;
    rescale_f32: functions::Rescale, f32;
    rescale_f64: functions::Rescale, f64;
}

family_kernel! {
    /// Writes the [`rescaling`] of each column, with a thread for each.
    pub fn column_rescalings(means: Slice<f64>, variances: Slice<f64>, out: SliceMut<[f64; 2]>) {
        let column = thread::index_1d();
        if column < out.len() {
            out.write(column, rescaling(means.read(column), variances.read(column)));
        }
    }
}

/// What to subtract from values with this mean and variance, and what to multiply them by then, to standardize them.
#[inline]
pub fn rescaling(mean: f64, variance: f64) -> [f64; 2] {
    let factor = match variance {
        0.0 => 0.0,
        f64::INFINITY => f64::NAN,
        _ => 1.0 / Float::sqrt(variance),
    };
    [mean, factor]
}
