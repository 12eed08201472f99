//! `warpline pack`: parses once into a file that loads without parsing.

use std::path::PathBuf;
use std::sync::Arc;

use warpline::DeviceKind;
use warpline::io::{Chunk, Dataset, Input, PackedWriter, Real, Whole};

use crate::context::{Context, Phase};
use crate::failure::{Failure, Result};
use crate::flags::Dtype;
use crate::input::TableArgs;
use crate::listing::Paths;
use crate::notes::Notes;
use crate::output::Output;
use crate::progress::Progress;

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
    let progress = Arc::new(Progress::new("reading"));
    let reader = args.table.reader(Arc::clone(&progress)).keep_gaps(true).keep_whole(Whole::Nothing);
    // The result's own folder must have room for it, and the system's may be small or lie in memory.
    let (mut writer, mut notes) =
        (output.folder().map_or_else(PackedWriter::new, PackedWriter::new_in), Notes::default());
    let mut files = 0;
    let mut push = |chunk: &Chunk<Dataset<T>>| {
        let names = chunk.dataset().names();
        names[files - chunk.first_file()..].iter().for_each(|name| notes.add_file(name));
        files = chunk.first_file() + names.len();
        notes.add(chunk.dataset().notes());
        context.time(Phase::Write, || writer.push(chunk)).map_err(|cause| output.failure(cause))
    };
    context.time(Phase::Read, || {
        match context.named_device().filter(|device| device.kind() != DeviceKind::Cpu) {
            Some(device) => {
                device.read_chunks(&reader, inputs)?.try_for_each(|chunk| push(&chunk?.into_host()?))
            }
            None => {
                let mut chunks = reader.chunks(inputs)?;
                while let Some(chunk) = chunks.next().transpose()? {
                    push(&chunk)?;
                    chunks.reuse(chunk);
                }
                Ok(())
            }
        }
    })?;
    progress.finish();
    notes.print();
    context.time(Phase::Write, || output.write_seekable(|out| writer.finish(out)))
}
