//! The plans that reduce and scan rows.

#![allow(unsafe_code)]

use warpline_device::kernels::reduce::scan::mark_row_starts;
use warpline_device::operator::Sum;
use warpline_device::operator::engine::rows::{MOST_STEPS, RowShape};
use warpline_device::operator::engine::tuning::{MARKED_ROWS, ROW_BLOCK_WORK, ROW_END_BYTES, THREADS, WARPS};
use warpline_device::operator::engine::{self, OperatorKernel};

use crate::error::{Result, ensure};
use crate::ops::batch::packed_rows;
use crate::resident::Rows;
use crate::runtime::{Device, Launch, View, ViewMut};

/// The most scratch memory that [`rows`] takes, with states of `state_bytes` bytes.
pub fn rows_scratch_bytes(values: usize, rows: usize, state_bytes: usize) -> usize {
    seam_bytes((values + rows).div_ceil(ROW_BLOCK_WORK), state_bytes)
}

/// Each block leaves two words and two states, for the rows that it has in common with its neighbours.
pub fn seam_bytes(blocks: usize, state_bytes: usize) -> usize {
    blocks * 2 * (size_of::<u64>() + state_bytes)
}

/// The words of a scan's board for the look-back, with its counter.
fn board_words(tiles: usize, state_bytes: usize) -> usize {
    (1 + engine::scan::board_words(tiles, state_bytes)).next_multiple_of(16)
}

/// The scratch memory, in words, of a [`scan`] that sums this many words as one row.
pub fn scan_words(len: usize) -> usize {
    board_words(len.div_ceil(engine::scan::tile_len::<u64, Sum>()), size_of::<u64>())
}

/// The widest gap between rows that are reduced where they lie, in bytes. The kernel reads gaps too.
const WIDEST_GAP: usize = 128;

/// The blocks that reduce `count` rows of `len` values in all, and their warps' shares. `resident` tells how many blocks
/// the device runs at once.
pub fn shares(
    len: usize,
    count: usize,
    value_bytes: usize,
    resident: &dyn Fn() -> Result<usize>,
) -> Result<(usize, RowShape)> {
    let weight = (ROW_END_BYTES / value_bytes.max(4)).ilog2();
    let steps = len + (count << weight);
    let blocks = match (len + count).div_ceil(ROW_BLOCK_WORK) {
        1 => 1,
        blocks => blocks.min(resident()?).max(steps.div_ceil(WARPS * MOST_STEPS)),
    };
    Ok((
        blocks,
        RowShape { share: steps.div_ceil(blocks * WARPS) as u64, weight: weight.into(), pitch: 0, gap: 0 },
    ))
}

/// Reduces `rows`, of which there is at least one, or else all values.
pub fn rows(
    device: &Device,
    kernel: &OperatorKernel<engine::rows::Params>,
    values: View<u8>,
    rows: Option<Rows<View<u64>>>,
    out: ViewMut<u8>,
) -> Result<()> {
    let (len, count) = (values.len() / kernel.value_bytes, rows.map_or(1, Rows::count));
    assert_eq!(out.len(), count * kernel.output_bytes);
    ensure!(
        values.is_empty() || values.address().is_multiple_of(kernel.value_bytes),
        "the values at {:#x} must be aligned to their size of {} bytes",
        values.address(),
        kernel.value_bytes
    );
    let (offsets, pitch, gap) = match rows {
        None => (None, len, 0),
        Some(Rows::Offsets(offsets)) => (Some(offsets), 0, 0),
        Some(Rows::Even(even)) => {
            let gap = even.pitch - even.len;
            // The kernel's indices count the gaps, which a user's operator could tell.
            if gap * kernel.value_bytes > if kernel.is_relative { WIDEST_GAP } else { 0 } {
                let (packed, even) = packed_rows(values, kernel.value_bytes, even)?;
                return self::rows(device, kernel, packed.view(), Some(Rows::Even(even)), out);
            }
            (None, even.pitch, gap)
        }
    };
    // SAFETY: this is the kernel's launch plan.
    let handle = unsafe { kernel.handle() };
    let (blocks, shape) = shares(len, count, kernel.value_bytes, &|| device.blocks_at_once(handle, THREADS))?;
    let shape = RowShape { pitch: pitch as u64, gap: gap as u64, ..shape };
    let mut seams = device.scratch::<u8>(seam_bytes(blocks, kernel.state_bytes))?;
    let (offsets, tally) = (View::param_or_empty(offsets), device.tally()?);
    let params =
        (kernel.settings, values.param(), offsets, shape, seams.view_mut().param(), tally, out.param());
    // SAFETY: the views are this device's and borrowed, and the sizes are the ones worked out above.
    unsafe { device.launch_params(handle, Launch::blocks(blocks, THREADS), params) }
}

/// Scans `rows`, or else all values. There is at least one value.
pub fn scan(
    device: &Device,
    kernel: &OperatorKernel<engine::scan::Params>,
    values: View<u8>,
    rows: Option<Rows<View<u64>>>,
    out: ViewMut<u8>,
) -> Result<()> {
    if let Some(Rows::Even(even)) = rows
        && even.pitch > even.len
    {
        let (packed, even) = packed_rows(values, kernel.value_bytes, even)?;
        return scan(device, kernel, packed.view(), Some(Rows::Even(even)), out);
    }
    let len = values.len() / kernel.value_bytes;
    assert_eq!(out.len(), len * kernel.output_bytes);
    let tiles = len.div_ceil(kernel.scan_tile);
    let (offsets, even) = match rows {
        Some(Rows::Offsets(offsets)) => (Some(offsets), 0),
        Some(Rows::Even(even)) => (None, even.len as u64),
        None => (None, 0),
    };
    // After the board comes a bit for each value, which tells whether it starts a row.
    let (board, starts) = (board_words(tiles, kernel.state_bytes), offsets.map_or(0, |_| len.div_ceil(64)));
    let mut scratch = device.scratch::<u64>(board + starts)?;
    scratch.view_mut().fill_zero()?;
    let (board, starts) = scratch.view_mut().split_at(board)?;
    let mut starts = starts.cast::<u32>()?;
    if let Some(offsets) = offsets {
        device.launch(
            mark_row_starts(),
            offsets.len().div_ceil(MARKED_ROWS),
            (offsets, starts.view_mut()),
        )?;
    }
    // SAFETY: this is the kernel's launch plan.
    let handle = unsafe { kernel.handle() };
    device.launch(
        handle,
        Launch::blocks(tiles, THREADS),
        (kernel.settings, values, starts.view(), even, board, out),
    )
}
