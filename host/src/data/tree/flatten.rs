//! From a parent array in any order to a block in preorder, in linear time and without recursion.
//!
//! First the nodes get their numbers: from the sizes of their subtrees, or on many cores from the Euler [`tour`].
//! Then the values, the names and the [`links`] follow, side by side.

use bytemuck::Pod;
use warpline_device::internal::tree_layout::{HEADER_WORDS, Layout, MAX_NODES, NO_NODE};
use warpline_device::internal::tree_spine;

use super::{TASK, Tree, links, tour};
use crate::error::{Error, Result, ensure};
use crate::sys::{host_vec, parallel};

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

    let input_values = bytemuck::cast_slice(input_values);
    fill(&mut block, layout, input_parents, input_values, &name).map_err(refuse)?;
    Ok(Tree::from_block(block, layout))
}

/// Fills a block of zeros.
fn fill<'a>(
    block: &mut [u128],
    layout: Layout,
    input_parents: &[u32],
    input_values: &[u8],
    name: &dyn Fn(usize) -> &'a str,
) -> Result<(), Cycle> {
    let (len, stride) = (layout.nodes(), layout.stride());
    let (words, rest) = bytemuck::cast_slice_mut::<_, u8>(block).split_at_mut(layout.values().start);
    let (words, marks) = words[..layout.marks().end].split_at_mut(layout.marks().start);
    let (values, pool) = rest.split_at_mut(layout.values().len());
    let (header, sections) = bytemuck::cast_slice_mut::<_, u32>(words).split_at_mut(HEADER_WORDS);
    header.copy_from_slice(&layout.header());
    let [parents, ends, later, inputs] = sections
        .get_disjoint_mut([
            0..len,
            stride..stride + len,
            2 * stride..6 * stride,
            6 * stride..6 * stride + len,
        ])
        .expect("the layout has room for every section");

    // The sections that are written later serve as scratch until then. The tour leaves it to `number` to name a cycle.
    if !(tour::repays(len) && tour::number(input_parents, later, inputs, ends)) {
        let (positions, sizes) = later.split_at_mut(stride);
        let (positions, sizes) = (&mut positions[..len], &mut sizes[..len]);
        number(input_parents, sizes, positions, parents)?;
        for (input, &position) in positions.iter().enumerate() {
            inputs[position as usize] = input as u32;
        }
        parallel::for_chunks(ends, TASK, &|task, ends| {
            for ((node, end), &input) in (task * TASK..).zip(ends).zip(&inputs[task * TASK..]) {
                *end = node as u32 + sizes[input as usize];
            }
        });
    }

    let mut later = later.chunks_exact_mut(stride);
    let [jumps, child_starts, children, name_starts] =
        std::array::from_fn(|_| later.next().expect("four sections lie between the ends and the inputs"));
    let inputs = &*inputs;
    let mut place_the_rest = || {
        place_values(inputs, input_values, values);
        links::link(ends, parents, &mut jumps[..len], &mut child_starts[..=len], &mut children[..len]);
        mark_spines(ends, child_starts, children, bytemuck::cast_slice_mut(marks));
    };
    // The names may be of a type that only this thread can read.
    let mut place_names = || {
        let mut used = 0;
        for (&input, end) in inputs.iter().zip(&mut name_starts[1..]) {
            let name = name(input as usize).as_bytes();
            pool[used..][..name.len()].copy_from_slice(name);
            used += name.len();
            *end = used as u32;
        }
    };
    if layout.names().is_empty() {
        place_the_rest();
    } else if len <= TASK {
        place_the_rest();
        place_names();
    } else {
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| place_the_rest());
            place_names();
        });
    }
    Ok(())
}

fn mark_spines(ends: &[u32], child_starts: &[u32], children: &[u32], marks: &mut [u16]) {
    let last_child = |node: usize| children[child_starts[node + 1] as usize - 1];
    parallel::for_chunks(marks, TASK, &|task, marks| {
        for (run, marks) in (task * TASK..).zip(marks) {
            *marks = tree_spine::marks(run, ends.len(), |node| ends[node], last_child);
        }
    });
}

fn place_values(inputs: &[u32], input_values: &[u8], values: &mut [u8]) {
    let size = values.len() / inputs.len().max(1);
    parallel::for_chunks(values, TASK * size, &|task, values| {
        for (value, &input) in values.chunks_exact_mut(size).zip(&inputs[task * TASK..]) {
            let source = &input_values[input as usize * size..][..size];
            // A copy of a constant size is no call.
            match size {
                4 => value[..4].copy_from_slice(&source[..4]),
                8 => value[..8].copy_from_slice(&source[..8]),
                _ => value.copy_from_slice(source),
            }
        }
    });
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
