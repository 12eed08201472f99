//! The marks with which a kernel finds a tile's spine without reading the whole tile.
//!
//! A tile's *spine* is the path from its last node up to where that path leaves the tile. In preorder, only nodes on
//! the spine can have descendants in later tiles. A block holds 16 bits of marks for each run of nodes.

/// Consecutive nodes that share their marks, and that one thread takes.
pub const RUN: usize = 8;
/// Consecutive nodes that have one spine.
pub const TILE: usize = 2048;

/// The marks that say which nodes of the run are on the spine, from the lowest bit up.
pub const ON_SPINE: u16 = (1 << RUN) - 1;
/// The mark of a run in which some node has a child in a later tile.
pub const FORKS: u16 = 1 << RUN;

/// The marks of one run in a forest of `nodes` nodes. `last_child` is asked only about nodes that have children.
#[inline(always)]
pub fn marks(run: usize, nodes: usize, end: impl Fn(usize) -> u32, last_child: impl Fn(usize) -> u32) -> u16 {
    let (mut node, mut marks) = (run * RUN, 0);
    let tile_end = (node + 1).next_multiple_of(TILE) as u32;
    while node < nodes.min((run + 1) * RUN) {
        if end(node) >= tile_end {
            marks |= 1 << (node % RUN);
        }
        if end(node) > tile_end && last_child(node) >= tile_end {
            marks |= FORKS;
        }
        node += 1;
    }
    marks
}
