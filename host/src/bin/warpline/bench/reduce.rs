//! The named cases of reduce and scan.

use std::time::Instant;

use warpline::{ArgMax, Buffer, DeviceJagged, Jagged, Number, Pod, Reduction, Stats, Sum, Summary, Variance};

use super::shapes::Shape;
use super::{Bench, Case, Timing, inputs};
use crate::failure::Result;

pub const VALUES: usize = 1 << 27;
const FEW_VALUES: usize = 1 << 16;
pub const FIFTY: Shape = Shape::Even(50);

pub const CASES: &[Case] = &[
    ("flat/sum", flat_sum),
    ("flat/scan", flat_scan),
    ("rows/sum-tiny", |bench| by_row(bench, Shape::UpTo(8), Sum)),
    ("rows/sum-50", |bench| by_row(bench, FIFTY, Sum)),
    ("rows/sum-wide", |bench| by_row(bench, Shape::UpTo(2000), Sum)),
    ("rows/sum-pareto", |bench| by_row(bench, Shape::Pareto, Sum)),
    ("rows/sum-giant", |bench| by_row(bench, Shape::Giant, Sum)),
    ("rows/sum-few", |bench| by_row(bench, Shape::Few(8), Sum)),
    ("rows/argmax-50", |bench| by_row(bench, FIFTY, ArgMax)),
    ("rows/variance-50", |bench| by_row(bench, FIFTY, Variance)),
    ("rows/stats-50", statistics),
    ("rows/scan-pareto", row_scans),
    ("rows/columns-50", |bench| even_columns(bench, Sum)),
    ("rows/column-variance-50", |bench| even_columns(bench, Variance)),
    ("rows/columns-pareto", uneven_columns),
    ("rows/small", |bench| small(bench, false)),
    ("small/columns", |bench| small(bench, true)),
    ("first/columns-pareto", first_columns),
    ("cpu/rows-50", |bench| by_row(bench, FIFTY, Sum)),
];

pub fn floats(bench: &Bench, shape: Shape, full_len: usize) -> warpline::Result<DeviceJagged<f32>> {
    let len = bench.size(full_len);
    bench.device.upload(Jagged::from_parts(inputs::floats(1, len), shape.offsets(len))?)
}

/// As many bytes of values as [`VALUES`] floats have.
fn doubles(bench: &Bench, shape: Shape) -> warpline::Result<Jagged<f64>> {
    let len = bench.size(VALUES / 2);
    Jagged::from_parts(inputs::doubles(1, len), shape.offsets(len))
}

/// Even rows need no offsets, so the floor counts none.
pub fn bytes<T: Pod, R: Pod>(rows: &DeviceJagged<T>, results: &Buffer<R>) -> usize {
    let is_even = rows.rows() * rows.columns() < rows.values().len() + rows.columns();
    let offsets = if is_even { 0 } else { rows.offsets().len() };
    rows.values().len() * size_of::<T>() + offsets * size_of::<u64>() + results.len() * size_of::<R>()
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

fn by_row(bench: &Bench, shape: Shape, operator: impl Reduction<f32>) -> Result<Timing> {
    let (device, rows) = (&bench.device, floats(bench, shape, VALUES)?);
    let mut out = device.zeros(rows.rows())?;
    let timing =
        bench.time(bytes(&rows, &out), &mut || device.reduce_rows_into(&rows, operator, &mut out))?;
    save(bench, &rows, &out)?;
    Ok(timing)
}

/// All statistics at once, as `warpline jagged` takes them. They are saved as eight `f64` for each row.
fn statistics(bench: &Bench) -> Result<Timing> {
    let device = &bench.device;
    let rows = device.upload(doubles(bench, FIFTY)?)?;
    let mut out = device.zeros(rows.rows())?;
    let timing = bench.time(bytes(&rows, &out), &mut || device.reduce_rows_into(&rows, Stats, &mut out))?;
    let figures = |of: &Summary<f64>| {
        let [count, arg_min, arg_max] =
            [Some(of.count()), of.arg_min(), of.arg_max()].map(|n| n.map(|n| n as f64));
        [count, Some(of.sum()), of.mean(), of.variance(), of.min(), of.max(), arg_min, arg_max]
            .map(|figure| figure.unwrap_or(f64::NAN))
    };
    save_input(bench, &rows)?;
    bench.save_with("result", || Ok(out.download()?.iter().map(figures).collect()))?;
    Ok(timing)
}

fn row_scans(bench: &Bench) -> Result<Timing> {
    let rows = floats(bench, Shape::Pareto, VALUES)?;
    let mut sums = bench.device.zeros(rows.values().len())?;
    let timing =
        bench.time(bytes(&rows, &sums), &mut || bench.device.scan_rows_into(&rows, Sum, &mut sums))?;
    save(bench, &rows, &sums)?;
    Ok(timing)
}

fn even_columns(bench: &Bench, operator: impl Reduction<f32>) -> Result<Timing> {
    let (device, rows) = (&bench.device, floats(bench, FIFTY, VALUES)?);
    let mut out = device.zeros(rows.columns())?;
    let timing =
        bench.time(bytes(&rows, &out), &mut || device.reduce_columns_into(&rows, operator, &mut out))?;
    save(bench, &rows, &out)?;
    Ok(timing)
}

fn uneven_columns(bench: &Bench) -> Result<Timing> {
    let device = &bench.device;
    let rows = device.upload(doubles(bench, Shape::Pareto)?)?;
    let mut sums = device.zeros(rows.columns())?;
    let timing =
        bench.time(bytes(&rows, &sums), &mut || device.reduce_columns_into(&rows, Sum, &mut sums))?;
    save(bench, &rows, &sums)?;
    Ok(timing)
}

/// [`uneven_columns`] of a fresh upload each time, so that the call also builds the columns' index.
fn first_columns(bench: &Bench) -> Result<Timing> {
    let (device, table) = (&bench.device, doubles(bench, Shape::Pareto)?);
    let mut rows = device.upload(&table)?;
    let mut sums = device.zeros(rows.columns())?;
    let timing = bench.own_time(bytes(&rows, &sums), &mut || {
        rows = device.upload(&table)?;
        device.wait()?;
        let start = Instant::now();
        device.reduce_columns_into(&rows, Sum, &mut sums)?;
        device.wait().map(|()| start.elapsed())
    })?;
    save(bench, &rows, &sums)?;
    Ok(timing)
}

/// The wall time of a call and a wait.
fn small(bench: &Bench, by_column: bool) -> Result<Timing> {
    let (device, rows) = (&bench.device, floats(bench, FIFTY, FEW_VALUES)?);
    let mut sums = device.zeros(if by_column { rows.columns() } else { rows.rows() })?;
    let timing = bench.wall_time(bytes(&rows, &sums), &mut || {
        match by_column {
            true => device.reduce_columns_into(&rows, Sum, &mut sums)?,
            false => device.reduce_rows_into(&rows, Sum, &mut sums)?,
        }
        device.wait()
    })?;
    save(bench, &rows, &sums)?;
    Ok(timing)
}

pub fn save<T: Number, R: Pod>(bench: &Bench, rows: &DeviceJagged<T>, result: &Buffer<R>) -> Result {
    save_input(bench, rows)?;
    bench.save("result", result)
}

pub fn save_input<T: Number>(bench: &Bench, rows: &DeviceJagged<T>) -> Result {
    bench.save("source", rows.values())?;
    bench.save("offsets", rows.offsets())
}
