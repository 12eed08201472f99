//! The plans of the XOR/sum tree.

#![allow(unsafe_code)]

use warpline_device::kernels::xor_sum::tuning::{
    LEVEL_THREADS, LEVEL_TILE, ROOT_THREADS, ROOT_TILE, ROOT_WAVES,
};
use warpline_device::kernels::xor_sum::{LEVELS_PER_LAUNCH, LevelSpan, xor_sum_levels, xor_sum_root};

use crate::error::Result;
use crate::runtime::{Device, Launch, View, ViewMut};

pub fn root(device: &Device, input: View<u8>, root: ViewMut<u8>) -> Result<()> {
    // SAFETY: the block size is the kernel's own, and the views are this device's and borrowed.
    unsafe {
        let blocks = match input.len().div_ceil(ROOT_TILE) {
            0 | 1 => 1,
            tiles => tiles.min(ROOT_WAVES * device.blocks_at_once(xor_sum_root(), ROOT_THREADS)?),
        };
        device.launch_params(
            xor_sum_root(),
            Launch::blocks(blocks, ROOT_THREADS),
            (input.param(), device.tally()?, root.param()),
        )
    }
}

/// Writes all `levels` of a non-empty input into `tree`. Each launch reads the top level of the one before.
pub fn levels(device: &Device, input: View<u8>, mut tree: ViewMut<u8>, levels: &[LevelSpan]) -> Result<()> {
    let fits = |level: &LevelSpan| {
        level.start.is_multiple_of(16) && level.start + level.len.next_multiple_of(16) <= tree.len()
    };
    assert!(tree.view().address().is_multiple_of(16) && levels.iter().all(fits));
    let mut below: Option<LevelSpan> = None;
    for group in levels.chunks(LEVELS_PER_LAUNCH) {
        let base = group[0].start;
        let (done, rest) = tree.view_mut().split_at(base)?;
        let source =
            below.map_or(Ok(input), |level| done.view().slice(level.start..level.start + level.len))?;
        let mut targets = [LevelSpan::default(); LEVELS_PER_LAUNCH];
        for (target, level) in targets.iter_mut().zip(group) {
            *target = LevelSpan { start: level.start - base, len: level.len };
        }
        let launch = Launch::blocks(source.len().div_ceil(LEVEL_TILE), LEVEL_THREADS);
        // SAFETY: the block size is the kernel's own, and the levels were checked above.
        let kernel = unsafe { xor_sum_levels() };
        device.launch(kernel, launch, (source, u32::from(below.is_none()), rest, targets))?;
        below = group.last().copied();
    }
    Ok(())
}
