//! A tree to a device and back, and into a user's kernel.

use fastrand::Rng;
use warpline::{Device, NO_NODE, Tree};
use warpline_test_kernels::tree::{describe, fourth_child};

use super::shapes::{Shape, path_up, shuffled};
use crate::harness::{Outcome, Trial, assert_refused, assert_same};

pub fn tests() -> Vec<Trial> {
    tests![
        every_device: one_transfer_each_way, a_changed_tree_reuses_the_allocation, new_values_give_new_results;
        own_kernels: a_kernel_sees_what_the_host_does;
        once: a_kernel_cannot_read_a_child_that_is_not_there;
    ]
}

fn forest(len: usize) -> warpline::Result<Tree<f64>> {
    let mut random = Rng::with_seed(len as u64);
    let parents = shuffled(&Shape::Forest.parents(len, &mut random), &mut random);
    let names: Vec<_> = (0..len).map(|node| "ñ".repeat(node % 4) + &node.to_string()).collect();
    Tree::from_named_parents(&parents, &names, &(0..len).map(|_| random.f64()).collect::<Vec<_>>())
}

fn one_transfer_each_way(device: &Device) -> Outcome {
    for len in [0, 1, 200_000] {
        let (host, before) = (forest(len)?, device.counters());
        assert_eq!(device.upload(&host)?.download()?, host);
        let after = device.counters();
        assert_eq!((after.uploads - before.uploads, after.downloads - before.downloads), (1, 1));
        assert_eq!(device.upload(host.clone())?.download()?, host);
    }
    Ok(())
}

fn a_changed_tree_reuses_the_allocation(device: &Device) -> Outcome {
    let mut tree = device.upload(&forest(1000)?)?;
    for (len, allocations) in [(400, 0), (0, 0), (1000, 0), (1100, 1), (1400, 0), (5000, 1)] {
        let (host, before) = (forest(len)?, device.counters());
        tree.upload(&host)?;
        let after = device.counters();
        assert_eq!(
            (after.allocations - before.allocations, after.uploads - before.uploads),
            (allocations, 1),
            "{len}"
        );
        assert_eq!(tree.download()?, host);
        let sizes: Vec<_> = (0..len as u32).map(|node| host.subtree(node).len() as u32).collect();
        assert_same(&device.subtree_sizes(&tree)?.download()?, &sizes, len);
    }
    device.set_memory_limit(0);
    assert_refused(tree.upload(&forest(9000)?), &["out of memory"]);
    assert_eq!(tree.download()?, forest(5000)?);
    Ok(())
}

fn new_values_give_new_results(device: &Device) -> Outcome {
    let mut tree =
        device.upload(Tree::from_named_parents(&[NO_NODE, 0, 1], &["a", "b", "c"], &[1.0f32; 3])?)?;
    let uploads = device.counters().uploads;
    for expected in [[3.0, 2.0, 1.0], [6.0, 3.0, 1.0]] {
        let sums = device.subtree_sums(&tree, tree.values())?;
        device.copy_into(&sums, tree.values_mut())?;
        assert_eq!(
            tree.download()?,
            Tree::from_named_parents(&[NO_NODE, 0, 1], &["a", "b", "c"], &expected)?
        );
    }
    assert_eq!(device.counters().uploads, uploads);
    Ok(())
}

fn a_kernel_sees_what_the_host_does(device: &Device) -> Outcome {
    let host = forest(700)?;
    let last = host.len() as u32 - 1;
    let digest = |digest: u32, item: u32| digest.wrapping_mul(31).wrapping_add(item);
    let expected = (0..=last).map(|node| {
        [
            host.values()[node as usize].to_bits() as u32,
            (host.values()[node as usize].to_bits() >> 32) as u32,
            host.parent(node).unwrap_or(NO_NODE),
            host.subtree(node).end,
            host.input_indices()[node as usize],
            host.children(node).iter().copied().fold(0, digest),
            host.name(node).bytes().map(u32::from).fold(0, digest),
            host.roots().get(node as usize).map_or(NO_NODE, |&root| root),
            path_up(host.parents(), last).any(|up| up == node).into(),
            path_up(host.parents(), node).find(|&up| host.subtree(up).contains(&last)).unwrap_or(NO_NODE),
        ]
    });
    let (tree, mut found) = (device.upload(&host)?, device.zeros(host.len())?);
    device.launch(describe(), tree.len(), (&tree, &mut found))?;
    assert_same(&found.download()?, &expected.collect::<Vec<_>>(), "the descriptions");
    Ok(())
}

fn a_kernel_cannot_read_a_child_that_is_not_there() -> Outcome {
    let device = Device::emulator();
    let tree = device.upload(Tree::from_parents(&[NO_NODE, 0, 0, 0, 1], &[0.0; 5])?)?;
    assert_refused(
        device.launch(fourth_child(), 1, (&tree, &mut device.zeros(1)?)),
        &["fourth_child", "bounds"],
    );
    assert_refused(
        Device::emulator().launch(fourth_child(), 1, (&tree, &mut device.zeros(1)?)),
        &["another device"],
    );
    Ok(())
}
