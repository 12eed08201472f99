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
    ("tree/heights-random", heights),
    ("tree/build-random", |bench| build(bench, on_the_device)),
    ("tree/build-random-on-host", |bench| build(bench, on_the_host)),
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

fn parents(len: usize, parent: fn(usize) -> usize) -> Vec<u32> {
    std::iter::once(NO_NODE).chain((1..len).map(|node| parent(node) as u32)).collect()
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
    let tree = device.upload(Tree::from_parents(&parents(len, parent), &inputs::floats(1, len))?)?;
    let mut results = device.zeros(len)?;
    let timing = bench.time(12 * len, &mut || operation(device, &tree, &mut results))?;
    bench.save_with("parents", || Ok(tree.download()?.parents().to_vec()))?;
    bench.save("source", tree.values())?;
    bench.save("result", &results)?;
    Ok(timing)
}

/// The least bytes for a node are one index and its result.
fn heights(bench: &Bench) -> Result<Timing> {
    let (device, len) = (&bench.device, bench.size(1 << 24));
    let tree = on_the_device(device, &parents(len, random), &inputs::floats(1, len))?;
    let mut results = device.zeros(len)?;
    Ok(bench.time(8 * len, &mut || device.subtree_heights_into(&tree, &mut results))?)
}

type Build = fn(&Device, &[u32], &[f32]) -> warpline::Result<DeviceTree<f32>>;

fn on_the_device(device: &Device, parents: &[u32], values: &[f32]) -> warpline::Result<DeviceTree<f32>> {
    DeviceTree::from_parents(&device.upload(parents)?, &device.upload(values)?)
}

fn on_the_host(device: &Device, parents: &[u32], values: &[f32]) -> warpline::Result<DeviceTree<f32>> {
    device.upload(Tree::from_parents(parents, values)?)
}

/// From a parent array and values on the host to a tree on the device, by the host's clock.
fn build(bench: &Bench, build: Build) -> Result<Timing> {
    let (device, len) = (&bench.device, bench.size(1 << 24));
    let (parents, values) = (parents(len, random), inputs::floats(1, len));
    let timing =
        bench.wall_time(8 * len, &mut || build(device, &parents, &values).and_then(|_| device.wait()))?;
    bench.save_with("result", || Ok(build(device, &parents, &values)?.download()?.as_bytes().to_vec()))?;
    Ok(timing)
}
