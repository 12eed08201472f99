//! Moving values without changing them: filter, take, pad and unpad. Each kernel serves all types of one width.

#![cfg(any(not(target_os = "cuda"), warpline_family = "select"))]

mod filter;
mod gather;
mod look_back;
pub mod tuning;

pub use filter::Mark;
pub use gather::Source;

use self::filter::Rows;
use crate::function::engine::{Cuts, KeyRange};
use crate::mailbox::Faults;
use crate::{Slice, SliceMut, thread};

family_ptx!("select.ptx");

macro_rules! of_width {
    ($($word:ty: $filter:ident, $gather:ident;)*) => {$(
        family_kernel! {
            /// Moves the values that `mask` marks, or without a mask those in `range`, to the front of `out`.
            ///
            /// # Safety
            /// As for `filter::run`.
            #[cfg_attr(not(target_os = "cuda"), inline)]
            pub unsafe fn $filter(
                values: Slice<u8>,
                mask: Slice<u8>,
                range: KeyRange,
                board: SliceMut<u64>,
                rows: Cuts,
                offsets: SliceMut<u64>,
                marks: SliceMut<Mark>,
                out: SliceMut<u8>,
            ) {
                // SAFETY: passed on to the caller.
                unsafe { filter::run::<$word>(values, mask, range, board, Rows { cuts: rows, offsets, marks }, out) }
            }

            /// Fills the first `width` values of each row of `out` from a row of `source`, and then with `fill`.
            ///
            /// # Safety
            /// As for `gather::run`.
            #[cfg_attr(not(target_os = "cuda"), inline)]
            pub unsafe fn $gather(
                values: Slice<u8>,
                source: Source,
                cuts: Cuts,
                width: usize,
                fill: u64,
                out: SliceMut<u8>,
            ) {
                // SAFETY: passed on to the caller.
                unsafe { gather::run::<$word>(values, source, cuts, width, fill as $word, out) }
            }
        }
    )*};
}

of_width! {
    u8: filter_8, gather_8;
    u32: filter_32, gather_32;
    u64: filter_64, gather_64;
}

family_kernel! {
    /// Writes the row of each tile's first value, and then that of the last value, with a thread for each. Of `cuts` it
    /// uses only the offsets, of which there are `rows + 1`.
    pub fn first_rows(cuts: Cuts, rows: usize, out: SliceMut<u64>) {
        let tile = thread::index_1d();
        if tile < out.len() {
            out.write(tile, cuts.search_all(cuts.origin(tile).min(cuts.values() - 1), rows) as u64);
        }
    }

    /// Writes the offsets of the uneven rows that a filter has left, with a thread for each. A tile has 2^`tile_bits` values.
    pub fn kept_offsets(cuts: Cuts, tile_bits: u32, board: Slice<u64>, marks: Slice<Mark>, out: SliceMut<u64>) {
        let row = thread::index_1d();
        if row < out.len() {
            out.write(row, filter::kept_before(cuts.start(row), cuts.values(), tile_bits, board, marks));
        }
    }

    /// Writes the length of the row at each of the source's indices, with a thread for each. It reports an index past
    /// the last row, whose length is 0.
    pub fn taken_lengths(source: Source, out: SliceMut<u64>, faults: Faults) {
        let position = thread::index_1d();
        if position < out.len() {
            let row = source.row(position);
            if row.is_none() {
                faults.report(position);
            }
            out.write(position, row.map_or(0, |(_, len)| len as u64));
        }
    }
}
