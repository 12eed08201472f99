//! Operations on a forest in preorder.

mod paths;
mod subtrees;

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

pub(crate) use self::paths::fold_paths;
pub(crate) use self::subtrees::fold_subtrees;
use crate::data::NO_NODE;
use crate::sys::parallel;

/// The fewest nodes or queries in one task.
const TASK: usize = 4096;

/// The nodes in a tile. It depends on nothing but `len`, so that float sums repeat on any number of cores,
/// and is so large that work for each pair of tiles is still linear.
fn tile_len(len: usize) -> usize {
    len.isqrt().max(TASK)
}

/// Sets each result from its index and what it held.
pub(crate) fn update<T: Copy + Send>(results: &mut [T], result: impl Fn(usize, T) -> T + Sync) {
    parallel::for_chunks(results, TASK, &|task, results| {
        for (index, old) in (task * TASK..).zip(results) {
            *old = result(index, *old);
        }
    });
}

/// Answers pairs of nodes. One with a node that the forest lacks gets `refusal`, and the first such is returned.
pub(crate) fn answer_pairs<T: Copy + Send + Sync>(
    nodes: usize,
    [a, b]: [&[u32]; 2],
    answers: &mut [T],
    refusal: T,
    answer: impl Fn(u32, u32) -> T + Sync,
) -> Option<usize> {
    let first_bad = AtomicUsize::new(usize::MAX);
    update(answers, |pair, _| {
        if (a[pair].max(b[pair]) as usize) < nodes {
            return answer(a[pair], b[pair]);
        }
        first_bad.fetch_min(pair, Relaxed);
        refusal
    });
    Some(first_bad.into_inner()).filter(|&pair| pair != usize::MAX)
}

/// The first node with each of the `wanted` names.
pub(crate) fn find_names(name_starts: &[u32], names: &[u8], wanted: &[&str], found: &mut [u32]) {
    let firsts: HashMap<_, _> =
        wanted.iter().map(|name| (name.as_bytes(), AtomicU32::new(NO_NODE))).collect();
    name_starts.par_windows(2).enumerate().with_min_len(TASK).for_each(|(node, span)| {
        let first = firsts.get(&names[span[0] as usize..span[1] as usize]);
        if let Some(first) = first.filter(|first| first.load(Relaxed) > node as u32) {
            first.fetch_min(node as u32, Relaxed);
        }
    });
    update(found, |query, _| firsts[wanted[query].as_bytes()].load(Relaxed));
}
