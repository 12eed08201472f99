//! The element types of the built-in operators.

use core::fmt::Debug;
use core::ops::BitXor;

use bytemuck::Pod;

/// The arithmetic behind [`Number`], which other crates can neither call nor implement.
pub(crate) trait Arithmetic: Copy {
    const IS_FLOAT: bool;
    const LEAST: Self;
    const GREATEST: Self;

    /// Adds, wrapping if the type is an integer.
    fn plus(self, other: Self) -> Self;
    /// The lesser of two numbers, or either if one is NaN or both are zeros.
    fn lesser(self, other: Self) -> Self;
    /// The greater, in the same way.
    fn greater(self, other: Self) -> Self;
    fn is_nan(self) -> bool;
    /// Whether this is a NaN whose bits, XORed with those of a gap, are below `limit`. An `f32` takes the low half
    /// of the limit.
    fn is_nan_near_gap(self, limit: u64) -> bool;
    fn as_f64(self) -> f64;
    fn as_i128(self) -> i128;
    fn from_f64(value: f64) -> Self;
    /// The bits, of which [`from_word`](Self::from_word) takes the low ones back.
    fn to_word(self) -> u64;
    fn from_word(word: u64) -> Self;
}

/// `u8`, `i32`, `u32`, `i64`, `u64`, `f32` or `f64`.
#[expect(private_bounds, reason = "seals the trait and hides its methods")]
pub trait Number: Arithmetic + Pod + PartialOrd + Debug + Send + Sync {
    /// The type of a sum: 64 bits for an integer, and a float's own type.
    type Sum: Number + From<Self>;
}

/// A [`Number`] that is not a float.
pub trait Integer: Number + BitXor<Output = Self> {}

macro_rules! number {
    ($type:ident, $name:ident, $sum:ident, $($other_columns:tt)*) => {
        impl Number for $type {
            type Sum = $sum;
        }
    };
}
crate::__element_types!(numbers => number);

/// The part of [`Arithmetic`] that reads the same for integers and floats.
macro_rules! common {
    () => {
        #[inline(always)]
        fn lesser(self, other: Self) -> Self {
            self.min(other)
        }
        #[inline(always)]
        fn greater(self, other: Self) -> Self {
            self.max(other)
        }
        #[inline(always)]
        fn as_f64(self) -> f64 {
            self as f64
        }
        #[inline(always)]
        fn as_i128(self) -> i128 {
            self as i128
        }
        #[inline(always)]
        fn from_f64(value: f64) -> Self {
            value as Self
        }
    };
}

macro_rules! integer {
    ($type:ident, $($other_columns:tt)*) => {
        impl Integer for $type {}

        impl Arithmetic for $type {
            const IS_FLOAT: bool = false;
            const LEAST: Self = Self::MIN;
            const GREATEST: Self = Self::MAX;

            common!();
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
            #[inline(always)]
            fn is_nan(self) -> bool {
                false
            }
            #[inline(always)]
            fn is_nan_near_gap(self, _: u64) -> bool {
                false
            }
            #[inline(always)]
            fn to_word(self) -> u64 {
                self as _
            }
            #[inline(always)]
            fn from_word(word: u64) -> Self {
                word as Self
            }
        }
    };
}
crate::__element_types!(integer_numbers => integer);

macro_rules! float {
    ($type:ident, $($other_columns:tt)*) => {
        impl Arithmetic for $type {
            const IS_FLOAT: bool = true;
            const LEAST: Self = Self::NEG_INFINITY;
            const GREATEST: Self = Self::INFINITY;

            common!();
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self + other
            }
            #[inline(always)]
            fn is_nan(self) -> bool {
                Self::is_nan(self)
            }
            #[inline(always)]
            fn is_nan_near_gap(self, limit: u64) -> bool {
                self.is_nan() & (self.to_bits() ^ crate::__gap_bits!($type) < limit as _)
            }
            #[inline(always)]
            fn to_word(self) -> u64 {
                self.to_bits() as _
            }
            #[inline(always)]
            fn from_word(word: u64) -> Self {
                Self::from_bits(word as _)
            }
        }
    };
}
crate::__element_types!(floats => float);
