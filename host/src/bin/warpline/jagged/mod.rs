//! `warpline jagged`: statistics over files of ragged rows.

mod earlier;
mod stat;

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use clap::ValueEnum;
use warpline::io::{Input, Real};
use warpline::{Ignore, Number, PartialStats, PartialSummary, Per, Quantiles, Reduction, StreamTimes};

use self::stat::{Stat, StatParser};
use crate::context::{Context, Phase};
use crate::failure::{Failure, Result};
use crate::flags::{self, Dtype};
use crate::input::TableArgs;
use crate::listing::Paths;
use crate::output::{Cell, Format, Output};
use crate::thresholds;

const USUAL_STATS: &str = "count,sum,mean,min,max";

/// Print statistics of ragged rows, from any number of files and folders
#[derive(clap::Args)]
#[command(after_help = "Examples:
  warpline jagged runs/
  warpline jagged runs/ --per file-column --stats mean,median,p90 -o means.csv
  warpline jagged runs/ --per column --memory-limit 512M")]
pub struct Args {
    #[command(flatten)]
    paths: Paths,
    /// What each line of the results describes
    #[arg(long, value_name = "WHAT", default_value = "row", ignore_case = true)]
    per: PerFlag,
    /// The statistics, with commas between them. pN is any percentile from p0 to p100
    #[arg(long, value_name = "LIST", default_value = USUAL_STATS)]
    #[arg(value_delimiter = ',', ignore_case = true, value_parser = StatParser)]
    stats: Vec<Stat>,
    /// For var and std, divide by the count less N: 0 for a population, 1 for a sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    ddof: u64,
    /// Write to a file: .json, or else CSV
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    table: TableArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum PerFlag {
    Row,
    File,
    Column,
    #[value(alias = "file_column")]
    FileColumn,
    All,
}

impl PerFlag {
    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Row => &["file", "row"],
            Self::File => &["file"],
            Self::Column => &["column"],
            Self::FileColumn => &["file", "column"],
            Self::All => &[],
        }
    }

    /// The library's name for it, in which a file is a group.
    fn in_library(self) -> Per {
        match self {
            Self::Row => Per::Row,
            Self::File => Per::Group,
            Self::Column => Per::Column,
            Self::FileColumn => Per::GroupColumn,
            Self::All => Per::All,
        }
    }
}

pub fn run(args: &Args, context: &Context) -> Result {
    let stats = flags::distinct("--stats", args.stats.iter().map(Stat::title))?;
    let titles: Vec<_> = args.per.keys().iter().copied().chain(stats.iter().map(String::as_str)).collect();
    let output = Output::for_table(args.output.as_deref())?;
    let is_output = |start: &[u8]| earlier::starts_like_results(start, &titles, args.table.header);
    let mut inputs = context.time(Phase::Read, || args.paths.list(&output, &is_output))?;
    context.check_device()?;
    match context.time(Phase::Read, || args.table.dtype(&mut inputs, Dtype::F64))? {
        Dtype::F32 => statistics::<f32>(args, context, inputs, &output, &titles),
        Dtype::F64 => statistics::<f64>(args, context, inputs, &output, &titles),
    }
}

fn statistics<T>(
    args: &Args,
    context: &Context,
    inputs: Vec<Input>,
    output: &Output,
    titles: &[&str],
) -> Result
where
    T: Real + Number<Sum = T> + Into<Cell<'static>>,
    PartialStats: Reduction<T, Output = PartialSummary<T>>,
{
    // Closing a gap would move the values after it into other columns.
    let keep_gaps = matches!(args.per, PerFlag::Column | PerFlag::FileColumn);
    let (per, ignore) = (args.per.in_library(), if keep_gaps { Ignore::Gaps } else { Ignore::Nothing });
    let dataset = context.time(Phase::Read, || args.table.read_files::<T>(inputs, keep_gaps))?;
    let (names, files) = (dataset.names(), dataset.data());
    let headers: Vec<_> = (0..names.len()).map(|file| dataset.header(file)).collect();
    let common = if args.per == PerFlag::Column { Some(common_header(names, &headers)?) } else { None };
    let bytes = size_of_val(files.values()) + size_of_val(files.row_offsets());
    let device = context.device_for_chunks(bytes as u64, thresholds::jagged())?;
    let (fractions, mut times) =
        (Vec::from_iter(args.stats.iter().filter_map(Stat::fraction)), StreamTimes::default());
    let quantiles = match fractions.is_empty() {
        true => Vec::new(),
        false => device
            .host_quantiles_timed(files, per, Quantiles::new(&fractions).ignoring(ignore), &mut times)?
            .into_values(),
    };
    context.write_table(output, Format::Csv, titles, |table| {
        let mut quantiles = quantiles.iter().copied();
        let name_of = |file: usize, at| {
            common.unwrap_or_else(|| headers[file]).get(at).filter(|name: &&String| !name.is_empty())
        };
        let written = device.for_each_summary_timed(files, per, ignore, &mut times, |file, at, summary| {
            let key = |&key| match key {
                "file" => Cell::Text(&names[file]),
                "column" if let Some(name) = name_of(file, at) => Cell::Text(name),
                _ => Cell::Count(at as u64),
            };
            let stats = args.stats.iter().map(|stat| stat.of(&summary, args.ddof, &mut quantiles));
            table.row(args.per.keys().iter().map(key).chain(stats)).map_err(Stop)
        });
        context.add_stream_times(&times, Duration::ZERO);
        written.map_err(|Stop(error)| error)
    })
}

/// The longest header. Fails if two files call a column differently, as their values would be mixed.
fn common_header<'a>(files: &[String], headers: &[&'a [String]]) -> Result<&'a [String]> {
    let Some(longest) = (0..headers.len()).rev().max_by_key(|&file| headers[file].len()) else {
        return Ok(&[]);
    };
    for (file, header) in files.iter().zip(headers) {
        let differ =
            |(_, (a, b)): &(usize, (&String, &String))| a != b && a.to_lowercase() != b.to_lowercase();
        if let Some((column, (found, expected))) =
            header.iter().zip(headers[longest]).enumerate().find(differ)
        {
            let cause = format_args!(
                "found `{found:.40}` as the name of column {column}, expected `{expected:.40}` as in {}; match the \
                 columns by name with --use-columns, or give --per file-column",
                files[longest]
            );
            return Err(Failure::at(file, cause));
        }
    }
    Ok(headers[longest])
}

/// Why the table ends early: a write failed, or the device did.
struct Stop(io::Error);

impl From<warpline::Error> for Stop {
    fn from(error: warpline::Error) -> Self {
        Self(Failure::from(error).into())
    }
}
