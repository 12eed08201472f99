//! The launches that turn columns into rows.

use warpline_device::kernels::order::key::Codec;
use warpline_device::kernels::order::transpose::{Ranked, band};
use warpline_device::kernels::order::tuning::TRANSPOSED_RUN;
use warpline_device::kernels::order::{measure_columns, row_lengths, transpose_even, transpose_uneven};
use warpline_device::merge_path;
use warpline_device::operator::Ignore;

use super::params::{rows_of, words};
use crate::error::Result;
use crate::ops::layout::Integers;
use crate::ops::order::job::{Input, Sorted};
use crate::resident::{Groups, Rows};
use crate::runtime::ViewMut;

/// Writes each row's length, or `limit` if that is less, as a number of `size` bytes.
pub fn lengths(input: Input, limit: usize, size: usize, out: ViewMut<u8>) -> Result<()> {
    let params = (rows_of(input), limit as u64, size as u64, out.param());
    // SAFETY: the rows and the output are borrowed, and the output starts where a `u64` does.
    unsafe { input.device().launch_params(row_lengths(), input.rows.count().into(), params) }
}

/// Writes the values column by column, in no set order within a column, and the offsets of the columns. There is at
/// least one column. With groups, the input's rows have offsets.
pub fn transpose(
    input: Input,
    groups: Option<Groups>,
    values: ViewMut<u8>,
    mut starts: ViewMut<u64>,
) -> Result<()> {
    let (device, size, rows, columns) =
        (input.device(), input.codec.bytes, input.rows.count(), starts.len() - 1);
    let Rows::Offsets(offsets) = input.rows else {
        let threads = rows.next_multiple_of(band(rows as u64) as usize) * columns.div_ceil(TRANSPOSED_RUN);
        let params = (rows_of(input), size, input.values.param(), values.param(), starts.param());
        // SAFETY: all memory is borrowed, and aligned for the values.
        return unsafe { device.launch_params(transpose_even(), threads.into(), params) };
    };
    let whole;
    let (first_rows, first_columns) = match groups {
        Some(groups) => (groups.first_rows, groups.first_columns),
        None => {
            whole = words(device, &[0, rows as u64, 0, columns as u64])?;
            (whole.view().slice(..2)?, whole.view().slice(2..)?)
        }
    };

    // The narrowest type for the lengths takes the fewest radix passes.
    let codec = match input.longest as u64 {
        ..=0xFF => Codec::new::<u8>(true, Ignore::Nothing),
        0x100..=0xFFFF_FFFF => Codec::new::<u32>(true, Ignore::Nothing),
        _ => Codec::new::<u64>(true, Ignore::Nothing),
    };
    let (mut row_lengths, mut order) = (device.scratch(rows * codec.bytes as usize)?, device.scratch(rows)?);
    lengths(input, usize::MAX, codec.bytes as usize, row_lengths.view_mut())?;
    let by_length =
        Input { codec, values: row_lengths.view(), rows: Rows::Offsets(first_rows), longest: rows };
    super::sort(by_length, Sorted::Columns(order.view_mut()))?;

    let (mut seats, mut column_lengths) =
        (device.scratch::<[u64; 2]>(rows)?, device.scratch::<u64>(columns)?);
    let ranked = Ranked {
        offsets: offsets.param(),
        first_rows: first_rows.param(),
        first_columns: first_columns.param(),
        order: order.view().param(),
    };
    // SAFETY: all memory is borrowed, and aligned for the values.
    unsafe {
        let threads = merge_path::threads(first_rows.len(), rows.max(columns));
        let params = (ranked, seats.view_mut().param(), column_lengths.view_mut().param());
        device.launch_params(measure_columns(), threads.into(), params)?;
        Integers::of(column_lengths.view()).running_totals(starts.view_mut())?;
        let (seats, starts) = (seats.view().param(), starts.view().param());
        let params = (offsets.param(), size, input.values.param(), seats, starts, values.param());
        device.launch_params(transpose_uneven(), merge_path::threads(rows, input.held()).into(), params)
    }
}
