//! Turns a piece of text into values and rows.

use std::ops::Range;

use super::cells::{self, MAX_CELL};
use super::encoding::{excerpt, width};
use super::value::TextCell;
use super::{Decimal, Fault, Marks, Missing, Options, Piece, Separator, number, short};
use crate::io::Real;

/// The numbers of one piece. Positions count from the piece's start.
pub(in crate::io) struct Parsed<T> {
    pub values: Vec<T>,
    /// The rows that end in this piece.
    pub rows: Vec<Row>,
    /// The lines that end in this piece.
    pub lines: u64,
    pub marks: Marks,
    /// What stopped the parser before the end.
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy)]
pub(in crate::io) struct Row {
    /// The number of values up to the row's end.
    pub end: u32,
    pub line: u32,
}

impl<T> Default for Parsed<T> {
    fn default() -> Self {
        Self { values: Vec::new(), rows: Vec::new(), lines: 0, marks: Marks::default(), fault: None }
    }
}

impl<T: Real> Parsed<T> {
    /// Parses `piece`, reusing the memory of `self`.
    pub(in crate::io) fn parse(mut self, mut piece: Piece, options: &Options) -> Self {
        self.values.clear();
        self.rows.clear();
        let fault = piece.fault.take();
        let out = Self { values: self.values, rows: self.rows, ..Self::default() };
        let mut parser = Parser { piece: &piece, options, out, line_start: 0, scratch: Vec::new() };
        let fault = fault.or_else(|| parser.run().err());
        Self { fault, ..parser.out }
    }
}

struct Parser<'a, T> {
    piece: &'a Piece,
    options: &'a Options,
    out: Parsed<T>,
    line_start: usize,
    scratch: Vec<u8>,
}

/// Empty cells that are inside the row if another cell follows, and padding if none does.
#[derive(Default)]
struct Holes {
    first: usize,
    count: usize,
}

impl<T: Real> Parser<'_, T> {
    fn run(&mut self) -> Result<(), Fault> {
        while self.line_start < self.piece.text.len() {
            let (at, filled) = self.plain_cells(self.line_start);
            self.line_start = if filled && self.piece.text.get(at) == Some(&b'\n') {
                self.end_line(true);
                at + 1
            } else {
                self.rest_of_line(at, filled)?
            };
        }
        Ok(())
    }

    /// The fast path: takes plain finite numbers while they last. Gives the start of the first cell that
    /// is something else, or the line's end, and whether it took any.
    #[inline]
    fn plain_cells(&mut self, mut at: usize) -> (usize, bool) {
        let before = self.out.values.len();
        let comma = match self.options.decimal {
            Some(decimal) => decimal == Decimal::Comma,
            None => self.out.marks.sure_comma && self.piece.separator != Separator::Blank,
        };
        let mark = if comma { b',' } else { b'.' };
        if mark != self.piece.separator.byte() {
            at = self.cells_of(at, |text| short::parse_prefix(text, mark));
        }
        if self.options.decimal != Some(Decimal::Comma) && self.piece.text.get(at) != Some(&b'\n') {
            at = self.cells_of(at, |text| {
                T::parse_prefix(text)
                    .filter(|&(value, length)| length <= MAX_CELL && value.into().is_finite())
            });
        }
        (at, self.out.values.len() > before)
    }

    /// Takes cells while `parse_prefix` reads the whole of them.
    // Inlined, the two loops would compete for registers.
    #[inline(never)]
    fn cells_of(&mut self, at: usize, parse_prefix: impl Fn(&[u8]) -> Option<(T, usize)>) -> usize {
        let (separator, watch_points) = (self.piece.separator, self.watches_points());
        let (between, values) = (separator.byte(), &mut self.out.values);
        let mut rest = &self.piece.text[at..];
        loop {
            let mut cell = rest;
            while let [padding, after @ ..] = cell
                && *padding <= b' '
                && separator.pads(*padding)
            {
                cell = after;
            }
            let Some((value, length)) = parse_prefix(cell) else { break };
            let (number, after) = cell.split_at(length);
            if watch_points && matches!(number, [.., b'.', _, _, _]) && number::could_be_grouped(number, b'.')
            {
                break;
            }
            if let [next, after @ ..] = after
                && *next == between
            {
                values.push(value);
                rest = after;
                continue;
            }
            if let [b'\n', ..] | [b'\r', b'\n', ..] = after {
                values.push(value);
                rest = &after[usize::from(after[0] == b'\r')..];
            }
            break;
        }
        self.piece.text.len() - rest.len()
    }

    /// Whether the first number like `1.234` is still being looked for.
    fn watches_points(&self) -> bool {
        self.options.decimal.is_none() && self.out.marks.doubtful_point.is_none()
    }

    /// Takes the cells from `at` on, of whatever kind. Gives the start of the next line.
    fn rest_of_line(&mut self, mut at: usize, mut filled: bool) -> Result<usize, Fault> {
        let Piece { ref text, separator, column, open, .. } = *self.piece;
        let mut holes = Holes::default();
        let starts_line = at == self.line_start && (at > 0 || column == 0);
        let mut comment = starts_line && cells::is_comment(&text[at..]);
        while !comment {
            let end = at + cells::cell_length(&text[at..], |byte| separator.separates(byte));
            if open && at == text.len() {
                self.fill_holes(&mut holes)?;
                return Ok(at);
            }
            let padded = &text[at..end];
            if !cells::content(padded).is_empty() {
                self.fill_holes(&mut holes)?;
                self.cell(end - cells::trim_start(padded).len()..end)?;
                filled = true;
            } else if separator != Separator::Blank || !cells::trim(padded).is_empty() {
                holes =
                    Holes { first: if holes.count == 0 { at } else { holes.first }, count: holes.count + 1 };
            }
            at = end;
            match text.get(at) {
                None | Some(b'\n' | b'\r') => break,
                Some(b'#') => comment = true,
                Some(_) if holes.count > 0 => at += 1,
                Some(_) => {
                    let (next, took) = self.plain_cells(at + 1);
                    (at, filled) = (next, filled || took);
                }
            }
        }
        // This is how pandas writes a row of NaN: `,,`, or `""` if there is one column.
        let only_holes = || holes.count > 1 || !cells::trim(&text[self.line_start..at]).is_empty();
        if !filled && self.options.missing == Missing::Nan && only_holes() {
            self.fill_holes(&mut holes)?;
            filled = true;
        }
        self.end_line(filled || (self.options.keep_blank && !comment));
        Ok(at + cells::line_end(&text[at..]).1)
    }

    #[inline]
    fn end_line(&mut self, is_row: bool) {
        if is_row {
            self.out.rows.push(Row { end: self.out.values.len() as u32, line: self.out.lines as u32 });
        }
        self.out.lines += 1;
    }

    fn fill_holes(&mut self, holes: &mut Holes) -> Result<(), Fault> {
        let Holes { first, count } = std::mem::take(holes);
        (0..count).try_for_each(|_| self.missing(first, || "an empty cell".into()))
    }

    fn missing(&mut self, at: usize, found: impl Fn() -> String) -> Result<(), Fault> {
        match self.options.missing {
            Missing::Skip => self.out.values.extend(self.options.keep_gaps.then_some(T::GAP)),
            Missing::Nan => self.out.values.push(T::round_f64(f64::NAN)),
            Missing::Refuse => {
                let advice = "give --missing skip or --missing nan";
                let message = format!("found {}, expected a number; {advice}", found());
                return Err(fault_at(self.piece, self.out.lines, self.line_start..at, message));
            }
        }
        Ok(())
    }

    /// Takes a cell that is not empty.
    fn cell(&mut self, span: Range<usize>) -> Result<(), Fault> {
        let (piece, line, line_start, at) = (self.piece, self.out.lines, self.line_start, span.start);
        let raw = &piece.text[span];
        let cell = TextCell {
            text: cells::content(raw),
            comma_may_be_decimal: piece.separator != Separator::Blank || raw.starts_with(b"\""),
            may_be_title: self.out.values.is_empty(),
            locate: &|message| fault_at(piece, line, line_start..at, message),
        };
        match cell.read(self.options.decimal, &mut self.out.marks, &mut self.scratch)? {
            Some(value) => self.out.values.push(value),
            None => self.missing(at, || excerpt(cell.text))?,
        }
        Ok(())
    }
}

/// A fault in the given line of a piece, after the bytes `before` of that line.
#[cold]
fn fault_at(piece: &Piece, line: u64, before: Range<usize>, message: String) -> Fault {
    let earlier = if before.start == 0 { piece.column } else { 0 };
    Fault { line, column: earlier + width(&piece.text[before]) + 1, message }
}
