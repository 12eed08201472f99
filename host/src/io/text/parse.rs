//! Turns a piece of text into values and rows.
//!
//! Runs of plain numbers are taken by `plain.rs` or `serial.rs`. The code here takes every other cell.

use std::ops::Range;

use super::advice::BadRow;
use super::convert::{INEXACT, Rules, has_vectors};
use super::encoding::{excerpt, width};
use super::plain::Stretch;
use super::value::TextCell;
use super::{Decimal, Fault, Marks, Missing, Options, Piece, Separator, cells};
use crate::io::Real;

/// The numbers of one piece. Positions count from the piece's start.
pub(crate) struct Parsed<T> {
    pub values: Vec<T>,
    /// The rows that end in this piece.
    pub rows: Vec<Row>,
    /// The lines that end in this piece.
    pub lines: u64,
    pub marks: Marks,
    /// The most cells in a row, if columns are chosen.
    pub widest: usize,
    /// The first integer that was rounded, and the first comment that could be a row.
    pub remarks: [Option<Fault>; 2],
    /// What stopped the parser before the end.
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy)]
pub(crate) struct Row {
    /// The number of values up to the row's end.
    pub end: u32,
    pub line: u32,
}

impl<T> Default for Parsed<T> {
    fn default() -> Self {
        let (values, rows, marks) = (Vec::new(), Vec::new(), Marks::default());
        Self { values, rows, lines: 0, marks, widest: 0, remarks: [None, None], fault: None }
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
        let fault = fault.or_else(|| match &piece.layout {
            Some(layout) => parser.chosen_rows(layout).err(),
            None => parser.run().err(),
        });
        Self { fault, ..parser.out }
    }
}

pub(super) struct Parser<'a, T> {
    pub piece: &'a Piece<'a>,
    pub options: &'a Options,
    pub out: Parsed<T>,
    pub line_start: usize,
    scratch: Vec<u8>,
}

/// The start of a cell.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub at: usize,
    /// Whether an earlier cell of the line is not empty.
    pub filled: bool,
}

/// Empty cells that are inside the row if another cell follows, and padding if none does.
#[derive(Default)]
pub(super) struct Holes {
    first: usize,
    pub count: usize,
}

impl Holes {
    pub(super) fn add(&mut self, at: usize) {
        *self = Self { first: if self.count == 0 { at } else { self.first }, count: self.count + 1 };
    }
}

impl<T: Real> Parser<'_, T> {
    fn run(&mut self) -> Result<(), Fault> {
        let (mut stretch, mut place) = (has_vectors().then(Stretch::default), Place::default());
        loop {
            place = match &mut stretch {
                Some(stretch) => self.plain_cells(stretch, place),
                None => self.cells_in_turn(place),
            };
            if self.line_start == self.piece.text.len() {
                return Ok(());
            }
            place = self.odd_cells(place)?;
        }
    }

    /// What the options, and the cells so far, allow the fast paths to take.
    #[inline]
    pub(super) fn rules(&self) -> Rules {
        let (decimal, marks) = (self.options.decimal, &self.out.marks);
        let comma = match decimal {
            Some(decimal) => decimal == Decimal::Comma,
            None => marks.sure_comma && !matches!(self.piece.separator, Separator::Blank | Separator::Comma),
        };
        Rules {
            mark: if comma { b',' } else { b'.' },
            takes_points: decimal != Some(Decimal::Comma),
            watches_points: decimal.is_none() && marks.doubtful_point.is_none(),
            has_rounded: self.out.remarks[0].is_some(),
        }
    }

    /// Takes a cell that is not empty, the fast way if it can.
    #[inline]
    pub(super) fn any_cell(&mut self, span: Range<usize>) -> Result<(), Fault> {
        match self.rules().ordinary::<T>(&self.piece.text[span.clone()]) {
            Some(value) if !self.options.marks_missing(value.into()) => {
                self.out.values.push(value);
                Ok(())
            }
            _ => self.cell(span),
        }
    }

    /// Takes a cell of whatever kind, with the empty ones before it, or else the rest of the line.
    fn odd_cells(&mut self, Place { mut at, mut filled }: Place) -> Result<Place, Fault> {
        let Piece { ref text, separator, column, open, .. } = *self.piece;
        let mut holes = Holes::default();
        let starts_line = at == self.line_start && (at > 0 || column == 0);
        let mut comment = starts_line && cells::is_comment(&text[at..]);
        while !comment {
            let end = at + cells::cell_length(&text[at..], |byte| separator.separates(byte));
            if open && at == text.len() {
                self.fill_holes(&mut holes)?;
                return Ok(self.start_line(at));
            }
            let padded = &text[at..end];
            if !cells::content(padded).is_empty() {
                self.fill_holes(&mut holes)?;
                self.cell(end - cells::trim_start(padded).len()..end)?;
                filled = true;
            } else if separator == Separator::Blank && cells::trim(padded).is_empty() {
                // A run of blanks encloses no cell.
            } else if at == self.line_start || separator.separates(text[at - 1]) {
                holes.add(at);
            }
            at = end;
            match text.get(at) {
                None | Some(b'\n' | b'\r') => break,
                Some(b'#') => comment = true,
                Some(_) if holes.count > 0 => at += 1,
                Some(_) => return Ok(Place { at: at + 1, filled }),
            }
        }
        // This is how pandas writes a row of NaN: `,,`, or `""` if there is one column.
        let only_holes = || holes.count > 1 || !cells::trim(&text[self.line_start..at]).is_empty();
        if !filled && self.options.missing == Missing::Nan && only_holes() {
            self.fill_holes(&mut holes)?;
            filled = true;
        }
        if filled {
            self.pad(&holes);
        }
        self.end_line(filled || (self.options.keep_blank && !comment));
        Ok(self.start_line(at + cells::line_end(&text[at..]).1))
    }

    #[inline]
    pub(super) fn start_line(&mut self, at: usize) -> Place {
        self.line_start = at;
        Place { at, filled: false }
    }

    #[inline]
    pub(super) fn end_line(&mut self, is_row: bool) {
        if is_row {
            self.out.rows.push(Row { end: self.out.values.len() as u32, line: self.out.lines as u32 });
        }
        self.out.lines += 1;
    }

    /// Deals with the empty cells at a row's end.
    pub(super) fn pad(&mut self, holes: &Holes) {
        if self.options.keep_padding {
            self.out.values.extend(std::iter::repeat_n(T::GAP, holes.count));
        }
    }

    pub(super) fn fill_holes(&mut self, holes: &mut Holes) -> Result<(), Fault> {
        let Holes { first, count } = std::mem::take(holes);
        (0..count).try_for_each(|_| self.missing(first, || "an empty cell".into()))
    }

    fn missing(&mut self, at: usize, found: impl Fn() -> String) -> Result<(), Fault> {
        match self.options.missing {
            Missing::Skip => self.out.values.extend(self.options.keep_gaps.then_some(T::GAP)),
            Missing::Nan => self.out.values.push(T::round_f64(f64::NAN)),
            Missing::Refuse => {
                let mut advice = String::from("give --missing skip or --missing nan");
                if let (Some(lines), 0) = (self.piece.first_after, at) {
                    advice += &format!(
                        ", or --skip {} --use-columns 1- if this is a header above row labels",
                        lines + 1
                    );
                }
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
        let (text, options) = (cells::content(raw), self.options);
        if options.means_missing(text) {
            return self.missing(at, || excerpt(text));
        }
        // Some lines of keys and values may have passed for rows.
        let skip =
            piece.first_after.filter(|_| self.out.rows.len() < if piece.layout.is_some() { 50 } else { 1 });
        let (separator, skip) = (piece.separator, skip.map(|lines| lines + line + 1));
        let row = BadRow { text: &piece.text[line_start..], separator, skip, options };
        let cell = TextCell {
            text,
            comma_may_be_decimal: piece.separator != Separator::Blank || raw.starts_with(b"\""),
            remedy: &|| Some(row.remedy(text)),
            locate: &|message| fault_at(piece, line, line_start..at, message),
        };
        match cell.read::<T>(self.options.decimal, &mut self.out.marks, &mut self.scratch)? {
            Some(value) if !options.marks_missing(value.into()) => {
                if value.into().abs() >= INEXACT && self.out.remarks[0].is_none() && is_rounded(text, value) {
                    let message =
                        format!("rounded integers past 2^53 to {}, such as {}", T::TYPE, excerpt(text));
                    self.out.remarks[0] = Some((cell.locate)(message));
                }
                self.out.values.push(value);
            }
            _ => self.missing(at, || excerpt(cell.text))?,
        }
        Ok(())
    }
}

/// Whether `cell` is an integer other than `value`.
fn is_rounded<T: Real>(cell: &[u8], value: T) -> bool {
    let digits = || cell.iter().copied().filter(u8::is_ascii_digit).skip_while(|&digit| digit == b'0');
    let is_integer = cell.iter().skip_while(|byte| !byte.is_ascii_digit()).all(u8::is_ascii_digit);
    is_integer && value.into().is_finite() && !digits().eq(format!("{:.0}", value.into().abs()).bytes())
}

/// A fault in the row that starts in the given line of a piece, after the bytes `before` of that row.
#[cold]
pub(super) fn fault_at(piece: &Piece, line: u64, before: Range<usize>, message: String) -> Fault {
    let earlier = if before.start == 0 { piece.column } else { 0 };
    let text = [&piece.text[before], b" "].concat();
    let (breaks, (last, _)) = cells::lines(&text).enumerate().last().unwrap_or_default();
    Fault { line: line + breaks as u64, column: earlier + width(last), message }
}
