//! Sine, cosine and tangent of an `f64`, by the method that `trig_f32.rs` describes.
//!
//! The reduced angle and both polynomials are [`Wide`] numbers here, so the tangent can be their quotient. The
//! `libm` crate would do too, but its reduction of huge angles needs a stack and far more code.

use core::f64::consts::{FRAC_2_PI, FRAC_PI_2};
use core::hint::cold_path;

use super::Float;
use super::coefficients::{COS_F64, SIN_F64, TWO_OVER_PI};
use super::real::Real;
use super::wide::Wide;

/// The pieces of π/2.
const HALF_PI: [f64; 3] = [FRAC_PI_2, 6.123233995736766e-17, -1.4973849048591698e-33];
/// The least angle that is reduced in integers.
const HUGE: f64 = (1 << 30) as f64;

#[inline]
pub fn sin(x: f64) -> f64 {
    sin_cos(x).0
}

#[inline]
pub fn cos(x: f64) -> f64 {
    sin_cos(x).1
}

#[inline]
pub fn sin_cos(x: f64) -> (f64, f64) {
    let (sin, cos) = wide_sin_cos(x);
    (if x == 0.0 { x } else { sin.high }, cos.high)
}

#[inline]
pub fn tan(x: f64) -> f64 {
    let (sin, cos) = wide_sin_cos(x);
    if x == 0.0 { x } else { (sin / cos).high }
}

#[inline]
fn wide_sin_cos(x: f64) -> (Wide<f64>, Wide<f64>) {
    let (r, n) = if x.abs() >= HUGE { reduce_huge(x) } else { reduce(x, FRAC_2_PI, HALF_PI) };
    let square = Wide::product(r.high, r.high);
    let s = square.high;
    let head = Wide::ordered_sum(1.0, -0.5 * s);
    // The low word of `r` counts with each function's slope.
    let sin_tail = Float::mul_add(r.high * s, s.polynomial(&SIN_F64), r.low * head.high);
    let errors = Float::mul_add(r.low, -r.high, Float::mul_add(square.low, -0.5, head.low));
    let cos_tail = Float::mul_add(s * s, s.polynomial(&COS_F64), errors);
    let (sin, cos) = (Wide::ordered_sum(r.high, sin_tail), Wide::ordered_sum(head.high, cos_tail));
    let (sin, cos) = if n & 1 == 0 { (sin, cos) } else { (cos, -sin) };
    if n & 2 == 0 { (sin, cos) } else { (-sin, -cos) }
}

/// The reduced angle and the quadrant, for an angle of ordinary size. The first subtraction is exact.
#[inline(always)]
pub fn reduce<T: Real>(x: T, two_over_pi: T, half_pi: [T; 3]) -> (Wide<T>, i32) {
    let (multiple, n) = x.nearest_integer(two_over_pi);
    let second = Wide::product(multiple, -half_pi[1]);
    let head = Wide::ordered_sum(multiple.mul_add(-half_pi[0], x), second.high);
    (Wide::ordered_sum(head.high, multiple.mul_add(-half_pi[2], head.low + second.low)), n)
}

/// Multiplies the angle's significand by a window of 192 bits of 2/π.
#[inline(always)]
fn reduce_huge(x: f64) -> (Wide<f64>, i32) {
    const SIGNIFICAND: u64 = (1 << 53) - 1;

    cold_path();
    if !x.is_finite() {
        return (Wide::new(f64::NAN), 0);
    }
    let significand = u128::from(x.to_bits() & SIGNIFICAND | 1 << 52);
    let shift = (2046 - (x.abs().to_bits() >> 52)) as usize % 1024;
    let word = |i: usize| TWO_OVER_PI[shift / 64 + i];
    let term =
        |i: usize| significand * u128::from(word(i) >> (shift % 64) | word(i + 1) << 1 << (63 - shift % 64));
    // The number of quarter turns modulo 4, with 126 bits after the point.
    let turns = (term(2) << 64).wrapping_add(term(1) + (term(0) >> 64));
    let turns = if x < 0.0 { turns.wrapping_neg() } else { turns };

    let fraction = (turns << 2) as i128;
    let high = (fraction >> 75) as i64 as f64 * f64::power_of_two(-53);
    let middle = ((fraction >> 22) as u64 & SIGNIFICAND) as f64 * f64::power_of_two(-106);
    let low = f64::from(fraction as u32 & 0x3f_ffff) * f64::power_of_two(-128);
    let r = (Wide::ordered_sum(high, middle) + low) * Wide { high: HALF_PI[0], low: HALF_PI[1] };
    (r, (turns.wrapping_add(1 << 125) >> 126) as i32)
}
