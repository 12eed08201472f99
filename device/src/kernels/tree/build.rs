//! From a parent array in any order to preorder, by ranking the forest's Euler tour as a linked list.
//!
//! Node `i` of the input is *vertex* `i + 1`, and vertex 0 stands above the roots. A walk around that tree has two
//! *events* for each vertex `v`: `2 * v` enters it and `2 * v + 1` leaves it. The number of vertices entered
//! before those events gives the node's place in preorder, and the end of its subtree.
//!
//! 1. A stable sort by parent puts siblings side by side, and [`link_tour`] finds each event's successor.
//! 2. One event in every [`SPLIT`] is a *splitter*. [`walk_tour`] follows the list from each to the next, which
//!    leaves a much shorter list of *stretches* (Helman and JaJa).
//! 3. [`join_stretches`] ranks that list by pointer jumping, in a launch for each doubling.
//! 4. [`number_nodes`] adds each event's count within its stretch to the count before the stretch.
//!
//! The tour never reaches a cycle, so a cycle shows as too few vertices on the tour.

use super::PTX;
use super::tuning::SPLIT;
use crate::tree::{NO_NODE, spine};
use crate::{Pod, Slice, SliceMut, thread};

/// What follows the last event, and the last stretch.
pub const END: u32 = u32::MAX;

/// The most nodes whose events, rounded up to whole groups of [`SPLIT`], have 32-bit numbers.
pub const MAX_TOUR_NODES: usize = ((END - 2 * SPLIT) / 2) as usize;

/// The first event of a stretch. A hash picks it from its group, so that no regular shape of tree avoids the
/// splitters for long. Stretch 0 starts the tour.
#[inline(always)]
pub fn splitter(stretch: u32) -> u32 {
    let hash = stretch.wrapping_mul(0x9E37_79B1);
    stretch * SPLIT + ((hash ^ (hash >> 15)).wrapping_mul(0x85EB_CA6B) >> (32 - SPLIT.ilog2()))
}

/// Whether a stretch stops before `event`. If so, gives the stretch that follows, or [`END`].
#[inline(always)]
pub fn stretch_at(event: u32) -> Option<u32> {
    if event == END { Some(END) } else { Some(event / SPLIT).filter(|&stretch| splitter(stretch) == event) }
}

/// An event or a stretch, and a number of vertices entered, in one word.
#[inline(always)]
fn pack(link: u32, count: u32) -> u64 {
    u64::from(link) | u64::from(count) << 32
}

/// The link and the count of a word.
#[inline(always)]
pub fn unpack(word: u64) -> (u32, u32) {
    (word as u32, (word >> 32) as u32)
}

family_kernel! {
    /// Gives each node its parent's vertex as a key, and the tour of a leaf. A thread each.
    ///
    /// A node with an unknown parent becomes its own parent, which keeps it off the tour.
    pub fn start_tour(parents: Slice<u32>, keys: SliceMut<u32>, nodes: SliceMut<u32>, tour: SliceMut<u64>) {
        let node = thread::index_1d();
        if let Some(parent) = parents.get(node) {
            let is_known = parent == NO_NODE || (parent as usize) < parents.len();
            keys.write(node, if is_known { parent.wrapping_add(1) } else { node as u32 + 1 });
            nodes.write(node, node as u32);
            tour.write(2 * node + 2, 2 * node as u64 + 3);
        }
        if node == 0 {
            tour.write(0, 1);
            tour.write(1, END.into());
        }
    }

    /// Links each parent to its first child, and each child to the next or back up. A thread for each sorted node.
    pub fn link_tour(keys: Slice<u32>, nodes: Slice<u32>, tour: SliceMut<u64>) {
        let slot = thread::index_1d();
        if let Some(above) = keys.get(slot) {
            let entering = |slot: usize| 2 * nodes.read(slot) + 2;
            if slot == 0 || keys.read(slot - 1) != above {
                tour.write(2 * above as usize, entering(slot).into());
            }
            let next = if keys.get(slot + 1) == Some(above) { entering(slot + 1) } else { 2 * above + 1 };
            tour.write(entering(slot) as usize + 1, next.into());
        }
    }

    /// A thread for each stretch, which finds the next stretch and its own count. Each event's successor is
    /// replaced by its stretch, and the count before it in that stretch.
    pub fn walk_tour(tour: SliceMut<u64>, stretches: SliceMut<u64>) {
        let stretch = thread::index_1d();
        if stretch < stretches.len() {
            let (mut event, mut count, mut next) = (splitter(stretch as u32), 0, END);
            while (event as usize) < tour.len() {
                let (successor, _) = unpack(tour.read(event as usize));
                tour.write(event as usize, pack(stretch as u32, count));
                count += 1 - event % 2;
                event = successor;
                if let Some(found) = stretch_at(event) {
                    (event, next) = (END, found);
                }
            }
            stretches.write(stretch, pack(next, count));
        }
    }

    /// Joins each stretch with the one that it links to, a thread each.
    pub fn join_stretches(stretches: Slice<u64>, joined: SliceMut<u64>) {
        let stretch = thread::index_1d();
        if let Some(word) = stretches.get(stretch) {
            let (next, count) = unpack(word);
            let (next, more) = stretches.get(next as usize).map_or((END, 0), unpack);
            // The counts of a cycle grow without end.
            joined.write(stretch, pack(next, count.wrapping_add(more)));
        }
    }

    /// Finds where each node's subtree starts and ends in preorder, once every stretch counts to the end of the
    /// tour. A thread for each node of the input.
    pub fn number_nodes(tour: Slice<u64>, stretches: Slice<u64>, spans: SliceMut<u64>, inputs: SliceMut<u32>) {
        let input = thread::index_1d();
        if input < inputs.len() {
            let nodes_before = |event: usize| {
                let (stretch, count) = unpack(tour.read(event));
                inputs.len() as u32 + count - unpack(stretches.read(stretch as usize)).1
            };
            let (node, end) = (nodes_before(2 * input + 2), nodes_before(2 * input + 3));
            spans.write(input, pack(node, end));
            inputs.write(node as usize, input as u32);
        }
    }

    /// Writes each node's parent and end, and a key that sorts the roots first and then each node's children.
    /// A thread for each node in preorder.
    pub fn place_nodes(inputs: Slice<u32>, input_parents: Slice<u32>, spans: Slice<u64>, parents: SliceMut<u32>, ends: SliceMut<u32>, keys: SliceMut<u32>) {
        let node = thread::index_1d();
        if let Some(input) = inputs.get(node) {
            let (_, end) = unpack(spans.read(input as usize));
            let parent = spans.get(input_parents.read(input as usize) as usize).map_or(NO_NODE, |span| unpack(span).0);
            parents.write(node, parent);
            ends.write(node, end);
            keys.write(node, parent.wrapping_add(1));
        }
    }

    /// Finds where each node's children start among the sorted `keys`, by binary search. A thread each.
    pub fn find_child_starts(keys: Slice<u32>, starts: SliceMut<u32>) {
        let node = thread::index_1d();
        if node < starts.len() {
            let (mut low, mut high) = (0, keys.len());
            while low < high {
                let middle = (low + high) / 2;
                (low, high) = if keys.read(middle) as usize <= node { (middle + 1, high) } else { (low, middle) };
            }
            starts.write(node, low as u32);
        }
    }

    /// Marks the spines, with a thread for each run.
    pub fn mark_spines(ends: Slice<u32>, child_starts: Slice<u32>, children: Slice<u32>, marks: SliceMut<u16>) {
        let run = thread::index_1d();
        if run < marks.len() {
            let last_child = |node: usize| children.read(child_starts.read(node + 1) as usize - 1);
            marks.write(run, spine::marks(run, ends.len(), |node| ends.read(node), last_child));
        }
    }

    /// Puts values of `width` words into preorder, with a thread for each value.
    pub fn place_words(inputs: Slice<u32>, width: u64, source: Slice<u32>, values: SliceMut<u32>) {
        place_value(inputs, width as usize, source, values);
    }

    /// Puts values of `width` bytes into preorder, with a thread for each value.
    pub fn place_bytes(inputs: Slice<u32>, width: u64, source: Slice<u8>, values: SliceMut<u8>) {
        place_value(inputs, width as usize, source, values);
    }
}

#[inline(always)]
fn place_value<T: Pod>(inputs: Slice<u32>, width: usize, source: Slice<T>, values: SliceMut<T>) {
    let node = thread::index_1d();
    if let Some(input) = inputs.get(node) {
        let mut part = 0;
        while part < width {
            values.write(node * width + part, source.read(input as usize * width + part));
            part += 1;
        }
    }
}
