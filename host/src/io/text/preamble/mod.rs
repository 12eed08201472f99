//! Follows the lines above a table's data, and settles what they say about it.

mod check;
mod header;
mod titles;

use std::mem;
use std::path::Path;

use self::header::Labels;
use self::titles::{HEADER_LINES, Title, Titles};
use super::columns::{self, Choice, Layout, name_of};
use super::dialect::{self, WordCount};
use super::encoding::{excerpt, width};
use super::{Options, Separator, cells, record, shape};
use crate::error::{Error, Result};
use crate::io::Note;

/// More titles than this are taken for a table of words.
const MAX_TITLES: usize = 1000;

/// The bytes that are kept of a title which is too far above the data to be its header.
const KEPT: usize = 1 << 10;

/// What is known of a text file once its data starts.
#[derive(Default)]
pub(crate) struct Head {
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

/// Adds a line to those that may be the header.
fn keep_last(lines: &mut Vec<Title>, line: Line) {
    lines.push(line.keep());
    lines.drain(..lines.len().saturating_sub(HEADER_LINES));
}

pub(super) struct Preamble<'a> {
    path: &'a Path,
    options: &'a Options,
    /// The separator, if it is certain before the data is read.
    pub separator: Option<Separator>,
    titles: Vec<Title>,
    /// The last lines that `--skip` skipped, and the last comments. A header may be among them.
    skipped: Vec<Title>,
    comments: Vec<Title>,
    /// The line that has the names of the chosen columns, and their places in it.
    named: Option<(Title, Layout)>,
}

impl<'a> Preamble<'a> {
    pub(super) fn new(path: &'a Path, options: &'a Options) -> Self {
        let separator = options.separator;
        Self {
            path,
            options,
            separator,
            titles: Vec::new(),
            skipped: Vec::new(),
            comments: Vec::new(),
            named: None,
        }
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
            if line.text.get(..14).is_some_and(|start| start.eq_ignore_ascii_case(b"%%MatrixMarket"))
                && self.options.skip.is_none()
                && self.options.columns.is_empty()
            {
                let message = "found a Matrix Market file, whose sizes and indices are no values; save the \
                               matrix as a dense table or a .npy";
                return Err(self.refusal(line.number, message));
            }
            let line = Line { text: dialect::uncommented(line.text), ..line };
            if (self.options.header || !self.options.columns.is_empty()) && !dialect::is_blank(line.text) {
                keep_last(&mut self.comments, line);
            }
        } else if !dialect::is_blank(line.text) {
            self.look_for_names(line)?;
            keep_last(&mut self.skipped, line);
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
            let comments = mem::take(&mut self.comments);
            for &Title { number, ref text, is_whole } in
                if self.titles.is_empty() { &comments[..] } else { &[] }
            {
                self.look_for_names(Line { number, text, is_whole, rest: &[] })?;
            }
            self.comments = comments;
            if self.layout().is_none() {
                return Ok(true);
            }
        }
        // Below the lines that `--skip` counts, only the header that `--header` announces is no data.
        if options.skip.is_some() && !(options.header && self.titles.is_empty() && self.named.is_none()) {
            return Ok(false);
        }
        let layout = self.layout();
        let is_value = |cell: &&[u8]| shape::is_number(cell) || options.means_missing(cells::content(cell));
        let is_title = match &layout {
            Some(layout) => {
                let separator = self.separator_of(line.text);
                let chosen = |text| layout.pick(&record::cells_of(text, separator));
                // A row may lack the chosen cells, but a title above the header lacks them too.
                let is_below_header = self.named.is_some()
                    || self.titles.last().is_some_and(|title| !chosen(&title.text).is_empty())
                        && line.text.contains(&separator.byte())
                        && separator != Separator::Blank;
                let chosen = chosen(line.text);
                let lacks_them =
                    chosen.is_empty() && (is_below_header || shape::is_numeric(line.text, options));
                !lacks_them && !chosen.iter().any(is_value)
            }
            None => {
                // A label's words do not count.
                let separator = self.separator_of(line.text);
                let is_labelled_row = |labels: Labels| {
                    let separator = dialect::leading(&labels.header.text).unwrap_or(separator);
                    let row = record::cells_of(line.text, separator);
                    row.len() == labels.columns || row.iter().skip(labels.columns).any(is_value)
                };
                words.is_title(line.text) && !self.labels_in(line, separator).is_some_and(is_labelled_row)
            }
        };
        Ok(is_title || self.is_header_of_numbers(line, layout)?)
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
        if let Some(Labels { header, .. }) = labels {
            separator = self.separator.or(dialect::leading(&header.text)).unwrap_or(separator);
        }
        self.check(row, separator)?;
        let split = row.map_or(Ok(None), |row| self.check_lone_column(row))?;

        let row_width = row.map_or(0, |row| record::cells_of(row.text, separator).len());
        let titles = Titles { lines: self.candidates(), row: row.map(|row| row.text), separator, options };
        let width_of = |title: &Title| record::cells_of(&title.text, separator).len();
        let fits = |title: &&Title| width_of(title) == row_width;
        let header = (self.named.as_ref().map(|(header, _)| header))
            .or(labels.map(|labels| labels.header))
            .or_else(|| titles.header().filter(fits).or(self.comments.iter().rfind(fits)))
            .or_else(|| titles.header().filter(|title| options.header && width_of(title) > row_width));
        let mut names = header.map_or(Vec::new(), |header| record::cells_of(&header.text, separator));
        let mut head = Head { notes: self.notes(row.is_none()), layout: self.layout(), ..Head::default() };
        head.notes.extend(split);
        if head.layout.is_some() && header.is_none() && options.skip.is_none() {
            head.notes.extend(row.and_then(|row| self.note_on_scale(row, separator)));
        }
        if let Some(Labels { header, columns, is_short }) = labels {
            if is_short {
                names.insert(0, b"");
                if let (Some(layout), Some(Ok(ranges))) =
                    (&mut head.layout, columns::find(&options.columns, &names))
                {
                    layout.ranges = ranges;
                }
            }
            if head.layout.is_none() {
                head.layout = Some(Layout::without_header(vec![columns..=usize::MAX], 0));
                let message = "left out the row labels that the header shows; --use-columns 0- reads them";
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
                let message = format_args!(
                    "found no header with a name for each cell of {found}; if that is the header, give \
                     --skip {skip}, or else leave out --header"
                );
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
