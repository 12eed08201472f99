//! Distances between nodes, against walks from node to node.

use fastrand::Rng;
use warpline::{Device, NO_NODE, Tree};

use super::shapes::Shape;
use crate::harness::{Outcome, Trial, assert_refused, assert_same, scaled};

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            distances_match_walks,
            values_off_the_path_do_not_matter,
            floats_have_the_bits_of_the_cpu,
            bad_pairs_are_reported;
    ]
}

/// In preorder, the later of two different nodes is not their common ancestor.
fn walk(tree: &Tree<i64>, mut a: u32, mut b: u32) -> Option<i64> {
    let (mut sum, values, parents) = (0, tree.values(), tree.parents());
    while a != b {
        let later = a.max(b) as usize;
        (sum, a, b) = (sum + values[later], a.min(b), Some(parents[later]).filter(|&up| up != NO_NODE)?);
    }
    Some(sum)
}

fn distances_match_walks(device: &Device) -> Outcome {
    let mut random = Rng::with_seed(1);
    for (shape, len) in Shape::ALL.into_iter().flat_map(|shape| [1, 4, 8, 2100].map(|len| (shape, len))) {
        let values: Vec<_> = (0..len).map(|_| random.i64(-99..1000)).collect();
        let host = Tree::from_parents(&shape.parents(len, &mut random), &values)?;
        let mut nodes = || (0..100).map(|_| random.u32(..len as u32)).collect::<Vec<_>>();
        let (a, b) = ([nodes(), vec![0]].concat(), [nodes(), vec![len as u32 - 1]].concat());
        let expected: Vec<_> =
            a.iter().zip(&b).map(|(&a, &b)| walk(&host, a, b).unwrap_or(i64::MAX)).collect();
        let tree = device.upload(&host)?;
        let found = device.node_distances(&tree, tree.values(), &device.upload(&a)?, &device.upload(&b)?)?;
        assert_same(&found.download()?, &expected, format!("{shape:?} of {len}"));
    }
    Ok(())
}

fn values_off_the_path_do_not_matter(device: &Device) -> Outcome {
    let len = scaled(device, 3000, 1_000_000);
    let mut values = vec![0.125f32; len];
    values[..len - 100].fill(1e30);
    values[7] = f32::NAN;
    let tree =
        device.upload(Tree::from_parents(&Shape::Chain.parents(len, &mut Rng::with_seed(2)), &values)?)?;
    let last = len as u32 - 1;
    let (a, b) = (device.upload(&[last; 3])?, device.upload(&[last, last - 1, last - 100])?);
    let mut found = device.node_distances(&tree, tree.values(), &a, &b)?;
    let allocations = device.counters().allocations;
    device.node_distances_into(&tree, tree.values(), &b, &a, &mut found)?;
    assert_eq!((found.download()?, device.counters().allocations), (vec![0.0, 0.125, 12.5], allocations));
    Ok(())
}

fn floats_have_the_bits_of_the_cpu(device: &Device) -> Outcome {
    let (len, mut random) = (3000, Rng::with_seed(3));
    let values: Vec<_> = (0..len).map(|_| random.f64()).collect();
    let host = Tree::from_parents(&Shape::Forest.parents(len, &mut random), &values)?;
    let nodes: Vec<_> = (0..600).map(|_| random.u32(..len as u32)).collect();
    let on = |device: &Device| {
        let (tree, nodes) = (device.upload(&host)?, device.upload(&nodes)?);
        device.node_distances(&tree, tree.values(), nodes.slice(..300)?, nodes.slice(300..)?)?.download()
    };
    let expected = on(&Device::cpu())?;
    assert!(expected.contains(&f64::INFINITY) && expected.iter().any(|distance| distance.is_finite()));
    assert_same(&on(device)?, &expected, "a forest");
    Ok(())
}

fn bad_pairs_are_reported(device: &Device) -> Outcome {
    let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 0], &[1.0; 3])?)?;
    let (values, good, none) = (tree.values(), device.upload(&[0, 1, 2])?, device.zeros::<u32>(0)?);
    for outside in [3, NO_NODE] {
        let bad = device.upload(&[0, outside, 1])?;
        assert_refused(
            device.node_distances(&tree, values, &bad, &good)?.download(),
            &["pair 1", "not in the tree"],
        );
    }
    assert_refused(device.node_distances(&tree, values, &good, &none), &["3 nodes with 0"]);
    assert_refused(
        device.node_distances(&tree, values.slice(1..)?, &good, &good),
        &["3 nodes", "2 elements"],
    );
    assert!(device.node_distances(&tree, values, &none, &none)?.download()?.is_empty());
    let (empty, first) = (device.upload(Tree::<f64>::from_parents(&[], &[])?)?, good.slice(..1)?);
    assert_refused(device.node_distances(&empty, empty.values(), first, first)?.download(), &["pair 0"]);
    Ok(())
}
