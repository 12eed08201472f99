//! How a tile of a scan learns what came before it, in the same grouping on every run.
//!
//! The tiles are the leaves of a tree with 32 children to a node. Each tile publishes its own total,
//! and a node's last tile publishes the node's. What precedes a tile is then the earlier siblings of
//! each of its ancestors, which one warp for each level adds up. No total waits for a prefix.

use bytemuck::Pod;

use super::common::{doublings, is_small, lane, rolled, warp_index};
use super::tuning::WARPS;
use crate::operator::Operator;
use crate::{Shared, SliceMut, shared_array, thread, warp};

/// The `start` of a run in which no row starts.
pub const NO_START: u64 = u64::MAX >> 1;
/// The bit that marks a word as published.
const READY: u64 = 1 << 63;

/// Consecutive values: where the last row among them starts, and the state from there on.
#[derive(Clone, Copy)]
pub struct Run<S> {
    pub start: u64,
    pub state: S,
}

impl<S: Pod> Run<S> {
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

    /// The run of all lanes.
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

/// A run for each warp of the block.
#[derive(Clone, Copy)]
pub struct Runs<S>(pub Shared<u64>, pub Shared<S>);

impl<S: Pod> Runs<S> {
    pub fn read(self, index: usize) -> Run<S> {
        Run { start: self.0.read(index), state: self.1.read(index) }
    }

    pub fn write(self, index: usize, run: Run<S>) {
        self.0.write(index, run.start);
        self.1.write(index, run.state);
    }
}

/// The words of a published run. Each carries its own mark, so none needs a fence.
const fn run_words(state_bytes: usize) -> usize {
    1 + state_bytes.div_ceil(4)
}

/// The words of a board for this many tiles.
pub const fn board_words(tiles: usize, state_bytes: usize) -> usize {
    (tiles + tiles / 31) * run_words(state_bytes)
}

/// The published runs, level after level. It starts out as zeros.
#[derive(Clone, Copy)]
pub struct Board(pub SliceMut<u64>);

impl Board {
    /// Publishes the first thread's `total` for `tile`, and returns the run of all earlier tiles.
    pub fn exchange<T, O: Operator<T>>(self, operator: O, tile: u32, total: Run<O::State>) -> Run<O::State> {
        let siblings = Runs(shared_array![u64; WARPS], shared_array![O::State; WARPS]);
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
                let run = if lane() < own % 32 {
                    self.wait(level, own / 32 * 32 + lane())
                } else {
                    Run::empty(operator)
                };
                let all = run.of_lanes(operator);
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
        let mut earlier = Run::empty(operator);
        rolled(0, levels, |level| earlier = siblings.read(level as usize).then(operator, earlier));
        earlier
    }

    fn words<S>(self, level: u32, node: u32) -> SliceMut<u64> {
        let (tiles, words) = (thread::grid_dim_x(), run_words(size_of::<S>()));
        // Level `k` has `tiles >> 5k` whole nodes, which these differences leave room for.
        let below = if level == 0 { 0 } else { tiles + tiles / 31 - (tiles >> (5 * (level - 1))) / 31 };
        self.0.part((below + node) as usize * words, words)
    }

    fn publish<S: Pod>(self, level: u32, node: u32, run: Run<S>) {
        let words = self.words::<S>(level, node);
        words.atomic_store(0, READY | run.start);
        for (index, bytes) in bytemuck::bytes_of(&run.state).chunks(4).enumerate() {
            let mut word = [0; 4];
            word[..bytes.len()].copy_from_slice(bytes);
            words.atomic_store(1 + index, READY | u64::from(u32::from_le_bytes(word)));
        }
    }

    fn wait<S: Pod>(self, level: u32, node: u32) -> Run<S> {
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
                return Run { start: start & !READY, state };
            }
            thread::yield_now();
        }
    }
}
