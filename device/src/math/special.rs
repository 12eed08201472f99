//! The special functions that `warpline-cuda-std` offers and the `libm` crate lacks. They may change in any
//! release.
//!
//! They are in this crate to share its wide arithmetic, and its exemption from the builder's fast maths (see
//! `methods.rs`). All compute in `f64`. The inverse functions use Newton's method.

use core::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, PI, SQRT_2};

use super::Float;
use super::erf::wide_erfcx;
use super::exponential::exp_of_wide;
use super::logarithm::wide_ln;
use super::wide::Wide;

/// `(sin(πx), cos(πx))`. Taking whole quarter turns from `x` is exact, unlike taking them from `πx`.
#[cfg_attr(target_os = "cuda", inline(never))]
pub fn sin_cos_pi(x: f64) -> (f64, f64) {
    let within_turn = x - 2.0 * Float::trunc(0.5 * x);
    let quarters = Float::round_ties_even(2.0 * within_turn);
    let angle = Wide::constant(PI, 1.2246467991473532e-16) * (within_turn - 0.5 * quarters);
    let (sin, cos) = Float::sin_cos(angle.high);
    let (sin, cos) = (Float::mul_add(angle.low, cos, sin), Float::mul_add(angle.low, -sin, cos));
    let (sin, cos) = match quarters as i32 & 3 {
        0 => (sin, cos),
        1 => (cos, -sin),
        2 => (-sin, -cos),
        _ => (-cos, sin),
    };
    // IEEE 754 gives a zero sine the sign of `x`, and makes a zero cosine positive.
    (if sin == 0.0 { 0.0_f64.copysign(x) } else { sin }, cos + 0.0)
}

/// `1 / cbrt(x)`.
#[cfg_attr(target_os = "cuda", inline(never))]
pub fn rcbrt(x: f64) -> f64 {
    1.0 / Float::cbrt(x)
}

/// `exp(x²) * erfc(x)`.
#[cfg_attr(target_os = "cuda", inline(never))]
pub fn erfcx(x: f64) -> f64 {
    if x > 1e9 {
        0.5 * FRAC_2_SQRT_PI / x
    } else if x > 0.125 {
        wide_erfcx(x).high
    } else {
        exp_of_wide(Wide::product(x, x), 0) * Float::erfc(x)
    }
}

/// The inverse of `erf`.
#[cfg_attr(target_os = "cuda", inline(never))]
pub fn erfinv(y: f64) -> f64 {
    if y.abs() > 0.5 { invert_tail(1.0 - y.abs()) } else { invert_centre(y) }.copysign(y)
}

/// The inverse of `erfc`.
#[cfg_attr(target_os = "cuda", inline(never))]
pub fn erfcinv(y: f64) -> f64 {
    if y < 0.5 { invert_tail(y) } else { erfinv(1.0 - y) }
}

/// Solves `erf(x) = y` for `|y| <= 1/2`, from the first two terms of the inverse's series.
fn invert_centre(y: f64) -> f64 {
    let mut x = y * (1.0 + PI / 12.0 * y * y) / FRAC_2_SQRT_PI;
    for _ in 0..3 {
        x -= (Float::erf(x) - y) * Float::exp(x * x) / FRAC_2_SQRT_PI;
    }
    x
}

/// Solves `erfc(x) = y` for `y <= 1/2`. The logarithm of that equation is nearly a parabola, and cannot underflow.
fn invert_tail(y: f64) -> f64 {
    let target = wide_ln(y);
    if !target.high.is_finite() {
        return -target.high;
    }
    // For a large x, erfc(x) is near exp(-x²) / (x √π).
    let mut x = Float::sqrt(-target.high - 0.5 * Float::ln(-PI * target.high));
    for _ in 0..4 {
        let scaled = wide_erfcx(x);
        let excess = wide_ln(scaled.high) + scaled.low / scaled.high - Wide::product(x, x) - target;
        x += excess.high * scaled.high / FRAC_2_SQRT_PI;
    }
    x
}

/// The standard normal distribution function, `erfc(-x / √2) / 2`.
#[cfg_attr(target_os = "cuda", inline(never))]
pub fn norm_cdf(x: f64) -> f64 {
    // The tail magnifies the rounding error of the quotient, so the slope corrects for it.
    let z = Wide::constant(FRAC_1_SQRT_2, -4.833646656726457e-17) * -x.clamp(-40.0, 40.0);
    0.5 * (Float::erfc(z.high) - z.low * FRAC_2_SQRT_PI * Float::exp(-z.high * z.high))
}

/// The inverse of [`norm_cdf`].
#[cfg_attr(target_os = "cuda", inline(never))]
pub fn inv_norm_cdf(p: f64) -> f64 {
    0.0 - SQRT_2 * erfcinv(2.0 * p)
}
