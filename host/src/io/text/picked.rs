//! The fast path where only some columns are read.
//!
//! A stretch of whole lines is indexed, and the chosen cells of its *simple* lines are converted together. A line is
//! simple if it has every chosen column, no `#`, and quotes only around whole cells. If those cells are all
//! plain, they are the row. Any other line goes to the general path.

use std::ops::Range;

use super::convert::Converted;
use super::index::{Extra, Index, STRETCH, next_line, stretch_length};
use super::parse::Parser;
use super::record::Record;
use super::{Fault, Layout, Separator, cells};
use crate::io::Real;

/// A longer line is not worth the memory of an index.
const LONGEST_LINE: usize = 128 * STRETCH;

/// The chosen cells of a stretch. Its memory serves stretch after stretch.
#[derive(Default)]
pub(super) struct Picked {
    index: Index,
    lines: Vec<Line>,
    /// The bounds of a line with quotes.
    joined: Vec<u32>,
    /// The bound before each chosen cell, and that after it.
    bounds: [Vec<u32>; 2],
    /// The chosen columns of a line with `width` cells, or none if such a line is not simple.
    columns: Vec<u32>,
    width: usize,
}

struct Line {
    /// Where it starts, and where the next one does.
    text: Range<usize>,
    /// The first of its cells in the index, unless quotes join some.
    first_cell: Option<usize>,
    width: usize,
    /// Its cells among the chosen ones. It has none unless it is simple.
    chosen: Range<usize>,
}

impl Picked {
    #[inline(never)]
    fn pick(&mut self, text: &[u8], mut start: usize, separator: Separator, layout: &Layout) {
        let reach = &text[start..text.len().min(start + LONGEST_LINE)];
        let length = match cells::line_end(reach) {
            (end, next) if next > end => next.max(stretch_length(start)).min(reach.len()),
            _ => 0,
        };
        self.index.scan(text, start..start + length, separator, Extra::FindSpecials);
        self.lines.clear();
        let [before, ends] = &mut self.bounds;
        before.clear();
        ends.clear();

        let (mut first, mut specials) = (0, &self.index.specials[..]);
        for last in self.index.lines.iter().map(|&cells| cells as usize) {
            let mut bounds = &self.index.bounds()[first..=last];
            let end = bounds[last - first];
            let count = specials.iter().take_while(|&&at| at < end).count();
            let quotes = specials.split_off(..count).unwrap_or_default();
            let mut is_simple = text[start].is_ascii_alphanumeric() || !cells::is_comment(&text[start..]);
            if count > 0 {
                is_simple &= join_quoted(text, start, quotes, bounds, &mut self.joined).is_some();
                bounds = if is_simple { &self.joined } else { bounds };
            }
            // Blanks at a line's end enclose no cell.
            let is_open = separator == Separator::Blank
                && (end as usize == start || separator.pads(text[end as usize - 1]));
            let (width, earlier) = (bounds.len() - 1 - usize::from(is_open), ends.len());
            if is_simple {
                if width != self.width {
                    self.width = width;
                    self.columns.clear();
                    if (width <= layout.width || !layout.has_header)
                        && layout.columns(width).all(|column| column < width)
                    {
                        self.columns.extend(layout.columns(width).map(|column| column as u32));
                    }
                }
                before.extend(self.columns.iter().map(|&column| bounds[column as usize]));
                ends.extend(self.columns.iter().map(|&column| bounds[column as usize + 1]));
            }
            let (next, first_cell) = (next_line(text, end), (bounds.len() > last - first).then_some(first));
            self.lines.push(Line { text: start..next, first_cell, width, chosen: earlier..ends.len() });
            (start, first) = (next, last);
        }
    }

    /// Makes `record` what it would read from a simple line.
    fn fill(&self, record: &mut Record, line: &Line, text: &[u8], separator: Separator) {
        let Some(first) = line.first_cell else { return record.read(text, line.text.start, separator) };
        let (bounds, mut start) = (&self.index.bounds()[first + 1..][..line.width], line.text.start);
        record.cells.clear();
        record.cells.extend(bounds.iter().map(|&end| {
            let padding = text[start..].iter().take_while(|&&byte| separator.pads(byte)).count();
            std::mem::replace(&mut start, end as usize + 1) + padding..end as usize
        }));
        let end = start - 1 + cells::line_end(&text[start - 1..]).0;
        (record.end, record.next, record.breaks) = (end, line.text.end, 0);
    }
}

/// Writes the `bounds` of the line at `start` that are not inside quotes, if its `specials` are all pairs of quotes
/// that start and end a cell.
fn join_quoted(
    text: &[u8],
    start: usize,
    specials: &[u32],
    mut bounds: &[u32],
    joined: &mut Vec<u32>,
) -> Option<()> {
    let (pairs, []) = specials.as_chunks() else { return None };
    joined.clear();
    joined.push(*bounds.split_off_first()?);
    for &[open, close] in pairs {
        while let Some(&bound) = bounds.first().filter(|&&bound| bound < open) {
            joined.push(bound);
            bounds = &bounds[1..];
        }
        bounds = &bounds[bounds.iter().position(|&bound| bound > close)?..];
        let starts_cell = open as usize == start || joined.last() == Some(&(open - 1));
        if !starts_cell || bounds[0] != close + 1 || [text[open as usize], text[close as usize]] != *b"\"\"" {
            return None;
        }
    }
    joined.extend_from_slice(bounds);
    Some(())
}

impl<T: Real> Parser<'_, T> {
    /// Takes the rows of one stretch, and at least one.
    pub(super) fn picked_rows(
        &mut self,
        picked: &mut Picked,
        converted: &mut Converted<T>,
        record: &mut Record,
        layout: &Layout,
    ) -> Result<(), Fault> {
        let (text, separator, rules) = (&self.piece.text[..], self.piece.separator, self.rules());
        picked.pick(text, self.line_start, separator, layout);
        if picked.lines.is_empty() {
            record.read(text, self.line_start, separator);
            return self.chosen_row(record, layout, &[]);
        }
        converted.convert(text, [&picked.bounds[0], &picked.bounds[1]], rules, self.options);
        for line in &picked.lines {
            // A cell in quotes may have held this line.
            if line.text.start < self.line_start {
                continue;
            }
            let values = &converted.values[line.chosen.clone()];
            if values.is_empty() {
                record.read(text, self.line_start, separator);
            } else if !converted.odd.is_empty() && values.iter().any(|&value| value.into().is_nan()) {
                picked.fill(record, line, text, separator);
            } else {
                self.out.values.extend_from_slice(values);
                self.out.widest = self.out.widest.max(line.width);
                self.end_line(true);
                self.line_start = line.text.end;
                continue;
            }
            self.chosen_row(record, layout, values)?;
            if self.rules() != rules {
                break;
            }
        }
        Ok(())
    }
}
