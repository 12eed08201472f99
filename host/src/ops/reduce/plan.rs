//! The plans of reduce and scan. They see values and results as bytes, so all operators share them.
//!
//! Offsets and bands here are those of a `DeviceJagged`: valid for the values, and never changed.

#![allow(unsafe_code)]

use warpline_device::SliceMut;
use warpline_device::kernels::reduce::scan::mark_row_starts;
use warpline_device::operator::engine::columns::Pass;
use warpline_device::operator::engine::tuning::{ROW_BLOCK_WORK, THREADS, WARPS};
use warpline_device::operator::engine::{self, OperatorKernel};

use crate::error::{Result, ensure};
use crate::resident::Bands;
use crate::runtime::{Device, Launch, View, ViewMut};

/// The most scratch memory that [`rows`] takes, with states of `state_bytes` bytes.
pub fn rows_scratch_bytes(values: usize, rows: usize, state_bytes: usize) -> usize {
    seam_bytes((values + rows).div_ceil(ROW_BLOCK_WORK), state_bytes)
}

/// Each block leaves two words and two states, for the rows that it has in common with its neighbours.
fn seam_bytes(blocks: usize, state_bytes: usize) -> usize {
    blocks * 2 * (size_of::<u64>() + state_bytes)
}

/// The scratch memory of [`scan`], in words: the look-back's board, and then a bit for each value that
/// tells whether it starts a row.
fn scan_scratch_words(
    kernel: &OperatorKernel<engine::scan::Params>,
    values: usize,
    has_rows: bool,
) -> [usize; 2] {
    let board = 1 + engine::scan::board_words(values.div_ceil(kernel.scan_tile), kernel.state_bytes);
    [board.next_multiple_of(16), if has_rows { values.div_ceil(64) } else { 0 }]
}

/// The scratch memory of [`columns`] and of its twin on the CPU, for this many [states](Bands::states).
pub fn columns_scratch_bytes(states: usize, state_bytes: usize) -> usize {
    states.saturating_mul(state_bytes)
}

/// Reduces the rows that `offsets` cut, or else all values.
pub fn rows(
    device: &Device,
    kernel: &OperatorKernel<engine::rows::Params>,
    values: View<u8>,
    offsets: Option<View<u64>>,
    out: ViewMut<u8>,
) -> Result<()> {
    let rows = offsets.map_or(1, |offsets| offsets.len() - 1);
    assert_eq!(out.len(), rows * kernel.output_bytes);
    if rows == 0 {
        return Ok(());
    }
    ensure!(
        values.is_empty() || values.address().is_multiple_of(kernel.value_bytes),
        "the values at {:#x} must be aligned to their size of {} bytes",
        values.address(),
        kernel.value_bytes
    );
    let work = values.len() / kernel.value_bytes + rows;
    // SAFETY: this is the kernel's launch plan.
    let handle = unsafe { kernel.handle() };
    let blocks = match work.div_ceil(ROW_BLOCK_WORK) {
        1 => 1,
        blocks => blocks.min(device.blocks_at_once(handle, THREADS)?),
    };
    let share = work.div_ceil(blocks * WARPS) as u64;
    let mut seams = device.scratch::<u8>(seam_bytes(blocks, kernel.state_bytes))?;
    let (offsets, tally) = (View::param_or_empty(offsets), device.tally());
    let params =
        (kernel.settings, values.param(), offsets, share, seams.view_mut().param(), tally, out.param());
    // SAFETY: the views are this device's and borrowed, and the sizes are the ones worked out above.
    unsafe { device.launch_params(handle, Launch::blocks(blocks, THREADS), params) }
}

/// Scans the rows that `offsets` cut, or else all values.
pub fn scan(
    device: &Device,
    kernel: &OperatorKernel<engine::scan::Params>,
    values: View<u8>,
    offsets: Option<View<u64>>,
    out: ViewMut<u8>,
) -> Result<()> {
    let len = values.len() / kernel.value_bytes;
    assert_eq!(out.len(), len * kernel.output_bytes);
    if len == 0 {
        return Ok(());
    }
    let tiles = len.div_ceil(kernel.scan_tile);
    let [board, starts] = scan_scratch_words(kernel, len, offsets.is_some());
    let mut scratch = device.scratch::<u64>(board + starts)?;
    scratch.view_mut().fill_zero()?;
    let (board, starts) = scratch.view_mut().split_at(board)?;
    let mut starts = starts.cast::<u32>()?;
    if let Some(offsets) = offsets {
        device.launch(mark_row_starts(), offsets.len() - 1, (offsets, starts.view_mut()))?;
    }
    // SAFETY: this is the kernel's launch plan.
    let handle = unsafe { kernel.handle() };
    device.launch(
        handle,
        Launch::blocks(tiles, THREADS),
        (kernel.settings, values, starts.view(), board, out),
    )
}

/// Reduces each column of each group that `bands` has, or scans it.
pub fn columns(
    device: &Device,
    kernel: &OperatorKernel<engine::columns::Params>,
    values: View<u8>,
    offsets: View<u64>,
    bands: &Bands,
    scan: bool,
    out: ViewMut<u8>,
) -> Result<()> {
    let results = if scan { values.len() / kernel.value_bytes } else { bands.columns() };
    assert_eq!(out.len(), results * kernel.output_bytes);
    let mut scratch = device.scratch::<u8>(columns_scratch_bytes(bands.states(), kernel.state_bytes))?;
    let states: SliceMut<u8> = scratch.view_mut().param();
    let (index, levels) = (bands.index(), bands.levels());
    let top = levels.len() - 1;
    let pass = |height: usize, mut flags: usize| {
        let (level, below) = (levels[height], height.checked_sub(1).map(|below| levels[below]));
        flags |= if below.is_none() { Pass::BOTTOM } else { 0 } | if height == top { Pass::TOP } else { 0 };
        let rows = below
            .map_or(Ok(offsets), |below| index.slice(below.first_cells..=below.first_cells + below.bands))?;
        let pass = Pass { source: below.map_or(0, |below| below.cells_below), flags };
        let params =
            (kernel.settings, values.param(), rows.param(), index.param(), level, pass, states, out.param());
        let launch = Launch::blocks(level.cells.div_ceil(THREADS as usize), THREADS);
        // SAFETY: the views are this device's and borrowed, and the level describes these rows.
        unsafe { device.launch_params(kernel.handle(), launch, params) }
    };
    if scan {
        (0..top).try_for_each(|height| pass(height, 0))?;
        (0..=top).rev().try_for_each(|height| pass(height, Pass::SCAN))
    } else {
        (0..=top).try_for_each(|height| pass(height, 0))
    }
}
