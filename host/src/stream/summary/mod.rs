//! Statistics of jagged data of any size, from the host and back to it.
//!
//! The data is cut into chunks that fit the device. Most chunks hold whole rows or whole groups, and give
//! final results. A row or a group that is too large by itself is cut into *fragments*, whose partial
//! summaries are merged in order.

mod cost;
mod cutter;
mod job;
mod resident;

use std::borrow::Cow;

use self::cutter::{Axis, Cutter};
use self::job::Summaries;
pub(super) use self::resident::of_resident;
use super::driver::{self, StreamTimes};
use crate::data::{Jagged3, Per};
use crate::error::{Error, Result};
use crate::ops::reduce::{Ignore, Number, PartialStats, PartialSummary, Reduction, Summary};
use crate::resident::first_columns;
use crate::runtime::Device;

/// A chunk of this size hides the cost of its launches and waits. As larger ones would gain nothing, the
/// results depend on the free memory only when very little is free.
const MAX_CHUNK: usize = 64 << 20;

impl Device {
    /// The [`Summary`] of each row, group or column of host data that need not fit the device.
    ///
    /// The data goes through the device in chunks, within its [memory limit](Self::set_memory_limit). On one
    /// device and with one limit, the results have the same bits on every run. Fails if the device has
    /// less than about a kilobyte free.
    ///
    /// ```
    /// use warpline::{Device, Jagged3, Per};
    ///
    /// let files = Jagged3::from(vec![vec![vec![1.0, 2.0], vec![3.0]], vec![vec![8.0; 100_000]]]);
    /// let device = Device::best()?;
    /// device.set_memory_limit(256 << 10);
    /// let summaries = device.summaries(&files, Per::Group)?;
    /// assert_eq!((summaries[0].mean(), summaries[1].count()), (Some(2.0), 100_000));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn summaries<T: Number>(&self, data: &Jagged3<T>, per: Per) -> Result<Vec<Summary<T>>>
    where
        PartialStats: Reduction<T, Output = PartialSummary<T>>,
    {
        self.summaries_ignoring(data, per, Ignore::Nothing)
    }

    /// The [`summaries`](Self::summaries) of only the values that `ignore` leaves. Positions count all values.
    ///
    /// ```
    /// use warpline::{Device, Ignore, Jagged3, Per};
    ///
    /// let files = Jagged3::from(vec![vec![vec![f64::NAN, 2.0], vec![3.0, 4.0]]]);
    /// let first = Device::best()?.summaries_ignoring(&files, Per::Column, Ignore::Nan)?[0];
    /// assert_eq!((first.count(), first.mean(), first.arg_min()), (1, Some(3.0), Some(1)));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn summaries_ignoring<T: Number>(
        &self,
        data: &Jagged3<T>,
        per: Per,
        ignore: Ignore,
    ) -> Result<Vec<Summary<T>>>
    where
        PartialStats: Reduction<T, Output = PartialSummary<T>>,
    {
        let mut all = Vec::new();
        self.for_each_summary_ignoring(data, per, ignore, |_, _, summary| {
            crate::sys::reserve(&mut all, 1)?;
            all.push(summary);
            Ok::<(), Error>(())
        })?;
        Ok(all)
    }

    /// Hands `visit` the [`summaries`](Self::summaries) in order, and keeps none. Stops at its first error.
    ///
    /// `visit` also gets the summary's group, and its row within that group or its column. Where `per`
    /// has no such thing, it gets 0.
    ///
    /// ```
    /// use warpline::{Device, Jagged3, Per};
    ///
    /// let files = Jagged3::from(vec![vec![vec![1i32, 2], vec![3]], vec![], vec![vec![8]]]);
    /// let mut sums = Vec::new();
    /// Device::best()?.for_each_summary(&files, Per::GroupColumn, |file, column, summary| {
    ///     sums.push((file, column, summary.sum()));
    ///     Ok::<(), warpline::Error>(())
    /// })?;
    /// assert_eq!(sums, [(0, 0, 4), (0, 1, 2), (2, 0, 8)]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn for_each_summary<T: Number, E: From<Error>>(
        &self,
        data: &Jagged3<T>,
        per: Per,
        visit: impl FnMut(usize, usize, Summary<T>) -> Result<(), E>,
    ) -> Result<(), E>
    where
        PartialStats: Reduction<T, Output = PartialSummary<T>>,
    {
        self.for_each_summary_ignoring(data, per, Ignore::Nothing, visit)
    }

    /// [`for_each_summary`](Self::for_each_summary) of only the values that `ignore` leaves.
    pub fn for_each_summary_ignoring<T: Number, E: From<Error>>(
        &self,
        data: &Jagged3<T>,
        per: Per,
        ignore: Ignore,
        mut visit: impl FnMut(usize, usize, Summary<T>) -> Result<(), E>,
    ) -> Result<(), E>
    where
        PartialStats: Reduction<T, Output = PartialSummary<T>>,
    {
        let mut finish = |(group, at), summary: PartialSummary<T>| visit(group, at, summary.finish());
        for_each(self, HostData::of(data), per, ignore, &mut StreamTimes::default(), &mut finish)
    }
}

/// Values with valid offsets. For [`Per::GroupColumn`], the groups may leave out the first and the last rows.
pub(super) struct HostData<'a, T> {
    pub values: &'a [T],
    pub rows: &'a [u64],
    pub groups: &'a [u64],
}

impl<'a, T> HostData<'a, T> {
    pub fn of(data: &'a Jagged3<T>) -> Self {
        Self { values: data.values(), rows: data.row_offsets(), groups: data.group_offsets() }
    }
}

/// Takes a summary with its group, and its row or column.
type Visit<'a, T, E> = &'a mut dyn FnMut((usize, usize), PartialSummary<T>) -> Result<(), E>;

pub(super) fn for_each<T: Number, E: From<Error>>(
    device: &Device,
    data: HostData<T>,
    per: Per,
    ignore: Ignore,
    times: &mut StreamTimes,
    visit: Visit<T, E>,
) -> Result<(), E>
where
    PartialStats: Reduction<T, Output = PartialSummary<T>>,
{
    let Arrangement { axis, rows, groups, counts } = Arrangement::new(per, data.rows, data.groups);
    let (mut keys, bytes) = (keys(&counts), size_of_val(data.values) + size_of_val(&*rows));
    let is_in_place = device.is_cpu() && cost::is_light::<T>(bytes, counts.iter().sum());
    let half = (device.available_memory()? / 2).max(1);
    let room = 1 << if is_in_place { half } else { half.min(MAX_CHUNK) }.ilog2();
    let cutter = Cutter { values: data.values, rows: &rows, groups: &groups, room };
    driver::run(device, room, Summaries::new(cutter.chunks(axis), axis, ignore), times, |summaries| {
        summaries.into_iter().zip(&mut keys).try_for_each(|(summary, key)| visit(key, summary))
    })
}

/// The group of each summary and its place in that, if the groups have these `counts`.
fn keys(counts: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    counts.iter().enumerate().flat_map(|(group, &count)| (0..count).map(move |at| (group, at)))
}

fn lengths(offsets: &[u64]) -> impl Iterator<Item = usize> {
    offsets.array_windows().map(|[start, end]| (end - start) as usize)
}

/// The values cut anew, so that each summary is that of a row, or of a column of a group.
struct Arrangement<'a> {
    axis: Axis,
    rows: Cow<'a, [u64]>,
    groups: Cow<'a, [u64]>,
    /// The number of summaries for each group of the data. Those that belong to no group count as the first's.
    counts: Vec<usize>,
}

impl<'a> Arrangement<'a> {
    fn new(per: Per, rows: &'a [u64], groups: &'a [u64]) -> Self {
        let by_row = |rows: Cow<'a, [u64]>, counts| Self {
            axis: Axis::Rows,
            groups: vec![0, rows.len() as u64 - 1].into(),
            rows,
            counts,
        };
        let by_column = |groups: Cow<'a, [u64]>| {
            let counts = lengths(&first_columns(rows, &groups)).collect();
            Self { axis: Axis::Columns, rows: rows.into(), groups, counts }
        };
        match per {
            Per::Row => by_row(rows.into(), lengths(groups).collect()),
            Per::Group => {
                by_row(groups.iter().map(|&row| rows[row as usize]).collect(), vec![1; groups.len() - 1])
            }
            Per::All => by_row(vec![0, rows[rows.len() - 1]].into(), vec![1]),
            Per::Column => by_column(vec![0, rows.len() as u64 - 1].into()),
            Per::GroupColumn => by_column(groups.into()),
        }
    }
}

#[test]
fn the_cpu_takes_one_chunk_unless_the_results_are_many() {
    let is_light = |len: fn(usize) -> u64| {
        let mut rows = vec![0];
        (0..200_000).for_each(|row| rows.push(rows[row] + len(row)));
        let columns = Arrangement::new(Per::Column, &rows, &[0, 200_000]).counts[0];
        cost::is_light::<f32>(4 * rows[200_000] as usize + size_of_val(&rows[..]), columns)
    };
    assert!(is_light(|_| 1) && is_light(|_| 5000) && is_light(|row| if row % 128 == 0 { 10_000 } else { 1 }));
    assert!(!is_light(|row| if row == 7 { 100_000 } else { 1 }));
}
