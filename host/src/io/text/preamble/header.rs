//! Headers that a count of words does not find or explain: those of numbers, and those above row labels.

use super::titles::Title;
use super::{Line, Preamble};
use crate::error::Result;
use crate::io::Note;
use crate::io::text::encoding::excerpt;
use crate::io::text::record::{self, Record};
use crate::io::text::shape::{self, Shape};
use crate::io::text::{Layout, Separator, cells, dialect};

/// The row labels that a header shows.
#[derive(Clone, Copy)]
pub(super) struct Labels<'a> {
    pub header: &'a Title,
    /// The number of columns that hold them.
    pub columns: usize,
    /// Whether the header has no cell above them.
    pub is_short: bool,
}

impl Preamble<'_> {
    /// Whether a line of numbers names the columns. If it only may, that is an error.
    pub(super) fn is_header_of_numbers(&self, line: Line, layout: Option<Layout>) -> Result<bool> {
        let may_be = layout.is_some() || line.text.first().is_some_and(|byte| b"\",;\t|".contains(byte));
        if !may_be || self.named.is_some() {
            return Ok(false);
        }
        let separator = self.separator_of(line.text);
        let row = record::cells_of(line.text, separator);
        let next = record::filled(line.rest, separator).next();
        let below = record::cells_of(next.unwrap_or_default(), separator);
        let (cells, under) = match &layout {
            Some(layout) => (layout.pick(&row), layout.pick(&below)),
            None => (row.clone(), below.clone()),
        };
        let last_width = self.titles.last().map(|title| record::cells_of(&title.text, separator).len());
        let is_below_header = last_width == Some(row.len()) || self.labels_in(line, separator).is_some();
        let corner = shape::corner(&row, if line.is_whole { &below } else { &[b"0"] });
        if corner > 0 && !is_below_header {
            let (names, values) = (&row[corner..], below.get(corner..).unwrap_or_default());
            let label = below.first().copied().unwrap_or(b"0");
            let is_named = !shape::is_number(label) && !self.options.means_missing(label);
            // Rows of zeros and ones may start with a missing value too.
            let is_counted = shape::is_counting(names)
                && (label == b"0"
                    || names.len() > 2
                    || below.iter().any(|cell| !matches!(*cell, b"0" | b"1")));
            if is_named
                || is_counted
                || shape::is_years(names, values)
                || shape::is_quoted_over_bare(names, values)
            {
                return Ok(true);
            }
        }
        if shape::lacks_corner(&row, &below) {
            return Ok(true);
        }
        let is_phrase = separator == Separator::Blank
            && Shape::of(line.text, separator, self.options).is_phrase()
            && next.is_some_and(|next| below.len() != row.len() || shape::is_numeric(next, self.options));
        let (numbers, numbers_below) = shape::numbers_over(&row, &below);
        let is_years = !is_below_header
            && (layout.is_some() || line.text.starts_with(b"\""))
            && shape::is_years(&numbers, &numbers_below);
        let is_doubtful =
            shape::is_quoted_over_bare(&cells, &under) || is_years || layout.is_some() && is_phrase;
        let fits = |title: &Title| record::cells_of(&title.text, separator).len() == row.len();
        let is_scale =
            shape::is_scale(&numbers, &numbers_below) && !self.skipped.iter().chain(&self.comments).any(fits);
        if self.options.header && !is_below_header && (is_doubtful || is_scale) {
            return Ok(true);
        }
        if !is_doubtful || self.options.skip.is_some() {
            return Ok(false);
        }
        let (found, number) = (excerpt(line.text), line.number);
        let message = format_args!(
            "found {found}, which could be a header or a row; give --skip {number} for a header, or --skip {}",
            number - 1
        );
        Err(self.refusal(number, message))
    }

    /// The lines among which the header is.
    pub(super) fn candidates(&self) -> &[Title] {
        if self.titles.is_empty() { &self.skipped } else { &self.titles }
    }

    /// A note on a first row such as `sample,400,450,500`, which is more often a header than a row.
    pub(super) fn note_on_scale(&self, row: Line, separator: Separator) -> Option<Note> {
        let cells = record::cells_of(row.text, separator);
        let below = record::cells_of(record::filled(row.rest, separator).next()?, separator);
        let (numbers, numbers_below) = shape::numbers_over(&cells, &below);
        let (found, skip) = (excerpt(row.text), row.number);
        let message =
            format_args!("read {found} as a row; if it is the header, give --skip {skip} or --header");
        shape::is_scale(&numbers, &numbers_below).then(|| Note::new(self.path, Some(row.number), message))
    }

    /// The labels that `row` starts with, if the header shows any.
    pub(super) fn labels_in(&self, row: Line, separator: Separator) -> Option<Labels<'_>> {
        let lines = self.candidates();
        let is_units =
            |title: &Title| cells::content(&title.text).starts_with(b"(") || title.text.starts_with(b"[");
        let lines =
            if lines.len() > 1 && is_units(lines.last()?) { &lines[..lines.len() - 1] } else { lines };
        let last = lines.last()?;
        // A label may hold other separators, so the one that follows the header's empty cell counts.
        let separator = self.separator.or(dialect::leading(&last.text)).unwrap_or(separator);
        let (header, cells) =
            (record::cells_of(&last.text, separator), record::cells_of(row.text, separator));
        if last.is_whole && row.is_whole && shape::lacks_corner(&header, &cells) {
            return Some(Labels { header: last, columns: 1, is_short: true });
        }
        let columns = shape::corner(&header, &cells);
        if columns == 0 {
            return None;
        }
        let above = lines.len().checked_sub(2).map(|at| record::cells_of(&lines[at].text, separator));
        let is_named_above =
            above.is_some_and(|above| above.len() == header.len() && !cells::content(above[0]).is_empty());
        let names = &header[columns..];
        let is_data = self.titles.is_empty()
            && names.iter().all(|cell| shape::is_number(cell))
            && !(shape::is_counting(names) || shape::is_years(names, &[]));
        // Some programs start a comment so.
        let is_remark = last.text.starts_with(b"; ");
        let mut whole_row = Record::default();
        whole_row.read(row.text, 0, separator);
        let fits =
            (cells.len()..=whole_row.cells.len()).contains(&header.len()) || !last.is_whole || !row.is_whole;
        (fits && !is_named_above && !is_data && !is_remark).then_some(Labels {
            header: last,
            columns,
            is_short: false,
        })
    }
}
