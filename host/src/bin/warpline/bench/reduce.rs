//! The cases of reduce and scan.

use warpline::{DeviceJagged, Jagged, Stats, Sum, Summary};

use super::{Bench, Case, Timing, inputs};
use crate::failure::Result;

const VALUES: usize = 1 << 27;

pub const CASES: &[Case] = &[
    ("flat/sum", flat_sum),
    ("flat/scan", flat_scan),
    ("rows/sum-tiny", |bench| sums(bench, |row, _| up_to(8, row))),
    ("rows/sum-50", |bench| sums(bench, |_, _| 50)),
    ("rows/sum-wide", |bench| sums(bench, |row, _| up_to(2000, row))),
    ("rows/sum-pareto", |bench| sums(bench, pareto)),
    ("rows/sum-giant", |bench| sums(bench, |row, len| if row == len / 200 { len / 2 } else { 50 })),
    ("rows/sum-few", |bench| sums(bench, |_, len| len.div_ceil(8))),
    ("rows/scan-pareto", row_scans),
    ("rows/columns-50", column_sums),
    ("stats/rows-50", |bench| statistics(bench, false)),
    ("stats/columns-50", |bench| statistics(bench, true)),
    ("cpu/rows-50", |bench| sums(bench, |_, _| 50)),
];

/// The length of a row, from its index and the number of values in all rows.
type Length = fn(usize, usize) -> usize;

fn up_to(longest: u64, row: usize) -> usize {
    (inputs::word(2, row) % (longest + 1)) as usize
}

fn pareto(row: usize, _: usize) -> usize {
    let uniform = ((inputs::word(2, row) >> 11) + 1) as f64 / (1u64 << 53) as f64;
    (4.0 / uniform.powf(1.0 / 1.1)).min(1e7) as usize
}

/// Rows of these lengths, of which the last is cut short where the values end.
fn table(bench: &Bench, length: Length) -> warpline::Result<DeviceJagged<f32>> {
    let (len, mut end, mut offsets) = (bench.size(VALUES), 0, vec![0]);
    while end < len {
        end = len.min(end + length(offsets.len() - 1, len));
        offsets.push(end as u64);
    }
    bench.device.upload(Jagged::from_parts(inputs::floats(1, len), offsets)?)
}

fn bytes(rows: &DeviceJagged<f32>, results: usize) -> usize {
    (rows.values().len() + results) * size_of::<f32>() + rows.offsets().len() * size_of::<u64>()
}

fn flat_sum(bench: &Bench) -> Result<Timing> {
    let device = &bench.device;
    let (values, mut sum) = (device.upload(inputs::floats(1, bench.size(2 * VALUES)))?, device.zeros(1)?);
    let timing =
        bench.time(values.len() * size_of::<f32>(), &mut || device.reduce_into(&values, Sum, &mut sum))?;
    bench.save("source", &values)?;
    bench.save("result", &sum)?;
    Ok(timing)
}

fn flat_scan(bench: &Bench) -> Result<Timing> {
    let device = &bench.device;
    let values = device.upload(inputs::values::<u32>(1, bench.size(VALUES)))?;
    let mut sums = device.zeros::<u64>(values.len())?;
    let timing = bench.time(values.len() * (size_of::<u32>() + size_of::<u64>()), &mut || {
        device.scan_into(&values, Sum, &mut sums)
    })?;
    bench.save("source", &values)?;
    bench.save("result", &sums)?;
    Ok(timing)
}

fn sums(bench: &Bench, length: Length) -> Result<Timing> {
    let rows = table(bench, length)?;
    let mut sums = bench.device.zeros(rows.rows())?;
    let timing =
        bench.time(bytes(&rows, sums.len()), &mut || bench.device.reduce_rows_into(&rows, Sum, &mut sums))?;
    save(bench, &rows, &sums)?;
    Ok(timing)
}

fn row_scans(bench: &Bench) -> Result<Timing> {
    let rows = table(bench, pareto)?;
    let mut sums = bench.device.zeros(rows.values().len())?;
    let timing =
        bench.time(bytes(&rows, sums.len()), &mut || bench.device.scan_rows_into(&rows, Sum, &mut sums))?;
    save(bench, &rows, &sums)?;
    Ok(timing)
}

/// Rows of one length need no offsets, so the floor counts none.
fn column_sums(bench: &Bench) -> Result<Timing> {
    let rows = table(bench, |_, _| 50)?;
    let mut sums = bench.device.zeros(rows.columns())?;
    let least_bytes = (rows.values().len() + sums.len()) * size_of::<f32>();
    let timing = bench.time(least_bytes, &mut || bench.device.reduce_columns_into(&rows, Sum, &mut sums))?;
    save(bench, &rows, &sums)?;
    Ok(timing)
}

/// All statistics at once, as `warpline jagged` takes them.
fn statistics(bench: &Bench, by_column: bool) -> Result<Timing> {
    let (device, rows) = (&bench.device, table(bench, |_, _| 50)?);
    let mut out = device.zeros::<Summary<f32>>(if by_column { rows.columns() } else { rows.rows() })?;
    Ok(bench.time(bytes(&rows, 0) + out.len() * size_of::<Summary<f32>>(), &mut || match by_column {
        true => device.reduce_columns_into(&rows, Stats, &mut out),
        false => device.reduce_rows_into(&rows, Stats, &mut out),
    })?)
}

fn save(bench: &Bench, rows: &DeviceJagged<f32>, result: &warpline::Buffer<f32>) -> Result {
    bench.save("source", rows.values())?;
    bench.save("offsets", rows.offsets())?;
    bench.save("result", result)
}
