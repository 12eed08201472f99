//! The values and row offsets of a chunk on a device, which grow as batches arrive.

use bytemuck::Pod;

use crate::error::{Error, Result};
use crate::io::table::Count;
use crate::ops::text::Target;
use crate::resident::{DeviceJagged3, GroupLayout, RowLayout};
use crate::runtime::{Buffer, Device};

pub struct Gathered<T> {
    values: Buffer<T>,
    /// A 0, the rows' ends, and room for that of a row which is still open.
    offsets: Buffer<u64>,
    count: Count,
}

impl<T: Pod> Gathered<T> {
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self { values: device.uninit(0)?, offsets: device.zeros(2)?, count: Count::default() })
    }

    /// Makes room for `count`, and gives the place to write them. Memory that has to grow is taken `growth` times
    /// as large as needed, if the device has that much.
    pub fn grow(&mut self, count: Count, growth: f64) -> Result<Target<'_>> {
        reserve(&mut self.values, self.count.values, count.values, growth)?;
        reserve(&mut self.offsets, self.count.rows + 1, count.rows + 2, growth)?;
        self.count = count;
        let (values, row_ends) = (self.values.view_mut().cast()?, self.offsets.slice_mut(1..)?);
        Ok(Target { values, row_ends, words: size_of::<T>() / size_of::<u32>() })
    }

    /// The rows, in the groups with these offsets. Those may count one more row, which ends where the values do.
    pub fn finish(mut self, groups: &[u64]) -> Result<DeviceJagged3<T>> {
        let (Count { rows, values }, all_rows) = (self.count, groups[groups.len() - 1] as usize);
        if all_rows > rows {
            self.offsets.slice_mut(all_rows..=all_rows)?.upload(&[values as u64])?;
        }
        let rows = RowLayout::from_offsets(fitted(self.offsets, all_rows + 1)?)?;
        DeviceJagged3::new(fitted(self.values, values)?, GroupLayout::from_host_offsets(rows, groups)?)
    }
}

/// Makes `buffer` hold at least `needed` elements, and keeps its first `filled`.
fn reserve<T: Pod>(buffer: &mut Buffer<T>, filled: usize, needed: usize, growth: f64) -> Result<()> {
    if needed > buffer.len() {
        let mut grown = |len| moved(buffer, filled, len).map(|grown| *buffer = grown);
        let wanted = needed.max((needed as f64 * growth) as usize);
        grown(wanted).or_else(|_| grown(needed))?;
    }
    Ok(())
}

/// The first `len` elements of `buffer`, in memory of their own size if much more was taken and there is room to copy.
fn fitted<T: Pod>(mut buffer: Buffer<T>, len: usize) -> Result<Buffer<T>> {
    if buffer.len() - len > len / 4 + 1 {
        match moved(&buffer, len, len) {
            Err(Error::OutOfMemory { .. }) => {}
            exact => return exact,
        }
    }
    buffer.truncate(len);
    Ok(buffer)
}

fn moved<T: Pod>(buffer: &Buffer<T>, filled: usize, len: usize) -> Result<Buffer<T>> {
    let mut new = buffer.device().uninit(len)?;
    buffer.device().copy_into(buffer.slice(..filled)?, new.slice_mut(..filled)?)?;
    Ok(new)
}
