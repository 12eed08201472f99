//! The height of each subtree: the greatest depth in it, less the depth of its top.
//!
//! Writing all depths and reading them back would take longer than the rest. Within a tile, depths below the nearest
//! *top* do as well, where a top is a node without a parent in the tile. They follow from the ends alone: the number of
//! earlier nodes, less the subtrees that have ended. True depths are needed only for the tops and on the spines, and
//! come from all but the last pass of [`paths`].
//!
//! 1. [`TILES`] writes each height as if the forest ended with the tile. It also notes the greatest true depth in the
//!    tile, and before each top. A subtree from an earlier tile can end nowhere else.
//! 2. [`PYRAMID`] builds the segment tree of [`subtrees`] over the tiles' greatest depths.
//! 3. [`SPINES`] corrects the heights of the subtrees that leave their tile.

use super::PTX;
use super::sums::Steps;
use super::tuning::HEIGHT_BLOCKS;
use crate::operator::Max;
use crate::operator::engine::common::cast;
use crate::tree::NO_NODE;
use crate::tree::fold::runs::{self, Run};
use crate::tree::fold::tiling::{Tiling, marks_of_lane, scan_lanes, slot};
use crate::tree::fold::tuning::THREADS;
use crate::tree::fold::{paths, subtrees};
use crate::tree::spine::{ON_SPINE, RUN, TILE};
use crate::{Shared, Slice, SliceMut, arch, dynamic_shared, shared_array, thread, warp};

/// The pass with a block for each tile.
pub const TILES: u32 = 0;
/// The pass with one block.
pub const PYRAMID: u32 = 1;
/// The pass with a warp for each tile but the last.
pub const SPINES: u32 = 2;

/// The shared memory in which each warp of a block lists the places of a spine's nodes.
pub const LIST_BYTES: usize = WARPS * TILE * size_of::<u16>();

const TILING: Tiling = Tiling::of::<u32>();
const WARPS: usize = TILING.warps() as usize;

family_kernel! {
    /// One pass. `spines`, `links` and `carries` are what the passes of the depths left. `deepest` has room for whole
    /// tiles. [`TILES`] needs the shared memory of a fold over subtrees, and [`SPINES`] needs [`LIST_BYTES`].
    ///
    /// # Safety
    /// The launch is as the pass says, and the untyped memory is as for the passes of the depths.
    pub unsafe fn heights(pass: u32, parents: Slice<u32>, ends: Slice<u32>, marks: Slice<u16>, spines: SliceMut<u8>, links: SliceMut<u32>, carries: SliceMut<u8>, deepest: SliceMut<u32>, pyramid: SliceMut<u32>, out: SliceMut<u32>) {
        thread::launch_bounds::<THREADS, HEIGHT_BLOCKS>();
        // SAFETY: passed on to the caller.
        let (spines, carries) = unsafe { (cast(spines), cast(carries)) };
        let heights = Heights { ends, carries, deepest, pyramid, out };
        match pass {
            TILES => heights.solve_tile(parents, spines),
            PYRAMID => subtrees::build_pyramid::<u32, _>(Max, pyramid),
            _ => heights.correct_spine(marks, links),
        }
    }
}

struct Heights {
    ends: Slice<u32>,
    carries: SliceMut<u32>,
    /// For each top, the greatest depth among the earlier nodes of its tile. The node after the last is a top too.
    deepest: SliceMut<u32>,
    pyramid: SliceMut<u32>,
    out: SliceMut<u32>,
}

impl Heights {
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn solve_tile(&self, parents: Slice<u32>, spines: SliceMut<u32>) {
        let (start, first) = (TILING.start(), TILING.start() + TILING.place());
        let lasts = subtrees::last_places(runs::read(self.ends, first, NO_NODE), start);
        let depths = depths_in_tile(lasts);
        let has_top = depths.iter().fold(u32::MAX, |least, &depth| depth.min(least)) == 0;
        if has_top {
            runs::prefetch(parents, first);
        }

        let mut heights = subtrees::within_tile::<u32, _>(Max, lasts, depths);
        for item in 0..RUN {
            heights[item] -= depths[item];
        }
        runs::write(self.out, first, heights);

        let (mut deepest, mut in_run) = ([0; RUN], 0);
        if has_top {
            let parents = runs::read(parents, first, NO_NODE);
            for item in 0..RUN {
                heights[item] =
                    if depths[item] == 0 { heights[item] + u32::from(parents[item] != NO_NODE) } else { 0 };
            }
            // For each top, the greatest true depth below it in the tile.
            // SAFETY: the caller of the kernel vouches for the sizes.
            let reach =
                unsafe { paths::add_earlier_tiles(Steps, spines, self.carries, start, parents, heights) };
            for item in 0..RUN {
                (deepest[item], in_run) = (in_run, in_run.max(reach[item]));
            }
        }
        let before = greatest_before(in_run);
        if TILING.rank() == THREADS - 1 {
            self.pyramid.write(thread::block_idx_x() as usize, before.max(in_run));
        }
        if has_top {
            for item in 0..RUN {
                deepest[item] = deepest[item].max(before);
            }
            runs::write(self.deepest, first, deepest);
        }
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn correct_spine(&self, marks: Slice<u16>, links: SliceMut<u32>) {
        let Some(tile) = TILING.tile_of_warp(links.len()) else { return };
        let start = tile * TILE as u32;
        let (carry, link) = (self.carries.read(tile as usize), links.read(tile as usize));
        let (places, count) = list_spine(marks, tile);
        let top_depth = carry + u32::from(link != NO_NODE);

        // Neighbours on the spine go to different lanes, so a short spine takes each lane one query.
        let mut done = 0;
        while done < count {
            let own = arch::opaque_32(done + warp::lane_id());
            let index = |item: usize| own + item as u32 * warp::SIZE;
            let node = |item: usize| (start + u32::from(places.read(index(item) as usize % TILE))) as usize;
            let mut ends = [start + 1; RUN];
            for item in 0..RUN {
                if index(item) < count {
                    // SAFETY: the node is in the tile, which is whole.
                    ends[item] = unsafe { self.ends.read_unchecked(node(item)) };
                }
            }
            let (lasts, rest) = (subtrees::last_places(ends, start), |last| self.deepest_after(tile, last));
            let deepest = subtrees::add_later_tiles::<u32, _>(Max, lasts, [0; RUN], rest);
            for item in 0..RUN {
                if lasts[item] >= TILE as u32 {
                    // Unlike a load and a store, this need not be waited for.
                    self.out.atomic_max(node(item), deepest[item] - (top_depth + index(item)));
                }
            }
            done += RUN as u32 * warp::SIZE;
        }
    }

    /// The greatest depth from the end of `tile` up to the place `last`, where a subtree from that tile ends.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn deepest_after(&self, tile: u32, last: u32) -> u32 {
        let end = tile * TILE as u32 + last + 1;
        let tail = if end.is_multiple_of(TILE as u32) { 0 } else { self.deepest.read(end as usize) };
        subtrees::tiles_between::<u32, _>(Max, self.pyramid, tile + 1, end / TILE as u32).max(tail)
    }
}

/// Has a warp list the places of a spine's nodes from the top down. Also gives their number.
#[cfg_attr(target_os = "cuda", inline(always))]
fn list_spine(marks: Slice<u16>, tile: u32) -> (Shared<u16>, u32) {
    let (marks, mut own) = (marks_of_lane(marks, tile), 0);
    for item in 0..RUN {
        own |= u64::from(marks[item] & ON_SPINE) << (item * RUN);
    }
    let places = dynamic_shared::<u16>().part((TILING.rank() / warp::SIZE) as usize * TILE, TILE);
    let (mut index, count) = scan_lanes(Steps, own.count_ones());
    while own != 0 {
        places.write(index as usize % TILE, (warp::lane_id() * u64::BITS + own.trailing_zeros()) as u16);
        (index, own) = (index + 1, own & (own - 1));
    }
    warp::sync_warp();
    (places, count)
}

/// The number of each node's ancestors within the tile, from the places of the subtrees' last nodes.
#[cfg_attr(target_os = "cuda", inline(always))]
fn depths_in_tile(lasts: Run<u32>) -> Run<u32> {
    // The slot after the tile's takes the subtrees that go on.
    let endings = shared_array![u32; TILING.slots() as usize + 1];
    let own = slot(TILING.place()) as usize;
    for item in 0..RUN {
        endings.write(own + item, 0);
    }
    thread::sync_threads();
    for &last in &lasts {
        endings.atomic_add(slot(last.min(TILE as u32)) as usize, 1);
    }
    thread::sync_threads();

    let (mut depths, mut ended) = ([0; RUN], 0);
    for item in 0..RUN {
        depths[item] = ended;
        ended += endings.read(own + item);
    }
    let open = TILING.place() - TILING.before(Steps, shared_array![u32; WARPS], ended);
    for item in 0..RUN {
        depths[item] = open + item as u32 - depths[item];
    }
    depths
}

/// The greatest of the earlier threads' values. Unlike a sum, it may count a value twice, which saves a test for each
/// step of the scan.
#[cfg_attr(target_os = "cuda", inline(always))]
fn greatest_before(mut value: u32) -> u32 {
    let (warps, own, lane) =
        (shared_array![u32; WARPS], TILING.rank() / warp::SIZE, TILING.rank() % warp::SIZE);
    for step in 0..warp::SIZE.ilog2() {
        value = value.max(warp::shuffle_up(value, 1 << step));
    }
    if lane == warp::SIZE - 1 {
        warps.write(own as usize, value);
    }
    let in_warp = warp::shuffle_up(value, 1);
    thread::sync_threads();
    let other = lane % WARPS as u32;
    let mut before = if other < own { warps.read(other as usize) } else { 0 };
    for step in 0..WARPS.ilog2() {
        before = before.max(warp::shuffle_xor(before, 1 << step));
    }
    if lane == 0 { before } else { before.max(in_warp) }
}
