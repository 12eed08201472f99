//! Cuts a file into pieces that can be parsed apart from each other.

use std::mem;
use std::path::{Path, PathBuf};

use memchr::{memchr, memchr2, memrchr2};

use super::cells;
use super::dialect::{self, Titles};
use super::encoding::{ByteSource, excerpt, width, without_bom};
use super::{Fault, Missing, Options, Separator};
use crate::error::{Error, Result};
use crate::io::Note;
use crate::sys::read_fully;

/// The most bytes in a piece: few enough to be parsed from the cache that they were read into.
const PIECE: usize = 4 * cells::MAX_CELL;

const FIRST_READ: usize = 16 << 10;

/// More titles than this are taken for a table of words.
const MAX_TITLES: u64 = 1000;

/// The longest title, comment or other skipped line, in bytes. The header of ten million columns fits.
const MAX_SKIPPED: usize = 256 << 20;

/// Whole lines of data, or part of a line that is longer than a piece.
pub(in crate::io) struct Piece {
    pub(super) text: Vec<u8>,
    pub(super) separator: Separator,
    /// The characters of the first line that earlier pieces hold.
    pub(super) column: u64,
    /// Whether the line goes on in the next piece, which then starts with a cell that is not empty.
    pub(super) open: bool,
    /// What cutting found wrong. It travels with the piece, whose place gives it its line number.
    pub(super) fault: Option<Fault>,
}

impl Piece {
    pub(in crate::io) fn size(&self) -> usize {
        self.text.len()
    }
}

/// Reads one file from start to end.
pub(in crate::io) struct Splitter {
    path: PathBuf,
    stream: ByteSource,
    started: bool,
    at_end: bool,
    /// What has been read and not handed out.
    text: Vec<u8>,
    options: Options,
    separator: Option<Separator>,
    column: u64,
    /// The lines before the first piece.
    skipped: u64,
    /// Blank lines that follow the titles, and are yet to be handed out.
    blanks: u64,
    titles: Option<Seen>,
}

/// The titles that have been skipped.
struct Seen {
    first_line: u64,
    /// The start of the first, in quotes.
    excerpt: String,
    count: u64,
}

impl Splitter {
    /// Reads past the titles.
    pub(in crate::io) fn new(path: &Path, stream: ByteSource, options: Options) -> Result<Self> {
        let mut splitter = Self {
            path: path.into(),
            stream: without_bom(stream).map_err(|cause| Error::io(path, cause))?.0,
            started: false,
            at_end: false,
            text: Vec::new(),
            options,
            separator: options.separator,
            column: 0,
            skipped: 0,
            blanks: 0,
            titles: None,
        };
        splitter.skip_leading_lines()?;
        Ok(splitter)
    }

    /// The number of lines before the first piece, and the note if titles are among them.
    pub(in crate::io) fn take_preamble(&mut self) -> (u64, Option<Note>) {
        let note = self.titles.take().map(|Seen { first_line, excerpt, count }| {
            let message = match count {
                1 => format!("skipped the title or header {excerpt}"),
                _ => format!("skipped {count} title or header lines, the first being {excerpt}"),
            };
            Note::new(&self.path, Some(first_line), message).skipping(count)
        });
        (self.skipped, note)
    }

    pub(in crate::io) fn next_piece(&mut self) -> Result<Option<Piece>> {
        if self.blanks > 0 {
            let text = vec![b'\n'; self.blanks.min(PIECE as u64) as usize];
            self.blanks -= text.len() as u64;
            return Ok(Some(Piece {
                text,
                separator: Separator::Blank,
                column: 0,
                open: false,
                fault: None,
            }));
        }
        self.fill()?;
        if self.text.is_empty() {
            return Ok(None);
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
        let rest = self.text.split_off(end);
        let text = mem::replace(&mut self.text, rest);
        let (column, open) = (self.column, lines.is_none());
        self.column = if open { column + width(&text) } else { 0 };
        Ok(Some(Piece { text, separator, column, open, fault }))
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
        let (line, found) = dialect::lone_decimal_comma(text)?;
        let found = excerpt(found);
        let message =
            format!("found {found}, which is one number with --decimal comma and two with --separator comma");
        Some(Fault { line, column: 1, message })
    }

    fn skip_leading_lines(&mut self) -> Result<()> {
        loop {
            self.fill()?;
            let lines = self.whole_lines();
            let text = mem::take(&mut self.text);
            let sample = &text[..lines.unwrap_or(text.len())];
            let mut titles = Titles::new(sample, self.separator);
            let (mut skipped, mut done) = (0, text.is_empty());
            // Empty cells above a title are a spreadsheet's padding. Below the last, they may stand for NaN.
            let mut unsettled = self.options.missing == Missing::Nan && self.options.skip.is_none();
            let watches = unsettled;
            for (line, next) in cells::lines(sample) {
                let content = cells::without_comment(line);
                let mut holds_nan = false;
                if watches && !dialect::is_blank(content) {
                    unsettled = true;
                } else if unsettled && content.iter().any(|byte| b";\t,|\"'".contains(byte)) {
                    (holds_nan, unsettled) = (!titles.come_next(&sample[next..]), false);
                }
                if holds_nan || !self.skip_line(line, lines.is_some(), &mut titles)? {
                    done = true;
                    break;
                }
                skipped = next;
            }
            self.text = text;
            self.text.drain(..skipped);
            if done {
                return Ok(());
            }
            if lines.is_none() {
                if let Some(fault) = self.drop_rest_of_line(0, skipped)? {
                    return Err(fault.into_error(&self.path, self.skipped + self.blanks - 1));
                }
                self.text.drain(..cells::line_end(&self.text).1);
            }
        }
    }

    /// Counts a leading line as skipped, unless the data starts with it.
    fn skip_line(&mut self, line: &[u8], whole: bool, titles: &mut Titles) -> Result<bool> {
        if let Some(skip) = self.options.skip {
            let skips = self.skipped < skip;
            if skips && self.skipped == 0 {
                self.separator = self.separator.or(dialect::declared(line));
            }
            self.skipped += u64::from(skips);
            return Ok(skips);
        }
        let content = cells::without_comment(line);
        let number = self.skipped + self.blanks + 1;
        if let Some(separator) = dialect::declared(line).filter(|_| number == 1) {
            self.separator.get_or_insert(separator);
        } else if dialect::is_blank(content) && content.len() == line.len() {
            if !whole {
                return Ok(false);
            }
            if self.options.keep_blank {
                self.blanks += 1;
                return Ok(true);
            }
        } else if let Some(at) = content.iter().position(|&byte| cells::is_binary(byte)) {
            return Err(Error::format_at(&self.path, number, width(&line[..at]) + 1, cells::NOT_TEXT));
        } else if !dialect::is_blank(content) {
            if !titles.is_title(content) {
                return Ok(false);
            }
            if let Some(token) = dialect::tokens(content).find(|token| token.len() > cells::MAX_CELL) {
                let column = width(&line[..token.as_ptr().addr() - line.as_ptr().addr()]) + 1;
                return Err(Error::format_at(&self.path, number, column, cells::too_long(token)));
            }
            self.note_title(number, content)?;
        }
        self.skipped += 1;
        Ok(true)
    }

    fn note_title(&mut self, line: u64, title: &[u8]) -> Result<()> {
        let new = || Seen { first_line: line, excerpt: excerpt(cells::trim(title)), count: 0 };
        let seen = self.titles.get_or_insert_with(new);
        seen.count += 1;
        if seen.count > MAX_TITLES {
            let message = format_args!(
                "found more than {MAX_TITLES} lines of words from {} on, expected numbers; \
                 if they are all titles, give --skip",
                seen.excerpt
            );
            return Err(Error::format_at(&self.path, seen.first_line, 1, message));
        }
        self.skipped += mem::take(&mut self.blanks);
        Ok(())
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
