//! A block's tile of values: loading it, marking its rows, and storing it.
//!
//! Each thread holds consecutive values in registers, and a bit for each that tells whether it is a *head*: the first
//! value of a row, or of a warp. Each value also has a *slot* in shared memory, through which it is loaded and stored.

use super::memory::{Column, column, edges, slots};
use super::tuning::{PREFETCH, THREAD_BYTES, THREADS, full_tile_of};
use crate::bytes::VECTOR;
use crate::function::engine::{Cuts, for_rounds, hidden, lane, prefetch_ahead, typed};
use crate::operator::Number;
use crate::unroll::unrolled;
use crate::{Slice, SliceMut, arch, thread, warp};

/// The most values that a thread holds.
const MOST: usize = THREAD_BYTES / 4;

/// Stands for the tile in which a row starts, if the row crosses no tiles.
pub const NO_TILE: u32 = u32::MAX;

/// The thread's index, from which the compiler works out nothing ahead. That would take registers from the values.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn rank() -> u32 {
    hidden(thread::thread_idx_x()) % THREADS
}

/// One thread's view of its block's tile.
pub struct Block<T> {
    pub own: [T; MOST],
}

impl<T: Number> Block<T> {
    /// The values of a thread, and of a warp.
    pub const OWN: u32 = (THREAD_BYTES / size_of::<T>()) as u32;
    pub const WARP: u32 = 32 * Self::OWN;
    pub const PER_VECTOR: usize = VECTOR / size_of::<T>();

    #[inline(always)]
    pub fn slot(place: u32) -> usize {
        (place + place / Self::OWN * Self::PER_VECTOR as u32) as usize
    }

    /// The slot of this thread's first value.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn first_slot() -> usize {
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
        let (index, rank, moved) = (thread::block_idx_x(), rank(), Self::first_moved());
        let (starts, ends) = (column(Column::Starts), column(Column::LastEnd));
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
    pub fn read_vector(&self, first_slot: usize, vector: usize) -> [T; 4] {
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
