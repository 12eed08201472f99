//! `warpline jagged`: statistics over files of ragged rows.

mod earlier;
mod headers;
mod parts;
mod stat;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::ValueEnum;
use warpline::internal::{Found, Request};
use warpline::io::{Input, Real};
use warpline::{Device, Ignore, Number, PartialStats, PartialSummary, Per, Reduction, StreamTimes};

use self::headers::Files;
use self::parts::Parts;
use self::stat::{Stat, StatParser};
use crate::context::{Context, Phase};
use crate::failure::{Failure, Result};
use crate::flags::{self, Dtype};
use crate::input::TableArgs;
use crate::listing::{self, Paths};
use crate::notes::Notes;
use crate::output::{Cell, Format, Output};
use crate::progress::Progress;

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
    let (device, mut inputs) = context
        .device_for_files(!args.table.expects_missing_values(), &|| args.paths.list(&output, &is_output))?;
    listing::stop_before_output(&mut inputs, &output)?;
    match context.time(Phase::Read, || args.table.dtype(&mut inputs, Dtype::F64))? {
        Dtype::F32 => statistics::<f32>(args, context, &device, inputs, &output, &titles),
        Dtype::F64 => statistics::<f64>(args, context, &device, inputs, &output, &titles),
    }
}

fn statistics<T>(
    args: &Args,
    context: &Context,
    device: &Device,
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
    let progress = Arc::new(Progress::new("reading"));
    let reader = args.table.reader(Arc::clone(&progress)).keep_gaps(keep_gaps);
    let fractions = Vec::from_iter(args.stats.iter().filter_map(Stat::fraction));
    let request = Request { per: args.per.in_library(), ignore: Ignore::Nothing, fractions: &fractions };
    let (mut notes, mut files, mut times) = (Notes::default(), Files::default(), StreamTimes::default());
    let (mut parts, shares_terminal) = (Parts::new(), !output.is_file() && io::stdout().is_terminal());
    let mut doubt = None;
    let result = context.write_table(output, Format::Csv, titles, |table| {
        let written = device.for_each_in_files::<T, _>(&reader, inputs, request, &mut times, &mut |found| {
            match found {
                Found::File(name, header) => {
                    notes.add_file(name);
                    match args.per {
                        PerFlag::All => {}
                        PerFlag::Column => files.push_if_new(name, header),
                        PerFlag::FileColumn => files.push(name, header),
                        PerFlag::Row | PerFlag::File => files.push(name, &[]),
                    }
                }
                Found::Notes(more, unsettled) => {
                    notes.add(more);
                    doubt = unsettled.cloned();
                }
                Found::End(_) => {
                    progress.finish();
                    notes.print();
                    if args.per == PerFlag::Column {
                        files.settle_common_header().map_err(|failure| Stop(failure.into()))?;
                    }
                }
                Found::Part(file, at, summary, quantiles) => {
                    if parts.push(file, at, summary.finish(), quantiles) {
                        if shares_terminal {
                            progress.finish();
                        }
                        parts.write(args, &mut files, table).map_err(Stop)?;
                    }
                }
            }
            Ok(())
        });
        context.add_stream_times(&times, Duration::ZERO);
        written.map_err(|Stop(error)| error)?;
        parts.write(args, &mut files, table)
    });
    if matches!(result, Err(Failure::ClosedPipe)) {
        progress.finish();
        // The rows that were shown rest on a guess.
        doubt.map_or(Ok(()), |doubt| Err(Failure::error(doubt)))?;
        notes.print();
    }
    result
}

/// Why the table ends early: the input is bad, a write failed, or the device did.
struct Stop(io::Error);

impl From<warpline::Error> for Stop {
    fn from(error: warpline::Error) -> Self {
        Self(Failure::from(error).into())
    }
}
