//! The sweep: 13 reductions and scans, of four types, on eight shapes of rows.
//!
//! The cells of one shape and type share an upload, and all cells share their output and the floor's buffers.

use std::collections::BTreeMap;

use rayon::prelude::*;
use warpline::{
    ArgMax, Device, DeviceJagged, Jagged, Max, Mean, Number, Reduction, Result, Stats, Sum, Variance, ViewMut,
};

use super::shapes::{Shape, first_enough};
use super::timer::Floor;
use super::{Bench, Timing, inputs};

/// The size of a cell's values and offsets. It is halved until they and the results fit in [`MOST_BYTES`].
const INPUT_BYTES: usize = 512 << 20;
const MOST_BYTES: usize = 2 << 30;

const OPERATIONS: [&str; 13] = [
    "rows-sum",
    "rows-max",
    "rows-argmax",
    "rows-mean",
    "rows-variance",
    "rows-stats",
    "columns-sum",
    "columns-max",
    "columns-argmax",
    "columns-mean",
    "columns-variance",
    "columns-stats",
    "scan-sum",
];
const TYPES: [&str; 4] = ["f32", "f64", "i64", "u8"];
const SHAPES: [(&str, Shape); 8] = [
    ("3", Shape::Even(3)),
    ("50", Shape::Even(50)),
    ("5000", Shape::Even(5000)),
    ("geometric", Shape::Geometric),
    ("lognormal", Shape::LogNormal),
    ("sparse", Shape::Sparse),
    ("pareto", Shape::Pareto),
    ("giant", Shape::Giant),
];
const SUMMARIES: [&str; 2] = ["sweep/median", "sweep/worst"];

/// An index into each of [`OPERATIONS`], [`TYPES`] and [`SHAPES`].
type Cell = (usize, usize, usize);

fn cells() -> impl Iterator<Item = Cell> {
    let (types, shapes) = (TYPES.len(), SHAPES.len());
    (0..OPERATIONS.len() * types * shapes)
        .map(move |at| (at / shapes / types, at / shapes % types, at % shapes))
}

fn name((operation, element, shape): Cell) -> String {
    format!("sweep/{}/{}/{}", OPERATIONS[operation], TYPES[element], SHAPES[shape].0)
}

/// The names of the cells, and of the two rows that sum them up.
pub fn names() -> Vec<String> {
    cells().map(name).chain(SUMMARIES.map(String::from)).collect()
}

/// The rows that are `wanted`. The median and the worst are always those of all cells.
pub fn run(bench: &Bench, wanted: &dyn Fn(&str) -> bool) -> Result<Vec<(String, Timing)>> {
    let needs_all = SUMMARIES.into_iter().any(wanted);
    let timings = time(bench, &cells().filter(|&cell| needs_all || wanted(&name(cell))).collect::<Vec<_>>())?;
    let mut ranked: Vec<Timing> = timings.values().copied().collect();
    ranked.sort_by(|a, b| a.share().unwrap_or(0.0).total_cmp(&b.share().unwrap_or(0.0)));
    let summaries = SUMMARIES.map(String::from).into_iter().zip([(ranked.len() - 1) / 2, 0]);
    let rows = timings.into_iter().map(|(cell, timing)| (name(cell), timing));
    Ok(rows
        .chain(summaries.map(|(name, rank)| (name, ranked[rank])))
        .filter(|(name, _)| wanted(name))
        .collect())
}

fn time(bench: &Bench, cells: &[Cell]) -> Result<BTreeMap<Cell, Timing>> {
    let (input_bytes, most_bytes) = (bench.size(INPUT_BYTES), bench.size(MOST_BYTES));
    let mut out = bench.device.zeros::<u64>(most_bytes / size_of::<u64>())?;
    let mut floor = Floor::new(bench, most_bytes)?;
    let mut tables: [&mut dyn AnyTable; 4] = [
        &mut Table::new(|index| inputs::float(1, index)),
        &mut Table::new(|index| inputs::double(1, index)),
        &mut Table::new(|index| inputs::word(1, index) as i64),
        &mut Table::new(|index| inputs::word(1, index) as u8),
    ];
    let (mut timings, mut offsets) = (BTreeMap::new(), Vec::new());
    for (shape_at, &(_, shape)) in SHAPES.iter().enumerate() {
        let mut layouts = Layouts { shape, input_bytes, longest_list: Vec::new() };
        for (element, table) in tables.iter_mut().enumerate() {
            let mut bytes = input_bytes;
            let mut waiting: Vec<Cell> =
                cells.iter().copied().filter(|cell| (cell.1, cell.2) == (element, shape_at)).collect();
            while !waiting.is_empty() {
                layouts.cut(bytes, table.value_bytes(), &mut offsets);
                let sizes = Sizes::new(&offsets, table.value_bytes());
                let fits = |cell: &mut Cell| sizes.all_bytes(table.result(cell.0)) <= most_bytes;
                let ready: Vec<Cell> = waiting.extract_if(.., fits).collect();
                if !ready.is_empty() {
                    table.upload(&bench.device, &mut offsets)?;
                }
                for cell in ready {
                    let result = table.result(cell.0);
                    let ours = bench.device_median(&mut || {
                        let out = out.view_mut().cast::<u8>()?;
                        table.run(cell.0, out.slice(..sizes.result_bytes(result))?)
                    })?;
                    let needs_no_offsets = matches!(shape, Shape::Even(_));
                    let bytes =
                        sizes.all_bytes(result) - if needs_no_offsets { sizes.offset_bytes() } else { 0 };
                    timings.insert(cell, Timing { ours, floor: Some(floor.time(bytes)?), bytes });
                }
                table.unload();
                bytes /= 2;
            }
        }
    }
    Ok(timings)
}

/// The offsets of one shape, for any type and size.
struct Layouts {
    shape: Shape,
    input_bytes: usize,
    /// The offsets for values of one byte at full size, once they are needed. All others are a start of them.
    longest_list: Vec<u64>,
}

impl Layouts {
    /// Sets `offsets` so that they and their values take about `bytes`.
    fn cut(&mut self, bytes: usize, value_bytes: usize, offsets: &mut Vec<u64>) {
        offsets.clear();
        if let Shape::Giant = self.shape {
            // There is an offset for every 100 values.
            return offsets.extend(self.shape.offsets((100 * bytes / (100 * value_bytes + 8)).max(1)));
        }
        if self.longest_list.is_empty() {
            self.longest_list = self.shape.offsets_until(0, &|rows, end| 8 * rows + end >= self.input_bytes);
        }
        let list = &self.longest_list;
        let rows =
            first_enough(list, &|rows, end| 8 * rows + end * value_bytes >= bytes).unwrap_or(list.len() - 1);
        offsets.par_extend(list[..rows].par_iter().copied());
        offsets
            .push(((bytes.saturating_sub(8 * rows) / value_bytes) as u64).clamp(list[rows - 1], list[rows]));
    }
}

/// What gets a result.
#[derive(Clone, Copy)]
enum Part {
    Row,
    Column,
    Value,
}

struct Sizes {
    values: usize,
    rows: usize,
    columns: usize,
    value_bytes: usize,
}

impl Sizes {
    fn new(offsets: &[u64], value_bytes: usize) -> Self {
        let rows = offsets.len() - 1;
        let columns = offsets.par_windows(2).map(|row| row[1] - row[0]).max().unwrap_or(0) as usize;
        Self { values: offsets[rows] as usize, rows, columns, value_bytes }
    }

    fn offset_bytes(&self) -> usize {
        (self.rows + 1) * size_of::<u64>()
    }

    fn result_bytes(&self, (part, bytes): (Part, usize)) -> usize {
        match part {
            Part::Row => self.rows * bytes,
            Part::Column => self.columns * bytes,
            Part::Value => self.values * bytes,
        }
    }

    fn all_bytes(&self, result: (Part, usize)) -> usize {
        self.values * self.value_bytes + self.offset_bytes() + self.result_bytes(result)
    }
}

/// A [`Table`] of any type. Its operations go by their index in [`OPERATIONS`].
trait AnyTable {
    fn value_bytes(&self) -> usize;
    /// What the operation gives a result for, and the size of one.
    fn result(&self, operation: usize) -> (Part, usize);
    fn upload(&mut self, device: &Device, offsets: &mut Vec<u64>) -> Result<()>;
    fn unload(&mut self);
    fn run(&self, operation: usize, out: ViewMut<u8>) -> Result<()>;
}

/// The values of one type, and the operations on them.
struct Table<T> {
    value: fn(usize) -> T,
    /// Kept between uploads, as fresh memory takes longer to get than to fill.
    values: Vec<T>,
    uploaded: Option<DeviceJagged<T>>,
    operations: [Operation<T>; OPERATIONS.len()],
}

impl<T: Number> Table<T> {
    fn new(value: fn(usize) -> T) -> Self
    where
        Sum: Reduction<T>,
        Max: Reduction<T>,
        ArgMax: Reduction<T>,
        Mean: Reduction<T>,
        Variance: Reduction<T>,
        Stats: Reduction<T>,
    {
        let operations = [
            Operation::rows::<Sum>(),
            Operation::rows::<Max>(),
            Operation::rows::<ArgMax>(),
            Operation::rows::<Mean>(),
            Operation::rows::<Variance>(),
            Operation::rows::<Stats>(),
            Operation::columns::<Sum>(),
            Operation::columns::<Max>(),
            Operation::columns::<ArgMax>(),
            Operation::columns::<Mean>(),
            Operation::columns::<Variance>(),
            Operation::columns::<Stats>(),
            Operation::scan::<Sum>(),
        ];
        Self { value, values: Vec::new(), uploaded: None, operations }
    }
}

impl<T: Number> AnyTable for Table<T> {
    fn value_bytes(&self) -> usize {
        size_of::<T>()
    }

    fn result(&self, operation: usize) -> (Part, usize) {
        self.operations[operation].result
    }

    fn upload(&mut self, device: &Device, offsets: &mut Vec<u64>) -> Result<()> {
        let (len, mut values) = (offsets[offsets.len() - 1] as usize, std::mem::take(&mut self.values));
        values.truncate(len);
        values.par_extend((values.len()..len).into_par_iter().map(self.value));
        let rows = Jagged::from_parts(values, std::mem::take(offsets))?;
        self.uploaded = Some(device.upload(&rows)?);
        (self.values, *offsets) = rows.into_parts();
        Ok(())
    }

    fn unload(&mut self) {
        self.uploaded = None;
    }

    fn run(&self, operation: usize, out: ViewMut<u8>) -> Result<()> {
        (self.operations[operation].run)(self.uploaded.as_ref().expect("the table is uploaded"), out)
    }
}

struct Operation<T> {
    result: (Part, usize),
    run: fn(&DeviceJagged<T>, ViewMut<u8>) -> Result<()>,
}

impl<T: Number> Operation<T> {
    fn rows<O: Reduction<T> + Default>() -> Self {
        Self {
            result: (Part::Row, size_of::<O::Output>()),
            run: |rows, out| rows.device().reduce_rows_into(rows, O::default(), out.cast()?),
        }
    }

    fn columns<O: Reduction<T> + Default>() -> Self {
        Self {
            result: (Part::Column, size_of::<O::Output>()),
            run: |rows, out| rows.device().reduce_columns_into(rows, O::default(), out.cast()?),
        }
    }

    fn scan<O: Reduction<T> + Default>() -> Self {
        Self {
            result: (Part::Value, size_of::<O::Output>()),
            run: |rows, out| rows.device().scan_rows_into(rows, O::default(), out.cast()?),
        }
    }
}
