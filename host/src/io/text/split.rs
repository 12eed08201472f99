//! Cuts a file into pieces that can be parsed apart from each other.

use std::borrow::Cow;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::{memchr, memchr2, memrchr2};

use super::dialect::{self, WordCount};
use super::encoding::{ByteSource, width, without_bom};
use super::preamble::{Head, Line, Preamble};
use super::record::{self, MAX_ROW, Record};
use super::{Fault, Layout, Missing, Options, Separator, cells, shape};
use crate::error::{Error, Result};
use crate::sys::read_fully;

/// The most bytes in a piece: few enough to be parsed from the cache that they were read into.
const PIECE: usize = 4 * cells::MAX_CELL;

const FIRST_READ: usize = 16 << 10;

/// The longest title, comment or other skipped line, in bytes. The header of ten million columns fits.
const MAX_SKIPPED: usize = 256 << 20;

/// Whole lines of data, or part of a line that is longer than a piece.
pub(in crate::io) struct Piece<'a> {
    pub(super) text: Cow<'a, [u8]>,
    pub(super) separator: Separator,
    /// The characters of the first line that earlier pieces hold.
    pub(super) column: u64,
    /// Whether the line goes on in the next piece, which then starts with a cell that is not empty.
    pub(super) open: bool,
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
}

/// Reads one file from start to end.
pub(in crate::io) struct Splitter<'a> {
    path: PathBuf,
    stream: ByteSource,
    started: bool,
    at_end: bool,
    /// What has been read and not handed out.
    text: Vec<u8>,
    options: &'a Options,
    layout: Option<Arc<Layout>>,
    separator: Option<Separator>,
    column: u64,
    /// The lines before the first piece.
    skipped: u64,
    /// Blank lines that follow the titles, and are yet to be handed out.
    blanks: u64,
    is_first_piece: bool,
}

impl<'a> Splitter<'a> {
    /// Reads past the titles.
    pub(in crate::io) fn new(path: &Path, stream: ByteSource, options: &'a Options) -> Result<(Self, Head)> {
        let mut splitter = Self {
            path: path.into(),
            stream: without_bom(stream).map_err(|cause| Error::io(path, cause))?.0,
            started: false,
            at_end: false,
            text: Vec::new(),
            options,
            layout: None,
            separator: None,
            column: 0,
            skipped: 0,
            blanks: 0,
            is_first_piece: true,
        };
        let mut preamble = Preamble::new(path, options);
        let head = splitter.skip_leading_lines(&mut preamble)?;
        (splitter.separator, splitter.layout) =
            (head.separator.or(preamble.separator), head.layout.clone().map(Arc::new));
        let lines = splitter.skipped;
        Ok((splitter, Head { lines, ..head }))
    }

    fn piece(&self, text: Vec<u8>) -> Piece<'static> {
        let (separator, layout) = (self.separator.unwrap_or(Separator::Blank), self.layout.clone());
        Piece { text: text.into(), separator, column: 0, open: false, layout, first_after: None, fault: None }
    }

    pub(in crate::io) fn next_piece(&mut self) -> Result<Option<Piece<'static>>> {
        if self.blanks > 0 {
            let text = vec![b'\n'; self.blanks.min(PIECE as u64) as usize];
            self.blanks -= text.len() as u64;
            self.skipped += text.len() as u64;
            return Ok(Some(self.piece(text)));
        }
        self.fill()?;
        if self.text.is_empty() {
            return Ok(None);
        }
        let first_after = mem::take(&mut self.is_first_piece).then_some(self.skipped);
        if let (Some(_), Some(separator)) = (&self.layout, self.separator) {
            let (end, fault) = self.whole_rows(separator)?;
            let text = self.take(end);
            return Ok(Some(Piece { first_after, fault, ..self.piece(text) }));
        }
        let too_long = if self.whole_lines().is_none() { self.shorten_comment()? } else { None };
        let lines = self.whole_lines();
        let mut fault = too_long.or_else(|| self.settle_separator(lines.unwrap_or(self.text.len())));
        let separator = self.separator.unwrap_or(Separator::Blank);
        let end = lines.or_else(|| last_cell_start(&self.text, separator)).unwrap_or_else(|| {
            let message = cells::too_long(&self.text);
            fault = Some(Fault { line: 0, column: self.column + 1, message });
            self.text.len()
        });
        let text = self.take(end);
        let (column, open) = (self.column, lines.is_none());
        self.column = if open { column + width(&text) } else { 0 };
        Ok(Some(Piece { column, open, first_after, fault, ..self.piece(text) }))
    }

    fn take(&mut self, length: usize) -> Vec<u8> {
        let rest = self.text.split_off(length);
        mem::replace(&mut self.text, rest)
    }

    /// Reads on until a row is whole, and gives the length of those that are. If it is too long, reading ends.
    fn whole_rows(&mut self, separator: Separator) -> Result<(usize, Option<Fault>)> {
        loop {
            let length = match memchr(b'"', &self.text) {
                Some(_) if !self.at_end => record::settled_length(&self.text, separator),
                _ => self.whole_lines().unwrap_or(0),
            };
            if length > 0 || self.at_end {
                return Ok((length, None));
            }
            if self.text.len() > MAX_ROW {
                self.at_end = true;
                let message = format!("found more than {} MiB in one row, expected its end", MAX_ROW >> 20);
                return Ok((self.text.len(), Some(Fault { line: 0, column: 1, message })));
            }
            self.read(self.text.len().min(MAX_ROW + 1 - self.text.len()))?;
        }
    }

    /// Looks for the separator in the first `length` bytes, until some line has shown one.
    fn settle_separator(&mut self, length: usize) -> Option<Fault> {
        if self.separator.is_some() {
            return None;
        }
        let text = &self.text[..length];
        self.separator = dialect::detect(text, self.options.decimal);
        if self.separator != Some(Separator::Comma) || self.options.decimal.is_some() {
            return None;
        }
        let (line, found) = dialect::lone_decimal_comma(text, false, self.options)?;
        Some(Fault { line, column: 1, message: dialect::one_or_two(found) })
    }

    fn skip_leading_lines(&mut self, preamble: &mut Preamble) -> Result<Head> {
        let (options, mut record) = (self.options, Record::default());
        let chooses = !options.columns.is_empty();
        loop {
            self.fill()?;
            if self.skipped + self.blanks == 0 {
                preamble.separator =
                    preamble.separator.or(dialect::declared(&self.text[..cells::line_end(&self.text).0]));
            }
            if chooses && preamble.separator.is_none() {
                preamble.separator = Some(dialect::detect_for_chosen(&self.text, options));
            }
            let mut lines = self.whole_lines();
            if (chooses || options.header) && !self.is_skipping() {
                let (length, fault) = self.whole_rows(preamble.separator.unwrap_or(Separator::Comma))?;
                fault
                    .map_or(Ok(()), |fault| Err(fault.into_error(&self.path, self.skipped + self.blanks)))?;
                lines = Some(length);
            }
            let text = mem::take(&mut self.text);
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
            self.text = text;
            self.text.drain(..at);
            if let Some(head) = head {
                return head;
            }
            if lines.is_none() {
                if let Some(fault) = self.drop_rest_of_line(0, at)? {
                    return Err(fault.into_error(&self.path, self.skipped + self.blanks - 1));
                }
                self.text.drain(..cells::line_end(&self.text).1);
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

    /// The length of the complete lines in hand, or `None` if the first line is longer than a piece.
    fn whole_lines(&self) -> Option<usize> {
        if self.at_end {
            return Some(self.text.len());
        }
        // A line feed may follow a carriage return in the last byte.
        memrchr2(b'\n', b'\r', self.text.strip_suffix(b"\r").unwrap_or(&self.text)).map(|end| end + 1)
    }

    /// Drops the words of a comment that makes the first line longer than a piece.
    fn shorten_comment(&mut self) -> Result<Option<Fault>> {
        /// Enough bytes after a `#` to tell a comment from a failed value.
        const LOOKAHEAD: usize = 32;
        let start = if self.column == 0 && cells::is_comment(&self.text) {
            0
        } else if memchr(b'#', &self.text).is_some() {
            cells::cell_length(&self.text, |_| false)
        } else {
            return Ok(None);
        };
        if start + LOOKAHEAD >= self.text.len() {
            return Ok(None);
        }
        self.text[start] = b'#';
        let column = self.column + width(&self.text[..start]) + 1;
        Ok(self.drop_rest_of_line(start + 1, 1)?.map(|fault| Fault { column, ..fault }))
    }

    /// Drops everything from byte `keep` up to the next line end, of a title or comment of which `dropped`
    /// bytes are behind. If it is too long, reading ends.
    fn drop_rest_of_line(&mut self, keep: usize, mut dropped: usize) -> Result<Option<Fault>> {
        loop {
            let end = memchr2(b'\n', b'\r', &self.text[keep..]);
            dropped += self.text.drain(keep..end.map_or(self.text.len(), |end| keep + end)).len();
            if dropped > MAX_SKIPPED {
                self.at_end = true;
                let limit = MAX_SKIPPED >> 20;
                let message =
                    format!("found more than {limit} MiB of title or comment, expected the line's end");
                return Ok(Some(Fault { line: 0, column: 1, message }));
            }
            if end.is_some() || self.at_end {
                return Ok(None);
            }
            self.read(PIECE)?;
        }
    }

    fn fill(&mut self) -> Result<()> {
        self.read(PIECE.saturating_sub(self.text.len()))
    }

    /// Reads `count` more bytes, and one more if that leaves a line end half read.
    fn read(&mut self, count: usize) -> Result<()> {
        self.read_exactly(count)?;
        self.read_exactly(self.text.ends_with(b"\r").into())
    }

    fn read_exactly(&mut self, count: usize) -> Result<()> {
        let end = self.text.len() + count;
        while !self.at_end && self.text.len() < end {
            let filled = self.text.len();
            // Room has to be zeroed, so a file gets a whole piece of it only once it has proved large.
            let room = if mem::replace(&mut self.started, true) { end } else { end.min(FIRST_READ) };
            self.text.reserve_exact(room + 1 - filled);
            self.text.resize(room, 0);
            let read = read_fully(&mut self.stream, &mut self.text[filled..])
                .map_err(|cause| Error::io(&self.path, cause))?;
            self.text.truncate(filled + read);
            self.at_end = filled + read < room;
        }
        Ok(())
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
