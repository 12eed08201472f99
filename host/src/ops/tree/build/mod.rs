//! Building a forest from a parent array that is on a device.

mod plan;

use bytemuck::Pod;
use warpline_device::internal::tree_layout::Layout;
use warpline_device::kernels::tree::build::MAX_TOUR_NODES;

use crate::data::Tree;
use crate::error::{Result, ensure};
use crate::resident::DeviceTree;
use crate::runtime::View;

impl<T: Pod> DeviceTree<T> {
    /// Builds a forest without names from each node's parent and value, in any order, on the device that holds
    /// them. It equals what [`Tree::from_parents`] gives, and fails with the same errors.
    ///
    /// The number of launches grows with the logarithm of the size, whatever the depth. The call waits once, for a
    /// word that tells whether every node reaches a root. Scratch memory is about 50 bytes a node. A forest of
    /// about 2^31 nodes or more is built on the host.
    ///
    /// ```
    /// use warpline::{Device, DeviceTree, NO_NODE};
    ///
    /// let device = Device::best()?;
    /// let (parents, values) = (device.upload(&[2, NO_NODE, 1])?, device.upload(&[0.5, 1.0, 2.0])?);
    /// let tree = DeviceTree::from_parents(&parents, &values)?;
    /// assert_eq!(device.subtree_sums(&tree, tree.values())?.download()?, [3.5, 2.5, 0.5]);
    /// assert_eq!(tree.input_indices().download()?, [1, 2, 0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn from_parents<'a>(
        parents: impl Into<View<'a, u32>>,
        values: impl Into<View<'a, T>>,
    ) -> Result<Self> {
        let (parents, values) = (parents.into(), values.into());
        let (device, len) = (parents.device(), parents.len());
        device.check_owns(values.device(), "the array of values")?;
        ensure!(values.len() == len, "{} values were given for {len} nodes", values.len());
        if device.is_cpu() {
            return device.upload(Tree::from_parents(parents.host(), values.host())?);
        }
        if (1..=MAX_TOUR_NODES).contains(&len) {
            let layout = Layout::new(len as u32, size_of::<T>() as u32, 0);
            if let Some(block) = plan::build(layout, parents, values.bytes())? {
                return Ok(Self::from_block(block, layout));
            }
        }
        // What the kernels refuse comes here too, for the host to name the cycle or the unknown parent.
        device.upload(Tree::from_parents(&parents.download()?, &values.download()?)?)
    }
}
