//! Short decimals such as `-12.345678`, read in one vector and without a branch on their length.
//!
//! Most numbers in tables are of this kind, and a parser that steps through their digits spends most of
//! its time on the branches that it mispredicts.

use bytemuck::{cast, pod_read_unaligned};
use wide::{i16x8, i32x4, u8x16, u16x8};

use crate::io::Real;

const POWERS_OF_TEN: [f64; 9] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8];

/// The number that `text` starts with, and its length, if it has at most 8 digits on each side of `mark`
/// and at most 15 bytes. An exponent is not looked for. `None` says nothing about the text's validity.
#[inline(always)]
pub(super) fn parse_prefix<T: Real>(text: &[u8], mark: u8) -> Option<(T, usize)> {
    let window: &[u8; 32] = text.first_chunk().filter(|_| cfg!(target_endian = "little"))?;
    // The `count` bytes from `at` on, at the end of eight.
    let part = |at: usize, count: usize| pod_read_unaligned::<u64>(&window[at..at + 8]) << (64 - 8 * count);
    let sign = usize::from(window[0] == b'-');

    let digits = (pod_read_unaligned::<u8x16>(&window[..16]) - u8x16::splat(b'0')).simd_le(u8x16::splat(9));
    let stops = !(u32::from(digits.to_bitmask() as u16) | sign as u32);
    let point = stops.trailing_zeros() as usize;
    if !(1..=8).contains(&(point - sign)) {
        return None;
    }
    let (mut fraction, mut scale, mut end) = (0, 1.0, point);
    if window[point] == mark {
        end = (stops & (stops - 1)).trailing_zeros() as usize;
        let decimals = end - point - 1;
        if end >= 16 || !(1..=8).contains(&decimals) {
            return None;
        }
        (fraction, scale) = (part(point + 1, decimals), POWERS_OF_TEN[decimals]);
    }
    let [whole, fraction] = values([part(sign, point - sign), fraction]);
    // With 14 digits at most, all is exact up to the division, which is the only rounding.
    let bits = ((whole * scale + fraction) / scale).to_bits();
    // Rounding again to f32 gives what rounding once would, unless the first result lies halfway between
    // two f32 values: then it no longer tells on which side the number was.
    if size_of::<T>() == 4 && bits % (1 << 29) == 1 << 28 {
        return None;
    }
    Some((T::round_f64(f64::from_bits(bits | (sign as u64) << 63)), end))
}

/// The values of two runs of eight digits, in which a zero byte is a 0. Each step joins neighbouring groups.
#[inline(always)]
fn values(digits: [u64; 2]) -> [f64; 2] {
    let ones = cast::<_, u16x8>(digits) & u16x8::splat(0x0f0f);
    let twos: u16x8 = (ones * u16x8::splat((10 << 8) + 1)) >> 8;
    let fours = cast::<_, i16x8>(twos).dot(i16x8::from_array([100, 1, 100, 1, 100, 1, 100, 1]));
    let fours = i16x8::from_i32x8_saturate(cast::<[i32x4; 2], _>([fours; 2]));
    let [first, second, ..] = fours.dot(i16x8::from_array([10_000, 1, 10_000, 1, 0, 0, 0, 0])).to_array();
    [first.into(), second.into()]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse<T: Real>(number: &str) -> Option<(T, usize)> {
        parse_prefix(format!("{number:32}").as_bytes(), b'.')
    }

    #[test]
    fn every_shape_gives_the_standard_library_s_bits_or_is_declined() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..200_000 {
            let (whole, decimals) = (random.usize(1..=10), random.usize(..=10));
            let mut digits = |count| (0..count).map(|_| random.digit(10)).collect::<String>();
            let (sign, point) = (["", "-"][round % 2], ["", "."][usize::from(decimals > 0)]);
            let number = format!("{sign}{}{point}{}", digits(whole), digits(decimals));
            let short = whole <= 8 && decimals <= 8 && number.len() <= 15;
            let expected = short.then(|| (number.parse::<f64>().unwrap().to_bits(), number.len()));
            assert_eq!(
                parse::<f64>(&number).map(|(value, end)| (value.to_bits(), end)),
                expected,
                "{number}"
            );
            if let Some((value, _)) = parse::<f32>(&number) {
                assert_eq!(value.to_bits(), number.parse::<f32>().unwrap().to_bits(), "{number}");
            }
        }
    }

    #[test]
    fn what_needs_more_care_is_declined() {
        for number in ["", "-", "--1", ".5", "5.", "+1", "nan", "16777217", "1111111111111111111111111111"] {
            assert_eq!(parse::<f32>(number), None, "{number}");
        }
    }
}
