//! Reading files onto a device, whole or as an iterator of chunks.

use std::fmt;
use std::iter::FusedIterator;

use super::dataset::DeviceDataset;
use super::pipeline::{Pipeline, batch_bytes};
use crate::error::Result;
use crate::io::chunk::Cutting;
use crate::io::element::compiled_once;
use crate::io::table::Reading;
use crate::io::{Chunk, Chunks, Input, Real, TableReader};
use crate::runtime::Device;
use crate::stream::driver::StreamTimes;

impl Device {
    /// Reads files and folders onto the device, with the values, notes and errors of [`TableReader::read_files`].
    ///
    /// A GPU parses the text itself. It is read straight into pinned memory, and reading, upload and parsing overlap. The
    /// CPU takes over for any stretch of text that holds more than plain numbers, such as comments, quoted numbers or
    /// missing values, and for all of it if the device has less than 32 MiB free. Fails if the numbers do not fit.
    ///
    /// ```
    /// use warpline::io::TableReader;
    /// use warpline::{Device, Mean};
    ///
    /// let folder = tempfile::tempdir()?;
    /// std::fs::write(folder.path().join("a.csv"), "x,y\n0.1,2\n0.5,4\n")?;
    ///
    /// let device = Device::best()?;
    /// let files = device.read_files::<f64>(&TableReader::new(), [folder.path()])?;
    /// assert_eq!(device.reduce_columns(files.data(), Mean)?.download()?, [0.3, 3.0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn read_files<T: Real>(
        &self,
        reader: &TableReader,
        inputs: impl IntoIterator<Item: Into<Input>>,
    ) -> Result<DeviceDataset<T>> {
        let reading = Reading { cutting: Cutting::NEVER, ..reader.reading(inputs)? };
        Ok(DeviceChunks::new(self, reading)?.next().expect("there is a chunk")?.dataset)
    }

    /// Reads what [`read_files`](Self::read_files) does, a chunk at a time, so that any amount fits the device.
    ///
    /// Where the device parses, the reader's [`chunk_size`](TableReader::chunk_size) counts bytes of text, from 512 KiB
    /// to 32 MiB. Chunks are smaller if the device has little memory. They end in the same places on every run with
    /// the same input, device and [limit](Self::set_memory_limit).
    ///
    /// ```
    /// use warpline::io::{Input, TableReader};
    /// use warpline::{Device, Sum};
    ///
    /// let (device, mut total) = (Device::best()?, 0.0);
    /// let text = Input::stream("long.txt", std::io::Cursor::new("1 2 3\n".repeat(1000)));
    /// for chunk in device.read_chunks::<f32>(&TableReader::new(), [text])? {
    ///     total += device.reduce(chunk?.dataset().data().values(), Sum)?;
    /// }
    /// assert_eq!(total, 6000.0);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn read_chunks<'a, T: Real>(
        &self,
        reader: &TableReader<'a>,
        inputs: impl IntoIterator<Item: Into<Input>>,
    ) -> Result<DeviceChunks<'a, T>> {
        DeviceChunks::new(self, reader.reading(inputs)?)
    }
}

/// The [`Chunk`]s of some files on a device, from [`Device::read_chunks`].
///
/// There is at least one, and none after an error.
#[must_use]
pub struct DeviceChunks<'a, T>(Option<Box<dyn Source<T> + Send + 'a>>);

type Visit<'v, T> = &'v mut dyn FnMut(Chunk<DeviceDataset<T>>, &mut StreamTimes);

/// A pipeline, whose code the caller's crate need not compile again.
pub(super) trait Source<T> {
    /// As [`Pipeline::step`].
    fn step(&mut self, times: &mut StreamTimes, visit: Visit<T>) -> Result<()>;
}

impl<T: Real> Source<T> for Pipeline<'_, T> {
    fn step(&mut self, times: &mut StreamTimes, visit: Visit<T>) -> Result<()> {
        self.step(times, visit)
    }
}

/// Chunks that the CPU parses.
struct Uploaded<'a, T>(Device, Chunks<'a, T>);

impl<T: Real> Source<T> for Uploaded<'_, T> {
    fn step(&mut self, times: &mut StreamTimes, visit: Visit<T>) -> Result<()> {
        let chunk = self.1.next().expect("none is asked for after the last")?;
        visit(chunk.try_map(|dataset| DeviceDataset::upload(&self.0, dataset))?, times);
        Ok(())
    }
}

type Open<T> = for<'a> fn(&Device, Reading<'a>, Option<usize>) -> Result<Box<dyn Source<T> + Send + 'a>>;

fn open<'a, T: Real>(
    device: &Device,
    mut reading: Reading<'a>,
    batch_bytes: Option<usize>,
) -> Result<Box<dyn Source<T> + Send + 'a>> {
    if let Some(bytes) = batch_bytes {
        return Ok(Box::new(Pipeline::new(device, reading, bytes)?));
    }
    if reading.cutting.bytes < usize::MAX {
        reading.cutting.bytes =
            reading.cutting.bytes.min(1 << (device.available_memory()? / 4).max(1).ilog2());
    }
    Ok(Box::new(Uploaded(device.clone(), Chunks::new(reading))))
}

/// The chunks of `reading`. The device parses batches of `batch_bytes`, and without those the CPU parses.
pub(super) fn source<'a, T: Real>(
    device: &Device,
    reading: Reading<'a>,
    batch_bytes: Option<usize>,
) -> Result<Box<dyn Source<T> + Send + 'a>> {
    compiled_once!(open as Open<T>)(device, reading, batch_bytes)
}

impl<'a, T: Real> DeviceChunks<'a, T> {
    fn new(device: &Device, reading: Reading<'a>) -> Result<Self> {
        let bytes = batch_bytes(device, &reading)?;
        Ok(Self(Some(source(device, reading, bytes)?)))
    }
}

impl<T> Iterator for DeviceChunks<'_, T> {
    type Item = Result<Chunk<DeviceDataset<T>>>;

    fn next(&mut self) -> Option<Self::Item> {
        let (source, mut next) = (self.0.as_mut()?, None);
        while next.is_none() {
            if let Err(error) =
                source.step(&mut StreamTimes::default(), &mut |chunk, _| next = Some(Ok(chunk)))
            {
                next = Some(Err(error));
            }
        }
        self.0.take_if(|_| !matches!(&next, Some(Ok(chunk)) if !chunk.is_last()));
        next
    }
}

impl<T> FusedIterator for DeviceChunks<'_, T> {}

impl<T> fmt::Debug for DeviceChunks<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceChunks").finish_non_exhaustive()
    }
}
