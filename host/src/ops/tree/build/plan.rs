//! The launches that build a forest's block.
//!
//! Ranking the Euler tour gives the preorder, and with it the parents, ends and values. A second sort by parent
//! lists the children. The spines' marks follow from those, and the jumps from the depths.

use warpline_device::internal::tree_layout::Section::{
    ChildStarts, Children, Ends, InputIndices, Jumps, NameStarts, Parents,
};
use warpline_device::internal::tree_layout::{HEADER_WORDS, Layout, SECTIONS};
use warpline_device::kernels::tree::build as kernels;
use warpline_device::kernels::tree::jumps::link_jumps;
use warpline_device::kernels::tree::tuning::SPLIT;

use crate::error::Result;
use crate::ops::order::Order;
use crate::ops::tree::plan::{rank_words, ranks, top_rank};
use crate::resident::Structure;
use crate::runtime::{Buffer, View, ViewMut};

/// Builds the block of at least one node, unless some node reaches no root.
pub fn build(
    layout: Layout,
    input_parents: View<u32>,
    input_values: View<u8>,
) -> Result<Option<Buffer<u128>>> {
    let (device, len) = (input_parents.device(), layout.nodes());
    let mut block = device.zeros::<u128>(layout.bytes() / size_of::<u128>())?;
    block.view_mut().cast()?.slice(..HEADER_WORDS)?.upload(&layout.header())?;
    let ([mut parents, mut ends, _, mut child_starts, mut children, _, mut inputs], marks, values) =
        parts(&mut block, layout)?;

    // `counting` holds 0, 1, 2 and so on: the nodes of the input for the first sort, and of the tree for the second.
    let (mut keys, mut sorted) = (device.scratch::<u32>(len)?, device.scratch::<u32>(len)?);
    let (mut counting, mut tour) = (device.scratch::<u32>(len)?, device.scratch::<u64>(2 * len + 2)?);
    let args = (input_parents, keys.view_mut(), counting.view_mut(), tour.view_mut());
    device.launch(kernels::start_tour(), len, args)?;
    let sort = |keys: View<u32>, sorted: ViewMut<u32>, nodes: ViewMut<u32>| {
        device.sort_by_key_into(keys, counting.view(), Order::Ascending, sorted, nodes)
    };
    sort(keys.view(), sorted.view_mut(), children.view_mut())?;
    device.launch(kernels::link_tour(), len, (sorted.view(), children.view(), tour.view_mut()))?;

    let count = (2 * len + 2).div_ceil(SPLIT as usize);
    let (mut stretches, mut joined) = (device.scratch::<u64>(count)?, device.scratch::<u64>(count)?);
    device.launch(kernels::walk_tour(), count, (tour.view_mut(), stretches.view_mut()))?;
    for _ in 0..count.next_power_of_two().ilog2() {
        device.launch(kernels::join_stretches(), count, (stretches.view(), joined.view_mut()))?;
        std::mem::swap(&mut stretches, &mut joined);
    }
    let (_, vertices) = kernels::unpack(stretches.view().slice(..1)?.download()?[0]);
    if vertices as usize != len + 1 {
        return Ok(None);
    }

    let mut spans = device.scratch::<u64>(len)?;
    let args = (tour.view(), stretches.view(), spans.view_mut(), inputs.view_mut());
    device.launch(kernels::number_nodes(), len, args)?;
    let args =
        (inputs.view(), input_parents, spans.view(), parents.view_mut(), ends.view_mut(), keys.view_mut());
    device.launch(kernels::place_nodes(), len, args)?;
    place_values(inputs.view(), input_values, values)?;
    sort(keys.view(), sorted.view_mut(), children.view_mut())?;
    device.launch(kernels::find_child_starts(), len + 1, (sorted.view(), child_starts.view_mut()))?;
    device.launch(
        kernels::mark_spines(),
        marks.len(),
        (ends.view(), child_starts.view(), children.view(), marks),
    )?;

    let mut words = device.scratch(rank_words(len))?;
    ranks(Structure { block: block.view().bytes(), layout }, words.view_mut())?;
    let ([parents, _, mut jumps, ..], ..) = parts(&mut block, layout)?;
    for rank in 0..=top_rank(len) {
        device.launch(
            link_jumps(),
            rank_words(len),
            (words.view(), rank, parents.view(), jumps.view_mut()),
        )?;
    }
    Ok(Some(block))
}

/// The sections of a block, its marks and its values.
type Parts<'a> = ([ViewMut<'a, u32>; SECTIONS], ViewMut<'a, u16>, ViewMut<'a, u8>);

fn parts(block: &mut Buffer<u128>, layout: Layout) -> Result<Parts<'_>> {
    let (words, values) = block.view_mut().bytes().split_at(layout.values().start)?;
    let (words, marks) = words.slice(..layout.marks().end)?.split_at(layout.marks().start)?;
    let mut rest = words.cast::<u32>()?.slice(HEADER_WORDS..)?;
    let mut sections = Vec::with_capacity(SECTIONS);
    for section in [Parents, Ends, Jumps, ChildStarts, Children, NameStarts, InputIndices] {
        let words;
        (words, rest) = rest.split_at(layout.stride())?;
        sections.push(words.slice(..layout.section(section).len())?);
    }
    let Ok(sections) = sections.try_into() else { unreachable!("the loop takes every section") };
    Ok((sections, marks.cast()?, values.slice(..layout.values().len())?))
}

fn place_values(inputs: View<u32>, source: View<u8>, values: ViewMut<u8>) -> Result<()> {
    let (device, len) = (inputs.device(), inputs.len());
    let size = (source.len() / len) as u64;
    if size.is_multiple_of(4) && source.address().is_multiple_of(4) {
        device.launch(
            kernels::place_words(),
            len,
            (inputs, size / 4, source.cast::<u32>()?, values.cast::<u32>()?),
        )
    } else {
        device.launch(kernels::place_bytes(), len, (inputs, size, source, values))
    }
}
