//! Forests to test on, and their figures worked out the slow and obvious way.

use fastrand::Rng;
use warpline::NO_NODE;

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Chain,
    Star,
    Binary,
    /// Each node hangs from any earlier one.
    Random,
    /// Each node hangs from one of the few before it.
    Deep,
    /// A chain with a leaf after each link's subtree, so that all subtrees end in different places.
    Comb,
    /// Many trees of mixed depth.
    Forest,
    Roots,
}

impl Shape {
    pub const ALL: [Self; 8] = [
        Self::Chain,
        Self::Star,
        Self::Binary,
        Self::Random,
        Self::Deep,
        Self::Comb,
        Self::Forest,
        Self::Roots,
    ];

    /// A parent array in which parents come before their children.
    pub fn parents(self, len: usize, random: &mut Rng) -> Vec<u32> {
        let links = len.div_ceil(2) as u32;
        let parent = |node: u32| match self {
            _ if node == 0 => NO_NODE,
            Self::Chain => node - 1,
            Self::Star => 0,
            Self::Binary => (node - 1) / 2,
            Self::Random => random.u32(..node),
            Self::Deep => random.u32(node.saturating_sub(4)..node),
            Self::Comb if node < links => node - 1,
            Self::Comb => node - links,
            Self::Forest if random.u32(..300) == 0 => NO_NODE,
            Self::Forest => random.u32(node.saturating_sub(30)..node),
            Self::Roots => NO_NODE,
        };
        (0..len as u32).map(parent).collect()
    }
}

/// The same forest with its nodes numbered at random.
pub fn shuffled(parents: &[u32], random: &mut Rng) -> Vec<u32> {
    let mut numbers: Vec<u32> = (0..parents.len() as u32).collect();
    random.shuffle(&mut numbers);
    let mut result = vec![NO_NODE; parents.len()];
    for (&number, &parent) in numbers.iter().zip(parents).filter(|(_, parent)| **parent != NO_NODE) {
        result[number as usize] = numbers[parent as usize];
    }
    result
}

/// `node`, its parent, and so on up to its root.
pub fn path_up(parents: &[u32], node: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(node), |&node| {
        Some(parents[node as usize]).filter(|&parent| parent != NO_NODE)
    })
}

/// Folds each node's result into its parent's. Parents come before their children.
pub fn fold_up<T: Copy>(parents: &[u32], mut results: Vec<T>, fold: impl Fn(T, T) -> T) -> Vec<T> {
    for (node, &parent) in parents.iter().enumerate().rev().filter(|(_, parent)| **parent != NO_NODE) {
        results[parent as usize] = fold(results[parent as usize], results[node]);
    }
    results
}

/// The sums of the values from below the root down to each node. Parents come before their children.
pub fn sum_down<T: Copy + Default>(parents: &[u32], values: &[T], add: impl Fn(T, T) -> T) -> Vec<T> {
    let mut sums = vec![T::default(); parents.len()];
    for (node, &parent) in parents.iter().enumerate().filter(|(_, parent)| **parent != NO_NODE) {
        sums[node] = add(sums[parent as usize], values[node]);
    }
    sums
}
