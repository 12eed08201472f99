//! Kernels with a thread for each node or pair of nodes.

use super::PTX;
use crate::mailbox::Faults;
use crate::tree::{NO_NODE, layout};
use crate::{Pod, Slice, SliceMut, thread};

family_kernel! {
    /// The number of nodes in each subtree.
    pub fn sizes(ends: Slice<u32>, sizes: SliceMut<u32>) {
        let node = thread::index_1d();
        if let Some(end) = ends.get(node) {
            sizes.write(node, end - node as u32);
        }
    }

    /// 1 where the node is in the ancestor's subtree, else 0.
    pub fn is_ancestor(ends: Slice<u32>, ancestors: Slice<u32>, nodes: Slice<u32>, answers: SliceMut<u8>, faults: Faults) {
        answer_pair(ends.len(), [ancestors, nodes], answers, 0, faults, |ancestor, node| {
            u8::from((ancestor..ends.read(ancestor as usize)).contains(&node))
        });
    }

    /// The lowest common ancestor of each pair, or `NO_NODE`.
    pub fn common_ancestors(parents: Slice<u32>, jumps: Slice<u32>, a: Slice<u32>, b: Slice<u32>, answers: SliceMut<u32>, faults: Faults) {
        answer_pair(parents.len(), [a, b], answers, NO_NODE, faults, |a, b| {
            layout::lowest_common_ancestor(a, b, |node| parents.read(node as usize), |node| jumps.read(node as usize))
        });
    }
}

/// Answers this thread's pair. One with a node that the forest lacks is reported, and gets `refusal`.
#[inline(always)]
pub(super) fn answer_pair<T: Pod>(
    nodes: usize,
    [a, b]: [Slice<u32>; 2],
    answers: SliceMut<T>,
    refusal: T,
    faults: Faults,
    answer: impl Fn(u32, u32) -> T,
) {
    let pair = thread::index_1d();
    if pair < answers.len() {
        let (a, b) = (a.read(pair), b.read(pair));
        if (a.max(b) as usize) < nodes {
            answers.write(pair, answer(a, b));
        } else {
            answers.write(pair, refusal);
            faults.report(pair);
        }
    }
}
