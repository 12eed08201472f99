//! `warpline jagged`: statistics over files of ragged rows.

mod chunks;
mod figures;
mod merge;
mod summarise;

use std::path::PathBuf;

use clap::ValueEnum;
use warpline::io::Input;
use warpline::{Jagged3, Reduction, Stats, Summary};

use self::chunks::Axis;
use self::figures::{Stat, Value};
use self::summarise::summarise;
use crate::context::{Context, Phase};
use crate::failure::Result;
use crate::flags::{self, Dtype};
use crate::input::{self, TableArgs};
use crate::output::{Cell, Format, Output};
use crate::thresholds;

/// Print statistics of ragged rows, from any number of files and folders
#[derive(clap::Args)]
#[command(after_help = "Examples:
  warpline jagged runs/
  warpline jagged runs/ --per file-column --stats mean,std -o means.csv
  warpline jagged runs/ --per column --memory-limit 512M")]
pub struct Args {
    /// Text tables, .npy arrays, packed files and folders of them; - is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// What each line of the results describes
    #[arg(long, value_name = "WHAT", default_value = "row", ignore_case = true)]
    per: Per,
    /// The statistics, with commas between them. var and std are those of the population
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
    #[value(alias = "file_column")]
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

    /// Cuts the files' values anew, so that each result is that of a row or of a group's column. Also gives
    /// the number of results for each file. Results that belong to no file count as one's.
    fn arrange<T>(self, files: Jagged3<T>) -> Result<(Jagged3<T>, Axis, Vec<u64>)> {
        let lengths = |offsets: &[u64]| offsets.array_windows().map(|[start, end]| end - start).collect();
        let (values, rows, files) = files.into_parts();
        let (rows, counts): (Vec<u64>, Option<Vec<u64>>) = match self {
            Self::Row => (rows, Some(lengths(&files))),
            Self::File => {
                (files.iter().map(|&row| rows[row as usize]).collect(), Some(vec![1; files.len() - 1]))
            }
            Self::All => (vec![0, values.len() as u64], Some(vec![1])),
            Self::Column | Self::FileColumn => (rows, None),
        };
        let groups = if self == Self::FileColumn { files } else { vec![0, rows.len() as u64 - 1] };
        let data = Jagged3::from_parts(values, rows, groups)?;
        Ok(match counts {
            Some(counts) => (data, Axis::Rows, counts),
            None => {
                let widths = data.iter_groups().map(|rows| rows.map(<[T]>::len).max().unwrap_or(0) as u64);
                let widths = widths.collect();
                (data, Axis::Columns, widths)
            }
        })
    }
}

/// Whether the first bytes of a file are those of this command's results, in any format.
fn starts_like_results(start: &[u8]) -> bool {
    let is_title = |word: &str| {
        Stat::from_str(word, false).is_ok()
            || Per::value_variants().iter().any(|per| per.keys().contains(&word))
    };
    let text = String::from_utf8_lossy(start);
    let header = text.strip_prefix("[\n{\"").map_or(text.lines().next(), |json| json.split('"').next());
    let mut words = header.unwrap_or_default().split([',', ' ']).filter(|word| !word.is_empty()).peekable();
    text == "[]\n" || (words.peek().is_some() && words.all(is_title))
}

pub fn run(args: &Args, context: &Context) -> Result {
    let stats = flags::distinct_names("--stats", &args.stats)?;
    let titles: Vec<_> = args.per.keys().iter().copied().chain(stats.iter().map(String::as_str)).collect();
    let output = Output::for_table(args.output.as_deref())?;
    let mut inputs = context.time(Phase::Read, || input::list(&args.paths, &output, starts_like_results))?;
    context.check_device()?;
    match context.time(Phase::Read, || args.table.dtype(&mut inputs, Dtype::F64))? {
        Dtype::F32 => statistics::<f32>(args, context, inputs, &output, &titles),
        Dtype::F64 => statistics::<f64>(args, context, inputs, &output, &titles),
    }
}

fn statistics<T: Value>(
    args: &Args,
    context: &Context,
    inputs: Vec<Input>,
    output: &Output,
    titles: &[&str],
) -> Result
where
    Stats: Reduction<T, Output = Summary<T>>,
{
    let (names, files) = context.time(Phase::Read, || args.table.read_files::<T>(inputs))?.into_parts();
    let (data, axis, counts) = context.time(Phase::Read, || args.per.arrange(files))?;
    let device = context.device_for_chunks(chunks::bytes(&data) as u64, thresholds::jagged())?;
    let mut keys = counts.iter().enumerate().flat_map(|(file, &count)| (0..count).map(move |at| (file, at)));
    context.write_table(output, Format::Csv, titles, |table| {
        summarise(context, &device, data, axis, counts.iter().sum(), |figures| {
            let (file, at) = keys.next().expect("every result has been counted");
            let key = |&key| if key == "file" { Cell::Text(&names[file]) } else { Cell::Count(at) };
            table.row(args.per.keys().iter().map(key).chain(args.stats.iter().map(|stat| stat.of(figures))))
        })
    })
}
