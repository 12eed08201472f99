//! Converts many cells at once, as far as they are plain numbers.
//!
//! A cell is *plain* if it needs no note or error, shows nothing new about the decimal mark, and is not missing.
//! Each cell goes to the fastest reader that takes it: `vector/`, then `short.rs`, then the one for any length.

use std::ops::Range;

use super::cells::MAX_CELL;
use super::{Options, number, short};
use crate::io::Real;

/// From here on, an `f64` cannot hold every integer.
pub(super) const INEXACT: f64 = (1_u64 << 53) as f64;

/// Which numbers are plain. What was plain earlier in a piece stays so.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Rules {
    /// The decimal mark to expect.
    pub mark: u8,
    /// Whether a point is a decimal mark too.
    pub takes_points: bool,
    /// Whether the first number like `1.234` is still being looked for.
    pub watches_points: bool,
    /// Whether the note on rounded integers has been made.
    pub has_rounded: bool,
}

impl Rules {
    /// Whether a number with the expected mark and a form like `1.234` is not plain.
    #[inline(always)]
    pub(super) fn watches_groups(self) -> bool {
        self.watches_points && self.mark == b'.'
    }

    /// The cell of `text` at `span` as a plain number, which may be padded or in quotes.
    #[inline(always)]
    fn padded<T: Real>(self, text: &[u8], Range { mut start, end }: Range<usize>) -> Option<T> {
        // A tab that separates is in no cell, and a line end only at the start of the next line's first.
        start += text[start..end].iter().position(|byte| !matches!(byte, b' ' | b'\t' | b'\n' | b'\r'))?;
        let cell = &text[start..end];
        if cell[0] > b'9' {
            return None;
        }
        let quotes = usize::from(matches!(cell, [b'"', _, .., b'"']));
        if let Some((value, length)) = short::parse_prefix(&text[start + quotes..], self.mark)
            && let Some((number, rest)) = cell[quotes..cell.len() - quotes].split_at_checked(length)
            && rest.iter().all(|&byte| byte == b' ')
            && !(self.watches_groups()
                && matches!(number, [.., b'.', _, _, _])
                && number::could_be_grouped(number, b'.'))
        {
            return Some(value);
        }
        self.ordinary(cell)
    }

    /// All of `cell` as a plain number with a decimal point, of any length.
    #[inline(never)]
    pub(super) fn ordinary<T: Real>(self, cell: &[u8]) -> Option<T> {
        let (value, length) = self.ordinary_prefix(cell)?;
        (length == cell.len() && !(self.watches_points && number::could_be_grouped(cell, b'.')))
            .then_some(value)
    }

    /// The number that `text` starts with, and its length, unless it may need an error or a first note.
    #[inline(always)]
    pub(super) fn ordinary_prefix<T: Real>(self, text: &[u8]) -> Option<(T, usize)> {
        T::parse_prefix(text).filter(|&(value, length)| {
            let is_fraction = || text[..length].iter().any(|byte| b".eE".contains(byte));
            let size = value.into().abs();
            self.takes_points
                && length <= MAX_CELL
                && (size < INEXACT || size.is_finite() && (self.has_rounded || is_fraction()))
        })
    }
}

/// Whether this processor converts cells in vectors.
pub(super) fn has_vectors() -> bool {
    #[cfg(target_arch = "x86_64")]
    if crate::sys::Avx2::detect().is_some() {
        return true;
    }
    false
}

pub(super) struct Converted<T> {
    /// NaN for each cell that is not plain.
    pub values: Vec<T>,
    /// The indices of those cells.
    pub odd: Vec<u32>,
    #[cfg(target_arch = "x86_64")]
    pub scratch: super::vector::Scratch,
}

impl<T> Default for Converted<T> {
    fn default() -> Self {
        Self {
            values: Vec::new(),
            odd: Vec::new(),
            #[cfg(target_arch = "x86_64")]
            scratch: Default::default(),
        }
    }
}

impl<T: Real> Converted<T> {
    /// Converts the cells that lie between each of the first `bounds` and each of the second.
    #[inline(never)]
    pub(super) fn convert(&mut self, text: &[u8], bounds: [&[u32]; 2], rules: Rules, options: &Options) {
        let ([before, ends], nan) = (bounds, T::round_f64(f64::NAN));
        self.odd.clear();
        self.values.resize(ends.len(), nan);
        #[cfg(target_arch = "x86_64")]
        match crate::sys::Avx2::detect() {
            Some(avx) => self.in_vectors(avx, text, bounds, rules),
            None => self.odd.extend(0..ends.len() as u32),
        }
        #[cfg(not(target_arch = "x86_64"))]
        self.odd.extend(0..ends.len() as u32);

        let (odd, values, mut kept) = (&mut self.odd[..], &mut self.values[..], 0);
        for index in 0..odd.len() {
            let cell = odd[index] as usize;
            let value = rules.padded(text, before[cell].wrapping_add(1) as usize..ends[cell] as usize);
            values[cell] = value.unwrap_or(nan);
            if value.is_none() {
                (odd[kept], kept) = (cell as u32, kept + 1);
            }
        }
        self.odd.truncate(kept);
        if !options.missing_values.is_empty() {
            self.values
                .iter_mut()
                .filter(|value| options.marks_missing((**value).into()))
                .for_each(|value| *value = nan);
            self.list_odd();
        }
    }

    /// Lists the cells whose value is NaN.
    pub(super) fn list_odd(&mut self) {
        self.odd.resize(self.values.len(), 0);
        let (odd, mut count) = (&mut self.odd[..], 0);
        for (cell, &value) in (0..).zip(&self.values) {
            odd[count] = cell;
            count += usize::from(value.into().is_nan());
        }
        self.odd.truncate(count);
    }
}
