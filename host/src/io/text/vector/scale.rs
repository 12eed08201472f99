//! From digits and a power of ten to the nearest float, in loops that the compiler vectorises.
//!
//! A small integer and a small power of ten are exact as `f64`, so their quotient is rounded correctly. Any others are
//! each held as the sum of two `f64`, which gives their product to 100 bits. That settles the rounding unless the
//! product is next to halfway between two floats, and then the cell is left to a slower reader.

use super::BATCH;
use super::digits::{Digits, MINUS, ODD, decimals};
use crate::io::Real;
use crate::io::text::convert::{INEXACT, Rules};
use crate::sys::Avx2;

/// What the digits of each shape of a narrow cell are divided by.
static DIVISORS: [f64; 256] = {
    let (mut divisors, mut shape) = ([f64::NAN; 256], 0);
    while shape < ODD {
        let power = 10_u64.pow(decimals(shape as u64) as u32 % 16) as f64;
        divisors[shape as usize] = if shape & MINUS == 0 { power } else { -power };
        shape += 1;
    }
    divisors
};

/// With exponents up to this size, no part of a product overflows or is subnormal.
const REACH: usize = 255;

/// The powers of ten from `-REACH` to `REACH` as sums of two floats, and then NaN.
static POWERS: [[f64; 2]; 2 * REACH + 2] = {
    /// `bits` times 2 to the `exponent`, where the highest of the 128 bits is set.
    const fn split((bits, exponent): (u128, i32)) -> [f64; 2] {
        let (unit, rest) = (f64::from_bits(((1023 + exponent) as u64) << 52), bits % (1 << 75));
        [(bits - rest) as f64 * unit, rest as f64 * unit]
    }
    const fn normal(bits: u128, exponent: i32) -> (u128, i32) {
        (bits << bits.leading_zeros(), exponent - bits.leading_zeros() as i32)
    }
    let (mut powers, mut step) = ([[f64::NAN; 2]; 2 * REACH + 2], 0);
    let [mut up, mut down] = [normal(1, 0); 2];
    while step <= REACH {
        (powers[REACH + step], powers[REACH - step]) = (split(up), split(down));
        (up, down) = (normal(up.0 / 8 * 5, up.1 + 4), normal(down.0 / 5, down.1 - 1));
        step += 1;
    }
    powers
};

/// Writes the value of each narrow cell, or NaN if it is not plain. Returns whether any is not.
#[inline(never)]
pub(super) fn divide<T: Real>(avx: Avx2, digits: &Digits, rules: Rules, values: &mut [T]) -> bool {
    let watched = if rules.watches_groups() { 1e3 } else { 0.0 };
    avx.run(
        #[inline(always)]
        move || {
            let mut odd = 0;
            let numbers = digits.low.as_flattened().iter().zip(digits.shapes.as_flattened());
            for (value, (&integer, &shape)) in values.iter_mut().zip(numbers) {
                let (digits, divisor) = (exact(integer), DIVISORS[usize::from(shape as u8)]);
                let quotient = digits / divisor;
                let is_odd = quotient.is_nan()
                    | (integer >> 52 != 0)
                    | (divisor.abs() == watched) & could_be_grouped(digits)
                    | (divisor.abs() > 1.0) & is_halfway::<T>(quotient);
                *value = unless(is_odd, quotient);
                odd |= u64::from(is_odd).wrapping_neg();
            }
            odd != 0
        },
    )
}

/// Writes the value of each cell times 10 to its exponent, or NaN if it is not plain.
#[inline(never)]
pub(super) fn multiply<T: Real>(
    avx: Avx2,
    digits: &Digits,
    exponents: &[i64; BATCH],
    rules: Rules,
    values: &mut [T],
) {
    const ERROR: f64 = 1.0 / (1_u128 << 96) as f64;
    let watched = if rules.watches_groups() { -3 } else { i64::MIN };
    let inexact = if rules.has_rounded { f64::INFINITY } else { INEXACT / 2.0 };
    avx.run(
        #[inline(always)]
        move || {
            let integers = digits.high.as_flattened().iter().zip(digits.low.as_flattened());
            let scales = digits.shapes.as_flattened().iter().zip(exponents);
            for (value, ((&high, &low), (&shape, &exponent))) in values.iter_mut().zip(integers.zip(scales)) {
                let exponent = exponent - decimals(shape) as i64;
                let [power, power_rest] =
                    POWERS[((exponent + REACH as i64) as u32).min(2 * REACH as u32 + 1) as usize];

                let (upper, upper_rest) = product(exact(high), 1e16);
                let (lower, lower_rest) = sum(exact(low >> 8) * 256.0, exact(low % 256));
                let (digits, rest) = sum(upper, lower);
                let (size, size_rest) = product(digits, power);
                let rest =
                    (rest + upper_rest + lower_rest).mul_add(power, digits.mul_add(power_rest, size_rest));
                let (least, size) = (size + size.mul_add(-ERROR, rest), size + size.mul_add(ERROR, rest));

                let is_normal = (size >= f64::from(f32::MIN_POSITIVE)) & (size <= f64::from(f32::MAX));
                let is_odd = (least != size)
                    | (shape == u64::from(ODD))
                    | (high >> 52 != 0)
                    | (exponent == watched) & could_be_grouped(digits)
                    | (exponent == 0) & (size >= inexact)
                    | is_halfway::<T>(size)
                    | (size_of::<T>() == 4) & !is_normal & (size != 0.0);
                *value = unless(is_odd, f64::from_bits(size.to_bits() | (shape / u64::from(MINUS)) << 63));
            }
        },
    );
}

/// An integer below 2^52 as a float. AVX2 has no instruction for that.
#[inline(always)]
fn exact(integer: u64) -> f64 {
    const TWO_TO_52: f64 = (1_u64 << 52) as f64;
    f64::from_bits(integer | TWO_TO_52.to_bits()) - TWO_TO_52
}

/// The rounded sum and what it lacks, if `greater` is 0 or not less than `lesser`.
#[inline(always)]
fn sum(greater: f64, lesser: f64) -> (f64, f64) {
    (greater + lesser, lesser - (greater + lesser - greater))
}

/// The rounded product and what it lacks.
#[inline(always)]
fn product(left: f64, right: f64) -> (f64, f64) {
    (left * right, left.mul_add(right, -(left * right)))
}

/// Whether these digits, three of them after a point, may have a form like `1.234`.
#[inline(always)]
fn could_be_grouped(digits: f64) -> bool {
    (1e3..1e6).contains(&digits)
}

/// Rounding again to `f32` gives what rounding once would, unless the first result lies halfway between two `f32`.
#[inline(always)]
fn is_halfway<T>(rounded: f64) -> bool {
    (size_of::<T>() == 4) & (rounded.to_bits() % (1 << 29) == 1 << 28)
}

#[inline(always)]
fn unless<T: Real>(is_odd: bool, value: f64) -> T {
    // All bits together are a NaN.
    T::round_f64(f64::from_bits(value.to_bits() | u64::from(is_odd).wrapping_neg()))
}
