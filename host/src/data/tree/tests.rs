//! The parts of a block that only this module can see.

use warpline_device::internal::tree_layout::{MAX_NODES, Section};

use super::{NO_NODE, TASK, Tree, flatten};

#[test]
fn sizes_past_32_bit_indices_are_refused() {
    assert!(flatten::check_size(MAX_NODES, u32::MAX as usize).is_ok());
    let nodes = flatten::check_size(MAX_NODES + 1, 0).unwrap_err().to_string();
    assert!(nodes.contains("32-bit") && nodes.contains(&format!("{} nodes", MAX_NODES + 1)), "{nodes}");
    let names = flatten::check_size(1, 1 << 32).unwrap_err().to_string();
    assert!(names.contains("names take 4294967296 bytes"), "{names}");
}

#[test]
fn any_ancestor_is_a_logarithmic_number_of_jumps_away() {
    let len = 1 << 16;
    let parents: Vec<u32> = std::iter::once(NO_NODE).chain(0..len - 1).collect();
    let tree = Tree::from_parents(&parents, &parents).unwrap();
    let jumps = tree.section(Section::Jumps);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let mut node = random.u32(..len);
        let goal = random.u32(..=node);
        let mut steps = 0;
        while node != goal {
            node = if jumps[node as usize] >= goal { jumps[node as usize] } else { node - 1 };
            steps += 1;
        }
        assert!(steps <= 3 * len.ilog2(), "{steps} steps to {goal}");
    }
}

#[test]
fn the_number_of_threads_changes_neither_a_tree_nor_an_error() {
    let pools = [1, 4].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    let (len, mut random) = (4 * TASK as u32 + 7, fastrand::Rng::with_seed(2));
    let mut numbers: Vec<u32> = (0..len).collect();
    random.shuffle(&mut numbers);
    let names: Vec<_> = (0..len as usize).map(|node| &"abc"[node % 4..]).collect();
    let number = |node: u32| numbers.get(node as usize).map_or(NO_NODE, |&number| number);
    let shapes: [&mut dyn FnMut(u32) -> u32; 4] = [
        &mut |node| node.wrapping_sub(1),
        &mut |node| if node == 0 { NO_NODE } else { 0 },
        &mut |node| if node % 999 == 0 { NO_NODE } else { random.u32(..node) },
        &mut |node| if node == 900 { 5000 } else { node.wrapping_sub(1) },
    ];
    for (shape, parent) in shapes.into_iter().enumerate() {
        let mut parents = vec![0; len as usize];
        (0..len).for_each(|node| parents[number(node) as usize] = number(parent(node)));
        let build =
            || Tree::from_named_parents(&parents, &names, &numbers).map_err(|error| error.to_string());
        let [one, four] = pools.each_ref().map(|pool| pool.install(build));
        assert_eq!((one.is_ok(), one), (shape < 3, four));
    }
}
