//! Parses rows of which only some cells are read.

use super::encoding::excerpt;
use super::parse::{Holes, Parser, fault_at};
use super::record::{self, Record};
use super::{Fault, Layout, Missing, cells, shape};
use crate::io::Real;

impl<T: Real> Parser<'_, T> {
    #[inline(never)]
    pub(super) fn chosen_rows(&mut self, layout: &Layout) -> Result<(), Fault> {
        let (mut picked, mut converted, mut record) = Default::default();
        while self.line_start < self.piece.text.len() {
            self.picked_rows(&mut picked, &mut converted, &mut record, layout)?;
        }
        Ok(())
    }

    /// Takes a row of whatever kind. `known` may hold the values of its chosen cells, with NaN for each odd one.
    pub(super) fn chosen_row(&mut self, record: &Record, layout: &Layout, known: &[T]) -> Result<(), Fault> {
        let line = &self.piece.text[self.line_start..record.end];
        let is_row = if record.cells.is_empty() && cells::is_comment(line) {
            self.watch_comment(line, layout);
            false
        } else {
            self.chosen_cells(record, layout, known)?
        };
        self.end_line(is_row);
        self.out.lines += record.breaks;
        self.line_start = record.next;
        Ok(())
    }

    /// Returns whether the line is a row.
    fn chosen_cells(&mut self, record: &Record, layout: &Layout, known: &[T]) -> Result<bool, Fault> {
        let (text, spans) = (&self.piece.text, &record.cells);
        let is_filled = |column: usize| !cells::content(&text[spans[column].clone()]).is_empty();
        let filled = (0..spans.len()).rfind(|&column| is_filled(column)).map_or(0, |last| last + 1);
        let wants_nan = self.options.missing == Missing::Nan;
        if filled == 0 && !(wants_nan && (spans.len() > 1 || spans.iter().any(|span| !span.is_empty()))) {
            return Ok(self.options.keep_blank);
        }
        if layout.has_header && filled > layout.width {
            let message = format!(
                "found {filled} cells, expected at most the header's {}; put quotes around a cell that holds the \
                 separator, or pass over the header with --skip and give --use-columns numbers",
                layout.width
            );
            return Err(fault_at(
                self.piece,
                self.out.lines,
                self.line_start..spans[layout.width].start,
                message,
            ));
        }
        self.out.widest = self.out.widest.max(spans.len());

        let (mut holes, before) = (Holes::default(), self.out.values.len());
        let mut known = known.iter().copied();
        for column in layout.columns(spans.len()) {
            if let Some(value) = known.next().filter(|&value| !value.into().is_nan()) {
                self.fill_holes(&mut holes)?;
                self.out.values.push(value);
            } else if column < filled && is_filled(column) {
                self.fill_holes(&mut holes)?;
                self.any_cell(spans[column].clone())?;
            } else {
                holes.add(spans.get(column).map_or(record.end, |span| span.start));
                if column < filled {
                    self.fill_holes(&mut holes)?;
                }
            }
        }
        // Columns that are named one by one, or by a header, are there even where a row ends early.
        let are_known = layout.has_header || layout.ranges.iter().all(|range| range.start() == range.end());
        if wants_nan && (are_known || self.out.values.len() == before) {
            self.fill_holes(&mut holes)?;
        }
        self.pad(&holes);
        Ok(true)
    }

    /// Remarks on a comment like `#ff0000,5`, which could be a row whose label starts with a comment's mark.
    fn watch_comment(&mut self, line: &[u8], layout: &Layout) {
        if self.out.remarks[1].is_some() || layout.ranges.iter().any(|range| range.contains(&0)) {
            return;
        }
        let labelled = [b"_", line].concat();
        let row = record::cells_of(&labelled, self.piece.separator);
        let chosen = layout.pick(&row);
        if row.len() == layout.width && !chosen.is_empty() && chosen.into_iter().all(shape::is_number) {
            let message = format!(
                "skipped comments that could be rows, such as {}; put such labels in quotes",
                excerpt(line)
            );
            self.out.remarks[1] = Some(Fault { line: self.out.lines, column: 1, message });
        }
    }
}
