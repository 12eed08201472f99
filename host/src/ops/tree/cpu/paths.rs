//! Sums from below the root down to each node, on all cores.
//!
//! As on the GPU, only a tile's spine, the path up from its last node, can have descendants in later tiles.

use warpline_device::kernels::tree::operators::Add;

use super::{spine, tile_len};
use crate::data::NO_NODE;
use crate::sys::parallel;

/// The sums down one tile's spine.
#[derive(Clone)]
struct Spine<T> {
    /// The nodes from the top down, each with the sum from the top.
    sums: Vec<(u32, T)>,
    /// The result of the top's parent.
    above: T,
}

pub(crate) fn path_sums<T: Add + Send + Sync>(
    parents: &[u32],
    value: impl Fn(usize) -> T + Sync,
    results: &mut [T],
) {
    let tile_len = tile_len(parents.len());
    let own = |node: usize| if parents[node] == NO_NODE { T::zeroed() } else { value(node) };
    let result_of = |spines: &[Spine<T>], node: u32| match spines.get(node as usize / tile_len) {
        Some(Spine { sums, above }) => above.add(sums[sums.partition_point(|&(other, _)| other < node)].1),
        None => T::zeroed(),
    };

    let sum_spine = |tile: usize| {
        let nodes = spine(parents, tile * tile_len..(tile + 1) * tile_len);
        let mut sums: Vec<_> = nodes.map(|node| (node as u32, own(node))).collect();
        sums.reverse();
        for index in 1..sums.len() {
            sums[index].1 = sums[index - 1].1.add(sums[index].1);
        }
        Spine { sums, above: T::zeroed() }
    };
    let mut spines =
        vec![Spine { sums: Vec::new(), above: T::zeroed() }; parents.len().saturating_sub(1) / tile_len];
    parallel::for_chunks(&mut spines, 1, &|tile, spine| spine[0] = sum_spine(tile));
    for tile in 0..spines.len() {
        spines[tile].above = result_of(&spines, parents[spines[tile].sums[0].0 as usize]);
    }

    parallel::for_chunks(results, tile_len, &|tile, results| {
        let start = tile * tile_len;
        // Sums start afresh below each parent outside the tile, so that small terms meet before a large one.
        for index in 0..results.len() {
            let above = results[..index].get((parents[start + index] as usize).wrapping_sub(start));
            results[index] = above.map_or(T::zeroed(), |&above| above).add(own(start + index));
        }
        let (mut outer, mut above) = (NO_NODE, T::zeroed());
        for (result, &parent) in results.iter_mut().zip(&parents[start..]) {
            if parent != outer && (parent == NO_NODE || (parent as usize) < start) {
                (outer, above) = (parent, result_of(&spines, parent));
            }
            *result = above.add(*result);
        }
    });
}
