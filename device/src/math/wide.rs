//! Numbers of twice a float's precision, known as double-word or double-double arithmetic.
//!
//! A formula of several steps gathers several rounding errors, which soon pass 2 ulp. But the error of a sum or
//! a product is itself a float, and a few more operations find it exactly. Carrying it along as a second word
//! leaves the final rounding as the only one that matters. A GPU does that in `f32` faster than most GPUs
//! compute in `f64`.
//!
//! An infinite operand or an overflow gives NaN, so callers deal with those first.

use core::ops::{Add, Div, Mul, Neg, Sub};

use super::real::Real;

/// The number `high + low`. After each operation, `high` is that number rounded to a float.
#[derive(Clone, Copy)]
pub struct Wide<T> {
    pub high: T,
    pub low: T,
}

impl<T: Real> Wide<T> {
    #[inline(always)]
    pub fn new(high: T) -> Self {
        // Adding -0.0 changes no number, so the compiler drops the addition.
        Self { high, low: -T::ZERO }
    }

    /// The constant `high + low`.
    #[inline(always)]
    pub fn constant(high: f64, low: f64) -> Self {
        Self { high: T::of(high), low: T::of(high - T::of(high).into() + low) }
    }

    #[inline(always)]
    pub fn ln_2() -> Self {
        Self::constant(core::f64::consts::LN_2, 2.3190468138462996e-17)
    }

    /// The exact sum.
    #[inline(always)]
    pub fn sum(a: T, b: T) -> Self {
        let high = a + b;
        let from_b = high - a;
        Self { high, low: (a - (high - from_b)) + (b - from_b) }
    }

    /// The exact sum, if `large` is a multiple of the last place of `small`, as any number of greater size is.
    #[inline(always)]
    pub fn ordered_sum(large: T, small: T) -> Self {
        let high = large + small;
        Self { high, low: (large - high) + small }
    }

    /// The exact product.
    #[inline(always)]
    pub fn product(a: T, b: T) -> Self {
        let high = a * b;
        Self { high, low: a.mul_add(b, -high) }
    }

    /// The product with a power of two.
    #[inline(always)]
    pub fn scaled(self, factor: T) -> Self {
        Self { high: self.high * factor, low: self.low * factor }
    }

    /// The square root of a positive number: the float's root, and a step of Newton's method.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        let root = self.high.sqrt();
        Self::ordered_sum(root, (root.mul_add(-root, self.high) + self.low) / (root + root))
    }
}

impl<T: Real> Neg for Wide<T> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}

impl<T: Real> Add for Wide<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let sum = Self::sum(self.high, other.high);
        Self::ordered_sum(sum.high, sum.low + (self.low + other.low))
    }
}

impl<T: Real> Add<T> for Wide<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: T) -> Self {
        self + Self::new(other)
    }
}

impl<T: Real> Sub for Wide<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl<T: Real> Mul for Wide<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let Self { high, low } = Self::product(self.high, other.high);
        Self::ordered_sum(high, self.high.mul_add(other.low, self.low.mul_add(other.high, low)))
    }
}

impl<T: Real> Mul<T> for Wide<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: T) -> Self {
        let Self { high, low } = Self::product(self.high, other);
        Self::ordered_sum(high, self.low.mul_add(other, low))
    }
}

impl<T: Real> Div for Wide<T> {
    type Output = Self;

    /// Long division: a first quotient, and a second one of its remainder.
    #[inline(always)]
    fn div(self, other: Self) -> Self {
        let reciprocal = other.high.recip();
        let first = self.high * reciprocal;
        let remainder = first.mul_add(-other.low, first.mul_add(-other.high, self.high) + self.low);
        Self::ordered_sum(first, remainder * reciprocal)
    }
}
