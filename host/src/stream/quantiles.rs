//! Exact quantiles of jagged data of any size, from the host and back to it.
//!
//! Quantiles of fragments cannot be merged, so a chunk holds whole parts. Columns are first turned into rows on the
//! host. A part that does not fit the device by itself stays on the host, where the CPU selects in it without a copy.

use std::borrow::Cow;

use warpline_device::kernels::order::key::Codec;

use super::driver::{self, ChunkedJob, StreamTimes, lend, timed};
use crate::data::{Jagged3, Matrix, Per, longest_row};
use crate::error::Result;
use crate::ops::order::{Input, Quantiles, quantiles_of_rows, quantiles_scratch_bytes, transpose_on_cpu};
use crate::ops::reduce::Number;
use crate::resident::{Rows, first_columns};
use crate::runtime::{Buffer, Device, View};
use crate::sys::{host_vec, last_that_fits};

/// A chunk of this size hides the cost of its launches and waits.
const MAX_CHUNK: usize = 128 << 20;

impl Device {
    /// The [`quantiles`](Self::quantiles) of host data that need not fit the device. They have the same bits on every
    /// device and under every [memory limit](Self::set_memory_limit).
    ///
    /// The data goes through the device in chunks of whole parts, and the CPU takes each part that does not fit by
    /// itself. Quantiles by column take a second copy of the data in host memory.
    ///
    /// ```
    /// use warpline::{Device, Jagged3, Per};
    ///
    /// let files = Jagged3::from(vec![vec![vec![1.0, 2.0], vec![6.0]], vec![vec![8.0; 100_000]]]);
    /// let device = Device::best()?;
    /// device.set_memory_limit(256 << 10);
    /// assert_eq!(device.host_quantiles(&files, Per::Group, &[0.5])?.to_rows(), [[2.0], [8.0]]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn host_quantiles<'q, T: Number>(
        &self,
        data: &Jagged3<T>,
        per: Per,
        quantiles: impl Into<Quantiles<'q>>,
    ) -> Result<Matrix<f64>> {
        self.host_quantiles_timed(data, per, quantiles.into(), &mut StreamTimes::default())
    }

    #[doc(hidden)]
    pub fn host_quantiles_timed<T: Number>(
        &self,
        data: &Jagged3<T>,
        per: Per,
        quantiles: Quantiles,
        times: &mut StreamTimes,
    ) -> Result<Matrix<f64>> {
        quantiles.check()?;
        let (codec, values) = (Codec::new::<T>(false, quantiles.ignore), bytemuck::cast_slice(data.values()));
        let job = Job {
            codec,
            values,
            offsets: data.row_offsets(),
            fractions: quantiles.fractions,
            room: 0,
            next: 0,
        };
        job.run(self, per, data.group_offsets(), times)
    }
}

/// The quantiles of each row.
#[derive(Clone, Copy)]
struct Job<'a> {
    codec: Codec,
    values: &'a [u8],
    offsets: &'a [u64],
    fractions: &'a [f64],
    /// The device memory that a chunk may take.
    room: usize,
    /// The first row that is not queued.
    next: usize,
}

impl Job<'_> {
    /// Arranges the values so that each part is a row, and runs the job on those.
    fn run(self, device: &Device, per: Per, groups: &[u64], times: &mut StreamTimes) -> Result<Matrix<f64>> {
        let (rows, whole) = (self.offsets, [0, self.offsets.len() as u64 - 1]);
        let groups = if matches!(per, Per::Column | Per::All) { &whole } else { groups };
        let mut by_column;
        let (values, offsets): (&[u8], Cow<[u64]>) = match per {
            Per::Row => (self.values, rows.into()),
            Per::Group | Per::All => (self.values, groups.iter().map(|&row| rows[row as usize]).collect()),
            Per::Column | Per::GroupColumn => {
                let (cpu, starts) = (Device::cpu(), first_columns(rows, groups));
                let mut offsets = host_vec(starts[starts.len() - 1] as usize + 1)?;
                by_column = host_vec::<u64>(self.values.len().div_ceil(8))?;
                let values = &mut bytemuck::cast_slice_mut(&mut by_column)[..self.values.len()];
                if offsets.len() > 1 {
                    // The widest group has as many columns as the longest row has values.
                    let input = self.input(
                        View::on_cpu(&cpu, self.values),
                        View::on_cpu(&cpu, rows),
                        longest_row(&starts),
                    );
                    timed(&mut times.kernel, || {
                        transpose_on_cpu(input, Some([groups, &starts]), values, &mut offsets)
                    })?;
                }
                (values, offsets.into())
            }
        };
        let (parts, each) = (offsets.len() - 1, self.fractions.len());
        let mut results = host_vec(parts.saturating_mul(each))?;
        let wanted = self.cost(longest_row(&offsets), 1).max(MAX_CHUNK);
        let (room, mut rest) = ((device.available_memory()? / 2).min(wanted), &mut results[..]);
        driver::run(
            device,
            room,
            Job { values, offsets: &offsets, room, ..self },
            times,
            |chunk: Vec<f64>| {
                rest.split_off_mut(..chunk.len()).expect("each part has its results").copy_from_slice(&chunk);
                Result::<()>::Ok(())
            },
        )?;
        Matrix::from_vec(parts, each, results)
    }

    fn input<'a>(&self, values: View<'a, u8>, offsets: View<'a, u64>, longest: usize) -> Input<'a> {
        Input { codec: self.codec, values, rows: Rows::Offsets(offsets), longest }
    }

    /// The device memory that a chunk needs. Its scratch memory may be the larger one of an earlier chunk, so it is
    /// reckoned at twice its own size.
    fn cost(&self, values: usize, rows: usize) -> usize {
        let size = self.codec.bytes as usize;
        let data = values * size + size_of::<u64>() + rows * (size_of::<u64>() + size_of_val(self.fractions));
        2 * (data + quantiles_scratch_bytes(values, rows, size, self.fractions.len()))
    }
}

impl ChunkedJob for Job<'_> {
    type Queued = Buffer<f64>;
    type Results = Vec<f64>;

    fn has_more(&mut self) -> bool {
        self.next + 1 < self.offsets.len()
    }

    fn queue(&mut self, device: &Device, times: &mut StreamTimes) -> Result<Option<Buffer<f64>>> {
        if !self.has_more() {
            return Ok(None);
        }
        let first = self.next;
        let cost = |end: usize| self.cost((self.offsets[end] - self.offsets[first]) as usize, end - first);
        let end = last_that_fits(first, self.offsets.len() - 1, |end| cost(end) <= self.room);
        let device = if end == first { &Device::cpu() } else { device };
        self.next = end.max(first + 1);

        let (own, size) = (&self.offsets[first..=self.next], self.codec.bytes as usize);
        let bytes = &self.values[own[0] as usize * size..own[own.len() - 1] as usize * size];
        let own = Vec::from_iter(own.iter().map(|offset| offset - own[0]));
        let (mut values, mut offsets) = (None, None);
        let values = timed(&mut times.upload, || lend(device, bytes, &mut values))?;
        let offsets = timed(&mut times.upload, || lend(device, &own, &mut offsets))?;
        let mut results = device.uninit((own.len() - 1) * self.fractions.len())?;
        timed(&mut times.kernel, || {
            quantiles_of_rows(
                self.input(values, offsets, longest_row(&own)),
                self.fractions,
                results.view_mut(),
            )
        })?;
        Ok(Some(results))
    }

    fn download(&mut self, results: Buffer<f64>) -> Result<Vec<f64>> {
        results.into_host()
    }
}
