//! Figures that depend on a value for each node.

use bytemuck::Pod;
use warpline_device::internal::tree_layout::Section::{Jumps, Parents};
use warpline_device::kernels::tree::jumps;
use warpline_device::operator::{Max, Min, Number, Operator, Sum};

use super::queries::answer_on_cpu;
use super::{folds, plan};
use crate::error::Result;
use crate::resident::{DeviceTree, Structure};
use crate::runtime::{Buffer, Device, View, ViewMut};

/// `f32`, `f64`, `i64` or `u64`: what can be added and compared over a tree, with results of the same type.
///
/// [`Device::reduce_subtrees`] and [`Device::reduce_root_paths`] take other types too.
#[expect(private_bounds, reason = "seals the trait and hides its methods")]
pub trait TreeValue: Pod + Send + Sync + Compute {}

pub(super) trait Compute: Sized {
    fn compute(figure: Figure, tree: Structure, values: View<Self>, results: ViewMut<Self>) -> Result<()>;

    fn between(
        tree: Structure,
        values: View<Self>,
        pairs: [View<u32>; 2],
        answers: ViewMut<Self>,
    ) -> Result<()>;
}

#[derive(Clone, Copy)]
pub(super) enum Figure {
    Distance,
    Sum,
    Min,
    Max,
}

macro_rules! tree_values {
    ($($value:ty, added as $added:ty: $jump_sums:ident $between:ident;)*) => {$(
        impl TreeValue for $value {}

        impl Compute for $value {
            fn compute(figure: Figure, tree: Structure, values: View<Self>, results: ViewMut<Self>) -> Result<()> {
                match figure {
                    Figure::Distance => folds::paths::<$added, _>(Sum, tree, values.cast()?, true, results.cast()?),
                    Figure::Sum => folds::subtrees::<$added, _>(Sum, tree, values.cast()?, results.cast()?),
                    Figure::Min => folds::subtrees(Min, tree, values, results),
                    Figure::Max => folds::subtrees(Max, tree, values, results),
                }
            }

            fn between(tree: Structure, values: View<Self>, pairs: [View<u32>; 2], answers: ViewMut<Self>) -> Result<()> {
                let kernels = plan::DistanceKernels { sums: jumps::$jump_sums(), between: jumps::$between() };
                let apart = bytemuck::cast(Operator::<Self>::identity(Min));
                distances::<$added>(kernels, tree, values.cast()?, pairs, apart, answers.cast()?)
            }
        }
    )*};
}

tree_values! {
    f32, added as f32: jump_sums_f32 between_f32;
    f64, added as f64: jump_sums_f64 between_f64;
    i64, added as u64: jump_sums_u64 between_u64;
    u64, added as u64: jump_sums_u64 between_u64;
}

impl Device {
    /// For each node, the sum of the `values` from below its root down to itself. A root gets 0.
    ///
    /// `values` has an element for each node in preorder: [`tree.values()`](DeviceTree::values), or any others.
    /// A sum is made of its own terms alone, so a huge value or a NaN reaches only the nodes below it. Float
    /// sums repeat bit for bit on one device, and integer sums wrap.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, 0], &[5.0, 3.0, 1.0, 2.0, 4.0])?)?;
    /// assert_eq!(device.root_distances(&tree, tree.values())?.download()?, [0.0, 3.0, 4.0, 5.0, 4.0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn root_distances<'a, T: Pod, V: TreeValue>(
        &self,
        tree: &DeviceTree<T>,
        values: impl Into<View<'a, V>>,
    ) -> Result<Buffer<V>> {
        let mut results = self.uninit(tree.len())?;
        self.root_distances_into(tree, values.into(), &mut results).map(|()| results)
    }

    /// [`root_distances`](Self::root_distances) into an element for each node.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, 0], &[5.0, 3.0, 1.0, 2.0, 4.0])?)?;
    /// let mut results = device.zeros(tree.len())?;
    /// device.root_distances_into(&tree, tree.values(), &mut results)?;
    /// assert_eq!(results.download()?, [0.0, 3.0, 4.0, 5.0, 4.0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn root_distances_into<'a, T: Pod, V: TreeValue>(
        &self,
        tree: &DeviceTree<T>,
        values: impl Into<View<'a, V>>,
        results: impl Into<ViewMut<'a, V>>,
    ) -> Result<()> {
        V::compute(Figure::Distance, tree.structure(self)?, values.into(), results.into())
    }

    /// For each node, the sum of the `values` in its subtree, its own included.
    ///
    /// `values` has an element for each node in preorder: [`tree.values()`](DeviceTree::values), or any others.
    /// A sum is made of its own terms alone, so a huge value or a NaN reaches only the nodes above it. Float
    /// sums repeat bit for bit on one device, and integer sums wrap.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, 0], &[5.0, 3.0, 1.0, 2.0, 4.0])?)?;
    /// assert_eq!(device.subtree_sums(&tree, tree.values())?.download()?, [15.0, 6.0, 1.0, 2.0, 4.0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn subtree_sums<'a, T: Pod, V: TreeValue>(
        &self,
        tree: &DeviceTree<T>,
        values: impl Into<View<'a, V>>,
    ) -> Result<Buffer<V>> {
        let mut results = self.uninit(tree.len())?;
        self.subtree_sums_into(tree, values.into(), &mut results).map(|()| results)
    }

    /// [`subtree_sums`](Self::subtree_sums) into an element for each node.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, 0], &[5.0, 3.0, 1.0, 2.0, 4.0])?)?;
    /// let mut results = device.zeros(tree.len())?;
    /// device.subtree_sums_into(&tree, tree.values(), &mut results)?;
    /// assert_eq!(results.download()?, [15.0, 6.0, 1.0, 2.0, 4.0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn subtree_sums_into<'a, T: Pod, V: TreeValue>(
        &self,
        tree: &DeviceTree<T>,
        values: impl Into<View<'a, V>>,
        results: impl Into<ViewMut<'a, V>>,
    ) -> Result<()> {
        V::compute(Figure::Sum, tree.structure(self)?, values.into(), results.into())
    }

    /// For each node, the least of the `values` in its subtree, or NaN if there is one.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, 0], &[5.0, 3.0, 1.0, 2.0, 4.0])?)?;
    /// assert_eq!(device.subtree_minima(&tree, tree.values())?.download()?, [1.0, 1.0, 1.0, 2.0, 4.0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn subtree_minima<'a, T: Pod, V: TreeValue>(
        &self,
        tree: &DeviceTree<T>,
        values: impl Into<View<'a, V>>,
    ) -> Result<Buffer<V>> {
        let mut results = self.uninit(tree.len())?;
        self.subtree_minima_into(tree, values.into(), &mut results).map(|()| results)
    }

    /// [`subtree_minima`](Self::subtree_minima) into an element for each node.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, 0], &[5.0, 3.0, 1.0, 2.0, 4.0])?)?;
    /// let mut results = device.zeros(tree.len())?;
    /// device.subtree_minima_into(&tree, tree.values(), &mut results)?;
    /// assert_eq!(results.download()?, [1.0, 1.0, 1.0, 2.0, 4.0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn subtree_minima_into<'a, T: Pod, V: TreeValue>(
        &self,
        tree: &DeviceTree<T>,
        values: impl Into<View<'a, V>>,
        results: impl Into<ViewMut<'a, V>>,
    ) -> Result<()> {
        V::compute(Figure::Min, tree.structure(self)?, values.into(), results.into())
    }

    /// For each node, the greatest of the `values` in its subtree, or NaN if there is one.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, 0], &[5.0, 3.0, 1.0, 2.0, 4.0])?)?;
    /// assert_eq!(device.subtree_maxima(&tree, tree.values())?.download()?, [5.0, 3.0, 1.0, 2.0, 4.0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn subtree_maxima<'a, T: Pod, V: TreeValue>(
        &self,
        tree: &DeviceTree<T>,
        values: impl Into<View<'a, V>>,
    ) -> Result<Buffer<V>> {
        let mut results = self.uninit(tree.len())?;
        self.subtree_maxima_into(tree, values.into(), &mut results).map(|()| results)
    }

    /// [`subtree_maxima`](Self::subtree_maxima) into an element for each node.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, 0], &[5.0, 3.0, 1.0, 2.0, 4.0])?)?;
    /// let mut results = device.zeros(tree.len())?;
    /// device.subtree_maxima_into(&tree, tree.values(), &mut results)?;
    /// assert_eq!(results.download()?, [5.0, 3.0, 1.0, 2.0, 4.0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn subtree_maxima_into<'a, T: Pod, V: TreeValue>(
        &self,
        tree: &DeviceTree<T>,
        values: impl Into<View<'a, V>>,
        results: impl Into<ViewMut<'a, V>>,
    ) -> Result<()> {
        V::compute(Figure::Max, tree.structure(self)?, values.into(), results.into())
    }
}

/// Nodes in different trees get `apart`.
fn distances<V: Number>(
    kernels: plan::DistanceKernels<V>,
    tree: Structure,
    values: View<V>,
    pairs: [View<u32>; 2],
    apart: V,
    answers: ViewMut<V>,
) -> Result<()> {
    if !tree.device().is_cpu() {
        return plan::distances(kernels, tree, values, pairs, apart, answers);
    }
    let (parents, far, values) = (tree.section(Parents).host(), tree.section(Jumps).host(), values.host());
    let (parent, jump) = (|node: u32| parents[node as usize], |node: u32| far[node as usize]);
    let mut scratch = tree.device().scratch::<V>(tree.len())?;
    let sums = scratch.view_mut().host();
    // In preorder, a node's ancestors have their sums before it needs them.
    for (node, &value) in (0..).zip(values) {
        sums[node as usize] = jumps::jump_sum(parent(node), jump, node, value, |above| sums[above as usize]);
    }
    let (value, sum) = (|node: u32| values[node as usize], |node: u32| sums[node as usize]);
    answer_on_cpu(tree, pairs, answers, apart, |a, b| {
        jumps::distance([a, b], parent, jump, value, sum).unwrap_or(apart)
    });
    Ok(())
}
