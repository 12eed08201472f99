//! `warpline jagged`: statistics over files of ragged rows.

use std::io;
use std::ops::Range;
use std::path::PathBuf;

use clap::ValueEnum;
use warpline::io::Input;
use warpline::{Device, Jagged, Jagged3, Number, Reduction, Stats, Summary};

use crate::context::{Context, Phase};
use crate::failure::{Failure, Result};
use crate::input::{self, Dtype, TableArgs};
use crate::output::{Cell, Format, Output};
use crate::thresholds;

/// The most rows whose results are in memory at once, if they would outweigh the rows themselves.
const BATCH_ROWS: usize = 1 << 19;

/// The most columns whose results are in memory at once, if they would outweigh the data.
const BATCH_COLUMNS: usize = 1 << 17;

/// About what a column takes while it is reduced: its result, and a state at each level.
const COLUMN_BYTES: usize = 256;

/// The most values that are copied for one batch of several rows.
const BATCH_VALUES: u64 = 1 << 22;

/// Print statistics of ragged rows, from any number of files and folders
#[derive(clap::Args)]
#[command(after_help = "Examples:
  warpline jagged runs/
  warpline jagged runs/ --per file-column --stats mean,std -o means.csv")]
pub struct Args {
    /// Text tables, .npy arrays, packed files and folders of them; - is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// What each line of the results describes
    #[arg(long, value_name = "WHAT", default_value = "row", ignore_case = true)]
    per: Per,
    /// The statistics, separated by commas. var and std are those of the population
    #[arg(long, value_name = "LIST", default_value = "count,sum,mean,min,max")]
    #[arg(value_delimiter = ',', ignore_case = true)]
    stats: Vec<Stat>,
    /// Write to a file: .json, or else CSV
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    table: TableArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Per {
    Row,
    File,
    Column,
    FileColumn,
    All,
}

impl Per {
    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Row => &["file", "row"],
            Self::File => &["file"],
            Self::Column => &["column"],
            Self::FileColumn => &["file", "column"],
            Self::All => &[],
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Stat {
    Count,
    Sum,
    Mean,
    Min,
    Max,
    Argmin,
    Argmax,
    Var,
    Std,
}

impl Stat {
    fn of<T: Value>(self, summary: &Summary<T>) -> Cell<'static> {
        match self {
            Self::Count => summary.count().into(),
            Self::Sum => summary.sum().into(),
            Self::Mean => summary.mean().into(),
            Self::Min => summary.min().into(),
            Self::Max => summary.max().into(),
            Self::Argmin => summary.arg_min().into(),
            Self::Argmax => summary.arg_max().into(),
            Self::Var => summary.variance().into(),
            Self::Std => summary.std_dev().into(),
        }
    }
}

/// A type that can be read, reduced and printed.
trait Value: warpline::io::Number + Number<Sum: Into<Cell<'static>>> + Into<Cell<'static>> {}
impl Value for f32 {}
impl Value for f64 {}

pub fn run(args: &Args, context: &Context) -> Result {
    let output = Output::for_table(args.output.as_deref())?;
    if let Some(path) = args.paths.iter().find(|path| output.replaces(path)) {
        return Err(Failure::usage(format_args!("{}: the output would replace this input", path.display())));
    }
    context.check_device()?;
    let mut inputs = context.time(Phase::Read, || input::list(&args.paths, &output))?;
    match context.time(Phase::Read, || args.table.dtype(&mut inputs, Dtype::F64))? {
        Dtype::F32 => statistics::<f32>(args, context, inputs, &output),
        Dtype::F64 => statistics::<f64>(args, context, inputs, &output),
    }
}

fn statistics<T: Value>(args: &Args, context: &Context, inputs: Vec<Input>, output: &Output) -> Result
where
    Stats: Reduction<T, Output = Summary<T>>,
{
    let (names, data) = context.time(Phase::Read, || args.table.read_files::<T>(inputs))?.into_parts();
    let bytes = size_of_val(data.values()) + size_of_val(data.row_offsets());
    let device = context.device(bytes as u64, thresholds::JAGGED)?;

    // `starts` holds each file's first result, and then the number of results.
    let in_batches =
        args.per == Per::Row && data.rows() > BATCH_ROWS.max(bytes / 4 / size_of::<Summary<T>>());
    let tables = column_tables(&data, args.per);
    let columns: usize = tables.iter().map(|(_, width)| width).sum();
    let (starts, mut batches): (_, Box<dyn Iterator<Item = Result<_>>>) = if in_batches {
        let summarise = |rows| summarise_rows(context, &device, &data, rows);
        (data.group_offsets().to_vec(), Box::new(batches(data.row_offsets()).map(summarise)))
    } else if columns > BATCH_COLUMNS.max(bytes / 4 / COLUMN_BYTES) {
        let mut starts = vec![0];
        for (_, width) in &tables {
            starts.push(starts[starts.len() - 1] + *width as u64);
        }
        let parts = tables.into_iter().flat_map(|(rows, width)| {
            (0..width).step_by(BATCH_COLUMNS).map(move |first| (rows.clone(), first))
        });
        (starts, Box::new(parts.map(|(rows, first)| summarise_columns(context, &device, &data, rows, first))))
    } else {
        let (starts, summaries) = summarise(context, &device, data, args.per)?;
        (starts, Box::new([Ok(summaries)].into_iter()))
    };

    let stats: Vec<_> = args.stats.iter().filter_map(ValueEnum::to_possible_value).collect();
    let columns: Vec<_> =
        args.per.keys().iter().copied().chain(stats.iter().map(|stat| stat.get_name())).collect();
    let mut keys = (0..)
        .zip(starts.windows(2))
        .flat_map(|(file, span)| (0..span[1] - span[0]).map(move |at| (file, at)));
    let mut failure = None;
    let written = context.write_table(output, Format::Csv, &columns, |table| {
        batches.try_for_each(|batch| {
            let batch = batch.map_err(|cause| failure = Some(cause)).map_err(|()| io::ErrorKind::Other)?;
            batch.iter().zip(&mut keys).try_for_each(|(summary, (file, at)): (_, (usize, u64))| {
                let key = |&key| if key == "file" { Cell::Text(&names[file]) } else { Cell::Count(at) };
                table.row(
                    args.per.keys().iter().map(key).chain(args.stats.iter().map(|stat| stat.of(summary))),
                )
            })
        })
    });
    failure.map_or(written, Err)
}

/// All results at once, after where each file's start. Results that belong to no file count as one's.
fn summarise<T: Value>(
    context: &Context,
    device: &Device,
    data: Jagged3<T>,
    per: Per,
) -> Result<(Vec<u64>, Vec<Summary<T>>)>
where
    Stats: Reduction<T, Output = Summary<T>>,
{
    let first_rows = data.group_offsets().to_vec();
    let files = context.time_on(device, Phase::Upload, || device.upload(data))?;
    let summaries = context.time_on(device, Phase::Kernel, || match per {
        Per::Row => device.reduce_rows(&files, Stats),
        Per::File => device.reduce_groups(&files, Stats),
        Per::Column => device.reduce_columns(&files, Stats),
        Per::FileColumn => device.reduce_group_columns(&files, Stats),
        Per::All => {
            let mut summary = device.zeros(1)?;
            device.reduce_into(files.values(), Stats, &mut summary).map(|()| summary)
        }
    })?;
    let starts = match per {
        Per::Row => first_rows,
        Per::File => (0..=files.groups() as u64).collect(),
        Per::FileColumn => files.column_offsets().to_vec(),
        Per::Column | Per::All => vec![0, summaries.len() as u64],
    };
    Ok((starts, context.time(Phase::Download, || summaries.into_host())?))
}

fn summarise_rows<T: Value>(
    context: &Context,
    device: &Device,
    data: &Jagged3<T>,
    rows: Range<usize>,
) -> Result<Vec<Summary<T>>>
where
    Stats: Reduction<T, Output = Summary<T>>,
{
    let offsets = &data.row_offsets()[rows.start..=rows.end];
    let values = &data.values()[offsets[0] as usize..offsets[rows.len()] as usize];
    let rows = context.time_on(device, Phase::Upload, || {
        device
            .upload(Jagged::from_parts(values.to_vec(), offsets.iter().map(|at| at - offsets[0]).collect())?)
    })?;
    let summaries = context.time_on(device, Phase::Kernel, || device.reduce_rows(&rows, Stats))?;
    Ok(context.time(Phase::Download, || summaries.into_host())?)
}

/// The rows and the width of each table whose columns `per` asks for.
fn column_tables<T>(data: &Jagged3<T>, per: Per) -> Vec<(Range<usize>, usize)> {
    let table = |first: u64, end: u64| {
        let rows = first as usize..end as usize;
        let lengths = data.row_offsets()[rows.start..=rows.end].windows(2).map(|ends| ends[1] - ends[0]);
        (rows, lengths.max().unwrap_or(0) as usize)
    };
    match per {
        Per::Column => vec![table(0, data.rows() as u64)],
        Per::FileColumn => data.group_offsets().windows(2).map(|ends| table(ends[0], ends[1])).collect(),
        Per::Row | Per::File | Per::All => Vec::new(),
    }
}

/// One batch of the columns of `rows`, from `first` on. Shorter rows stay, so that positions are right.
fn summarise_columns<T: Value>(
    context: &Context,
    device: &Device,
    data: &Jagged3<T>,
    rows: Range<usize>,
    first: usize,
) -> Result<Vec<Summary<T>>>
where
    Stats: Reduction<T, Output = Summary<T>>,
{
    let mut part = Jagged::new();
    for row in rows.filter_map(|row| data.as_jagged().get(row)) {
        part.push_row(row.iter().skip(first).take(BATCH_COLUMNS).copied());
    }
    let part = context.time_on(device, Phase::Upload, || device.upload(part))?;
    let summaries = context.time_on(device, Phase::Kernel, || device.reduce_columns(&part, Stats))?;
    Ok(context.time(Phase::Download, || summaries.into_host())?)
}

/// Cuts the rows into runs of a bounded size, each of at least one row.
fn batches(offsets: &[u64]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let ends = offsets.get(start + 1..).filter(|ends| !ends.is_empty())?;
        let fitting = ends.partition_point(|&end| end - offsets[start] <= BATCH_VALUES);
        let rows = start..start + fitting.clamp(1, BATCH_ROWS);
        start = rows.end;
        Some(rows)
    })
}
