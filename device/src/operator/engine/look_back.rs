//! How a tile of a scan learns the aggregate of all tiles before it: a deterministic decoupled look-back.
//!
//! In the usual decoupled look-back (Merrill and Garland, 2016), a tile walks back over its predecessors until it
//! finds one whose prefix is complete. How far it walks depends on timing, so float sums differ from run to run.
//! Here the grouping is fixed instead. The tiles are the leaves of a tree with 32 children to a node:
//!
//! 1. Each tile publishes its own aggregate on the *board*, an array in global memory.
//! 2. The last tile under a node also combines the node's 32 children, and publishes that for the node.
//! 3. Everything before a tile lies under the earlier siblings of the tile and of its ancestors. One warp for
//!    each level of the tree waits for those siblings, at most 31, and combines them.
//!
//! A published aggregate covers only the values under its node. So it never waits for a prefix, and no chain of
//! waits runs through all tiles.

use bytemuck::Pod;

use super::common::{doublings, is_small, lane, rolled, warp_index};
use super::tuning::WARPS;
use crate::operator::Operator;
use crate::{Shared, SliceMut, shared_array, thread, warp};

/// The `start` of an aggregate in which no row starts.
pub const NO_START: u64 = u64::MAX >> 1;
/// The bit that marks a word as published.
const READY: u64 = 1 << 63;

/// Consecutive values: where the last row among them starts, and the state from there on.
#[derive(Clone, Copy)]
pub struct Aggregate<S> {
    pub start: u64,
    pub state: S,
}

impl<S: Pod> Aggregate<S> {
    pub fn empty<T>(operator: impl Operator<T, State = S>) -> Self {
        Self { start: NO_START, state: operator.identity() }
    }

    pub fn then<T>(self, operator: impl Operator<T, State = S>, next: Self) -> Self {
        if next.start == NO_START {
            Self { state: operator.combine(self.state, next.state), ..self }
        } else {
            next
        }
    }

    /// The aggregate of all lanes.
    fn of_lanes<T>(self, operator: impl Operator<T, State = S>) -> Self {
        let starts = warp::ballot(self.start != NO_START);
        let state = scan_lanes(operator, self.state, starts, false);
        Self { start: warp::shuffle(self.start, (starts | 1).ilog2()), state: warp::shuffle(state, 31) }
    }
}

/// Combines the states up to this lane's, from the last lane on that has its bit set in `starts`.
pub fn scan_lanes<T, O: Operator<T>>(
    operator: O,
    mut state: O::State,
    starts: u32,
    unroll: bool,
) -> O::State {
    let reach = ((starts | 1) << (31 - lane())).leading_zeros();
    doublings(unroll && is_small::<T, O>(), |distance| {
        let below = warp::shuffle_up(state, distance);
        if distance <= reach {
            state = operator.combine(below, state);
        }
    });
    state
}

/// An aggregate for each warp of the block.
#[derive(Clone, Copy)]
pub struct Aggregates<S>(pub Shared<u64>, pub Shared<S>);

impl<S: Pod> Aggregates<S> {
    pub fn read(self, index: usize) -> Aggregate<S> {
        Aggregate { start: self.0.read(index), state: self.1.read(index) }
    }

    pub fn write(self, index: usize, aggregate: Aggregate<S>) {
        self.0.write(index, aggregate.start);
        self.1.write(index, aggregate.state);
    }
}

/// The words of a published aggregate. Each carries its own mark, so none needs a fence.
const fn aggregate_words(state_bytes: usize) -> usize {
    1 + state_bytes.div_ceil(4)
}

/// The words of a board for this many tiles.
pub const fn board_words(tiles: usize, state_bytes: usize) -> usize {
    (tiles + tiles / 31) * aggregate_words(state_bytes)
}

/// The published aggregates, level after level. It starts out as zeros.
#[derive(Clone, Copy)]
pub struct Board(pub SliceMut<u64>);

impl Board {
    /// Publishes the first thread's `total` for `tile`, and returns the aggregate of all earlier tiles.
    pub fn exchange<T, O: Operator<T>>(
        self,
        operator: O,
        tile: u32,
        total: Aggregate<O::State>,
    ) -> Aggregate<O::State> {
        let siblings = Aggregates(shared_array![u64; WARPS], shared_array![O::State; WARPS]);
        let levels = (tile | 1).ilog2() / 5 + 1;
        let is_first = thread::thread_idx_x() == 0;
        if is_first {
            self.publish(0, tile, total);
        }
        // The nodes that end with this tile come first: later tiles wait for them.
        let (closed, level) = (tile.trailing_ones() / 5, warp_index() as u32);
        let (mut node, mut done) = (total, 0);
        while done < levels {
            let until = if done < closed { done + 1 } else { levels };
            if (done..until).contains(&level) {
                let own = tile >> (5 * level);
                let aggregate = if lane() < own % 32 {
                    self.wait(level, own / 32 * 32 + lane())
                } else {
                    Aggregate::empty(operator)
                };
                let all = aggregate.of_lanes(operator);
                if lane() == 0 {
                    siblings.write(warp_index(), all);
                }
            }
            thread::sync_threads();
            if done < closed && is_first {
                node = siblings.read(done as usize).then(operator, node);
                self.publish(until, tile >> (5 * until), node);
            }
            done = until;
        }
        let mut earlier = Aggregate::empty(operator);
        rolled(0, levels, |level| earlier = siblings.read(level as usize).then(operator, earlier));
        earlier
    }

    fn words<S>(self, level: u32, node: u32) -> SliceMut<u64> {
        let (tiles, words) = (thread::grid_dim_x(), aggregate_words(size_of::<S>()));
        // Level `k` has `tiles >> 5k` whole nodes, which these differences leave room for.
        let below = if level == 0 { 0 } else { tiles + tiles / 31 - (tiles >> (5 * (level - 1))) / 31 };
        self.0.part((below + node) as usize * words, words)
    }

    fn publish<S: Pod>(self, level: u32, node: u32, aggregate: Aggregate<S>) {
        let words = self.words::<S>(level, node);
        words.atomic_store(0, READY | aggregate.start);
        for (index, bytes) in bytemuck::bytes_of(&aggregate.state).chunks(4).enumerate() {
            let mut word = [0; 4];
            word[..bytes.len()].copy_from_slice(bytes);
            words.atomic_store(1 + index, READY | u64::from(u32::from_le_bytes(word)));
        }
    }

    fn wait<S: Pod>(self, level: u32, node: u32) -> Aggregate<S> {
        let words = self.words::<S>(level, node);
        loop {
            let (start, mut state) = (words.atomic_load(0), S::zeroed());
            let mut marks = start;
            for (index, bytes) in bytemuck::bytes_of_mut(&mut state).chunks_mut(4).enumerate() {
                let word = words.atomic_load(1 + index);
                bytes.copy_from_slice(&(word as u32).to_le_bytes()[..bytes.len()]);
                marks &= word;
            }
            if marks & READY != 0 {
                return Aggregate { start: start & !READY, state };
            }
            thread::yield_now();
        }
    }
}
