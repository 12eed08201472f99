//! Logarithms.
//!
//! Each writes its argument as `m * 2^e` with `m` near 1, so that `ln(x) = e * ln(2) + ln(m)`. The fast `f32`
//! functions take `ln(m)` from a polynomial in `m - 1`. The others need more bits, and use the series of
//! `ln(m) = 2 * atanh((m - 1) / (m + 1))`, which converges much faster.

use core::f64::consts::{FRAC_1_SQRT_2, LOG10_E};
use core::hint::cold_path;

use super::Float;
use super::coefficients::{LN, LOG2};
use super::real::Real;
use super::wide::Wide;

/// `(m, e)` with `least <= m < 2 * least`. If the logarithm is not finite, it is the error.
#[inline(always)]
fn decompose<T: Real>(mut x: T, least: T) -> Result<(T, T), T> {
    let mut shift = 0;
    if !(x >= T::MIN_POSITIVE && x < T::INFINITY) {
        cold_path();
        if !is_ordinary(x) {
            return Err(if x == T::ZERO {
                -T::INFINITY
            } else if x < T::ZERO {
                T::NAN
            } else {
                x
            });
        }
        shift = T::PRECISION;
        x *= T::power_of_two(shift);
    }
    let (m, e) = x.split(least);
    Ok((m, T::of_integer(e - shift)))
}

/// Whether the logarithm is finite.
#[inline(always)]
fn is_ordinary<T: Real>(x: T) -> bool {
    x > T::ZERO && x < T::INFINITY
}

#[inline]
pub fn ln_f32(x: f32) -> f32 {
    decompose(x, 2.0 / 3.0).map_or_else(core::convert::identity, |(m, e)| {
        let f = m - 1.0;
        Float::mul_add(e, core::f32::consts::LN_2, Float::mul_add(f * f.polynomial(&LN), f, f))
    })
}

#[inline]
pub fn log2_f32(x: f32) -> f32 {
    decompose(x, 2.0 / 3.0).map_or_else(core::convert::identity, |(m, e)| {
        let f = m - 1.0;
        Float::mul_add(f, core::f32::consts::LOG2_E, f * f.polynomial(&LOG2)) + e
    })
}

/// The logarithm with about ten bits more than a float holds, as a power needs. Any argument is allowed.
#[inline]
pub fn wide_ln<T: Real>(x: T) -> Wide<T> {
    decompose(x, T::of(FRAC_1_SQRT_2)).map_or_else(Wide::new, |(m, e)| {
        let q = Wide::new(m - T::ONE) / Wide::ordered_sum(T::ONE, m);
        let square = Wide::product(q.high, q.high);
        let s = square.high;
        let third = Wide::<T>::constant(1.0 / 3.0, 1.850371707708594e-17);
        let series = Wide::ordered_sum(third.high, s.mul_add(s.polynomial(T::ATANH_TAIL), third.low));
        let tail = square * q.high * series;
        let head = Wide::ordered_sum(q.high, tail.high);
        // The low word of `q` counts with the slope of atanh, which is 1 + q² + q⁴ + ...
        let low = head.low + tail.low + q.low.mul_add(s.mul_add(s, s), q.low);
        Wide::ln_2() * e + Wide { high: head.high, low }.scaled(T::of(2.0))
    })
}

/// The logarithm of a positive, finite number that is at least [`Real::tiny`] away from 1.
#[inline]
pub fn ln_of_wide<T: Real>(x: Wide<T>) -> T {
    let ln = wide_ln(x.high);
    ln.high + (ln.low + x.low / x.high)
}

#[inline]
pub fn ln_1p<T: Real>(x: T) -> T {
    if x.abs() < T::tiny() {
        (x * T::of(-0.5)).mul_add(x, x).copysign(x)
    } else if is_ordinary(T::ONE + x) {
        ln_of_wide(if x < T::ONE { Wide::ordered_sum(T::ONE, x) } else { Wide::ordered_sum(x, T::ONE) })
    } else {
        wide_ln(T::ONE + x).high
    }
}

#[inline]
pub fn log10<T: Real>(x: T) -> T {
    let ln = wide_ln(x);
    if is_ordinary(x) { (ln * Wide::constant(LOG10_E, 1.098319650216765e-17)).high } else { ln.high }
}

#[inline]
pub fn log<T: Real>(x: T, base: T) -> T {
    let (above, below) = (wide_ln(x), wide_ln(base));
    let is_plain = is_ordinary(above.high.abs()) && is_ordinary(below.high.abs());
    if is_plain { (above / below).high } else { above.high / below.high }
}
