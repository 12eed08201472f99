//! Checks that the lines which were taken for titles hold no data, and finds the header among them.

use std::mem;

use crate::io::text::columns::Layout;
use crate::io::text::shape::{self, Shape};
use crate::io::text::{Options, Separator, cells, record};

/// A line above the data.
pub(super) struct Title {
    /// Counted from 1.
    pub number: u64,
    pub text: Vec<u8>,
    /// False if `text` is only the line's start.
    pub is_whole: bool,
}

/// The titles of one file, and what they are compared with.
pub(super) struct Titles<'a> {
    pub lines: &'a [Title],
    /// The first row below them.
    pub row: Option<&'a [u8]>,
    pub separator: Separator,
    pub options: &'a Options,
}

impl<'a> Titles<'a> {
    fn shape(&self, line: &'a [u8]) -> Shape<'a> {
        // `April 5, 2031` is prose, unless the rows have blanks after their commas too.
        let has_pause = |line: &[u8]| line.windows(2).any(|pair| pair == b", ");
        let is_prose = self.separator == Separator::Comma
            && has_pause(line)
            && self.row.is_some_and(|row| !has_pause(row));
        Shape::of(line, if is_prose { Separator::Blank } else { self.separator }, self.options)
    }

    /// The titles that could be rows. `layout` has the columns that are read, unless all are.
    pub(super) fn doubtful(&self, layout: Option<&Layout>) -> impl Iterator<Item = &'a Title> {
        let shapes: Vec<_> = self.lines.iter().map(|line| self.shape(&line.text)).collect();
        let could_be_row = move |&at: &usize| match (layout, self.row) {
            (Some(layout), _) => self.resembles_the_rows(&shapes, at, layout),
            (None, Some(row)) => is_like_a_row(&shapes, at, &Shape::of(row, self.separator, self.options)),
            (None, None) => is_a_row_among_titles(&shapes, at),
        };
        (0..self.lines.len()).filter(could_be_row).map(|at| &self.lines[at])
    }

    /// Judges a line that has no number in a chosen column by its other columns.
    fn resembles_the_rows(&self, shapes: &[Shape], at: usize, layout: &Layout) -> bool {
        let line = &shapes[at];
        let is_below = |width| shapes[..at].iter().any(|above| above.width() == width && !above.has_data());
        let Some(row) = self.row.map(|row| record::cells_of(row, self.separator)) else {
            return is_below(line.width()) && !line.is_decoration() || is_a_row_among_titles(shapes, at);
        };
        let is_below_header = at > 0 && layout.has_header || is_below(row.len());
        let chosen: Vec<_> = layout.columns(row.len()).collect();
        let others = line.cells.iter().zip(&row).enumerate().filter(|(column, _)| !chosen.contains(column));
        let is_alike = |(_, (cell, below)): (_, (&&[u8], &&[u8]))| {
            cells::content(cell).is_empty() == cells::content(below).is_empty()
                && shape::has_digit(cell) == shape::has_digit(below)
        };
        let alike: Vec<_> = others.map(is_alike).collect();
        let is_alike = line.width() == row.len() && !alike.is_empty() && alike.iter().all(|&alike| alike);
        if is_below_header {
            line.has_data() || is_alike && !line.is_decoration()
        } else {
            line.has_data() && !line.is_phrase() && (is_alike || line.words == 0 && line.width() == row.len())
        }
    }

    /// The title that names the columns: the last, unless units or an underline follow the names.
    pub(super) fn header(&self) -> Option<&'a Title> {
        let width = self.row.map(|row| record::cells_of(row, self.separator).len());
        let mut next = self.lines.last()?.number + 1;
        let touching = self
            .lines
            .iter()
            .rev()
            .take_while(|line| mem::replace(&mut next, line.number) == line.number + 1);
        let block = touching.take(HEADER_LINES).map(|line| (line, self.shape(&line.text)));
        let mut named: Vec<_> =
            block.filter(|(_, shape)| Some(shape.width()) == width && !shape.is_decoration()).collect();
        // Beside a line that the separator divides, one that only has as many words is a title.
        if named.iter().any(|(_, shape)| shape.is_separated) {
            named.retain(|(_, shape)| shape.is_separated);
        }
        // Three lines of two cells are more often keys and values than names and units. Between blanks, so are two.
        let is_table = named
            .first()
            .is_some_and(|(_, shape)| shape.is_separated && (shape.width() > 2 || named.len() == 2));
        let found = if is_table { named.last() } else { named.first() };
        found.map(|(line, _)| *line).or(self.lines.last())
    }
}

/// The most lines that a header takes, with its units and underline.
pub(super) const HEADER_LINES: usize = 3;

/// Whether line `at` is above a header, where keys with their values are no rows.
fn is_above_header(shapes: &[Shape], at: usize) -> bool {
    shapes[at + 1..].last().is_some_and(|last| !last.has_data() && last.width() > 1)
}

/// Judges a line above rows of numbers, of which `row` is the first.
fn is_like_a_row(shapes: &[Shape], at: usize, row: &Shape) -> bool {
    let line = &shapes[at];
    let is_as_wide = line.width() == row.width() && line.is_separated == row.is_separated;
    let is_below_header = is_as_wide && at > 0 && shapes[at - 1].width() == row.width();
    if is_above_header(shapes, at) {
        line.is_separated && line.numbers > 0 && line.starts_with_figure()
    } else if is_below_header && line.cells.iter().all(|cell| cell.first().is_some_and(u8::is_ascii_digit)) {
        true
    } else if line.words == 0 {
        line.numbers > 0 || line.figures > 0 && is_as_wide
    } else if line.is_separated {
        // A key, its value and a unit are a title.
        line.numbers > 0 && (is_as_wide || !line.ends_in_word() || line.starts_with_figure())
    } else {
        line.numbers > 0 && is_as_wide && !line.is_phrase()
    }
}

/// Judges a line of a file without a row of numbers. That is an empty table only if nothing in it looks like data.
fn is_a_row_among_titles(shapes: &[Shape], at: usize) -> bool {
    let (line, below) = (&shapes[at], shapes.get(at + 1));
    let is_as_wide = |other: &Shape| other.width() == line.width();
    let assigns = |cell: &&[u8]| cell.windows(2).any(|pair| matches!(pair, [b'=' | b':', b'0'..=b'9']));
    let is_header = at == 0 && !line.has_data() && below.is_some_and(Shape::has_data);
    let is_repeated =
        !is_header && line.has_digit && below.is_some_and(|below| below.has_digit && is_as_wide(below));
    let is_table_of_words =
        line.is_separated && at > 0 && is_as_wide(&shapes[at - 1]) && below.is_some_and(is_as_wide);
    let is_title = if is_above_header(shapes, at) {
        !line.starts_with_figure() && (!line.is_separated || shapes[shapes.len() - 1].width() > line.width())
    } else {
        line.is_phrase() && line.ends_in_word() && shapes.iter().filter(|other| other.has_data()).count() == 1
    };
    is_repeated || is_table_of_words || (line.has_data() || line.cells.iter().any(assigns)) && !is_title
}
