//! Batches of ancestor tests, common ancestors and searches by name.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use warpline::{Device, NO_NODE, Tree};

use super::shapes::{Shape, path_up};
use crate::harness::{Outcome, Trial, assert_refused, assert_same, scaled};

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            pairs_match_walks_to_the_root,
            pairs_in_a_million_deep_or_wide,
            a_node_outside_the_tree_is_reported,
            names_find_their_first_node,
            empty_batches_and_empty_trees;
    ]
}

fn pairs_match_walks_to_the_root(device: &Device) -> Outcome {
    let mut random = Rng::with_seed(1);
    for (shape, len) in Shape::ALL.into_iter().flat_map(|shape| [(shape, 5), (shape, 900)]) {
        let host = Tree::from_parents(&shape.parents(len, &mut random), &vec![0u8; len])?;
        let (tree, parents) = (device.upload(&host)?, host.parents());
        let a: Vec<_> = (0..300).map(|_| random.u32(..len as u32)).collect();
        let near = |&a: &u32| random.u32(a.saturating_sub(3)..(a + 40).min(len as u32));
        let b: Vec<_> = a[..150].iter().map(near).chain(a[150..].iter().rev().copied()).collect();
        let (on_a, on_b) = (device.upload(&a)?, device.upload(&b)?);

        let pairs = || a.iter().zip(&b);
        let above: Vec<u8> = pairs().map(|(&a, &b)| path_up(parents, b).any(|up| up == a).into()).collect();
        assert_same(&device.is_ancestor(&tree, &on_a, &on_b)?.download()?, &above, format!("{shape:?}"));
        let common = pairs().map(|(&a, &b)| {
            let path: HashSet<_> = path_up(parents, a).collect();
            path_up(parents, b).find(|up| path.contains(up)).unwrap_or(NO_NODE)
        });
        let found = device.lowest_common_ancestors(&tree, &on_a, &on_b)?.download()?;
        assert_same(&found, &common.collect::<Vec<_>>(), format!("{shape:?}"));
    }
    Ok(())
}

fn pairs_in_a_million_deep_or_wide(device: &Device) -> Outcome {
    const LEN: u32 = 1_000_000;
    let mut random = Rng::with_seed(2);
    let a: Vec<_> = (0..scaled(device, 500, 50_000)).map(|_| random.u32(..LEN / 2)).collect();
    let b: Vec<_> = a.iter().map(|_| random.u32(LEN / 2..LEN)).collect();
    let (on_a, on_b) = (device.upload(&a)?, device.upload(&b)?);
    for (shape, expected) in [(Shape::Chain, a.clone()), (Shape::Star, vec![0; a.len()])] {
        let parents = shape.parents(LEN as usize, &mut random);
        let tree = device.upload(Tree::from_parents(&parents, &parents)?)?;
        assert_same(
            &device.lowest_common_ancestors(&tree, &on_b, &on_a)?.download()?,
            &expected,
            format!("{shape:?}"),
        );
    }
    Ok(())
}

fn a_node_outside_the_tree_is_reported(device: &Device) -> Outcome {
    let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 0], &[0.0; 3])?)?;
    let good = device.upload(&[0, 1, 2])?;
    for outside in [3, NO_NODE] {
        let bad = device.upload(&[0, outside, 1])?;
        assert_refused(device.is_ancestor(&tree, &bad, &good)?.download(), &["pair 1", "not in the tree"]);
        assert_refused(device.lowest_common_ancestors(&tree, &good, &bad)?.download(), &["pair 1"]);
    }
    assert_eq!(device.is_ancestor(&tree, &good, &good)?.download()?, [1, 1, 1]);
    assert_refused(device.is_ancestor(&tree, &good, good.slice(1..)?), &["3 nodes with 2"]);
    assert_refused(
        device.lowest_common_ancestors_into(&tree, &good, &good, &mut device.zeros(2)?),
        &["3 pairs"],
    );
    assert_refused(device.find_nodes_into(&tree, &["a"], &mut device.zeros(2)?), &["1 names", "2 elements"]);
    Ok(())
}

fn names_find_their_first_node(device: &Device) -> Outcome {
    let mut random = Rng::with_seed(3);
    let len = scaled(device, 3000, 200_000);
    let mut name = || {
        (0..random.usize(..len.ilog(3) as usize)).map(|_| ['a', 'A', 'é', ' '][random.usize(..4)]).collect()
    };
    let names: Vec<String> = (0..len).map(|_| name()).collect();
    let wanted: Vec<String> = (0..len / 2).map(|_| name()).collect();
    let host = Tree::from_named_parents(&Shape::Forest.parents(len, &mut random), &names, &vec![0f32; len])?;
    let firsts: HashMap<_, _> = (0..len as u32).rev().map(|node| (host.name(node), node)).collect();
    let expected: Vec<_> =
        wanted.iter().map(|name| firsts.get(name.as_str()).map_or(NO_NODE, |&node| node)).collect();
    assert!(expected.contains(&NO_NODE) && expected.iter().any(|&node| node != NO_NODE));

    let tree = device.upload(&host)?;
    for count in [1, 2, 257, wanted.len()] {
        assert_same(&device.find_nodes(&tree, &wanted[..count])?.download()?, &expected[..count], count);
    }
    Ok(())
}

fn empty_batches_and_empty_trees(device: &Device) -> Outcome {
    let none = device.zeros::<u32>(0)?;
    for parents in [&[][..], &[NO_NODE]] {
        let tree = device.upload(Tree::from_parents(parents, parents)?)?;
        assert!(device.is_ancestor(&tree, &none, &none)?.download()?.is_empty());
        assert!(device.lowest_common_ancestors(&tree, &none, &none)?.download()?.is_empty());
        assert!(device.find_nodes(&tree, &[""; 0])?.download()?.is_empty());
        let unnamed = if parents.is_empty() { NO_NODE } else { 0 };
        assert_eq!(device.find_nodes(&tree, &["a", ""])?.download()?, [NO_NODE, unnamed]);
    }
    Ok(())
}
