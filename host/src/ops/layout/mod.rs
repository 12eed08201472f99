//! Making layouts from offsets and lengths that are on the device.
//!
//! Lengths are first summed into offsets. Then one pass, the *survey*, checks the offsets and finds the longest row.
//! A negative length or a sum that overflows shows there as an offset that decreases or is too great. The host waits
//! for the survey's four words alone.

mod binding;
mod cpu;
mod faults;
mod integers;
mod plan;

pub use integers::DeviceIntegers;
pub(crate) use integers::Integers;
use warpline_device::kernels::layout::survey::Survey;

use self::faults::{Given, Level};
use crate::error::{Result, ensure};
use crate::resident::{GroupLayout, GroupTables, RowLayout};
use crate::runtime::{Buffer, Device, ViewMut};

impl RowLayout {
    /// Rows from their offsets on a device: where each row starts, and then where the last one ends.
    ///
    /// A `Buffer<u64>` that is passed by value is kept without a copy, unless its memory is
    /// [foreign](Buffer::from_raw_parts). Other offsets are copied, so later changes to them do not reach the layout.
    /// This waits for queued work, and moves four words to the host.
    ///
    /// Fails, naming the first bad row, unless the offsets start at 0, never decrease and stay below 2^63.
    ///
    /// ```
    /// use warpline::{Device, RowLayout};
    ///
    /// let device = Device::best()?;
    /// assert_eq!(RowLayout::from_offsets(device.upload(&[0, 2, 2, 5])?)?.columns(), 3);
    /// let error = RowLayout::from_offsets(device.upload(&[0, 2, 1, 5])?).unwrap_err();
    /// assert!(error.to_string().contains("row 1 starts at 2 and ends at 1"));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn from_offsets(offsets: impl DeviceIntegers) -> Result<Self> {
        match offsets.into_offsets() {
            Ok(offsets) => rows(Unchecked::keep(offsets)),
            Err(offsets) => rows(Unchecked::copy(offsets.integers())?),
        }
    }

    /// Rows from their lengths on a device. This waits for queued work, and moves four words to the host.
    ///
    /// Fails, naming the first bad row, if a length is negative or their sum reaches 2^63.
    ///
    /// ```
    /// let lengths = warpline::Device::best()?.upload(&[2, 0, 3])?;
    /// assert_eq!(warpline::RowLayout::from_lengths(&lengths)?.offsets().download()?, [0, 2, 2, 5]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn from_lengths(lengths: impl DeviceIntegers) -> Result<Self> {
        rows(Unchecked::sum(lengths.integers())?)
    }

    /// [`from_offsets`](Self::from_offsets) for offsets on the host. They are checked there, so this does not wait
    /// for queued work.
    ///
    /// ```
    /// let layout = warpline::RowLayout::from_host_offsets(&warpline::Device::best()?, &[0, 2, 2, 5])?;
    /// assert_eq!((layout.rows(), layout.value_count()), (3, 5));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn from_host_offsets(device: &Device, offsets: &[u64]) -> Result<Self> {
        check_not_empty(offsets.len(), Level::Rows)?;
        let survey = cpu::survey(offsets, Level::Rows.limit());
        faults::check(survey, Level::Rows, UNSIGNED_OFFSETS)?;
        Ok(surveyed_rows(device.buffer_from(offsets)?, survey))
    }
}

impl GroupLayout {
    /// Cuts `rows` into groups by offsets on their device: the first row of each group, and then the number of rows.
    ///
    /// It keeps or copies the offsets as [`RowLayout::from_offsets`] does, waits for queued work, and moves four
    /// words to the host.
    ///
    /// Fails, naming the first bad group, unless the offsets start at 0, never decrease and end at the number of rows.
    ///
    /// ```
    /// use warpline::{Device, GroupLayout, RowLayout};
    ///
    /// let device = Device::best()?;
    /// let rows = RowLayout::from_offsets(device.upload(&[0, 2, 3, 6])?)?;
    /// assert_eq!(GroupLayout::from_offsets(rows, device.upload(&[0, 2, 3])?)?.columns(), 2 + 3);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn from_offsets(rows: RowLayout, offsets: impl DeviceIntegers) -> Result<Self> {
        rows.device().check_owns(offsets.integers().device(), "the buffer of group offsets")?;
        match offsets.into_offsets() {
            Ok(offsets) => groups(rows, Unchecked::keep(offsets)),
            Err(offsets) => groups(rows, Unchecked::copy(offsets.integers())?),
        }
    }

    /// Cuts `rows` into groups by each group's number of rows, on their device. This waits for queued work, and
    /// moves four words to the host. [`GroupLayout`] has an example.
    ///
    /// Fails, naming the first bad group, if a length is negative or their sum is not the number of rows.
    pub fn from_lengths(rows: RowLayout, lengths: impl DeviceIntegers) -> Result<Self> {
        rows.device().check_owns(lengths.integers().device(), "the buffer of group lengths")?;
        groups(rows, Unchecked::sum(lengths.integers())?)
    }

    /// Uploads `offsets`, and then does what [`from_offsets`](Self::from_offsets) does.
    pub fn from_host_offsets(rows: RowLayout, offsets: &[u64]) -> Result<Self> {
        let offsets = rows.device().buffer_from(offsets)?;
        Self::from_offsets(rows, offsets)
    }
}

const UNSIGNED_OFFSETS: Given = Given { are_lengths: false, is_signed: false };

/// Offsets that wait for their survey.
struct Unchecked<'a> {
    offsets: Buffer<u64>,
    /// What the survey must first copy to `offsets`.
    source: Option<Integers<'a>>,
    given: Given,
}

impl<'a> Unchecked<'a> {
    fn keep(offsets: Buffer<u64>) -> Self {
        Self { offsets, source: None, given: UNSIGNED_OFFSETS }
    }

    fn copy(source: Integers<'a>) -> Result<Self> {
        let given = Given { are_lengths: false, is_signed: source.is_signed };
        Ok(Self { offsets: source.device().uninit(source.len())?, source: Some(source), given })
    }

    fn sum(lengths: Integers) -> Result<Self> {
        let mut offsets = lengths.device().uninit(lengths.len() + 1)?;
        lengths.running_totals(offsets.view_mut())?;
        Ok(Self { offsets, source: None, given: Given { are_lengths: true, is_signed: lengths.is_signed } })
    }

    /// Queues the survey of at least one offset.
    fn survey(&mut self, level: Level, out: ViewMut<Survey>) -> Result<()> {
        if out.device().is_cpu() {
            if let Some(source) = self.source {
                cpu::copy(source, self.offsets.view_mut().host());
            }
            out.host()[0] = cpu::survey(self.offsets.view().host(), level.limit());
            return Ok(());
        }
        match self.source {
            Some(source) => plan::survey(source, level.limit(), self.offsets.view_mut(), out),
            None => {
                let (no_copy, offsets) = self.offsets.view_mut().split_at(0)?;
                plan::survey(Integers::of(offsets.view()), level.limit(), no_copy, out)
            }
        }
    }
}

fn check_not_empty(offsets: usize, level: Level) -> Result<()> {
    ensure!(offsets > 0, "the {} offsets are empty; they must start with 0", level.part());
    Ok(())
}

fn rows(mut unchecked: Unchecked) -> Result<RowLayout> {
    check_not_empty(unchecked.offsets.len(), Level::Rows)?;
    let device = unchecked.offsets.device().clone();
    let survey = device.fetch(|out| unchecked.survey(Level::Rows, out))?;
    faults::check(survey, Level::Rows, unchecked.given)?;
    Ok(surveyed_rows(unchecked.offsets, survey))
}

fn surveyed_rows(offsets: Buffer<u64>, survey: Survey) -> RowLayout {
    RowLayout::of_checked(offsets, survey.offset as usize, survey.columns as usize, survey.previous as usize)
}

fn groups(rows: RowLayout, mut unchecked: Unchecked) -> Result<GroupLayout> {
    let (device, level, len) = (rows.device(), Level::Groups { rows: rows.rows() }, unchecked.offsets.len());
    check_not_empty(len, level)?;
    let (mut first_values, mut first_columns) = (device.uninit(len)?, device.uninit(len)?);
    let mut interim = device.scratch::<Survey>(1)?;
    unchecked.survey(level, interim.view_mut())?;
    let offsets = unchecked.offsets.view();
    let survey = device.fetch(|out| {
        let (first_values, first_columns) = (first_values.view_mut(), first_columns.view_mut());
        if !device.is_cpu() {
            return plan::groups(interim.view(), rows.offsets(), offsets, first_values, first_columns, out);
        }
        let (survey, first_columns) = (interim.view().host()[0], first_columns.host());
        if faults::check(survey, level, unchecked.given).is_ok() {
            cpu::measure_groups(rows.offsets().host(), offsets.host(), first_values.host(), first_columns);
        }
        out.host()[0] = Survey { columns: first_columns[len - 1], ..survey };
        Ok(())
    })?;
    drop(interim);
    faults::check(survey, level, unchecked.given)?;
    let tables = GroupTables { first_rows: unchecked.offsets, first_values, first_columns };
    Ok(GroupLayout::of_checked(rows, tables, survey.columns as usize))
}
