//! The plans of the operations on trees. None has more launches for a deeper tree.

#![allow(unsafe_code)]

use bytemuck::Pod;
use warpline_device::internal::Faults;
use warpline_device::internal::tree_layout::Section;
use warpline_device::kernels::tree::jumps::{RANKS_IN_WORD, jump_ranks};
use warpline_device::kernels::tree::tiled::{self, PathKernels, SubtreeKernels};
use warpline_device::kernels::tree::tuning::{PYRAMID_THREADS, THREADS, TILE};
use warpline_device::kernels::tree::{names, queries};
use warpline_device::{Kernel, NO_NODE, Param, Slice, SliceMut, TreeRef};

use crate::error::{Result, ensure};
use crate::resident::{DeviceTree, Structure};
use crate::runtime::{Arg, Device, Launch, Sealed, View, ViewMut};

/// What is reported for a pair of nodes that the tree lacks.
pub const BAD_PAIR: &str = "pair {} holds a node that is not in the tree";

impl<T: Pod> Arg<TreeRef<T>> for &DeviceTree<T> {
    fn bind(self, device: &Device, _: Sealed) -> Result<TreeRef<T>> {
        let Structure { block, layout } = self.structure(device)?;
        // SAFETY: a device tree's block starts its allocation, and has its layout for values of `T`.
        Ok(unsafe { TreeRef::from_block(block.param(), layout) })
    }
}

/// The number of sums along spines that [`path_sums`] keeps, and of the tiles that have a spine.
fn path_scratch(nodes: usize) -> [usize; 2] {
    // Nothing hangs from the last tile.
    let tiles = nodes.div_ceil(TILE).saturating_sub(1);
    [tiles * TILE, tiles]
}

/// The number of values that [`reduce_subtrees`] keeps: a prefix for each thread, and a pyramid over the tiles.
fn subtree_scratch(nodes: usize) -> [usize; 2] {
    let tiles = nodes.div_ceil(TILE);
    [tiles * THREADS as usize, 2 * tiles]
}

/// The most scratch memory that [`path_sums`] or [`reduce_subtrees`] takes, in bytes.
pub fn scratch_bytes<T>(nodes: usize) -> usize {
    let ([spines, tiles], [prefixes, pyramid]) = (path_scratch(nodes), subtree_scratch(nodes));
    ((spines + tiles) * size_of::<T>() + tiles * size_of::<u32>()).max((prefixes + pyramid) * size_of::<T>())
}

pub fn path_sums<T: Pod, V: Param>(
    kernels: PathKernels<T, V>,
    tree: Structure,
    values: impl Arg<V> + Copy,
    results: ViewMut<T>,
) -> Result<()> {
    let (device, parents, ends) =
        (tree.device(), tree.section(Section::Parents), tree.section(Section::Ends));
    let (tiles, [spines, inner]) = (tree.len().div_ceil(TILE), path_scratch(tree.len()));
    let (mut spines, mut carries) = (device.scratch::<T>(spines)?, device.scratch::<T>(inner)?);
    let mut links = device.scratch::<u32>(inner)?;
    let blocks = |count| Launch::blocks(count, THREADS);
    if inner > 0 {
        device.launch(
            kernels.spines,
            blocks(inner),
            (parents, ends, values, spines.view_mut(), links.view_mut()),
        )?;
        device.launch(kernels.join, blocks(1), (spines.view(), links.view(), carries.view_mut()))?;
    }
    device.launch(kernels.finish, blocks(tiles), (parents, values, spines.view(), carries.view(), results))
}

pub fn reduce_subtrees<T: Pod>(
    kernels: SubtreeKernels<T>,
    tree: Structure,
    values: View<T>,
    results: ViewMut<T>,
) -> Result<()> {
    let (device, ends) = (tree.device(), tree.section(Section::Ends));
    let (tiles, [prefixes, pyramid]) = (tree.len().div_ceil(TILE), subtree_scratch(tree.len()));
    let (mut prefixes, mut pyramid) = (device.scratch::<T>(prefixes)?, device.scratch::<T>(pyramid)?);
    let launch = Launch::blocks(tiles, THREADS);
    if tiles > 1 {
        device.launch(kernels.totals, launch, (values, prefixes.view_mut(), pyramid.view_mut()))?;
        device.launch(kernels.pyramid, Launch::blocks(1, PYRAMID_THREADS), (pyramid.view_mut(),))?;
    }
    device.launch(kernels.finish, launch, (ends, values, prefixes.view(), pyramid.view(), results))
}

pub fn sizes(tree: Structure, sizes: ViewMut<u32>) -> Result<()> {
    tree.device().launch(queries::sizes(), tree.len(), (tree.section(Section::Ends), sizes))
}

pub fn is_ancestor(tree: Structure, [ancestors, nodes]: [View<u32>; 2], answers: ViewMut<u8>) -> Result<()> {
    let (device, ends) = (tree.device(), tree.section(Section::Ends));
    let params = (ends.param(), ancestors.param(), nodes.param(), answers.param(), device.faults(BAD_PAIR));
    // SAFETY: the views are this device's, and borrowed.
    unsafe { device.launch_params(queries::is_ancestor(), answers.len().into(), params) }
}

pub fn common_ancestors(tree: Structure, [a, b]: [View<u32>; 2], answers: ViewMut<u32>) -> Result<()> {
    let (device, parents, jumps) =
        (tree.device(), tree.section(Section::Parents), tree.section(Section::Jumps));
    let params =
        (parents.param(), jumps.param(), a.param(), b.param(), answers.param(), device.faults(BAD_PAIR));
    // SAFETY: the views are this device's, and borrowed.
    unsafe { device.launch_params(queries::common_ancestors(), answers.len().into(), params) }
}

/// Writes the rank of each node's jump into [`rank_words`] words.
pub fn ranks(tree: Structure, ranks: ViewMut<u64>) -> Result<()> {
    let mut depths = tree.device().scratch(tree.len())?;
    path_sums(tiled::depths(), tree, 1, depths.view_mut())?;
    tree.device().launch(jump_ranks(), ranks.len(), (depths.view(), ranks))
}

pub fn rank_words(nodes: usize) -> usize {
    nodes.div_ceil(RANKS_IN_WORD)
}

/// The greatest rank that a jump among so many nodes can have.
pub fn top_rank(nodes: usize) -> u32 {
    nodes.max(1).ilog2()
}

/// The two kernels of distances between nodes.
#[allow(clippy::type_complexity, reason = "these are the kernels' parameters")]
pub struct DistanceKernels<T> {
    pub sums: Kernel<(Slice<u64>, u32, Slice<u32>, Slice<u32>, Slice<T>, SliceMut<T>)>,
    pub between:
        Kernel<(Slice<u32>, Slice<u32>, Slice<T>, Slice<T>, Slice<u32>, Slice<u32>, T, SliceMut<T>, Faults)>,
}

pub fn distances<T: Pod>(
    kernels: DistanceKernels<T>,
    tree: Structure,
    values: View<T>,
    [a, b]: [View<u32>; 2],
    apart: T,
    answers: ViewMut<T>,
) -> Result<()> {
    let (device, parents, jumps) =
        (tree.device(), tree.section(Section::Parents), tree.section(Section::Jumps));
    let count = rank_words(tree.len());
    let (mut words, mut sums) = (device.scratch(count)?, device.scratch::<T>(tree.len())?);
    ranks(tree, words.view_mut())?;
    for rank in 1..=top_rank(tree.len()) {
        device.launch(kernels.sums, count, (words.view(), rank, parents, jumps, values, sums.view_mut()))?;
    }
    let (sums, faults) = (sums.view().param(), device.faults(BAD_PAIR));
    let params = (
        parents.param(),
        jumps.param(),
        values.param(),
        sums,
        a.param(),
        b.param(),
        apart,
        answers.param(),
        faults,
    );
    // SAFETY: the views are this device's, and borrowed.
    unsafe { device.launch_params(kernels.between, answers.len().into(), params) }
}

/// Uploads the `wanted` names as a hash table, in one transfer, and has every node look itself up.
pub fn find_names(tree: Structure, wanted: &[&str], mut found: ViewMut<u32>) -> Result<()> {
    let (device, count) = (tree.device(), wanted.len());
    let pool = wanted.concat();
    ensure!(
        pool.len().max(count) < u32::MAX as usize,
        "too many names for 32-bit indices: search in smaller batches"
    );

    let slot_count = (2 * count).next_power_of_two();
    let mut words = vec![NO_NODE; slot_count + 2 * count + 1 + pool.len().div_ceil(4)];
    let (slots, rest) = words.split_at_mut(slot_count);
    let (firsts, rest) = rest.split_at_mut(count);
    let (starts, bytes) = rest.split_at_mut(count + 1);
    bytemuck::cast_slice_mut(bytes)[..pool.len()].copy_from_slice(pool.as_bytes());
    starts[0] = 0;
    for (query, name) in wanted.iter().enumerate() {
        let mut slot = names::first_slot(name.bytes(), slot_count);
        while slots[slot] != NO_NODE && wanted[slots[slot] as usize] != *name {
            slot = (slot + 1) % slot_count;
        }
        slots[slot] = slots[slot].min(query as u32);
        firsts[query] = slots[slot];
        starts[query + 1] = starts[query] + name.len() as u32;
    }

    let mut table = device.scratch(words.len())?;
    table.view_mut().upload(&words)?;
    let (slots, rest) = table.view_mut().split_at(slot_count)?;
    let (firsts, rest) = rest.split_at(count)?;
    let (starts, pool) = rest.split_at(count + 1)?;
    let name_starts = tree.section(Section::NameStarts);
    device.launch(names::names_clear(), count, (found.view_mut(),))?;
    let args =
        (name_starts, tree.names(), slots.view(), starts.view(), pool.view().bytes(), found.view_mut());
    device.launch(names::names_search(), tree.len(), args)?;
    device.launch(names::names_repeat(), count, (firsts.view(), found))
}
