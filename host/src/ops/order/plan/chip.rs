//! The launches that sort short and medium rows.

use warpline_device::kernels::order::chip::{Results, Work, shared_bytes};
use warpline_device::kernels::order::tuning::{
    ROW_WEIGHT, SHARE_STAGES, SHORT_THREADS, THREADS, WARPS, thread_items,
};
use warpline_device::kernels::order::{sort_32, sort_64, sort_tagged_32, sort_tagged_64};
use warpline_device::warp;

use super::lists::{Lists, longest_on_chip, warp_len};
use super::params::{nothing, rows_of};
use crate::error::Result;
use crate::ops::order::job::Input;
use crate::resident::Rows;
use crate::runtime::Launch;

/// Sorts the rows that are not long, and writes their results.
///
/// # Safety
/// `results` is borrowed memory of the input's device with room for all rows, and short rows have no gaps.
pub unsafe fn sort(input: Input, lists: &Lists, is_tagged: bool, results: Results) -> Result<()> {
    let (device, size, rows) = (input.device(), input.size(), rows_of(input));
    // SAFETY: this is the kernels' launch plan.
    let kernel = unsafe {
        match (size == 8, is_tagged) {
            (false, false) => sort_32(),
            (false, true) => sort_tagged_32(),
            (true, false) => sort_64(),
            (true, true) => sort_tagged_64(),
        }
    };
    let (items, warp_len) = (thread_items(size, is_tagged), warp_len(size, is_tagged));
    let launch = |blocks: usize, threads: u32, work: Work| {
        let launch = Launch::blocks(blocks, threads).shared_memory(shared_bytes(threads, items, size.max(4)));
        // SAFETY: the caller vouches for the results, and the input and the lists are borrowed.
        unsafe { device.launch_params(kernel, launch, (input.codec, input.values.param(), work, results)) }
    };
    // Of even rows, only the last may be shorter than the others.
    let shortest = match input.rows {
        Rows::Even(even) => input.held() - (even.count - 1) * even.len,
        Rows::Offsets(_) => 0,
    };
    if shortest > longest_on_chip(size, is_tagged) {
        return Ok(());
    }
    let resident = device.blocks_at_once(kernel, THREADS)?;
    let mut work = Work {
        rows,
        share: 0,
        first_row: 0,
        team: 0,
        team_inverse: 0,
        medium: nothing(),
        counters: nothing(),
    };
    if let Some([counters, medium]) = lists.medium() {
        launch(resident.min(lists.room.medium), THREADS, Work { medium, counters, ..work })?;
    }
    if shortest > warp_len {
        return Ok(());
    }
    // All the work, and that of one full stage, in rows or in steps of the merge path.
    let (total, stage) = match input.rows {
        Rows::Even(even) => {
            let (first_row, len) =
                if even.len > warp_len { (even.count - 1, warp_len) } else { (0, even.len.max(1)) };
            let team = len.div_ceil(items);
            (work.first_row, work.team, work.team_inverse) =
                (first_row as u64, team as u32, (1u32 << 16).div_ceil(team as u32));
            let round = warp::SIZE as usize / team;
            (even.count - first_row, round * (warp_len / (round * len)))
        }
        Rows::Offsets(_) => (input.held() + input.rows.count() * ROW_WEIGHT as usize, warp_len),
    };
    let share = stage * (total / (2 * stage * resident * WARPS)).clamp(1, SHARE_STAGES);
    let blocks = total.div_ceil(share * (SHORT_THREADS / warp::SIZE) as usize);
    launch(blocks, SHORT_THREADS, Work { share: share as u64, ..work })
}
