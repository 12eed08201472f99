//! Figures that follow from a forest's shape alone.

use bytemuck::Pod;
use warpline_device::internal::tree_layout::Section::{Ends, Parents};
use warpline_device::kernels::tree::sums::{Leaves, Steps};
use warpline_device::operator::Max;

use super::{cpu, plan};
use crate::error::Result;
use crate::resident::{DeviceTree, Structure};
use crate::runtime::{Buffer, Device, ViewMut};

impl Device {
    /// For each node, the number of steps up to its root.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, 0], &[5.0, 3.0, 1.0, 2.0, 4.0])?)?;
    /// assert_eq!(device.node_depths(&tree)?.download()?, [0, 1, 2, 2, 1]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn node_depths<T: Pod>(&self, tree: &DeviceTree<T>) -> Result<Buffer<u32>> {
        let mut results = self.uninit(tree.len())?;
        self.node_depths_into(tree, &mut results).map(|()| results)
    }

    /// [`node_depths`](Self::node_depths) into an element for each node.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, 0], &[5.0, 3.0, 1.0, 2.0, 4.0])?)?;
    /// let mut results = device.zeros(tree.len())?;
    /// device.node_depths_into(&tree, &mut results)?;
    /// assert_eq!(results.download()?, [0, 1, 2, 2, 1]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn node_depths_into<'a, T: Pod>(
        &self,
        tree: &DeviceTree<T>,
        results: impl Into<ViewMut<'a, u32>>,
    ) -> Result<()> {
        run(depths, tree.structure(self)?, results.into())
    }

    /// For each node, the number of nodes in its subtree, itself included.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, 0], &[5.0, 3.0, 1.0, 2.0, 4.0])?)?;
    /// assert_eq!(device.subtree_sizes(&tree)?.download()?, [5, 3, 1, 1, 1]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn subtree_sizes<T: Pod>(&self, tree: &DeviceTree<T>) -> Result<Buffer<u32>> {
        let mut results = self.uninit(tree.len())?;
        self.subtree_sizes_into(tree, &mut results).map(|()| results)
    }

    /// [`subtree_sizes`](Self::subtree_sizes) into an element for each node.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, 0], &[5.0, 3.0, 1.0, 2.0, 4.0])?)?;
    /// let mut results = device.zeros(tree.len())?;
    /// device.subtree_sizes_into(&tree, &mut results)?;
    /// assert_eq!(results.download()?, [5, 3, 1, 1, 1]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn subtree_sizes_into<'a, T: Pod>(
        &self,
        tree: &DeviceTree<T>,
        results: impl Into<ViewMut<'a, u32>>,
    ) -> Result<()> {
        run(sizes, tree.structure(self)?, results.into())
    }

    /// For each node, the number of leaves in its subtree. A leaf counts itself.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, 0], &[5.0, 3.0, 1.0, 2.0, 4.0])?)?;
    /// assert_eq!(device.subtree_leaves(&tree)?.download()?, [3, 2, 1, 1, 1]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn subtree_leaves<T: Pod>(&self, tree: &DeviceTree<T>) -> Result<Buffer<u32>> {
        let mut results = self.uninit(tree.len())?;
        self.subtree_leaves_into(tree, &mut results).map(|()| results)
    }

    /// [`subtree_leaves`](Self::subtree_leaves) into an element for each node.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, 0], &[5.0, 3.0, 1.0, 2.0, 4.0])?)?;
    /// let mut results = device.zeros(tree.len())?;
    /// device.subtree_leaves_into(&tree, &mut results)?;
    /// assert_eq!(results.download()?, [3, 2, 1, 1, 1]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn subtree_leaves_into<'a, T: Pod>(
        &self,
        tree: &DeviceTree<T>,
        results: impl Into<ViewMut<'a, u32>>,
    ) -> Result<()> {
        run(leaves, tree.structure(self)?, results.into())
    }

    /// For each node, the number of steps down to its deepest descendant.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, 0], &[5.0, 3.0, 1.0, 2.0, 4.0])?)?;
    /// assert_eq!(device.subtree_heights(&tree)?.download()?, [2, 1, 0, 0, 0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn subtree_heights<T: Pod>(&self, tree: &DeviceTree<T>) -> Result<Buffer<u32>> {
        let mut results = self.uninit(tree.len())?;
        self.subtree_heights_into(tree, &mut results).map(|()| results)
    }

    /// [`subtree_heights`](Self::subtree_heights) into an element for each node.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, 0], &[5.0, 3.0, 1.0, 2.0, 4.0])?)?;
    /// let mut results = device.zeros(tree.len())?;
    /// device.subtree_heights_into(&tree, &mut results)?;
    /// assert_eq!(results.download()?, [2, 1, 0, 0, 0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn subtree_heights_into<'a, T: Pod>(
        &self,
        tree: &DeviceTree<T>,
        results: impl Into<ViewMut<'a, u32>>,
    ) -> Result<()> {
        run(heights, tree.structure(self)?, results.into())
    }

    /// The most scratch memory that a figure for each of `nodes` nodes takes, with values of the type `V`.
    /// It is not part of the public API.
    #[doc(hidden)]
    pub fn tree_scratch_bytes<V: Pod>(&self, nodes: usize) -> usize {
        plan::scratch_bytes(nodes, size_of::<V>())
    }
}

fn run(
    figure: fn(Structure, ViewMut<u32>) -> Result<()>,
    tree: Structure,
    results: ViewMut<u32>,
) -> Result<()> {
    tree.check_per_node(results.view(), "the destination")?;
    figure(tree, results)
}

fn depths(tree: Structure, results: ViewMut<u32>) -> Result<()> {
    if !tree.device().is_cpu() {
        return plan::depths(tree, results);
    }
    let parents = tree.section(Parents).host();
    cpu::fold_paths(Steps, parents, parents, false, results.host());
    Ok(())
}

fn sizes(tree: Structure, results: ViewMut<u32>) -> Result<()> {
    if !tree.device().is_cpu() {
        return plan::sizes(tree, results);
    }
    let ends = tree.section(Ends).host();
    cpu::update(results.host(), |node, _| ends[node] - node as u32);
    Ok(())
}

fn leaves(tree: Structure, results: ViewMut<u32>) -> Result<()> {
    if !tree.device().is_cpu() {
        return plan::leaves(tree, results);
    }
    let (parents, ends) = (tree.section(Parents).host(), tree.section(Ends).host());
    cpu::fold_subtrees(Leaves, parents, ends, ends, results.host());
    Ok(())
}

/// The greatest depth in each subtree, less that of its top.
fn heights(tree: Structure, results: ViewMut<u32>) -> Result<()> {
    if !tree.device().is_cpu() {
        return plan::heights(tree, results);
    }
    let mut scratch = tree.device().scratch(tree.len())?;
    depths(tree, scratch.view_mut())?;
    let (parents, ends) = (tree.section(Parents).host(), tree.section(Ends).host());
    let (depths, results) = (scratch.view().host(), results.host());
    cpu::fold_subtrees(Max, parents, ends, depths, results);
    cpu::update(results, |node, deepest| deepest - depths[node]);
    Ok(())
}
