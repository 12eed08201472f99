//! Turning columns into rows, so that the quantiles of rows serve for columns too.
//!
//! The order within a column does not matter to a quantile. So uneven rows are ranked from the longest to the shortest
//! in their group. The rows that have a column are then the first ones, and a value's place in its column is its row's
//! rank.
//!
//! ```text
//! rows   [a] [b c d] [e f]      ranks   2 0 1      columns   [b e a] [c f] [d]
//! ```

use super::params::{RowsRef, parameter, read_cell, write_cell};
use super::tuning::TRANSPOSED_RUN;
use crate::unroll::unrolled_below;
use crate::{Slice, SliceMut, merge_path, thread, warp};

/// The rows in a band of even rows. Neighbouring threads take the same columns of a band's rows.
pub const fn band(rows: u64) -> u64 {
    if rows < warp::SIZE as u64 { rows } else { warp::SIZE as u64 }
}

/// Transposes even rows, of which there is at least one, and writes the offsets of the columns. A thread takes a run of
/// [`TRANSPOSED_RUN`] values of `size` bytes.
///
/// # Safety
/// `values` and `columns` are aligned to `size`, and hold the rows.
#[cfg_attr(target_os = "cuda", inline(always))]
pub unsafe fn even(
    rows: RowsRef,
    size: u64,
    values: Slice<u8>,
    columns: SliceMut<u8>,
    offsets: SliceMut<u64>,
) {
    let (index, band, runs) =
        (thread::index_1d() as u64, band(rows.count), rows.len.div_ceil(TRANSPOSED_RUN as u64));
    let (row, first) =
        (index / band / runs * band + index % band, index / band % runs * TRANSPOSED_RUN as u64);
    if row >= rows.count {
        return;
    }
    let (len, last_len, source) = (rows.len_of(row), rows.len_of(rows.count - 1), rows.source(row));
    let start = |column: u64| column * (rows.count - 1) + column.min(last_len);
    let (mut cells, own) = ([0; TRANSPOSED_RUN], len.saturating_sub(first).min(TRANSPOSED_RUN as u64) as u32);
    unrolled_below(TRANSPOSED_RUN, own, |step| {
        // SAFETY: the row has these columns.
        cells[step] = unsafe { read_cell(values, size, source + first + step as u64) }
    });
    unrolled_below(TRANSPOSED_RUN, own, |step| {
        let column = first + step as u64;
        // SAFETY: so each of them has the row.
        unsafe { write_cell(columns, size, start(column) + row, cells[step]) };
        if row == 0 {
            offsets.write(column as usize + 1, start(column + 1));
        }
    });
    if index == 0 {
        offsets.write(0, 0);
    }
}

parameter! {
    /// Groups of uneven rows, which are ranked by length.
    Ranked {
        offsets: Slice<u64>,
        first_rows: Slice<u64>,
        first_columns: Slice<u64>,
        /// For each group, its rows from the longest to the shortest. They count from its first.
        order: Slice<u64>,
    }
}

/// Writes each row's rank and its group's first column, and the length of each column.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn measure(ranked: Ranked, seats: SliceMut<[u64; 2]>, lengths: SliceMut<u64>) {
    let Ranked { offsets, first_rows, first_columns, order } = ranked;
    merge_path::for_each_place(first_rows, |place| {
        let row = first_rows.read(place.row()) + order.read(place.index());
        seats.write(row as usize, [place.column() as u64, first_columns.read(place.row())]);
    });
    merge_path::for_each_place(first_columns, |place| {
        let first = first_rows.read(place.row()) as usize;
        let (mut low, mut high) = (first, first_rows.read(place.row() + 1) as usize);
        while low < high {
            let middle = low.midpoint(high);
            let row = first + order.read(middle) as usize;
            let has_column = offsets.read(row + 1) - offsets.read(row) > place.column() as u64;
            (low, high) = if has_column { (middle + 1, high) } else { (low, middle) };
        }
        lengths.write(place.index(), (low - first) as u64);
    });
}

/// Moves each value of `size` bytes to its column. `starts` has the offsets of the columns.
///
/// # Safety
/// As for [`even`], and the seats and starts are what [`measure`] made of these rows.
#[cfg_attr(target_os = "cuda", inline(always))]
pub unsafe fn uneven(
    offsets: Slice<u64>,
    size: u64,
    values: Slice<u8>,
    seats: Slice<[u64; 2]>,
    starts: Slice<u64>,
    columns: SliceMut<u8>,
) {
    // SAFETY: passed on to the caller.
    merge_path::for_each_place(offsets, |place| unsafe {
        let (cell, [rank, first_column]) =
            (read_cell(values, size, place.index() as u64), seats.read(place.row()));
        write_cell(columns, size, starts.read(first_column as usize + place.column()) + rank, cell);
    });
}
