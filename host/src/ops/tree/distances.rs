//! Batches of distances between nodes.

use bytemuck::Pod;

use super::TreeValue;
use super::queries::check_pairs;
use crate::error::Result;
use crate::resident::DeviceTree;
use crate::runtime::{Buffer, Device, View, ViewMut};

impl Device {
    /// For each pair, the length of the path between `a[i]` and `b[i]`, where a node's value is the length of the
    /// branch above it. Nodes in different trees get infinity, or the greatest integer.
    ///
    /// `values` has an element for each node in preorder: [`tree.values()`](DeviceTree::values), or any others.
    /// A distance is the sum of the path's own values, and no difference of root distances. So it is accurate
    /// however far the root is, and has the same bits on every device, unless it is NaN. Integer sums wrap.
    ///
    /// A call takes time for each node of the tree, and O(log depth) steps for each pair, so ask for many pairs
    /// at once. A node that is not in the tree is an error at the next download or wait.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, NO_NODE], &[0.0, 1e30, 1.0, 2.0, 0.0])?)?;
    /// let (a, b) = (device.upload(&[2, 0, 2])?, device.upload(&[3, 1, 4])?);
    /// assert_eq!(device.node_distances(&tree, tree.values(), &a, &b)?.download()?, [3.0, 1e30, f64::INFINITY]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn node_distances<'a, T: Pod, V: TreeValue>(
        &self,
        tree: &DeviceTree<T>,
        values: impl Into<View<'a, V>>,
        a: impl Into<View<'a, u32>>,
        b: impl Into<View<'a, u32>>,
    ) -> Result<Buffer<V>> {
        let a = a.into();
        let mut answers = self.uninit(a.len())?;
        self.node_distances_into(tree, values.into(), a, b.into(), &mut answers).map(|()| answers)
    }

    /// [`node_distances`](Self::node_distances) into an element for each pair.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, 0], &[5.0, 3.0, 1.0, 2.0, 4.0])?)?;
    /// let (a, b) = (device.upload(&[2, 2])?, device.upload(&[3, 4])?);
    /// let mut results = device.zeros(2)?;
    /// device.node_distances_into(&tree, tree.values(), &a, &b, &mut results)?;
    /// assert_eq!(results.download()?, [3.0, 8.0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn node_distances_into<'a, T: Pod, V: TreeValue>(
        &self,
        tree: &DeviceTree<T>,
        values: impl Into<View<'a, V>>,
        a: impl Into<View<'a, u32>>,
        b: impl Into<View<'a, u32>>,
        answers: impl Into<ViewMut<'a, V>>,
    ) -> Result<()> {
        let (tree, values) = (tree.structure(self)?, values.into());
        let (pairs, answers) = ([a.into(), b.into()], answers.into());
        tree.check_per_node(values, "the array of values")?;
        check_pairs(self, pairs, answers.view())?;
        if answers.is_empty() { Ok(()) } else { V::between(tree, values, pairs, answers) }
    }
}
