//! Checking and measuring the offsets of rows and groups that are on the device.

#![cfg(any(not(target_os = "cuda"), warpline_family = "layout"))]

mod groups;
pub mod survey;
pub mod tuning;

use self::survey::{NONE_BAD, Survey};
use crate::mailbox::write_result;
use crate::{Slice, SliceMut};

family_ptx!("layout.ptx");

family_kernel! {
    /// [`survey_64`] for offsets of 32 bits. `sign` is their sign bit, or 0 if they have none.
    pub fn survey_32(
        source: Slice<u32>,
        sign: u32,
        limit: u64,
        copy: SliceMut<u64>,
        findings: SliceMut<u64>,
        tally: SliceMut<u64>,
        out: SliceMut<Survey>,
    ) {
        survey::run(source, |offset| widen(offset, sign), limit, copy, findings, tally, out);
    }

    /// Checks that `source` starts at 0, never decreases and stays within `limit`, and copies it unless `copy` is
    /// empty. `findings` has two words for each block.
    pub fn survey_64(
        source: Slice<u64>,
        limit: u64,
        copy: SliceMut<u64>,
        findings: SliceMut<u64>,
        tally: SliceMut<u64>,
        out: SliceMut<Survey>,
    ) {
        survey::run(source, |offset| offset, limit, copy, findings, tally, out);
    }

    /// Writes each group's first value, and raises its word of `longest` to the length of its longest row. Does
    /// nothing unless `survey` found that the group offsets cut the rows. Warps are full.
    pub fn measure_groups(
        survey: Slice<Survey>,
        row_offsets: Slice<u64>,
        group_offsets: Slice<u64>,
        first_values: SliceMut<u64>,
        longest: SliceMut<u64>,
    ) {
        let survey = survey.read(0);
        if survey.first_bad == NONE_BAD && survey.offset as usize + 1 == row_offsets.len() {
            groups::measure(row_offsets, group_offsets, first_values, longest);
        }
    }

    /// Hands on the survey of some groups with their number of columns, in one thread.
    pub fn report_groups(survey: Slice<Survey>, first_columns: Slice<u64>, out: SliceMut<Survey>) {
        write_result(out, 0, Survey { columns: first_columns.read(first_columns.len() - 1), ..survey.read(0) });
    }
}

/// Extends an integer to 64 bits. `sign` is its sign bit, or 0 if it has none.
#[inline(always)]
pub fn widen(narrow: u32, sign: u32) -> u64 {
    u64::from(narrow ^ sign).wrapping_sub(sign.into())
}
