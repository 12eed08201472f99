//! Folds over subtrees and along paths, with any operator.

use bytemuck::Pod;
use warpline_device::TreeReduction;
use warpline_device::internal::tree_layout::Section::{Ends, Parents};

use super::{cpu, plan};
use crate::error::Result;
use crate::resident::{DeviceTree, Structure};
use crate::runtime::{Buffer, Device, View, ViewMut};

impl Device {
    /// For each node, the reduction of the `values` in its subtree, in preorder: its own comes first.
    ///
    /// `values` has an element for each node in preorder: [`tree.values()`](DeviceTree::values), or any others.
    /// The operator is [`Sum`](crate::Sum), [`Min`](crate::Min), [`Max`](crate::Max), or one of your own from
    /// [`tree_kernels!`](warpline_device::tree_kernels), which need not commute. Float results repeat bit for bit on
    /// one device.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Sum, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, 0], &[50u8, 30, 100, 200, 40])?)?;
    /// assert_eq!(device.reduce_subtrees(&tree, tree.values(), Sum)?.download()?, [420, 330, 100, 200, 40]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn reduce_subtrees<'a, T: Pod, V: Pod + Sync, O: TreeReduction<V>>(
        &self,
        tree: &DeviceTree<T>,
        values: impl Into<View<'a, V>>,
        operator: O,
    ) -> Result<Buffer<O::Output>> {
        let mut results = self.uninit(tree.len())?;
        self.reduce_subtrees_into(tree, values.into(), operator, &mut results).map(|()| results)
    }

    /// [`reduce_subtrees`](Self::reduce_subtrees) into an element for each node.
    ///
    /// ```
    /// # use warpline::{Device, Min, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, 0], &[5, 3, -1, 2, 4])?)?;
    /// let mut results = device.zeros(tree.len())?;
    /// device.reduce_subtrees_into(&tree, tree.values(), Min, &mut results)?;
    /// assert_eq!(results.download()?, [-1, -1, -1, 2, 4]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn reduce_subtrees_into<'a, T: Pod, V: Pod + Sync, O: TreeReduction<V>>(
        &self,
        tree: &DeviceTree<T>,
        values: impl Into<View<'a, V>>,
        operator: O,
        results: impl Into<ViewMut<'a, O::Output>>,
    ) -> Result<()> {
        subtrees(operator, tree.structure(self)?, values.into(), results.into())
    }

    /// For each node, the reduction of the `values` from its root down to itself, in that order and with both ends.
    ///
    /// The values and the operator are as for [`reduce_subtrees`](Self::reduce_subtrees). Unlike
    /// [`root_distances`](Self::root_distances), this counts the root's own value.
    ///
    /// ```
    /// # use warpline::{Device, Min, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let pipes = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, 0], &[5, 3, 1, 8, 9])?)?;
    /// assert_eq!(device.reduce_root_paths(&pipes, pipes.values(), Min)?.download()?, [5, 3, 1, 3, 5]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn reduce_root_paths<'a, T: Pod, V: Pod + Sync, O: TreeReduction<V>>(
        &self,
        tree: &DeviceTree<T>,
        values: impl Into<View<'a, V>>,
        operator: O,
    ) -> Result<Buffer<O::Output>> {
        let mut results = self.uninit(tree.len())?;
        self.reduce_root_paths_into(tree, values.into(), operator, &mut results).map(|()| results)
    }

    /// [`reduce_root_paths`](Self::reduce_root_paths) into an element for each node.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Sum, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, 0], &[5.0, 3.0, 1.0, 2.0, 4.0])?)?;
    /// let mut results = device.zeros(tree.len())?;
    /// device.reduce_root_paths_into(&tree, tree.values(), Sum, &mut results)?;
    /// assert_eq!(results.download()?, [5.0, 8.0, 9.0, 10.0, 9.0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn reduce_root_paths_into<'a, T: Pod, V: Pod + Sync, O: TreeReduction<V>>(
        &self,
        tree: &DeviceTree<T>,
        values: impl Into<View<'a, V>>,
        operator: O,
        results: impl Into<ViewMut<'a, O::Output>>,
    ) -> Result<()> {
        paths(operator, tree.structure(self)?, values.into(), false, results.into())
    }
}

fn check<V: Pod, R: Pod>(tree: Structure, values: View<V>, results: View<R>) -> Result<()> {
    tree.check_per_node(values, "the array of values")?;
    tree.check_per_node(results, "the destination")
}

pub(super) fn subtrees<V: Pod + Sync, O: TreeReduction<V>>(
    operator: O,
    tree: Structure,
    values: View<V>,
    results: ViewMut<O::Output>,
) -> Result<()> {
    check(tree, values, results.view())?;
    if !tree.device().is_cpu() {
        return plan::fold_subtrees(&operator.__subtrees_kernel(), tree, values.bytes(), results.bytes());
    }
    let (parents, ends) = (tree.section(Parents).host(), tree.section(Ends).host());
    cpu::fold_subtrees(operator.__for_cpu(), parents, ends, values.host(), results.host());
    Ok(())
}

/// With `zero_roots`, a root's value counts as zero.
pub(super) fn paths<V: Pod + Sync, O: TreeReduction<V>>(
    operator: O,
    tree: Structure,
    values: View<V>,
    zero_roots: bool,
    results: ViewMut<O::Output>,
) -> Result<()> {
    check(tree, values, results.view())?;
    if !tree.device().is_cpu() {
        return plan::fold_paths(
            &operator.__paths_kernel(),
            tree,
            values.bytes(),
            zero_roots,
            results.bytes(),
        );
    }
    let parents = tree.section(Parents).host();
    cpu::fold_paths(operator.__for_cpu(), parents, values.host(), zero_roots, results.host());
    Ok(())
}
