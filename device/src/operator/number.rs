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
    fn is_nan(self) -> bool;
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

macro_rules! numbers {
    ($($type:ident => $sum:ident),*: $arithmetic:tt) => {$(
        impl Number for $type {
            type Sum = $sum;
        }
        numbers!(@ $type $arithmetic);
    )*};
    (@ $type:ident { $($specific:item)* }) => {
        impl Arithmetic for $type {
            $($specific)*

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
        }
    };
}

numbers!(u8 => u64, i32 => i64, u32 => u64, i64 => i64, u64 => u64: {
    const IS_FLOAT: bool = false;
    const LEAST: Self = Self::MIN;
    const GREATEST: Self = Self::MAX;

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }
    #[inline(always)]
    fn is_nan(self) -> bool {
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
});

numbers!(f32 => f32, f64 => f64: {
    const IS_FLOAT: bool = true;
    const LEAST: Self = Self::NEG_INFINITY;
    const GREATEST: Self = Self::INFINITY;

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self + other
    }
    #[inline(always)]
    fn is_nan(self) -> bool {
        Self::is_nan(self)
    }
    #[inline(always)]
    fn to_word(self) -> u64 {
        self.to_bits() as _
    }
    #[inline(always)]
    fn from_word(word: u64) -> Self {
        Self::from_bits(word as _)
    }
});

impl Integer for u8 {}
impl Integer for i32 {}
impl Integer for u32 {}
impl Integer for i64 {}
impl Integer for u64 {}
