//! From a parent array in any order to a block in preorder, in linear time and without recursion.

use bytemuck::Pod;
use warpline_device::tree::layout::{HEADER_WORDS, Layout, MAX_NODES, NO_NODE, SECTIONS};

use super::Tree;
use crate::error::{Error, Result, ensure};

/// Where each node of the input goes.
pub(crate) struct Preorder {
    positions: Vec<u32>,
    sizes: Vec<u32>,
}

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
    let order =
        preorder(parents).map_err(|cycle| Error::invalid(cycle.describe(|node| format!("node {node}"))))?;
    order.into_tree(parents, values, name)
}

/// Numbers the nodes in preorder. Every parent is an index into `parents`, or [`NO_NODE`].
pub(crate) fn preorder(parents: &[u32]) -> Result<Preorder, Cycle> {
    let (upwards, sizes) = peel(parents)?;

    // A node comes after its parent and the subtrees of its earlier siblings. The last slot is the roots'.
    let mut taken = vec![0u32; parents.len() + 1];
    let mut positions = Vec::with_capacity(parents.len());
    for (&parent, &size) in parents.iter().zip(&sizes) {
        let taken = &mut taken[parents.len().min(parent as usize)];
        positions.push(*taken);
        *taken += size;
    }
    for &node in upwards.iter().rev() {
        let parent = parents[node as usize];
        if parent != NO_NODE {
            positions[node as usize] += positions[parent as usize] + 1;
        }
    }
    Ok(Preorder { positions, sizes })
}

/// Takes the forest apart from its leaves. Gives the nodes with children before parents, and each subtree's
/// size. What cannot be taken is a cycle.
fn peel(parents: &[u32]) -> Result<(Vec<u32>, Vec<u32>), Cycle> {
    let mut children_left = vec![0u32; parents.len()];
    for &parent in parents.iter().filter(|&&parent| parent != NO_NODE) {
        children_left[parent as usize] += 1;
    }
    let mut sizes = vec![1; parents.len()];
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
        None => Ok((upwards, sizes)),
        Some(first) => {
            let next = |&node: &u32| Some(parents[node as usize]).filter(|&parent| parent != first);
            Err(Cycle(std::iter::successors(Some(first), next).collect()))
        }
    }
}

impl Preorder {
    /// Fills a block from the input that was numbered.
    pub(crate) fn into_tree<'a, T: Pod>(
        self,
        input_parents: &[u32],
        input_values: &[T],
        name: impl Fn(usize) -> &'a str,
    ) -> Result<Tree<T>> {
        const { assert!(size_of::<T>() > 0 && align_of::<T>() <= 16, "values must have a size and align to 16") };
        let len = input_parents.len();
        let name_bytes = (0..len).map(|node| name(node).len()).sum();
        check_size(len, name_bytes)?;
        let layout = Layout::new(len as u32, size_of::<T>() as u32, name_bytes as u32);
        let mut block = bytemuck::try_zeroed_vec::<u128>(layout.bytes() / 16)
            .map_err(|()| Error::out_of_memory::<u8>(layout.bytes(), "the host"))?;

        let (words, rest) = bytemuck::cast_slice_mut::<_, u8>(&mut block).split_at_mut(layout.values().start);
        let (values, pool) = rest.split_at_mut(layout.values().len());
        let (header, sections) = bytemuck::cast_slice_mut::<_, u32>(words).split_at_mut(HEADER_WORDS);
        header.copy_from_slice(&layout.header());
        let mut sections = sections.chunks_exact_mut(layout.stride());
        let [parents, ends, jumps, child_starts, children, name_starts, inputs]: [_; SECTIONS] =
            std::array::from_fn(|_| sections.next().expect("the layout has room for every section"));

        let Self { positions, sizes } = self;
        let values = bytemuck::cast_slice_mut::<_, T>(values);
        for (input, (&position, &parent)) in positions.iter().zip(input_parents).enumerate() {
            let node = position as usize;
            parents[node] = if parent == NO_NODE { NO_NODE } else { positions[parent as usize] };
            ends[node] = position + sizes[input];
            inputs[node] = input as u32;
            values[node] = input_values[input];
        }
        drop((positions, sizes));

        let mut used = 0;
        for (node, &input) in inputs[..len].iter().enumerate() {
            let name = name(input as usize).as_bytes();
            pool[used..][..name.len()].copy_from_slice(name);
            used += name.len();
            name_starts[node + 1] = used as u32;
        }
        list_children(&ends[..len], child_starts, children);
        link_jumps(&parents[..len], jumps);
        Ok(Tree::from_block(block, layout))
    }
}

fn list_children(ends: &[u32], starts: &mut [u32], children: &mut [u32]) {
    let mut listed = 0;
    let roots = std::iter::once(0..ends.len() as u32);
    let descendants = ends.iter().zip(1..).map(|(&end, first)| first..end);
    for (start, mut siblings) in starts.iter_mut().zip(roots.chain(descendants)) {
        while !siblings.is_empty() {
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
