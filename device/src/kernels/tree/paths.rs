//! Sums along the path from below the root down to each node, in three launches for any depth.
//!
//! A tile's *spine* is the path from its last node up to where it leaves the tile. In preorder, only nodes
//! on the spine can have descendants in later tiles. Each spine hangs from one node of an earlier spine, so
//! the tiles form a tree of their own, again in preorder.
//!
//! 1. [`spines`] sums down each spine, and notes what it hangs from.
//! 2. [`join`] solves the tree of tiles, which gives the sum above each spine.
//! 3. [`finish`] solves each tile, with the sums of parents in other tiles now known.

use super::operators::Add;
use super::runs::{self, Run, rank, run_start, tile_start};
use super::tuning::{RUN, THREADS, TILE};
use crate::tree::NO_NODE;
use crate::{Slice, SliceMut, block, shared_array, thread, warp};

/// A block for each tile but the last. Writes `spines` only near nodes that can be asked for.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn spines<T: Add>(
    parents: Slice<u32>,
    ends: Slice<u32>,
    values: impl Fn(u32) -> Run<T>,
    spines: SliceMut<T>,
    links: SliceMut<u32>,
) {
    let (start, first) = (tile_start(), run_start(tile_start()));
    let ends = runs::read(ends, first, 0);
    let on_spine = |item: usize| ends[item] >= start + TILE as u32;
    let mut top = NO_NODE;
    for item in (0..RUN).rev() {
        if on_spine(item) {
            top = first + item as u32;
        }
    }
    let mut sums = if top == NO_NODE { [T::zeroed(); RUN] } else { values(first) };

    // The spine's top is the first of its nodes in one of the warps. A root's own value is left out.
    let mut root = NO_NODE;
    if warp::ballot(top != NO_NODE).trailing_zeros() == warp::lane_id() {
        let parent = parents.read(top as usize);
        if parent < start || parent == NO_NODE {
            links.write(thread::block_idx_x() as usize, parent);
        }
        if parent == NO_NODE {
            root = top;
        }
    }
    let mut total = T::zeroed();
    for item in 0..RUN {
        if on_spine(item) && first + item as u32 != root {
            total = total.add(sums[item]);
        }
        sums[item] = total;
    }
    let (above, _) = block::exclusive_scan(total, T::zeroed(), T::add);

    // Nodes that end where the next run's first node does have no child after it.
    let ends_with_next = warp::shuffle_down(ends[0], 1) == ends[0] && warp::lane_id() + 1 < warp::SIZE;
    if top != NO_NODE && !ends_with_next {
        for item in 0..RUN {
            sums[item] = above.add(sums[item]);
        }
        runs::write(spines, first, sums);
    }
}

/// One block, which goes through the tree of tiles a tile of them at a time.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn join<T: Add>(spines: Slice<T>, links: Slice<u32>, carries: SliceMut<T>) {
    let mut start = 0;
    while (start as usize) < links.len() {
        let mut parents = runs::read(links, run_start(start), NO_NODE);
        let mut sums = [T::zeroed(); RUN];
        for item in 0..RUN {
            if parents[item] != NO_NODE {
                sums[item] = spines.read(parents[item] as usize);
                parents[item] /= TILE as u32;
            }
        }
        for item in 0..RUN {
            if parents[item] < start {
                sums[item] = carries.read(parents[item] as usize).add(sums[item]);
            }
        }
        runs::write(carries, run_start(start), solve(start, parents, sums));
        thread::sync_threads();
        start += TILE as u32;
    }
}

/// A block for each tile.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn finish<T: Add>(
    parents: Slice<u32>,
    values: impl Fn(u32) -> Run<T>,
    spines: Slice<T>,
    carries: Slice<T>,
    results: SliceMut<T>,
) {
    let (start, first) = (tile_start(), run_start(tile_start()));
    let parents = runs::read(parents, first, NO_NODE);
    let mut sums = values(first);
    // All loads come before the first use of any, so that they are in flight together.
    let (mut carry, mut spine) = ([T::zeroed(); RUN], [T::zeroed(); RUN]);
    for item in 0..RUN {
        if parents[item] < start {
            carry[item] = carries.read(parents[item] as usize / TILE);
            spine[item] = spines.read(parents[item] as usize);
        }
    }
    for item in 0..RUN {
        let sum = carry[item].add(spine[item]).add(sums[item]);
        sums[item] = if parents[item] == NO_NODE { T::zeroed() } else { sum };
    }
    runs::write(results, first, solve(start, parents, sums));
}

/// Adds to each node the `sums` of its ancestors within the tile at `start`.
///
/// This is the whole scheme once more, with runs for tiles. It takes the same steps for every shape.
#[cfg_attr(target_os = "cuda", inline(always))]
fn solve<T: Add>(start: u32, parents: Run<u32>, mut sums: Run<T>) -> Run<T> {
    const SIDE: usize = THREADS as usize;
    let tile = shared_array![T; TILE];
    let carries = shared_array![T; 2 * SIDE];
    let links = shared_array![u32; 2 * SIDE];
    let in_tile = |place: u32| place < TILE as u32;

    // Within the run. An exit is the place in the tile of the nearest ancestor before the run.
    let mut exits = [0; RUN];
    for item in 0..RUN {
        let parent = parents[item].wrapping_sub(start);
        exits[item] = parent;
        for earlier in 0..item {
            if parent == run_start(0) + earlier as u32 {
                sums[item] = sums[earlier].add(sums[item]);
                exits[item] = exits[earlier];
            }
        }
    }
    runs::share(tile, sums);
    thread::sync_threads();

    // Between the runs, by pointer jumping. Rounds take turns at the two halves of the arrays.
    let exit = exits[RUN - 1];
    let mut carry = if in_tile(exit) { runs::shared(tile, exit) } else { T::zeroed() };
    let mut link = exit / RUN as u32;
    const ROUNDS: usize = THREADS.ilog2() as usize;
    for round in 0..ROUNDS {
        let half = round % 2 * SIDE;
        carries.write(half + rank() as usize, carry);
        links.write(half + rank() as usize, link);
        thread::sync_threads();
        if link < THREADS {
            carry = carries.read(half + link as usize).add(carry);
            link = links.read(half + link as usize);
        }
    }
    let half = ROUNDS % 2 * SIDE;
    carries.write(half + rank() as usize, carry);
    thread::sync_threads();

    for item in 0..RUN {
        let exit = exits[item];
        if in_tile(exit) {
            let above = carries.read(half + exit as usize / RUN).add(runs::shared(tile, exit));
            sums[item] = above.add(sums[item]);
        }
    }
    sums
}
