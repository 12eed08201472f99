//! The parts of a block that only this module can see.

use warpline_device::internal::tree_layout::{MAX_NODES, Section};

use super::{NO_NODE, Tree, flatten};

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
