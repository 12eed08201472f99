//! What an algorithm must know about a float's format, so that one text serves `f32` and `f64`.

use super::{Float, coefficients};

pub trait Real: Float {
    /// The number of bits in the significand.
    const PRECISION: i32;
    /// The exponent of the greatest finite number.
    const MAX_EXPONENT: i32;
    const MIN_POSITIVE: Self;
    const INFINITY: Self;
    const NAN: Self;
    const ZERO: Self;
    const ONE: Self;
    const EXP_TAIL: &[Self];
    const ATANH_TAIL: &[Self];
    const ERFCX: &[Self];

    /// The nearest number to a constant.
    fn of(value: f64) -> Self;

    /// The nearest number to an integer.
    fn of_integer(value: i32) -> Self;

    /// 2^`exponent`, which must be a normal number.
    fn power_of_two(exponent: i32) -> Self;

    /// The integer nearest to `self * factor`, in both forms. It must be less than 2^22 in size.
    fn nearest_integer(self, factor: Self) -> (Self, i32);

    /// Writes a positive normal number as `m * 2^e`, with `least <= m < 2 * least`. Returns `(m, e)`.
    fn split(self, least: Self) -> (Self, i32);

    /// The polynomial with these coefficients, from the lowest power up, by Horner's rule.
    #[inline(always)]
    fn polynomial(self, coefficients: &[Self]) -> Self {
        let mut power = coefficients.len() - 1;
        let mut sum = coefficients[power];
        while power > 0 {
            power -= 1;
            sum = sum.mul_add(self, coefficients[power]);
        }
        sum
    }

    /// `self * 2^exponent`, for up to twice the exponent of a normal number.
    #[inline(always)]
    fn scale(self, exponent: i32) -> Self {
        let half = exponent >> 1;
        self * Self::power_of_two(half) * Self::power_of_two(exponent - half)
    }

    /// A number whose square vanishes when added to 1.
    #[inline(always)]
    fn tiny() -> Self {
        Self::power_of_two(-Self::PRECISION / 2 - 2)
    }
}

macro_rules! real {
    ($float:ident, $bits:ty, $signed:ty, $exp:ident, $atanh:ident, $erfcx:ident) => {
        impl Real for $float {
            const PRECISION: i32 = $float::MANTISSA_DIGITS as i32;
            const MAX_EXPONENT: i32 = $float::MAX_EXP - 1;
            const MIN_POSITIVE: Self = $float::MIN_POSITIVE;
            const INFINITY: Self = $float::INFINITY;
            const NAN: Self = $float::NAN;
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const EXP_TAIL: &[Self] = &coefficients::$exp;
            const ATANH_TAIL: &[Self] = &coefficients::$atanh;
            const ERFCX: &[Self] = &coefficients::$erfcx;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn of_integer(value: i32) -> Self {
                value as Self
            }

            #[inline(always)]
            fn power_of_two(exponent: i32) -> Self {
                Self::from_bits((exponent.wrapping_add(Self::MAX_EXPONENT) as $bits) << (Self::PRECISION - 1))
            }

            #[inline(always)]
            fn nearest_integer(self, factor: Self) -> (Self, i32) {
                // Near this number the floats are the integers. So adding it rounds, and leaves the integer in
                // the lowest bits. That is faster on a GPU than rounding and converting.
                const SHIFT: $float = 1.5 / $float::EPSILON;
                let shifted = Float::mul_add(self, factor, SHIFT);
                (shifted - SHIFT, shifted.to_bits().wrapping_sub(SHIFT.to_bits()) as i32)
            }

            #[inline(always)]
            fn split(self, least: Self) -> (Self, i32) {
                let exponent =
                    self.to_bits().wrapping_sub(least.to_bits()) as $signed >> (Self::PRECISION - 1);
                let rest = self.to_bits().wrapping_sub((exponent << (Self::PRECISION - 1)) as $bits);
                (Self::from_bits(rest), exponent as i32)
            }
        }
    };
}

real!(f32, u32, i32, EXP_TAIL_F32, ATANH_TAIL_F32, ERFCX_F32);
real!(f64, u64, i64, EXP_TAIL_F64, ATANH_TAIL_F64, ERFCX_F64);
