//! A parent table whose id and parent columns are given as numbers, so that it may have no header.

use super::TreeReader;
use super::columns::{ID, key};
use super::cursor::{Cursor, quote};
use super::findings::Findings;
use super::header::Header;
use super::links::means_root;
use super::rows::{first_cells, first_lines, is_marked, rows_of_cells, separators};
use crate::error::Result;
use crate::io::text::is_null;

/// The number of rows that settle the separator.
const SAMPLE: usize = 20;

/// Finds the separator, the first row and any header above it. `id` and `parent` are the columns' numbers.
pub(super) fn find(
    cursor: Cursor,
    reader: &TreeReader,
    [id, parent]: [usize; 2],
    findings: &mut Findings,
) -> Result<Header> {
    // Excel's `sep=;` is no row.
    let is_hint = |line: &str| line.starts_with("sep=") && line.len() == "sep=;".len();
    let lines: Vec<_> = first_lines(cursor).filter(|(_, line)| !is_hint(line)).collect();
    let has_unmarked = lines.iter().any(|(_, line)| !is_marked(line));
    let sample: Vec<_> =
        lines.iter().filter(|(_, line)| !has_unmarked || !is_marked(line)).take(SAMPLE).copied().collect();
    let (top, top_line) = sample.first().copied().unwrap_or_default();
    let split = |separator| {
        let rows = sample.iter().map(|&(offset, _)| (offset, first_cells(&cursor.text[offset..], separator)));
        (separator, rows.filter(|(_, cells)| cells.len() > id.max(parent)).collect::<Vec<_>>())
    };
    let splits = separators(reader, top_line).iter().rev().copied().map(split);
    let (separator, rows) = splits.max_by_key(|(_, rows)| score(rows, id, parent)).unwrap_or_default();
    let too_narrow = |flag: &str, column: usize| {
        let found = quote(top_line);
        let message = format_args!(
            "found {found}, expected a column {column}: {flag} counts from 0, and --separator names what \
             stands between cells"
        );
        cursor.error_on_line(top, message)
    };
    let roles @ [id_role, parent_role, name, value] = reader.columns.roles();
    let Some((first_offset, first)) = rows.first() else {
        return Err(too_narrow(if id > parent { id_role.flag } else { parent_role.flag }, id.max(parent)));
    };

    // A line above that starts as a comment does, but is as wide as a row, may be a header or a node.
    let above = lines.iter().take_while(|(offset, _)| *offset < top);
    let above = above.map(|&(offset, line)| (offset, first_cells(line, separator)));
    let above: Vec<_> = above.filter(|(_, cells)| cells.len() == first.len()).collect();
    let needs_titles = [name, value].iter().any(|role| role.given.is_some() && role.number().is_none());
    for (offset, titles) in above.last().filter(|_| separator != b' ').into_iter().chain([&rows[0]]) {
        let line = Cursor { offset: *offset, ..cursor };
        let has_given_titles =
            || needs_titles && roles.iter().all(|role| role.given.is_none() || !role.find(titles).is_empty());
        if has_given_titles() || is_header(line, separator, titles, [id, parent], value.number()) {
            findings.note(line, line.offset, "took this line for a header");
            return Header::new(line, separator, titles, &reader.columns, findings);
        }
    }

    let mut width = first.len();
    for role in [name, value] {
        match (role.given, role.number()) {
            (None, _) => {}
            (_, Some(column)) if rows.iter().any(|(_, cells)| column < cells.len()) => {
                width = width.max(column + 1)
            }
            (_, Some(column)) => return Err(too_narrow(role.flag, column)),
            (Some(title), None) => {
                let (title, flag) = (quote(title), role.flag);
                let message =
                    format_args!("found no header with the column {title}: give {flag} a number from 0");
                return Err(cursor.error_on_line(*first_offset, message));
            }
        }
    }
    let is_node = |cells: &[String]| {
        cells[0] != "#" && (shape(&cells[id]) == Shape::Number || shape(&first[id]) != Shape::Number)
    };
    let offset = above.iter().find(|(_, cells)| is_node(cells)).map_or(top, |(offset, _)| *offset);
    let is_apart = means_root(&first[parent]) && rows.iter().all(|(_, cells)| cells[parent] != first[id]);
    let has_number = |cells: &[String]| shape(&cells[id]) == Shape::Number;
    if is_apart && !has_number(first) && has_number(&rows[rows.len() - 1].1) {
        findings.note(cursor, *first_offset, "read as a node, but this looks like a title");
    }
    let (name, value) = (name.number(), value.number());
    Ok(Header { offset, has_titles: false, separator, width, id, parent, name, value, node: None })
}

/// How well a separator fits: it gives enough cells, and the two columns hold numbers or refer to each other.
fn score(rows: &[(usize, Vec<String>)], id: usize, parent: usize) -> usize {
    let is_linked = |cells: &[String]| {
        [id, parent].iter().all(|&column| shape(&cells[column]) == Shape::Number)
            || (!cells[parent].is_empty() && rows.iter().any(|(_, other)| other[id] == cells[parent]))
    };
    rows.len() + 2 * rows.iter().filter(|(_, cells)| is_linked(cells)).count()
}

/// Whether the row at the cursor cannot be a node, as nothing links it to the rest, and looks like a header.
fn is_header(
    line: Cursor,
    separator: u8,
    titles: &[String],
    [id, parent]: [usize; 2],
    value: Option<usize>,
) -> bool {
    if means_root(&titles[parent]) || shape(&titles[parent]) == Shape::Number || titles[id] == titles[parent]
    {
        return false;
    }
    let mut below = None;
    for cells in rows_of_cells(line.rest(), separator).skip(1).filter(|cells| cells.len() > id.max(parent)) {
        if cells[id] == titles[parent] || cells[parent] == titles[id] {
            return false;
        }
        if !cells[id].is_empty() && !is_marked(&cells[0]) {
            below = Some(shape(&cells[id]).min(below.unwrap_or(Shape::Number)));
        }
    }
    let is_word = |cell: &String| shape(cell) == Shape::Word && !is_null(cell);
    ID.contains(&key(&titles[id]).as_str())
        || key(&titles[parent]).contains("parent")
        || below > Some(shape(&titles[id]).max(shape(&titles[parent])))
        || value.and_then(|column| titles.get(column)).is_some_and(is_word)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    Word,
    /// Such as `GO:0008150`.
    WithDigits,
    Number,
}

fn shape(cell: &str) -> Shape {
    match cell.parse::<f64>() {
        Ok(_) => Shape::Number,
        Err(_) if cell.contains(|c: char| c.is_ascii_digit()) => Shape::WithDigits,
        Err(_) => Shape::Word,
    }
}
