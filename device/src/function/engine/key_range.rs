//! A comparison with a scalar, as a range of unsigned keys.
//!
//! A number's *key* is its bits, changed so that keys are in the order of the numbers. The NaNs then lie outside the
//! two infinities, and the two zeros are neighbours. So the values for which a comparison holds have one range of keys,
//! or all keys outside of one. One test without a branch serves every comparison and every type of a width.

use bytemuck::{Pod, Zeroable};

use crate::function::Compare;
use crate::operator::Number;

/// The values of one width that a filter keeps.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct KeyRange {
    /// The bits of a value that count. Without its sign, a float is its absolute value.
    kept_bits: u64,
    /// The bits that are flipped in every value, and those that are flipped too if its highest bit is set.
    flipped: u64,
    flipped_if_negative: u64,
    /// The least key in the range, and the distance from that to the greatest.
    least: u64,
    span: u64,
    /// 1 if the values outside the range are kept instead, or else 0.
    is_inverted: u64,
}

impl KeyRange {
    /// The bytes that are not 0.
    pub const NOT_ZERO: Self =
        Self { kept_bits: !0, flipped: 0, flipped_if_negative: 0, least: 0, span: 0, is_inverted: 1 };

    /// The values `x` for which `compare` holds with `y`.
    pub(crate) fn of<T: Number>(compare: Compare, y: T) -> Self {
        let (all, is_signed) = (u64::MAX >> (64 - 8 * size_of::<T>()), T::LEAST < T::zeroed());
        let sign = if is_signed { all ^ all >> 1 } else { 0 };
        let flipped_if_negative = if T::IS_FLOAT { all >> 1 } else { 0 };
        let mut range = Self { kept_bits: all, flipped: sign, flipped_if_negative, ..Self::default() };
        let key = |value: T| i128::from(range.key::<T>(value.to_word()) & all);
        let (least, greatest) = (key(T::LEAST), key(T::GREATEST));
        let zero = key(T::zeroed());
        // The keys of the first and the last value that equal `y`.
        let (first, last) = if T::IS_FLOAT && y == T::zeroed() { (zero - 1, zero) } else { (key(y), key(y)) };
        let (low, high, is_inverted) = match compare {
            _ if y.is_nan() => (1, 0, compare == Compare::NotEqual),
            Compare::AbsLess if !T::IS_FLOAT => (2 * zero - last + 1, first - 1, false),
            Compare::AbsGreater if !T::IS_FLOAT => (2 * zero - last, first, true),
            Compare::Less | Compare::AbsLess => (least, first - 1, false),
            Compare::LessOrEqual => (least, last, false),
            Compare::Equal => (first, last, false),
            Compare::NotEqual => (first, last, true),
            Compare::GreaterOrEqual => (first, greatest, false),
            Compare::Greater | Compare::AbsGreater => (last + 1, greatest, false),
        };
        if T::IS_FLOAT && matches!(compare, Compare::AbsLess | Compare::AbsGreater) {
            range.kept_bits = all >> 1;
        }
        // An empty range is the outside of a full one.
        let (low, high, is_inverted) =
            if low <= high { (low.max(0), high, is_inverted) } else { (0, all.into(), !is_inverted) };
        Self { least: low as u64, span: (high - low) as u64, is_inverted: is_inverted.into(), ..range }
    }

    /// The key of a value of `W`'s width. Its higher bits are unspecified.
    #[inline(always)]
    fn key<W>(self, bits: u64) -> u64 {
        let bits = bits & self.kept_bits;
        let negative = match size_of::<W>() {
            1 => 0,
            4 => (bits as i32 >> 31) as u64,
            _ => (bits as i64 >> 63) as u64,
        };
        bits ^ self.flipped ^ negative & self.flipped_if_negative
    }

    /// Whether the value with these bits is kept. `W` is the unsigned integer of the values' width.
    #[inline(always)]
    pub fn holds<W: Number>(self, bits: W) -> bool {
        let distance = W::from_word(self.key::<W>(bits.to_word()).wrapping_sub(self.least));
        (distance <= W::from_word(self.span)) != (self.is_inverted != 0)
    }
}
