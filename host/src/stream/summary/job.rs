//! Reduces each chunk on a device, and merges the results of fragments.

use std::iter::Peekable;
use std::sync::OnceLock;

use super::cutter::{Axis, Chunks, Fragment};
use crate::data::longest_row;
use crate::error::Result;
use crate::ops::reduce::{Ignore, Number, PartialStats, PartialSummary, Parts, Reduction};
use crate::resident::{ByColumn, ByRow, Columns, Groups, Rows, first_columns, last_start};
use crate::runtime::{Buffer, Device};
use crate::stream::driver::{ChunkedJob, StreamTimes, lend, timed};

pub struct Summaries<'a, T: Clone> {
    chunks: Peekable<Chunks<'a, T>>,
    axis: Axis,
    ignore: Ignore,
    /// For each result of the current row or range of columns, its fragments so far.
    merged: Vec<PartialSummary<T>>,
}

impl<'a, T: Number> Summaries<'a, T> {
    pub fn new(chunks: Chunks<'a, T>, axis: Axis, ignore: Ignore) -> Self {
        Self { chunks: chunks.peekable(), axis, ignore, merged: Vec::new() }
    }
}

pub fn of_rows<T: Number>(rows: ByRow<T>, ignore: Ignore) -> Result<Buffer<PartialSummary<T>>>
where
    PartialStats: Reduction<T, Output = PartialSummary<T>>,
{
    match ignore {
        // The CPU's loop along a row is much shorter if every value is known to count.
        Ignore::Nothing => rows.reduce(rows.values.device(), PartialStats),
        _ => rows.reduce(rows.values.device(), PartialStats.ignoring(ignore)),
    }
}

impl<T: Number> ChunkedJob for Summaries<'_, T>
where
    PartialStats: Reduction<T, Output = PartialSummary<T>>,
{
    type Queued = (Buffer<PartialSummary<T>>, Option<Fragment>);
    /// The summaries that the chunk completes.
    type Results = Vec<PartialSummary<T>>;

    fn has_more(&mut self) -> bool {
        self.chunks.peek().is_some()
    }

    fn queue(&mut self, device: &Device, times: &mut StreamTimes) -> Result<Option<Self::Queued>> {
        let Some(chunk) = self.chunks.next() else { return Ok(None) };
        let (mut values, mut offsets, upload) = (None, None, &mut times.upload);
        let values = timed(upload, || lend(device, &chunk.values, &mut values))?;
        let offsets = timed(upload, || lend(device, &chunk.row_offsets, &mut offsets))?;
        let rows = ByRow { values, rows: Rows::Offsets(offsets) };
        let results = match self.axis {
            Axis::Rows => timed(&mut times.kernel, || of_rows(rows, self.ignore))?,
            Axis::Columns => {
                let starts = first_columns(&chunk.row_offsets, &chunk.group_offsets);
                let (index, mut copies) = (OnceLock::new(), (None, None));
                let mut columns =
                    Columns::of_rows(offsets, longest_row(&starts), last_start(&chunk.row_offsets), &index);
                if starts.len() > 2 {
                    columns.count = starts[starts.len() - 1] as usize;
                    columns.groups = Some(Groups {
                        first_rows: timed(upload, || lend(device, &chunk.group_offsets, &mut copies.0))?,
                        first_columns: timed(upload, || lend(device, &starts, &mut copies.1))?,
                    });
                }
                timed(&mut times.kernel, || {
                    ByColumn { values, columns }.reduce(device, PartialStats.ignoring(self.ignore))
                })?
            }
        };
        Ok(Some((results, chunk.fragment)))
    }

    fn download(&mut self, (results, fragment): Self::Queued) -> Result<Self::Results> {
        let results = results.into_host()?;
        let Some(fragment) = fragment else { return Ok(results) };
        // Earlier fragments may have had fewer columns.
        self.merged.resize(self.merged.len().max(results.len()), PartialSummary::default());
        for (earlier, later) in self.merged.iter_mut().zip(results) {
            *earlier = earlier.merge(later.map_positions(|index| fragment.position(index)));
        }
        Ok(if fragment.is_last { std::mem::take(&mut self.merged) } else { Vec::new() })
    }
}
