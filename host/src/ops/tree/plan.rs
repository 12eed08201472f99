//! The plans of the operations on trees. None has more launches for a deeper tree.

#![allow(unsafe_code)]

use bytemuck::Pod;
use warpline_device::__tree_fold::tiling::Tiling;
use warpline_device::__tree_fold::{paths, subtrees};
use warpline_device::internal::Faults;
use warpline_device::internal::tree_layout::Section;
use warpline_device::internal::tree_spine::TILE;
use warpline_device::kernels::tree::jumps::{RANKS_IN_WORD, jump_ranks};
use warpline_device::kernels::tree::sums::{Leaves, Steps};
use warpline_device::kernels::tree::{folds, heights, names, queries};
use warpline_device::operator::engine::OperatorKernel;
use warpline_device::{Kernel, NO_NODE, Slice, SliceMut, TreeRef};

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

/// A launch with a block for each of `count` tiles, and with shared memory for its states and `more` of them.
fn tile_blocks(count: usize, state_bytes: usize, more: fn(Tiling) -> u32) -> Launch {
    let tiling = Tiling::new(state_bytes);
    Launch::blocks(count, tiling.threads)
        .shared_memory((tiling.slots() + more(tiling)) as usize * state_bytes)
}

/// A launch with a warp for each of `count` tiles.
fn tile_warps(count: usize, tiling: Tiling) -> Launch {
    Launch::blocks(count.div_ceil(tiling.warps() as usize), tiling.threads)
}

/// The tiles that have a spine. Nothing hangs from the last tile.
fn spine_count(nodes: usize, tiling: Tiling) -> usize {
    nodes.div_ceil(tiling.nodes() as usize).saturating_sub(1)
}

/// The bytes that [`fold_paths`] keeps: for the states along the spines, and for two links and two states of each.
fn path_scratch(nodes: usize, state_bytes: usize) -> [usize; 3] {
    let tiling = Tiling::new(state_bytes);
    let tiles = spine_count(nodes, tiling);
    [tiles * tiling.nodes() as usize * state_bytes, 2 * tiles * size_of::<u32>(), 2 * tiles * state_bytes]
}

/// The bytes that [`fold_subtrees`] keeps: for a prefix for each thread, and a pyramid over the tiles.
fn subtree_scratch(nodes: usize, state_bytes: usize) -> [usize; 2] {
    let tiling = Tiling::new(state_bytes);
    let tiles = nodes.div_ceil(tiling.nodes() as usize);
    [tiles * tiling.threads as usize * state_bytes, 2 * tiles * state_bytes]
}

/// The words that [`heights`] keeps beside the paths' scratch: a depth for each node of whole tiles, and a pyramid.
fn height_scratch(nodes: usize) -> [usize; 2] {
    [nodes.next_multiple_of(TILE), 2 * nodes.div_ceil(TILE)]
}

/// The most scratch memory that the heights take, or a fold with such states, in bytes.
pub fn scratch_bytes(nodes: usize, state_bytes: usize) -> usize {
    let total = |parts: &[usize]| parts.iter().sum::<usize>();
    let word = size_of::<u32>();
    let heights = total(&path_scratch(nodes, word)) + total(&height_scratch(nodes)) * word;
    heights.max(total(&path_scratch(nodes, state_bytes))).max(total(&subtree_scratch(nodes, state_bytes)))
}

/// Folds down the spines and joins them, and calls `finish` with the parameters of the last pass.
fn along_spines(
    kernel: &OperatorKernel<paths::Params>,
    tree: Structure,
    values: View<u8>,
    zero_roots: bool,
    results: &ViewMut<u8>,
    finish: &dyn Fn(paths::Params) -> Result<()>,
) -> Result<()> {
    let (device, state_bytes) = (tree.device(), kernel.state_bytes);
    let tiling = Tiling::new(state_bytes);
    let (tiles, [spines, ..]) = (spine_count(tree.len(), tiling), path_scratch(tree.len(), state_bytes));
    let (words, states) = (|| device.scratch::<u32>(tiles), || device.scratch::<u8>(tiles * state_bytes));
    let (mut spines, mut links, mut exits) = (device.scratch::<u8>(spines)?, words()?, words()?);
    let (mut in_group, mut carries) = (states()?, states()?);
    let (spines, links, exits) = (spines.view_mut(), links.view_mut(), exits.view_mut());
    let (in_group, carries) = (in_group.view_mut(), carries.view_mut());
    let params = |pass| {
        (
            kernel.settings,
            pass,
            zero_roots.into(),
            tree.section(Section::Parents).param(),
            tree.section(Section::Ends).param(),
            tree.marks().param(),
            values.param(),
            spines.param(),
            links.param(),
            exits.param(),
            in_group.param(),
            carries.param(),
            results.param(),
        )
    };
    // SAFETY: the views are this device's, borrowed, and of the sizes and alignments that the kernel needs.
    let launch = |pass, launch| unsafe { device.launch_params(kernel.handle(), launch, params(pass)) };
    let groups = tiles.div_ceil(tiling.nodes() as usize);
    if groups > 0 {
        launch(paths::SPINES, tile_warps(tiles, tiling))?;
        launch(paths::JOIN, tile_blocks(groups, state_bytes, paths::more_states))?;
    }
    if groups > 1 {
        launch(paths::CROSS, Launch::blocks(tiles.div_ceil(tiling.threads as usize), tiling.threads))?;
    }
    finish(params(paths::FINISH))
}

/// `values` and `results` hold an element of the kernel's types for each node.
pub fn fold_paths(
    kernel: &OperatorKernel<paths::Params>,
    tree: Structure,
    values: View<u8>,
    zero_roots: bool,
    results: ViewMut<u8>,
) -> Result<()> {
    let tiles = tree.len().div_ceil(Tiling::new(kernel.state_bytes).nodes() as usize);
    let launch = tile_blocks(tiles, kernel.state_bytes, paths::more_states);
    // SAFETY: as for the earlier passes.
    let finish = |params| unsafe { tree.device().launch_params(kernel.handle(), launch, params) };
    along_spines(kernel, tree, values, zero_roots, &results, &finish)
}

/// `values` and `results` hold an element of the kernel's types for each node.
pub fn fold_subtrees(
    kernel: &OperatorKernel<subtrees::Params>,
    tree: Structure,
    values: View<u8>,
    results: ViewMut<u8>,
) -> Result<()> {
    let (device, state_bytes) = (tree.device(), kernel.state_bytes);
    let [prefixes, pyramid] = subtree_scratch(tree.len(), state_bytes);
    let (mut prefixes, mut pyramid) = (device.scratch::<u8>(prefixes)?, device.scratch::<u8>(pyramid)?);
    let (prefixes, pyramid) = (prefixes.view_mut().param(), pyramid.view_mut().param());
    let launch = |pass, blocks| {
        let ends = tree.section(Section::Ends).param();
        let params = (kernel.settings, pass, ends, values.param(), prefixes, pyramid, results.param());
        let launch = tile_blocks(blocks, state_bytes, subtrees::more_states);
        // SAFETY: the views are this device's, borrowed, and aligned for the operator's types.
        unsafe { device.launch_params(kernel.handle(), launch, params) }
    };
    let tiles = tree.len().div_ceil(Tiling::new(state_bytes).nodes() as usize);
    if tiles > 1 {
        launch(subtrees::TOTALS, tiles)?;
        launch(subtrees::PYRAMID, 1)?;
    }
    launch(subtrees::FINISH, tiles)
}

fn depths_kernel() -> OperatorKernel<paths::Params> {
    // SAFETY: only the plans here get the handle.
    OperatorKernel::new::<u32, _>(Steps, unsafe { folds::depths() })
}

pub fn depths(tree: Structure, depths: ViewMut<u32>) -> Result<()> {
    fold_paths(&depths_kernel(), tree, tree.section(Section::Parents).bytes(), false, depths.bytes())
}

pub fn leaves(tree: Structure, leaves: ViewMut<u32>) -> Result<()> {
    // SAFETY: only the plans here get the handle.
    let kernel = OperatorKernel::new::<u32, _>(Leaves, unsafe { folds::leaves() });
    fold_subtrees(&kernel, tree, tree.section(Section::Ends).bytes(), leaves.bytes())
}

pub fn heights(tree: Structure, results: ViewMut<u32>) -> Result<()> {
    let (device, word, tiles) = (tree.device(), size_of::<u32>(), tree.len().div_ceil(TILE));
    let [deepest, pyramid] = height_scratch(tree.len());
    let (mut deepest, mut pyramid) = (device.scratch::<u32>(deepest)?, device.scratch::<u32>(pyramid)?);
    let (deepest, pyramid, out) = (deepest.view_mut().param(), pyramid.view_mut().param(), results.param());
    let finish = |(_, _, _, parents, ends, marks, _, spines, links, _, _, carries, _): paths::Params| {
        let launch = |pass, launch| {
            let params = (pass, parents, ends, marks, spines, links, carries, deepest, pyramid, out);
            // SAFETY: the memory is this device's, borrowed, and aligned for words.
            unsafe { device.launch_params(heights::heights(), launch, params) }
        };
        launch(heights::TILES, tile_blocks(tiles, word, subtrees::more_states))?;
        if tiles > 1 {
            launch(heights::PYRAMID, Launch::blocks(1, Tiling::new(word).threads))?;
            launch(
                heights::SPINES,
                tile_warps(tiles - 1, Tiling::new(word)).shared_memory(heights::LIST_BYTES),
            )?;
        }
        Ok(())
    };
    along_spines(
        &depths_kernel(),
        tree,
        tree.section(Section::Parents).bytes(),
        false,
        &results.bytes(),
        &finish,
    )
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
    let mut scratch = tree.device().scratch(tree.len())?;
    depths(tree, scratch.view_mut())?;
    tree.device().launch(jump_ranks(), ranks.len(), (scratch.view(), ranks))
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
