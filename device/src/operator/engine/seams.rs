//! Finishes the rows that cross from one share of the work into another. This is merge path's fix-up step.
//!
//! A share may start and end in the middle of a row. Its *seam* holds the partial results of those two rows:
//!
//! ```text
//! share    … 4 5 ┃ 6 7 ┃ 8 ┃ 9 1 …
//!           head   whole rows  tail
//! ```
//!
//! Two neighbouring seams join into one. The left tail and the right head are parts of the same row, which is
//! then complete and is written out. Joining is associative, so it is done as a reduction:
//!
//! 1. Each block joins the seams of its warps, writes the result to scratch memory, and adds 1 to the tally.
//! 2. The block that brings the tally to the number of blocks knows that it is the last. It joins all blocks'
//!    seams, and sets the tally back to 0.
//!
//! So no second launch is needed. The seams are always joined in the order of their shares, whichever block
//! does it, which is why float results have the same bits on every run.

use bytemuck::Pod;

use super::common::{cast, doublings, lane, rolled, warp_index};
use super::tuning::{THREADS, WARPS};
use crate::mailbox::write_result;
use crate::operator::Operator;
use crate::space::{Space, Writable};
use crate::{SliceMut, Span, fence, shared_array, space, thread, warp};

/// The row of a share in which no row ends.
pub const NO_ROW: u64 = u64::MAX;

/// What a share leaves open at its two ends.
#[derive(Clone, Copy)]
pub struct Seam<S> {
    /// The first row that ends in the share, and where that row starts.
    pub row: [u64; 2],
    /// The share's part of that row.
    pub head: S,
    /// The values after the share's last row end, or all of them if it has none.
    pub tail: S,
}

/// Seams in memory.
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

    fn write(self, index: usize, seam: Seam<S>) {
        self.write_row(index, seam.row);
        self.write_head(index, seam.head);
        self.write_tail(index, seam.tail);
    }

    fn read(self, index: usize) -> Seam<S> {
        let (head, tail) = (self.states.read(2 * index), self.states.read(2 * index + 1));
        Seam { row: self.rows.read(index), head, tail }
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
        let (warps, is_last) = (of_warps::<O::State>(), shared_array![u32; 1]);
        let middle = 16 * blocks as usize;
        let (rows, states) = (scratch.part(0, middle), scratch.part(middle, scratch.len() - middle));
        // SAFETY: both parts start at a multiple of 16.
        let all = unsafe { Seams { rows: cast(rows), states: cast(states) } };

        let mut is_whole = blocks == 1;
        loop {
            thread::sync_threads();
            if rank == 0 {
                let seam = self.fold(warps, 0, WARPS as u32);
                if is_whole {
                    // This is the first row, which for a whole array is the result that the host waits for.
                    let [row, origin] = seam.row;
                    write_result(self.out, row as usize, self.operator.finish(seam.head, origin));
                } else {
                    all.write(thread::block_idx_x() as usize, seam);
                    fence();
                    is_last.write(0, u32::from(tally.atomic_add(0, 1) as u32 + 1 == blocks));
                    fence();
                }
            }
            thread::sync_threads();
            if is_whole || is_last.read(0) == 0 {
                return;
            }
            let each = blocks.div_ceil(THREADS);
            let seam = self.fold_lanes(self.fold(all, rank * each, blocks.min((rank + 1) * each)));
            if lane() == 0 {
                warps.write(warp_index(), seam);
                tally.atomic_store(0, 0);
            }
            is_whole = true;
        }
    }

    fn fold<M: Writable>(&self, seams: Seams<O::State, M>, from: u32, to: u32) -> Seam<O::State> {
        let identity = self.operator.identity();
        let mut seam = Seam { row: [NO_ROW, 0], head: identity, tail: identity };
        rolled(from, to, |index| seam = self.join(seam, seams.read(index as usize)));
        seam
    }

    /// Gives lane 0 the seam of the whole warp. Each pair meets once, so each row is written once.
    fn fold_lanes(&self, mut seam: Seam<O::State>) -> Seam<O::State> {
        doublings(false, |distance| {
            let right = Seam {
                row: warp::shuffle_down(seam.row, distance),
                head: warp::shuffle_down(seam.head, distance),
                tail: warp::shuffle_down(seam.tail, distance),
            };
            if lane() & (2 * distance - 1) == 0 {
                seam = self.join(seam, right);
            }
        });
        seam
    }

    fn join(&self, left: Seam<O::State>, right: Seam<O::State>) -> Seam<O::State> {
        if right.row[0] == NO_ROW {
            return Seam { tail: self.operator.combine(left.tail, right.tail), ..left };
        }
        let middle = self.operator.combine(left.tail, right.head);
        if left.row[0] == NO_ROW {
            return Seam { head: middle, ..right };
        }
        self.close(right.row, middle);
        Seam { tail: right.tail, ..left }
    }

    fn close(&self, [row, origin]: [u64; 2], state: O::State) {
        self.out.write(row as usize, self.operator.finish(state, origin));
    }
}
