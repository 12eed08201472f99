//! The rows of many files on a device, with the files' names.

use bytemuck::Pod;

use crate::error::Result;
use crate::io::dataset::Labels;
use crate::io::{Chunk, Dataset, Note};
use crate::resident::DeviceJagged3;
use crate::runtime::Device;

/// A [`Dataset`] whose numbers are on a device, from [`Device::read_files`].
#[derive(Debug)]
pub struct DeviceDataset<T> {
    pub(super) labels: Labels,
    pub(super) data: DeviceJagged3<T>,
}

impl<T: Pod> DeviceDataset<T> {
    pub(super) fn upload(device: &Device, dataset: Dataset<T>) -> Result<Self> {
        let (labels, data) = dataset.into_labelled();
        Ok(Self { labels, data: device.upload(data)? })
    }

    /// The files' names, in the order of the groups.
    pub fn names(&self) -> &[String] {
        &self.labels.names
    }

    /// A group of rows for each file. An empty file has an empty group.
    pub fn data(&self) -> &DeviceJagged3<T> {
        &self.data
    }

    /// As [`Dataset::header`].
    pub fn header(&self, file: usize) -> &[String] {
        self.labels.header(file)
    }

    /// As [`Dataset::notes`].
    pub fn notes(&self) -> &[Note] {
        &self.labels.notes
    }

    /// The names and the data, without a copy.
    pub fn into_parts(self) -> (Vec<String>, DeviceJagged3<T>) {
        (self.labels.names, self.data)
    }

    /// Waits for queued work, and moves the numbers to the host.
    pub fn into_host(self) -> Result<Dataset<T>> {
        Ok(Dataset::labelled(self.labels, self.data.into_host()?))
    }
}

impl<T: Pod> Chunk<DeviceDataset<T>> {
    /// Waits for queued work, and moves the numbers to the host.
    pub fn into_host(self) -> Result<Chunk<Dataset<T>>> {
        self.try_map(DeviceDataset::into_host)
    }
}
