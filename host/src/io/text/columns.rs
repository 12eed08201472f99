//! The columns that a caller chooses, and where they are in one file.

use std::ops::RangeInclusive;

use super::cells;
use super::encoding::{decode, excerpt};

/// A number from here on may be a header's name, such as a year, if the table is not that wide.
const NAME_LIKE: usize = 1000;

/// One item of the list of columns to read.
#[derive(Clone, Debug)]
pub(crate) enum Choice {
    Name(String),
    /// A range without an end goes up to `usize::MAX`.
    Numbers(RangeInclusive<usize>),
}

impl Choice {
    pub(in crate::io) fn parse(item: &str) -> Self {
        let number = |text: &str| text.parse::<usize>().ok().filter(|_| !text.starts_with('+'));
        let numbers = match item.trim().split_once('-') {
            None => number(item.trim()).map(|number| (number, number)),
            Some((first, "")) => number(first).map(|first| (first, usize::MAX)),
            Some((first, last)) => number(first).zip(number(last)),
        };
        match numbers {
            Some((first, last)) if first <= last => Self::Numbers(first..=last),
            _ => Self::Name(name_of(item.as_bytes())),
        }
    }

    pub(in crate::io) fn name(&self) -> Option<&str> {
        match self {
            Self::Name(name) => Some(name),
            Self::Numbers(_) => None,
        }
    }

    pub(in crate::io) fn numbers(&self) -> Option<RangeInclusive<usize>> {
        match self {
            Self::Name(_) => None,
            Self::Numbers(numbers) => Some(numbers.clone()),
        }
    }
}

/// A header's cell as text.
pub(super) fn name_of(cell: &[u8]) -> String {
    let name = decode(cells::content(cell));
    if cell.starts_with(b"\"") { name.replace("\"\"", "\"") } else { name.into_owned() }
}

/// The cells to read from each row of a file.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub(super) ranges: Vec<RangeInclusive<usize>>,
    /// The number of cells in the header, or without one in the first row.
    pub(super) width: usize,
    /// Whether a header says what each cell is, so that a longer row must have been split wrongly.
    pub(super) has_header: bool,
}

impl Layout {
    pub(in crate::io) fn without_header(ranges: Vec<RangeInclusive<usize>>, width: usize) -> Self {
        Self { ranges, width, has_header: false }
    }

    /// The chosen columns of a row with `length` cells, in order. Some may lie past its end.
    pub(in crate::io) fn columns(&self, length: usize) -> impl Iterator<Item = usize> {
        let end = self.width.max(length);
        self.ranges.iter().flat_map(move |range| {
            let end = if range.start() == range.end() { usize::MAX } else { end };
            *range.start()..range.end().saturating_add(1).min(end)
        })
    }

    /// The cells of `row` that are chosen and not empty, with their quotes.
    pub(super) fn pick<'a>(&self, row: &[&'a [u8]]) -> Vec<&'a [u8]> {
        let chosen = self.columns(row.len()).filter_map(|column| row.get(column).copied());
        chosen.filter(|cell| !cells::content(cell).is_empty()).collect()
    }

    /// Why the choice does not fit rows of at most `widest` cells.
    pub(in crate::io) fn misfit(&self, widest: usize) -> Option<String> {
        let widest = widest.max(self.width);
        let column = self.ranges.iter().map(|range| *range.start()).find(|&first| first >= widest)?;
        (widest > 0).then(|| {
            format!("found no column {column}; the columns are 0 to {}, as --use-columns counts", widest - 1)
        })
    }
}

/// The columns of `choices` in `header`, if it has all their names and they include one. An error is a name that
/// stands twice.
pub(super) fn find(
    choices: &[Choice],
    header: &[&[u8]],
) -> Option<Result<Vec<RangeInclusive<usize>>, String>> {
    let could_be_name = |numbers: &RangeInclusive<usize>| {
        numbers.start() == numbers.end() && *numbers.start() >= NAME_LIKE.max(header.len())
    };
    if choices.iter().all(|choice| choice.numbers().is_some_and(|numbers| !could_be_name(&numbers))) {
        return None;
    }
    let (names, mut ranges) = (Vec::from_iter(header.iter().map(|cell| name_of(cell))), Vec::new());
    for choice in choices {
        let wanted = match choice {
            Choice::Name(name) => name.clone(),
            Choice::Numbers(numbers) if could_be_name(numbers) => numbers.start().to_string(),
            Choice::Numbers(numbers) => {
                ranges.push(Ok(numbers.clone()));
                continue;
            }
        };
        ranges.push(match columns_named(&wanted, &names)[..] {
            [] => return None,
            [column] => Ok(column..=column),
            [first, second, ..] => Err(format!(
                "found {} as the name of columns {first} and {second}; give --use-columns the number of one",
                excerpt(wanted.as_bytes())
            )),
        });
    }
    Some(ranges.into_iter().collect())
}

/// The columns with this name. Letter case counts only where it tells them apart.
pub(super) fn columns_named(wanted: &str, names: &[String]) -> Vec<usize> {
    let all = |fits: &dyn Fn(&str) -> bool| Vec::from_iter((0..names.len()).filter(|&at| fits(&names[at])));
    let (exact, lowercase) = (all(&|name| name == wanted), wanted.to_lowercase());
    if exact.is_empty() { all(&|name| name.to_lowercase() == lowercase) } else { exact }
}
