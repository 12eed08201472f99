//! Finishes the rows that cross from one share of the work into another. This is merge path's fix-up step.
//!
//! A share may start and end in the middle of a row. Its *seam* holds the partial results of those two rows:
//!
//! ```text
//! share    … 4 5 ┃ 6 7 ┃ 8 ┃ 9 1 …
//!           head   whole rows  tail
//! ```
//!
//! A share's first row is its head, after the tails of the shares before it, back to the last in which a row ends.
//! That is a segmented scan of the tails, which is done in two stages:
//!
//! 1. Each block scans the seams of its warps. That finishes their rows but for the first, which with the last tail
//!    makes the block's seam. The block writes that to scratch memory, and adds 1 to the tally.
//! 2. The block that brings the tally to the number of blocks knows that it is the last. It scans all blocks'
//!    seams, and sets the tally back to 0.
//!
//! So no second launch is needed. The seams are always joined in the order of their shares, whichever block
//! does it, which is why float results have the same bits on every run.

use bytemuck::Pod;

use crate::mailbox::write_result;
use crate::operator::Operator;
use crate::operator::engine::aggregate::{Aggregate, Aggregates, NO_START, scan_lanes};
use crate::operator::engine::common::{cast, lane, warp_index};
use crate::operator::engine::tuning::{THREADS, WARPS};
use crate::space::{Space, Writable};
use crate::unroll::rolled;
use crate::{SliceMut, Span, arch, fence, shared_array, space, thread, warp};

/// The row of a share in which no row ends.
pub const NO_ROW: u64 = u64::MAX;

/// For each share: the first row that ends in it and where that row starts, the share's part of that row, and the
/// values after its last row end, or all of them if it has none.
#[derive(Clone, Copy)]
pub struct Seams<S, M> {
    rows: Span<[u64; 2], M>,
    states: Span<S, M>,
}

impl<S: Pod, M: Space + Writable> Seams<S, M> {
    pub fn write_row(self, index: usize, row: [u64; 2]) {
        self.rows.write(index, row);
    }

    pub fn write_head(self, index: usize, head: S) {
        self.states.write(2 * index, head);
    }

    pub fn write_tail(self, index: usize, tail: S) {
        self.states.write(2 * index + 1, tail);
    }

    pub fn read_tail(self, index: usize) -> S {
        self.states.read(2 * index + 1)
    }
}

/// Room for the seam of each warp of the block.
pub fn of_warps<S: Pod>() -> Seams<S, space::Shared> {
    Seams { rows: shared_array![[u64; 2]; WARPS], states: shared_array![S; 2 * WARPS] }
}

/// Joins seams, and writes each row as soon as it is whole.
pub struct Joiner<T, O: Operator<T>> {
    pub operator: O,
    pub out: SliceMut<O::Output>,
    pub marker: core::marker::PhantomData<T>,
}

impl<T, O: Operator<T>> Joiner<T, O> {
    /// Joins the seams [`of_warps`]. The block that finishes last then joins those of all blocks.
    ///
    /// # Safety
    /// `scratch` is aligned to 16 bytes. It has 16 bytes and two states for each block.
    pub unsafe fn finish(&self, scratch: SliceMut<u8>, tally: SliceMut<u64>) {
        let (rank, blocks) = (thread::thread_idx_x(), thread::grid_dim_x());
        let is_last = shared_array![u32; 1];

        let mut of_blocks = false;
        loop {
            thread::sync_threads();
            if of_blocks || warp_index() == 0 {
                // SAFETY: passed on to the caller.
                unsafe { self.scan(scratch, of_blocks) };
            }
            if of_blocks || blocks == 1 {
                return;
            }
            if warp_index() == 0 {
                fence();
                warp::sync_warp();
            }
            if rank == 0 {
                let is_done = tally.atomic_add(0, 1) as u32 + 1 == blocks;
                if is_done {
                    tally.atomic_store(0, 0);
                }
                is_last.write(0, is_done.into());
                fence();
            }
            thread::sync_threads();
            of_blocks = is_last.read(0) != 0;
            if !of_blocks {
                return;
            }
        }
    }

    /// Scans the seams of the block's warps in its first warp, or those of all blocks in the whole block.
    ///
    /// # Safety
    /// As for [`finish`](Self::finish).
    #[cfg_attr(target_os = "cuda", inline(always))]
    unsafe fn scan(&self, scratch: SliceMut<u8>, of_blocks: bool) {
        let [rank, blocks] =
            [thread::thread_idx_x(), thread::grid_dim_x()].map(|value| arch::opaque(value as usize) as u32);
        let (operator, warps) = (self.operator, of_warps::<O::State>());
        let middle = 16 * blocks as usize;
        let (rows, states) = (scratch.part(0, middle), scratch.part(middle, scratch.len() - middle));
        // SAFETY: both parts start at a multiple of 16.
        let all: Seams<O::State, _> = unsafe { Seams { rows: cast(rows), states: cast(states) } };
        let count = if of_blocks { blocks } else { WARPS as u32 };
        let own_seams = || {
            [rank, rank + 1]
                .map(|rank| count.min(arch::opaque(rank as usize) as u32 * count.div_ceil(THREADS)))
        };
        let row = |at: u32| if of_blocks { all.rows.read(at as usize) } else { warps.rows.read(at as usize) };
        let state = |at: u32, is_tail: bool| {
            let index = 2 * at as usize + usize::from(is_tail);
            if of_blocks { all.states.read(index) } else { warps.states.read(index) }
        };
        // The `start` of these aggregates only tells whether a row has ended.
        let start = |has_end: bool| if has_end { 0 } else { NO_START };

        let (mut own, [from, to]) = (Aggregate::empty(operator), own_seams());
        rolled(from, to, |at| {
            own = own.then(operator, Aggregate { start: start(row(at)[0] != NO_ROW), state: state(at, true) })
        });
        let ends = warp::ballot(own.start != NO_START);
        let through = scan_lanes(operator, own.state, ends, false);
        let (totals, block) = (
            Aggregates(shared_array![u64; WARPS], shared_array![O::State; WARPS]),
            thread::block_idx_x() as usize,
        );
        if lane() == 31 && of_blocks {
            totals.write(warp_index(), Aggregate { start: start(ends != 0), state: through });
        } else if lane() == 31 && blocks > 1 {
            all.write_tail(block, through);
            if ends == 0 {
                all.write_row(block, [NO_ROW, 0]);
            }
        }
        let mut before =
            Aggregate { start: start(ends & ((1 << lane()) - 1) != 0), state: warp::shuffle_up(through, 1) };
        if lane() == 0 {
            before = Aggregate::empty(operator);
        }
        if of_blocks {
            thread::sync_threads();
            rolled(0, warp_index() as u32, |back| {
                before = totals.read(warp_index() - 1 - back as usize).then(operator, before)
            });
        }

        let [from, to] = own_seams();
        // A block's first row may have begun in an earlier block.
        let (is_whole, mut open) = (of_blocks || blocks == 1 || before.start != NO_START, before.state);
        rolled(from, to, |at| {
            let [index, origin] = row(at);
            open = operator.combine(open, state(at, index == NO_ROW));
            if index == NO_ROW {
                return;
            }
            if is_whole {
                // For a whole array, this is the result that the host waits for.
                write_result(self.out, index as usize, operator.finish(open, origin));
            } else {
                all.write_row(block, [index, origin]);
                all.write_head(block, open);
            }
            open = state(at, true);
        });
    }
}
