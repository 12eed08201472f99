//! Building a forest from the user's own node type.

use std::rc::Rc;
use std::sync::Arc;

use bytemuck::Pod;

use super::{NO_NODE, Tree, TreeBuilder};
use crate::error::{Result, ensure};

/// Something that stands for one node of your own tree: a reference, an `Rc`, an `Arc` or an index.
pub trait NodeHandle {
    /// A number that is the same for two handles exactly when they stand for the same node.
    /// It is how a cycle is recognised. A pointer's is made of its target's address and size.
    fn identity(&self) -> u128;
}

macro_rules! handles {
    (pointers: $($pointer:ty),*; indices: $($index:ty),*) => {
        $(impl<N: ?Sized> NodeHandle for $pointer {
            fn identity(&self) -> u128 {
                // A slice and its first part have one address, and so have a struct and its first field.
                (size_of_val::<N>(&**self) as u128) << 64 | std::ptr::from_ref::<N>(&**self).addr() as u128
            }
        })*
        $(impl NodeHandle for $index {
            fn identity(&self) -> u128 {
                *self as u128
            }
        })*
    };
}
handles!(pointers: &N, Rc<N>, Arc<N>; indices: u16, u32, u64, usize, i32, i64);

impl<T: Pod> Tree<T> {
    /// Flattens trees of your own node type, given their roots and how to read a node's children, name and
    /// value. Also returns your nodes in preorder: `nodes[i]` is the one that result `i` belongs to.
    ///
    /// Any depth works, as nothing recurses. A node that is the child of two parents is copied below each.
    /// Fails on a cycle, and on a forest too large for 32-bit indices.
    ///
    /// ```
    /// use warpline::Tree;
    ///
    /// struct Part {
    ///     name: String,
    ///     mass: f32,
    ///     parts: Vec<Part>,
    /// }
    /// let wheel = Part { name: "wheel".into(), mass: 1.5, parts: vec![] };
    /// let bike = Part { name: "bike".into(), mass: 6.0, parts: vec![wheel] };
    ///
    /// let (tree, parts) = Tree::from_nodes([&bike], |p| &p.parts, |p| &p.name, |p| p.mass)?;
    /// assert_eq!(tree.values(), [6.0, 1.5]);
    /// assert_eq!(parts[1].name, "wheel");
    ///
    /// // In an arena, the handles are indices.
    /// let arena = [("leaf", vec![]), ("top", vec![0usize])];
    /// let (tree, slots) = Tree::from_nodes([1], |&i| arena[i].1.clone(), |&i| arena[i].0, |_| 1.0)?;
    /// assert_eq!((tree.name(0), slots), ("top", vec![1, 0]));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn from_nodes<N, C, S>(
        roots: impl IntoIterator<Item = N>,
        mut children: impl FnMut(&N) -> C,
        mut name: impl FnMut(&N) -> S,
        mut value: impl FnMut(&N) -> T,
    ) -> Result<(Self, Vec<N>)>
    where
        N: NodeHandle,
        C: IntoIterator<Item = N>,
        S: AsRef<str>,
    {
        let mut builder = TreeBuilder::new();
        let mut nodes: Vec<N> = Vec::new();
        // From a root down to the current node: each one's number, and its children that are still to come.
        let mut path: Vec<(u32, C::IntoIter)> = Vec::new();
        let mut roots = roots.into_iter();
        loop {
            let (parent, next) = match path.last_mut() {
                Some((parent, siblings)) => (*parent, siblings.next()),
                None => (NO_NODE, roots.next()),
            };
            let Some(node) = next else {
                match path.pop() {
                    Some(_) => continue,
                    None => return Ok((builder.build()?, nodes)),
                }
            };
            // A cycle makes the path periodic, so one ancestor per power of two is enough to meet it (Brent).
            if let Some(power) = path.len().checked_ilog2() {
                let ancestor = path[(1 << power) - 1].0 as usize;
                ensure!(
                    nodes[ancestor].identity() != node.identity(),
                    "the children form a cycle: node {ancestor} ({:?}) is its own descendant",
                    builder.name(ancestor)
                );
            }
            let number = builder.push(parent, name(&node).as_ref(), value(&node))?;
            path.push((number, children(&node).into_iter()));
            nodes.push(node);
        }
    }
}
