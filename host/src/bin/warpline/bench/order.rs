//! The cases of sorting and selecting.

use warpline::{Jagged, Order, Per};

use super::reduce::{FIFTY, VALUES, bytes, floats, save, save_input};
use super::shapes::Shape;
use super::{Bench, Case, Timing, inputs};
use crate::failure::Result;

const WIDE: Shape = Shape::UpTo(2000);
const FLAT: Shape = Shape::Few(1);
/// The CPU's peers take seconds for as many values as the GPU gets.
const CPU_VALUES: usize = 1 << 24;
const TOP: usize = 5;

pub const CASES: &[Case] = &[
    ("order/sort-tiny", |bench| sort(bench, Shape::UpTo(8), VALUES)),
    ("order/sort-50", |bench| sort(bench, FIFTY, VALUES)),
    ("order/sort-wide", |bench| sort(bench, WIDE, VALUES)),
    ("order/sort-pareto", |bench| sort(bench, Shape::Pareto, VALUES)),
    ("order/sort-giant", |bench| sort(bench, Shape::Giant, VALUES)),
    ("order/sort-few", |bench| sort(bench, Shape::Few(8), VALUES)),
    ("order/sort-flat", |bench| sort(bench, FLAT, VALUES)),
    ("order/sort-f64-50", |bench| sort_doubles(bench, FIFTY)),
    ("order/sort-f64-flat", |bench| sort_doubles(bench, FLAT)),
    ("order/argsort-50", |bench| argsort(bench, FIFTY)),
    ("order/argsort-flat", |bench| argsort(bench, FLAT)),
    ("order/median-50", |bench| median(bench, FIFTY, VALUES, Per::Row)),
    ("order/median-pareto", |bench| median(bench, Shape::Pareto, VALUES, Per::Row)),
    ("order/median-columns-50", |bench| median(bench, FIFTY, VALUES, Per::Column)),
    ("order/top5-50", |bench| top(bench, FIFTY)),
    ("order/top5-flat", |bench| top(bench, FLAT)),
    ("values/sort-50", |bench| by_content(bench, FIFTY, Operation::Sort)),
    ("values/sort-flat", |bench| by_content(bench, FLAT, Operation::Sort)),
    ("values/argsort-50", |bench| by_content(bench, FIFTY, Operation::Argsort)),
    ("values/argsort-flat", |bench| by_content(bench, FLAT, Operation::Argsort)),
    ("values/median-50", |bench| by_content(bench, FIFTY, Operation::Median)),
    ("values/median-flat", |bench| by_content(bench, FLAT, Operation::Median)),
    ("values/top5-50", |bench| by_content(bench, FIFTY, Operation::Top)),
    ("values/top5-flat", |bench| by_content(bench, FLAT, Operation::Top)),
    ("cpu/sort-50", |bench| sort(bench, FIFTY, CPU_VALUES)),
    ("cpu/sort-wide", |bench| sort(bench, WIDE, CPU_VALUES)),
    ("cpu/sort-flat", |bench| sort(bench, FLAT, CPU_VALUES)),
    ("cpu/median-50", |bench| median(bench, FIFTY, CPU_VALUES, Per::Row)),
    ("cpu/median-wide", |bench| median(bench, WIDE, CPU_VALUES, Per::Row)),
];

fn sort(bench: &Bench, shape: Shape, len: usize) -> Result<Timing> {
    let (device, rows) = (&bench.device, floats(bench, shape, len)?);
    let mut out = device.zeros(rows.values().len())?;
    let timing =
        bench.time(bytes(&rows, &out), &mut || device.sort_into(&rows, Order::Ascending, &mut out))?;
    save(bench, &rows, &out).map(|()| timing)
}

/// As many bytes of values as the other cases have.
fn sort_doubles(bench: &Bench, shape: Shape) -> Result<Timing> {
    let (device, len) = (&bench.device, bench.size(VALUES / 2));
    let rows = device.upload(Jagged::from_parts(inputs::doubles(1, len), shape.offsets(len))?)?;
    let mut out = device.zeros(len)?;
    let timing =
        bench.time(bytes(&rows, &out), &mut || device.sort_into(&rows, Order::Ascending, &mut out))?;
    save(bench, &rows, &out).map(|()| timing)
}

fn argsort(bench: &Bench, shape: Shape) -> Result<Timing> {
    let (device, rows) = (&bench.device, floats(bench, shape, VALUES)?);
    let mut out = device.zeros(rows.values().len())?;
    let timing =
        bench.time(bytes(&rows, &out), &mut || device.argsort_into(&rows, Order::Ascending, &mut out))?;
    save(bench, &rows, &out).map(|()| timing)
}

fn median(bench: &Bench, shape: Shape, len: usize, per: Per) -> Result<Timing> {
    let (device, rows) = (&bench.device, floats(bench, shape, len)?);
    let mut out = device.zeros(if per == Per::Row { rows.rows() } else { rows.columns() })?;
    let timing = bench.time(bytes(&rows, &out), &mut || device.median_into(&rows, per, &mut out))?;
    save(bench, &rows, &out).map(|()| timing)
}

fn top(bench: &Bench, shape: Shape) -> Result<Timing> {
    let (device, rows) = (&bench.device, floats(bench, shape, VALUES)?);
    let (mut values, mut columns) = (device.zeros(TOP * rows.rows())?, device.zeros(TOP * rows.rows())?);
    let timing = bench.time(bytes(&rows, &values) + columns.len() * size_of::<u64>(), &mut || {
        device.top_k_into(&rows, TOP, Order::Descending, &mut values, &mut columns)
    })?;
    save_input(bench, &rows)?;
    bench.save("result", &values)?;
    bench.save("columns", &columns).map(|()| timing)
}

enum Operation {
    Sort,
    Argsort,
    Median,
    Top,
}

/// The value at each index: uniform, any bits, all equal, half zeros, half NaN, ascending and descending.
const CONTENTS: [fn(usize) -> f32; 7] = [
    |index| inputs::float(1, index),
    |index| f32::from_bits(inputs::word(1, index) as u32),
    |_| 1.0,
    |index| (inputs::float(1, index) - 0.5).max(0.0),
    |index| (inputs::float(1, index) - 0.5).sqrt(),
    |index| index as f32,
    |index| -(index as f32),
];

/// How far an operation's time depends on the values: ours is that of the slowest content, and the floor that of the fastest.
fn by_content(bench: &Bench, shape: Shape, operation: Operation) -> Result<Timing> {
    let (device, mut rows) = (&bench.device, floats(bench, shape, VALUES / 4)?);
    let (len, top) = (rows.values().len(), TOP * rows.rows());
    let (mut values, mut columns, mut medians) =
        (device.zeros(len.max(top))?, device.zeros(len.max(top))?, device.zeros(rows.rows())?);
    let mut times = Vec::new();
    for content in CONTENTS {
        rows.values_mut().upload(&Vec::from_iter((0..len).map(content)))?;
        times.push(bench.device_median(&mut || match operation {
            Operation::Sort => device.sort_into(&rows, Order::Ascending, values.slice_mut(..len)?),
            Operation::Argsort => device.argsort_into(&rows, Order::Ascending, columns.slice_mut(..len)?),
            Operation::Median => device.median_into(&rows, Per::Row, &mut medians),
            Operation::Top => device.top_k_into(
                &rows,
                TOP,
                Order::Descending,
                values.slice_mut(..top)?,
                columns.slice_mut(..top)?,
            ),
        })?);
    }
    let (fastest, slowest) = (times.iter().min().copied(), times.iter().max().copied());
    Ok(Timing { ours: slowest.unwrap_or_default(), floor: fastest, bytes: len * size_of::<f32>() })
}
