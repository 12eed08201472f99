//! From a parent array in any order to a block in preorder, in linear time and without recursion.

use bytemuck::Pod;
use rayon::prelude::*;
use warpline_device::internal::tree_layout::{HEADER_WORDS, Layout, MAX_NODES, NO_NODE, SECTIONS};

use super::Tree;
use crate::error::{Error, Result, ensure};
use crate::sys::host_vec;

/// The fewest nodes that repay handing them to another thread.
const TASK: usize = 1 << 16;

/// Nodes of the input that are their own ancestors, each followed by its parent.
pub(crate) struct Cycle(Vec<u32>);

impl Cycle {
    /// The earliest node that is on any cycle.
    pub(crate) fn first(&self) -> usize {
        self.0[0] as usize
    }

    /// Says what is wrong, with each node as `label` calls it.
    pub(crate) fn describe(&self, label: impl Fn(usize) -> String) -> String {
        const SHOWN: usize = 5;
        let mut steps: Vec<_> = self.0.iter().take(SHOWN).map(|&node| label(node as usize)).collect();
        if self.0.len() > SHOWN {
            steps.push(format!("({} more)", self.0.len() - SHOWN));
        }
        steps.push(label(self.first()));
        format!("the parents form a cycle that reaches no root: {}", steps.join(" -> "))
    }
}

/// Refuses a forest that 32-bit indices cannot address.
pub(crate) fn check_size(nodes: usize, name_bytes: usize) -> Result<()> {
    ensure!(
        nodes <= MAX_NODES,
        "the tree is too large for 32-bit indices: it has {nodes} nodes, and the limit is {MAX_NODES}"
    );
    ensure!(
        u32::try_from(name_bytes).is_ok(),
        "the tree is too large for 32-bit indices: its names take {name_bytes} bytes, and the limit is {}",
        u32::MAX
    );
    Ok(())
}

pub(super) fn from_parents<'a, T: Pod>(
    parents: &[u32],
    values: &[T],
    name: impl Fn(usize) -> &'a str,
) -> Result<Tree<T>> {
    let len = parents.len();
    check_size(len, 0)?;
    ensure!(values.len() == len, "{} values were given for {len} nodes", values.len());
    for (node, &parent) in parents.iter().enumerate() {
        ensure!(
            parent == NO_NODE || (parent as usize) < len,
            "node {node} has the unknown parent {parent}: there are {len} nodes, and a root's parent is NO_NODE"
        );
    }
    let cycle = |cycle: Cycle| Error::invalid(cycle.describe(|node| format!("node {node}")));
    flatten(parents, values, name, cycle)
}

/// Builds the block. There is a value for each node, and every parent is a node or [`NO_NODE`].
pub(crate) fn flatten<'a, T: Pod>(
    input_parents: &[u32],
    input_values: &[T],
    name: impl Fn(usize) -> &'a str,
    refuse: impl FnOnce(Cycle) -> Error,
) -> Result<Tree<T>> {
    const { assert!(size_of::<T>() > 0 && align_of::<T>() <= 16, "values must have a size and align to 16") };
    let len = input_parents.len();
    let name_bytes = (0..len).map(|node| name(node).len()).sum();
    check_size(len, name_bytes)?;
    let layout = Layout::new(len as u32, size_of::<T>() as u32, name_bytes as u32);
    let mut block = host_vec::<u128>(layout.bytes() / size_of::<u128>())?;

    let (words, rest) = bytemuck::cast_slice_mut::<_, u8>(&mut block).split_at_mut(layout.values().start);
    let (values, pool) = rest.split_at_mut(layout.values().len());
    let (header, sections) = bytemuck::cast_slice_mut::<_, u32>(words).split_at_mut(HEADER_WORDS);
    header.copy_from_slice(&layout.header());
    let mut sections = sections.chunks_exact_mut(layout.stride());
    let [parents, ends, jumps, child_starts, children, name_starts, inputs]: [_; SECTIONS] =
        std::array::from_fn(|_| sections.next().expect("the layout has room for every section"));
    let [parents, ends, jumps, children, inputs] =
        [parents, ends, jumps, children, inputs].map(|s| &mut s[..len]);

    // Three sections that are written last serve as scratch until then.
    let (sizes, positions) = (&mut *children, &mut *jumps);
    number(input_parents, sizes, positions, parents).map_err(refuse)?;
    for (input, &position) in positions.iter().enumerate() {
        inputs[position as usize] = input as u32;
    }
    let input_values = bytemuck::cast_slice::<T, u8>(input_values);
    let nodes = (0..len as u32, &*inputs, &mut *ends, values.par_chunks_exact_mut(size_of::<T>()));
    nodes.into_par_iter().with_min_len(TASK).for_each(|(node, &input, end, value)| {
        *end = node + sizes[input as usize];
        value.copy_from_slice(&input_values[input as usize * size_of::<T>()..][..size_of::<T>()]);
    });

    let mut used = 0;
    for (&input, end) in inputs.iter().zip(&mut name_starts[1..]) {
        let name = name(input as usize).as_bytes();
        pool[used..][..name.len()].copy_from_slice(name);
        used += name.len();
        *end = used as u32;
    }
    link_children(ends, parents, child_starts, children);
    link_jumps(parents, jumps);
    Ok(Tree::from_block(block, layout))
}

/// Finds the size of each node's subtree, and its position in preorder. `taken` is zeroed scratch.
fn number(parents: &[u32], sizes: &mut [u32], positions: &mut [u32], taken: &mut [u32]) -> Result<(), Cycle> {
    sizes.fill(1);
    let with_parent = |node: usize| (parents[node] != NO_NODE).then_some((node, parents[node] as usize));
    let links = (0..parents.len()).filter_map(with_parent);
    let upwards = if links.clone().all(|(node, parent)| parent < node) {
        links.clone().rev().for_each(|(node, parent)| sizes[parent] += sizes[node]);
        None
    } else {
        Some(peel(parents, sizes, taken)?)
    };

    // A node comes after its parent and the subtrees of its earlier siblings.
    let mut taken_by_roots = 0;
    for ((&parent, &size), position) in parents.iter().zip(&*sizes).zip(&mut *positions) {
        let taken = taken.get_mut(parent as usize).unwrap_or(&mut taken_by_roots);
        *position = *taken;
        *taken += size;
    }
    let place = |(node, parent): (usize, usize)| positions[node] += positions[parent] + 1;
    match upwards {
        None => links.for_each(place),
        Some(upwards) => upwards.iter().rev().filter_map(|&node| with_parent(node as usize)).for_each(place),
    }
    Ok(())
}

/// Takes the forest apart from its leaves, adding up `sizes`, and gives the nodes with children before parents.
/// What cannot be taken is a cycle. Otherwise `children_left` is all zeros before and after.
fn peel(parents: &[u32], sizes: &mut [u32], children_left: &mut [u32]) -> Result<Vec<u32>, Cycle> {
    for &parent in parents.iter().filter(|&&parent| parent != NO_NODE) {
        children_left[parent as usize] += 1;
    }
    let mut upwards = Vec::with_capacity(parents.len());
    for start in (0..parents.len()).rev() {
        // The loop has yet to reach the nodes before `start`, so the climb leaves those to it.
        let mut node = start;
        while node >= start && children_left[node] == 0 {
            upwards.push(node as u32);
            if parents[node] == NO_NODE {
                break;
            }
            let parent = parents[node] as usize;
            sizes[parent] += sizes[node];
            children_left[parent] -= 1;
            node = parent;
        }
    }
    match children_left.iter().position(|&left| left > 0).map(|node| node as u32) {
        None => Ok(upwards),
        Some(first) => {
            let next = |&node: &u32| Some(parents[node as usize]).filter(|&parent| parent != first);
            Err(Cycle(std::iter::successors(Some(first), next).collect()))
        }
    }
}

fn link_children(ends: &[u32], parents: &mut [u32], starts: &mut [u32], children: &mut [u32]) {
    let mut listed = 0;
    let roots = std::iter::once((NO_NODE, 0..ends.len() as u32));
    let families = ends.iter().zip(0..).map(|(&end, node)| (node, node + 1..end));
    for (start, (parent, mut siblings)) in starts.iter_mut().zip(roots.chain(families)) {
        while !siblings.is_empty() {
            parents[siblings.start as usize] = parent;
            children[listed] = siblings.start;
            listed += 1;
            siblings.start = ends[siblings.start as usize];
        }
        *start = listed as u32;
    }
}

/// Myers' rule: where the parent's jump and the one after it are equally long, a node jumps over both.
fn link_jumps(parents: &[u32], jumps: &mut [u32]) {
    // A jump of rank k spans 2^k - 1 levels.
    let mut ranks = vec![0u8; parents.len()];
    for (node, &parent) in parents.iter().enumerate() {
        if parent == NO_NODE {
            jumps[node] = node as u32;
            continue;
        }
        let (rank, next) = (ranks[parent as usize], jumps[parent as usize] as usize);
        (jumps[node], ranks[node]) = if rank == ranks[next] { (jumps[next], rank + 1) } else { (parent, 1) };
    }
}
