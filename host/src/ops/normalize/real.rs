//! The float type in which each type of number is normalized.

use warpline_device::Float;
use warpline_device::kernels::map::Rescale;
use warpline_device::operator::{Mean, Number, Variance};

use crate::error::Result;
use crate::ops::map::{Input, Operands, map_rows};
use crate::ops::reduce::Parts;
use crate::resident::ByColumn;
use crate::runtime::ViewMut;

/// A [`Number`] with the type of its softmax or its standard score. Every `Number` has one.
pub trait ToFloat: Number {
    /// `f32` for `f32`, and `f64` for every other type.
    #[expect(private_bounds, reason = "hides the methods")]
    type Float: Number + Float + Real;
}

macro_rules! to_float {
    ($type:ident, $($other_columns:tt)*) => {
        impl ToFloat for $type {
            type Float = f64;
        }
    };
}
warpline_device::__element_types!(integer_numbers => to_float);

/// The steps whose bounds generic code cannot state without naming hidden types.
pub(crate) trait Real: Number {
    /// Queues the mean and the variance of each column.
    fn moments(columns: ByColumn<Self>, means: ViewMut<f64>, variances: ViewMut<f64>) -> Result<()>;

    /// Queues standardizing each value by its operand.
    fn rescale(input: &Input, rescalings: &Operands, out: ViewMut<Self>) -> Result<()>;
}

macro_rules! real {
    ($type:ident, $($other_columns:tt)*) => {
        impl ToFloat for $type {
            type Float = Self;
        }

        impl Real for $type {
            #[inline]
            fn moments(columns: ByColumn<Self>, means: ViewMut<f64>, variances: ViewMut<f64>) -> Result<()> {
                columns.reduce_into(means.device(), Mean, means)?;
                columns.reduce_into(variances.device(), Variance, variances)
            }

            #[inline]
            fn rescale(input: &Input, rescalings: &Operands, out: ViewMut<Self>) -> Result<()> {
                map_rows::<Self, _>(input, Rescale, rescalings, out)
            }
        }
    };
}
warpline_device::__element_types!(floats => real);
