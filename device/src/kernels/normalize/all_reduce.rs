//! The segmented all-reduce, which hands each value of a tile a number of its row. `tile.rs` explains heads and slots.
//!
//! It has three steps, whose time hardly depends on where the heads are:
//!
//! 1. **Fold.** Each thread goes through its values, and starts anew at each head. A segmented scan over the warp adds
//!    what earlier threads hold of a thread's first row. Now the slot before each head has the total since the last.
//! 2. **Settle.** Each thread takes the rows that start among its values. A row adds up its totals, of which it has one
//!    for each warp that it reaches. It works out its number, and writes that to the slots of its heads.
//! 3. **Spread.** Each thread goes through its values, and picks up a new number at each head. The same pass folds the
//!    results for the next all-reduce.

use super::memory::{Column, column, edges, slots};
use super::tile::{Block, NO_TILE, rank};
use super::tuning::THREADS;
use crate::function::engine::{Cuts, lane};
use crate::operator::Number;
use crate::unroll::{doublings, unrolled};
use crate::{arch, thread, warp};

/// A row that has values in the tile.
#[derive(Clone, Copy)]
pub struct Member {
    /// The number of its values in the tile.
    pub len: u32,
    /// The tile in which it starts, if it crosses tiles.
    pub first_tile: Option<u32>,
}

/// How to total a row: `push` appends a value, and `combine` a later total.
pub struct Fold<T, P, C> {
    pub identity: T,
    pub push: P,
    pub combine: C,
}

impl<T: Number> Block<T> {
    /// Folds each row's values with `push`, and the totals of its threads with `combine`.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn fold(&mut self, fold: Fold<T, impl Fn(T, T) -> T, impl Fn(T, T) -> T>) {
        self.pass(None::<fn(T, T) -> T>, Some(fold));
    }

    /// Replaces each value with what `apply` makes of it and of its row's number.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn spread(&mut self, apply: impl Fn(T, T) -> T) {
        self.pass(Some(apply), None::<Fold<T, fn(T, T) -> T, fn(T, T) -> T>>);
    }

    /// [`spread`](Self::spread), and then [`fold`](Self::fold).
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn spread_and_fold(
        &mut self,
        apply: impl Fn(T, T) -> T,
        fold: Fold<T, impl Fn(T, T) -> T, impl Fn(T, T) -> T>,
    ) {
        self.pass(Some(apply), Some(fold));
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn pass(
        &mut self,
        apply: Option<impl Fn(T, T) -> T>,
        fold: Option<Fold<T, impl Fn(T, T) -> T, impl Fn(T, T) -> T>>,
    ) {
        let (rank, first_slot, slots) = (rank() as usize, Self::first_slot(), slots::<T>());
        let (heads, earlier_head) =
            (column(Column::Heads).read(rank), column(Column::EarlierHead).read(rank) as usize);
        // SAFETY: these are the slots of heads, and this thread's own.
        unsafe {
            let mut number = slots.read_unchecked(earlier_head);
            let (mut numbers, mut total) = ([number; 4], fold.as_ref().map_or(number, |fold| fold.identity));
            // From here on, a thread uses only its own slots.
            warp::sync_warp();
            unrolled(Self::OWN as usize, |at| {
                let is_head = heads >> at & 1 == 1;
                if let Some(apply) = &apply {
                    if at.is_multiple_of(Self::PER_VECTOR) {
                        numbers = self.read_vector(first_slot, at / Self::PER_VECTOR);
                    }
                    number = if is_head { numbers[at % Self::PER_VECTOR] } else { number };
                    self.own[at] = apply(self.own[at], number);
                }
                if let Some(fold) = &fold {
                    if is_head && at > 0 {
                        slots.write_unchecked(first_slot + at - 1, total);
                    }
                    total = (fold.push)(if is_head { fold.identity } else { total }, self.own[at]);
                }
            });

            let Some(Fold { combine, .. }) = fold else { return };
            let reach = (warp::ballot(heads != 0) << (31 - lane())).leading_zeros();
            doublings(true, |distance| {
                let below = warp::shuffle_up(total, distance);
                total = if distance <= reach { combine(below, total) } else { total };
            });
            slots.write_unchecked(first_slot + Self::OWN as usize - 1, total);
            let earlier = warp::shuffle_up(total, 1);
            if heads != 0 && heads & 1 == 0 {
                let slot = first_slot + heads.trailing_zeros() as usize - 1;
                slots.write_unchecked(slot, combine(earlier, slots.read_unchecked(slot)));
            }
        }
    }

    /// Gives each row the number that `finish` makes of its total, or without a `combine` of its first value. That is
    /// possible only before any fold. The whole block calls this.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn settle(&self, combine: Option<fn(T, T) -> T>, finish: impl Fn(Member, T) -> T) {
        thread::sync_threads();
        let (rank, starts, ends) = (rank(), column(Column::Starts), column(Column::LastEnd));
        let (mut starts, last_end) = (starts.read(rank as usize), ends.read(rank as usize));
        while starts != 0 {
            starts = arch::keep_rolled(starts);
            let first = rank * Self::OWN + starts.trailing_zeros();
            starts &= starts - 1;
            let end = if starts == 0 { last_end } else { rank * Self::OWN + starts.trailing_zeros() };
            let later_heads = |visit: &mut dyn FnMut(u32)| {
                let mut place = (first | (Self::WARP - 1)) + 1;
                while place < end {
                    visit(arch::keep_rolled(place));
                    place += Self::WARP;
                }
            };
            // SAFETY: every place of the tile has a slot, and the edges are aligned.
            unsafe {
                let [of_first, of_last]: [u32; 2] = edges().read_packed(0);
                let len = edges().read(2);
                let first_tile = if first == 0 {
                    of_first
                } else if end == len {
                    of_last
                } else {
                    NO_TILE
                };
                let row =
                    Member { len: end - first, first_tile: (first_tile != NO_TILE).then_some(first_tile) };
                let read = |place: u32| slots::<T>().read_unchecked(Self::slot(place));
                let mut total = read(if combine.is_some() { end - 1 } else { first });
                if let Some(combine) = combine {
                    later_heads(&mut |head| total = combine(total, read(head - 1)));
                }
                let number = finish(row, total);
                slots::<T>().write_unchecked(Self::slot(first), number);
                later_heads(&mut |head| slots::<T>().write_unchecked(Self::slot(head), number));
            }
        }
        thread::sync_threads();
    }

    /// Visits the index and the settled number of each row that crosses no tiles, in the same thread in every call. The
    /// whole block calls this.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn for_each_number(&self, cuts: Cuts, visit: impl Fn(usize, T)) {
        let tile = cuts.tile(arch::opaque(thread::block_idx_x() as usize));
        cuts.for_each_row(tile, rank(), THREADS, |row, first| {
            if !tile.shares(row) {
                // SAFETY: every place of the tile has a slot.
                visit(row.index, unsafe { slots::<T>().read_unchecked(Self::slot(first)) });
            }
        });
        thread::sync_threads();
    }
}
