//! The header of a parent table: which line it is, what separates its cells, and which column is which.

use super::TreeReader;
use super::columns::{Columns, has_key};
use super::cursor::{Cursor, quote};
use super::findings::{Findings, Titles};
use super::rows::{first_cells, first_lines, is_marked, is_short, separators};
use crate::error::Result;

pub(super) struct Header {
    /// The offset of the header's line, or of the first row if there are no titles.
    pub offset: usize,
    pub has_titles: bool,
    pub separator: u8,
    pub width: usize,
    pub id: usize,
    pub parent: usize,
    pub name: Option<usize>,
    pub value: Option<usize>,
    /// The column `node`, if the `tree` command may have written the table.
    pub node: Option<usize>,
}

impl Header {
    /// The fewest cells in a row. Empty ones may be left off its end, unless blanks hide which they are.
    pub fn least_width(&self) -> usize {
        if self.separator == b' ' { self.width } else { self.id.max(self.parent) + 1 }
    }

    /// Finds the first line that has an id and a parent column under some separator.
    pub fn find(cursor: Cursor, reader: &TreeReader, findings: &mut Findings) -> Result<Option<Self>> {
        let roles @ [id, parent, ..] = reader.columns.roles();
        let has_bracket = cursor.text.trim_start().starts_with(['(', '[']);
        let mut found = None;
        'lines: for (offset, line) in first_lines(cursor) {
            // A line that opens a bracket is Newick, whatever its leaves are called.
            if line.trim_start().starts_with('(') && line.contains(',') {
                break;
            }
            if !is_short(line) || !parent.may_be_in(line) {
                continue;
            }
            for &separator in separators(reader, line) {
                let mut titles = first_cells(line, separator);
                let is_sure = separator != b' '
                    || reader.separator.is_some()
                    || titles.iter().all(|title| roles.iter().any(|role| role.knows(title)));
                let next_width = || {
                    let mut below = first_lines(Cursor { offset, ..cursor }).skip(1);
                    let next = below.find(|(_, line)| !is_marked(line));
                    next.map(|(offset, _)| first_cells(&cursor.text[offset..], separator).len())
                };
                if separator == b' ' && line.starts_with("# ") && next_width() == Some(titles.len() - 1) {
                    titles.remove(0);
                }
                let (ids, parents) = (id.find(&titles), parent.find(&titles));
                // The blanks may be inside titles, as in `Child ID;Parent ID`, or in a comment of Newick.
                let is_prose = !is_sure && (line.trim().contains([';', '\t', ',', '|']) || has_bracket);
                if ids.is_empty() || parents.is_empty() || ids == parents || is_prose {
                    continue;
                }
                // A sentence above the table may well hold the words "id" and "parent". So other words between
                // blanks make a header only above a row of as many cells or if the user has named the column,
                // and if no better line follows.
                let is_named = parent.given.is_some() && found.is_none();
                if is_sure || is_named || next_width() == Some(titles.len()) {
                    found = Some((offset, separator, titles));
                }
                if is_sure {
                    break 'lines;
                }
            }
        }
        let new = |(offset, separator, titles): (_, _, Vec<_>)| {
            Self::new(Cursor { offset, ..cursor }, separator, &titles, &reader.columns, findings)
        };
        found.map(new).transpose()
    }

    /// The header on the cursor's line, which has an id and a parent column.
    pub fn new(
        line: Cursor,
        separator: u8,
        titles: &[String],
        columns: &Columns,
        findings: &mut Findings,
    ) -> Result<Self> {
        let mut used = [None; 4];
        for (index, role) in columns.roles().into_iter().enumerate() {
            let flag = role.flag;
            let message = match (&role.find(titles)[..], role.given) {
                ([], None) => continue,
                // What is chosen as the id or the name is not a value too, just for its title.
                (&[column], None) if flag == "--value-column" && used.contains(&Some(column)) => continue,
                (&[column], _) => {
                    used[index] = Some(column);
                    continue;
                }
                ([], Some(given)) => format!(
                    "found no column {}: give {flag} one of {}, or a number from 0 to {}",
                    quote(given),
                    titles.iter().map(String::as_str).collect::<Titles>(),
                    titles.len() - 1
                ),
                (&[first, second, ..], _) => format!(
                    "the column {} is repeated: give {flag} {first} or {flag} {second}",
                    quote(&titles[second])
                ),
            };
            return Err(line.error_on_line(line.offset, message));
        }
        let [Some(id), Some(parent), name, value] = used else { unreachable!("the caller has found both") };
        let may_be_ours = columns.id.is_none() && has_key(&titles[parent], "parent");
        let node = titles.iter().position(|title| title == "node").filter(|_| may_be_ours);
        let mut width = 0;
        for (column, title) in titles.iter().enumerate() {
            let is_used = used.contains(&Some(column)) || node == Some(column);
            if is_used || !has_key(title, "") {
                width = column + 1;
            }
            if !is_used && !title.is_empty() {
                findings.ignored.add(title);
            }
        }
        Ok(Self { offset: line.offset, has_titles: true, separator, width, id, parent, name, value, node })
    }
}
