//! The fast path where all columns are read.
//!
//! A stretch of text is indexed and converted as if it held only numbers. Then each run of plain cells is copied out,
//! with its line ends. The general path takes the cell that stops a run, and may pass over more, as for a comment. The
//! next run starts wherever it has got to.

use super::convert::{Converted, Rules};
use super::index::{Extra, Index, next_line, stretch_length};
use super::parse::{Parser, Place, Row};
use crate::io::Real;

pub(super) struct Stretch<T> {
    index: Index,
    converted: Converted<T>,
    rules: Rules,
    end: usize,
    /// How many of its cells, its lines and its odd cells are behind.
    cell: usize,
    line: usize,
    odd: usize,
}

impl<T> Default for Stretch<T> {
    fn default() -> Self {
        let (index, converted, rules) = Default::default();
        Self { index, converted, rules, end: 0, cell: 0, line: 0, odd: 0 }
    }
}

impl<T> Stretch<T> {
    /// Passes over the cells that end before `at`.
    fn seek(&mut self, at: usize) {
        let below =
            |numbers: &[u32], limit| numbers.iter().take_while(|&&number| (number as usize) < limit).count();
        self.cell += below(&self.index.bounds()[self.cell + 1..], at);
        self.line += below(&self.index.lines[self.line..], self.cell + 1);
        self.odd += below(&self.converted.odd[self.odd..], self.cell);
    }
}

impl<T: Real> Parser<'_, T> {
    /// Takes plain cells while they last, over any number of lines.
    #[inline]
    pub(super) fn plain_cells(&mut self, stretch: &mut Stretch<T>, mut place: Place) -> Place {
        let (text, rules) = (&self.piece.text[..], self.rules());
        let extra = if self.options.keep_padding { Extra::Nothing } else { Extra::TrimLines };
        let separator = self.piece.separator;
        // An empty cell may start a long run of them, which is not worth converting.
        let is_empty = |byte: u8| matches!(byte, b'\n' | b'\r') || byte == separator.byte() && byte != b' ';
        while text.get(place.at).is_some_and(|&byte| !is_empty(byte)) {
            if place.at >= stretch.end || rules != stretch.rules {
                let Stretch { index, converted, .. } = stretch;
                let end = text.len().min(place.at + stretch_length(place.at));
                index.scan(text, place.at..end, separator, extra);
                let bounds = index.bounds();
                converted.convert(text, [&bounds[..index.cells], &bounds[1..]], rules, self.options);
                // What follows the last cell is scanned again, unless that would find no more.
                stretch.end = if index.cells > 0 { bounds[index.cells] as usize + 1 } else { end };
                (stretch.rules, stretch.cell, stretch.line, stretch.odd) = (rules, 0, 0, 0);
            }
            stretch.seek(place.at);
            let stop =
                stretch.converted.odd.get(stretch.odd).map_or(stretch.index.cells, |&cell| cell as usize);
            if stop > stretch.cell {
                place = self.take_run(stretch, stop);
            }
            if stop < stretch.index.cells || place.at < stretch.end {
                break;
            }
        }
        place
    }

    /// Takes the cells of the stretch up to `stop`, which are some.
    #[inline]
    fn take_run(&mut self, stretch: &mut Stretch<T>, stop: usize) -> Place {
        let (bounds, lines, out) =
            (stretch.index.bounds(), &stretch.index.lines[stretch.line..], &mut self.out);
        let lines = match stop == stretch.index.cells {
            true => lines,
            false => &lines[..lines.iter().take_while(|&&cells| cells as usize <= stop).count()],
        };
        let (shift, first) = ((out.values.len() as u32).wrapping_sub(stretch.cell as u32), out.lines as u32);
        let row =
            |(line, cells): (usize, &u32)| Row { end: cells.wrapping_add(shift), line: first + line as u32 };
        out.rows.extend(lines.iter().enumerate().map(row));
        out.lines += lines.len() as u64;
        out.values.extend_from_slice(&stretch.converted.values[stretch.cell..stop]);
        (stretch.cell, stretch.line) = (stop, stretch.line + lines.len());

        if let Some(&cells) = lines.last() {
            let place = self.start_line(next_line(&self.piece.text, bounds[cells as usize]));
            if cells as usize == stop {
                return place;
            }
        }
        Place { at: bounds[stop] as usize + 1, filled: true }
    }
}
