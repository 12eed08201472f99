//! A fold over each node's subtree, in three launches for any depth.
//!
//! In preorder a subtree is a range of nodes, so this is a range query. A difference of prefix sums would lose
//! precision, and could give no minimum. Instead the result is put together from parts that lie wholly inside
//! the range. The *pyramid* is a segment tree over the tiles:
//!
//! ```text
//! | rest of its run | rest of its tile | whole tiles | whole runs | start of a run |
//!      registers      shared memory       pyramid       prefixes       values
//! ```
//!
//! 1. [`TOTALS`] writes each tile's total, and for each run the total of its tile's earlier runs.
//! 2. [`PYRAMID`] adds the totals of aligned pairs of tiles, of pairs of those, and so on.
//! 3. [`FINISH`] puts the parts together.

use super::runs::{self, Run};
use super::tiling::Tiling;
use crate::operator::Operator;
use crate::operator::engine::Settings;
use crate::operator::engine::common::{cast, operator_from};
use crate::tree::spine::RUN;
use crate::{Pod, Shared, Slice, SliceMut, thread, warp};

/// The first pass, with a block for each tile.
pub const TOTALS: u32 = 0;
/// The pass with one block.
pub const PYRAMID: u32 = 1;
/// The last pass, with a block for each tile.
pub const FINISH: u32 = 2;

/// The operator and the pass; the forest's ends; the values; a state for each thread, and two for each tile; and the
/// results.
pub type Params = (Settings, u32, Slice<u32>, Slice<u8>, SliceMut<u8>, SliceMut<u8>, SliceMut<u8>);

/// The states that a block needs in shared memory beside its tile.
pub const fn more_states(tiling: Tiling) -> u32 {
    tiling.threads.ilog2() * tiling.threads + tiling.warps()
}

/// One pass.
///
/// # Safety
/// The untyped memory is aligned for the values, the states and the results.
#[cfg_attr(target_os = "cuda", inline(always))]
pub unsafe fn run<T: Pod, O: Operator<T>>((settings, pass, ends, values, prefixes, pyramid, out): Params) {
    // SAFETY: passed on to the caller.
    let (values, prefixes, pyramid, out) =
        unsafe { (cast(values), cast(prefixes), cast(pyramid), cast(out)) };
    let operator = operator_from::<T, O>(settings);
    match pass {
        TOTALS => totals(operator, values, prefixes, pyramid),
        PYRAMID => build_pyramid(operator, pyramid),
        _ => finish(operator, ends, values, prefixes, pyramid, out),
    }
}

#[cfg_attr(target_os = "cuda", inline(always))]
fn totals<T: Pod, O: Operator<T>>(
    operator: O,
    values: Slice<T>,
    prefixes: SliceMut<O::State>,
    pyramid: SliceMut<O::State>,
) {
    let tiling = Tiling::of::<O::State>();
    let own = runs::lift(operator, values, tiling.start() + tiling.place());
    let total = fold_until(operator, own, 0, RUN as u32);
    let before = tiling.before(operator, tiling.shared(tiling.warps()).1, total);
    prefixes.write(thread::index_1d(), before);
    if tiling.rank() == tiling.threads - 1 {
        pyramid.write(thread::block_idx_x() as usize, operator.combine(before, total));
    }
}

/// `pyramid` has room for twice the tiles, and each level follows the one below. A run of one level gives its part of
/// the next three.
#[cfg_attr(target_os = "cuda", inline(always))]
pub(crate) fn build_pyramid<T, O: Operator<T>>(operator: O, pyramid: SliceMut<O::State>) {
    let tiling = Tiling::of::<O::State>();
    let (mut level, mut width) = (0, pyramid.len() as u32 / 2);
    while width > 1 {
        let mut first = tiling.place();
        while first < width {
            let mut run =
                runs::read(pyramid.part(level as usize, width as usize), first, operator.identity());
            let mut above = level;
            for height in 1..RUN.ilog2() + 1 {
                above += width >> (height - 1);
                for pair in 0..RUN / 2 {
                    let index = (first >> height) + pair as u32;
                    if pair < RUN >> height && index < width >> height {
                        run[pair] = operator.combine(run[2 * pair], run[2 * pair + 1]);
                        pyramid.write((above + index) as usize, run[pair]);
                    }
                }
            }
            first += tiling.nodes();
        }
        thread::sync_threads();
        for _ in 0..RUN.ilog2() {
            (level, width) = (level + width, width / 2);
        }
    }
}

#[cfg_attr(target_os = "cuda", inline(always))]
fn finish<T: Pod, O: Operator<T>>(
    operator: O,
    ends: Slice<u32>,
    values: Slice<T>,
    prefixes: SliceMut<O::State>,
    pyramid: SliceMut<O::State>,
    out: SliceMut<O::Output>,
) {
    let tiling = Tiling::of::<O::State>();
    let (start, first) = (tiling.start(), tiling.start() + tiling.place());
    let (ends, own) = (runs::read(ends, first, first + 1), runs::lift(operator, values, first));
    let lasts = last_places(ends, start);
    let totals = add_later_tiles(
        operator,
        lasts,
        within_tile(operator, lasts, own),
        #[cfg_attr(target_os = "cuda", inline(always))]
        |place| {
            let last = start + place;
            let runs = prefixes.read(last as usize / RUN);
            let tail = runs::lift(operator, values, last - last % RUN as u32);
            let tiles = tiles_between(operator, pyramid, thread::block_idx_x() + 1, last / tiling.nodes());
            operator.combine(operator.combine(tiles, runs), fold_until(operator, tail, 0, last % RUN as u32))
        },
    );
    runs::write(out, first, runs::finish(operator, out.len(), first, totals));
}

/// The place of each subtree's last node, counted from the node `start`.
#[cfg_attr(target_os = "cuda", inline(always))]
pub(crate) fn last_places(mut ends: Run<u32>, start: u32) -> Run<u32> {
    for item in 0..RUN {
        ends[item] -= start + 1;
    }
    ends
}

/// For each node, the total of the part of its subtree that lies in the tile, from the nodes' `own` states.
#[cfg_attr(target_os = "cuda", inline(always))]
pub(crate) fn within_tile<T, O: Operator<T>>(
    operator: O,
    lasts: Run<u32>,
    own: Run<O::State>,
) -> Run<O::State> {
    let tiling = Tiling::of::<O::State>();
    let (mut totals, mut running) = (own, own);
    for item in 0..RUN {
        totals[item] = fold_until(operator, own, item, lasts[item] - tiling.place());
        if item > 0 {
            running[item] = operator.combine(running[item - 1], own[item]);
        }
    }
    let (tile, table) = tiling.shared(more_states(tiling));
    tile.share(running);
    let between = Between::new(operator, table, running[RUN - 1]);

    for item in 0..RUN {
        // No load has a condition, so that all are in flight together.
        let last = lasts[item].min(tiling.nodes() - 1);
        let ([after, before], tail) = (between.own_and(last / RUN as u32), tile.read(last));
        if last / RUN as u32 != tiling.rank() {
            totals[item] =
                operator.combine(totals[item], operator.combine(operator.combine(after, before), tail));
        }
    }
    totals
}

/// Appends to the total of each subtree that leaves the tile the `rest` up to its last place.
#[cfg_attr(target_os = "cuda", inline(always))]
pub(crate) fn add_later_tiles<T, O: Operator<T>>(
    operator: O,
    lasts: Run<u32>,
    mut totals: Run<O::State>,
    rest: impl Fn(u32) -> O::State,
) -> Run<O::State> {
    // Few subtrees leave the tile, unless the tree is deep; and then many end together.
    let mut furthest = lasts.iter().fold(0, |most, &last| last.max(most));
    while furthest >= Tiling::of::<O::State>().nodes() {
        let (rest, done) = (rest(furthest), core::mem::take(&mut furthest));
        for item in 0..RUN {
            if lasts[item] == done {
                totals[item] = operator.combine(totals[item], rest);
            } else if lasts[item] < done {
                furthest = furthest.max(lasts[item]);
            }
        }
    }
    totals
}

/// Combines a run's items from `from` up to and including `last`, which may lie past the run.
#[cfg_attr(target_os = "cuda", inline(always))]
fn fold_until<T, O: Operator<T>>(operator: O, run: Run<O::State>, from: usize, last: u32) -> O::State {
    let mut total = run[from];
    for item in from + 1..RUN {
        if item as u32 <= last {
            total = operator.combine(total, run[item]);
        }
    }
    total
}

/// The total of the tiles `from..to`, from at most two entries of each level.
#[cfg_attr(target_os = "cuda", inline(always))]
pub(crate) fn tiles_between<T, O: Operator<T>>(
    operator: O,
    pyramid: SliceMut<O::State>,
    mut from: u32,
    mut to: u32,
) -> O::State {
    let (mut left, mut right) = (operator.identity(), operator.identity());
    let (mut level, mut width) = (0, pyramid.len() as u32 / 2);
    while from < to {
        let read = |edge: u32, index: u32| {
            if edge % 2 == 1 { pyramid.read((level + index) as usize) } else { operator.identity() }
        };
        let (low, high) = (read(from, from), read(to, to - 1));
        (left, right) = (operator.combine(left, low), operator.combine(high, right));
        (from, to, level, width) = (from.div_ceil(2), to / 2, level + width, width / 2);
    }
    operator.combine(left, right)
}

/// The total of the runs between any two of a tile, in two reads (a disjoint sparse table).
///
/// Level `k` takes the runs in aligned groups of `2^(k+1)`, and holds for each run the total of those
/// between it and the middle of its group. Each warp's total follows the last level.
#[derive(Clone, Copy)]
struct Between<S>(Shared<S>);

impl<S: Pod> Between<S> {
    /// Builds the table from each run's `total`. Ends in a barrier.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn new<T>(operator: impl Operator<T, State = S>, table: Shared<S>, mut total: S) -> Self {
        const WARP_LEVELS: u32 = warp::SIZE.ilog2();
        let (rank, threads) = (Tiling::of::<S>().rank(), Tiling::of::<S>().threads);
        let warps = threads.ilog2() * threads;
        let (mut before, mut after) = (operator.identity(), operator.identity());
        for level in 0..threads.ilog2() {
            if level == WARP_LEVELS {
                if warp::lane_id() == 0 {
                    table.write((warps + rank / warp::SIZE) as usize, total);
                }
                thread::sync_threads();
            }
            let mut other_half = operator.identity();
            if level < WARP_LEVELS {
                other_half = warp::shuffle_xor(total, 1 << level);
            } else {
                let first = warps + (((rank >> level) ^ 1) << (level - WARP_LEVELS));
                for warp in 0..1 << (level - WARP_LEVELS) {
                    other_half = operator.combine(other_half, table.read((first + warp) as usize));
                }
            }
            let in_first_half = rank & (1 << level) == 0;
            table.write((level * threads + rank) as usize, if in_first_half { after } else { before });
            if in_first_half {
                (after, total) = (operator.combine(after, other_half), operator.combine(total, other_half));
            } else {
                (before, total) = (operator.combine(other_half, before), operator.combine(other_half, total));
            }
        }
        thread::sync_threads();
        Self(table)
    }

    /// The total of the runs after this thread's and before a later `run`, in two parts.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn own_and(self, run: u32) -> [S; 2] {
        let (rank, threads) = (Tiling::of::<S>().rank(), Tiling::of::<S>().threads);
        let run = run % threads;
        let level = 31 * threads - ((rank ^ run) | 1).leading_zeros() * threads;
        // SAFETY: two runs of a tile differ in no higher bit than the table has levels.
        unsafe {
            [self.0.read_unchecked((level + rank) as usize), self.0.read_unchecked((level + run) as usize)]
        }
    }
}
