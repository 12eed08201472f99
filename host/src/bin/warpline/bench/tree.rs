//! The tree cases.

use warpline::{Buffer, Device, DeviceTree, NO_NODE, Tree};

use super::{Bench, Case, Timing, inputs};
use crate::failure::Result;

pub const CASES: &[Case] = &[
    ("tree/distance-random", |bench| time(bench, random, distances)),
    ("tree/distance-binary", |bench| time(bench, binary, distances)),
    ("tree/distance-chain", |bench| time(bench, chain, distances)),
    ("tree/subtree-random", |bench| time(bench, random, subtree_sums)),
    ("tree/subtree-chain", |bench| time(bench, chain, subtree_sums)),
];

/// Any earlier node is as likely to be the parent.
fn random(node: usize) -> usize {
    (inputs::word(2, node) % node as u64) as usize
}

fn binary(node: usize) -> usize {
    (node - 1) / 2
}

fn chain(node: usize) -> usize {
    node - 1
}

type Operation = fn(&Device, &DeviceTree<f32>, &mut Buffer<f32>) -> warpline::Result<()>;

fn distances(device: &Device, tree: &DeviceTree<f32>, results: &mut Buffer<f32>) -> warpline::Result<()> {
    device.root_distances_into(tree, tree.values(), results)
}

fn subtree_sums(device: &Device, tree: &DeviceTree<f32>, results: &mut Buffer<f32>) -> warpline::Result<()> {
    device.subtree_sums_into(tree, tree.values(), results)
}

/// The least bytes for a node are one index, its value and its result.
fn time(bench: &Bench, parent: fn(usize) -> usize, operation: Operation) -> Result<Timing> {
    let (device, len) = (&bench.device, bench.size(1 << 24));
    let parents: Vec<_> = std::iter::once(NO_NODE).chain((1..len).map(|node| parent(node) as u32)).collect();
    let tree = device.upload(Tree::from_parents(&parents, &inputs::floats(1, len))?)?;
    let mut results = device.zeros(len)?;
    let timing = bench.time(12 * len, &mut || operation(device, &tree, &mut results))?;
    bench.save_with("parents", || Ok(tree.download()?.parents().to_vec()))?;
    bench.save("source", tree.values())?;
    bench.save("result", &results)?;
    Ok(timing)
}
