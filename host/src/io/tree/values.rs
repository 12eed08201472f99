//! The values of nodes, by the rules for numbers in text tables.

use super::cursor::quote;
use crate::Error;
use crate::io::text::means_missing;
use crate::io::{Decimal, Input, Real, Separator, TableReader};

/// Whether a cell is empty, or has a word for that.
pub(super) fn is_null(cell: &str) -> bool {
    cell.is_empty() || means_missing(cell.as_bytes())
}

/// Reads a table's column of values, or gives the row and the cause of the first refusal.
///
/// The cells become a text table of one column, whose reader settles the decimal mark.
pub(super) fn parse_column<'a, T: Real>(
    cells: impl Iterator<Item = &'a str>,
    decimal: Option<Decimal>,
) -> Result<Vec<T>, (usize, String)> {
    // A first line of our own keeps the first cell from being taken for a title or a file's signature.
    let mut column = String::from("0\n");
    for (row, cell) in cells.enumerate() {
        let cell = if is_null(cell) { "0" } else { cell };
        // Such a cell would pass for a comment, an empty line, or several cells or lines.
        if cell.contains(|c: char| c.is_control() || ";#%/\"".contains(c))
            || !cell.contains(char::is_alphanumeric)
        {
            return Err((row, format!("found {}, expected a number", quote(cell))));
        }
        column.extend([cell, "\n"]);
    }
    let reader = TableReader::new().separator(Separator::Semicolon).decimal(decimal).skip(0);
    match reader.read_matrix(Input::stream("the values", std::io::Cursor::new(column))) {
        Ok((values, _)) => Ok(values.values()[1..].to_vec()),
        Err(Error::Format { line: Some(line), message, .. }) => {
            Err(((line as usize).saturating_sub(2), message))
        }
        Err(error) => Err((0, error.to_string())),
    }
}
