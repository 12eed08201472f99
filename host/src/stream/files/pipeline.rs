//! Takes batches of text through a device that parses them.
//!
//! Three *lanes*, each a stream with a pinned buffer, take turns. While the host's threads read a batch into one, the
//! calling thread puts the results of the oldest batch in place, queues the upload and parsing of the one between, and
//! hands out the chunk that the oldest completes. So it waits for the device only if that is slower than reading.

use std::collections::VecDeque;
use std::time::Instant;

use warpline_device::kernels::text::Tally;

use super::dataset::DeviceDataset;
use super::gathered::Gathered;
use crate::error::Result;
use crate::io::chunk::{Cutting, End};
use crate::io::table::batches::{Batch, Batches, MIN_BATCH};
use crate::io::table::merge::{Merge, Tallied};
use crate::io::table::{Meter, Reading};
use crate::io::{Chunk, Input, Real};
use crate::ops::text::{Slots, parse_bytes, place_from_host};
use crate::runtime::{Device, PinnedBuffer};
use crate::stream::driver::{StreamTimes, timed};

/// A batch takes at most this part of the device's memory. Two are parsed at a time, and their chunks need room too.
const SHARE: usize = 64;

/// The bytes of text in a batch, or `None` if the CPU is to parse all of it.
pub fn batch_bytes(device: &Device, reading: &Reading) -> Result<Option<usize>> {
    let has_text = !reading.inputs.iter().all(Input::is_named_array);
    // The kernels do not look for numbers that mark missing values.
    if device.is_cpu() || !has_text || !reading.options.missing_values.is_empty() {
        return Ok(None);
    }
    let most = 1 << (device.available_memory()? / SHARE).max(1).ilog2();
    let wanted = reading.cutting.bytes.clamp(MIN_BATCH, Cutting::default().bytes);
    Ok(Some(wanted.min(most)).filter(|&bytes| bytes >= MIN_BATCH))
}

/// A batch in its lane.
struct Loaded {
    batch: Batch,
    slots: Option<Slots>,
    text: PinnedBuffer<u8>,
}

pub struct Pipeline<'a, T> {
    device: Device,
    /// The device whose memory limit all lanes share.
    lanes: Device,
    bytes: usize,
    /// `None` once the last batch is read.
    batches: Option<Batches>,
    idle: VecDeque<PinnedBuffer<u8>>,
    read: Option<Loaded>,
    parsing: Option<Loaded>,
    merging: Option<(Loaded, Option<Vec<Tally>>)>,
    merge: Merge<T>,
    gathered: Option<Gathered<T>>,
    meter: Meter<'a>,
    whole: End,
}

impl<'a, T: Real> Pipeline<'a, T> {
    pub fn new(device: &Device, reading: Reading<'a>, bytes: usize) -> Result<Self> {
        let Reading { inputs, options, meter, cutting } = reading;
        let batches = Batches::new(inputs, options.clone());
        let bytes = (batches.room().min(bytes as u64) as usize).next_power_of_two().clamp(MIN_BATCH, bytes);
        Ok(Self {
            device: device.clone(),
            lanes: device.side_stream(2 * parse_bytes(bytes))?,
            bytes,
            batches: Some(batches),
            idle: VecDeque::new(),
            read: None,
            parsing: None,
            merging: None,
            merge: Merge::new(options),
            gathered: None,
            meter,
            whole: cutting.whole,
        })
    }

    /// Gets on by one step, and gives `visit` the chunk that this completes, if any. The next batch is read meanwhile.
    pub fn step(
        &mut self,
        times: &mut StreamTimes,
        visit: &mut dyn FnMut(Chunk<DeviceDataset<T>>, &mut StreamTimes),
    ) -> Result<()> {
        if self.merging.is_some() {
            return self.merge(times).map(|chunk| chunk.into_iter().for_each(|chunk| visit(chunk, times)));
        }
        self.merging = self.parsing.take().map(|loaded| (loaded, None));
        let (mut batches, idle, lanes, bytes) =
            (self.batches.take(), self.idle.pop_front(), self.lanes.clone(), self.bytes);
        let (mut read, mut idle_since) = (None, Instant::now());
        let merged = rayon::in_place_scope(|scope| {
            if let Some(batches) = &mut batches {
                scope.spawn(|_| read = Some(load(batches, idle, &lanes, bytes)));
            }
            // Merging makes small uploads, which would wait behind that of the next batch.
            let chunk = self.merge(times)?;
            timed(&mut times.upload, || self.queue())?;
            chunk.into_iter().for_each(|chunk| visit(chunk, times));
            idle_since = Instant::now();
            Result::<()>::Ok(())
        });
        times.read += idle_since.elapsed();
        merged?;
        self.read = read.transpose()?;
        self.batches = batches.filter(|_| self.read.as_ref().is_some_and(|read| read.batch.end < End::Input));
        Ok(())
    }

    fn queue(&mut self) -> Result<()> {
        self.parsing = self.read.take();
        if let Some(Loaded { batch: Batch { tasks, .. }, slots, text }) = &mut self.parsing
            && !tasks.tasks.is_empty()
        {
            let words = size_of::<T>() / size_of::<u32>();
            slots.insert(Slots::upload(text, &tasks.tasks, &tasks.columns, words)?).parse()?;
        }
        Ok(())
    }

    /// Puts the next rows of the oldest batch in place.
    fn merge(&mut self, times: &mut StreamTimes) -> Result<Option<Chunk<DeviceDataset<T>>>> {
        let Some((Loaded { batch, slots, text }, tallies)) = &mut self.merging else { return Ok(None) };
        let tallies = match tallies {
            Some(tallies) => tallies,
            None => {
                self.meter.check()?;
                self.meter.advance(batch.size);
                tallies.insert(timed(&mut times.kernel, || {
                    slots.as_ref().map_or(Ok(Vec::new()), Slots::tallies)
                })?)
            }
        };
        let mut tallied = Tallied { batch, text: text.values()?, tallies };
        let (moves, end, is_done) = timed(&mut times.read, || self.merge.advance(&mut tallied, self.bytes))?;

        let growth = match self.meter.total {
            _ if end >= self.whole => 1.0,
            // The rest of the input is likely to be like its start.
            Some(total) if self.whole == End::Input && is_done => {
                1.05 * total as f64 / self.meter.read.max(1) as f64
            }
            _ => 2.0,
        };
        let mut gathered = self.gathered.take().map_or_else(|| Gathered::new(&self.device), Ok)?;
        let mut target = timed(&mut times.kernel, || gathered.grow(self.merge.count, growth))?;
        if !moves.from_host.is_empty() {
            let values = bytemuck::cast_slice(&moves.values);
            timed(&mut times.upload, || {
                place_from_host(&moves.from_host, values, &moves.row_ends, &mut target)
            })?;
        }
        if let Some(slots) = slots.as_ref().filter(|_| !moves.from_slots.is_empty()) {
            timed(&mut times.kernel, || slots.place(&moves.from_slots, &mut target))?;
        }
        self.idle.extend(self.merging.take_if(|_| is_done).map(|(loaded, _)| loaded.text));

        if end < self.whole {
            self.gathered = Some(gathered);
            return Ok(None);
        }
        let finish =
            |(labels, groups): (_, Vec<u64>)| Ok(DeviceDataset { labels, data: gathered.finish(&groups)? });
        timed(&mut times.kernel, || self.merge.cut(end).try_map(finish)).map(Some)
    }
}

/// Reads the next batch into an `idle` lane, or else into a new one.
fn load(
    batches: &mut Batches,
    idle: Option<PinnedBuffer<u8>>,
    lanes: &Device,
    bytes: usize,
) -> Result<Loaded> {
    let mut text = idle.map_or_else(|| lanes.sibling_stream()?.pinned_scratch(bytes), Ok)?;
    Ok(Loaded { batch: batches.next(text.values_mut()?), slots: None, text })
}
