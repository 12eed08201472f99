//! From ids and parents' ids to a forest, for the rows of a table and for flat JSON records.

use std::collections::HashMap;

use super::Real;
use super::cursor::{Cursor, quote};
use super::findings::Findings;
use crate::data::{Cycle, NO_NODE, Tree, check_size, flatten};
use crate::error::{Error, Result};
use crate::io::text::is_null;

pub(super) const EMPTY_ID: &str = "found an empty id, expected one for every node";

/// The cells of one column, without an allocation each.
#[derive(Default)]
pub(super) struct Column {
    text: String,
    ends: Vec<usize>,
}

impl Column {
    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }

    pub fn get(&self, row: usize) -> &str {
        &self.text[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|row| self.get(row))
    }
}

/// Where the rows come from, which errors depend on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Table,
    TableWithoutHeader,
    Json,
}

pub(super) struct Links<'a> {
    pub cursor: Cursor<'a>,
    pub source: Source,
    /// Where each row starts in the text.
    pub offsets: Vec<usize>,
    pub ids: Column,
    pub parents: Column,
}

impl Links<'_> {
    /// The row of each row's parent, if the rows are as the `tree` command writes them: `nodes` counts them
    /// from 0, and a parent is empty or an earlier number.
    pub fn counted_parents(&self, nodes: &Column) -> Option<Vec<u32>> {
        let parent = |(row, (node, parent)): (u32, (&str, &str))| match parent {
            _ if node.parse() != Ok(row) => None,
            "" => Some(NO_NODE),
            _ => parent.parse().ok().filter(|&parent| parent < row),
        };
        (0..).zip(nodes.iter().zip(self.parents.iter())).map(parent).collect()
    }

    /// The row of each row's parent, by its id.
    pub fn parents(&self, findings: &mut Findings) -> Result<Vec<u32>> {
        let mut rows = HashMap::with_capacity(self.offsets.len());
        for (row, id) in self.ids.iter().enumerate() {
            if id.is_empty() {
                return Err(self.error(row, EMPTY_ID.into()));
            }
            if let Some(first) = rows.insert(id, row as u32) {
                let (line, _) = self.cursor.place(self.offsets[first as usize]);
                let message = format!(
                    "the id {} is repeated: line {line} has it too; give each node one id of its own, \
                     or --id-column a column that does",
                    quote(id)
                );
                return Err(self.error(row, message));
            }
        }
        let (mut first_zero, mut has_empty) = (None, false);
        let resolve = |(row, parent): (usize, &str)| {
            // pandas writes a column of integers with an empty cell as floats.
            let whole = parent.strip_suffix(".0").or(parent.strip_suffix(",0")).unwrap_or(parent);
            match rows.get(parent).or_else(|| rows.get(whole)) {
                Some(&parent) if parent as usize != row => Ok(parent),
                Some(_) if is_filler(parent) => Err(self.error(
                    row,
                    format!("found {} as id and parent, expected a node: remove this row", quote(parent)),
                )),
                Some(_) => Ok(NO_NODE),
                None if whole == "-1" || means_root(parent) => {
                    has_empty |= parent.is_empty();
                    Ok(NO_NODE)
                }
                // An id such as `00` may be what the 0 means.
                None if is_zero(whole) && (first_zero.is_some() || !self.ids.iter().any(is_zero)) => {
                    first_zero.get_or_insert(row);
                    Ok(NO_NODE)
                }
                None => Err(self.unknown_parent(row)),
            }
        };
        let parents = self.parents.iter().enumerate().map(resolve).collect::<Result<Vec<_>>>()?;
        if let Some(row) = first_zero.filter(|_| has_empty) {
            let message = "read as a root, as no node has the id 0, though other roots have an empty parent";
            findings.note(self.cursor, self.offsets[row], message);
        }
        if parents.len() > 1 && parents.iter().all(|&parent| parent == NO_NODE) {
            let message = "every node is a root: if the parents are elsewhere, give --parent-column";
            findings.note(self.cursor, self.offsets[0], message);
        }
        Ok(parents)
    }

    pub fn forest<'n, T: Real>(
        &self,
        parents: &[u32],
        values: &[T],
        name: impl Fn(usize) -> &'n str,
    ) -> Result<Tree<T>> {
        // Names are no longer than the text that holds them.
        if check_size(0, self.cursor.text.len()).is_err() {
            let bytes = (0..parents.len()).map(|row| name(row).len()).sum();
            check_size(0, bytes).map_err(|error| Error::format(self.cursor.path, error))?;
        }
        let cycle = |cycle: Cycle| self.error(cycle.first(), cycle.describe(|row| quote(self.ids.get(row))));
        flatten(parents, values, name, cycle)
    }

    #[cold]
    fn unknown_parent(&self, row: usize) -> Error {
        let (id, parent) = (quote(self.ids.get(row)), quote(self.parents.get(row)));
        let remedy = match (self.source, row) {
            (Source::TableWithoutHeader, 0) => {
                "if this line is a header, give its titles to --id-column and --parent-column; else add"
            }
            _ => "add",
        };
        let message = format!(
            "{id} has the unknown parent {parent}: {remedy} a node with that id, or make the parent empty \
             or -1 for a root"
        );
        self.error(row, message)
    }

    pub fn error(&self, row: usize, message: String) -> Error {
        match self.source {
            Source::Json => self.cursor.error_at(self.offsets[row], message),
            _ => self.cursor.error_on_line(self.offsets[row], message),
        }
    }
}

/// Whether a parent that is no node's id is a word or a mark for "none".
pub(super) fn means_root(parent: &str) -> bool {
    is_null(parent) || parent.eq_ignore_ascii_case("nan") || matches!(parent, "-" | "#")
}

/// Whether a cell only fills a row, as those of `NA,NA` and of `---|---` do.
fn is_filler(cell: &str) -> bool {
    means_root(cell) || (cell.len() > 1 && cell.bytes().all(|byte| byte.is_ascii_punctuation()))
}

fn is_zero(id: &str) -> bool {
    id.parse() == Ok(0.0)
}
