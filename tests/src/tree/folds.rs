//! Folds over subtrees and along root paths with any operator, against folds of one node after another.

use std::fmt::Debug;

use warpline::{Device, DeviceTree, Max, Min, NO_NODE, Number, Pod, Sum, TreeReduction};
use warpline_device::internal::tree_spine::{RUN, TILE};
use warpline_test_kernels::reduce::Horner;
use warpline_test_kernels::tree::Trace;

use super::figures::generate;
use super::shapes::Shape;
use crate::harness::{Outcome, Trial, assert_refused, assert_same, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            every_element_type,
            nan_and_the_sign_of_zero,
            bytes_at_any_alignment,
            folds_are_steps_of_a_graph,
            wrong_arguments_are_refused;
        own_kernels:
            an_operator_that_does_not_commute,
            states_of_16_bytes,
            states_of_20_bytes,
            states_of_80_bytes;
        slow:
            paths_through_several_groups_of_tiles;
    ]
}

/// For each node, the fold of its subtree in preorder, and that of the path from its root.
fn naive<S: Copy>(parents: &[u32], own: &[S], then: impl Fn(S, S) -> S) -> [Vec<S>; 2] {
    // Going backwards, a node's later children are done before its earlier ones.
    let (mut subtrees, mut below) = (own.to_vec(), vec![None; own.len()]);
    for node in (0..own.len()).rev() {
        subtrees[node] = below[node].map_or(own[node], |below| then(own[node], below));
        if let Some(siblings) = below.get_mut(parents[node] as usize) {
            *siblings = Some(siblings.map_or(subtrees[node], |later| then(subtrees[node], later)));
        }
    }
    let mut paths = own.to_vec();
    for node in (0..own.len()).filter(|&node| parents[node] != NO_NODE) {
        paths[node] = then(paths[parents[node] as usize], own[node]);
    }
    [subtrees, paths]
}

fn both<V: Pod + Sync, O: TreeReduction<V>>(
    tree: &DeviceTree<u8>,
    values: &[V],
    operator: O,
) -> warpline::Result<[Vec<O::Output>; 2]> {
    let (device, values) = (tree.device(), tree.device().upload(values)?);
    let subtrees = device.reduce_subtrees(tree, &values, operator)?.download()?;
    Ok([subtrees, device.reduce_root_paths(tree, &values, operator)?.download()?])
}

#[track_caller]
fn assert_both<T: PartialEq + Debug>(found: [Vec<T>; 2], expected: [Vec<T>; 2], case: &str) {
    assert_same(&found[0], &expected[0], format!("subtrees of {case}"));
    assert_same(&found[1], &expected[1], format!("paths of {case}"));
}

fn every_element_type(device: &Device) -> Outcome {
    fn check<V: Number>(device: &Device, make: fn(u64) -> V, add: fn(V::Sum, V::Sum) -> V::Sum) -> Outcome
    where
        Sum: TreeReduction<V, Output = V::Sum>,
        Min: TreeReduction<V, Output = V>,
        Max: TreeReduction<V, Output = V>,
    {
        for (shape, len) in [(Shape::Forest, scaled(device, 2 * TILE + 77, 200_003)), (Shape::Comb, TILE + 1)]
        {
            let (tree, parents) = generate(device, shape, len)?;
            let values: Vec<V> = random::values(1, len).into_iter().map(make).collect();
            let terms: Vec<V::Sum> = values.iter().map(|&value| value.into()).collect();
            let case = |what| format!("{shape:?}, {what} of {}", std::any::type_name::<V>());
            assert_both(both(&tree, &values, Sum)?, naive(&parents, &terms, add), &case("sum"));
            let least = naive(&parents, &values, |a, b| if b < a { b } else { a });
            assert_both(both(&tree, &values, Min)?, least, &case("minimum"));
            let greatest = naive(&parents, &values, |a, b| if b > a { b } else { a });
            assert_both(both(&tree, &values, Max)?, greatest, &case("maximum"));
        }
        Ok(())
    }
    check(device, |word| word as u8, u64::wrapping_add)?;
    check(device, |word| word as i32, i64::wrapping_add)?;
    check(device, |word| word as u32, u64::wrapping_add)?;
    check(device, |word| word as i64, i64::wrapping_add)?;
    check(device, |word| word, u64::wrapping_add)?;
    // So small that the sums are exact.
    check(device, |word| f32::from(word as i8), |a, b| a + b)?;
    check(device, |word| f64::from(word as i32), |a, b| a + b)
}

fn folds_are_steps_of_a_graph(device: &Device) -> Outcome {
    let len = scaled(device, 2 * TILE + 77, 200_003);
    let (tree, parents) = generate(device, Shape::Forest, len)?;
    let buffers = (device.zeros::<u64>(len)?, device.zeros(len)?, device.zeros(len)?);
    let mut graph = device.graph(buffers, |(values, subtrees, paths), _| {
        device.reduce_subtrees_into(&tree, &*values, Sum, subtrees)?;
        device.reduce_root_paths_into(&tree, &*values, Sum, paths)
    });
    for seed in 1..=2 {
        let values = random::values(seed, len);
        graph.buffers_mut().0.view_mut().upload(&values)?;
        graph.replay()?;
        let (_, subtrees, paths) = graph.buffers();
        assert_both(
            [subtrees.download()?, paths.download()?],
            naive(&parents, &values, u64::wrapping_add),
            "a replay",
        );
    }
    Ok(())
}

fn nan_and_the_sign_of_zero(device: &Device) -> Outcome {
    let (tree, parents) = generate(device, Shape::Forest, 2 * TILE + 9)?;
    let bits = |folds: [Vec<f32>; 2]| {
        folds.map(|fold| {
            fold.iter().map(|value| (!value.is_nan()).then(|| value.to_bits())).collect::<Vec<_>>()
        })
    };
    for (usual, special) in [(-0.0, 0.0), (0.0, -0.0), (1.0, f32::NAN)] {
        let pick = |byte: u8| if byte < 3 { special } else { usual };
        let values: Vec<f32> = random::values(2, parents.len()).into_iter().map(pick).collect();
        let case = format!("{usual:?} with some {special:?}");
        assert_both(bits(both(&tree, &values, Sum)?), bits(naive(&parents, &values, |a, b| a + b)), &case);
        // No value beats another here, so the first wins unless there is a NaN.
        let first = || bits(naive(&parents, &values, |a, b| if b.is_nan() { b } else { a }));
        assert_both(bits(both(&tree, &values, Min)?), first(), &case);
        assert_both(bits(both(&tree, &values, Max)?), first(), &case);
    }
    Ok(())
}

fn bytes_at_any_alignment(device: &Device) -> Outcome {
    const GUARD: u8 = 0xaa;
    let len = TILE + 11;
    let (tree, parents) = generate(device, Shape::Deep, len)?;
    let padded = random::values::<u8>(3, len + 8);
    let on_device = device.upload(&padded)?;
    for (from, to) in [(8, 8), (1, 0), (0, 4)] {
        let view = on_device.slice(from..from + len)?;
        let (mut subtrees, mut paths) =
            (device.upload(vec![GUARD; len + 16])?, device.upload(vec![GUARD; len + 16])?);
        device.reduce_subtrees_into(&tree, view, Max, subtrees.slice_mut(to..to + len)?)?;
        device.reduce_root_paths_into(&tree, view, Max, paths.slice_mut(to..to + len)?)?;
        let guarded = |fold| [vec![GUARD; to], fold, vec![GUARD; 16 - to]].concat();
        let expected = naive(&parents, &padded[from..from + len], u8::max).map(guarded);
        assert_both(
            [subtrees.download()?, paths.download()?],
            expected,
            &format!("bytes from {from} to {to}"),
        );
    }
    Ok(())
}

fn wrong_arguments_are_refused(device: &Device) -> Outcome {
    let ((tree, _), other) = (generate(device, Shape::Star, 3)?, Device::cpu());
    let (three, mut four) = (device.zeros::<u32>(3)?, device.zeros::<u32>(4)?);
    assert_refused(device.reduce_subtrees(&tree, &four, Sum), &["3 nodes", "values", "4 elements"]);
    assert_refused(
        device.reduce_root_paths_into(&tree, &three, Min, &mut four),
        &["destination", "4 elements"],
    );
    assert_refused(
        device.reduce_root_paths(&tree, &other.zeros::<u8>(3)?, Max),
        &["values", "another device"],
    );
    assert_refused(other.reduce_subtrees(&tree, &three, Sum), &["the tree", "another device"]);
    Ok(())
}

/// Sizes around the edges of a run, a warp's runs and tiles of `tile` nodes, and one of many tiles. The emulator takes
/// the shapes in turn.
fn forests(device: &Device, tile: usize) -> Vec<(Shape, usize)> {
    let lens = random::around(&[1, RUN, 32 * RUN, tile, 2 * tile]).into_iter().enumerate();
    let shapes =
        |turn: usize| Shape::ALL.into_iter().cycle().skip(turn).take(scaled(device, 2, Shape::ALL.len()));
    let edges = lens.flat_map(|(turn, len)| shapes(turn).map(move |shape| (shape, len)));
    let many = scaled(device, 3 * tile + 5, 300_001);
    edges.chain([Shape::Random, Shape::Comb, Shape::Deep, Shape::Forest].map(|shape| (shape, many))).collect()
}

/// Numbers with their weights: the base to the power of their digits.
fn append([high, high_weight]: [u32; 2], [low, weight]: [u32; 2]) -> [u32; 2] {
    [high.wrapping_mul(weight).wrapping_add(low), high_weight.wrapping_mul(weight)]
}

fn an_operator_that_does_not_commute(device: &Device) -> Outcome {
    const BASE: u32 = 65_539;
    for (shape, len) in forests(device, TILE) {
        let (tree, parents) = generate(device, shape, len)?;
        let digits = random::values::<u16>(4, len);
        let own: Vec<_> = digits.iter().map(|&digit| [digit.into(), BASE]).collect();
        let expected =
            naive(&parents, &own, append).map(|fold| fold.iter().map(|number| number[0]).collect());
        assert_both(both(&tree, &digits, Horner(BASE))?, expected, &format!("{shape:?} of {len}"));
    }
    Ok(())
}

fn check_trace<const WORDS: usize>(device: &Device, forests: &[(Shape, usize)]) -> Outcome
where
    Trace<WORDS>: TreeReduction<u32, Output = [u32; 3]>,
{
    for &(shape, len) in forests {
        let (tree, parents) = generate(device, shape, len)?;
        let values = random::values::<u32>(5, len);
        let own: Vec<_> = (0..).zip(&values).map(|(node, &value)| ([value ^ node, 31], 1, value)).collect();
        let expected = naive(&parents, &own, |a, b| (append(a.0, b.0), a.1 + b.1, a.2.wrapping_add(b.2)))
            .map(|fold| fold.iter().map(|&(hash, count, sum)| [hash[0], count, sum]).collect());
        assert_both(
            both(&tree, &values, Trace::<WORDS>(len as u32))?,
            expected,
            &format!("{shape:?} of {len}"),
        );
    }
    Ok(())
}

/// A wider state has smaller tiles.
fn states_of_16_bytes(device: &Device) -> Outcome {
    check_trace::<4>(device, &forests(device, TILE / 2))
}

fn states_of_20_bytes(device: &Device) -> Outcome {
    check_trace::<5>(device, &forests(device, TILE / 4))
}

fn states_of_80_bytes(device: &Device) -> Outcome {
    check_trace::<20>(device, &forests(device, TILE / 8))
}

/// The largest forests of the other tests have as many groups, but not on the emulator.
fn paths_through_several_groups_of_tiles() -> Outcome {
    let len = 2 * (TILE / 8).pow(2) + 3 * TILE;
    check_trace::<20>(&Device::emulator(), &[(Shape::Deep, len), (Shape::Forest, len)])
}
