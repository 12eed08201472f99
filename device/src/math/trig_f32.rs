//! Sine, cosine and tangent of an `f32`.
//!
//! The angle is written as `n * π/2 + r`, with `|r| <= π/4`. Polynomials give the functions of `r`, and the two
//! lowest bits of `n`, the quadrant, say which of them is the answer and with what sign.
//!
//! Near a multiple of π/2, finding `r` cancels many bits. For an angle of ordinary size, three floats hold
//! enough of π/2 to subtract it piece by piece (Cody and Waite's method). A huge angle is multiplied by 2/π in
//! integers instead (Payne and Hanek's method).

use core::f32::consts::{FRAC_2_PI, FRAC_PI_2};
use core::hint::{cold_path, select_unpredictable};

use super::coefficients::{COS, SIN, TAN};
use super::real::Real;
use super::wide::Wide;
use super::{Float, trig_f64};

/// The pieces of π/2. All are positive, so that subtracting zero times each keeps the sign of -0.0.
const HALF_PI: [f32; 3] = [FRAC_PI_2.next_down(), 7.5497894e-8, 5.390303e-15];
/// The least angle for which those pieces are not enough.
const HUGE: f32 = 65536.0;

#[inline]
pub fn sin(x: f32) -> f32 {
    let (r, n) = reduce(x);
    sine_in_quadrant(r, n)
}

#[inline]
pub fn cos(x: f32) -> f32 {
    let (r, n) = reduce(x);
    sine_in_quadrant(r, n.wrapping_add(1))
}

#[inline]
pub fn sin_cos(x: f32) -> (f32, f32) {
    let (r, n) = reduce(x);
    (sine_in_quadrant(r, n), sine_in_quadrant(r, n.wrapping_add(1)))
}

/// The tangent's slope magnifies the rounding error of `r`, so this keeps `r` as a wide number.
#[inline]
pub fn tan(x: f32) -> f32 {
    let (r, n) = if x.abs() >= HUGE { reduce_huge(x) } else { trig_f64::reduce(x, FRAC_2_PI, HALF_PI) };
    let square = r.high * r.high;
    let tail = Float::mul_add(r.high * square, square.polynomial(&TAN), Float::mul_add(r.low, square, r.low));
    let tangent = Wide::ordered_sum(r.high, tail);
    if n & 1 == 1 {
        (Wide::new(-1.0) / tangent).high
    } else if x == 0.0 {
        x
    } else {
        tangent.high
    }
}

/// `sin(n * π/2 + r)`. Computing both polynomials is faster than a branch on which a warp's threads differ.
#[inline(always)]
fn sine_in_quadrant(r: f32, n: i32) -> f32 {
    let square = r * r;
    // Adding 0.0 makes a zero cube positive, and so the sine of -0.0 negative.
    let sine = Float::mul_add(Float::mul_add(r, square, 0.0), square.polynomial(&SIN), r);
    let cosine = Float::mul_add(square, square.polynomial(&COS), 1.0);
    let value = if n & 1 == 0 { sine } else { cosine };
    if n & 2 == 0 { value } else { -value }
}

/// `r`, and the lowest bits of `n`.
#[inline(always)]
fn reduce(x: f32) -> (f32, i32) {
    if x.abs() >= HUGE {
        let (r, n) = reduce_huge(x);
        return (r.high, n);
    }
    let (multiple, n) = x.nearest_integer(FRAC_2_PI);
    (HALF_PI.iter().fold(x, |rest, &piece| Float::mul_add(multiple, -piece, rest)), n)
}

/// Multiplies the angle's significand by a window of 96 bits of 2/π. The bits above the window would add only
/// whole turns, and those below it are too small to matter.
#[inline(always)]
fn reduce_huge(x: f32) -> (Wide<f32>, i32) {
    /// 2/π times 2^198, from the lowest word up.
    const TWO_OVER_PI: [u64; 4] = [0xd8a5_664f_10e4_107f, 0x9d5_f47d_4d37_7036, 0xbe60_db93_9105_4a7f, 0x28];
    /// π/2 times 2^62.
    const FIXED_HALF_PI: i64 = 0x6487_ed51_10b4_611a;

    cold_path();
    if !x.is_finite() {
        return (Wide::new(f32::NAN), 0);
    }
    let significand = u64::from(x.to_bits() & 0x7f_ffff | 0x80_0000);
    let shift = 254 - (x.to_bits() >> 23 & 0xff);
    // An index into the table would put it into memory.
    let word = |i: usize| select_unpredictable(shift < 64, TWO_OVER_PI[i], TWO_OVER_PI[i + 1]);
    let window = |i: usize| word(i) >> (shift % 64) | word(i + 1) << 1 << (63 - shift % 64);
    let (low, high) = (window(0), window(1));
    // The number of quarter turns modulo 4, with 62 bits after the point.
    let turns = significand
        .wrapping_mul(high << 32 | low >> 32)
        .wrapping_add((significand * (low & 0xffff_ffff)) >> 32);
    let turns = if x < 0.0 { turns.wrapping_neg() } else { turns };

    let n = turns.wrapping_add(1 << 61) >> 62;
    let fixed = ((i128::from((turns << 2) as i64) * i128::from(FIXED_HALF_PI)) >> 64) as i64;
    let high = fixed as f32;
    (Wide { high, low: (fixed - high as i64) as f32 }.scaled(f32::power_of_two(-62)), n as i32)
}
