//! A block's tile of values, and the segmented all-reduce that hands each value a number of its row.
//!
//! Each thread holds consecutive values in registers, and a bit for each that tells whether it is a *head*: the first
//! value of a row, or of a warp. Each value also has a *slot* in shared memory, through which it is loaded and stored.
//! An all-reduce has three steps, none of whose time depends on where the heads are:
//!
//! 1. **Fold.** Each thread goes through its values, and starts anew at each head. A segmented scan over the warp adds
//!    what earlier threads hold of a thread's first row. Now the slot before each head has the total since the last.
//! 2. **Settle.** Each thread takes the rows that start among its values. A row adds up its totals, of which it has one
//!    for each warp that it reaches. It works out its number, and writes that to the slots of its heads.
//! 3. **Spread.** Each thread goes through its values, and picks up a new number at each head. The same pass folds the
//!    results for the next all-reduce.

use super::memory::{Column, column, edges, slots};
use super::tuning::{PREFETCH, THREAD_BYTES, THREADS, full_tile_of};
use crate::bytes::VECTOR;
use crate::function::engine::{Cuts, for_rounds, hidden, lane, prefetch_ahead, typed};
use crate::operator::Number;
use crate::unroll::{doublings, unrolled};
use crate::{Slice, SliceMut, arch, thread, warp};

/// The most values that a thread holds.
const MOST: usize = THREAD_BYTES / 4;

/// Stands for the tile in which a row starts, if the row crosses no tiles.
const NO_TILE: u32 = u32::MAX;

/// A row that has values in the tile.
#[derive(Clone, Copy)]
pub struct Member {
    /// The number of its values in the tile.
    pub len: u32,
    /// The tile in which it starts, if it crosses tiles.
    pub first_tile: Option<u32>,
}

/// The thread's index, from which the compiler works out nothing ahead. That would take registers from the values.
#[cfg_attr(target_os = "cuda", inline(always))]
fn rank() -> u32 {
    hidden(thread::thread_idx_x()) % THREADS
}

/// How to total a row: `push` appends a value, and `combine` a later total.
pub struct Fold<T, P, C> {
    pub identity: T,
    pub push: P,
    pub combine: C,
}

/// One thread's view of its block's tile.
pub struct Block<T> {
    own: [T; MOST],
}

impl<T: Number> Block<T> {
    /// The values of a thread, and of a warp.
    const OWN: u32 = (THREAD_BYTES / size_of::<T>()) as u32;
    const WARP: u32 = 32 * Self::OWN;
    const PER_VECTOR: usize = VECTOR / size_of::<T>();

    #[inline(always)]
    fn slot(place: u32) -> usize {
        (place + place / Self::OWN * Self::PER_VECTOR as u32) as usize
    }

    /// The slot of this thread's first value.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn first_slot() -> usize {
        Self::slot(rank() * Self::OWN)
    }

    /// The place of the first value that this thread loads and stores.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn first_moved() -> u32 {
        let rank = rank();
        rank / 32 * Self::WARP + rank % 32
    }

    /// Loads the block's tile, and marks its heads. Each slot then holds its value.
    ///
    /// # Safety
    /// Blocks have [`THREADS`] threads, there is one for each tile, and a tile is full unless no row crosses it.
    /// `values` is aligned and cut by `cuts`.
    #[cfg_attr(target_os = "cuda", inline(always))]
    #[cfg_attr(not(target_os = "cuda"), inline(never))]
    pub unsafe fn load(values: Slice<u8>, cuts: Cuts) -> Self {
        let (index, rank, moved, (starts, ends)) = (
            thread::block_idx_x(),
            rank(),
            Self::first_moved(),
            (column(Column::Starts), column(Column::LastEnd)),
        );
        let (origin, len) = (cuts.origin(index as usize), cuts.len_of(index as usize));
        let mut own = [T::zeroed(); MOST];
        // SAFETY: only places below `len` are read from the values, and every place has a slot.
        unsafe {
            let slots = slots::<T>();
            prefetch_ahead(values, origin * size_of::<T>() + rank as usize * THREAD_BYTES, PREFETCH);
            let values = typed::<T, _>(values).streamed().tail(origin + moved.min(len) as usize);
            for_rounds(Self::OWN as usize, moved, len, |round| {
                own[round] = values.read_unchecked(32 * round)
            });
            starts.write(rank as usize, 0);
            ends.write(rank as usize, 0);
            let tile = cuts.tile(index as usize);
            cuts.prefetch(tile, rank);
            unrolled(Self::OWN as usize, |round| {
                slots.write_unchecked(Self::slot(moved) + Self::slot(32) * round, own[round]);
            });
            thread::sync_threads();

            cuts.for_each_row(tile, rank, THREADS, |row, place| {
                let (owner, end) = ((place / Self::OWN % THREADS) as usize, tile.end_of(row));
                starts.atomic_or(owner, 1 << (place % Self::OWN));
                ends.atomic_max(owner, end);
                let first_tile = if tile.shares(row) { full_tile_of::<T>(row.start) as u32 } else { NO_TILE };
                if place == 0 {
                    edges().write(0, first_tile);
                }
                if end == len {
                    edges().write(1, first_tile);
                    edges().write(2, len);
                }
            });
            thread::sync_threads();

            // The places past the tile's end are a row of their own, which is never settled.
            let past_end = if len / Self::OWN == rank { 1 << (len % Self::OWN) } else { 0 };
            let own_heads = starts.read(rank as usize) | past_end | u32::from(lane() == 0);
            let (earlier, first_slot) =
                (warp::ballot(own_heads != 0) & ((1 << lane()) - 1), Self::first_slot());
            let earlier_head =
                warp::shuffle(first_slot as u32 + (own_heads | 1).ilog2(), (earlier | 1).ilog2());
            column(Column::Heads).write(rank as usize, own_heads);
            column(Column::EarlierHead).write(rank as usize, earlier_head);
            let mut block = Self { own };
            unrolled(THREAD_BYTES / VECTOR, |vector| {
                let values = block.read_vector(first_slot, vector);
                unrolled(Self::PER_VECTOR, |at| block.own[vector * Self::PER_VECTOR + at] = values[at]);
            });
            block
        }
    }

    /// One vector of this thread's slots, and zeros after it.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn read_vector(&self, first_slot: usize, vector: usize) -> [T; 4] {
        let (slot, mut values) = (first_slot + vector * Self::PER_VECTOR, [T::zeroed(); 4]);
        // SAFETY: a thread's slots are whole, aligned vectors.
        unsafe {
            match const { size_of::<T>() } {
                4 => values = slots::<T>().read_packed(slot),
                _ => [values[0], values[1]] = slots::<T>().read_packed(slot),
            }
        }
        values
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn write_vector(&self, first_slot: usize, vector: usize, values: [T; 4]) {
        let slot = first_slot + vector * Self::PER_VECTOR;
        // SAFETY: as above.
        unsafe {
            match const { size_of::<T>() } {
                4 => slots::<T>().write_packed(slot, values),
                _ => slots::<T>().write_packed(slot, [values[0], values[1]]),
            }
        }
    }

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
        let (rank, (starts, ends)) = (rank(), (column(Column::Starts), column(Column::LastEnd)));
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

    /// Stores the tile's values.
    ///
    /// # Safety
    /// `out` is aligned, and is cut by the `cuts` that the tile was loaded with.
    #[cfg_attr(target_os = "cuda", inline(always))]
    #[cfg_attr(not(target_os = "cuda"), inline(never))]
    pub unsafe fn store(&self, cuts: Cuts, out: SliceMut<u8>) {
        let first_slot = Self::first_slot();
        warp::sync_warp();
        unrolled(THREAD_BYTES / VECTOR, |vector| {
            let mut values = [T::zeroed(); 4];
            unrolled(Self::PER_VECTOR, |at| values[at] = self.own[vector * Self::PER_VECTOR + at]);
            self.write_vector(first_slot, vector, values);
        });
        warp::sync_warp();
        let (moved, mut values) = (Self::first_moved(), [T::zeroed(); MOST]);
        // SAFETY: only places below the tile's length are written, and every place has a slot.
        unsafe {
            unrolled(Self::OWN as usize, |round| {
                values[round] = slots::<T>().read_unchecked(Self::slot(moved) + Self::slot(32) * round);
            });
            let index = arch::opaque(thread::block_idx_x() as usize);
            let (origin, len) = (cuts.origin(index), cuts.len_of(index));
            let out = typed::<T, _>(out).streamed().tail(origin + moved.min(len) as usize);
            for_rounds(Self::OWN as usize, moved, len, |round| {
                out.write_unchecked(32 * round, values[round])
            });
        }
    }
}
