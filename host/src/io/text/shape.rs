//! What a line consists of, which tells a title from a row with a label, a date or a damaged cell.

use super::encoding::decode;
use super::{Options, Separator, cells, dialect, number, record};

/// A line's cells, counted by kind.
pub(super) struct Shape<'a> {
    pub cells: Vec<&'a [u8]>,
    /// Whether a separator other than blanks divides it.
    pub is_separated: bool,
    pub numbers: usize,
    /// Cells that are data but no plain numbers.
    pub figures: usize,
    pub words: usize,
    pub has_digit: bool,
}

impl<'a> Shape<'a> {
    pub(super) fn of(line: &'a [u8], separator: Separator, options: &Options) -> Self {
        let mut cells = record::cells_of(line, separator);
        let is_separated = separator != Separator::Blank && cells.len() > 1;
        if !is_separated {
            cells = record::cells_of(line, Separator::Blank);
        }
        let (mut numbers, mut figures, mut words) = (0, 0, 0);
        for cell in cells.iter().map(|cell| cells::content(cell)) {
            if is_number(cell) {
                numbers += 1;
            } else if is_figure(cell) {
                figures += 1;
            } else if !options.means_missing(cell) && cell.iter().any(is_letter) {
                words += 1;
            }
        }
        Self { cells, is_separated, numbers, figures, words, has_digit: has_digit(line) }
    }

    pub(super) fn width(&self) -> usize {
        self.cells.len()
    }

    pub(super) fn has_data(&self) -> bool {
        self.numbers + self.figures > 0
    }

    pub(super) fn starts_with_figure(&self) -> bool {
        self.cells.first().is_some_and(|cell| is_figure(cells::content(cell)))
    }

    /// Whether it reads like `Results of run 3` or `Table 3 masses`, and not like `New York 5` or `ERR 1.5 ERR`.
    pub(super) fn is_phrase(&self) -> bool {
        let mut words: Vec<_> =
            self.cells.iter().filter(|cell| cell.first().is_some_and(is_letter)).collect();
        words.sort();
        words.dedup();
        !self.is_separated && (words.len() > 2 || words.len() == 2 && self.ends_in_word())
    }

    pub(super) fn ends_in_word(&self) -> bool {
        self.cells.last().is_some_and(|cell| !has_digit(cell))
    }

    /// Whether it is units in brackets or an underline, which stand below a header's names.
    pub(super) fn is_decoration(&self) -> bool {
        self.cells
            .iter()
            .all(|cell| !cells::content(cell).first().is_some_and(|b| is_letter(b) || b.is_ascii_digit()))
    }
}

pub(super) fn is_number(cell: &[u8]) -> bool {
    number::is_number(cells::content(cell), &mut Vec::new())
}

pub(super) fn has_digit(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_digit)
}

fn is_letter(byte: &u8) -> bool {
    byte.is_ascii_alphabetic() || !byte.is_ascii()
}

/// Whether a cell that is no number is like `2031-04-05`, `5%`, `[1`, `3O`, `1.5kg`, `#DIV/0!` or `***`,
/// and not like the names `x1`, `2nd` and `400nm`.
pub(super) fn is_figure(cell: &[u8]) -> bool {
    let letters = decode(cell).chars().filter(|character| character.is_alphabetic()).count();
    let is_measure = cell.first().is_some_and(u8::is_ascii_digit)
        && (letters == 1 || cell.windows(2).any(|pair| matches!(pair, [b'.' | b':', b'0'..=b'9'])));
    let is_overflow = !cell.is_empty() && cell.iter().all(|byte| b"*?".contains(byte));
    let is_error = matches!(cell, [b'#', .., b'!' | b'?']);
    is_overflow || is_error || has_digit(cell) && (letters == 0 || is_measure)
}

/// Whether every cell of `line` is a number or marks a missing one, whatever its separator is.
pub(super) fn is_numeric(line: &[u8], options: &Options) -> bool {
    let mut scratch = Vec::new();
    !dialect::tokens(line).any(|token| dialect::is_word(token, options, &mut scratch))
}

fn is_quoted(cell: &[u8]) -> bool {
    cell.starts_with(b"\"")
}

fn whole_numbers(cells: &[&[u8]]) -> Option<Vec<i64>> {
    cells.iter().map(|cell| str::from_utf8(cells::content(cell)).ok()?.parse().ok()).collect()
}

/// Whether `cells` are numbers in quotes that need none, and those `below` them are bare.
pub(super) fn is_quoted_over_bare(cells: &[&[u8]], below: &[&[u8]]) -> bool {
    let is_bare = |cell: &&[u8]| !is_quoted(cell) && has_digit(cell);
    let needs_none = |cell: &&[u8]| is_quoted(cell) && has_digit(cell) && !cell.contains(&b',');
    !cells.is_empty() && cells.iter().all(needs_none) && below.iter().any(is_bare)
}

/// The cells of `row` that are numbers, and the cells `below` those.
pub(super) fn numbers_over<'a>(row: &[&'a [u8]], below: &[&'a [u8]]) -> (Vec<&'a [u8]>, Vec<&'a [u8]>) {
    let numbers = row.iter().enumerate().filter(|(_, cell)| is_number(cell));
    numbers.map(|(column, &cell)| (cell, below.get(column).copied().unwrap_or_default())).unzip()
}

/// The numbers in `cells`, if there are several and they go in even steps.
fn even_steps(cells: &[&[u8]]) -> Option<Vec<i64>> {
    let step = |pair: &[i64]| pair[1].wrapping_sub(pair[0]);
    whole_numbers(cells)
        .filter(|all| all.len() > 1 && all.windows(2).all(|pair| step(pair) != 0 && step(pair) == step(all)))
}

/// Whether `cells` are years in even steps, and those `below` them are not.
pub(super) fn is_years(cells: &[&[u8]], below: &[&[u8]]) -> bool {
    let is_run =
        |cells| even_steps(cells).is_some_and(|all| all.iter().all(|year| (1700..2200).contains(year)));
    is_run(cells) && !is_run(below)
}

/// Whether `cells` are three or more numbers in even steps, and those `below` them are not.
pub(super) fn is_scale(cells: &[&[u8]], below: &[&[u8]]) -> bool {
    cells.len() > 2
        && even_steps(cells).is_some()
        && even_steps(below).is_none()
        && below.iter().any(|cell| is_number(cell))
}

/// Whether `cells` are 0, 1, 2 and so on, as columns without names are called.
pub(super) fn is_counting(cells: &[&[u8]]) -> bool {
    whole_numbers(cells).is_some_and(|numbers| numbers.iter().copied().eq(0..numbers.len() as i64))
}

/// The number of empty cells that `header` starts with, if it has no others and `row` has labels below them.
pub(super) fn corner(header: &[&[u8]], row: &[&[u8]]) -> usize {
    let is_filled = |cell: &&[u8]| !cells::content(cell).is_empty();
    let empty = header.iter().take_while(|cell| !is_filled(cell)).count();
    let has_labels = row.get(..empty).is_some_and(|labels| labels.iter().all(is_filled));
    if has_labels && header[empty..].iter().all(is_filled) { empty } else { 0 }
}

/// Whether `header` lacks a cell for the quoted name that `row` starts with.
pub(super) fn lacks_corner(header: &[&[u8]], row: &[&[u8]]) -> bool {
    row.len() == header.len() + 1
        && header.iter().chain(&row[..1]).all(|cell| is_quoted(cell))
        && !row[1..].iter().all(|cell| is_quoted(cell))
}
