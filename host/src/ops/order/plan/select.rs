//! The launches that find the quantiles or the first k values of long rows.

use warpline_device::kernels::order::key::DIGIT_BITS;
use warpline_device::kernels::order::params::{LongRows, RowsRef};
use warpline_device::kernels::order::select::{Goal, STATE_WORDS, Selection, bins};
use warpline_device::kernels::order::top::Pick;
use warpline_device::kernels::order::tuning::{TARGETS, THREADS, WARPS};
use warpline_device::kernels::order::{
    choose_digits, pick_top_32, pick_top_64, select_digits_32, select_digits_64,
};

use super::lists::Lists;
use super::params::nothing;
use crate::error::Result;
use crate::ops::layout::Integers;
use crate::ops::order::job::{Input, Top};
use crate::runtime::{Launch, ViewMut};

/// The words of the tables for this many long rows and ranks in each.
pub fn scratch_words(rows: usize, ranks: usize) -> usize {
    let targets = ranks.min(TARGETS);
    rows * (bins(targets) + targets * STATE_WORDS)
}

/// Runs all passes for `targets` ranks, and returns the last pass, whose states have the keys.
///
/// # Safety
/// The goal's memory is borrowed, and the lists are those of the input.
unsafe fn select(
    input: Input,
    long: LongRows,
    goal: Goal,
    targets: usize,
    tables: ViewMut<u64>,
) -> Result<Selection> {
    let device = input.device();
    let (mut totals, states) = tables.split_at(long.rows.len() * bins(targets))?;
    totals.fill_zero()?;
    let mut selection =
        Selection { shift: 0, targets: targets as u32, totals: totals.param(), states: states.param() };
    // SAFETY: passed on to the caller.
    unsafe {
        let count = if input.size() == 8 { select_digits_64() } else { select_digits_32() };
        let resident = device.blocks_at_once(count, THREADS)?;
        let [for_tiles, for_rows] =
            [long.tiles.len(), long.rows.len()].map(|jobs| Launch::blocks(resident.min(jobs), THREADS));
        for digit in (0..input.size() as u32).rev() {
            selection.shift = digit * DIGIT_BITS;
            device.launch_params(count, for_tiles, (input.codec, input.values.param(), long, selection))?;
            device.launch_params(choose_digits(), for_rows, (input.codec, long, selection, goal))?;
        }
    }
    Ok(selection)
}

/// Writes the long rows' quantiles.
///
/// # Safety
/// As for [`select`].
pub unsafe fn quantiles(input: Input, lists: &Lists, goal: Goal) -> Result<()> {
    let (count, Some(long)) = (goal.fractions.len(), lists.long()) else { return Ok(()) };
    let mut tables = input.device().scratch(scratch_words(lists.room.long, count))?;
    for first in (0..count).step_by(TARGETS) {
        let goal = Goal { first: first as u64, ..goal };
        // SAFETY: passed on to the caller.
        unsafe { select(input, long, goal, TARGETS.min(count - first), tables.view_mut())? };
    }
    Ok(())
}

/// Writes the first values of the long rows to the rows `top` of `out`, in the order of their columns.
///
/// # Safety
/// The lists are those of the input, and `top` is borrowed.
pub unsafe fn top(input: Input, lists: &Lists, out: &Top, top: RowsRef) -> Result<()> {
    let (device, Some(long)) = (input.device(), lists.long()) else { return Ok(()) };
    let (k, tiles) = (out.k as u64, lists.room.tiles);
    let mut tables = device.scratch(scratch_words(lists.room.long, 1))?;
    let mut sums = device.scratch::<u64>(4 * tiles + 1)?;
    let (counts, mut totals) = sums.view_mut().split_at(2 * tiles)?;
    let (values, columns) = (out.values.param(), out.columns.param());
    let pick = Pick { k, counts: counts.param(), totals: nothing(), top, values, columns };
    // SAFETY: passed on to the caller. All other memory is borrowed here.
    unsafe {
        let goal = Goal { k, fractions: nothing(), first: 0, quantiles: nothing() };
        let selection = select(input, long, goal, 1, tables.view_mut())?;
        let kernel = if input.size() == 8 { pick_top_64() } else { pick_top_32() };
        let launch = |pick: Pick| {
            let launch = Launch::blocks(tiles.div_ceil(WARPS), THREADS);
            device.launch_params(kernel, launch, (input.codec, input.values.param(), long, selection, pick))
        };
        launch(pick)?;
        Integers::of(counts.view()).running_totals(totals.view_mut())?;
        launch(Pick { totals: totals.view().param(), ..pick })
    }
}
