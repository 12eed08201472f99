//! The refusals of a file whose leading lines could be read in two ways.

use super::titles::{Title, Titles};
use super::{Line, Preamble};
use crate::error::{Error, Result};
use crate::io::Note;
use crate::io::text::advice::BadRow;
use crate::io::text::columns::{self, Choice, name_of};
use crate::io::text::encoding::excerpt;
use crate::io::text::{Separator, cells, dialect, record, shape};

impl Preamble<'_> {
    /// Fails if the chosen names were not found, or if a title could be a row.
    pub(super) fn check(&self, row: Option<Line>, separator: Separator) -> Result<()> {
        let layout = self.layout();
        if layout.is_none() && !self.options.columns.is_empty() {
            return self.missing_name(separator).map_or(Ok(()), Err);
        }
        // Above the line with the names, only a full row of the table is in doubt.
        let first = self
            .named
            .as_ref()
            .map_or(0, |(header, _)| self.titles.partition_point(|t| t.number < header.number));
        let is_row = |title: &&Title| {
            let (cells, layout) = (record::cells_of(&title.text, separator), layout.as_ref().unwrap());
            cells.len() == layout.width
                && cells.len() > 2
                && layout.pick(&cells).into_iter().all(shape::is_number)
        };
        let lines = &self.titles[first..];
        let titles = Titles { lines, row: row.map(|row| row.text), separator, options: self.options };
        let is_known = |title: &&Title| {
            self.named.as_ref().is_some_and(|(header, _)| header.number == title.number)
                || self.options.header
                    && row.is_some()
                    && titles.header().is_some_and(|h| h.number == title.number)
                || row
                    .and_then(|row| self.labels_in(row, separator))
                    .is_some_and(|labels| labels.header.number == title.number)
        };
        let doubtful = self.titles[..first].iter().find(is_row);
        let doubtful = doubtful.or_else(|| titles.doubtful(layout.as_ref()).find(|title| !is_known(title)));
        let Some(title) = doubtful else { return Ok(()) };

        let cells = record::cells_of(&title.text, separator);
        let chosen = layout.map_or(cells.clone(), |layout| layout.pick(&cells));
        let odd =
            chosen.into_iter().map(cells::content).find(|cell| !cell.is_empty() && !shape::is_number(cell));
        let next = self.titles.iter().find(|next| next.number > title.number).map(|next| &next.text[..]);
        let text = [&title.text[..], next.or(row.map(|row| row.text)).unwrap_or_default()].join(&b'\n');
        let skip = row.map(|row| row.number - 1);
        let remedy = match odd {
            Some(odd) => BadRow { text: &text, separator, skip, options: self.options }.remedy(odd),
            None => format!("if the data starts below the header, give --skip {}", title.number),
        };
        let found = excerpt(cells::trim(&title.text));
        Err(self.refusal(title.number, format_args!("found {found}, which could be a row of data; {remedy}")))
    }

    /// The error for a file without the chosen names, unless the file is empty.
    fn missing_name(&self, separator: Separator) -> Option<Error> {
        let names =
            |title: &Title| Vec::from_iter(record::cells_of(&title.text, separator).into_iter().map(name_of));
        let lacking = |title: &Title| {
            let (names, wanted) = (names(title), self.options.columns.iter().filter_map(Choice::name));
            Vec::from_iter(wanted.filter(|wanted| columns::columns_named(wanted, &names).is_empty()))
        };
        let lines = self.skipped.iter().chain(&self.titles).take(20);
        let closest = lines.min_by_key(|title| (lacking(title).len(), usize::MAX - names(title).len()))?;
        let mut shown: Vec<_> = names(closest).iter().take(13).map(|name| excerpt(name.as_bytes())).collect();
        shown.iter_mut().skip(12).for_each(|last| *last = "...".into());
        let message = format_args!(
            "found no column {} in {}; give --use-columns names from the header, or numbers from 0",
            excerpt(lacking(closest).first()?.as_bytes()),
            shown.join(", ")
        );
        Some(self.refusal(closest.number, message))
    }

    /// Fails if a header of one name stands above lines that could each be one number with a decimal comma. If that
    /// is more likely a title, the lines are split with a note.
    pub(super) fn check_lone_column(&self, row: Line) -> Result<Option<Note>> {
        let options = self.options;
        let is_open = self.separator.is_none() || options.separator.is_none() && !options.columns.is_empty();
        let Some(last) = self.candidates().last().filter(|_| is_open && options.decimal.is_none()) else {
            return Ok(None);
        };
        if cells::split(&last.text, |byte| byte == b',').count() > 1
            || !dialect::is_one_number(row.text, options)
        {
            return Ok(None);
        }
        let lines = [row.text, row.rest].join(&b'\n');
        let Some((index, found)) = dialect::lone_decimal_comma(&lines, true, options) else {
            return Ok(None);
        };
        let words = dialect::tokens(&last.text).filter(|token| token[0].is_ascii_alphanumeric()).count();
        if words < 4 && last.number + 1 == row.number && options.skip.is_none() {
            return Err(self.refusal(row.number + index, dialect::one_or_two(found)));
        }
        let message = format_args!("read {} as two numbers; --decimal comma reads one", excerpt(found));
        Ok(Some(Note::new(self.path, Some(row.number + index), message)))
    }
}
