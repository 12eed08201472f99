//! A forest's block on a device.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;
use warpline_device::internal::tree_layout::{Layout, Section};

use super::upload::Upload;
use crate::data::Tree;
use crate::error::{Result, ensure};
use crate::runtime::{Buffer, Device, Sealed, View, ViewMut};

/// A [`Tree`] on a device, from [`Device::upload`], which moves it in one transfer, or built there by
/// [`from_parents`](Self::from_parents).
///
/// Its shape and names are fixed until the next [`upload`](Self::upload); its values can change in place.
/// Results per node are in preorder. To a kernel of your own, `&tree` is a [`warpline_device::TreeRef`].
///
/// ```
/// use warpline::{Device, NO_NODE, Tree};
///
/// let device = Device::best()?;
/// let mut tree = device.upload(&Tree::from_parents(&[NO_NODE, 0, 0], &[1.0, 2.0, 3.0])?)?;
/// assert_eq!(device.subtree_sums(&tree, tree.values())?.download()?, [6.0, 2.0, 3.0]);
///
/// tree.values_mut().slice(2..)?.upload(&[30.0])?;
/// assert_eq!(device.subtree_sums(&tree, tree.values())?.download()?, [33.0, 2.0, 30.0]);
/// assert_eq!(tree.download()?.values(), [1.0, 2.0, 30.0]);
/// # Ok::<(), warpline::Error>(())
/// ```
pub struct DeviceTree<T> {
    /// The block, and any room to grow.
    memory: Buffer<u128>,
    layout: Layout,
    /// Whether a transfer into the block failed part of the way. Kernels trust its indices, so none may get it.
    torn: bool,
    values: PhantomData<T>,
}

impl<T: Pod> Upload for &Tree<T> {
    type Output = DeviceTree<T>;

    fn upload_to(self, device: &Device, _: Sealed) -> Result<DeviceTree<T>> {
        let memory = device.buffer_from(bytemuck::cast_slice(self.as_bytes()))?;
        Ok(DeviceTree { memory, layout: self.layout(), torn: false, values: PhantomData })
    }
}

impl<T: Pod> Upload for Tree<T> {
    type Output = DeviceTree<T>;

    fn upload_to(self, device: &Device, _: Sealed) -> Result<DeviceTree<T>> {
        let layout = self.layout();
        Ok(DeviceTree { memory: device.adopt(self.into_block())?, layout, torn: false, values: PhantomData })
    }
}

const IN_BLOCK: &str = "a block holds its parts, aligned";

impl<T: Pod> DeviceTree<T> {
    /// A tree from a complete block with this layout.
    pub(crate) fn from_block(memory: Buffer<u128>, layout: Layout) -> Self {
        Self { memory, layout, torn: false, values: PhantomData }
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.layout.nodes()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The device that holds the tree.
    pub fn device(&self) -> &Device {
        self.memory.device()
    }

    /// The value of every node, to read.
    pub fn values(&self) -> View<'_, T> {
        self.memory.view().bytes().slice(self.layout.values()).and_then(View::cast).expect(IN_BLOCK)
    }

    /// The value of every node, to write.
    pub fn values_mut(&mut self) -> ViewMut<'_, T> {
        self.memory.view_mut().bytes().slice(self.layout.values()).and_then(ViewMut::cast).expect(IN_BLOCK)
    }

    /// For every node, its index in the input, as [`Tree::input_indices`] gives it.
    pub fn input_indices(&self) -> View<'_, u32> {
        Structure { block: self.memory.view().bytes(), layout: self.layout }.section(Section::InputIndices)
    }

    /// Replaces the tree with a changed or grown one, in one transfer.
    ///
    /// The allocation is reused if the tree fits. Otherwise the new one has room to grow by half, so a tree
    /// that grows bit by bit seldom allocates.
    ///
    /// Fails if memory runs out, and then the old tree stays. If the transfer fails, either the old tree
    /// stays, or operations and downloads refuse this one until an upload succeeds.
    ///
    /// ```
    /// let device = warpline::Device::best()?;
    /// let mut builder = warpline::TreeBuilder::new();
    /// let top = builder.add_root("top", 1.0)?;
    /// let mut tree = device.upload(builder.build()?)?;
    ///
    /// builder.add_child(top, "leaf", 2.0)?;
    /// tree.upload(&builder.build()?)?;
    /// assert_eq!(tree.download()?, builder.build()?);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn upload(&mut self, tree: &Tree<T>) -> Result<()> {
        self.replace(tree, |mut memory, block| memory.upload(block))
    }

    fn replace(
        &mut self,
        tree: &Tree<T>,
        transfer: impl FnOnce(ViewMut<u128>, &[u128]) -> Result<()>,
    ) -> Result<()> {
        let block: &[u128] = bytemuck::cast_slice(tree.as_bytes());
        if block.len() > self.memory.len() {
            let roomy = block.len().max(self.memory.len() + self.memory.len() / 2);
            let mut memory = self.device().uninit(roomy).or_else(|_| self.device().uninit(block.len()))?;
            transfer(memory.slice_mut(..block.len())?, block)?;
            self.memory = memory;
        } else {
            self.torn = true;
            transfer(self.memory.slice_mut(..block.len())?, block)?;
        }
        (self.layout, self.torn) = (tree.layout(), false);
        Ok(())
    }

    /// Waits for queued work, and copies the tree to the host in one transfer.
    pub fn download(&self) -> Result<Tree<T>> {
        Ok(Tree::from_block(self.structure(self.device())?.block.cast()?.download()?, self.layout))
    }

    /// The tree for an operation of `device`, which must hold it.
    pub(crate) fn structure(&self, device: &Device) -> Result<Structure<'_>> {
        device.check_owns(self.device(), "the tree")?;
        ensure!(!self.torn, "the last upload of the tree failed; upload it again");
        Ok(Structure { block: self.memory.view().bytes().slice(..self.layout.bytes())?, layout: self.layout })
    }
}

impl<T: Pod> fmt::Debug for DeviceTree<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "DeviceTree<{}>({} nodes on {})", std::any::type_name::<T>(), self.len(), self.device())
    }
}

/// A borrowed [`DeviceTree`] with values of any type.
#[derive(Clone, Copy)]
pub(crate) struct Structure<'a> {
    pub(crate) block: View<'a, u8>,
    pub(crate) layout: Layout,
}

impl<'a> Structure<'a> {
    pub(crate) fn len(self) -> usize {
        self.layout.nodes()
    }

    pub(crate) fn device(self) -> &'a Device {
        self.block.device()
    }

    pub(crate) fn section(self, section: Section) -> View<'a, u32> {
        self.block.cast().and_then(|words| words.slice(self.layout.section(section))).expect(IN_BLOCK)
    }

    pub(crate) fn marks(self) -> View<'a, u16> {
        self.block.slice(self.layout.marks()).and_then(View::cast).expect(IN_BLOCK)
    }

    pub(crate) fn names(self) -> View<'a, u8> {
        self.block.slice(self.layout.names()).expect(IN_BLOCK)
    }

    /// Fails unless `view`, which holds `what`, is on the tree's device and has an element for each node.
    pub(crate) fn check_per_node<T: Pod>(self, view: View<T>, what: &str) -> Result<()> {
        ensure!(
            view.len() == self.len(),
            "the tree has {} nodes, but {what} has {} elements",
            self.len(),
            view.len()
        );
        self.device().check_owns(view.device(), what)
    }
}

#[cfg(test)]
mod tests {
    use crate::{Device, Error, NO_NODE, Result, Tree, ViewMut};

    fn chain(len: u32) -> Result<Tree<u64>> {
        let parents: Vec<u32> = (0..len).map(|node| node.checked_sub(1).unwrap_or(NO_NODE)).collect();
        Tree::from_parents(&parents, &vec![1; len as usize])
    }

    fn broken_transfer(memory: ViewMut<u128>, _: &[u128]) -> Result<()> {
        memory.host().fill(u128::MAX);
        Err(Error::invalid("the transfer broke"))
    }

    #[test]
    fn a_failed_transfer_leaves_the_old_tree_or_a_refusal() -> Result<()> {
        let device = Device::emulator();
        let mut tree = device.upload(chain(20)?)?;
        assert!(tree.replace(&chain(500)?, broken_transfer).is_err());
        assert_eq!(tree.download()?, chain(20)?);

        assert!(tree.replace(&chain(3)?, broken_transfer).is_err());
        for refusal in [tree.download().unwrap_err(), device.subtree_sizes(&tree).unwrap_err()] {
            assert!(refusal.to_string().contains("upload it again"), "{refusal}");
        }
        tree.upload(&chain(3)?)?;
        assert_eq!(device.subtree_sizes(&tree)?.download()?, [3, 2, 1]);
        Ok(())
    }
}
