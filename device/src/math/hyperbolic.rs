//! The hyperbolic functions and their inverses.
//!
//! These are the textbook formulas in exponentials and logarithms, computed in [`Wide`] numbers. Each has a
//! simpler form for large arguments, where the formula would overflow on the way.

use super::Float;
use super::coefficients::TANH;
use super::exponential::{add_to_exponent, dominant, exp_of_wide, exp_parts_f32, wide_exp_m1};
use super::logarithm::{ln_of_wide, wide_ln};
use super::real::Real;
use super::wide::Wide;

#[inline]
pub fn sinh<T: Real>(x: T) -> T {
    if x.abs() > dominant() {
        return exp_of_wide(Wide::new(x.abs()), -1).copysign(x);
    }
    let less_one = wide_exp_m1(x.abs());
    ((less_one + less_one / (less_one + T::ONE)).high * T::of(0.5)).copysign(x)
}

#[inline]
pub fn cosh<T: Real>(x: T) -> T {
    if x.abs() > dominant() {
        return exp_of_wide(Wide::new(x.abs()), -1);
    }
    let exp = wide_exp_m1(x.abs()) + T::ONE;
    (exp + Wide::new(T::ONE) / exp).high * T::of(0.5)
}

#[inline]
pub fn tanh_f64(x: f64) -> f64 {
    if x.abs() > dominant() {
        return 1.0_f64.copysign(x);
    }
    let less_one = wide_exp_m1(2.0 * x.abs());
    (less_one / (less_one + 2.0)).high.copysign(x)
}

/// Neural networks use this one heavily, so it does without wide numbers. A polynomial covers the small
/// arguments, for which `1 - 2 / (exp(2x) + 1)` would cancel.
#[inline]
pub fn tanh_f32(x: f32) -> f32 {
    let size = x.abs();
    let value = if size >= 0.625 {
        let (near_one, n) = exp_parts_f32(2.0 * Float::min(size, 10.0));
        Float::mul_add((add_to_exponent(near_one, n) + 1.0).recip(), -2.0, 1.0)
    } else {
        let square = x * x;
        Float::mul_add(square * square.polynomial(&TANH), size, size)
    };
    value.copysign(x)
}

/// `ln(x + sqrt(x² + sign))`, for a positive `x` and a positive number under the root.
#[inline]
fn area<T: Real>(x: T, sign: T) -> T {
    if x < T::tiny().recip() {
        ln_of_wide((Wide::product(x, x) + sign).sqrt() + x)
    } else if x.is_finite() {
        (wide_ln(x) + Wide::ln_2()).high
    } else {
        x
    }
}

#[inline]
pub fn asinh<T: Real>(x: T) -> T {
    if x.abs() < T::tiny() { x } else { area(x.abs(), T::ONE).copysign(x) }
}

#[inline]
pub fn acosh<T: Real>(x: T) -> T {
    if x > T::ONE {
        area(x, -T::ONE)
    } else if x == T::ONE {
        T::ZERO
    } else {
        T::NAN
    }
}

#[inline]
pub fn atanh<T: Real>(x: T) -> T {
    let size = x.abs();
    if size < T::tiny() {
        x
    } else if size < T::ONE {
        let ratio = Wide::ordered_sum(T::ONE, size) / Wide::ordered_sum(T::ONE, -size);
        (ln_of_wide(ratio) * T::of(0.5)).copysign(x)
    } else if size == T::ONE {
        T::INFINITY.copysign(x)
    } else {
        T::NAN
    }
}
