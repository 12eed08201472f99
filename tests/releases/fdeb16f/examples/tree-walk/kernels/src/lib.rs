//! The example's kernel.

#![no_std]

use warpline_device::{Slice, SliceMut, TreeRef, kernel, thread};

/// Whether this build can run on a GPU.
pub const HAS_PTX: bool = cfg!(warpline_ptx);

kernel! {
    /// From each node, follows the heaviest child down to a leaf. Parts whose name starts with `_` are spares,
    /// and are passed over.
    pub fn heaviest_leaf(tree: TreeRef<f32>, masses: Slice<f32>, leaves: SliceMut<u32>) {
        let start = thread::index_1d();
        if start >= tree.len() {
            return;
        }
        let mass = |node: u32| masses.read(node as usize);
        let mut node = start as u32;
        loop {
            let fitted = tree.children(node).iter().filter(|&child| tree.name(child).get(0) != Some(b'_'));
            match fitted.reduce(|best, child| if mass(child) > mass(best) { child } else { best }) {
                Some(child) => node = child,
                None => break,
            }
        }
        leaves.write(start, node);
    }
}
