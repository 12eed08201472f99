//! The launches that sort short and medium rows.

use warpline_device::kernels::order::chip::{Results, Work, shared_bytes};
use warpline_device::kernels::order::tuning::{
    ROW_WEIGHT, SHARE_ROUNDS, SHORT_THREADS, THREADS, WARPS, thread_items,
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
    let (shortest, round) = match input.rows {
        Rows::Even(even) => {
            let rows_at_once = (warp::SIZE as usize / even.len.div_ceil(items).max(1)).max(1);
            let last = input.held() - (even.count - 1) * even.len;
            (last, rows_at_once * (even.len.min(warp_len) + ROW_WEIGHT as usize))
        }
        Rows::Offsets(_) => (0, warp_len),
    };
    if shortest > longest_on_chip(size, is_tagged) {
        return Ok(());
    }
    let resident = device.blocks_at_once(kernel, THREADS)?;
    if let Some([counters, medium]) = lists.medium() {
        launch(resident.min(lists.room.medium), THREADS, Work { rows, share: 0, medium, counters })?;
    }
    if shortest > warp_len {
        return Ok(());
    }
    let steps = input.held() + input.rows.count() * ROW_WEIGHT as usize;
    let share = round * (steps / (2 * round * resident * WARPS)).clamp(1, SHARE_ROUNDS);
    let blocks = steps.div_ceil(share * (SHORT_THREADS / warp::SIZE) as usize);
    launch(blocks, SHORT_THREADS, Work { rows, share: share as u64, medium: nothing(), counters: nothing() })
}
