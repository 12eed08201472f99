//! `warpline pack`: parses once into a file that loads without parsing.

use std::path::PathBuf;

use warpline::io::{Input, Real, write_packed};

use crate::context::{Context, Phase};
use crate::failure::{Failure, Result};
use crate::flags::Dtype;
use crate::input::TableArgs;
use crate::listing::Paths;
use crate::output::Output;

/// Parse files and folders once, into a .npz that `jagged` and numpy.load read
#[derive(clap::Args)]
#[command(after_help = "Example:\n  warpline pack runs/ -o runs.npz")]
pub struct Args {
    #[command(flatten)]
    paths: Paths,
    /// The packed file to write
    #[arg(short, long, value_name = "OUT.npz")]
    output: PathBuf,
    #[command(flatten)]
    table: TableArgs,
}

pub fn run(args: &Args, context: &Context) -> Result {
    let output = Output::new(Some(&args.output))?;
    // `pack -o *.txt` would otherwise replace the first of the files.
    if output.is_file() && !output.has_extension("npz") {
        return Err(Failure::usage(format_args!(
            "{}: a packed file's name ends in .npz",
            args.output.display()
        )));
    }
    let mut inputs = args.paths.list(&output, &starts_like_a_packed_file)?;
    match args.table.dtype(&mut inputs, Dtype::F64)? {
        Dtype::F32 => pack::<f32>(args, context, inputs, &output),
        Dtype::F64 => pack::<f64>(args, context, inputs, &output),
    }
}

/// Whether these are the first bytes of a zip archive whose first member is the one that `pack` writes first.
fn starts_like_a_packed_file(start: &[u8]) -> bool {
    const NAME_OFFSET: usize = 30;
    start.starts_with(b"PK\x03\x04")
        && start.get(NAME_OFFSET..).is_some_and(|name| name.starts_with(b"version.npy"))
}

fn pack<T: Real>(args: &Args, context: &Context, inputs: Vec<Input>, output: &Output) -> Result {
    let dataset = context.time(Phase::Read, || args.table.read_files::<T>(inputs, true))?;
    context.time(Phase::Write, || output.write_seekable(|out| write_packed(out, &dataset)))
}
