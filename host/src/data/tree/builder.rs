//! Building a forest node by node.

use bytemuck::Pod;

use super::flatten::{self, check_size};
use super::{NO_NODE, Tree};
use crate::error::{Result, ensure};

/// Collects nodes one by one, without knowing how many will come.
///
/// Each node gets the next number from 0, which [`Tree::input_indices`] gives back. A child may be added to
/// any earlier node at any time, also after [`build`](Self::build).
///
/// ```
/// let mut builder = warpline::TreeBuilder::new();
/// let top = builder.add_root("top", 0.0)?;
/// let left = builder.add_child(top, "left", 1.0)?;
/// builder.add_child(top, "right", 2.0)?;
/// builder.add_child(left, "leaf", 3.0)?;
///
/// let tree = builder.build()?;
/// assert_eq!(tree.name(2), "leaf");
/// assert_eq!(tree.input_indices(), [0, 1, 3, 2]);
/// # Ok::<(), warpline::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct TreeBuilder<T> {
    parents: Vec<u32>,
    values: Vec<T>,
    /// The start and end of each name in `pool`.
    names: Vec<[u32; 2]>,
    pool: String,
}

impl<T> Default for TreeBuilder<T> {
    fn default() -> Self {
        Self { parents: Vec::new(), values: Vec::new(), names: Vec::new(), pool: String::new() }
    }
}

impl<T: Pod> TreeBuilder<T> {
    /// A builder without nodes.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of nodes so far.
    pub fn len(&self) -> usize {
        self.parents.len()
    }

    /// Whether no node has been added.
    pub fn is_empty(&self) -> bool {
        self.parents.is_empty()
    }

    /// Starts another tree and returns its root's number. Fails if 32-bit indices no longer suffice.
    pub fn add_root(&mut self, name: &str, value: T) -> Result<u32> {
        self.push(NO_NODE, name, value)
    }

    /// Adds a last child to `parent` and returns its number. Fails if `parent` is not a number from this
    /// builder, or if 32-bit indices no longer suffice.
    pub fn add_child(&mut self, parent: u32, name: &str, value: T) -> Result<u32> {
        let len = self.len();
        ensure!((parent as usize) < len, "node {len} has the unknown parent {parent}: add a parent first");
        self.push(parent, name, value)
    }

    /// Flattens the nodes so far into a block. Fails if the block does not fit in memory.
    pub fn build(&self) -> Result<Tree<T>> {
        flatten::from_parents(&self.parents, &self.values, |node| self.name(node))
    }

    /// Adds a node below `parent`, which is an earlier node or [`NO_NODE`].
    pub(crate) fn push(&mut self, parent: u32, name: &str, value: T) -> Result<u32> {
        let node = self.len();
        check_size(node + 1, 0)?;
        let name = self.intern(name)?;
        self.parents.push(parent);
        self.values.push(value);
        self.names.push(name);
        Ok(node as u32)
    }

    pub(crate) fn values(&self) -> &[T] {
        &self.values
    }

    pub(crate) fn name(&self, node: usize) -> &str {
        let [start, end] = self.names[node];
        &self.pool[start as usize..end as usize]
    }

    pub(crate) fn set_name(&mut self, node: u32, name: &str) -> Result<()> {
        self.names[node as usize] = self.intern(name)?;
        Ok(())
    }

    pub(crate) fn set_value(&mut self, node: u32, value: T) {
        self.values[node as usize] = value;
    }

    fn intern(&mut self, name: &str) -> Result<[u32; 2]> {
        let start = self.pool.len();
        check_size(0, start + name.len())?;
        self.pool.push_str(name);
        Ok([start as u32, self.pool.len() as u32])
    }
}
