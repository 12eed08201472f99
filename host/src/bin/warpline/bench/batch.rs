//! The cases of the pitched and batched copies.

use warpline::{CopyRange, MatrixView, MatrixViewMut};

use super::{Bench, Case, Timing, inputs};
use crate::failure::Result;

pub const CASES: &[Case] = &[
    ("copy/pitched", pitched),
    ("copy/batch-16", |bench| batch(bench, 16)),
    ("copy/batch-100", |bench| batch(bench, 100)),
    ("copy/batch-1000", |bench| batch(bench, 1000)),
    ("copy/batch-64k", |bench| batch(bench, 1 << 16)),
];

fn pitched(bench: &Bench) -> Result<Timing> {
    const WIDTH: usize = 1001;
    const PITCH: usize = 1024;
    let (device, rows) = (&bench.device, bench.size(1 << 20));
    let source = device.upload(inputs::values::<u8>(1, rows * PITCH))?;
    let mut destination = device.zeros(rows * WIDTH)?;
    let timing = bench.time(2 * rows * WIDTH, &mut || {
        let from = MatrixView::new(rows, WIDTH, PITCH, &source)?;
        device.copy_matrix_into(from, MatrixViewMut::new(rows, WIDTH, WIDTH, &mut destination)?)
    })?;
    bench.save("source", &source)?;
    bench.save("result", &destination)?;
    Ok(timing)
}

/// Ranges of 1 to `2 * mean - 1` bytes, end to end. The list is on the device, and counts as an input.
fn batch(bench: &Bench, mean: usize) -> Result<Timing> {
    const SHIFT: usize = 3;
    let (device, total) = (&bench.device, bench.size(256 << 20));
    let (mut ranges, mut start) = (Vec::new(), 0);
    while start < total {
        let len = (1 + inputs::word(2, ranges.len()) as usize % (2 * mean - 1)).min(total - start);
        ranges.push(CopyRange { source: start, destination: start + SHIFT, len });
        start += len;
    }
    let least_bytes = 2 * total + size_of_val(ranges.as_slice());
    let (source, ranges) = (device.upload(inputs::values::<u8>(1, total))?, device.upload(ranges)?);
    let mut destination = device.zeros(total + SHIFT)?;
    let timing = bench
        .time(least_bytes, &mut || device.copy_device_ranges_into(&source, &ranges, &mut destination))?;
    bench.save("source", &source)?;
    bench.save("ranges", &ranges)?;
    bench.save("result", &destination)?;
    Ok(timing)
}
