//! Flat JSON records: `[{"id": 1}, {"id": 2, "parent": 1}]`
//!
//! Only the whole file shows whether its objects are such records, so the parser notes where their ids and
//! parents stand, and they are read afterwards.

use super::Real;
use super::columns::{Columns, ID, PARENT, has_key};
use super::cursor::{Cursor, quote};
use super::findings::Findings;
use super::links::{Column, Links, Source, means_root};
use crate::data::{Tree, TreeBuilder};
use crate::error::{Error, Result};

/// The place of `node` among the keys, which are those of [`ID`] and then those of [`PARENT`].
const NODE: usize = ID.len() - 1;
const KEYS: usize = ID.len() + PARENT.len();

/// One of the keys that may hold an id or a parent.
#[derive(Default)]
struct Key {
    /// Its first spelling in the file.
    title: Option<String>,
    /// The offset of each node's value for it, or 0.
    values: Vec<usize>,
    /// The offset of its first repetition within an object.
    repeated: Option<usize>,
}

pub(super) struct Records<'a> {
    columns: &'a Columns,
    keys: [Key; KEYS],
    /// Where each object starts, from the first one on that has one of the keys.
    starts: Vec<usize>,
}

/// Which of the keys with other meanings any node has had.
pub(super) struct Seen {
    pub name: bool,
    pub value: bool,
}

impl<'a> Records<'a> {
    pub fn new(columns: &'a Columns) -> Self {
        Self { columns, keys: Default::default(), starts: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.keys.iter().all(|key| key.title.is_none())
    }

    /// Notes that the value of `title` in `node` starts at `offset`, and says whether that key matters here.
    pub fn add(&mut self, node: u32, title: &str, offset: usize) -> bool {
        let given = [&self.columns.id, &self.columns.parent];
        let is_given = |role: usize| given[role].as_ref().is_some_and(|key| key.eq_ignore_ascii_case(title));
        let usual = |role: usize, keys: &[&str]| {
            given[role].is_none().then(|| keys.iter().position(|key| has_key(title, key)))?
        };
        let index = match (is_given(0), is_given(1)) {
            (true, _) => Some(0),
            (_, true) => Some(ID.len()),
            _ => usual(0, ID).or_else(|| Some(ID.len() + usual(1, PARENT)?)),
        };
        let Some(key) = index.map(|index| &mut self.keys[index]) else { return false };
        key.title.get_or_insert_with(|| title.into());
        key.values.resize(key.values.len().max(node as usize + 1), 0);
        if std::mem::replace(&mut key.values[node as usize], offset) != 0 {
            key.repeated.get_or_insert(offset);
        }
        true
    }

    /// Notes the end of the record that started at `start`.
    pub fn close(&mut self, node: u32, start: usize) {
        if !self.is_empty() {
            self.starts.resize(node as usize, 0);
            self.starts.push(start);
        }
    }

    fn id(&self) -> Option<usize> {
        (0..ID.len()).find(|&index| self.keys[index].title.is_some())
    }

    fn parent(&self) -> Option<usize> {
        (ID.len()..KEYS).find(|&index| self.keys[index].title.is_some())
    }

    /// Whether there is a key for ids, and one for parents.
    pub fn has_keys(&self) -> [bool; 2] {
        [self.id().is_some(), self.parent().is_some()]
    }

    /// Links the objects of `builder`, which are all roots there. Both keys have been seen.
    pub fn link<T: Real>(
        mut self,
        cursor: Cursor,
        builder: &TreeBuilder<T>,
        seen: Seen,
        findings: &mut Findings,
    ) -> Result<Tree<T>> {
        let (Some(id), Some(parent)) = (self.id(), self.parent()) else {
            unreachable!("both keys are there")
        };
        let mut column = |index| self.take(index, cursor, builder.len());
        let (ids, parents) = (column(id)?, column(parent)?);
        let links =
            Links { cursor, source: Source::Json, offsets: std::mem::take(&mut self.starts), ids, parents };
        let mut counted = None;
        if parent == KEYS - 1 && id == NODE {
            counted = links.counted_parents(&links.ids);
        } else if parent == KEYS - 1 && self.keys[NODE].title.is_some() {
            counted = links.counted_parents(&self.read(NODE, cursor, builder.len())?);
            self.keys[NODE].title.take_if(|_| counted.is_some());
        }
        let is_ours = counted.is_some();
        let parents = counted.map_or_else(|| links.parents(findings), Ok)?;
        // Where a record has only the other spelling, it would pass for a root.
        let other = self.read(KEYS - 1, cursor, if parent == KEYS - 1 { 0 } else { builder.len() })?;
        let lacks = |row: usize| self.keys[parent].values.get(row).is_none_or(|&offset| offset == 0);
        if let Some(row) = other.iter().enumerate().position(|(row, cell)| lacks(row) && !means_root(cell)) {
            let message =
                "found `parent` where other records have `parent_id`: use one key, or give --parent-column";
            return Err(links.error(row, message.into()));
        }

        let name = |row| if seen.name { builder.name(row) } else { links.ids.get(row) };
        let mut tree = links.forest(&parents, builder.values(), name)?;
        // In the results of the `tree` command, `size` counts nodes.
        let counts_nodes =
            |(node, &value): (u32, &T)| value.into() == T::round_u64(tree.subtree(node).len() as u64).into();
        if is_ours && !seen.value && (0..).zip(tree.values()).all(counts_nodes) {
            tree.values_mut().fill(T::zeroed());
            findings.ignored.add("size");
        }
        findings.keep_ids(links.ids.iter());
        self.ignore_the_rest(findings);
        Ok(tree)
    }

    /// Refuses `len` flat objects that have parents but no ids.
    pub fn check_without_ids(&self, cursor: Cursor, len: usize) -> Result<()> {
        let Some(index) = self.parent().filter(|_| len > 1) else { return Ok(()) };
        let parents = self.read(index, cursor, len)?;
        let Some(row) = parents.iter().position(|parent| !means_root(parent)) else { return Ok(()) };
        let message = format_args!(
            "found the parent {} but no key `id`: give --id-column with the key that parents refer to, \
             such as `name`",
            quote(parents.get(row))
        );
        Err(cursor.error_at(self.keys[index].values[row], message))
    }

    /// For `len` nodes that are not records: keeps their ids if those are wanted, and ignores the rest.
    pub fn pass_over(&mut self, cursor: Cursor, len: usize, findings: &mut Findings) -> Result<()> {
        if let Some(id) = self.id().filter(|_| findings.ids.is_some()) {
            findings.keep_ids(self.take(id, cursor, len)?.iter());
        }
        self.ignore_the_rest(findings);
        Ok(())
    }

    fn ignore_the_rest(&self, findings: &mut Findings) {
        let used = [self.columns.name.as_deref().or(Some("name")), self.columns.value.as_deref()];
        for title in self.keys.iter().filter_map(|key| key.title.as_ref()) {
            if !used.iter().flatten().any(|used| used.eq_ignore_ascii_case(title)) {
                findings.ignored.add(title);
            }
        }
    }

    /// As [`read`](Self::read), for a key that is thereby used.
    fn take(&mut self, index: usize, cursor: Cursor, len: usize) -> Result<Column> {
        let title = self.keys[index].title.take().unwrap_or_default();
        match self.keys[index].repeated {
            Some(offset) => Err(repeated(cursor, offset, &title, index)),
            None => self.read(index, cursor, len),
        }
    }

    /// A key's value in each of `len` nodes; nothing where it is absent.
    fn read(&self, index: usize, cursor: Cursor, len: usize) -> Result<Column> {
        let mut column = Column::default();
        for node in 0..len {
            match self.keys[index].values.get(node) {
                None | Some(0) => column.push(""),
                Some(&offset) => column.push(&Cursor { offset, ..cursor }.any_value("a value")?),
            }
        }
        Ok(column)
    }
}

fn repeated(cursor: Cursor, offset: usize, title: &str, index: usize) -> Error {
    let flag = if index < ID.len() { "--id-column" } else { "--parent-column" };
    let message =
        format_args!("the key {} is repeated; if the spellings differ, give one to {flag}", quote(title));
    cursor.error_at(offset, message)
}
