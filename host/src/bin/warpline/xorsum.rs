//! `warpline xorsum`: the XOR/sum tree of files of any size.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tempfile::SpooledTempFile;
use warpline::internal::WholeFile;
use warpline::{Device, StreamTimes};

use crate::context::{Context, Phase};
use crate::failure::{Failure, Result};
use crate::output::{Cell, Format, Output, Table};
use crate::progress::Progress;
use crate::thresholds;

/// A level that outgrows this many bytes moves to a temporary file.
const LEVEL_IN_MEMORY: usize = 4 << 20;

/// XOR neighbouring bytes, then add the results pairwise, modulo 256, until one byte is left
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  warpline xorsum disk.img\n  printf abcde | warpline xorsum --levels")]
pub struct Args {
    /// The files to read; - is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    /// Print every level, a line each, from the XOR level to the root
    #[arg(long)]
    levels: bool,
}

pub fn run(args: &Args, context: &Context) -> Result {
    let bytes = args.files.iter().filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum();
    let device = context.device_for_chunks(bytes, thresholds::XORSUM)?;
    let format = context.format().unwrap_or(Format::Text);
    let mut failed = false;
    let mut report = |failure: Failure| {
        failure.report();
        failed = true;
    };
    let write = |out: &mut dyn Write| {
        if args.levels {
            let trees = args.files.iter().map(|path| Ok((path.as_path(), levels(context, &device, path)?)));
            let trees = trees.filter_map(|tree| tree.map_err(&mut report).ok());
            write_levels(out, format, args.files.len() > 1, trees)
        } else {
            let root =
                |path| read(context, path, |reader, times| Ok(device.xor_sum_reader_timed(reader, times)?));
            let roots = args.files.iter().map(|path| Ok((path.as_path(), root(path)?)));
            write_roots(out, format, roots.filter_map(|root| root.map_err(&mut report).ok()))
        }
    };
    match context.time(Phase::Write, || Output::stdout().write(write)) {
        Ok(()) | Err(Failure::ClosedPipe) if failed => Err(Failure::Reported),
        written => written,
    }
}

/// The library reads while it uploads. This tells the time of one from that of the other.
struct Reader {
    source: Box<dyn Read>,
    progress: Progress,
    size: Option<u64>,
    done: u64,
    time: Duration,
    fault: Option<String>,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = Instant::now();
        let count = self.source.read(buffer);
        self.time += start.elapsed();
        self.fault = count.as_ref().err().map(ToString::to_string);
        self.done += *count.as_ref().unwrap_or(&0) as u64;
        self.progress.set(self.done, self.size);
        count
    }
}

/// Runs `work` on a file's bytes. Any failure names the file.
fn read<T>(
    context: &Context,
    path: &Path,
    work: impl FnOnce(&mut Reader, &mut StreamTimes) -> Result<T>,
) -> Result<T> {
    let (source, size): (Box<dyn Read>, _) = if path == "-" {
        (Box::new(io::stdin().lock()), None)
    } else {
        let file = File::open(path).map_err(|cause| Failure::at(path, cause))?;
        let size = file.metadata().map(|file| file.len()).ok().filter(|&size| size > 0);
        (Box::new(WholeFile::new(file).map_err(|cause| Failure::at(path, cause))?), size)
    };
    let progress = Progress::new(path.display());
    let mut reader = Reader { source, progress, size, done: 0, time: Duration::ZERO, fault: None };
    let mut times = StreamTimes::default();
    let result = work(&mut reader, &mut times);
    context.add_stream_times(&times, reader.time);
    result.map_err(|failure| match (reader.fault, failure) {
        (Some(cause), _) | (None, Failure::Error(cause)) => Failure::at(path, cause),
        (None, failure) => failure,
    })
}

/// A file's levels, which all grow while it is read but are printed one after another.
fn levels(context: &Context, device: &Device, path: &Path) -> Result<Vec<SpooledTempFile>> {
    let mut levels = Vec::new();
    read(context, path, |reader, times| {
        device.xor_sum_levels_reader_timed(reader, times, |level, bytes| {
            levels.resize_with(levels.len().max(level + 1), || SpooledTempFile::new(LEVEL_IN_MEMORY));
            let kept = context.time(Phase::Write, || levels[level].write_all(bytes));
            kept.map_err(|cause| Failure::in_temporary_folder("the levels", cause))
        })
    })?;
    Ok(levels)
}

fn write_roots<'a>(
    out: &mut dyn Write,
    format: Format,
    mut roots: impl Iterator<Item = (&'a Path, u8)>,
) -> io::Result<()> {
    if format != Format::Text {
        return Table::write(out, format, &["file", "sum"], |table| {
            roots.try_for_each(|(path, root)| table.row([Cell::Text(&path.to_string_lossy()), root.into()]))
        });
    }
    roots.try_for_each(|(path, root)| {
        write!(out, "{root}  ")?;
        write_name(out, path)?;
        writeln!(out)?;
        out.flush()
    })
}

fn write_name(out: &mut dyn Write, path: &Path) -> io::Result<()> {
    match path.to_string_lossy() {
        name if name.contains(char::is_control) => write!(out, "{}", name.escape_debug()),
        _ => out.write_all(path.as_os_str().as_encoded_bytes()),
    }
}

/// In text, the levels of `several` files stand under their names, as `head` sets them.
fn write_levels<'a>(
    out: &mut dyn Write,
    format: Format,
    several: bool,
    trees: impl Iterator<Item = (&'a Path, Vec<SpooledTempFile>)>,
) -> io::Result<()> {
    let (start, between, after_level, after_file, end) = match format {
        Format::Text => ("", b' ', "\n", "", ""),
        Format::Csv => ("file,level,bytes\n", b' ', "\n", "", ""),
        Format::Json => ("[", b',', "]", "]}", "\n]\n"),
    };
    out.write_all(start.as_bytes())?;
    for (index, (path, levels)) in trees.enumerate() {
        let mut name = Vec::new();
        Cell::Text(&path.to_string_lossy()).push(format, &mut name);
        let name = String::from_utf8_lossy(&name);
        match format {
            Format::Json => {
                write!(out, "{}\n{{\"file\":{name},\"levels\":[", if index > 0 { "," } else { "" })?
            }
            Format::Text if several => {
                out.write_all(if index > 0 { b"\n==> " } else { b"==> " })?;
                write_name(out, path)?;
                out.write_all(b" <==\n")?;
            }
            Format::Text | Format::Csv => {}
        }
        for (height, level) in levels.into_iter().enumerate() {
            match format {
                Format::Json => out.write_all(if height > 0 { b",[" } else { b"[" })?,
                Format::Csv => write!(out, "{name},{height},")?,
                Format::Text => {}
            }
            write_bytes(out, level, between)?;
            out.write_all(after_level.as_bytes())?;
        }
        out.write_all(after_file.as_bytes())?;
        out.flush()?;
    }
    out.write_all(end.as_bytes())
}

/// Writes each byte of a level in decimal.
fn write_bytes(out: &mut dyn Write, mut level: SpooledTempFile, between: u8) -> io::Result<()> {
    // Each spelling starts with `between` and is padded to four bytes, so that it takes one store.
    let spellings: [([u8; 4], usize); 256] = std::array::from_fn(|byte| {
        let (mut spelling, mut digits) = ([between; 4], itoa::Buffer::new());
        let digits = digits.format(byte).as_bytes();
        spelling[1..=digits.len()].copy_from_slice(digits);
        (spelling, 1 + digits.len())
    });
    level.rewind()?;
    let mut level = BufReader::with_capacity(64 << 10, level);
    let (mut text, mut skip) = (Vec::new(), 1);
    while let bytes @ [_, ..] = level.fill_buf()? {
        text.resize(4 * bytes.len(), 0);
        let mut end = 0;
        for &byte in bytes {
            let (spelling, length) = spellings[usize::from(byte)];
            text[end..end + 4].copy_from_slice(&spelling);
            end += length;
        }
        out.write_all(&text[std::mem::take(&mut skip)..end])?;
        let count = bytes.len();
        level.consume(count);
    }
    Ok(())
}
