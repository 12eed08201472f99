//! Tables that name the nodes of a forest: pairs of nodes, and a value for each node.

use std::collections::HashMap;

use bytemuck::Pod;

use super::cursor::{Cursor, quote};
use super::findings::Findings;
use super::named_rows::{Kind, NamedRows};
use super::table::without_guard;
use super::{Input, Note, Real, TreeReader};
use crate::data::{NO_NODE, Tree};
use crate::error::Result;
use crate::io::text::read_column;

impl TreeReader {
    /// Reads a table with two names of `tree`'s nodes in each row. Gives the first and the second node of each
    /// pair, as [`Device::node_distances`](crate::Device::node_distances) takes them, and notes for the user.
    ///
    /// The separator, the encoding and a header such as `first,second` are found from the content, whatever this
    /// reader's settings are. A name that no node has, or that several have, is an error with its line.
    ///
    /// ```
    /// use warpline::io::{Input, TreeReader};
    ///
    /// let reader = TreeReader::new();
    /// let (tree, _notes) = reader.read::<f64>(Input::stream("t.nwk", "((a,b)x,c)r;".as_bytes()))?;
    /// let ([first, second], _notes) = reader.read_pairs(&tree, Input::stream("p.csv", "a;b\nx;c\n".as_bytes()))?;
    /// assert_eq!((first, second), (vec![2, 1], vec![3, 4]));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn read_pairs<T: Pod>(
        &self,
        tree: &Tree<T>,
        input: impl Into<Input>,
    ) -> Result<([Vec<u32>; 2], Vec<Note>)> {
        read_pairs(&Names::new(tree.len(), &|node| tree.name(node)), input.into())
    }

    /// Reads a table with a name and a number in each row. Gives a value for each of `tree`'s nodes in preorder,
    /// which is 0 for a node that the table lacks, and notes for the user.
    ///
    /// The table is read as by [`read_pairs`](Self::read_pairs), and its numbers with this reader's
    /// [`decimal`](Self::decimal) mark. A name that comes twice is an error too.
    ///
    /// ```
    /// use warpline::io::{Input, TreeReader};
    ///
    /// let reader = TreeReader::new();
    /// let (mut tree, _notes) = reader.read::<f64>(Input::stream("t.nwk", "(a,b)r;".as_bytes()))?;
    /// let (values, _notes) = reader.read_values(&tree, Input::stream("v.csv", "name;mass\nb;1,5\n".as_bytes()))?;
    /// tree.values_mut().copy_from_slice(&values);
    /// assert_eq!(tree.values(), [0.0, 0.0, 1.5]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn read_values<T: Real>(
        &self,
        tree: &Tree<T>,
        input: impl Into<Input>,
    ) -> Result<(Vec<T>, Vec<Note>)> {
        let (input, names) = (input.into(), Names::new(tree.len(), &|node| tree.name(node)));
        let (path, text) = (input.name().to_owned(), input.read_to_string()?);
        let (cursor, mut findings) = (Cursor::new(&path, &text), Findings::default());
        let table = NamedRows::read(cursor, Kind::Values, &names, &mut findings)?;
        let rows = table.row_of_each_node(&names, tree.len())?;
        let values = read_column::<T>(table.columns[1].iter(), self.decimal)
            .map_err(|(row, message)| table.error(row, message))?;
        Ok((
            rows.iter().map(|row| row.map_or(T::zeroed(), |row| values[row as usize])).collect(),
            findings.notes,
        ))
    }
}

fn read_pairs(names: &Names, input: Input) -> Result<([Vec<u32>; 2], Vec<Note>)> {
    let (path, text) = (input.name().to_owned(), input.read_to_string()?);
    let mut findings = Findings::default();
    let table = NamedRows::read(Cursor::new(&path, &text), Kind::Pairs, names, &mut findings)?;
    let mut pairs = [Vec::new(), Vec::new()];
    for row in 0..table.len() {
        for (column, nodes) in pairs.iter_mut().enumerate() {
            nodes.push(table.node(names, row, column)?);
        }
    }
    Ok((pairs, findings.notes))
}

/// The node that has each name, or [`NO_NODE`] if several have it.
pub(super) struct Names<'a>(HashMap<&'a str, u32>);

impl<'a> Names<'a> {
    fn new(nodes: usize, name: &dyn Fn(u32) -> &'a str) -> Self {
        let mut names = HashMap::new();
        for (node, name) in
            (0..nodes as u32).map(|node| (node, name(node))).filter(|(_, name)| !name.is_empty())
        {
            names.entry(name).and_modify(|node| *node = NO_NODE).or_insert(node);
        }
        Self(names)
    }

    pub fn has(&self, cell: &str) -> bool {
        self.get(cell).is_some()
    }

    /// A name may keep the quotes of Newick, or the apostrophe that guards it in a spreadsheet.
    fn get(&self, cell: &str) -> Option<u32> {
        let unquoted = || self.0.get(cell.strip_prefix('\'')?.strip_suffix('\'')?);
        self.0.get(cell).or_else(|| self.0.get(without_guard(cell))).or_else(unquoted).copied()
    }

    /// The name that `cell` differs from only in letter case, padding and underscores.
    pub fn similar(&self, cell: &str) -> Option<&str> {
        let plain = |name: &str| name.trim().to_lowercase().replace('_', " ");
        let wanted = plain(cell);
        self.0.keys().copied().filter(|name| plain(name) == wanted).min()
    }

    /// The one node with this name, or else the cause and a remedy.
    pub fn find(&self, cell: &str) -> Result<u32, String> {
        let name = || quote(cell);
        match self.get(cell) {
            Some(NO_NODE) => {
                Err(format!("several nodes have the name {}: give each its own name in the tree", name()))
            }
            Some(node) => Ok(node),
            None if cell.is_empty() => Err("found an empty cell, expected a node's name: fill it in".into()),
            None => {
                let remedy = match self.similar(cell) {
                    Some(similar) => format!("write it as the tree does, {}", quote(similar)),
                    None => "correct it, or remove the line".into(),
                };
                Err(format!("the tree has no node with the name {}: {remedy}", name()))
            }
        }
    }
}
