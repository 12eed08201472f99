//! Statistics of files, a chunk at a time.
//!
//! A chunk that the device has parsed is reduced where it lies. If its results are too many for that, it goes back to the
//! host, and through the device again in smaller chunks. Quantiles need their parts whole, so a part that is larger
//! than a chunk is put together on the host.

use super::chunks::source;
use super::dataset::DeviceDataset;
use super::joined::Joined;
use super::merger::{Merger, end_of_part};
use super::pipeline::batch_bytes;
use crate::data::{Jagged3, Per};
use crate::error::{Error, Result};
use crate::io::chunk::{Cutting, End, Place};
use crate::io::dataset::Labels;
use crate::io::table::Reading;
use crate::io::{Chunk, Chunks, Dataset, Input, Note, Real, TableReader};
use crate::ops::order::Quantiles;
use crate::ops::reduce::{Ignore, Number, PartialStats, PartialSummary, Reduction};
use crate::runtime::Device;
use crate::stream::driver::{StreamTimes, timed};
use crate::stream::summary::{self, HostData};

/// The statistics that the command line or the Python package asks for.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// The parts.
    pub per: Per,
    /// The values that do not count. Gaps never do.
    pub ignore: Ignore,
    /// The quantiles of each part, which may be none.
    pub fractions: &'a [f64],
}

/// What the command line or the Python package is told, in the order of the input.
#[derive(Debug)]
pub enum Found<'a, T: Number> {
    /// The next file, with its header.
    File(&'a str, &'a [String]),
    /// More notes, and a number in the last file that only the rest of it can show to be read right.
    Notes(&'a [Note], Option<&'a Note>),
    /// All input has been read and found sound. It has this many rows and values.
    End([u64; 2]),
    /// A part's file, its row or column, its summary and its quantiles.
    Part(usize, u64, PartialSummary<T>, &'a [f64]),
}

impl Device {
    #[doc(hidden)]
    pub fn for_each_in_files<T: Real + Number, E: From<Error>>(
        &self,
        reader: &TableReader,
        inputs: Vec<Input>,
        mut request: Request,
        times: &mut StreamTimes,
        visit: &mut dyn FnMut(Found<T>) -> Result<(), E>,
    ) -> Result<(), E>
    where
        PartialStats: Reduction<T, Output = PartialSummary<T>>,
    {
        let mut reading = reader.reading(inputs)?;
        if reading.options.keep_gaps && request.ignore == Ignore::Nothing {
            request.ignore = Ignore::Gaps;
        }
        let whole = if request.fractions.is_empty() { End::Value } else { end_of_part(request.per) };
        let mut job = Job { device: self, request, merger: Merger::new(request.per), files: 0, visit };
        reading.cutting.whole = End::Value;
        if whole == End::Row {
            // The quantiles of short rows, and the work on them, take several times the rows' memory.
            reading.cutting.bytes /= 4;
        }
        // A device's chunks do not end with the files that a packed one holds.
        let suits_device = whole < End::File || !reading.inputs.iter().any(Input::is_named_array);
        match batch_bytes(self, &reading)?.filter(|_| suits_device) {
            Some(bytes) => job.parse_on_device(reading, bytes, whole, times),
            None => {
                reading.cutting =
                    if whole == End::Input { Cutting::NEVER } else { Cutting { whole, ..reading.cutting } };
                let mut chunks = Chunks::new(reading);
                while let Some(chunk) = timed(&mut times.read, || chunks.next()).transpose()? {
                    job.on_host(&chunk, times)?;
                    chunks.reuse(chunk);
                }
                Ok(())
            }
        }
    }
}

struct Job<'a, 'v, T: Number, E> {
    device: &'a Device,
    request: Request<'a>,
    merger: Merger<T>,
    /// The files that the visitor has been told of.
    files: usize,
    visit: &'v mut dyn FnMut(Found<T>) -> Result<(), E>,
}

/// Hands a summary to the merger, with its chunk's start, its group, and its row or column.
type Take<'a, T, E> = &'a mut dyn FnMut(Place, (usize, usize), PartialSummary<T>) -> Result<(), E>;

/// Reduces a chunk, and hands on each summary.
type Reduce<'a, T, E> = &'a mut dyn FnMut(Take<T, E>) -> Result<(), E>;

impl<T: Real + Number, E: From<Error>> Job<'_, '_, T, E>
where
    PartialStats: Reduction<T, Output = PartialSummary<T>>,
{
    /// `whole` must end with a chunk for it to be reduced.
    fn parse_on_device(
        &mut self,
        reading: Reading,
        bytes: usize,
        whole: End,
        times: &mut StreamTimes,
    ) -> Result<(), E> {
        let mut source = timed(&mut times.start, || source::<T>(self.device, reading, Some(bytes)))?;
        let (mut held, mut is_done, mut result) = (None, false, Ok(()));
        while !is_done && result.is_ok() {
            source.step(times, &mut |chunk, times| {
                is_done = chunk.is_last();
                result = self.take(chunk, whole, &mut held, times);
            })?;
        }
        result
    }

    /// `held` are the earlier chunks of a part that is not whole yet.
    fn take(
        &mut self,
        chunk: Chunk<DeviceDataset<T>>,
        whole: End,
        held: &mut Option<Joined<T>>,
        times: &mut StreamTimes,
    ) -> Result<(), E> {
        if held.is_none() && chunk.end >= whole && self.on_device(&chunk, times)? {
            return Ok(());
        }
        let chunk = timed(&mut times.download, || chunk.into_host())?;
        let is_whole = chunk.end >= whole;
        match held {
            Some(earlier) => earlier.push(&chunk)?,
            None => *held = Some(Joined::new(chunk)),
        }
        held.take_if(|_| is_whole).map_or(Ok(()), |joined| self.on_host(&joined.into_chunk()?, times))
    }

    fn quantiles(&self) -> Option<Quantiles<'_>> {
        let Request { ignore, fractions, .. } = self.request;
        (!fractions.is_empty()).then(|| Quantiles::new(fractions).ignoring(ignore))
    }

    fn starts_inside_columns(&self, start: Place) -> bool {
        start.column > 0 && matches!(self.request.per, Per::Column | Per::GroupColumn)
    }

    /// Returns whether the device could take the chunk as it lies.
    fn on_device(&mut self, chunk: &Chunk<DeviceDataset<T>>, times: &mut StreamTimes) -> Result<bool, E> {
        let (data, Request { per, ignore, .. }) = (chunk.dataset.data(), self.request);
        if self.starts_inside_columns(chunk.start) {
            return Ok(false);
        }
        let reduce = |times: &mut StreamTimes| {
            let Some(summaries) = summary::of_resident(data, per, ignore, times)? else { return Ok(None) };
            let quantiles =
                self.quantiles().map(|wanted| self.device.quantiles(data, per, wanted)?.download());
            Ok(Some((summaries, quantiles.transpose()?)))
        };
        let (summaries, quantiles) = match reduce(times) {
            Ok(Some(results)) => results,
            Ok(None) | Err(Error::OutOfMemory { .. }) => return Ok(false),
            Err(error) => return Err(error.into()),
        };
        let quantiles = quantiles.as_ref().map_or(&[][..], |quantiles| quantiles.values());
        let size = [data.rows(), data.values().len()];
        self.hand_out(&chunk.dataset.labels, (chunk.start, size, chunk.end), quantiles, &mut |take| {
            summaries.keyed().try_for_each(|(key, summary)| take(chunk.start, key, summary))
        })?;
        Ok(true)
    }

    fn on_host(&mut self, chunk: &Chunk<Dataset<T>>, times: &mut StreamTimes) -> Result<(), E> {
        let (device, data, Request { per, ignore, .. }) = (self.device, chunk.dataset.data(), self.request);
        let quantiles = self.quantiles().map(|wanted| device.host_quantiles_timed(data, per, wanted, times));
        let quantiles = quantiles.transpose()?;
        let quantiles = quantiles.as_ref().map_or(&[][..], |quantiles| quantiles.values());
        let (start, splits) = (chunk.start, self.starts_inside_columns(chunk.start));
        let size = [data.rows(), data.values().len()];
        self.hand_out(chunk.dataset.labels(), (start, size, chunk.end), quantiles, &mut |take| {
            let mut run = |start: Place, groups: &[u64], per: Per| {
                let data = HostData { groups, ..HostData::of(data) };
                summary::for_each(device, data, per, ignore, times, &mut |key, summary| {
                    take(start, key, summary)
                })
            };
            if !splits {
                return run(start, data.group_offsets(), per);
            }
            run(start, &[0, 1], Per::GroupColumn)?;
            let rest = Place { row: start.row + 1, row_in_file: start.row_in_file + 1, column: 0, ..start };
            run(rest, &groups_after_first_row(data, per), Per::GroupColumn)
        })
    }

    /// Tells the visitor of a chunk's files, and then of the parts that the summaries from `reduce` complete.
    fn hand_out(
        &mut self,
        labels: &Labels,
        (start, [rows, values], end): (Place, [usize; 2], End),
        mut quantiles: &[f64],
        reduce: Reduce<T, E>,
    ) -> Result<(), E> {
        let Self { merger, visit, request, files, .. } = self;
        for file in *files - start.file..labels.names.len() {
            visit(Found::File(&labels.names[file], labels.header(file)))?;
        }
        *files = start.file + labels.names.len();
        visit(Found::Notes(&labels.notes, labels.doubt.as_ref()))?;
        if end == End::Input {
            visit(Found::End([start.row + rows as u64, start.value + values as u64]))?;
        }
        let mut emit = |file, at, summary: PartialSummary<T>| {
            let own = quantiles.split_off(..request.fractions.len()).expect("each part has its quantiles");
            visit(Found::Part(file, at, summary, own))
        };
        reduce(&mut |start, key, summary| merger.take(start, key, summary, &mut emit))?;
        merger.end_chunk(end, &mut emit)
    }
}

/// The offsets of the groups whose columns `per` means, without the first row.
fn groups_after_first_row<T>(data: &Jagged3<T>, per: Per) -> Vec<u64> {
    match per {
        Per::Column => vec![1, data.rows() as u64],
        _ => data.group_offsets().iter().map(|&row| row.max(1)).collect(),
    }
}
