//! Cuts a file into pieces that can be parsed apart from each other.

use std::borrow::Cow;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::{memchr, memchr2};

use super::dialect::{self, WordCount};
use super::encoding::width;
use super::preamble::{Head, Line, Preamble};
use super::record::{self, MAX_ROW, Record};
use super::{Fault, Layout, Missing, Options, Separator, Window, cells, shape};
use crate::error::{Error, Result};

/// The most bytes in a piece: few enough to be parsed from the cache that they were read into.
pub(in crate::io) const PIECE: usize = 4 * cells::MAX_CELL;

/// The longest title, comment or other skipped line, in bytes. The header of ten million columns fits.
const MAX_SKIPPED: usize = 256 << 20;

/// Whole lines of data, or part of a line that is longer than a piece.
pub(crate) struct Piece<'a> {
    pub(in crate::io) text: Cow<'a, [u8]>,
    pub(super) separator: Separator,
    /// The characters of the first line that earlier pieces hold.
    pub(super) column: u64,
    /// Whether the line goes on in the next piece, which then starts with a cell that is not empty.
    pub(in crate::io) open: bool,
    /// The cells to read, unless all are. With a layout, a piece holds whole rows.
    pub(super) layout: Option<Arc<Layout>>,
    /// The lines before it, if it is the file's first.
    pub(super) first_after: Option<u64>,
    /// What cutting found wrong. It travels with the piece, whose place gives it its line number.
    pub(super) fault: Option<Fault>,
}

impl Piece<'_> {
    pub(in crate::io) fn size(&self) -> usize {
        self.text.len()
    }

    /// The same piece, whose text now lies elsewhere.
    pub(in crate::io) fn with_text(self, text: Cow<[u8]>) -> Piece {
        let Self { separator, column, open, layout, first_after, fault, .. } = self;
        Piece { text, separator, column, open, layout, first_after, fault }
    }
}

/// Reads one file from start to end, through the [`Window`] that each call is given.
pub(crate) struct Splitter {
    path: PathBuf,
    options: Arc<Options>,
    layout: Option<Arc<Layout>>,
    separator: Option<Separator>,
    column: u64,
    /// The lines before the first piece.
    skipped: u64,
    /// Blank lines that follow the titles, and are yet to be handed out.
    blanks: u64,
    is_first_piece: bool,
}

impl Splitter {
    /// Reads past the titles.
    pub(in crate::io) fn new(path: &Path, text: &mut Window, options: &Arc<Options>) -> Result<(Self, Head)> {
        let mut splitter = Self {
            path: path.into(),
            options: Arc::clone(options),
            layout: None,
            separator: None,
            column: 0,
            skipped: 0,
            blanks: 0,
            is_first_piece: true,
        };
        let mut preamble = Preamble::new(path, options);
        let head = splitter.skip_leading_lines(text, options, &mut preamble)?;
        (splitter.separator, splitter.layout) =
            (head.separator.or(preamble.separator), head.layout.clone().map(Arc::new));
        let lines = splitter.skipped;
        Ok((splitter, Head { lines, ..head }))
    }

    /// The characters of the current line that are in pieces already.
    pub(in crate::io) fn column(&self) -> u64 {
        self.column
    }

    fn piece<'a>(&self, text: Cow<'a, [u8]>) -> Piece<'a> {
        let (separator, layout) = (self.separator.unwrap_or(Separator::Blank), self.layout.clone());
        Piece { text, separator, column: 0, open: false, layout, first_after: None, fault: None }
    }

    pub(in crate::io) fn next_piece<'a>(&mut self, text: &mut Window<'a>) -> Result<Option<Piece<'a>>> {
        if self.blanks > 0 {
            let text = vec![b'\n'; self.blanks.min(PIECE as u64) as usize];
            self.blanks -= text.len() as u64;
            self.skipped += text.len() as u64;
            return Ok(Some(self.piece(text.into())));
        }
        self.fill(text)?;
        if text.is_empty() {
            return Ok(None);
        }
        let first_after = mem::take(&mut self.is_first_piece).then_some(self.skipped);
        if let (Some(_), Some(separator)) = (&self.layout, self.separator) {
            let (end, fault) = self.whole_rows(text, separator)?;
            let text = text.take(end);
            return Ok(Some(Piece { first_after, fault, ..self.piece(text) }));
        }
        let too_long = if text.whole_lines().is_none() { self.shorten_comment(text)? } else { None };
        let lines = text.whole_lines();
        let mut fault = too_long.or_else(|| self.settle_separator(&text[..lines.unwrap_or(text.len())]));
        let separator = self.separator.unwrap_or(Separator::Blank);
        let end = lines.or_else(|| last_cell_start(text, separator)).unwrap_or_else(|| {
            let message = cells::too_long(text);
            fault = Some(Fault { line: 0, column: self.column + 1, message });
            text.len()
        });
        let text = text.take(end);
        let (column, open) = (self.column, lines.is_none());
        self.column = if open { column + width(&text) } else { 0 };
        Ok(Some(Piece { column, open, first_after, fault, ..self.piece(text) }))
    }

    /// Reads on until a row is whole, and gives the length of those that are. If it is too long, reading ends.
    fn whole_rows(&self, text: &mut Window, separator: Separator) -> Result<(usize, Option<Fault>)> {
        loop {
            let length = match memchr(b'"', text) {
                Some(_) if !text.at_end => record::settled_length(text, separator),
                _ => text.whole_lines().unwrap_or(0),
            };
            if length > 0 || text.at_end {
                return Ok((length, None));
            }
            if text.len() > MAX_ROW {
                text.at_end = true;
                let message = format!("found more than {} MiB in one row, expected its end", MAX_ROW >> 20);
                return Ok((text.len(), Some(Fault { line: 0, column: 1, message })));
            }
            self.read(text, text.len().min(MAX_ROW + 1 - text.len()))?;
        }
    }

    /// Looks for the separator, until some line has shown one.
    fn settle_separator(&mut self, text: &[u8]) -> Option<Fault> {
        if self.separator.is_some() {
            return None;
        }
        self.separator = dialect::detect(text, self.options.decimal);
        if self.separator != Some(Separator::Comma) || self.options.decimal.is_some() {
            return None;
        }
        let (line, found) = dialect::lone_decimal_comma(text, false, &self.options)?;
        Some(Fault { line, column: 1, message: dialect::one_or_two(found) })
    }

    fn skip_leading_lines(
        &mut self,
        text: &mut Window,
        options: &Options,
        preamble: &mut Preamble,
    ) -> Result<Head> {
        let mut record = Record::default();
        let chooses = !options.columns.is_empty();
        loop {
            self.fill(text)?;
            if self.skipped + self.blanks == 0 {
                preamble.separator =
                    preamble.separator.or(dialect::declared(&text[..cells::line_end(text).0]));
            }
            if chooses && preamble.separator.is_none() {
                preamble.separator = Some(dialect::detect_for_chosen(text, options));
            }
            let mut lines = text.whole_lines();
            if (chooses || options.header) && !self.is_skipping() {
                let (length, fault) =
                    self.whole_rows(text, preamble.separator.unwrap_or(Separator::Comma))?;
                fault
                    .map_or(Ok(()), |fault| Err(fault.into_error(&self.path, self.skipped + self.blanks)))?;
                lines = Some(length);
            }
            let sample = &text[..lines.unwrap_or(text.len())];
            let mut words = WordCount::new(sample, preamble.separator, options);
            let mut head = text.is_empty().then(|| preamble.finish(None));
            // Empty cells above a title are a spreadsheet's padding. Below the last, they may stand for NaN.
            let watches = options.missing == Missing::Nan && options.skip.is_none();
            let (mut at, mut unsettled) = (0, watches);
            while at < sample.len() && head.is_none() {
                let (end, next) = cells::line_end(&sample[at..]);
                let (mut line, mut next, mut breaks) = (&sample[at..at + end], at + next, 0);
                let mut content = cells::without_comment(line);
                if let Some(separator) = preamble.separator.filter(|_| chooses && !self.is_skipping()) {
                    record.read(sample, at, separator);
                    (line, next, breaks) = (&sample[at..record.end], record.next, record.breaks);
                    content = &sample[at..record.cells.last().map_or(at, |cell| cell.end)];
                }
                let mut holds_nan = false;
                if watches && !dialect::is_blank(content) {
                    unsettled = true;
                } else if unsettled && content.iter().any(|byte| b";\t,|\"'".contains(byte)) {
                    (holds_nan, unsettled) = (!words.come_next(&sample[next..]), false);
                }
                let number = self.skipped + self.blanks + 1;
                let whole = Line { number, text: line, is_whole: lines.is_some(), rest: &text[next..] };
                if holds_nan || !self.skip_line(whole, content, preamble, &mut words)? {
                    head =
                        Some(preamble.finish(Some(Line { text: content, rest: &sample[next..], ..whole })));
                } else {
                    (at, self.skipped) = (next, self.skipped + breaks);
                }
            }
            text.skip(at);
            if let Some(head) = head {
                return head;
            }
            if lines.is_none() {
                if let Some(fault) = self.drop_rest_of_line(text, 0, at)? {
                    return Err(fault.into_error(&self.path, self.skipped + self.blanks - 1));
                }
                text.skip(cells::line_end(text).1);
            }
        }
    }

    fn is_skipping(&self) -> bool {
        self.options.skip > Some(self.skipped)
    }

    /// Counts a leading line as skipped, unless the data starts with it. `content` is without its comment.
    fn skip_line(
        &mut self,
        line: Line,
        content: &[u8],
        preamble: &mut Preamble,
        words: &mut WordCount,
    ) -> Result<bool> {
        let is_declaration = line.number == 1 && dialect::declared(line.text).is_some();
        let is_blank = dialect::is_blank(content);
        if is_declaration && self.options.skip != Some(0) {
            // The separator has been taken from it.
        } else if self.is_skipping() || is_blank && content.len() < line.text.len() {
            preamble.pass(line)?;
        } else if is_blank && (!line.is_whole || self.options.skip.is_some() && !preamble.awaits_header()) {
            return Ok(false);
        } else if is_blank && self.options.keep_blank {
            self.blanks += 1;
            return Ok(true);
        } else if !is_blank {
            // A header's name may hold a `#`.
            let has_more_names = self.options.header
                && line.text[content.len()..].iter().any(|byte| b",;\t".contains(byte))
                && !shape::has_digit(content);
            if !preamble
                .take(Line { text: if has_more_names { line.text } else { content }, ..line }, words)?
            {
                return Ok(false);
            }
            self.skipped += mem::take(&mut self.blanks);
        }
        self.skipped += 1;
        Ok(true)
    }

    /// Drops the words of a comment that makes the first line longer than a piece.
    fn shorten_comment(&self, text: &mut Window) -> Result<Option<Fault>> {
        /// Enough bytes after a `#` to tell a comment from a failed value.
        const LOOKAHEAD: usize = 32;
        let start = if self.column == 0 && cells::is_comment(text) {
            0
        } else if memchr(b'#', text).is_some() {
            cells::cell_length(text, |_| false)
        } else {
            return Ok(None);
        };
        if start + LOOKAHEAD >= text.len() {
            return Ok(None);
        }
        text.to_mut()[start] = b'#';
        let column = self.column + width(&text[..start]) + 1;
        Ok(self.drop_rest_of_line(text, start + 1, 1)?.map(|fault| Fault { column, ..fault }))
    }

    /// Drops everything from byte `keep` up to the next line end, of a title or comment of which `dropped`
    /// bytes are behind. If it is too long, reading ends.
    fn drop_rest_of_line(&self, text: &mut Window, keep: usize, mut dropped: usize) -> Result<Option<Fault>> {
        loop {
            let end = memchr2(b'\n', b'\r', &text[keep..]);
            let rest = keep..end.map_or(text.len(), |end| keep + end);
            dropped += text.to_mut().drain(rest).len();
            if dropped > MAX_SKIPPED {
                text.at_end = true;
                let limit = MAX_SKIPPED >> 20;
                let message =
                    format!("found more than {limit} MiB of title or comment, expected the line's end");
                return Ok(Some(Fault { line: 0, column: 1, message }));
            }
            if end.is_some() || text.at_end {
                return Ok(None);
            }
            self.read(text, PIECE)?;
        }
    }

    fn fill(&self, text: &mut Window) -> Result<()> {
        self.read(text, PIECE.saturating_sub(text.len()))
    }

    /// Reads `count` more bytes, and one more if that leaves a line end half read.
    fn read(&self, text: &mut Window, count: usize) -> Result<()> {
        let read = text.read(count).and_then(|()| text.read(text.ends_with(b"\r").into()));
        read.map_err(|cause| Error::io(&self.path, cause))
    }
}

/// Where a late cell of an unfinished line starts that is complete, not empty and not the first.
fn last_cell_start(line: &[u8], separator: Separator) -> Option<usize> {
    let search = |from: usize| {
        let (mut start, mut found) = (from, None);
        loop {
            let end = start + cells::cell_length(&line[start..], |byte| separator.separates(byte));
            if !line.get(end).is_some_and(|&byte| separator.separates(byte)) {
                return found;
            }
            if start > from && !cells::content(&line[start..end]).is_empty() {
                found = Some(start);
            }
            start = end + 1;
        }
    };
    // Without quotes and comments, every separator is a boundary, and the end of the line is enough.
    let tail = memchr2(b'"', b'#', line).is_none().then(|| line.len().saturating_sub(1024));
    tail.and_then(search).or_else(|| search(0))
}
