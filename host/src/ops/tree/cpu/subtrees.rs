//! A fold over each node's subtree, on all cores.
//!
//! Each tile is solved as if the forest ended with it. The nodes whose subtrees go on then take in whole
//! tiles, and the start of one more. Values are combined in preorder, so ties go to the first node.

use std::sync::OnceLock;

use bytemuck::Pod;
use warpline_device::operator::Operator;

use super::tile_len;
use crate::sys::parallel;

/// What is left of a tile once the subtrees that end in it have their results.
struct Solved<S> {
    /// The nodes whose subtrees go on, from the bottom up, each with its total within the tile.
    open: Vec<(u32, S)>,
    /// The places where a subtree from an earlier tile can end, each with the tile's total up to there.
    prefixes: Vec<(usize, S)>,
}

pub(crate) fn fold_subtrees<T: Pod + Sync, O: Operator<T>>(
    operator: O,
    parents: &[u32],
    ends: &[u32],
    values: &[T],
    results: &mut [O::Output],
) {
    let (tile_len, empty) = (tile_len(ends.len()), operator.identity());

    let solve = |tile: usize, results: &mut [O::Output]| {
        let (start, len) = (tile * tile_len, results.len());
        let (ends, values) = (&ends[start..][..len], &values[start..][..len]);
        let after = |index: usize| (ends[index] as usize - start).min(len);
        let (mut totals, mut open) = (vec![empty; len], Vec::new());
        for index in (0..len).rev() {
            let node = start + index;
            let (mut total, mut child) = (operator.lift(values[index], node as u64), index + 1);
            while child < after(index) {
                (total, child) = (operator.combine(total, totals[child]), after(child));
            }
            totals[index] = total;
            if ends[index] as usize > start + len {
                open.push((node as u32, total));
            } else {
                results[index] = operator.finish(total, 0);
            }
        }
        let (mut prefixes, mut total, mut top) = (Vec::new(), empty, 0);
        while top < len {
            let parent = parents[start + top];
            (total, top) = (operator.combine(total, totals[top]), after(top));
            if top == len || parents[start + top] != parent {
                prefixes.push((start + top, total));
            }
        }
        Solved { open, prefixes }
    };
    let solved: Vec<_> = (0..results.len().div_ceil(tile_len)).map(|_| OnceLock::new()).collect();
    parallel::for_chunks(results, tile_len, &|tile, results| {
        solved[tile].get_or_init(|| solve(tile, results));
    });
    let solved: Vec<_> = solved.iter().filter_map(OnceLock::get).collect();

    parallel::for_chunks(results, tile_len, &|tile, results| {
        let (mut whole_tiles, mut next) = (empty, tile + 1);
        for &(node, total) in &solved[tile].open {
            let end = ends[node as usize] as usize;
            while (next + 1) * tile_len < end {
                let prefixes = &solved[next].prefixes;
                whole_tiles = operator.combine(whole_tiles, prefixes[prefixes.len() - 1].1);
                next += 1;
            }
            let prefixes = &solved[next].prefixes;
            let (_, tail) = prefixes[prefixes.partition_point(|&(place, _)| place < end)];
            let total = operator.combine(total, operator.combine(whole_tiles, tail));
            results[node as usize - tile * tile_len] = operator.finish(total, 0);
        }
    });
}
