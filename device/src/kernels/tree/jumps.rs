//! Jump pointers, the sums of the values that they pass, and distances between nodes from those sums.
//!
//! A jump of rank k climbs 2^k - 1 levels. For k > 1 it is a step to the parent and two jumps of rank k - 1, so
//! a launch for each rank finds every jump, or every jump's sum. The path between two nodes is then
//! O(log depth) jumps and steps. Its length is made of the path's own values alone, and so stays accurate
//! however far the root is.

use super::PTX;
use super::queries::answer_pair;
use crate::mailbox::Faults;
use crate::operator::Number;
use crate::tree::{NO_NODE, layout};
use crate::{Slice, SliceMut, thread};

/// The ranks in one word, a byte each.
pub const RANKS_IN_WORD: usize = size_of::<u64>();

/// The rank of the jump from `depth`: that of the last term when the greatest 2^k - 1 is taken again and again.
#[inline(always)]
fn rank_at(mut depth: u32) -> u32 {
    let mut rank = 0;
    while depth > 0 {
        rank = 31 - (depth + 1).leading_zeros();
        depth -= (1 << rank) - 1;
    }
    rank
}

/// Visits the nodes of this thread's word of `ranks` that have `rank`.
#[inline(always)]
fn for_rank(nodes: usize, ranks: Slice<u64>, rank: u32, visit: impl Fn(usize)) {
    let index = thread::index_1d();
    let Some(word) = ranks.get(index) else { return };
    // Ranks are below 128, so a byte's top bit survives the subtraction only where the byte has this rank.
    const ONES: u64 = u64::MAX / 0xff;
    let mut matches = (0x80 * ONES - (word ^ (u64::from(rank) * ONES))) & (0x80 * ONES);
    while matches != 0 {
        let node = index * RANKS_IN_WORD + matches.trailing_zeros() as usize / 8;
        if node < nodes {
            visit(node);
        }
        matches &= matches - 1;
    }
}

/// The sum of the values that the jump from `node` passes, given the `sum` of each jump of a lower rank.
#[inline(always)]
pub fn jump_sum<T: Number>(
    parent: u32,
    jump: impl Fn(u32) -> u32,
    node: u32,
    value: T,
    sum: impl Fn(u32) -> T,
) -> T {
    if parent == NO_NODE || jump(node) == parent {
        value
    } else {
        value.plus(sum(parent)).plus(sum(jump(parent)))
    }
}

/// The sum of the values on the path between two nodes, without their common ancestor's, if they have one.
#[inline(always)]
pub fn distance<T: Number>(
    [a, b]: [u32; 2],
    parent: impl Fn(u32) -> u32,
    jump: impl Fn(u32) -> u32,
    value: impl Fn(u32) -> T,
    sum: impl Fn(u32) -> T,
) -> Option<T> {
    let top = layout::lowest_common_ancestor(a, b, &parent, &jump);
    if top == NO_NODE {
        return None;
    }
    let climb = |mut node: u32| {
        let mut total = T::zeroed();
        while node > top {
            let far = jump(node);
            let (term, next) = if far >= top { (sum(node), far) } else { (value(node), parent(node)) };
            (total, node) = (total.plus(term), next);
        }
        total
    };
    Some(climb(a).plus(climb(b)))
}

family_kernel! {
    /// The rank of each node's jump, with a thread for each word.
    pub fn jump_ranks(depths: Slice<u32>, ranks: SliceMut<u64>) {
        let index = thread::index_1d();
        if index < ranks.len() {
            let (mut word, mut byte) = (0, 0);
            while byte < RANKS_IN_WORD {
                let depth = depths.get(index * RANKS_IN_WORD + byte).unwrap_or(0);
                word |= u64::from(rank_at(depth)) << (8 * byte);
                byte += 1;
            }
            ranks.write(index, word);
        }
    }

    /// Finds the jumps of one rank, after those of the ranks below. A thread for each word of `ranks`.
    pub fn link_jumps(ranks: Slice<u64>, rank: u32, parents: Slice<u32>, jumps: SliceMut<u32>) {
        for_rank(parents.len(), ranks, rank, |node| {
            let jump = match rank {
                0 => node as u32,
                1 => parents.read(node),
                _ => jumps.read(jumps.read(parents.read(node) as usize) as usize),
            };
            jumps.write(node, jump);
        });
    }
}

macro_rules! distance_entries {
    ($($type:ty: $sums:ident $distances:ident;)*) => {$(
        family_kernel! {
            /// Sums the jumps of one rank, after those of the ranks below. A thread for each word of `ranks`.
            pub fn $sums(ranks: Slice<u64>, rank: u32, parents: Slice<u32>, jumps: Slice<u32>, values: Slice<$type>, sums: SliceMut<$type>) {
                for_rank(parents.len(), ranks, rank, |node| {
                    let (jump, sum) = (|node| jumps.read(node as usize), |node| sums.read(node as usize));
                    sums.write(node, jump_sum(parents.read(node), jump, node as u32, values.read(node), sum));
                });
            }

            /// The distance within each pair, or `apart` if its nodes are in different trees.
            pub fn $distances(parents: Slice<u32>, jumps: Slice<u32>, values: Slice<$type>, sums: Slice<$type>, a: Slice<u32>, b: Slice<u32>, apart: $type, answers: SliceMut<$type>, faults: Faults) {
                answer_pair(parents.len(), [a, b], answers, apart, faults, |a, b| {
                    let (parent, jump) = (|node| parents.read(node as usize), |node| jumps.read(node as usize));
                    let (value, sum) = (|node| values.read(node as usize), |node| sums.read(node as usize));
                    distance([a, b], parent, jump, value, sum).unwrap_or(apart)
                });
            }
        }
    )*};
}

distance_entries! {
    f32: jump_sums_f32 between_f32;
    f64: jump_sums_f64 between_f64;
    u64: jump_sums_u64 between_u64;
}
