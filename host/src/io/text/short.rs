//! Short decimals such as `-12.345678`, read eight digits at a time and without a branch on their length.
//!
//! Most numbers in tables are of this kind, and a parser that steps through their digits spends most of
//! its time on the branches that it mispredicts.

use crate::io::Number;

const POWERS_OF_TEN: [u32; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// The number that `text` starts with, and its length, if it has at most 8 digits on each side of `mark`
/// and at most 15 bytes. An exponent is not looked for. `None` says nothing about the text's validity.
#[inline(always)]
pub(super) fn parse_prefix<T: Number>(text: &[u8], mark: u8) -> Option<(T, usize)> {
    let window: &[u8; 32] = text.first_chunk()?;
    let word = |at: usize| u64::from_le(bytemuck::pod_read_unaligned(&window[at..at + 8]));
    let sign = usize::from(window[0] == b'-');

    let stops =
        u128::from(non_digits(word(0)) & !((sign as u64) << 7)) | u128::from(non_digits(word(8))) << 64;
    let point = stops.trailing_zeros() as usize / 8;
    if !(1..=8).contains(&(point - sign)) {
        return None;
    }
    let (mut mantissa, mut scale, mut end) = (digits_value(word(sign), point - sign), 1, point);
    if window[point] == mark {
        end = (stops & (stops - 1)).trailing_zeros() as usize / 8;
        let decimals = end - point - 1;
        if end == 16 || !(1..=8).contains(&decimals) {
            return None;
        }
        scale = POWERS_OF_TEN[decimals];
        mantissa = mantissa * u64::from(scale) + digits_value(word(point + 1), decimals);
    }
    // Both operands are exact, so the division is the only rounding.
    let bits = (mantissa.cast_signed() as f64 / f64::from(scale)).to_bits();
    // Rounding again to f32 gives what rounding once would, unless the first result lies halfway between
    // two f32 values: then it no longer tells on which side the number was.
    if size_of::<T>() == 4 && bits % (1 << 29) == 1 << 28 {
        return None;
    }
    Some((T::round_f64(f64::from_bits(bits | (sign as u64) << 63)), end))
}

const fn repeated(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// The top bit of each byte that is not an ASCII digit.
#[inline]
fn non_digits(word: u64) -> u64 {
    let values = word ^ repeated(b'0');
    (((values & repeated(0x7f)) + repeated(0x80 - 10)) | values) & repeated(0x80)
}

/// The value of the first `count` bytes, which are 1 to 8 digits. Each step joins neighbouring groups.
#[inline]
fn digits_value(word: u64, count: usize) -> u64 {
    let ones = (word << (64 - 8 * count)) & repeated(0x0f);
    let twos = (ones.wrapping_mul((10 << 8) + 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul((100 << 16) + 1) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul((10_000 << 32) + 1) >> 32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse<T: Number>(number: &str) -> Option<(T, usize)> {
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
