//! The cases of the operations with a result for each value: softmax, standardizing, map, filter and pad.

use warpline::{Binary, Compare, Device, DeviceJagged, PerRow, Result, ViewMut};

use super::reduce::{FIFTY, VALUES, bytes, floats, save, save_input};
use super::shapes::Shape;
use super::{Bench, Case, Timing, inputs};
use crate::failure;

/// The values of a case on the CPU, whose peers are slow.
const CPU_VALUES: usize = VALUES / 4;
const WIDE: Shape = Shape::UpTo(2000);

pub const CASES: &[Case] = &[
    ("each/softmax-50", |bench| normalize(bench, FIFTY, VALUES, softmax)),
    ("each/softmax-pareto", |bench| normalize(bench, Shape::Pareto, VALUES, softmax)),
    ("each/standardize-50", |bench| normalize(bench, FIFTY, VALUES, standardize)),
    ("each/broadcast-pareto", |bench| broadcast(bench, VALUES)),
    ("each/filter-50", |bench| filter(bench, VALUES)),
    ("each/pad-wide", pad),
    ("cpu/softmax-50", |bench| normalize(bench, FIFTY, CPU_VALUES, softmax)),
    ("cpu/standardize-50", |bench| normalize(bench, FIFTY, CPU_VALUES, standardize)),
    ("cpu/broadcast-pareto", |bench| broadcast(bench, CPU_VALUES)),
    ("cpu/filter-50", |bench| filter(bench, CPU_VALUES)),
];

type Method = fn(&Device, &DeviceJagged<f32>, ViewMut<f32>) -> Result<()>;

fn softmax(device: &Device, rows: &DeviceJagged<f32>, out: ViewMut<f32>) -> Result<()> {
    device.softmax_rows_into(rows, out)
}

fn standardize(device: &Device, rows: &DeviceJagged<f32>, out: ViewMut<f32>) -> Result<()> {
    device.standardize_rows_into(rows, out)
}

fn normalize(bench: &Bench, shape: Shape, len: usize, method: Method) -> failure::Result<Timing> {
    let rows = floats(bench, shape, len)?;
    let mut out = bench.device.zeros(rows.values().len())?;
    let timing = bench.time(bytes(&rows, &out), &mut || method(&bench.device, &rows, out.view_mut()))?;
    save(bench, &rows, &out)?;
    Ok(timing)
}

/// Each value minus a number of its row.
fn broadcast(bench: &Bench, len: usize) -> failure::Result<Timing> {
    let (device, rows) = (&bench.device, floats(bench, Shape::Pareto, len)?);
    let (numbers, mut out) =
        (device.upload(inputs::floats(4, rows.rows()))?, device.zeros(rows.values().len())?);
    let timing = bench.time(bytes(&rows, &out) + numbers.len() * size_of::<f32>(), &mut || {
        device.map_with_into(&rows, Binary::Sub, PerRow(&numbers), &mut out)
    })?;
    bench.save("numbers", &numbers)?;
    save(bench, &rows, &out)?;
    Ok(timing)
}

/// Keeps the values below a half, which are half of all.
fn filter(bench: &Bench, len: usize) -> failure::Result<Timing> {
    let (device, rows) = (&bench.device, floats(bench, FIFTY, len)?);
    let (mut values, mut offsets) = (device.zeros(rows.values().len())?, device.zeros(rows.rows() + 1)?);
    device.filter_by_into(&rows, Compare::Less, 0.5, &mut values, &mut offsets)?;
    let kept = offsets.slice(rows.rows()..)?.download()?[0] as usize;
    let timing = bench.time(bytes(&rows, &offsets) + kept * size_of::<f32>(), &mut || {
        device.filter_by_into(&rows, Compare::Less, 0.5, &mut values, &mut offsets)
    })?;
    save_input(bench, &rows)?;
    bench.save("result", values.slice(..kept)?)?;
    bench.save("new-offsets", &offsets)?;
    Ok(timing)
}

fn pad(bench: &Bench) -> failure::Result<Timing> {
    let (device, rows) = (&bench.device, floats(bench, WIDE, VALUES)?);
    let mut matrix = device.zero_matrix(rows.rows(), rows.columns())?;
    let cells = rows.values().len() + rows.rows() * rows.columns();
    let least_bytes = cells * size_of::<f32>() + rows.offsets().len() * size_of::<u64>();
    let timing = bench.time(least_bytes, &mut || device.pad_into(&rows, -1.0, &mut matrix))?;
    save_input(bench, &rows)?;
    bench.save_with("result", || Ok(matrix.download()?.values().to_vec()))?;
    Ok(timing)
}
