//! A forest in one block.

mod builder;
mod flatten;
mod links;
mod nodes;
#[cfg(test)]
mod tests;
mod tour;

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;
pub use warpline_device::NO_NODE;
use warpline_device::internal::tree_layout::{Layout, Section};

pub use builder::TreeBuilder;
pub(crate) use flatten::{Cycle, check_size, flatten};
pub use nodes::NodeHandle;

use crate::error::{Result, ensure};

/// The fewest nodes that repay handing them to another thread.
const TASK: usize = 1 << 16;

/// A forest in one contiguous block, with indices for pointers, a pool for names and a value per node.
///
/// Nodes are numbered from 0 in preorder: a node comes first, then the subtree of each child in turn.
/// A subtree is therefore a range of indices, and a result per node is a plain array. The block holds no
/// address, so it goes to a device in one transfer. It takes 28.25 bytes a node, plus names and values.
///
/// ```text
///       r          node         0  1  2  3  4
///      / \         name         r  x  a  b  c
///     x   c        parent       -  0  1  1  0
///    / \           subtree end  5  4  3  4  5
///   a   b
/// ```
///
/// | you have | build it with | the way back |
/// | --- | --- | --- |
/// | nodes of your own: `Box`, `Rc`, an arena | [`Tree::from_nodes`] | it returns your nodes in preorder |
/// | a parent array | [`Tree::from_parents`] | [`Tree::to_input_order`], [`Tree::input_indices`] |
/// | nodes that arrive one by one | [`TreeBuilder`] | the same |
///
/// Two trees are equal when their blocks are, byte for byte.
#[derive(Clone)]
pub struct Tree<T> {
    /// In units of 16 bytes, which aligns every section.
    block: Vec<u128>,
    layout: Layout,
    values: PhantomData<T>,
}

impl<T: Pod> Tree<T> {
    /// Builds a forest without names from each node's parent and value, in any order.
    ///
    /// A root's parent is [`NO_NODE`]. Siblings keep their order. Fails on a parent out of range, on a cycle,
    /// and if the slices differ in length.
    ///
    /// ```
    /// use warpline::{NO_NODE, Tree};
    ///
    /// let tree = Tree::from_parents(&[2, NO_NODE, 1], &[0.5, 1.0, 2.0])?;
    /// assert_eq!(tree.values(), [1.0, 2.0, 0.5]);
    /// assert_eq!(tree.input_indices(), [1, 2, 0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn from_parents(parents: &[u32], values: &[T]) -> Result<Self> {
        flatten::from_parents(parents, values, |_| "")
    }

    /// Like [`Tree::from_parents`], with a name for each node.
    ///
    /// ```
    /// use warpline::{NO_NODE, Tree};
    ///
    /// let tree = Tree::from_named_parents(&[1, NO_NODE], &["leaf", "top"], &[1.0, 2.0])?;
    /// assert_eq!(tree.name(0), "top");
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn from_named_parents(parents: &[u32], names: &[impl AsRef<str>], values: &[T]) -> Result<Self> {
        ensure!(names.len() == parents.len(), "{} names were given for {} nodes", names.len(), parents.len());
        flatten::from_parents(parents, values, |node| names[node].as_ref())
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.layout.nodes()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The nodes without a parent, in order.
    pub fn roots(&self) -> &[u32] {
        &self.section(Section::Children)[..self.section(Section::ChildStarts)[0] as usize]
    }

    /// The parent of every node; [`NO_NODE`] for a root.
    pub fn parents(&self) -> &[u32] {
        self.section(Section::Parents)
    }

    /// The parent of `node`, unless it is a root. Panics if there is no such node.
    pub fn parent(&self, node: u32) -> Option<u32> {
        Some(self.parents()[self.checked(node)]).filter(|&parent| parent != NO_NODE)
    }

    /// The children of `node`, in order. Panics if there is no such node.
    pub fn children(&self, node: u32) -> &[u32] {
        &self.section(Section::Children)[self.span(Section::ChildStarts, node)]
    }

    /// The indices of `node` and all its descendants. Panics if there is no such node.
    pub fn subtree(&self, node: u32) -> Range<u32> {
        node..self.section(Section::Ends)[self.checked(node)]
    }

    /// The name of `node`; empty if it has none. Panics if there is no such node.
    pub fn name(&self, node: u32) -> &str {
        let name = &self.as_bytes()[self.layout.names()][self.span(Section::NameStarts, node)];
        str::from_utf8(name).expect("the pool is filled from strings")
    }

    /// The value of every node.
    pub fn values(&self) -> &[T] {
        bytemuck::cast_slice(&self.as_bytes()[self.layout.values()])
    }

    /// The value of every node, for changing them.
    pub fn values_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(
            &mut bytemuck::cast_slice_mut::<_, u8>(&mut self.block)[self.layout.values()],
        )
    }

    /// For every node, its index in the input: its place in the parent array or among a file's nodes, or
    /// the number that [`TreeBuilder`] gave it.
    pub fn input_indices(&self) -> &[u32] {
        self.section(Section::InputIndices)
    }

    /// For every index of the input, the node that it became: the inverse of [`Tree::input_indices`].
    pub fn nodes_by_input(&self) -> Vec<u32> {
        let mut nodes = vec![0; self.len()];
        for (node, &input) in self.input_indices().iter().enumerate() {
            nodes[input as usize] = node as u32;
        }
        nodes
    }

    /// Puts a result per node into the order of the input. Fails unless there is one result for each node.
    ///
    /// ```
    /// use warpline::{NO_NODE, Tree};
    ///
    /// let tree = Tree::from_parents(&[2, NO_NODE, 1], &[0.5, 1.0, 2.0])?;
    /// assert_eq!(tree.to_input_order(tree.values())?, [0.5, 1.0, 2.0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn to_input_order<R: Clone>(&self, results: &[R]) -> Result<Vec<R>> {
        ensure!(results.len() == self.len(), "{} results were given for {} nodes", results.len(), self.len());
        Ok(self.nodes_by_input().iter().map(|&node| results[node as usize].clone()).collect())
    }

    /// The block, as an upload transfers it. Its layout may change between versions: it is not a file format.
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.block)
    }

    /// A tree from a block that was once a tree's, and of which only values have changed.
    pub(crate) fn from_block(block: Vec<u128>, layout: Layout) -> Self {
        Self { block, layout, values: PhantomData }
    }

    pub(crate) fn into_block(self) -> Vec<u128> {
        self.block
    }

    pub(crate) fn layout(&self) -> Layout {
        self.layout
    }

    fn section(&self, section: Section) -> &[u32] {
        &bytemuck::cast_slice(&self.block)[self.layout.section(section)]
    }

    fn span(&self, starts: Section, node: u32) -> Range<usize> {
        let (starts, node) = (self.section(starts), self.checked(node));
        starts[node] as usize..starts[node + 1] as usize
    }

    fn checked(&self, node: u32) -> usize {
        assert!((node as usize) < self.len(), "node {node} is outside a tree of {} nodes", self.len());
        node as usize
    }
}

impl<T> PartialEq for Tree<T> {
    fn eq(&self, other: &Self) -> bool {
        self.block == other.block
    }
}

impl<T> Eq for Tree<T> {}

impl<T: Pod> fmt::Debug for Tree<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tree")
            .field("nodes", &self.len())
            .field("roots", &self.roots().len())
            .field("bytes", &self.as_bytes().len())
            .finish()
    }
}
