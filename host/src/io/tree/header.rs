//! The header of a parent table: which line it is, what separates its cells, and which column is which.

use std::borrow::Cow;

use csv::{ReaderBuilder, StringRecord};

use super::cursor::{Cursor, quote};
use super::{Ignored, Separator};
use crate::error::Result;

/// How many lines may come before the header.
const MAX_TITLE_LINES: usize = 1000;

/// The most bytes before the header, and in it.
const MAX_HEADER_BYTES: usize = 1 << 20;

// The [`key`]s of each column, the preferred one first. `node` is what the `tree` command writes.
const ID: &[&str] = &["id", "nodeid", "node"];
const PARENT: &[&str] = &["parentid", "parent"];
const NAME: &[&str] = &["name"];
const VALUE: &[&str] = &["value"];

pub(super) struct Header {
    /// The offset of the header's line.
    pub offset: usize,
    pub separator: u8,
    pub width: usize,
    pub id: usize,
    pub parent: usize,
    pub name: Option<usize>,
    pub value: Option<usize>,
}

/// A reader that hands over every row as it is.
pub(super) fn rows(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// Where blanks separate, two in a row enclose no cell.
pub(super) fn without_runs_of_blanks(row: &StringRecord, separator: u8) -> Cow<'_, StringRecord> {
    match separator {
        b' ' => Cow::Owned(row.iter().filter(|cell| !cell.is_empty()).collect()),
        _ => Cow::Borrowed(row),
    }
}

/// A cell without its padding, or the quotes that padding hid from the CSV reader.
pub(super) fn cell(row: &StringRecord, column: usize) -> &str {
    let padded = row.get(column).unwrap_or_default();
    let cell = padded.trim();
    let unquoted = cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"'));
    unquoted.filter(|_| !padded.starts_with('"')).unwrap_or(cell)
}

/// A column's title in lower case, without the marks that differ between `parent_id` and `Parent ID`.
fn key(title: &str) -> String {
    title.chars().filter(|&c| !c.is_whitespace() && !"_-#".contains(c)).flat_map(char::to_lowercase).collect()
}

fn is_known(title: &str) -> bool {
    [ID, PARENT, NAME, VALUE].concat().contains(&key(title).as_str())
}

impl Header {
    /// The fewest cells in a row. Empty ones may be left off its end, unless blanks hide which they are.
    pub fn least_width(&self) -> usize {
        if self.separator == b' ' { self.width } else { self.id.max(self.parent) + 1 }
    }

    /// Finds the first line that has an id and a parent column under some separator.
    pub fn find(cursor: Cursor, given: Option<Separator>, ignored: &mut Ignored) -> Result<Option<Self>> {
        let separators = match given {
            None => ";\t,| ",
            Some(Separator::Semicolon) => ";",
            Some(Separator::Tab) => "\t",
            Some(Separator::Comma) => ",",
            Some(Separator::Bar) => "|",
            Some(Separator::Blank) => " ",
        };
        let mut lines = cursor;
        for _ in 0..MAX_TITLE_LINES {
            let offset = lines.offset;
            if offset > MAX_HEADER_BYTES {
                break;
            }
            let line = lines.take_until(|byte| matches!(byte, b'\n' | b'\r'));
            // A line that opens a bracket is Newick, whatever its leaves are called.
            if line.trim_start().starts_with('(') && line.contains(',') {
                break;
            }
            if line.len() <= MAX_HEADER_BYTES && line.to_ascii_lowercase().contains("parent") {
                for separator in separators.bytes() {
                    let titles = rows(line, separator).into_records().flatten().next().unwrap_or_default();
                    let titles = without_runs_of_blanks(&titles, separator);
                    // A sentence above the table may well hold the words "id" and "parent".
                    if separator == b' ' && given.is_none() && !titles.iter().all(is_known) {
                        continue;
                    }
                    if let Some(header) = Self::new(Cursor { offset, ..cursor }, separator, &titles, ignored)?
                    {
                        return Ok(Some(header));
                    }
                }
            }
            lines.eat(b'\r');
            lines.eat(b'\n');
        }
        Ok(None)
    }

    fn new(
        line: Cursor,
        separator: u8,
        titles: &StringRecord,
        ignored: &mut Ignored,
    ) -> Result<Option<Self>> {
        let keys: Vec<_> = (0..titles.len()).map(|column| key(cell(titles, column))).collect();
        let find = |names: &[&str]| names.iter().find_map(|name| keys.iter().position(|key| key == name));
        let (Some(id), Some(parent)) = (find(ID), find(PARENT)) else {
            return Ok(None);
        };
        let (name, value) = (find(NAME), find(VALUE));
        let used = [Some(id), Some(parent), name, value];
        for column in (0..keys.len()).filter(|&column| !used.contains(&Some(column))) {
            let title = cell(titles, column);
            if used.iter().flatten().any(|&used| keys[used] == keys[column]) {
                return Err(
                    line.error_on_line(line.offset, format_args!("the column {} is repeated", quote(title)))
                );
            }
            if !title.is_empty() {
                ignored.add(title);
            }
        }
        let width = keys.iter().rposition(|key| !key.is_empty()).map_or(0, |last| last + 1);
        Ok(Some(Self { offset: line.offset, separator, width, id, parent, name, value }))
    }
}
