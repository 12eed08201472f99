//! Parent tables: a row per node, with its id and its parent's id.

use csv::StringRecord;

use super::cursor::{Cursor, quote};
use super::findings::Findings;
use super::header::Header;
use super::links::{Column, EMPTY_ID, Links, Source};
use super::meter::Meter;
use super::rows::{cell, is_marked, rows, without_runs_of_blanks};
use super::{Decimal, Real};
use crate::data::{Tree, check_size};
use crate::error::{Error, Result};
use crate::io::Note;
use crate::io::text::read_column;

pub(super) fn parse<T: Real>(
    cursor: Cursor,
    header: &Header,
    decimal: Option<Decimal>,
    findings: &mut Findings,
) -> Result<Tree<T>> {
    note_odd_lines(cursor, header, findings);
    let ParentTable { links, names, values, nodes } = ParentTable::read(cursor, header, &mut findings.meter)?;
    let has_both = header.node.is_some_and(|node| node != header.id);
    let counted = header.node.and_then(|_| links.counted_parents(if has_both { &nodes } else { &links.ids }));
    let is_ours = counted.is_some();
    if has_both && !is_ours && ![header.name, header.value].contains(&header.node) {
        findings.ignored.add("node");
    }
    let parents = counted.map_or_else(|| links.parents(findings), Ok)?;
    let mut values =
        read_column(values.iter(), decimal).map_err(|(row, message)| links.error(row, message))?;
    values.resize(parents.len(), T::zeroed());
    let names = if header.name.is_some() { &names } else { &links.ids };
    let text = |cell| if is_ours { without_guard(cell) } else { cell };
    findings.keep_ids(links.ids.iter().map(text));
    links.forest(&parents, &values, |row| text(names.get(row)))
}

/// A name without the apostrophe that the `tree` command puts before what a spreadsheet would run.
pub(super) fn without_guard(name: &str) -> &str {
    name.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@', '\t', '\r'])).unwrap_or(name)
}

/// Tells of the lines above the table, and of a last one that may be no node.
fn note_odd_lines(cursor: Cursor, header: &Header, findings: &mut Findings) {
    let titles = cursor.text[..header.offset].split(['\r', '\n']).filter(|line| !line.trim().is_empty());
    if let count @ 1.. = titles.count() as u64 {
        let message =
            format_args!("skipped the lines above this {}", if header.has_titles { "header" } else { "row" });
        findings
            .notes
            .push(Note::new(cursor.path, Some(cursor.place(header.offset).0), message).skipping(count));
    }
    if let Some(offset) = row_of_totals(cursor.text) {
        findings.note(cursor, offset, "read as a node, but this looks like a row of totals");
    }
}

/// Where the last line starts, if its first word is one that spreadsheets put before a column's sum.
fn row_of_totals(text: &str) -> Option<usize> {
    let start = text.trim_end().rfind(['\r', '\n'])? + 1;
    let word = text[start..].split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty())?;
    ["total", "totals", "sum", "summe"].iter().any(|known| word.eq_ignore_ascii_case(known)).then_some(start)
}

/// Refuses what is wrong with a row by itself, whatever other rows the table has.
pub(super) fn check_rows(cursor: Cursor, header: &Header) -> Result<()> {
    ParentTable::read(cursor, header, &mut Meter::default()).map(drop)
}

struct ParentTable<'a> {
    links: Links<'a>,
    names: Column,
    values: Column,
    /// The column `node`, if it is not that of the ids.
    nodes: Column,
}

impl<'a> ParentTable<'a> {
    fn read(cursor: Cursor<'a>, header: &Header, meter: &mut Meter) -> Result<Self> {
        let [ids, parents, names, values, nodes] = Default::default();
        let source = if header.has_titles { Source::Table } else { Source::TableWithoutHeader };
        let links = Links { cursor, source, offsets: Vec::new(), ids, parents };
        let mut table = Self { links, names, values, nodes };
        let node = header.node.filter(|&node| node != header.id);
        let body = &cursor.text[header.offset..];
        let (mut reader, mut row) = (rows(body, header.separator), StringRecord::new());
        let mut end = 0;
        while reader.read_record(&mut row).map_err(|error| Error::format(cursor.path, error))? {
            let start = std::mem::replace(&mut end, reader.position().byte() as usize);
            let raw = body[start..end].trim_start_matches(['\r', '\n']);
            let offset = header.offset + end - raw.len();
            meter.reach(offset);
            let refuse = |message: &str| Err(cursor.error_on_line(offset, message));
            let row_end = offset + raw.trim_end_matches(['\r', '\n']).len();
            Cursor { offset: row_end, ..cursor }.check_length(offset, "row, or of a quote in it")?;

            // The CSV reader lets an open quote swallow the rows after it, or run to the end.
            let may_be_open = end == body.len() || row.as_slice().contains(['\r', '\n']);
            if may_be_open && !quotes_are_closed(raw, header.separator) {
                return refuse("a quote in this row is never closed");
            }
            let row = &*without_runs_of_blanks(&row, raw, header.separator);
            let cells =
                (0..row.len()).rposition(|column| !cell(row, column).is_empty()).map_or(0, |last| last + 1);
            let is_header = start == 0 && header.has_titles;
            let is_no_row = row.len() == 1 || (!header.has_titles && row.len() < header.least_width());
            let is_comment = raw.starts_with("# ") || (is_no_row && is_marked(raw));
            if !is_header
                && is_comment
                && (header.least_width()..=header.width).contains(&cells)
                && row.len() == header.width
            {
                return refuse(
                    "this could be a comment or a node: put its first cell in quotes, or remove the line",
                );
            }
            if is_header || cells == 0 || is_comment {
                continue;
            }
            if cells > header.width || row.len() < header.least_width() {
                return refuse(&wrong_width(
                    header,
                    raw,
                    if cells > header.width { cells } else { row.len() },
                ));
            }
            if cell(row, header.id).is_empty() && node.is_none() {
                return refuse(EMPTY_ID);
            }
            table.links.offsets.push(offset);
            table.links.ids.push(cell(row, header.id));
            table.links.parents.push(cell(row, header.parent));
            let others = [
                (&mut table.names, header.name),
                (&mut table.values, header.value),
                (&mut table.nodes, node),
            ];
            for (column, index) in others {
                if let Some(index) = index {
                    column.push(cell(row, index));
                }
            }
        }
        check_size(table.links.offsets.len(), 0).map_err(|error| Error::format(cursor.path, error))?;
        Ok(table)
    }
}

#[cold]
fn wrong_width(header: &Header, row: &str, found: usize) -> String {
    let remedy = match (found > header.width, header.separator) {
        (true, _) => "put quotes around a cell that holds the separator",
        (false, b' ') => "between blanks, write NA for an empty cell, and `# ` before a line that is no node",
        (false, _) => "add the cells, or write `# ` before a line that is no node",
    };
    let (row, width) = (quote(row.trim_end()), header.width);
    let whose = if header.has_titles { "header's" } else { "first row's" };
    format!("found {row}, expected the {whose} {width} cells, not {found}: {remedy}")
}

/// Whether every cell of a row that starts with a quote also ends with one.
pub(super) fn quotes_are_closed(row: &str, separator: u8) -> bool {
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
