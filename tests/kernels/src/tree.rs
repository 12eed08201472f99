//! Kernels that read a tree.

use warpline_device::{NO_NODE, SliceMut, TreeRef, kernel, thread};

kernel! {
    /// Writes all that a kernel can learn about each node, a thread each.
    pub fn describe(tree: TreeRef<f64>, descriptions: SliceMut<[u32; 10]>) {
        let index = thread::index_1d();
        if index >= tree.len() {
            return;
        }
        let (node, last) = (index as u32, tree.len() as u32 - 1);
        let digest = |digest: u32, item: u32| digest.wrapping_mul(31).wrapping_add(item);
        let bits = tree.value(node).to_bits();
        descriptions.write(index, [
            bits as u32,
            (bits >> 32) as u32,
            tree.parent(node).unwrap_or(NO_NODE),
            tree.subtree(node).end,
            tree.input_index(node),
            tree.children(node).iter().fold(0, digest),
            tree.name(node).iter().map(u32::from).fold(0, digest),
            tree.roots().get(index).unwrap_or(NO_NODE),
            tree.is_ancestor(node, last).into(),
            tree.lowest_common_ancestor(node, last).unwrap_or(NO_NODE),
        ]);
    }

    /// Reads the fourth child of the first node, whether or not it has one.
    pub fn fourth_child(tree: TreeRef<f64>, child: SliceMut<u32>) {
        child.write(0, tree.children(0).read(3));
    }
}
