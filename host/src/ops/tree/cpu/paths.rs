//! A fold from the root down to each node, on all cores.
//!
//! As on the GPU, only a tile's spine, the path up from its last node, can have descendants in later tiles.

use std::ops::Range;

use bytemuck::Pod;
use warpline_device::operator::Operator;

use super::tile_len;
use crate::data::NO_NODE;
use crate::sys::parallel;

/// The states down one tile's spine.
#[derive(Clone)]
struct Spine<S> {
    /// The nodes from the top down, each with the state from the top.
    states: Vec<(u32, S)>,
    /// The state of the path to the top's parent.
    above: S,
}

/// The last node of a tile, and its ancestors within the tile, from the bottom up.
fn spine(parents: &[u32], tile: Range<usize>) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(tile.end - 1), move |&node| {
        Some(parents[node] as usize).filter(|up| tile.contains(up))
    })
}

/// With `zero_roots`, a root's value counts as zero.
pub(crate) fn fold_paths<T: Pod + Sync, O: Operator<T>>(
    operator: O,
    parents: &[u32],
    values: &[T],
    zero_roots: bool,
    results: &mut [O::Output],
) {
    let (tile_len, empty) = (tile_len(parents.len()), operator.identity());
    let append = move |above: O::State, node: usize, parent: u32, value: T| {
        operator.push(above, if zero_roots & (parent == NO_NODE) { T::zeroed() } else { value }, node as u64)
    };
    let path_to = |spines: &[Spine<O::State>], node: u32| match spines.get(node as usize / tile_len) {
        Some(Spine { states, above }) => {
            operator.combine(*above, states[states.partition_point(|&(other, _)| other < node)].1)
        }
        None => empty,
    };

    let mut spines =
        vec![Spine { states: Vec::new(), above: empty }; parents.len().saturating_sub(1) / tile_len];
    parallel::for_chunks(&mut spines, 1, &|tile, own| {
        let nodes = spine(parents, tile * tile_len..(tile + 1) * tile_len);
        own[0].states = nodes.map(|node| (node as u32, empty)).collect();
        own[0].states.reverse();
        let mut above = empty;
        for (node, state) in &mut own[0].states {
            let node = *node as usize;
            above = append(above, node, parents[node], values[node]);
            *state = above;
        }
    });
    for tile in 0..spines.len() {
        spines[tile].above = path_to(&spines, parents[spines[tile].states[0].0 as usize]);
    }

    parallel::for_chunks(results, tile_len, &|tile, results| {
        let start = tile * tile_len;
        let (parents, values) = (&parents[start..][..results.len()], &values[start..][..results.len()]);
        // States start afresh below each parent outside the tile, so that small terms meet before a large one.
        let mut states = vec![empty; results.len()];
        for index in 0..states.len() {
            let above = states[..index].get((parents[index] as usize).wrapping_sub(start));
            states[index] =
                append(above.map_or(empty, |&above| above), start + index, parents[index], values[index]);
        }
        let (mut outer, mut above) = (NO_NODE, empty);
        for ((result, state), &parent) in results.iter_mut().zip(states).zip(parents) {
            if parent != outer && (parent == NO_NODE || (parent as usize) < start) {
                (outer, above) = (parent, path_to(&spines, parent));
            }
            *result = operator.finish(operator.combine(above, state), 0);
        }
    });
}
