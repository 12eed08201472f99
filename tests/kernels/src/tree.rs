//! Kernels that read a tree, and operators that fold one.

use warpline_device::operator::Operator;
use warpline_device::{NO_NODE, Pod, SliceMut, TreeRef, Zeroable, kernel, thread, tree_kernels};

use crate::basics::compose;
use crate::reduce::Horner;

tree_kernels!(Horner, u16 => horner_subtrees, horner_paths);

/// A state of `WORDS` words: two for a hash of the values and their nodes, in which any change of order shows, one for
/// their count, and the rest for sums. It fails on a node from its own number on, and on finishing no values.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Trace<const WORDS: usize>(pub u32);

impl<const WORDS: usize> Operator<u32> for Trace<WORDS> {
    type State = [u32; WORDS];
    type Output = [u32; 3];

    fn identity(self) -> [u32; WORDS] {
        let mut state = [0; WORDS];
        state[0] = 1;
        state
    }
    fn lift(self, value: u32, node: u64) -> [u32; WORDS] {
        assert!(node < self.0.into(), "a node past the end");
        let mut state = [value; WORDS];
        (state[0], state[1], state[2]) = (31, value ^ node as u32, 1);
        state
    }
    fn combine(self, left: [u32; WORDS], right: [u32; WORDS]) -> [u32; WORDS] {
        let mut state: [u32; WORDS] = core::array::from_fn(|word| left[word].wrapping_add(right[word]));
        [state[0], state[1]] = compose([left[0], left[1]], [right[0], right[1]]);
        state
    }
    fn finish(self, state: [u32; WORDS], origin: u64) -> [u32; 3] {
        assert!(state[2] > 0 && origin == 0, "no values, or an origin");
        [state[1], state[2], state[WORDS - 1]]
    }
}

tree_kernels!(Trace<4>, u32 => trace_4_subtrees, trace_4_paths);
tree_kernels!(Trace<5>, u32 => trace_5_subtrees, trace_5_paths);
tree_kernels!(Trace<20>, u32 => trace_20_subtrees, trace_20_paths);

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
