//! `warpline crossover`: parents in, children out.

mod text;
mod write;

use std::io::Cursor;
use std::path::PathBuf;

use warpline::internal::looks_like_a_table;
use warpline::io::{ElementType, Input, Real, read_npy_bits};
use warpline::{Cuts, Device, Matrix, Pod};

use self::text::Characters;
use crate::context::{Context, Phase};
use crate::failure::{Failure, Result, note};
use crate::flags::Dtype;
use crate::input::{self, TableArgs};
use crate::output::{Cell, MatrixFormat, Output};
use crate::thresholds;

/// Cross rows 0 and 1, 2 and 3, and so on, at one point each. An odd last row is copied
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("cuts").required(true).args(["rate", "points"]))]
#[command(after_help = "Examples:\n  warpline crossover parents.txt --points 2,0,5\n  \
    warpline crossover parents.npy --rate 0.8 --seed 1 -o children.npy")]
pub struct Args {
    /// Text with a chromosome on each line, or a 2D .npy array; - is standard input
    file: PathBuf,
    /// The chance, from 0 to 1, that a pair is crossed at a random point
    #[arg(long, value_name = "R", value_parser = rate, allow_negative_numbers = true)]
    rate: Option<f32>,
    /// Fixes the random draws, alike on every device [default: a new seed, printed on standard error]
    #[arg(long, value_name = "S", conflicts_with = "points")]
    seed: Option<u64>,
    /// Each pair's cut: the number of genes before it
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', allow_negative_numbers = true)]
    points: Option<Vec<u64>>,
    /// What a gene is in text [default: numbers if the lines are rows of numbers, else characters]
    #[arg(long, value_name = "KIND", ignore_case = true)]
    genes: Option<Genes>,
    /// Write to a file: .npy, .csv, .tsv, .json, or else text
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    table: TableArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Genes {
    Characters,
    Numbers,
}

fn rate(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|rate| (0.0..=1.0).contains(rate))
        .ok_or("expected a number from 0 to 1, such as 0.8")
}

pub fn run(args: &Args, context: &Context) -> Result {
    let output = Output::new(args.output.as_deref())?;
    let format = MatrixFormat::new(context.format(), &output)?;
    if format == MatrixFormat::HeatMap {
        return Err(Failure::usage("children are written as .npy or as text, not as .png"));
    }
    context.check_device()?;
    let job = Crossing { args, context, output, format };
    let mut input = input::open(&args.file);
    match context.time(Phase::Read, || input.element_type())? {
        None => job.text(input),
        Some(_) if args.genes == Some(Genes::Characters) || args.table.describes_cells() => {
            Err(Failure::usage(
                "--genes characters and the flags that describe a table's cells do not apply to an array",
            ))
        }
        Some(element) => match element.size() {
            1 => job.array::<u8>(input, element),
            2 => job.array::<u16>(input, element),
            4 => job.array::<u32>(input, element),
            _ => job.array::<u64>(input, element),
        },
    }
}

struct Crossing<'a> {
    args: &'a Args,
    context: &'a Context,
    output: Output,
    format: MatrixFormat,
}

impl Crossing<'_> {
    fn array<T: Pod + Into<u64>>(&self, input: Input, element: ElementType) -> Result {
        let children = self.cross(self.context.time(Phase::Read, || read_npy_bits::<T>(input))?)?;
        self.write(|out| write::array(out, self.format, &children, element))
    }

    fn text(&self, input: Input) -> Result {
        let (context, name) = (self.context, &self.args.file);
        let text = context.time(Phase::Read, || input.read_to_string())?;
        let (genes, table) = (self.args.genes, &self.args.table);
        if genes.map_or_else(
            || table.describes_cells() || looks_like_a_table(&text),
            |genes| genes == Genes::Numbers,
        ) {
            if genes.is_none() {
                text::check_exact(name, &text, table.separator())?;
            }
            let input = Input::stream(name, Cursor::new(text));
            return match self.args.table.dtype(&mut [], Dtype::F64)? {
                Dtype::F32 => self.numbers::<f32>(input),
                Dtype::F64 => self.numbers::<f64>(input),
            };
        }
        if table.describes_cells() {
            return Err(Failure::usage(
                "the flags that describe a table's cells, such as --dtype, do not apply to --genes characters",
            ));
        }
        if genes.is_none() {
            text::check_no_words(name, &text, table.lines_to_skip())?;
        }
        match context.time(Phase::Read, || text::characters(name, text, table.lines_to_skip()))? {
            Characters::Ascii(parents) => self.characters(parents),
            Characters::Unicode(parents) => self.characters(parents),
        }
    }

    fn characters<T: Pod + Into<u32>>(&self, parents: Matrix<T>) -> Result {
        let children = self.cross(parents)?;
        self.write(|out| write::characters(out, self.format, &children))
    }

    fn numbers<T: Real + Into<Cell<'static>>>(&self, input: Input) -> Result {
        let children =
            self.cross(self.context.time(Phase::Read, || self.args.table.read_matrix::<T>(input))?)?;
        self.write(|out| self.format.write(out, &children))
    }

    fn cross<T: Pod>(&self, parents: Matrix<T>) -> Result<Matrix<T>> {
        let Self { args, context, .. } = *self;
        if let Some(points) = &args.points {
            check_points(points, parents.rows(), parents.columns())
                .map_err(|cause| Failure::at(&args.file, cause))?;
        }
        if parents.rows() == 0 {
            note(format_args!("{}: the file holds no chromosomes", args.file.display()));
        }
        let both_generations = |gpu: &Device| {
            let points = args.points.as_deref().map_or(0, size_of_val);
            Ok(2 * gpu.matrix_bytes::<T>(parents.rows(), parents.columns())? + points)
        };
        let device = context.device(
            size_of_val(parents.values()) as u64,
            thresholds::crossover(),
            &both_generations,
        )?;
        let (parents, points) = context.time_on(&device, Phase::Upload, || {
            Ok((device.upload(parents)?, device.upload(args.points.as_deref().unwrap_or_default())?))
        })?;
        let cuts = args
            .rate
            .map_or(Cuts::at(&points), |rate| Cuts::random(rate, args.seed.unwrap_or_else(new_seed)));
        let children = context.time_on(&device, Phase::Kernel, || device.crossover(&parents, cuts))?;
        drop(parents);
        Ok(context.time(Phase::Download, || children.into_host())?)
    }

    fn write(&self, content: impl FnOnce(&mut dyn std::io::Write) -> std::io::Result<()>) -> Result {
        self.context.time(Phase::Write, || self.output.write(content))
    }
}

fn new_seed() -> u64 {
    let seed = fastrand::u32(..);
    note(format_args!("--seed {seed} repeats this run"));
    seed.into()
}

fn check_points(points: &[u64], rows: usize, genes: usize) -> Result<(), String> {
    let (found, pairs) = (points.len(), rows / 2);
    if found != pairs {
        return Err(format!(
            "found {found} in --points, expected {pairs}: a cut for each pair of the {rows} chromosomes"
        ));
    }
    match points.iter().enumerate().find(|&(_, &cut)| cut > genes as u64) {
        Some((pair, cut)) => Err(format!(
            "found the cut {cut} for pair {pair}, expected 0 to {genes}, the chromosomes' length"
        )),
        None => Ok(()),
    }
}
