//! Parent tables: a row per node, with its id and its parent's id.

use std::collections::HashMap;

use csv::StringRecord;

use super::cursor::{Cursor, quote};
use super::header::{Header, cell, rows, without_runs_of_blanks};
use super::{Decimal, Real};
use crate::data::{Cycle, check_size, flatten};
use crate::data::{NO_NODE, Tree};
use crate::error::{Error, Result};
use crate::io::text::{is_null, read_column};

pub(super) fn parse<T: Real>(cursor: Cursor, header: &Header, decimal: Option<Decimal>) -> Result<Tree<T>> {
    let table = ParentTable::read(cursor, header)?;
    let parents = table.parents()?;
    let mut values =
        read_column(table.values.iter(), decimal).map_err(|(row, message)| table.error(row, message))?;
    values.resize(parents.len(), T::zeroed());
    let names = if header.name.is_some() { &table.names } else { &table.ids };
    check_size(0, names.text.len()).map_err(|error| Error::format(cursor.path, error))?;
    let cycle = |cycle: Cycle| table.error(cycle.first(), cycle.describe(|row| quote(table.ids.get(row))));
    flatten(&parents, &values, |row| names.get(row), cycle)
}

/// Refuses what is wrong with a row by itself, whatever other rows the table has.
pub(super) fn check_rows(cursor: Cursor, header: &Header) -> Result<()> {
    ParentTable::read(cursor, header).map(drop)
}

/// The cells of one column, without an allocation each.
#[derive(Default)]
struct Column {
    text: String,
    ends: Vec<usize>,
}

impl Column {
    fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }

    fn get(&self, row: usize) -> &str {
        &self.text[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|row| self.get(row))
    }
}

struct ParentTable<'a> {
    cursor: Cursor<'a>,
    /// Where each row starts in the text.
    offsets: Vec<usize>,
    ids: Column,
    parents: Column,
    names: Column,
    values: Column,
}

impl<'a> ParentTable<'a> {
    fn read(cursor: Cursor<'a>, header: &Header) -> Result<Self> {
        let [ids, parents, names, values] = Default::default();
        let mut table = Self { cursor, offsets: Vec::new(), ids, parents, names, values };
        let body = &cursor.text[header.offset..];
        let (mut reader, mut row) = (rows(body, header.separator), StringRecord::new());
        let mut end = 0;
        while reader.read_record(&mut row).map_err(|error| Error::format(cursor.path, error))? {
            let start = std::mem::replace(&mut end, reader.position().byte() as usize);
            let raw = body[start..end].trim_start_matches(['\r', '\n']);
            let offset = header.offset + end - raw.len();
            let refuse = |message: &str| Err(cursor.error_on_line(offset, message));
            let row_end = offset + raw.trim_end_matches(['\r', '\n']).len();
            Cursor { offset: row_end, ..cursor }.check_length(offset, "row, or of a quote in it")?;

            // The CSV reader lets an open quote swallow the rows after it, or run to the end.
            let may_be_open = end == body.len() || row.as_slice().contains(['\r', '\n']);
            if may_be_open && !quotes_are_closed(raw, header.separator) {
                return refuse("a quote in this row is never closed");
            }
            let row = &*without_runs_of_blanks(&row, header.separator);
            let cells =
                (0..row.len()).rposition(|column| !cell(row, column).is_empty()).map_or(0, |last| last + 1);
            let is_comment = (row.len() == 1 || raw.starts_with("# "))
                && (raw.starts_with(['#', '%']) || raw.starts_with("//") || raw.starts_with("```"));
            if start > 0
                && is_comment
                && (header.least_width()..=header.width).contains(&cells)
                && row.len() == header.width
            {
                return refuse(
                    "this could be a comment or a node: put its first cell in quotes, or remove the line",
                );
            }
            if start == 0 || cells == 0 || is_comment {
                continue;
            }
            if cells > header.width || row.len() < header.least_width() {
                let (found, hint) = match cells > header.width {
                    true => (cells, ": put quotes around a cell that holds the separator"),
                    false => (row.len(), ""),
                };
                let (raw, width) = (quote(raw.trim_end()), header.width);
                return refuse(&format!(
                    "found {raw}, expected the header's {width} cells, not {found}{hint}"
                ));
            }
            if cell(row, header.id).is_empty() {
                return refuse("found an empty id, expected one for every node");
            }
            table.offsets.push(offset);
            table.ids.push(cell(row, header.id));
            table.parents.push(cell(row, header.parent));
            for (column, index) in [(&mut table.names, header.name), (&mut table.values, header.value)] {
                if let Some(index) = index {
                    column.push(cell(row, index));
                }
            }
        }
        check_size(table.offsets.len(), 0).map_err(|error| Error::format(cursor.path, error))?;
        Ok(table)
    }

    /// The row of each row's parent.
    fn parents(&self) -> Result<Vec<u32>> {
        let mut rows = HashMap::with_capacity(self.offsets.len());
        for (row, id) in self.ids.iter().enumerate() {
            if let Some(first) = rows.insert(id, row as u32) {
                let (line, _) = self.cursor.place(self.offsets[first as usize]);
                return Err(
                    self.error(row, format!("the id {} is repeated: line {line} has it too", quote(id)))
                );
            }
        }
        let resolve = |(row, parent): (usize, &str)| {
            // pandas writes a column of integers with an empty cell as floats.
            let whole = parent.strip_suffix(".0").or(parent.strip_suffix(",0")).unwrap_or(parent);
            match rows.get(parent).or_else(|| rows.get(whole)) {
                Some(&parent) => Ok(parent),
                None if whole == "-1" || is_null(parent) || parent.eq_ignore_ascii_case("nan") => Ok(NO_NODE),
                None => Err(self.error(
                    row,
                    format!(
                        "{} has the unknown parent {}: no row has that id, and a root's parent is empty or -1",
                        quote(self.ids.get(row)),
                        quote(parent)
                    ),
                )),
            }
        };
        self.parents.iter().enumerate().map(resolve).collect()
    }

    fn error(&self, row: usize, message: String) -> Error {
        self.cursor.error_on_line(self.offsets[row], message)
    }
}

/// Whether every cell of a row that starts with a quote also ends with one.
fn quotes_are_closed(row: &str, separator: u8) -> bool {
    let mut bytes = row.bytes().peekable();
    let mut at_cell_start = true;
    while let Some(byte) = bytes.next() {
        if byte == b'"' && at_cell_start {
            loop {
                if bytes.find(|&byte| byte == b'"').is_none() {
                    return false;
                }
                if bytes.next_if_eq(&b'"').is_none() {
                    break;
                }
            }
            if bytes.peek().is_some_and(|&next| next != separator && !next.is_ascii_whitespace()) {
                return false;
            }
        }
        at_cell_start = byte == separator;
    }
    true
}
