//! The plans of reduce and scan. They see values and results as bytes, so all operators share them.
//!
//! Offsets and bands here are those of a `DeviceJagged`: valid for the values, and never changed.

mod bands;

use warpline_device::kernels::scan::mark_row_starts;
use warpline_device::operator::engine::columns::Pass;
use warpline_device::operator::engine::{Kernels, scan::board_words};
use warpline_device::tuning::reduce::{ROW_BLOCK_WORK, THREADS, WARPS};
use warpline_device::{Slice, SliceMut};

use crate::backend::{Device, Launch, View, ViewMut};
use crate::error::{Result, ensure};
pub use bands::Bands;

/// Reduces the rows that `offsets` cut, or else all values.
pub fn rows(
    device: &Device,
    kernels: &Kernels,
    values: View<u8>,
    offsets: Option<View<u64>>,
    out: ViewMut<u8>,
) -> Result<()> {
    let rows = offsets.map_or(1, |offsets| offsets.len() - 1);
    assert_eq!(out.len(), rows * kernels.output_bytes);
    if rows == 0 {
        return Ok(());
    }
    ensure!(
        values.is_empty() || values.address().is_multiple_of(kernels.value_bytes),
        "the values at {:#x} must be aligned to their size of {} bytes",
        values.address(),
        kernels.value_bytes
    );
    let work = values.len() / kernels.value_bytes + rows;
    // SAFETY: this is the kernel's launch plan.
    let kernel = unsafe { kernels.handles() }.rows;
    let blocks = match work.div_ceil(ROW_BLOCK_WORK) {
        1 => 1,
        blocks => blocks.min(device.resident_blocks(kernel, THREADS)?),
    };
    let share = work.div_ceil(blocks * WARPS) as u64;
    let mut seams = device.scratch::<u8>(blocks * (16 + 2 * kernels.state_bytes))?;
    // SAFETY: an empty span touches no memory.
    let offsets = offsets.map_or(unsafe { Slice::from_raw_parts(0, 0) }, View::param);
    let tally = device.tally();
    let params =
        (kernels.settings, values.param(), offsets, share, seams.view_mut().param(), tally, out.param());
    // SAFETY: the views are this device's and borrowed, and the sizes are the ones worked out above.
    unsafe { device.launch_params(kernel, Launch::blocks(blocks, THREADS), params) }
}

/// Scans the rows that `offsets` cut, or else all values.
pub fn scan(
    device: &Device,
    kernels: &Kernels,
    values: View<u8>,
    offsets: Option<View<u64>>,
    out: ViewMut<u8>,
) -> Result<()> {
    let len = values.len() / kernels.value_bytes;
    assert_eq!(out.len(), len * kernels.output_bytes);
    if len == 0 {
        return Ok(());
    }
    let tiles = len.div_ceil(kernels.scan_tile);
    let board = (1 + board_words(tiles, kernels.state_bytes)).next_multiple_of(16);
    let mut scratch = device.scratch::<u64>(board + offsets.map_or(0, |_| len.div_ceil(64)))?;
    scratch.view_mut().fill_zero()?;
    let (board, starts) = scratch.view_mut().split_at(board)?;
    let mut starts = starts.cast::<u32>()?;
    if let Some(offsets) = offsets {
        device.launch(mark_row_starts(), offsets.len() - 1, (offsets, starts.view_mut()))?;
    }
    // SAFETY: this is the kernel's launch plan.
    let kernel = unsafe { kernels.handles() }.scan;
    device.launch(
        kernel,
        Launch::blocks(tiles, THREADS),
        (kernels.settings, values, starts.view(), board, out),
    )
}

/// Reduces each column of each group that `bands` has, or scans it.
pub fn columns(
    device: &Device,
    kernels: &Kernels,
    values: View<u8>,
    offsets: View<u64>,
    bands: &Bands,
    scan: bool,
    out: ViewMut<u8>,
) -> Result<()> {
    let results = if scan { values.len() / kernels.value_bytes } else { bands.columns() };
    assert_eq!(out.len(), results * kernels.output_bytes);
    let mut scratch = device.scratch::<u8>(bands.states().saturating_mul(kernels.state_bytes))?;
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
            (kernels.settings, values.param(), rows.param(), index.param(), level, pass, states, out.param());
        let launch = Launch::blocks(level.cells.div_ceil(THREADS as usize), THREADS);
        // SAFETY: the views are this device's and borrowed, and the level describes these rows.
        unsafe { device.launch_params(kernels.handles().columns, launch, params) }
    };
    if scan {
        (0..top).try_for_each(|height| pass(height, 0))?;
        (0..=top).rev().try_for_each(|height| pass(height, Pass::SCAN))
    } else {
        (0..=top).try_for_each(|height| pass(height, 0))
    }
}
