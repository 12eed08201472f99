//! A reduction over each node's subtree, on all cores.
//!
//! Each tile is solved as if the forest ended with it. The nodes whose subtrees go on then take in whole
//! tiles, and the start of one more. Values are combined in preorder, so ties go to the first node.

use std::sync::OnceLock;

use bytemuck::Pod;
use warpline_device::kernels::tree::operators::Monoid;

use super::{spine, tile_len};
use crate::sys::parallel;

pub(crate) fn reduce_subtrees<T: Pod + Send + Sync, O: Monoid<T>>(
    parents: &[u32],
    ends: &[u32],
    value: impl Fn(usize) -> T + Sync,
    results: &mut [T],
) {
    let tile_len = tile_len(ends.len());

    // For each tile: the places where a subtree from an earlier tile can end, and the total up to each.
    let solve = |tile: usize, results: &mut [T]| {
        let (start, len) = (tile * tile_len, results.len());
        let after = |index: usize| (ends[start + index] as usize - start).min(len);
        for index in (0..len).rev() {
            let (mut total, mut child) = (value(start + index), index + 1);
            while child < after(index) {
                (total, child) = (O::combine(total, results[child]), after(child));
            }
            results[index] = total;
        }
        let (mut prefixes, mut total, mut top) = (Vec::new(), O::IDENTITY, 0);
        while top < len {
            let parent = parents[start + top];
            (total, top) = (O::combine(total, results[top]), after(top));
            if top == len || parents[start + top] != parent {
                prefixes.push((start + top, total));
            }
        }
        prefixes
    };
    let solved = vec![OnceLock::new(); results.len().div_ceil(tile_len)];
    parallel::for_chunks(results, tile_len, &|tile, results| {
        solved[tile].get_or_init(|| solve(tile, results));
    });
    let prefixes: Vec<_> = solved.iter().filter_map(OnceLock::get).collect();

    parallel::for_chunks(results, tile_len, &|tile, results| {
        let nodes = tile * tile_len..tile * tile_len + results.len();
        let (mut whole_tiles, mut next) = (O::IDENTITY, tile + 1);
        for node in spine(parents, nodes.clone()).filter(|&node| ends[node] as usize > nodes.end) {
            let end = ends[node] as usize;
            while (next + 1) * tile_len < end {
                whole_tiles = O::combine(whole_tiles, prefixes[next][prefixes[next].len() - 1].1);
                next += 1;
            }
            let (_, tail) = prefixes[next][prefixes[next].partition_point(|&(place, _)| place < end)];
            let result = &mut results[node - nodes.start];
            *result = O::combine(*result, O::combine(whole_tiles, tail));
        }
    });
}
