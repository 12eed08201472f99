//! Follows the lines above a table's data, and settles what they say about it.

use std::path::Path;

use super::advice::BadRow;
use super::columns::{self, Choice, Layout, name_of};
use super::dialect::{self, WordCount};
use super::encoding::{excerpt, width};
use super::shape::{self, Shape};
use super::titles::{HEADER_LINES, Title, Titles};
use super::{Options, Separator, cells, record};
use crate::error::{Error, Result};
use crate::io::Note;

/// More titles than this are taken for a table of words.
const MAX_TITLES: usize = 1000;

/// The bytes that are kept of a title which is too far above the data to be its header.
const KEPT: usize = 1 << 10;

/// What is known of a text file once its data starts.
#[derive(Default)]
pub(in crate::io) struct Head {
    /// The lines before the first piece.
    pub lines: u64,
    pub notes: Vec<Note>,
    /// The names of the columns that are read, if they were asked for.
    pub names: Vec<String>,
    /// The cells to read, unless all are.
    pub layout: Option<Layout>,
    /// The separator that goes with the layout.
    pub(super) separator: Option<Separator>,
}

/// A line that holds something, and the text after it as far as that has been read.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub number: u64,
    pub text: &'a [u8],
    pub is_whole: bool,
    pub rest: &'a [u8],
}

impl Line<'_> {
    fn keep(self) -> Title {
        Title { number: self.number, text: self.text.into(), is_whole: self.is_whole }
    }
}

pub(super) struct Preamble<'a> {
    path: &'a Path,
    options: &'a Options,
    /// The separator, if it is certain before the data is read.
    pub separator: Option<Separator>,
    titles: Vec<Title>,
    /// The last lines that `--skip` skipped, and the last comment. A header may be among them.
    skipped: Vec<Title>,
    comment: Option<Title>,
    /// The line that has the names of the chosen columns, and their places in it.
    named: Option<(Title, Layout)>,
}

impl<'a> Preamble<'a> {
    pub(super) fn new(path: &'a Path, options: &'a Options) -> Self {
        let separator = options.separator;
        Self { path, options, separator, titles: Vec::new(), skipped: Vec::new(), comment: None, named: None }
    }

    fn refusal(&self, line: u64, message: impl std::fmt::Display) -> Error {
        Error::format_at(self.path, line, 1, message)
    }

    /// The separator to split `line` and its neighbours at.
    fn separator_of(&self, line: &[u8]) -> Separator {
        self.separator.or_else(|| dialect::detect(line, self.options.decimal)).unwrap_or(Separator::Blank)
    }

    /// The chosen columns, unless all are chosen or the header with their names is yet to come.
    fn layout(&self) -> Option<Layout> {
        let by_number = || self.options.columns.iter().map(Choice::numbers).collect::<Option<Vec<_>>>();
        match &self.named {
            Some((_, layout)) => Some(layout.clone()),
            None if self.options.columns.is_empty() => None,
            None => Some(Layout::without_header(by_number()?, 0)),
        }
    }

    /// Whether a flag speaks of a header, which may yet come.
    pub(super) fn awaits_header(&self) -> bool {
        self.options.header && self.titles.is_empty()
            || !self.options.columns.is_empty() && self.layout().is_none()
    }

    /// Takes `line` for the header if it has the chosen names.
    fn look_for_names(&mut self, line: Line) -> Result<bool> {
        if self.options.columns.is_empty() {
            return Ok(false);
        }
        let header = record::cells_of(line.text, self.separator_of(line.text));
        let Some(ranges) = columns::find(&self.options.columns, &header) else { return Ok(false) };
        let ranges = ranges.map_err(|message| self.refusal(line.number, message))?;
        self.named = Some((line.keep(), Layout { ranges, width: header.len(), has_header: true }));
        Ok(true)
    }

    /// Takes note of a comment, or of a line that `--skip` skips.
    pub(super) fn pass(&mut self, line: Line) -> Result<()> {
        if cells::is_comment(line.text) {
            if line.text.starts_with(b"%%MatrixMarket")
                && self.options.skip.is_none()
                && self.options.columns.is_empty()
            {
                let message = "found a Matrix Market file, whose sizes and indices are no values; save the \
                               matrix as a dense table or a .npy";
                return Err(self.refusal(line.number, message));
            }
            let line = Line { text: dialect::uncommented(line.text), ..line };
            if (self.options.header || !self.options.columns.is_empty()) && !dialect::is_blank(line.text) {
                self.comment = Some(line.keep());
            }
        } else if !dialect::is_blank(line.text) {
            self.look_for_names(line)?;
            self.skipped.push(line.keep());
            self.skipped.drain(..self.skipped.len().saturating_sub(HEADER_LINES));
        }
        Ok(())
    }

    /// Takes a line that is neither blank nor a comment, unless the data starts with it.
    pub(super) fn take(&mut self, line: Line, words: &mut WordCount) -> Result<bool> {
        if !self.is_title(line, words)? {
            return Ok(false);
        }
        if let Some(at) = line.text.iter().position(|&byte| cells::is_binary(byte)) {
            return Err(Error::format_at(
                self.path,
                line.number,
                width(&line.text[..at]) + 1,
                cells::NOT_TEXT,
            ));
        }
        if let Some(token) = dialect::tokens(line.text).find(|token| token.len() > cells::MAX_CELL) {
            let column = width(&line.text[..token.as_ptr().addr() - line.text.as_ptr().addr()]) + 1;
            return Err(Error::format_at(self.path, line.number, column, cells::too_long(token)));
        }
        if let Some(far) = self.titles.len().checked_sub(HEADER_LINES) {
            let far = &mut self.titles[far];
            far.text = far.text[..far.text.len().min(KEPT)].into();
        }
        self.titles.push(line.keep());
        if self.titles.len() > MAX_TITLES {
            self.check(None, self.separator_of(line.text))?;
            let message = format_args!(
                "found more than {MAX_TITLES} lines of words from {} on, expected numbers; \
                 if they are all titles, give --skip",
                excerpt(cells::trim(&self.titles[0].text))
            );
            return Err(self.refusal(self.titles[0].number, message));
        }
        Ok(true)
    }

    fn is_title(&mut self, line: Line, words: &mut WordCount) -> Result<bool> {
        let options = self.options;
        if self.named.is_none() && !options.columns.is_empty() {
            if self.look_for_names(line)? {
                return Ok(true);
            }
            if let Some(Title { number, ref text, is_whole }) =
                self.comment.take_if(|_| self.titles.is_empty())
            {
                let comment = Line { number, text, is_whole, rest: &[] };
                self.look_for_names(comment)?;
                self.comment = Some(comment.keep());
            }
            if self.layout().is_none() {
                return Ok(true);
            }
        }
        // Below the lines that `--skip` counts, only the header that `--header` announces is no data.
        if options.skip.is_some() && !(options.header && self.titles.is_empty() && self.named.is_none()) {
            return Ok(false);
        }
        let layout = self.layout();
        let is_title = match &layout {
            Some(layout) => {
                let chosen = layout.pick(&record::cells_of(line.text, self.separator_of(line.text)));
                let is_value =
                    |cell: &&[u8]| shape::is_number(cell) || options.means_missing(cells::content(cell));
                // A row may lack the chosen cells, but a title above the header lacks them too.
                let lacks_them =
                    chosen.is_empty() && (self.named.is_some() || shape::is_numeric(line.text, options));
                !lacks_them && !chosen.iter().any(is_value)
            }
            None => words.is_title(line.text) && self.labels_in(line, self.separator_of(line.text)).is_none(),
        };
        Ok(is_title || options.skip.is_none() && self.is_header_of_numbers(line, layout)?)
    }

    /// Whether a line of numbers names the columns. If it only may, that is an error.
    fn is_header_of_numbers(&self, line: Line, layout: Option<Layout>) -> Result<bool> {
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
            let (label, values) = (below.first().copied().unwrap_or(b"0"), below.get(1..).unwrap_or_default());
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
    fn candidates(&self) -> &[Title] {
        if self.titles.is_empty() { &self.skipped } else { &self.titles }
    }

    /// If the header shows that `row` starts with a label: the header, and whether it has a cell for the labels.
    fn labels_in(&self, row: Line, separator: Separator) -> Option<(&Title, bool)> {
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

    /// Fails if the chosen names were not found, or if a title could be a row.
    fn check(&self, row: Option<Line>, separator: Separator) -> Result<()> {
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
                    .is_some_and(|(h, _)| h.number == title.number)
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

    /// Fails if a header of one cell stands above lines that could each be one number with a decimal comma.
    fn check_lone_column(&self, row: Line) -> Result<()> {
        let Some(header) = self.titles.last().filter(|header| header.number + 1 == row.number) else {
            return Ok(());
        };
        let is_open =
            self.separator.is_none() || self.options.separator.is_none() && !self.options.columns.is_empty();
        let is_one_name = record::cells_of(&header.text, Separator::Comma).len() == 1
            && !header.text.contains(&b',')
            && dialect::tokens(&header.text).filter(|token| token[0].is_ascii_alphanumeric()).count() < 4;
        if !is_open || !is_one_name || self.options.decimal.is_some() {
            return Ok(());
        }
        let lines = [row.text, row.rest].join(&b'\n');
        let Some((index, found)) = dialect::lone_decimal_comma(&lines, true) else { return Ok(()) };
        Err(self.refusal(row.number + index, dialect::one_or_two(found)))
    }

    /// Settles the file, whose first row is `row`. The head's `lines` are left to the caller.
    pub(super) fn finish(&self, row: Option<Line>) -> Result<Head> {
        let options = self.options;
        if self.titles.is_empty() && self.skipped.is_empty() && options.columns.is_empty() && !options.header
        {
            return Ok(Head::default());
        }
        let last = self.candidates().last().map_or(&[][..], |title| &title.text);
        let of_row = row.and_then(|row| dialect::detect(row.text, options.decimal));
        let mut separator = self.separator.or(of_row).unwrap_or_else(|| self.separator_of(last));
        let labels = row.and_then(|row| self.labels_in(row, separator));
        if let Some((header, _)) = labels {
            separator = self.separator.or(dialect::leading(&header.text)).unwrap_or(separator);
        }
        self.check(row, separator)?;
        row.map_or(Ok(()), |row| self.check_lone_column(row))?;

        let row_width = row.map_or(0, |row| record::cells_of(row.text, separator).len());
        let titles = Titles { lines: self.candidates(), row: row.map(|row| row.text), separator, options };
        let fits = |title: &&Title| record::cells_of(&title.text, separator).len() == row_width;
        let header = (self.named.as_ref().map(|(header, _)| header))
            .or(labels.map(|(header, _)| header))
            .or_else(|| titles.header().filter(fits).or(self.comment.as_ref().filter(fits)))
            .or_else(|| titles.header().filter(|_| options.header));
        let mut names = header.map_or(Vec::new(), |header| record::cells_of(&header.text, separator));
        let mut head = Head { notes: self.notes(row.is_none()), layout: self.layout(), ..Head::default() };
        if let Some((header, has_corner)) = labels {
            if !has_corner {
                names.insert(0, b"");
                if let (Some(layout), Some(Ok(ranges))) =
                    (&mut head.layout, columns::find(&options.columns, &names))
                {
                    layout.ranges = ranges;
                }
            }
            if head.layout.is_none() {
                head.layout = Some(Layout::without_header(vec![1..=usize::MAX], 0));
                let message =
                    "left out column 0, which the header shows to be row labels; --use-columns 0- reads it";
                head.notes.push(Note::new(self.path, Some(header.number), message));
            }
        }
        if let Some(layout) = &mut head.layout {
            let is_counted = options.skip.is_some() && self.named.is_none() && !options.columns.is_empty();
            layout.has_header = header.is_some_and(|header| header.is_whole) && !is_counted;
            layout.width = if layout.has_header { names.len() } else { row_width };
            head.separator = Some(separator);
        }
        if options.header {
            if let (None, Some(row)) = (header, row) {
                let (found, skip) = (excerpt(cells::trim(row.text)), row.number);
                let message =
                    format_args!("found no header above {found}; if that is the header, give --skip {skip}");
                return Err(self.refusal(row.number, message));
            }
            let name = |column: usize| names.get(column).map_or(String::new(), |cell| name_of(cell));
            head.names = match &head.layout {
                Some(layout) => layout.columns(names.len()).map(name).collect(),
                None => (0..names.len()).map(name).collect(),
            };
        }
        Ok(head)
    }

    fn notes(&self, is_empty: bool) -> Vec<Note> {
        let Some(first) = self.titles.first() else { return Vec::new() };
        let (excerpt, count) = (excerpt(cells::trim(&first.text)), self.titles.len() as u64);
        let message = match count {
            1 => format!("skipped the title or header {excerpt}"),
            _ => format!("skipped {count} title or header lines, the first being {excerpt}"),
        };
        let skipped = Note::new(self.path, Some(first.number), message).skipping(count);
        [skipped]
            .into_iter()
            .chain(is_empty.then(|| Note::new(self.path, None, "the file holds no numbers")))
            .collect()
    }
}
