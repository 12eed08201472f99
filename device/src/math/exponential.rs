//! Exponentials.
//!
//! Each writes its argument as `n * ln(2) + r`, with an integer `n` and `|r| <= ln(2) / 2`. A polynomial gives
//! `exp(r)`, and the factor 2^n goes into the result's exponent.

use core::f64::consts::{LN_2, LOG2_E};
use core::hint::select_unpredictable;

use super::Float;
use super::coefficients::{EXP, EXP2};
use super::real::Real;
use super::wide::Wide;

#[inline]
pub fn exp_f32(x: f32) -> f32 {
    let (near_one, n) = exp_parts_f32(x);
    join(x, 104.0, near_one, n)
}

#[inline]
pub fn exp2_f32(x: f32) -> f32 {
    let (near_one, n) = exp2_parts_f32(x);
    join(x, 151.0, near_one, n)
}

/// `exp(r)` and `n`.
#[inline(always)]
pub fn exp_parts_f32(x: f32) -> (f32, i32) {
    let (multiple, n) = x.nearest_integer(LOG2_E as f32);
    let ln_2 = Wide::<f32>::ln_2();
    let r = Float::mul_add(multiple, -ln_2.low, Float::mul_add(multiple, -ln_2.high, x));
    (Float::mul_add(Float::mul_add(r.polynomial(&EXP), r, 1.0), r, 1.0), n)
}

/// `2^(x - n)` and `n`.
#[inline(always)]
pub fn exp2_parts_f32(x: f32) -> (f32, i32) {
    let (whole, n) = x.nearest_integer(1.0);
    let r = x - whole;
    (Float::mul_add(r.polynomial(&EXP2), r, 1.0), n)
}

/// `value * 2^n` in one instruction, if both are normal numbers.
#[inline(always)]
pub fn add_to_exponent(value: f32, n: i32) -> f32 {
    f32::from_bits(value.to_bits().wrapping_add((n as u32) << 23))
}

/// `near_one * 2^n` for any argument `x`, with no branch. Past `limit`, the two parts mean nothing.
///
/// 2^n need not be a normal number, so it is applied as two factors. The second is so far from 1 that its square
/// is the infinity or zero that an argument past the limit needs.
#[inline(always)]
fn join(x: f32, limit: f32, near_one: f32, n: i32) -> f32 {
    let second = if x > 0.0 { f32::power_of_two(100) } else { f32::power_of_two(-100) };
    let first = add_to_exponent(f32::from_bits(2 * 1.0_f32.to_bits() - second.to_bits()), n);
    select_unpredictable(x.abs() > limit, second, near_one * first) * second
}

/// An argument past which the exponential is surely infinite, and that of its negative zero.
#[inline(always)]
pub fn limit<T: Real>() -> T {
    T::of(f64::from(T::MAX_EXPONENT + T::PRECISION + 2) * LN_2)
}

/// `exp(r) - 1` to about a tenth of an ulp, and `n`. The argument's size is at most [`limit`].
#[inline]
pub fn wide_parts<T: Real>(x: Wide<T>) -> (Wide<T>, i32) {
    let (multiple, n) = x.high.nearest_integer(T::of(LOG2_E));
    let ln_2 = Wide::<T>::ln_2();
    let r = Wide::sum(multiple.mul_add(-ln_2.high, x.high), multiple.mul_add(-ln_2.low, x.low));
    let square = Wide::product(r.high, r.high);
    let head = Wide::ordered_sum(r.high, square.high * T::of(0.5));
    let errors = square.low.mul_add(T::of(0.5), head.low) + r.low.mul_add(head.high, r.low);
    let tail = (square.high * r.high).mul_add(r.high.polynomial(T::EXP_TAIL), errors);
    (Wide::ordered_sum(head.high, tail), n)
}

/// `exp(x) * 2^shift`, for a small `shift`. If `x.high` is infinite, `x.low` may be anything.
#[inline]
pub fn exp_of_wide<T: Real>(x: Wide<T>, shift: i32) -> T {
    if x.high.abs() > limit() {
        return if x.high > T::ZERO { T::INFINITY } else { T::ZERO };
    }
    let (less_one, n) = wide_parts(x);
    let head = Wide::ordered_sum(T::ONE, less_one.high);
    (head.high + (head.low + less_one.low)).scale(n.wrapping_add(shift))
}

/// Past this argument, `exp(-x)` and 1 both vanish beside `exp(x)`.
#[inline(always)]
pub fn dominant<T: Real>() -> T {
    T::of(f64::from(T::PRECISION + 4) * LN_2)
}

/// `exp(x) - 1`, for an argument of at most twice the size of [`dominant`].
#[inline]
pub fn wide_exp_m1<T: Real>(x: T) -> Wide<T> {
    let (less_one, n) = wide_parts(Wide::new(x));
    let factor = T::power_of_two(n);
    Wide::sum(factor, -T::ONE) + less_one.scaled(factor)
}

#[inline]
pub fn exp_m1<T: Real>(x: T) -> T {
    if x > dominant() {
        exp_of_wide(Wide::new(x), 0)
    } else if x < -dominant::<T>() {
        -T::ONE
    } else {
        wide_exp_m1(x).high.copysign(x)
    }
}
