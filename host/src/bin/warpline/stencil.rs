//! `warpline stencil`: a matrix in, its stencil out.

use std::path::PathBuf;

use warpline::Device;
use warpline::io::{Input, Real};

use crate::context::{Context, Phase};
use crate::failure::{Failure, Result, note};
use crate::flags::Dtype;
use crate::input::{self, TableArgs};
use crate::output::{Cell, MatrixFormat, Output};
use crate::thresholds;

/// Compute the stencil of a square matrix: each cell plus its mirror image and its two diagonal cells
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  warpline stencil matrix.txt\n  warpline stencil matrix.npy -o heat.png")]
pub struct Args {
    /// A text table or a .npy array; - is standard input
    file: PathBuf,
    /// Write to a file: .npy, .csv, .tsv, .json, a .png heat map, or else text
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    table: TableArgs,
}

pub fn run(args: &Args, context: &Context) -> Result {
    let output = Output::new(args.output.as_deref())?;
    let format = MatrixFormat::new(context.format(), &output)?;
    context.check_device()?;
    let mut input = input::open(&args.file);
    match context.time(Phase::Read, || args.table.dtype(std::slice::from_mut(&mut input), Dtype::F32))? {
        Dtype::F32 => stencil::<f32>(args, context, input, &output, format),
        Dtype::F64 => stencil::<f64>(args, context, input, &output, format),
    }
}

fn stencil<T>(args: &Args, context: &Context, input: Input, output: &Output, format: MatrixFormat) -> Result
where
    T: Real + Into<Cell<'static>>,
{
    let matrix = context.time(Phase::Read, || args.table.read_matrix::<T>(input))?;
    let (rows, columns) = (matrix.rows(), matrix.columns());
    if rows != columns {
        let cause =
            format_args!("found a matrix of {rows} x {columns} (rows x columns), expected a square one");
        return Err(Failure::at(&args.file, cause));
    }
    if rows == 0 {
        note(format_args!("{}: the file holds no numbers", args.file.display()));
    }
    let memory = |gpu: &Device| Ok(gpu.matrix_bytes::<T>(rows, rows)? + gpu.stencil_scratch_bytes::<T>(rows));
    let device = context.device(size_of_val(matrix.values()) as u64, thresholds::stencil(), &memory)?;
    let mut matrix = context.time_on(&device, Phase::Upload, || device.upload(matrix))?;
    context.time_on(&device, Phase::Kernel, || device.stencil_in_place(&mut matrix))?;
    let matrix = context.time(Phase::Download, || matrix.into_host())?;
    context.time(Phase::Write, || output.write(|out| format.write(out, &matrix)))
}
