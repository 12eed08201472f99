//! Building a tree on the device, against the host's flattening.

use fastrand::Rng;
use warpline::{Device, DeviceKind, DeviceTree, NO_NODE, Pod, Tree};

use super::shapes::{Shape, shuffled};
use crate::harness::{Outcome, Trial, assert_refused, assert_same, scaled};

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            any_shape_in_any_order_equals_the_hosts_tree,
            values_of_any_size_and_alignment_move_with_their_nodes,
            bad_parents_give_the_hosts_errors,
            launches_grow_with_the_logarithm_of_the_size;
    ]
}

fn build<T: Pod>(device: &Device, parents: &[u32], values: &[T]) -> warpline::Result<DeviceTree<T>> {
    DeviceTree::from_parents(&device.upload(parents)?, &device.upload(values)?)
}

fn any_shape_in_any_order_equals_the_hosts_tree(device: &Device) -> Outcome {
    let mut random = Rng::with_seed(1);
    let small = Shape::ALL.into_iter().flat_map(|shape| [0, 2, 15].map(|len| (shape, len)));
    let edges = [16, 2047, 2048, scaled(device, 2049, 300_001)];
    let main = [Shape::Chain, Shape::Star, Shape::Forest, Shape::Random];
    for (shape, len) in small.chain(main.into_iter().flat_map(|shape| edges.map(|len| (shape, len)))) {
        let ordered = shape.parents(len, &mut random);
        let parents = if len % 2 == 0 { ordered } else { shuffled(&ordered, &mut random) };
        let values: Vec<_> = (0..len as u32).collect();
        let (tree, expected) = (build(device, &parents, &values)?, Tree::from_parents(&parents, &values)?);
        assert_same(
            &tree.input_indices().download()?,
            expected.input_indices(),
            format!("{shape:?} of {len}"),
        );
        assert_eq!(tree.download()?, expected, "{shape:?} of {len}");
    }
    Ok(())
}

fn values_of_any_size_and_alignment_move_with_their_nodes(device: &Device) -> Outcome {
    let (parents, bytes) = ([2, NO_NODE, 1], (0..49).collect::<Vec<u8>>());
    let (on_parents, on_bytes) = (device.upload(&parents)?, device.upload(&bytes)?);
    let odd = DeviceTree::from_parents(&on_parents, on_bytes.slice(..9)?.cast::<[u8; 3]>()?)?;
    assert_eq!(odd.download()?, Tree::from_parents(&parents, bytes[..9].as_chunks().0)?);
    for start in [0, 1] {
        let wide =
            DeviceTree::from_parents(&on_parents, on_bytes.slice(start..start + 48)?.cast::<[u8; 16]>()?)?;
        assert_eq!(wide.download()?, Tree::from_parents(&parents, bytes[start..].as_chunks().0)?);
    }
    Ok(())
}

fn bad_parents_give_the_hosts_errors(device: &Device) -> Outcome {
    let ring: Vec<u32> = (0..700).map(|node| (node + 1) % 700).collect();
    let mut cut = Shape::Chain.parents(700, &mut Rng::with_seed(2));
    cut[300] = 600;
    for parents in [&[0][..], &[NO_NODE, 2, 1], &[NO_NODE, 2], &[1, 0, NO_NODE - 1], &ring, &cut] {
        let expected = Tree::from_parents(parents, parents).unwrap_err().to_string();
        assert_eq!(build(device, parents, parents).unwrap_err().to_string(), expected);
    }
    assert_refused(build(device, &[NO_NODE], &[1u8, 2]), &["2 values", "1 nodes"]);
    let (parents, elsewhere) = (device.upload(&[NO_NODE])?, Device::emulator().upload(&[1u8])?);
    assert_refused(DeviceTree::from_parents(&parents, &elsewhere), &["the array of values"]);
    Ok(device.wait()?)
}

fn launches_grow_with_the_logarithm_of_the_size(device: &Device) -> Outcome {
    if device.kind() == DeviceKind::Cpu {
        return Ok(());
    }
    let len = scaled(device, 1 << 12, 1 << 20);
    let chain = Shape::Chain.parents(len, &mut Rng::with_seed(3));
    let (parents, before) = (device.upload(&chain)?, device.counters());
    DeviceTree::from_parents(&parents, &parents)?;
    let after = device.counters();
    assert!(after.launches - before.launches <= u64::from(2 * len.ilog2() + 30));
    assert_eq!(after.downloads - before.downloads, 1);
    Ok(())
}
