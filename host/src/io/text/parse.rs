//! Turns a piece of text into values and rows.

use std::ops::Range;

use super::cells::{self, MAX_CELL};
use super::encoding::{excerpt, width};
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
            Missing::Skip => {}
            Missing::Nan => self.out.values.push(T::round_f64(f64::NAN)),
            Missing::Refuse => {
                let advice = "give --missing skip or --missing nan";
                return Err(self.fault(at, format!("found {}, expected a number; {advice}", found())));
            }
        }
        Ok(())
    }

    /// Takes a cell that is not empty.
    fn cell(&mut self, span: Range<usize>) -> Result<(), Fault> {
        let (at, raw) = (span.start, &self.piece.text[span]);
        let cell = cells::content(raw);
        if cell.len() > MAX_CELL {
            return Err(self.fault(at, cells::too_long(cell)));
        }
        let comma_may_be_decimal = self.piece.separator != Separator::Blank || raw.starts_with(b"\"");
        let guess =
            if comma_may_be_decimal && cell.contains(&b',') { Decimal::Comma } else { Decimal::Point };
        let given = self.options.decimal;
        let Some(value) = number::read::<T>(cell, given.unwrap_or(guess), given.is_some(), &mut self.scratch)
        else {
            if number::means_missing(cell) {
                return self.missing(at, || excerpt(cell));
            }
            let message = self.why_no_number(cell);
            return Err(self.fault(at, message));
        };
        if number::overflows(value, cell) {
            let advice = if size_of::<T>() < 8 { "; give --dtype f64" } else { "" };
            let message =
                format!("found {}, expected a number within the range of {}{advice}", excerpt(cell), T::TYPE);
            return Err(self.fault(at, message));
        }
        if given.is_none() {
            self.note_mark(at, cell, guess);
        }
        self.out.values.push(value);
        Ok(())
    }

    fn note_mark(&mut self, at: usize, cell: &[u8], mark: Decimal) {
        let doubt = |parser: &Self, mark: &str| {
            let advice = "give --decimal comma or --decimal point";
            let found = excerpt(cell);
            Some(parser.fault(
                at,
                format!("found {found}, whose {mark} could mark a fraction or thousands; {advice}"),
            ))
        };
        if mark == Decimal::Point {
            if self.watches_points() && number::could_be_grouped(cell, b'.') {
                self.out.marks.doubtful_point = doubt(self, "point");
            }
        } else if !number::could_be_grouped(cell, b',') {
            self.out.marks.sure_comma = true;
        } else if self.out.marks.doubtful_comma.is_none() {
            self.out.marks.doubtful_comma = doubt(self, "comma");
        }
    }

    #[cold]
    fn why_no_number(&mut self, cell: &[u8]) -> String {
        if cell.iter().any(|&byte| cells::is_binary(byte)) {
            return cells::NOT_TEXT.into();
        }
        let mut is_number = |text| number::is_number(text, &mut self.scratch);
        let mut parts = cell.split(|byte| b" \t,;|".contains(byte)).filter(|part| !part.is_empty());
        let advice = match (is_number(cell), parts.all(is_number), self.options.decimal) {
            (true, _, Some(Decimal::Point)) => " with a decimal point, as --decimal says",
            (true, _, Some(Decimal::Comma)) => " with a decimal comma, as --decimal says",
            (true, _, None) if !cell.contains(&b' ') => "; give --decimal comma or --decimal point",
            (_, true, None) => "; name the decimal mark with --decimal, or the separator with --separator",
            (_, true, _) => "; name the separator with --separator",
            _ if cell.contains(&b'#') => "; a calculation failed here in the program that wrote the file",
            _ if self.out.values.is_empty() && cell[0].is_ascii_alphabetic() => {
                "; if this is a title, give --skip"
            }
            _ => "",
        };
        format!("found {}, expected a number{advice}", excerpt(cell))
    }

    #[cold]
    fn fault(&self, at: usize, message: String) -> Fault {
        let earlier = if self.line_start == 0 { self.piece.column } else { 0 };
        let column = earlier + width(&self.piece.text[self.line_start..at]) + 1;
        Fault { line: self.out.lines, column, message }
    }
}
