//! Converts batches of cells with AVX2.
//!
//! Most cells are narrow and have no exponent, and a first round takes those. A second round cuts the quotes and
//! exponents off the others, and takes what has up to 31 digits. Each step is a loop of its own over a batch, because
//! a processor overlaps many turns of a short loop, but few of a long one.

mod digits;
mod scale;

use self::digits::{Digits, NARROW};
use super::convert::{Converted, Rules};
use crate::io::Real;
use crate::sys::Avx2;

const BATCH: usize = 64;

/// The cells that show whether the first round pays.
const SAMPLE: usize = 8;

/// Of a number's bytes, only the letter of its exponent has this bit, which is here in the places where it may be.
const LETTER: u64 = 0x0040_4040_4000_0000;

/// The memory that the rounds work in.
pub(super) struct Scratch(Box<Digits>);

impl Default for Scratch {
    fn default() -> Self {
        Self(Box::new(bytemuck::Zeroable::zeroed()))
    }
}

impl<T: Real> Converted<T> {
    /// Writes the values that vectors can, and lists the other cells as odd.
    pub(super) fn in_vectors(&mut self, avx: Avx2, text: &[u8], [before, ends]: [&[u32]; 2], rules: Rules) {
        let is_simple = |&(&before, &end): &(&u32, &u32)| {
            let word = last_word(text, end);
            end.wrapping_sub(before) as usize <= NARROW + 1
                && word & LETTER == 0
                && word >> 56 != u64::from(b'"')
        };
        if before.iter().zip(ends).rev().take(SAMPLE).filter(is_simple).count() > SAMPLE / 4 {
            let (digits, mut any_odd) = (&mut self.scratch.0, false);
            for ((before, ends), values) in
                before.chunks(BATCH).zip(ends.chunks(BATCH)).zip(self.values.chunks_mut(BATCH))
            {
                digits.read::<false>(avx, text, [before, ends], rules.mark);
                any_odd |= scale::divide(avx, digits, rules, values);
            }
            if any_odd {
                self.list_odd();
            }
        } else {
            self.odd.extend(0..ends.len() as u32);
        }

        let (mut values, mut exponents, mut kept) = ([T::zeroed(); BATCH], [0; BATCH], 0);
        for first in (0..self.odd.len()).step_by(BATCH) {
            let (cells, digits) = (first..self.odd.len().min(first + BATCH), &mut self.scratch.0);
            read_any(avx, text, [before, ends], &self.odd[cells.clone()], rules.mark, digits, &mut exponents);
            scale::multiply(avx, digits, &exponents, rules, &mut values[..cells.len().next_multiple_of(8)]);
            let (odd, all) = (&mut self.odd[..], &mut self.values[..]);
            for (index, &value) in cells.zip(&values) {
                let cell = odd[index];
                all[cell as usize] = value;
                if value.into().is_nan() {
                    (odd[kept], kept) = (cell, kept + 1);
                }
            }
        }
        self.odd.truncate(kept);
    }
}

/// Reads the digits and the exponent of each of the `cells`.
#[inline(never)]
fn read_any(
    avx: Avx2,
    text: &[u8],
    bounds: [&[u32]; 2],
    cells: &[u32],
    mark: u8,
    digits: &mut Digits,
    exponents: &mut [i64; BATCH],
) {
    let ([mut befores, mut ends], mut longest) = ([[0; BATCH]; 2], 0);
    for (index, &cell) in (0..BATCH).zip(cells) {
        let (mut before, mut end) = (bounds[0][cell as usize], bounds[1][cell as usize]);
        let mut word = last_word(text, end);
        if word >> 56 == u64::from(b'"')
            && end.wrapping_sub(before) > 2
            && text[before.wrapping_add(1) as usize] == b'"'
        {
            (before, end, word) = (before.wrapping_add(1), end - 1, word << 8);
        }
        let (length, exponent) = exponent_of(word).unwrap_or_default();
        (befores[index], ends[index], exponents[index]) = (before, end - length, exponent);
        longest = longest.max((end - length).wrapping_sub(before) - 1);
    }
    let bounds = [&befores[..cells.len()], &ends[..cells.len()]];
    if longest as usize > NARROW {
        digits.read::<true>(avx, text, bounds, mark);
    } else {
        digits.read::<false>(avx, text, bounds, mark);
        digits.high.fill([0; 4]);
    }
}

/// The eight bytes before `end`, of which the last is the highest, or 0 if there are too few.
#[inline(always)]
fn last_word(text: &[u8], end: u32) -> u64 {
    let start = end.wrapping_sub(8) as usize;
    text.get(start..start + 8).map_or(0, bytemuck::pod_read_unaligned)
}

/// The length and the value of the exponent that `word` ends with.
#[inline(always)]
fn exponent_of(word: u64) -> Option<(u32, i64)> {
    if word & LETTER == 0 {
        return None;
    }
    // Most programs write a sign and two digits. Adding 6 carries out of a byte that is past `9`.
    let last = (word >> 32) as u32;
    if (last & 0xf0f0_f9df == 0x3030_2945) & (last.wrapping_add(0x0606_0000) & 0xf0f0_0000 == 0x3030_0000)
        && let sign @ (1 | -1) = i64::from(b',') - i64::from((last >> 8) as u8)
    {
        return Some((4, sign * i64::from(10 * (last >> 16 & 15) + (last >> 24 & 15))));
    }
    let bytes = word.to_le_bytes();
    let after = &bytes[8 - (word & LETTER).leading_zeros() as usize / 8..];
    let digits = after.strip_prefix(b"-").or(after.strip_prefix(b"+")).unwrap_or(after);
    let size = digits
        .iter()
        .try_fold(0, |size, byte| byte.is_ascii_digit().then(|| 10 * size + i64::from(byte - b'0')))?;
    (bytes[7 - after.len()] | 0x20 == b'e' && !digits.is_empty())
        .then(|| (after.len() as u32 + 1, if after[0] == b'-' { -size } else { size }))
}
