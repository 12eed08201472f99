//! Rounds a decimal number of up to 19 digits to the nearest float: the Eisel-Lemire algorithm.
//!
//! A power of ten is a power of five times a power of two. The digits are multiplied by the first 128 bits of the power
//! of five, and the product's leading bits are the mantissa. Mushtak and Lemire ("Fast number parsing without
//! fallback", 2023) prove that the bits which were cut off never change the rounding.

use super::powers::{GREATEST, LEAST, POWERS_OF_FIVE};

/// `f32` or `f64`, as a run-time value, so that one kernel serves both. Floats are their bits, without the sign.
#[derive(Clone, Copy)]
pub struct Format {
    pub is_f64: bool,
    /// The bits of the fraction, without the leading one.
    fraction: u32,
    bias: i32,
}

impl Format {
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn new(is_f64: bool) -> Self {
        let (fraction, bias) = if is_f64 { (52, 1023) } else { (23, 127) };
        Self { is_f64, fraction, bias }
    }

    pub fn power_of_two(self, exponent: i32) -> u64 {
        ((self.bias + exponent) as u64) << self.fraction
    }

    pub fn infinity(self) -> u64 {
        self.power_of_two(self.bias + 1)
    }

    pub fn nan(self) -> u64 {
        self.infinity() | 1 << (self.fraction - 1)
    }

    pub fn sign(self) -> u64 {
        self.power_of_two(self.bias + 2)
    }

    /// A signalling NaN, which no text reads as, in place of the number at byte `at`.
    pub fn placeholder(self, at: u32) -> u64 {
        self.infinity() + 1 + u64::from(at)
    }

    /// Where the number is, if `bits` are a placeholder.
    pub fn placeholder_of(self, bits: u64) -> Option<u32> {
        (self.infinity() < bits && bits < self.nan()).then(|| (bits - self.infinity() - 1) as u32)
    }

    /// Whether an integer other than 0 is exact.
    pub fn holds(self, integer: u64) -> bool {
        integer >> integer.trailing_zeros() >> (self.fraction + 1) == 0
    }

    /// A finite float as an integer and the power of two that it is multiplied by.
    pub fn split(self, bits: u64) -> (u64, i32) {
        let exponent = (bits >> self.fraction).max(1);
        (bits - ((exponent - 1) << self.fraction), exponent as i32 - self.bias - self.fraction as i32)
    }

    /// The float nearest to `digits` times ten to the `scale`, or of two such the even one.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn round(self, digits: u64, scale: i32) -> u64 {
        if digits == 0 || scale < LEAST {
            return 0;
        }
        let Some(&[first, second]) = POWERS_OF_FIVE.get((scale - LEAST) as usize) else {
            debug_assert!(scale > GREATEST);
            return self.infinity();
        };
        let zeros = digits.leading_zeros();
        let times = |half: u64| u128::from(digits << zeros) * u128::from(half);
        let product = times(first) + (times(second) >> 64);
        let (high, low) = ((product >> 64) as u64, product as u64);

        // 217,706 / 2^16 is the binary logarithm of ten, near enough for all scales.
        let top = (high >> 63) as u32;
        let exponent = ((217_706 * scale) >> 16) + 63 + top as i32 - zeros as i32 + self.bias;
        // The mantissa keeps one more bit, to round by. A subnormal one is shorter.
        let shift = top + 61 - self.fraction + (1 - exponent).max(0) as u32;
        let mantissa = high.unbounded_shr(shift);
        // Only at these scales can 19 digits lie exactly in the middle between two floats.
        let ties = if self.is_f64 { -4..=23 } else { -17..=10 };
        let is_tie = low <= 1 && ties.contains(&scale) && mantissa.unbounded_shl(shift) == high;
        let rounded = (mantissa + u64::from(!(is_tie && mantissa % 4 == 1))) >> 1;
        // The leading one adds to the exponent, and so does a carry out of the fraction.
        ((((exponent - 1).max(0) as u64) << self.fraction) + rounded).min(self.infinity())
    }
}
