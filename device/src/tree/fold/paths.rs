//! A fold along the path from the root down to each node, in three or four launches for any depth.
//!
//! Only the nodes on a tile's [spine](crate::tree::spine) can have descendants in later tiles. Each spine hangs from
//! one node of an earlier spine, so the tiles form a tree of their own, again in preorder.
//!
//! 1. [`SPINES`] folds down each spine, and notes what it hangs from.
//! 2. [`JOIN`] solves the tree of tiles in *groups* of as many tiles as a tile has nodes. That gives each tile's
//!    *carry*, the state above its spine, as far as the path stays in the group.
//! 3. [`CROSS`] completes the carries with a step for each earlier group on the path, if there are several groups.
//! 4. [`FINISH`] solves each tile, with the states of parents in other tiles now known.

use super::runs::{self, Run};
use super::tiling::{Tiling, scan_lanes};
use super::tuning::THREADS;
use crate::operator::engine::Settings;
use crate::operator::engine::common::{cast, operator_from};
use crate::operator::{Min, Operator};
use crate::tree::NO_NODE;
use crate::tree::spine::{FORKS, ON_SPINE, RUN};
use crate::{Pod, Slice, SliceMut, shared_array, thread, warp};

/// The pass with a warp for each tile but the last.
pub const SPINES: u32 = 0;
/// The pass with a block for each group.
pub const JOIN: u32 = 1;
/// The pass with a thread for each tile but the last.
pub const CROSS: u32 = 2;
/// The pass with a block for each tile.
pub const FINISH: u32 = 3;

/// The operator, the pass, and 1 if a root's value counts as zero; the forest's parents, ends and marks; the values; a
/// state for each node, and a link, an exit and two states for each tile, all without the last tile; and the results.
pub type Params = (
    Settings,
    u32,
    u32,
    Slice<u32>,
    Slice<u32>,
    Slice<u16>,
    Slice<u8>,
    SliceMut<u8>,
    SliceMut<u32>,
    SliceMut<u32>,
    SliceMut<u8>,
    SliceMut<u8>,
    SliceMut<u8>,
);

/// The states that a block needs in shared memory beside its tile.
pub const fn more_states(tiling: Tiling) -> u32 {
    2 * tiling.threads
}

/// One pass.
///
/// # Safety
/// The launch is as the pass says. The untyped memory has the sizes that [`Params`] says, and is aligned for its types.
#[cfg_attr(target_os = "cuda", inline(always))]
pub unsafe fn run<T: Pod, O: Operator<T>>(params: Params) {
    let (
        settings,
        pass,
        zero_roots,
        parents,
        ends,
        marks,
        values,
        spines,
        links,
        exits,
        in_group,
        carries,
        out,
    ) = params;
    // SAFETY: passed on to the caller.
    let (values, spines, in_group, carries, out) =
        unsafe { (cast(values), cast(spines), cast(in_group), cast(carries), cast(out)) };
    let operator = operator_from::<T, O>(settings);
    let zero_roots = zero_roots != 0;
    let paths = Paths { operator, zero_roots, parents, values, spines, links, exits, carries, in_group };
    match pass {
        SPINES => paths.fold_spine(marks, ends),
        JOIN => paths.join(),
        CROSS => paths.cross(),
        _ => paths.finish(out),
    }
}

struct Paths<T, O: Operator<T>> {
    operator: O,
    zero_roots: bool,
    parents: Slice<u32>,
    values: Slice<T>,
    /// The state from the spine's top down to each node, in the runs that fork.
    spines: SliceMut<O::State>,
    /// The parent of each spine's top.
    links: SliceMut<u32>,
    /// For each tile, the nearest tile above it in an earlier group.
    exits: SliceMut<u32>,
    carries: SliceMut<O::State>,
    /// The part of each carry that lies below its exit's.
    in_group: SliceMut<O::State>,
}

impl<T: Pod, O: Operator<T>> Paths<T, O> {
    const TILING: Tiling = Tiling::of::<O::State>();

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn fold_spine(&self, marks: Slice<u16>, ends: Slice<u32>) {
        let operator = self.operator;
        let Some(tile) = Self::TILING.tile_of_warp(self.links.len()) else { return };
        let (mut above, mut has_top) = (operator.identity(), false);
        Self::TILING.walk_spine(
            tile,
            marks,
            ends,
            self.values,
            #[cfg_attr(target_os = "cuda", inline(always))]
            |first, marks| {
                let lanes = warp::ballot(marks & ON_SPINE != 0);
                let top = first + marks.trailing_zeros();
                let is_top = !has_top && lanes.trailing_zeros() == warp::lane_id();
                has_top |= lanes != 0;
                let link = if is_top { self.parents.read(top as usize) } else { 0 };

                let (mut states, mut total) = ([operator.identity(); RUN], operator.identity());
                if marks & ON_SPINE != 0 {
                    states = runs::lift(operator, self.values, first);
                }
                for item in 0..RUN {
                    if self.zero_roots && link == NO_NODE && first + item as u32 == top {
                        states[item] = operator.lift(T::zeroed(), top.into());
                    }
                    if marks >> item & 1 == 1 {
                        total = operator.combine(total, states[item]);
                    }
                    states[item] = total;
                }
                if is_top {
                    self.links.write(tile as usize, link);
                }

                let (before, total) = scan_lanes(operator, total);
                if marks & FORKS != 0 {
                    let before = operator.combine(above, before);
                    for item in 0..RUN {
                        states[item] = operator.combine(before, states[item]);
                    }
                    runs::write(self.spines, first, states);
                }
                above = operator.combine(above, total);
            },
        );
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn join(&self) {
        let (operator, tiling) = (self.operator, Self::TILING);
        let (start, first) = (tiling.start(), tiling.start() + tiling.place());
        let mut parents = runs::read(self.links, first, NO_NODE);
        runs::write(self.exits, first, find_exits(tiling, parents));
        let mut states = [operator.identity(); RUN];
        for item in 0..RUN {
            if parents[item] != NO_NODE {
                // SAFETY: a link leads to an earlier tile.
                states[item] = unsafe { self.spines.read_unchecked(parents[item] as usize) };
                parents[item] /= tiling.nodes();
            }
        }
        let states = solve(operator, start, parents, states);
        runs::write(self.in_group, first, states);
        runs::write(self.carries, first, states);
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn cross(&self) {
        let tile = thread::index_1d();
        let Some(mut exit) = self.exits.get(tile) else { return };
        let mut carry = self.in_group.read(tile);
        while exit != NO_NODE {
            let (above, next) = (self.in_group.read(exit as usize), self.exits.read(exit as usize));
            (carry, exit) = (self.operator.combine(above, carry), next);
        }
        self.carries.write(tile, carry);
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn finish(&self, out: SliceMut<O::Output>) {
        let (operator, tiling) = (self.operator, Self::TILING);
        let (start, first) = (tiling.start(), tiling.start() + tiling.place());
        let parents = runs::read(self.parents, first, NO_NODE);
        let mut states = runs::lift(operator, self.values, first);

        if self.zero_roots && parents.iter().fold(0, |most, &parent| parent.max(most)) == NO_NODE {
            for item in 0..RUN {
                if parents[item] == NO_NODE {
                    states[item] = operator.lift(T::zeroed(), (first + item as u32).into());
                }
            }
        }
        // SAFETY: the caller of `run` vouches for the sizes.
        let states =
            unsafe { add_earlier_tiles(operator, self.spines, self.carries, start, parents, states) };
        let states = solve(operator, start, parents, states);
        runs::write_together(out, first, runs::finish(operator, out.len(), first, states));
    }
}

/// The exit of each tile of a group, from their `links`. In preorder, a path leaves the group at the least link so far.
#[cfg_attr(target_os = "cuda", inline(always))]
fn find_exits(tiling: Tiling, mut links: Run<u32>) -> Run<u32> {
    // Adding 1 makes "no node" the least of all.
    let mut least = u32::MAX;
    for item in 0..RUN {
        least = least.min(links[item].wrapping_add(1));
        links[item] = least;
    }
    let before = tiling.before::<u32, _>(Min, shared_array![u32; (THREADS / warp::SIZE) as usize], least);
    for item in 0..RUN {
        links[item] = links[item].min(before).checked_sub(1).map_or(NO_NODE, |node| node / tiling.nodes());
    }
    links
}

/// Once the carries are complete, puts the whole path before the state of each node whose parent lies before `start`.
///
/// # Safety
/// `spines` and `carries` cover the tiles before `start`.
#[cfg_attr(target_os = "cuda", inline(always))]
pub(crate) unsafe fn add_earlier_tiles<T, O: Operator<T>>(
    operator: O,
    spines: SliceMut<O::State>,
    carries: SliceMut<O::State>,
    start: u32,
    parents: Run<u32>,
    mut states: Run<O::State>,
) -> Run<O::State> {
    // Few runs have such a node.
    let least = parents.iter().fold(NO_NODE, |least, &parent| parent.min(least));
    if least < start {
        // No load has a condition, so that those of half a run are in flight together. All would take too many registers.
        for half in 0..2 {
            let half = half * RUN / 2;
            let (mut carry, mut spine) = ([operator.identity(); RUN / 2], [operator.identity(); RUN / 2]);
            for item in 0..RUN / 2 {
                let parent = if parents[half + item] < start { parents[half + item] } else { least };
                // SAFETY: the parent lies before `start`.
                unsafe {
                    carry[item] =
                        carries.read_unchecked((parent / Tiling::of::<O::State>().nodes()) as usize);
                    spine[item] = spines.read_unchecked(parent as usize);
                }
            }
            for item in 0..RUN / 2 {
                if parents[half + item] < start {
                    let above = operator.combine(carry[item], spine[item]);
                    states[half + item] = operator.combine(above, states[half + item]);
                }
            }
        }
    }
    states
}

/// Puts before each node's state those of its ancestors within the tile at `start`.
///
/// This is the whole scheme once more, with runs for tiles.
#[cfg_attr(target_os = "cuda", inline(always))]
fn solve<T, O: Operator<T>>(
    operator: O,
    start: u32,
    parents: Run<u32>,
    mut states: Run<O::State>,
) -> Run<O::State> {
    let tiling = Tiling::of::<O::State>();
    let (rank, threads) = (tiling.rank(), tiling.threads);
    let (tile, carries) = tiling.shared(more_states(tiling));
    let links = shared_array![u32; THREADS as usize];

    // Within the run. An exit is the place in the tile of the nearest ancestor before the run.
    let mut exits = [0; RUN];
    for item in 0..RUN {
        let parent = parents[item].wrapping_sub(start);
        exits[item] = parent;
        for earlier in 0..item {
            if parent == tiling.place() + earlier as u32 {
                states[item] = operator.combine(states[earlier], states[item]);
                exits[item] = exits[earlier];
            }
        }
    }
    tile.share(states);
    thread::sync_threads();

    // Between the runs of a warp, by pointer jumping.
    let exit = exits[RUN - 1];
    let mut carry = if exit < tiling.nodes() { tile.read(exit) } else { operator.identity() };
    let mut link = exit / RUN as u32;
    for _ in 0..warp::SIZE.ilog2() {
        let (above, next) = (warp::shuffle(carry, link % warp::SIZE), warp::shuffle(link, link % warp::SIZE));
        if link ^ rank < warp::SIZE {
            (carry, link) = (operator.combine(above, carry), next);
        }
    }
    carries.write(rank as usize, carry);
    links.write(rank as usize, link);
    thread::sync_threads();

    // Between the warps: each link now leads to an earlier one.
    while link < threads {
        (carry, link) = (operator.combine(carries.read(link as usize), carry), links.read(link as usize));
    }
    carries.write((threads + rank) as usize, carry);
    thread::sync_threads();

    for item in 0..RUN {
        let exit = exits[item];
        let (carry, in_run) =
            (carries.read((threads + exit / RUN as u32 % threads) as usize), tile.read(exit));
        if exit < tiling.nodes() {
            states[item] = operator.combine(operator.combine(carry, in_run), states[item]);
        }
    }
    states
}
