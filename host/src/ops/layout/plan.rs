//! The plans that check and measure offsets. Each ends with a kernel that writes a survey, so the host waits once.

#![allow(unsafe_code)]

use warpline_device::kernels::layout::survey::Survey;
use warpline_device::kernels::layout::tuning::{BLOCK_OFFSETS, THREADS};
use warpline_device::kernels::layout::{measure_groups, report_groups, survey_32, survey_64};
use warpline_device::merge_path;

use super::integers::Integers;
use crate::error::Result;
use crate::resident::RowLayout;
use crate::runtime::{Buffer, Device, Launch, View, ViewMut};

/// Surveys at least one offset. Copies them with 64 bits, unless `copy` is empty.
pub fn survey(source: Integers, limit: u64, copy: ViewMut<u64>, out: ViewMut<Survey>) -> Result<()> {
    let device = source.device();
    let resident = match source.is_wide {
        true => device.blocks_at_once(survey_64(), THREADS)?,
        false => device.blocks_at_once(survey_32(), THREADS)?,
    };
    let blocks = source.len().div_ceil(BLOCK_OFFSETS).min(resident);
    let mut scratch = device.scratch::<u64>(2 * blocks)?;
    let launch = Launch::blocks(blocks, THREADS);
    let (copy, findings, tally, out) =
        (copy.param(), scratch.view_mut().param(), device.tally()?, out.param());
    // SAFETY: the views are this device's and borrowed, and the kernels leave the tally at 0.
    unsafe {
        if source.is_wide {
            device.launch_params(
                survey_64(),
                launch,
                (source.bytes.cast()?.param(), limit, copy, findings, tally, out),
            )
        } else {
            let (offsets, sign) = (source.bytes.cast()?.param(), source.narrow_sign());
            device.launch_params(survey_32(), launch, (offsets, sign, limit, copy, findings, tally, out))
        }
    }
}

/// Writes where each group starts among the values and among the groups' columns, if `survey` found the offsets
/// of the groups valid. Writes that survey to `out`, with the number of columns.
pub fn groups(
    survey: View<Survey>,
    rows: View<u64>,
    groups: View<u64>,
    first_values: ViewMut<u64>,
    mut first_columns: ViewMut<u64>,
    out: ViewMut<Survey>,
) -> Result<()> {
    let device = survey.device();
    let mut longest = device.scratch::<u64>(groups.len() - 1)?;
    longest.view_mut().fill_zero()?;
    let launch =
        Launch::blocks(merge_path::threads(groups.len(), rows.len()).div_ceil(THREADS as usize), THREADS);
    device.launch(measure_groups(), launch, (survey, rows, groups, first_values, longest.view_mut()))?;
    Integers::of(longest.view()).running_totals(first_columns.view_mut())?;
    device.launch(report_groups(), Launch::blocks(1, 1), (survey, first_columns.view(), out))
}

impl RowLayout {
    /// The same memory as a layout of `device`. It is not part of the public API.
    ///
    /// # Safety
    /// `device` is a stream of the same GPU, and the work that made this layout has finished.
    #[doc(hidden)]
    pub unsafe fn __lent_to(&self, device: &Device) -> Result<Self> {
        let offsets = self.offsets();
        // SAFETY: the clone keeps the offsets alive, and no layout ever writes them.
        let lent = unsafe { Buffer::from_raw_parts(device, offsets.address(), offsets.len(), self.clone()) }?;
        Ok(self.with_offsets(lent))
    }
}
