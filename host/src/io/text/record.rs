//! Rows whose cells may hold any text, as they do when only some columns are read.
//!
//! A quote opens a cell only at its start, and only if a quote that closes the cell follows. Separators and line
//! ends between the two are text. Every other quote is text too, so a stray one swallows no rows.

use std::ops::Range;

use memchr::{memchr, memrchr};

use super::{Separator, cells, number};

/// The most bytes in such a row.
pub(super) const MAX_ROW: usize = if cfg!(fuzzing) { 8 << 10 } else { 64 << 20 };

/// A quote that is not closed within so many bytes is a stray one.
const MAX_QUOTED: usize = MAX_ROW / 4;

/// One row, which is one line unless a cell in quotes holds line ends. Its memory serves row after row.
#[derive(Default)]
pub(super) struct Record {
    /// Where each cell is in the text. A comment has none.
    pub cells: Vec<Range<usize>>,
    pub end: usize,
    /// Where the next row starts.
    pub next: usize,
    /// The line ends inside cells.
    pub breaks: u64,
    /// Whether more text could not change the row.
    pub is_settled: bool,
}

impl Record {
    /// Reads the row that starts at byte `at`.
    pub(super) fn read(&mut self, text: &[u8], mut at: usize, separator: Separator) {
        self.cells.clear();
        (self.breaks, self.is_settled) = (0, true);
        let mut goes_on = !cells::is_comment(&text[at..]);
        while goes_on {
            let start = at + text[at..].iter().take_while(|&&byte| separator.pads(byte)).count();
            at =
                if text.get(start) == Some(&b'"') { self.past_quotes(text, start, separator) } else { start };
            let stops = |&byte: &u8| separator.separates(byte) || matches!(byte, b'\n' | b'\r' | b'#');
            loop {
                at += text[at..].iter().position(stops).unwrap_or(text.len() - at);
                if text.get(at) != Some(&b'#') || starts_remark(&text[start..at], &text[at..], separator) {
                    break;
                }
                at += 1;
            }
            if at > start || separator != Separator::Blank {
                self.cells.push(start..at);
            }
            goes_on = text.get(at).is_some_and(|&byte| separator.separates(byte));
            at += usize::from(goes_on);
        }
        let (end, next) = cells::line_end(&text[at..]);
        (self.end, self.next) = (at + end, at + next);
        self.is_settled &= next > end;
    }

    /// The position after the quote that closes the one at `open`, or `open` if none does.
    fn past_quotes(&mut self, text: &[u8], open: usize, separator: Separator) -> usize {
        let (mut at, limit) = (open + 1, text.len().min(open + MAX_QUOTED));
        while let Some(found) = text.get(at..limit).and_then(|rest| memchr(b'"', rest)) {
            at += found + 1;
            match text[at..].iter().find(|&&byte| separator.separates(byte) || !separator.pads(byte)) {
                Some(b'"') if text[at] == b'"' => at += 1,
                Some(&byte) if !separator.separates(byte) && !matches!(byte, b'\n' | b'\r') => return open,
                _ => {
                    self.breaks += cells::lines(&text[open..at]).count() as u64 - 1;
                    return at;
                }
            }
        }
        self.is_settled &= limit < text.len();
        open
    }
}

/// Whether the `#` that `rest` starts with begins a comment, as in `5 # five` but not in `Flat #5` or `C#`.
#[cold]
fn starts_remark(cell_so_far: &[u8], rest: &[u8], separator: Separator) -> bool {
    let after_a_cell = match cells::trim(cell_so_far) {
        [] => separator == Separator::Blank,
        cell => number::is_number(cell, &mut Vec::new()),
    };
    after_a_cell && rest.starts_with(b"# ")
}

/// The length of the rows at the start of `text` that more text could not change.
pub(super) fn settled_length(text: &[u8], separator: Separator) -> usize {
    let (mut record, mut at) = (Record::default(), 0);
    loop {
        let (end, next) = cells::line_end(&text[at..]);
        if next > end && closes_quotes(&text[at..at + end], separator) {
            at += next;
            continue;
        }
        record.read(text, at, separator);
        if !record.is_settled {
            return at;
        }
        at = record.next;
    }
}

/// Whether it is plain that no quote is open at the end of `line`: its last can neither open a cell nor be doubled.
fn closes_quotes(line: &[u8], separator: Separator) -> bool {
    let is_text = |&byte: &u8| byte != b'"' && !separator.separates(byte) && !separator.pads(byte);
    memrchr(b'"', line).is_none_or(|last| line[..last].last().is_some_and(is_text))
}

/// The rows of `text` that are neither blank nor comments.
pub(super) fn filled(text: &[u8], separator: Separator) -> impl Iterator<Item = &[u8]> {
    let mut record = Record::default();
    std::iter::from_fn(move || {
        while record.next < text.len() {
            let start = record.next;
            record.read(text, start, separator);
            if record.cells.iter().any(|cell| !cells::content(&text[cell.clone()]).is_empty()) {
                return Some(&text[start..record.end]);
            }
        }
        None
    })
}

/// The cells of the first row of `text`, with their quotes, up to the last that is not empty.
pub(super) fn cells_of(text: &[u8], separator: Separator) -> Vec<&[u8]> {
    let mut record = Record::default();
    record.read(text, 0, separator);
    let mut found: Vec<_> = record.cells.into_iter().map(|cell| cells::trim(&text[cell])).collect();
    while found.pop_if(|cell| cells::content(cell).is_empty()).is_some() {}
    found
}
