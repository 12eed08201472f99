//! The fast path where all columns are read and the processor has no AVX2.
//!
//! Without vectors to convert its cells, an index costs more than it saves. So each number is read in turn, and shows
//! where the next one starts.

use super::parse::{Parser, Place};
use super::{number, short};
use crate::io::Real;

impl<T: Real> Parser<'_, T> {
    /// Takes plain cells while they last, over any number of lines.
    #[inline(never)]
    pub(super) fn cells_in_turn(&mut self, Place { mut at, mut filled }: Place) -> Place {
        let (text, options, rules) = (&self.piece.text[..], self.options, self.rules());
        let takes_short = options.missing_values.is_empty() && rules.mark != self.piece.separator.byte();
        loop {
            let before = self.out.values.len();
            if takes_short {
                at = self.cells_of(at, rules.watches_points, |text| short::parse_prefix(text, rules.mark));
            }
            if text.get(at) != Some(&b'\n') {
                at = self.cells_of(at, rules.watches_points, |text| {
                    rules
                        .ordinary_prefix::<T>(text)
                        .filter(|&(value, _)| !options.marks_missing(value.into()))
                });
            }
            filled |= self.out.values.len() > before;
            if !filled || text.get(at) != Some(&b'\n') || options.keep_padding {
                return Place { at, filled };
            }
            self.end_line(true);
            Place { at, filled } = self.start_line(at + 1);
        }
    }

    /// Takes cells while `parse_prefix` reads the whole of them. Gives the start of the next, or the line's end.
    // Inlined, the two loops would compete for registers.
    #[inline(never)]
    fn cells_of(
        &mut self,
        at: usize,
        watch_points: bool,
        parse_prefix: impl Fn(&[u8]) -> Option<(T, usize)>,
    ) -> usize {
        let separator = self.piece.separator;
        let (between, values) = (separator.byte(), &mut self.out.values);
        let mut rest = &self.piece.text[at..];
        loop {
            let mut cell = rest;
            while let [padding, after @ ..] = cell
                && *padding <= b' '
                && separator.pads(*padding)
            {
                cell = after;
            }
            let Some((value, length)) = parse_prefix(cell) else { break };
            let (number, after) = cell.split_at(length);
            if watch_points && matches!(number, [.., b'.', _, _, _]) && number::could_be_grouped(number, b'.')
            {
                break;
            }
            if let [next, after @ ..] = after
                && *next == between
            {
                values.push(value);
                rest = after;
                continue;
            }
            if let [b'\n', ..] | [b'\r', b'\n', ..] = after {
                values.push(value);
                rest = &after[usize::from(after[0] == b'\r')..];
            }
            break;
        }
        self.piece.text.len() - rest.len()
    }
}
