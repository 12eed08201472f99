//! The plan that reduces and scans columns, and the memory that it takes.

#![allow(unsafe_code)]

use warpline_device::operator::engine::OperatorKernel;
use warpline_device::operator::engine::columns::{Entry, Panel, Params, Pass, Tiers};
use warpline_device::operator::engine::tuning::{LEAST_BAND, LEAST_HEAD, THREADS};

use super::column_index::{build, chunks, starts_bytes, teams};
use crate::error::Result;
use crate::resident::{ColumnIndex, Columns, Rows};
use crate::runtime::{Device, Launch, View, ViewMut};

/// Reduces each of `columns`, or scans it. There is at least one result.
pub fn columns(
    device: &Device,
    kernel: &OperatorKernel<Params>,
    values: View<u8>,
    columns: Columns,
    scan: bool,
    out: ViewMut<u8>,
) -> Result<()> {
    let held = columns.rows.held(values.len() / kernel.value_bytes);
    assert_eq!(out.len(), if scan { held } else { columns.count } * kernel.output_bytes);
    let (pitch, gap) = match columns.rows {
        Rows::Even(even) => (even.pitch as u64, (even.pitch - even.len) as u64),
        Rows::Offsets(_) => (0, 0),
    };
    let mut of_values =
        Pass { panel: Panel::default(), jobs: 0, pitch, gap, team_bits: THREADS.ilog2(), flags: 0 };
    let mut of_states = Pass { flags: Pass::STATES, ..of_values };
    let index = index_of(device, columns, held)?;
    let states = if let Some(index) = index {
        (of_values.jobs, of_values.team_bits) = (index.jobs_of_values as u64, index.team.ilog2());
        of_states.jobs = index.jobs.len() as u64 - of_values.jobs;
        index.states
    } else {
        let (height, width, teams) = (columns.rows.count() as u64, columns.count as u64, teams(held, 1));
        of_values.panel = Panel { height, width, ..Panel::default() }.cut(teams);
        of_states.panel = of_values.panel.of_states();
        (of_values.jobs, of_values.team_bits, of_states.jobs) =
            (of_values.panel.jobs(), teams.threads.ilog2(), of_states.panel.jobs());
        of_values.panel.states() as usize
    };

    let mut scratch = device.scratch::<u8>(states.saturating_mul(kernel.state_bytes))?;
    let entries = index.and_then(|index| index.entries.as_ref());
    let mut launch = |pass: Pass, flags: u32| {
        let first = if pass.flags == Pass::STATES { of_values.jobs as usize } else { 0 };
        let params = (
            kernel.settings,
            values.param(),
            View::param_or_empty(entries.map(|entries| entries.0.view())),
            View::param_or_empty(entries.map(|entries| entries.1.view())),
            View::param_or_empty(index.map(|index| index.panels.view())),
            View::param_or_empty(index.map(|index| index.jobs.slice(first..)).transpose()?),
            Pass { flags: pass.flags | flags, ..pass },
            scratch.view_mut().param(),
            out.param(),
        );
        let blocks = pass.jobs.div_ceil((THREADS >> pass.team_bits).into()) as usize;
        // SAFETY: the views are this device's and borrowed, and the panels describe these values.
        unsafe { device.launch_params(kernel.handle(), Launch::blocks(blocks, THREADS), params) }
    };
    if !scan {
        return launch(of_values, 0).and_then(|()| launch(of_states, 0));
    }
    if states > 0 {
        launch(of_values, Pass::BANDS)?;
        launch(of_states, Pass::SCAN)?;
    }
    launch(of_values, Pass::SCAN)
}

/// The index of `columns`, if they need one. The first call builds it.
fn index_of<'a>(device: &Device, columns: Columns<'a>, values: usize) -> Result<Option<&'a ColumnIndex>> {
    if matches!(columns.rows, Rows::Even(_)) && columns.groups.is_none() {
        return Ok(None);
    }
    let place = columns.index.expect("only a matrix has no place for an index");
    if place.get().is_none() {
        // Threads that race each build one, and all use the first.
        let _ =
            place.set(device.prepare("the index of a layout's columns", || build(device, columns, values))?);
    }
    Ok(place.get())
}

/// Counts rows one by one, to tell how much memory their columns can take before there is an index.
#[derive(Clone, Copy, Default)]
pub struct ColumnCounts {
    pub values: usize,
    pub rows: usize,
    pub groups: usize,
    pub longest: usize,
    /// The columns of all groups, and of the last.
    pub columns: usize,
    width: usize,
    /// No less than the numbers of entries and of panels.
    entries: usize,
    panels: usize,
}

impl ColumnCounts {
    /// Has the next row start a group.
    pub fn start_group(&mut self) {
        (self.groups, self.width) = (self.groups + 1, 0);
    }

    /// Adds a row of `len` values to the last group.
    #[inline]
    pub fn push_row(&mut self, len: usize) {
        if len > self.width {
            self.columns += len - self.width;
            self.panels += most_tiers(len) - most_tiers(self.width);
            (self.width, self.longest) = (len, self.longest.max(len));
        }
        (self.values, self.rows, self.entries) =
            (self.values + len, self.rows + 1, self.entries + most_tiers(len));
    }

    /// No less than the bytes of the index while it is built, and of the scratch memory of [`columns`].
    pub fn plan_bytes(self, state_bytes: usize) -> usize {
        // A row lies in the first tier, and in others that end before twice its length.
        let (rectangle, head) = (self.rows * self.longest, self.longest.min(THREADS as usize));
        let bands = rectangle.min(self.rows * head + 2 * self.values) / LEAST_BAND as usize;
        // A panel with several bands has fewer than twice as many as are whole.
        let states = if self.rows as u64 > LEAST_BAND { 2 * bands } else { 0 };
        let (mut bytes, is_even) = (states * state_bytes, rectangle == self.values);
        if !is_even {
            bytes += self.entries * (size_of::<Entry>() + size_of::<u64>());
            bytes += starts_bytes(most_tiers(self.longest) * chunks(self.rows)) + size_of::<u64>();
        }
        if !is_even || self.groups > 1 {
            let (panels, jobs) = (if is_even { self.groups } else { self.panels }, self.columns + states);
            bytes += starts_bytes(self.groups) + starts_bytes(3 * panels);
            bytes += 2 * panels * size_of::<Panel>() + 2 * jobs * size_of::<u32>();
        }
        bytes
    }
}

/// No less than the tiers that a row reaches, whatever the width of the first.
#[inline]
fn most_tiers(len: usize) -> usize {
    let doublings = len.div_ceil(LEAST_HEAD as usize).next_power_of_two().ilog2() as usize;
    if len == 0 { 0 } else { 1 + doublings + len / Tiers::LEAST_STEP as usize }
}

#[test]
fn no_row_reaches_more_tiers_than_are_counted() {
    for head in [LEAST_HEAD, 9, 50, 255, 256] {
        let tiers = Tiers { head };
        for tier in 0..60 {
            let (start, end) = (tiers.start(tier), tiers.start(tier + 1));
            assert!(start < end && end - start < 1 << 23 && tiers.reached(end) == tier + 1);
            assert!(most_tiers(start as usize + 1) > tier as usize, "{head}, {tier}");
        }
    }
}
