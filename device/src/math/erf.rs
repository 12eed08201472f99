//! The error function and its complement.
//!
//! `erfc(x)` falls like `exp(-x²)`, which no polynomial follows. So the polynomial is fitted to the scaled
//! function `erfcx(x) = exp(x²) * erfc(x)`, in a variable that maps all positive numbers to -1..1.

use super::Float;
use super::coefficients::{ERF_FAR, ERF_NEAR};
use super::exponential::{add_to_exponent, exp2_parts_f32, limit, wide_parts};
use super::real::Real;
use super::wide::Wide;

/// From 1 on, the complement is small enough for a short polynomial of its logarithm. From 4 on, it vanishes.
#[inline]
pub fn erf_f32(x: f32) -> f32 {
    if x.abs() >= 1.0 {
        let (near_one, n) = exp2_parts_f32((Float::min(x.abs(), 4.0) - 1.0).polynomial(&ERF_FAR));
        (1.0 - add_to_exponent(near_one, n)).copysign(x)
    } else {
        Float::mul_add((x * x).polynomial(&ERF_NEAR), x, x)
    }
}

#[inline]
pub fn erfc<T: Real>(x: T) -> T {
    if x * x.abs() > limit() {
        T::ZERO
    } else if x > T::of(0.4) {
        let (less_one, n) = wide_parts(-Wide::product(x, x));
        ((less_one + T::ONE) * wide_erfcx(x)).high.scale(n)
    } else {
        T::ONE - x.erf()
    }
}

/// `erfcx(x)`, for an `x` that is not negative and far from overflow.
#[inline]
pub fn wide_erfcx<T: Real>(x: T) -> Wide<T> {
    let q = Wide::sum(x, T::of(-4.0)) / Wide::sum(x, T::of(4.0));
    // Only the large terms need wide arithmetic.
    let (large, small) = T::ERFCX.split_at(6);
    let rest = Wide::new(q.high.polynomial(small));
    (large.iter().rfold(rest, |sum, &term| sum * q + term) + T::ONE) / Wide::sum(T::ONE, x + x)
}
