//! Batches of questions about a forest's nodes.

use bytemuck::Pod;
use warpline_device::internal::tree_layout::{Section, lowest_common_ancestor};

use super::{cpu, plan};
use crate::data::NO_NODE;
use crate::error::{Result, ensure};
use crate::resident::{DeviceTree, Structure};
use crate::runtime::{Buffer, Device, View, ViewMut};

impl Device {
    /// For each pair, 1 if `nodes[i]` is in the subtree of `ancestors[i]`, else 0. A node is its own ancestor.
    ///
    /// A node that is not in the tree is an error at the next download or wait.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, NO_NODE], &[0.0; 5])?)?;
    /// let (ancestors, nodes) = (device.upload(&[0, 2, 2])?, device.upload(&[3, 3, 2])?);
    /// assert_eq!(device.is_ancestor(&tree, &ancestors, &nodes)?.download()?, [1, 0, 1]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn is_ancestor<'a, T: Pod>(
        &self,
        tree: &DeviceTree<T>,
        ancestors: impl Into<View<'a, u32>>,
        nodes: impl Into<View<'a, u32>>,
    ) -> Result<Buffer<u8>> {
        let ancestors = ancestors.into();
        let mut answers = self.uninit(ancestors.len())?;
        self.is_ancestor_into(tree, ancestors, nodes.into(), &mut answers).map(|()| answers)
    }

    /// [`is_ancestor`](Self::is_ancestor) into an element for each pair.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, NO_NODE], &[0.0; 5])?)?;
    /// let (ancestors, nodes) = (device.upload(&[0, 2, 2])?, device.upload(&[3, 3, 2])?);
    /// let mut results = device.zeros(3)?;
    /// device.is_ancestor_into(&tree, &ancestors, &nodes, &mut results)?;
    /// assert_eq!(results.download()?, [1, 0, 1]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn is_ancestor_into<'a, T: Pod>(
        &self,
        tree: &DeviceTree<T>,
        ancestors: impl Into<View<'a, u32>>,
        nodes: impl Into<View<'a, u32>>,
        answers: impl Into<ViewMut<'a, u8>>,
    ) -> Result<()> {
        let (tree, pairs, answers) =
            (tree.structure(self)?, [ancestors.into(), nodes.into()], answers.into());
        check_pairs(self, pairs, answers.view())?;
        if !self.is_cpu() {
            return plan::is_ancestor(tree, pairs, answers);
        }
        let ends = tree.section(Section::Ends).host();
        answer_on_cpu(tree, pairs, answers, 0, |ancestor, node| {
            (ancestor..ends[ancestor as usize]).contains(&node).into()
        });
        Ok(())
    }

    /// For each pair, the deepest node whose subtree holds both `a[i]` and `b[i]`, or [`NO_NODE`] if they are
    /// in different trees. A pair takes O(log depth) steps.
    ///
    /// A node that is not in the tree is an error at the next download or wait.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, NO_NODE], &[0.0; 5])?)?;
    /// let (a, b) = (device.upload(&[2, 0, 2])?, device.upload(&[3, 3, 4])?);
    /// assert_eq!(device.lowest_common_ancestors(&tree, &a, &b)?.download()?, [1, 0, NO_NODE]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn lowest_common_ancestors<'a, T: Pod>(
        &self,
        tree: &DeviceTree<T>,
        a: impl Into<View<'a, u32>>,
        b: impl Into<View<'a, u32>>,
    ) -> Result<Buffer<u32>> {
        let a = a.into();
        let mut answers = self.uninit(a.len())?;
        self.lowest_common_ancestors_into(tree, a, b.into(), &mut answers).map(|()| answers)
    }

    /// [`lowest_common_ancestors`](Self::lowest_common_ancestors) into an element for each pair.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 1, 1, NO_NODE], &[0.0; 5])?)?;
    /// let (a, b) = (device.upload(&[2, 0, 2])?, device.upload(&[3, 3, 4])?);
    /// let mut results = device.zeros(3)?;
    /// device.lowest_common_ancestors_into(&tree, &a, &b, &mut results)?;
    /// assert_eq!(results.download()?, [1, 0, NO_NODE]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn lowest_common_ancestors_into<'a, T: Pod>(
        &self,
        tree: &DeviceTree<T>,
        a: impl Into<View<'a, u32>>,
        b: impl Into<View<'a, u32>>,
        answers: impl Into<ViewMut<'a, u32>>,
    ) -> Result<()> {
        let (tree, pairs, answers) = (tree.structure(self)?, [a.into(), b.into()], answers.into());
        check_pairs(self, pairs, answers.view())?;
        if !self.is_cpu() {
            return plan::common_ancestors(tree, pairs, answers);
        }
        let (parents, jumps) = (tree.section(Section::Parents).host(), tree.section(Section::Jumps).host());
        answer_on_cpu(tree, pairs, answers, NO_NODE, |a, b| {
            lowest_common_ancestor(a, b, |node| parents[node as usize], |node| jumps[node as usize])
        });
        Ok(())
    }

    /// For each name, the first node in preorder that has exactly that name, or [`NO_NODE`].
    ///
    /// The names go to the device in one transfer. The whole batch takes one pass over the tree, so ask for
    /// many names at once.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_named_parents(&[NO_NODE, 0, 0], &["top", "twin", "twin"], &[0.0; 3])?)?;
    /// assert_eq!(device.find_nodes(&tree, &["twin", "top", "ghost"])?.download()?, [1, 0, NO_NODE]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn find_nodes<T: Pod>(&self, tree: &DeviceTree<T>, names: &[impl AsRef<str>]) -> Result<Buffer<u32>> {
        let mut found = self.uninit(names.len())?;
        self.find_nodes_into(tree, names, &mut found).map(|()| found)
    }

    /// [`find_nodes`](Self::find_nodes) into an element for each name.
    ///
    /// ```
    /// # use warpline::{Device, NO_NODE, Tree};
    /// let device = Device::best()?;
    /// let tree = device.upload(Tree::from_named_parents(&[NO_NODE, 0, 0], &["top", "twin", "twin"], &[0.0; 3])?)?;
    /// let mut results = device.zeros(3)?;
    /// device.find_nodes_into(&tree, &["twin", "top", "ghost"], &mut results)?;
    /// assert_eq!(results.download()?, [1, 0, NO_NODE]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn find_nodes_into<'a, T: Pod>(
        &self,
        tree: &DeviceTree<T>,
        names: &[impl AsRef<str>],
        found: impl Into<ViewMut<'a, u32>>,
    ) -> Result<()> {
        let (tree, found) = (tree.structure(self)?, found.into());
        self.check_owns(found.device(), "the destination")?;
        ensure!(
            found.len() == names.len(),
            "there are {} names, but the destination has {} elements",
            names.len(),
            found.len()
        );
        let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
        if !self.is_cpu() {
            return plan::find_names(tree, &names, found);
        }
        cpu::find_names(tree.section(Section::NameStarts).host(), tree.names().host(), &names, found.host());
        Ok(())
    }
}

pub(super) fn check_pairs<A: Pod>(device: &Device, [a, b]: [View<u32>; 2], answers: View<A>) -> Result<()> {
    ensure!(a.len() == b.len(), "cannot pair {} nodes with {}", a.len(), b.len());
    ensure!(
        a.len() == answers.len(),
        "there are {} pairs, but the destination has {} elements",
        a.len(),
        answers.len()
    );
    device.check_owns(a.device(), "the first array of nodes")?;
    device.check_owns(b.device(), "the second array of nodes")?;
    device.check_owns(answers.device(), "the destination")
}

pub(super) fn answer_on_cpu<A: Pod + Send + Sync>(
    tree: Structure,
    pairs: [View<u32>; 2],
    answers: ViewMut<A>,
    refusal: A,
    answer: impl Fn(u32, u32) -> A + Sync,
) {
    if let Some(pair) = cpu::answer_pairs(tree.len(), pairs.map(View::host), answers.host(), refusal, answer)
    {
        tree.device().defer_fault(plan::BAD_PAIR, pair);
    }
}
