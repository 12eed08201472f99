//! Headers that a count of words does not find or explain: those of numbers, and those above row labels.

use super::titles::Title;
use super::{Line, Preamble};
use crate::error::Result;
use crate::io::text::encoding::excerpt;
use crate::io::text::shape::{self, Shape};
use crate::io::text::{Layout, Separator, cells, dialect, record};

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
        if let [_, names @ ..] = &row[..]
            && !is_below_header
            && shape::has_corner(&row, if line.is_whole { &below } else { names })
        {
            let (label, values) =
                (below.first().copied().unwrap_or(b"0"), below.get(1..).unwrap_or_default());
            let is_named = !shape::is_number(label) && !self.options.means_missing(label);
            let is_counted = shape::is_counting(names) && (label == b"0" || names.len() > 2);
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
        let is_years = !is_below_header && shape::is_years(&cells, &under);
        if !(shape::is_quoted_over_bare(&cells, &under) || layout.is_some() && (is_years || is_phrase)) {
            return Ok(false);
        }
        if self.options.header && !is_below_header {
            return Ok(true);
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

    /// If the header shows that `row` starts with a label: the header, and whether it has a cell for the labels.
    pub(super) fn labels_in(&self, row: Line, separator: Separator) -> Option<(&Title, bool)> {
        let lines = self.candidates();
        let last = lines.last()?;
        // A label may hold other separators, so the one that follows the header's empty cell counts.
        let separator = self.separator.or(dialect::leading(&last.text)).unwrap_or(separator);
        let (header, cells) =
            (record::cells_of(&last.text, separator), record::cells_of(row.text, separator));
        if last.is_whole && row.is_whole && shape::lacks_corner(&header, &cells) {
            return Some((last, false));
        }
        let above = lines.len().checked_sub(2).map(|at| record::cells_of(&lines[at].text, separator));
        let is_units =
            above.is_some_and(|above| above.len() == header.len() && !cells::content(above[0]).is_empty());
        let is_data = self.titles.is_empty()
            && header.iter().skip(1).all(|cell| shape::is_number(cell))
            && !(header.len() > 1
                && (shape::is_counting(&header[1..]) || shape::is_years(&header[1..], &[])));
        let splits = row.text.contains(&separator.byte());
        let fits = splits && (header.len() >= cells.len() || !last.is_whole);
        (shape::has_corner(&header, &cells) && fits && !is_units && !is_data).then_some((last, true))
    }
}
