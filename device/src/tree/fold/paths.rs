//! A fold along the path from the root down to each node, in three launches for any depth.
//!
//! Only the nodes on a tile's [spine](crate::tree::spine) can have descendants in later tiles. Each spine hangs from
//! one node of an earlier spine, so the tiles form a tree of their own, again in preorder.
//!
//! 1. [`SPINES`] folds down each spine, and notes what it hangs from.
//! 2. [`JOIN`] solves the tree of tiles, which gives the *carry*: the state above each spine.
//! 3. [`FINISH`] solves each tile, with the states of parents in other tiles now known.

use super::runs::{self, Run};
use super::tiling::{Tiling, scan_lanes};
use super::tuning::THREADS;
use crate::operator::Operator;
use crate::operator::engine::Settings;
use crate::operator::engine::common::{cast, operator_from};
use crate::tree::NO_NODE;
use crate::tree::spine::{FORKS, ON_SPINE, RUN};
use crate::{Pod, Slice, SliceMut, shared_array, thread, warp};

/// The pass with a warp for each tile but the last.
pub const SPINES: u32 = 0;
/// The pass with one block.
pub const JOIN: u32 = 1;
/// The pass with a block for each tile.
pub const FINISH: u32 = 2;

/// The operator, the pass, and 1 if a root's value counts as zero; the forest's parents, ends and marks; the values; a
/// state for each node, a link and a carry for each tile, all without the last tile; and the results.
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
    let (settings, pass, zero_roots, parents, ends, marks, values, spines, links, carries, out) = params;
    // SAFETY: passed on to the caller.
    let (values, spines, carries, out) = unsafe { (cast(values), cast(spines), cast(carries), cast(out)) };
    let operator = operator_from::<T, O>(settings);
    let paths = Paths { operator, zero_roots: zero_roots != 0, parents, values, spines, links, carries };
    match pass {
        SPINES => paths.fold_spine(marks, ends),
        JOIN => paths.join(),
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
    carries: SliceMut<O::State>,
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

    /// Goes through the tree of tiles, a tile of them at a time.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn join(&self) {
        let (operator, tiling) = (self.operator, Self::TILING);
        let mut start = 0;
        while (start as usize) < self.links.len() {
            let mut parents = runs::read(self.links, start + tiling.place(), NO_NODE);
            let mut states = [operator.identity(); RUN];
            for item in 0..RUN {
                if parents[item] != NO_NODE {
                    // SAFETY: a link leads to an earlier tile.
                    states[item] = unsafe { self.spines.read_unchecked(parents[item] as usize) };
                    parents[item] /= tiling.nodes();
                }
            }
            let mut carries = [operator.identity(); RUN];
            for item in 0..RUN {
                // SAFETY: `start` is a tile that has a carry.
                carries[item] = unsafe { self.carries.read_unchecked(parents[item].min(start) as usize) };
            }
            for item in 0..RUN {
                if parents[item] < start {
                    states[item] = operator.combine(carries[item], states[item]);
                }
            }
            runs::write(self.carries, start + tiling.place(), solve(operator, start, parents, states));
            thread::sync_threads();
            start += tiling.nodes();
        }
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn finish(&self, out: SliceMut<O::Output>) {
        let (operator, tiling) = (self.operator, Self::TILING);
        let (start, first) = (tiling.start(), tiling.start() + tiling.place());
        tiling.prefetch(self.parents);
        tiling.prefetch(self.values);
        let parents = runs::read(self.parents, first, NO_NODE);
        let mut states = runs::lift(operator, self.values, first);

        // Few runs have a root, or a parent in another tile.
        if parents.iter().fold(0, |most, parent| parent.wrapping_sub(start).max(most)) >= tiling.nodes() {
            // SAFETY: the caller of `run` vouches for the sizes.
            let above = unsafe { outer_states(operator, self.spines, self.carries, start, parents) };
            for item in 0..RUN {
                if self.zero_roots && parents[item] == NO_NODE {
                    states[item] = operator.lift(T::zeroed(), (first + item as u32).into());
                }
                states[item] = operator.combine(above[item], states[item]);
            }
        }
        runs::finish(operator, out, first, solve(operator, start, parents, states));
    }
}

/// After [`JOIN`], the state of the whole path to each of the `parents` that lies before `start`, and else the identity.
///
/// # Safety
/// `spines` and `carries` cover the tiles before `start`.
#[cfg_attr(target_os = "cuda", inline(always))]
pub(crate) unsafe fn outer_states<T, O: Operator<T>>(
    operator: O,
    spines: SliceMut<O::State>,
    carries: SliceMut<O::State>,
    start: u32,
    parents: Run<u32>,
) -> Run<O::State> {
    let mut states = [operator.identity(); RUN];
    let least = parents.iter().fold(NO_NODE, |least, &parent| parent.min(least));
    if least < start {
        // No load has a condition, so that all are in flight together.
        let (mut carry, mut spine) = (states, states);
        for item in 0..RUN {
            let parent = if parents[item] < start { parents[item] } else { least };
            // SAFETY: the parent lies before `start`.
            unsafe {
                carry[item] = carries.read_unchecked((parent / Tiling::of::<O::State>().nodes()) as usize);
                spine[item] = spines.read_unchecked(parent as usize);
            }
        }
        for item in 0..RUN {
            if parents[item] < start {
                states[item] = operator.combine(carry[item], spine[item]);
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
