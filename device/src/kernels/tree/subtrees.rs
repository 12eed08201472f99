//! A reduction over each node's subtree, in three launches for any depth.
//!
//! In preorder a subtree is a range of nodes, so this is a range query. A difference of prefix sums would lose
//! precision, and could give no minimum. Instead the result is put together from parts that lie wholly inside
//! the range. A *run* is one thread's nodes, a *tile* one block's, and the *pyramid* a segment tree over the tiles:
//!
//! ```text
//! | rest of its run | rest of its tile | whole tiles | whole runs | start of a run |
//!      registers      shared memory       pyramid       prefixes       values
//! ```
//!
//! 1. [`totals`] writes each tile's total, and for each run the total of its tile's earlier runs.
//! 2. [`pyramid`] adds the totals of aligned pairs of tiles, of pairs of those, and so on.
//! 3. [`finish`] puts the parts together.

use super::operators::Monoid;
use super::runs::{self, Run, rank, run_start, tile_start};
use super::tuning::{RUN, THREADS, TILE};
use crate::{Pod, Shared, Slice, SliceMut, block, shared_array, thread, warp};

/// A block for each tile. The totals are the pyramid's first level.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn totals<T: Pod, O: Monoid<T>>(
    values: impl Fn(u32) -> Run<T>,
    prefixes: SliceMut<T>,
    pyramid: SliceMut<T>,
) {
    let total = fold_until::<T, O>(values(run_start(tile_start())), 0, RUN as u32);
    let (before, total) = block::exclusive_scan(total, O::IDENTITY, O::combine);
    prefixes.write(thread::index_1d(), before);
    if rank() == 0 {
        pyramid.write(thread::block_idx_x() as usize, total);
    }
}

/// One block. `pyramid` has room for twice the tiles, and each level follows the one below.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn pyramid<T: Pod, O: Monoid<T>>(pyramid: SliceMut<T>) {
    let (mut level, mut width) = (0, pyramid.len() / 2);
    while width > 1 {
        let mut pair = thread::thread_idx_x() as usize;
        while pair < width / 2 {
            let total = O::combine(pyramid.read(level + 2 * pair), pyramid.read(level + 2 * pair + 1));
            pyramid.write(level + width + pair, total);
            pair += thread::block_dim_x() as usize;
        }
        thread::sync_threads();
        (level, width) = (level + width, width / 2);
    }
}

/// A block for each tile. What is written is `result` of a subtree's total and its top's own value.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn finish<T: Pod, O: Monoid<T>>(
    ends: Slice<u32>,
    values: impl Fn(u32) -> Run<T>,
    prefixes: Slice<T>,
    pyramid: Slice<T>,
    result: impl Fn(T, T) -> T,
    results: SliceMut<T>,
) {
    let (start, first) = (tile_start(), run_start(tile_start()));
    let ends = runs::read(ends, first, first + 1);
    let own = values(first);

    // The place of each subtree's last node, counted from the start of the tile.
    let mut lasts = [0; RUN];
    let (mut totals, mut running) = (own, own);
    for item in 0..RUN {
        lasts[item] = ends[item] - 1 - start;
        totals[item] = fold_until::<T, O>(own, item, ends[item] - 1 - first);
        if item > 0 {
            running[item] = O::combine(running[item - 1], own[item]);
        }
    }
    let tile = shared_array![T; TILE];
    runs::share(tile, running);
    let (between, rest_of_tile) = Between::new::<O>(running[RUN - 1]);

    let mut furthest = 0;
    for item in 0..RUN {
        let (last, run) = (lasts[item], lasts[item] / RUN as u32);
        furthest = furthest.max(last);
        if run >= THREADS {
            totals[item] = O::combine(totals[item], rest_of_tile);
        } else if run != rank() {
            let rest = O::combine(between.own_and::<O>(run), runs::shared(tile, last));
            totals[item] = O::combine(totals[item], rest);
        }
    }

    // Few subtrees leave the tile, unless the tree is deep; and then many end together.
    while furthest >= TILE as u32 {
        let last = start + furthest;
        let (runs, tail) = (prefixes.read(last as usize / RUN), values(last - last % RUN as u32));
        let tiles = tiles_between::<T, O>(pyramid, thread::block_idx_x() + 1, last / TILE as u32);
        let rest = O::combine(O::combine(tiles, runs), fold_until::<T, O>(tail, 0, last % RUN as u32));
        let done = core::mem::take(&mut furthest);
        for item in 0..RUN {
            if lasts[item] == done {
                totals[item] = O::combine(totals[item], rest);
            } else if lasts[item] < done {
                furthest = furthest.max(lasts[item]);
            }
        }
    }

    for item in 0..RUN {
        totals[item] = result(totals[item], own[item]);
    }
    runs::write(results, first, totals);
}

/// Combines a run's items from `from` up to and including `last`, which may lie past the run.
#[cfg_attr(target_os = "cuda", inline(always))]
fn fold_until<T: Pod, O: Monoid<T>>(run: Run<T>, from: usize, last: u32) -> T {
    let mut total = run[from];
    for item in from + 1..RUN {
        if item as u32 <= last {
            total = O::combine(total, run[item]);
        }
    }
    total
}

/// The total of the tiles `from..to`, from at most two entries of each level.
#[cfg_attr(target_os = "cuda", inline(always))]
fn tiles_between<T: Pod, O: Monoid<T>>(pyramid: Slice<T>, mut from: u32, mut to: u32) -> T {
    let (mut left, mut right) = (O::IDENTITY, O::IDENTITY);
    let (mut level, mut width) = (0, (pyramid.len() / 2) as u32);
    while from < to {
        let read = |edge: u32, index: u32| {
            if edge % 2 == 1 { pyramid.read((level + index) as usize) } else { O::IDENTITY }
        };
        let (low, high) = (read(from, from), read(to, to - 1));
        (left, right) = (O::combine(left, low), O::combine(high, right));
        (from, to, level, width) = (from.div_ceil(2), to / 2, level + width, width / 2);
    }
    O::combine(left, right)
}

const LEVELS: u32 = THREADS.ilog2();

/// The total of the runs between any two of a tile, in two reads (a disjoint sparse table).
///
/// Level `k` takes the runs in aligned groups of `2^(k+1)`, and holds for each run the total of those
/// between it and the middle of its group.
#[derive(Clone, Copy)]
struct Between<T>(Shared<T>);

impl<T: Pod> Between<T> {
    /// Builds the table from each run's `total`, and also gives the total of all later runs. Ends in a barrier.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn new<O: Monoid<T>>(mut total: T) -> (Self, T) {
        const WARP_LEVELS: u32 = warp::SIZE.ilog2();
        let table = shared_array![T; (LEVELS * THREADS) as usize];
        let warps = shared_array![T; (THREADS / warp::SIZE) as usize];
        let (mut before, mut after) = (O::IDENTITY, O::IDENTITY);
        for level in 0..LEVELS {
            if level == WARP_LEVELS {
                if warp::lane_id() == 0 {
                    warps.write((rank() / warp::SIZE) as usize, total);
                }
                thread::sync_threads();
            }
            let mut other_half = O::IDENTITY;
            if level < WARP_LEVELS {
                other_half = warp::shuffle_xor(total, 1 << level);
            } else {
                let first = ((rank() >> level) ^ 1) << (level - WARP_LEVELS);
                for warp in 0..1 << (level - WARP_LEVELS) {
                    other_half = O::combine(other_half, warps.read((first + warp) as usize));
                }
            }
            let in_first_half = rank() & (1 << level) == 0;
            table.write((level * THREADS + rank()) as usize, if in_first_half { after } else { before });
            if in_first_half {
                (after, total) = (O::combine(after, other_half), O::combine(total, other_half));
            } else {
                (before, total) = (O::combine(other_half, before), O::combine(other_half, total));
            }
        }
        thread::sync_threads();
        (Self(table), after)
    }

    /// The total of the runs after this thread's and before `run`.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn own_and<O: Monoid<T>>(self, run: u32) -> T {
        let level = ((rank() ^ run) | 1).ilog2() * THREADS;
        O::combine(self.0.read((level + rank()) as usize), self.0.read((level + run) as usize))
    }
}
