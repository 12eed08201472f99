//! The launches that sort short and medium rows.

use bytemuck::Zeroable;
use warpline_device::kernels::order::chip::{EvenSeats, Results, Work, shared_bytes};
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
pub unsafe fn sort(input: Input, lists: &Lists, results: Results) -> Result<()> {
    let (device, size, rows, tags) = (input.device(), input.size(), rows_of(input), lists.tags);
    // SAFETY: this is the kernels' launch plan.
    let kernel = |is_tagged| unsafe {
        match (size == 8, is_tagged) {
            (false, false) => sort_32(),
            (false, true) => sort_tagged_32(),
            (true, false) => sort_64(),
            (true, true) => sort_tagged_64(),
        }
    };
    let launch = |is_tagged, blocks: usize, threads: u32, work: Work| {
        let launch = Launch::blocks(blocks, threads).shared_memory(shared_bytes(
            threads,
            thread_items(size, is_tagged),
            size.max(4),
        ));
        // SAFETY: the caller vouches for the results, and the input and the lists are borrowed.
        unsafe {
            device.launch_params(
                kernel(is_tagged),
                launch,
                (input.codec, input.values.param(), work, results),
            )
        }
    };
    let (items, warp_len) = (thread_items(size, tags.short), warp_len(size, tags.short));
    // Of even rows, only the last may be shorter than the others.
    let shortest = match input.rows {
        Rows::Even(even) => input.held() - (even.count - 1) * even.len,
        Rows::Offsets(_) => 0,
    };
    if shortest > longest_on_chip(size, tags.medium) {
        return Ok(());
    }
    let mut work = Work { rows, share: 0, even: EvenSeats::zeroed(), medium: nothing(), counters: nothing() };
    if let Some([counters, medium]) = lists.medium() {
        let blocks = device.blocks_at_once(kernel(tags.medium), THREADS)?.min(lists.room.medium);
        launch(tags.medium, blocks, THREADS, Work { medium, counters, ..work })?;
    }
    if shortest > warp_len {
        return Ok(());
    }
    // All the work, and that of one full stage, in rows or in steps of the merge path.
    let (total, stage) = match input.rows {
        Rows::Even(even) => {
            let (first_row, len) =
                (if even.len > warp_len { even.count - 1 } else { 0 }, even.len.min(warp_len));
            let team = len.div_ceil(items).max(1) as u32;
            let (rows, team_inverse) = (warp::SIZE / team, (1u32 << 16).div_ceil(team));
            work.even = EvenSeats { first_row: first_row as u64, len: len as u32, rows, team, team_inverse };
            (even.count - first_row, rows as usize * (warp_len / (rows as usize * len.max(1))))
        }
        Rows::Offsets(_) => (input.held() + input.rows.count() * ROW_WEIGHT as usize, warp_len),
    };
    let resident = device.blocks_at_once(kernel(tags.short), THREADS)?;
    let share = stage * (total / (2 * stage * resident * WARPS)).clamp(1, SHARE_STAGES);
    let blocks = total.div_ceil(share * (SHORT_THREADS / warp::SIZE) as usize);
    launch(tags.short, blocks, SHORT_THREADS, Work { share: share as u64, ..work })
}
