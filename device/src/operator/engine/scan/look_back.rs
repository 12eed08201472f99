//! How a tile of a scan learns the aggregate of all tiles before it: a deterministic decoupled look-back.
//!
//! In the usual decoupled look-back (Merrill and Garland, 2016), a tile walks back over its predecessors until it
//! finds one whose prefix is complete. How far it walks depends on timing, so float sums differ from run to run.
//! Here the grouping is fixed instead. The tiles are the leaves of a tree with 32 children to a node:
//!
//! 1. Each tile publishes its own aggregate on the *board*, an array in global memory.
//! 2. The last tile under a node also combines the node's 32 children, and publishes that for the node.
//! 3. Everything before a tile lies under a few *rows* of siblings: some rows of tiles, before those some rows of
//!    their parents, and so on up. A warp waits for each row, and combines it.
//!
//! One row on each level would do. But a node is published well after its last tile, so a tile reads several rows on
//! the lowest levels, and only nodes that have had time.
//!
//! A published aggregate covers only the values under its node. So it never waits for a prefix, and no chain of
//! waits runs through all tiles.

use bytemuck::Pod;

use crate::operator::Operator;
use crate::operator::engine::aggregate::{Aggregate, Aggregates, NO_START, START_BITS};
use crate::operator::engine::common::{lane, warp_index};
use crate::operator::engine::tuning::{NODE_ROWS, TILE_ROWS, WARPS};
use crate::unroll::rolled;
use crate::{SliceMut, shared_array, thread};

/// More than the rows of siblings before any tile.
const MOST_ROWS: usize = 16;
/// The bit that marks a word as published.
const READY: u64 = 1 << 63;

/// The words of a published aggregate. Each carries its own mark, so none needs a fence. The first holds the start,
/// and the bits of the state whose place the other words' marks take.
const fn aggregate_words(state_bytes: usize) -> usize {
    1 + state_bytes.div_ceil(8)
}

/// The words of a board for this many tiles.
pub const fn board_words(tiles: usize, state_bytes: usize) -> usize {
    (tiles + tiles / 31) * aggregate_words(state_bytes)
}

/// The published aggregates, level after level. It starts out as zeros.
///
/// The first words of all come first, then the second words, and so on. All running blocks read the same few nodes,
/// so it matters that those lie in few sectors of the cache.
#[derive(Clone, Copy)]
pub struct Board(pub SliceMut<u64>);

impl Board {
    /// Publishes the first warp's `total` for `tile`, and returns the aggregate of all earlier tiles.
    pub fn exchange<T, O: Operator<T>>(
        self,
        operator: O,
        tile: u32,
        total: Aggregate<O::State>,
    ) -> Aggregate<O::State> {
        let found = Aggregates(shared_array![u64; MOST_ROWS], shared_array![O::State; MOST_ROWS]);
        // The nodes that are left on the second level, and on the third.
        let second = (tile / 32).saturating_sub(TILE_ROWS - 1);
        let third = (second / 32).saturating_sub(NODE_ROWS - 1);
        let rows = match (second, third) {
            (0, _) => tile / 32 + 1,
            (_, 0) => TILE_ROWS + second / 32 + 1,
            _ => TILE_ROWS + NODE_ROWS + third.ilog2() / 5 + 1,
        };
        // The first warp starts with the nodes that end with this tile, as later tiles wait for them. Then it takes
        // the rows for which there is no other warp.
        let (is_first, others) = (warp_index() == 0, WARPS as u32 - 1);
        let closed = if is_first { tile.trailing_ones() / 5 } else { 0 };
        let (first, end) = if is_first {
            (others, rows.max(others))
        } else {
            (warp_index() as u32 - 1, rows.min(warp_index() as u32))
        };
        let mut node = total;
        if is_first && lane() == 0 {
            self.publish(0, tile, node);
        }
        rolled(first, end + closed, |step| {
            let (is_closing, row) = (step - first < closed, step.wrapping_sub(closed));
            let (level, count, back) = match row {
                _ if is_closing => (step - first, tile >> (5 * (step - first)), 0),
                ..TILE_ROWS => (0, tile, row),
                _ if row < TILE_ROWS + NODE_ROWS => (1, second, row - TILE_ROWS),
                _ => (row - TILE_ROWS - NODE_ROWS + 2, third >> (5 * (row - TILE_ROWS - NODE_ROWS)), 0),
            };
            let own = (count / 32 - back) * 32 + lane();
            let all = if own < count { self.wait(level, own) } else { Aggregate::empty(operator) }
                .of_lanes(operator);
            if is_closing {
                node = all.then(operator, node);
            }
            match (lane(), is_closing) {
                (0, true) => self.publish(level + 1, count / 32, node),
                (0, false) => found.write(row as usize % MOST_ROWS, all),
                _ => {}
            }
        });
        thread::sync_threads();
        let mut earlier = Aggregate::empty(operator);
        rolled(0, rows, |row| earlier = found.read(row as usize % MOST_ROWS).then(operator, earlier));
        earlier
    }

    /// The index of a word of a node.
    fn word(self, level: u32, node: u32, word: usize) -> usize {
        let tiles = thread::grid_dim_x();
        // Level `k` has `tiles >> 5k` whole nodes, which these differences leave room for.
        let below = if level == 0 { 0 } else { tiles + tiles / 31 - (tiles >> (5 * (level - 1))) / 31 };
        word * (tiles + tiles / 31) as usize + (below + node) as usize
    }

    fn publish<S: Pod>(self, level: u32, node: u32, aggregate: Aggregate<S>) {
        let mut first = READY | aggregate.start;
        for (index, bytes) in bytemuck::bytes_of(&aggregate.state).chunks(8).enumerate() {
            let mut word = [0; 8];
            word[..bytes.len()].copy_from_slice(bytes);
            let word = u64::from_le_bytes(word);
            self.0.atomic_store(self.word(level, node, 1 + index), READY | word);
            first |= word >> 63 << (START_BITS + index);
        }
        self.0.atomic_store(self.word(level, node, 0), first);
    }

    fn wait<S: Pod>(self, level: u32, node: u32) -> Aggregate<S> {
        loop {
            let (first, mut state) = (self.0.atomic_load(self.word(level, node, 0)), S::zeroed());
            let mut marks = first;
            for (index, bytes) in bytemuck::bytes_of_mut(&mut state).chunks_mut(8).enumerate() {
                let word = self.0.atomic_load(self.word(level, node, 1 + index));
                let whole = word & !READY | first >> (START_BITS + index) << 63;
                bytes.copy_from_slice(&whole.to_le_bytes()[..bytes.len()]);
                marks &= word;
            }
            if marks & READY != 0 {
                return Aggregate { start: first & NO_START, state };
            }
            thread::yield_now();
        }
    }
}
