//! The partial summaries of data that is on the device already, by the launches that one chunk of it would get.

use super::{MAX_CHUNK, job, keys, lengths};
use crate::data::Per;
use crate::error::Result;
use crate::ops::reduce::{Ignore, Number, PartialStats, PartialSummary, Parts, Reduction};
use crate::resident::{ByRow, DeviceJagged3, Rows};
use crate::stream::driver::{StreamTimes, timed};

pub struct Partials<T> {
    summaries: Vec<PartialSummary<T>>,
    /// How many each group has.
    counts: Vec<usize>,
}

impl<T: Number> Partials<T> {
    /// Each summary with its group, and its row or column.
    pub fn keyed(&self) -> impl Iterator<Item = ((usize, usize), PartialSummary<T>)> {
        keys(&self.counts).zip(self.summaries.iter().copied())
    }
}

/// The summaries of `data`, unless they would take more memory than a chunk may.
pub fn of_resident<T: Number>(
    data: &DeviceJagged3<T>,
    per: Per,
    ignore: Ignore,
    times: &mut StreamTimes,
) -> Result<Option<Partials<T>>>
where
    PartialStats: Reduction<T, Output = PartialSummary<T>>,
{
    let (device, view) = (data.device(), data.view());
    let counts = match per {
        Per::Row => lengths(&data.group_offsets().download()?).collect(),
        Per::Group => vec![1; data.groups()],
        Per::GroupColumn => lengths(data.column_offsets()).collect(),
        Per::Column => vec![data.as_jagged().columns()],
        Per::All => vec![1],
    };
    if counts.iter().sum::<usize>() > MAX_CHUNK / size_of::<PartialSummary<T>>() {
        return Ok(None);
    }
    let by_row =
        |offsets| job::of_rows(ByRow { values: data.values(), rows: Rows::Offsets(offsets) }, ignore);
    let results = timed(&mut times.kernel, || match per {
        Per::Row => by_row(data.as_jagged().offsets()),
        Per::Group => by_row(data.layout().first_values()),
        Per::All => {
            let offsets = device.buffer_from(&[0, data.values().len() as u64])?;
            job::of_rows(ByRow { values: data.values(), rows: Rows::Offsets(offsets.view()) }, ignore)
        }
        Per::GroupColumn if data.groups() > 1 => {
            view.by_group_column().reduce(device, PartialStats.ignoring(ignore))
        }
        _ => view.as_jagged().column_parts().reduce(device, PartialStats.ignoring(ignore)),
    })?;
    timed(&mut times.kernel, || device.wait())?;
    Ok(Some(Partials { summaries: timed(&mut times.download, || results.into_host())?, counts }))
}
