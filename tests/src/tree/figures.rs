//! The figures for each node, against walks over the parent array.

use fastrand::Rng;
use rayon::prelude::*;
use warpline::{Buffer, Device, DeviceKind, DeviceTree, NO_NODE, Pod, Tree};
use warpline_device::internal::tree_spine::{RUN, TILE};

use super::shapes::{Shape, fold_up, sum_down};
use crate::harness::{Outcome, Trial, assert_refused, assert_same, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            sizes_around_runs_and_tiles,
            subtrees_that_end_on_every_edge,
            many_tiles,
            every_type_of_value,
            float_sums_are_bounded_by_their_own_terms_and_repeat,
            special_values_reach_only_their_own_sums,
            values_and_results_at_any_alignment,
            warm_calls_allocate_nothing_and_launch_alike_at_any_depth,
            wrong_arguments_are_refused;
        large:
            more_than_32_bits_of_bytes,
            more_than_31_bits_of_nodes;
        slow_on_emulator:
            more_tiles_than_a_tile_holds;
    ]
}

/// A forest on the device, and its parents in preorder.
fn upload(device: &Device, parents: &[u32]) -> warpline::Result<(DeviceTree<u8>, Vec<u32>)> {
    let tree = Tree::from_parents(parents, &vec![0; parents.len()])?;
    Ok((device.upload(&tree)?, tree.parents().to_vec()))
}

pub fn generate(device: &Device, shape: Shape, len: usize) -> warpline::Result<(DeviceTree<u8>, Vec<u32>)> {
    upload(device, &shape.parents(len, &mut Rng::with_seed(len as u64)))
}

fn check_shape(device: &Device, tree: &DeviceTree<u8>, parents: &[u32], case: &str) -> Outcome {
    let ones = vec![1; parents.len()];
    let mut is_leaf = ones.clone();
    parents.iter().filter(|&&parent| parent != NO_NODE).for_each(|&parent| is_leaf[parent as usize] = 0);
    for (what, found, expected) in [
        ("depths", device.node_depths(tree)?, sum_down(parents, &ones, |a, b| a + b)),
        ("sizes", device.subtree_sizes(tree)?, fold_up(parents, ones, |a, b| a + b)),
        ("leaves", device.subtree_leaves(tree)?, fold_up(parents, is_leaf, |a, b| a + b)),
        (
            "heights",
            device.subtree_heights(tree)?,
            fold_up(parents, vec![0; parents.len()], |a, b| a.max(b + 1)),
        ),
    ] {
        assert_same(&found.download()?, &expected, format!("{what} of {case}"));
    }
    Ok(())
}

/// Wrapping sums of random words: a term that is missing or doubled shows.
fn check_sums(device: &Device, tree: &DeviceTree<u8>, parents: &[u32], case: &str) -> Outcome {
    let values = random::values::<u64>(3, parents.len());
    let on_device = device.upload(&values)?;
    let distances = device.root_distances(tree, &on_device)?.download()?;
    assert_same(&distances, &sum_down(parents, &values, u64::wrapping_add), format!("distances of {case}"));
    let sums = device.subtree_sums(tree, &on_device)?.download()?;
    assert_same(&sums, &fold_up(parents, values, u64::wrapping_add), format!("sums of {case}"));
    Ok(())
}

fn sizes_around_runs_and_tiles(device: &Device) -> Outcome {
    for len in random::around(&[1, RUN, 32 * RUN, TILE, 2 * TILE, 4 * TILE]) {
        for shape in Shape::ALL {
            let (tree, parents) = generate(device, shape, len)?;
            let case = format!("{shape:?} of {len}");
            check_sums(device, &tree, &parents, &case)?;
            if len % 2 == 1 || len % TILE == 0 {
                check_shape(device, &tree, &parents, &case)?;
            }
        }
    }
    Ok(())
}

fn subtrees_that_end_on_every_edge(device: &Device) -> Outcome {
    for size in random::around(&[RUN, TILE, 2 * TILE]) {
        // Chains of `size` nodes, as the trees of a forest and below one root.
        for top in [NO_NODE, 0] {
            let parent = |node| if node % size == 0 { top } else { node as u32 - 1 };
            let parents: Vec<_> = std::iter::once(NO_NODE).chain((1..6 * TILE + 3).map(parent)).collect();
            let (tree, parents) = upload(device, &parents)?;
            let case = format!("chains of {size} below {top}");
            check_sums(device, &tree, &parents, &case)?;
            check_shape(device, &tree, &parents, &case)?;
        }
    }
    Ok(())
}

fn many_tiles(device: &Device) -> Outcome {
    for shape in Shape::ALL {
        let (tree, parents) = generate(device, shape, scaled(device, 21 * TILE + 5, 1_000_000))?;
        check_sums(device, &tree, &parents, &format!("{shape:?}"))?;
        check_shape(device, &tree, &parents, &format!("{shape:?}"))?;
    }
    Ok(())
}

fn more_tiles_than_a_tile_holds(device: &Device) -> Outcome {
    let (tree, parents) = generate(device, Shape::Deep, (TILE + 20) * TILE)?;
    check_sums(device, &tree, &parents, "a deep tree")?;
    check_shape(device, &tree, &parents, "a deep tree")
}

fn every_type_of_value(device: &Device) -> Outcome {
    fn check<V>(device: &Device, convert: fn(i16) -> V, add: fn(V, V) -> V) -> Outcome
    where
        V: warpline::TreeValue + Default + PartialOrd + std::fmt::Debug,
    {
        let (tree, parents) = generate(device, Shape::Forest, 3 * TILE + 77)?;
        // So small that even sums of `f32` are exact.
        let values: Vec<_> =
            random::values::<i16>(4, parents.len()).iter().map(|&v| convert(v / 16)).collect();
        let on_device = device.upload(&values)?;
        let fold = |fold: fn(V, V) -> V| fold_up(&parents, values.clone(), fold);
        for (what, found, expected) in [
            ("distances", device.root_distances(&tree, &on_device)?, sum_down(&parents, &values, add)),
            ("sums", device.subtree_sums(&tree, &on_device)?, fold(add)),
            ("minima", device.subtree_minima(&tree, &on_device)?, fold(|a, b| if b < a { b } else { a })),
            ("maxima", device.subtree_maxima(&tree, &on_device)?, fold(|a, b| if b > a { b } else { a })),
        ] {
            assert_same(&found.download()?, &expected, format!("{what} of {}", std::any::type_name::<V>()));
        }
        Ok(())
    }
    check::<f32>(device, f32::from, |a, b| a + b)?;
    check::<f64>(device, f64::from, |a, b| a + b)?;
    check::<i64>(device, i64::from, i64::wrapping_add)?;
    check::<u64>(device, |value| value as u64, u64::wrapping_add)
}

fn bits<T: Pod>(values: &[T]) -> &[u32] {
    bytemuck::cast_slice(values)
}

fn float_sums_are_bounded_by_their_own_terms_and_repeat(device: &Device) -> Outcome {
    for shape in [Shape::Random, Shape::Comb] {
        let (tree, parents) = generate(device, shape, scaled(device, 5 * TILE, 300_000))?;
        let values: Vec<_> = random::floats(5, parents.len()).iter().map(|&value| value as f32).collect();
        let on_device = device.upload(&values)?;
        // Each exact sum, with the sum of its terms' magnitudes.
        let terms: Vec<_> = values.iter().map(|&value| [f64::from(value), f64::from(value.abs())]).collect();
        let add = |a: [f64; 2], b: [f64; 2]| [a[0] + b[0], a[1] + b[1]];
        let compute = || -> warpline::Result<_> {
            let distances = device.root_distances(&tree, &on_device)?.download()?;
            Ok([distances, device.subtree_sums(&tree, &on_device)?.download()?].concat())
        };
        let (found, expected) =
            (compute()?, [sum_down(&parents, &terms, add), fold_up(&parents, terms, add)].concat());
        for (&found, [exact, magnitude]) in found.iter().zip(expected) {
            approx::assert_abs_diff_eq!(f64::from(found), exact, epsilon = 2e-6 * magnitude);
        }
        assert_same(bits(&compute()?), bits(&found), "a second run");
    }
    Ok(())
}

fn special_values_reach_only_their_own_sums(device: &Device) -> Outcome {
    let (tree, parents) = generate(device, Shape::Forest, 3 * TILE + 9)?;
    let mut random = Rng::with_seed(6);
    let canonical =
        |values: Vec<f32>| values.iter().map(|v| if v.is_nan() { f32::NAN } else { *v }).collect::<Vec<_>>();
    for (usual, special) in
        [(1.0, 2f32.powi(100)), (1.0, f32::NAN), (1.0, f32::INFINITY), (0.0, -0.0), (-0.0, 0.0)]
    {
        let values: Vec<f32> =
            parents.iter().map(|_| if random.u32(..100) == 0 { special } else { usual }).collect();
        let on_device = device.upload(&values)?;
        // Of equal values, such as the two zeros, the first in preorder wins.
        let extreme = |beats: fn(&f32, &f32) -> bool| {
            let pick = |a: (f32, usize), b: (f32, usize)| {
                if b.0.is_nan() || beats(&b.0, &a.0) || (b.0 == a.0 && b.1 < a.1) { b } else { a }
            };
            fold_up(&parents, values.iter().copied().zip(0..).collect(), pick)
                .iter()
                .map(|best| best.0)
                .collect()
        };
        for (what, found, expected) in [
            (
                "distances",
                device.root_distances(&tree, &on_device)?,
                sum_down(&parents, &values, |a, b| a + b),
            ),
            (
                "sums",
                device.subtree_sums(&tree, &on_device)?,
                fold_up(&parents, values.clone(), |a, b| a + b),
            ),
            ("minima", device.subtree_minima(&tree, &on_device)?, extreme(f32::lt)),
            ("maxima", device.subtree_maxima(&tree, &on_device)?, extreme(f32::gt)),
        ] {
            let (found, expected) = (canonical(found.download()?), canonical(expected));
            assert_same(bits(&found), bits(&expected), format!("{what} of {usual:?} with some {special:?}"));
        }
    }
    Ok(())
}

fn values_and_results_at_any_alignment(device: &Device) -> Outcome {
    const GUARD: f32 = -7.0;
    let len = 2 * TILE + 11;
    let (tree, parents) = generate(device, Shape::Comb, len)?;
    let padded: Vec<_> = random::values::<u8>(7, len + 4).into_iter().map(f32::from).collect();
    let on_device = device.upload(&padded)?;
    for (from, to) in [(1, 0), (0, 3), (2, 1)] {
        let (values, view) = (&padded[from..from + len], on_device.slice(from..from + len)?);
        let guarded = |expected: Vec<f32>| [vec![GUARD; to], expected, vec![GUARD; 8 - to]].concat();
        let mut results = device.upload(vec![GUARD; len + 8])?;
        device.root_distances_into(&tree, view, results.slice_mut(to..to + len)?)?;
        assert_same(&results.download()?, &guarded(sum_down(&parents, values, |a, b| a + b)), "distances");
        device.subtree_sums_into(&tree, view, results.slice_mut(to..to + len)?)?;
        assert_same(&results.download()?, &guarded(fold_up(&parents, values.to_vec(), |a, b| a + b)), "sums");
    }
    Ok(())
}

fn warm_calls_allocate_nothing_and_launch_alike_at_any_depth(device: &Device) -> Outcome {
    let len = 3 * TILE;
    let (values, mut sums, mut counts) = (device.zeros::<f32>(len)?, device.zeros(len)?, device.zeros(len)?);
    for shape in [Shape::Star, Shape::Binary, Shape::Chain] {
        let (tree, _) = generate(device, shape, len)?;
        let mut work = || {
            device.root_distances_into(&tree, &values, &mut sums)?;
            device.subtree_sums_into(&tree, &values, &mut sums)?;
            device.subtree_heights_into(&tree, &mut counts).map(|()| device.counters())
        };
        let (before, after) = (work()?, work()?);
        let traffic =
            |counters: warpline::Counters| (counters.allocations, counters.uploads, counters.downloads);
        assert_eq!(traffic(after), traffic(before));
        assert_eq!(
            after.launches - before.launches,
            if device.kind() == DeviceKind::Cpu { 0 } else { 3 + 3 + 5 }
        );
    }
    Ok(())
}

fn wrong_arguments_are_refused(device: &Device) -> Outcome {
    let ((tree, _), other) = (generate(device, Shape::Star, 3)?, Device::cpu());
    let (three, mut four) = (device.zeros::<f32>(3)?, device.zeros::<f32>(4)?);
    assert_refused(device.subtree_sums(&tree, &four), &["3 nodes", "values", "4 elements"]);
    assert_refused(device.root_distances_into(&tree, &three, &mut four), &["destination", "4 elements"]);
    assert_refused(device.node_depths_into(&tree, &mut device.zeros(2)?), &["destination", "2 elements"]);
    assert_refused(device.subtree_minima(&tree, &other.zeros::<f32>(3)?), &["values", "another device"]);
    assert_refused(other.subtree_sizes(&tree), &["the tree", "another device"]);
    Ok(())
}

/// Every section of the block, and the results, span more than 4 GiB.
fn more_than_32_bits_of_bytes(device: &Device) -> Outcome {
    let (tree, parents) = generate(device, Shape::Deep, (1 << 30) + 12_345)?;
    check_sums(device, &tree, &parents, "a large tree")
}

/// The largest forest that 80 GB hold: chains below one root, whose length divides no power of two.
/// Heights would need 4 more bytes for each node than are left.
fn more_than_31_bits_of_nodes(device: &Device) -> Outcome {
    const CHAIN: u32 = 5003;
    const LEN: u32 = 1 + CHAIN * ((1 << 31) / CHAIN + 500);
    let depth = |node: u32| node.checked_sub(1).map_or(0, |below| below % CHAIN + 1);
    let parent = |node: u32| if depth(node) == 1 { 0 } else { node.wrapping_sub(1) };
    let parents: Vec<u32> = (0..LEN).into_par_iter().map(parent).collect();
    let tree = device.upload(&Tree::from_parents(&parents, &vec![0u8; parents.len()])?)?;
    drop(parents);
    let first_wrong = |found: Buffer<u32>, expected: &(dyn Fn(u32) -> u32 + Sync)| {
        let found = found.download()?;
        warpline::Result::<_>::Ok(
            (0..LEN).into_par_iter().find_first(|&node| found[node as usize] != expected(node)),
        )
    };
    let size = |node| if node == 0 { LEN } else { CHAIN + 1 - depth(node) };
    let leaves = |node| if node == 0 { LEN / CHAIN } else { 1 };
    assert_eq!(first_wrong(device.node_depths(&tree)?, &depth)?, None);
    assert_eq!(first_wrong(device.subtree_sizes(&tree)?, &size)?, None);
    assert_eq!(first_wrong(device.subtree_leaves(&tree)?, &leaves)?, None);
    let (a, b) = (device.upload(&[LEN - 1; 3])?, device.upload(&[LEN - CHAIN, LEN - CHAIN - 1, 7])?);
    assert_eq!(device.lowest_common_ancestors(&tree, &a, &b)?.download()?, [LEN - CHAIN, 0, 0]);
    assert_eq!(device.is_ancestor(&tree, &b, &a)?.download()?, [1, 0, 0]);
    Ok(())
}
