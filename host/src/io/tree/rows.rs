//! The lines of a table, and their cells.

use std::borrow::Cow;

use csv::{ReaderBuilder, StringRecord};

use super::cursor::{Cursor, MAX_FIELD};
use super::{Separator, TreeReader};

/// How many lines may come before the header.
const MAX_TITLE_LINES: usize = 1000;

/// The most bytes before the header, and in it.
const MAX_HEADER_BYTES: usize = 1 << 20;

/// The lines from the cursor on in which a header is sought, each with its offset. None is blank.
pub(super) fn first_lines(mut cursor: Cursor<'_>) -> impl Iterator<Item = (usize, &str)> {
    let last = cursor.offset + MAX_HEADER_BYTES;
    let next = move || {
        let offset = Some(cursor.offset).filter(|&offset| offset <= last && cursor.peek().is_some())?;
        let line = cursor.take_until(|byte| matches!(byte, b'\n' | b'\r'));
        cursor.eat(b'\r');
        cursor.eat(b'\n');
        Some((offset, line))
    };
    std::iter::from_fn(next).take(MAX_TITLE_LINES).filter(|(_, line)| !line.trim().is_empty())
}

/// Whether a line is short enough to be a header.
pub(super) fn is_short(line: &str) -> bool {
    line.len() <= MAX_HEADER_BYTES
}

/// Whether a line starts as comments do.
pub(super) fn is_marked(line: &str) -> bool {
    line.starts_with(['#', '%']) || line.starts_with("//") || line.starts_with("```")
}

/// The separators to try on a table that has this line, the likeliest first.
pub(super) fn separators(reader: &TreeReader, line: &str) -> &'static [u8] {
    match reader.separator {
        // Tabs around a bar only pad it, and must not count as columns.
        None if reader.columns.first_flag().is_some() && line.contains("\t|\t") => b"|",
        None => b";\t,| ",
        Some(Separator::Semicolon) => b";",
        Some(Separator::Tab) => b"\t",
        Some(Separator::Comma) => b",",
        Some(Separator::Bar) => b"|",
        Some(Separator::Blank) => b" ",
    }
}

/// A reader that hands over every row as it is.
pub(super) fn rows(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// The cells of each row of `text`.
pub(super) fn rows_of_cells(text: &str, separator: u8) -> impl Iterator<Item = Vec<String>> {
    let (mut reader, mut row) = (rows(text, separator), StringRecord::new());
    std::iter::from_fn(move || {
        let start = reader.position().byte() as usize;
        reader.read_record(&mut row).ok().filter(|&found| found)?;
        let row = without_runs_of_blanks(&row, &text[start..reader.position().byte() as usize], separator);
        Some((0..row.len()).map(|column| cell(&row, column).into()).collect())
    })
}

/// The cells of the row that `text` starts with.
pub(super) fn first_cells(text: &str, separator: u8) -> Vec<String> {
    rows_of_cells(&text[..text.floor_char_boundary(MAX_FIELD)], separator).next().unwrap_or_default()
}

/// Where blanks separate, two in a row enclose no cell. A tab is a blank, unless the `raw` row has quotes.
pub(super) fn without_runs_of_blanks<'a>(
    row: &'a StringRecord,
    raw: &str,
    separator: u8,
) -> Cow<'a, StringRecord> {
    let filled = |cell: &&str| !cell.is_empty();
    match separator {
        b' ' if raw.contains('\t') && !raw.contains('"') => {
            Cow::Owned(raw.split([' ', '\t', '\r', '\n']).filter(filled).collect())
        }
        b' ' => Cow::Owned(row.iter().filter(filled).collect()),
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
