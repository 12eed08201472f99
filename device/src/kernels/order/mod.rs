//! Sorting, top-k and quantiles of rows of any length.
//!
//! A row's length decides how it is treated. A kernel lists the rows of each kind, so the host reads no length.
//!
//! | row | fits | sorted by | quantiles and top-k |
//! | --- | --- | --- | --- |
//! | short | a warp's registers | a network, in `chip/` | read off the sorted row |
//! | medium | a block's registers | the same | the same |
//! | long | | radix passes over all such rows together, in `radix.rs` | radix selection, in `select.rs` |
//!
//! Kernels exist for each width of key, and take the element type and the direction as a [`Codec`].

#![cfg(any(not(target_os = "cuda"), warpline_family = "order"))]
#![allow(missing_docs, reason = "the launch plans are the only users, and the names say enough")]

pub mod chip;
mod count;
pub mod key;
mod list;
pub mod params;
pub mod quantile;
pub mod radix;
pub mod select;
pub mod top;
pub mod transpose;
pub mod tuning;

use self::chip::{Plain, Results, Tagged, Work};
use self::key::Codec;
use self::params::{CLASSES, Cargo, LongRow, LongRows, RowsRef, Tile, write_cell};
use self::radix::Pass;
use self::select::{Goal, Selection};
use self::top::Pick;
use self::transpose::Ranked;
use self::tuning::{PASS_BLOCKS, THREADS, pass_items, thread_items};
use crate::operator::NO_INDEX;
use crate::unroll::unrolled;
use crate::{Slice, SliceMut, shared_array, thread};

family_ptx!("order.ptx");

/// Declares the kernels for one width of key.
macro_rules! of_width {
    ($word:ty, $tagged_blocks:literal: $sort:ident $sort_tagged:ident $count:ident $pass:ident $pass_cargo:ident $select:ident $pick:ident) => {
        family_kernel! {
            /// # Safety
            /// As for `chip::run`.
            pub unsafe fn $sort(codec: Codec, values: Slice<u8>, work: Work, results: Results) {
                thread::launch_bounds::<THREADS, 3>();
                const N: usize = thread_items(size_of::<$word>(), false);
                // SAFETY: passed on to the caller.
                unsafe { chip::run::<Plain<$word>, N>(codec, values, work, results) }
            }

            /// # Safety
            /// As for `chip::run`.
            pub unsafe fn $sort_tagged(codec: Codec, values: Slice<u8>, work: Work, results: Results) {
                thread::launch_bounds::<THREADS, $tagged_blocks>();
                const N: usize = thread_items(size_of::<$word>(), true);
                // SAFETY: passed on to the caller.
                unsafe { chip::run::<Tagged<$word>, N>(codec, values, work, results) }
            }

            /// # Safety
            /// `values` is aligned for the codec's type, and holds the long rows.
            pub unsafe fn $count(codec: Codec, values: Slice<u8>, long: LongRows, totals: SliceMut<u64>) {
                // SAFETY: passed on to the caller.
                unsafe { count::all_digits::<$word>(codec, values, long, totals) }
            }

            /// # Safety
            /// As for `radix::run`.
            pub unsafe fn $pass(codec: Codec, long: LongRows, pass: Pass) {
                thread::launch_bounds::<THREADS, PASS_BLOCKS>();
                const N: usize = pass_items(size_of::<$word>(), false);
                // SAFETY: passed on to the caller.
                unsafe { radix::run::<$word, N>(codec, long, pass, shared_array![$word; N * THREADS as usize], None) }
            }

            /// # Safety
            /// As for `radix::run`.
            pub unsafe fn $pass_cargo(codec: Codec, long: LongRows, pass: Pass) {
                thread::launch_bounds::<THREADS, PASS_BLOCKS>();
                const N: usize = pass_items(size_of::<$word>(), true);
                let stage = shared_array![$word; N * THREADS as usize];
                // SAFETY: passed on to the caller.
                unsafe { radix::run::<$word, N>(codec, long, pass, stage, Some(shared_array![u32; N * THREADS as usize])) }
            }

            /// # Safety
            /// As for `select::count`.
            pub unsafe fn $select(codec: Codec, values: Slice<u8>, long: LongRows, selection: Selection) {
                // SAFETY: passed on to the caller.
                unsafe { select::count::<$word>(codec, values, long, selection) }
            }

            /// # Safety
            /// As for `top::pick`.
            pub unsafe fn $pick(codec: Codec, values: Slice<u8>, long: LongRows, selection: Selection, pick: Pick) {
                // SAFETY: passed on to the caller.
                unsafe { top::pick::<$word>(codec, values, long, selection, pick) }
            }
        }
    };
}
of_width!(u32, 3: sort_32 sort_tagged_32 count_digits_32 radix_pass_32 radix_pass_cargo_32 select_digits_32 pick_top_32);
of_width!(u64, 2: sort_64 sort_tagged_64 count_digits_64 radix_pass_64 radix_pass_cargo_64 select_digits_64 pick_top_64);

/// The words that one launch of [`write_words`] takes.
pub const WORDS_AT_ONCE: usize = 32;

family_kernel! {
    /// See `list::rows`. A thread takes a row.
    pub fn list_rows(rows: RowsRef, lens: [u64; 3], counters: SliceMut<u64>, medium: SliceMut<u64>, long: SliceMut<LongRow>) {
        list::rows(rows, lens, counters, medium, long);
    }

    /// Cuts the listed long rows into tiles, with a thread for each.
    pub fn list_tiles(rows: RowsRef, tile_len: u64, counters: Slice<u64>, long: Slice<LongRow>, tiles: SliceMut<Tile>) {
        list::tiles(rows, tile_len, counters.read(CLASSES), long, tiles);
    }

    /// # Safety
    /// As for `radix::halves`.
    pub unsafe fn key_halves(codec: Codec, values: Slice<u64>, long: LongRows, columns: Cargo, halves: SliceMut<u32>) {
        // SAFETY: passed on to the caller.
        unsafe { radix::halves(codec, values, long, columns, halves) };
    }

    /// See `select::choose`.
    pub fn choose_digits(codec: Codec, long: LongRows, selection: Selection, goal: Goal) {
        select::choose(codec, long, selection, goal);
    }

    /// Writes each row's length, or `limit` if that is less, with a thread for each.
    ///
    /// # Safety
    /// `lengths` has an aligned number of `size` bytes for each row: 1, 4 or 8.
    pub unsafe fn row_lengths(rows: RowsRef, limit: u64, size: u64, lengths: SliceMut<u8>) {
        let row = thread::index_1d() as u64;
        if row < rows.count {
            // SAFETY: passed on to the caller.
            unsafe { write_cell(lengths, size, row, rows.len_of(row).min(limit)) };
        }
    }

    /// Marks the results of a top-k from `first` on as unused, with a thread for each.
    ///
    /// # Safety
    /// `values` has an aligned value for each column.
    pub unsafe fn clear_top(codec: Codec, first: u64, values: SliceMut<u8>, columns: SliceMut<u64>) {
        let index = first as usize + thread::index_1d();
        if index < columns.len() {
            // SAFETY: passed on to the caller.
            unsafe { write_cell(values, codec.bytes, index as u64, codec.last) };
            columns.write(index, NO_INDEX);
        }
    }

    /// Writes as many of `words` as `out` has room for, in one thread. Unlike an upload, a launch never waits.
    pub fn write_words(words: [u64; WORDS_AT_ONCE], out: SliceMut<u64>) {
        unrolled(WORDS_AT_ONCE, |index| {
            if index < out.len() {
                out.write(index, words[index]);
            }
        });
    }

    /// # Safety
    /// As for `transpose::even`.
    pub unsafe fn transpose_even(rows: RowsRef, size: u64, values: Slice<u8>, columns: SliceMut<u8>, offsets: SliceMut<u64>) {
        // SAFETY: passed on to the caller.
        unsafe { transpose::even(rows, size, values, columns, offsets) };
    }

    /// See `transpose::measure`.
    pub fn measure_columns(ranked: Ranked, seats: SliceMut<[u64; 2]>, lengths: SliceMut<u64>) {
        transpose::measure(ranked, seats, lengths);
    }

    /// # Safety
    /// As for `transpose::uneven`.
    pub unsafe fn transpose_uneven(
        offsets: Slice<u64>,
        size: u64,
        values: Slice<u8>,
        seats: Slice<[u64; 2]>,
        starts: Slice<u64>,
        columns: SliceMut<u8>,
    ) {
        // SAFETY: passed on to the caller.
        unsafe { transpose::uneven(offsets, size, values, seats, starts, columns) };
    }
}
