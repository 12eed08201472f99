//! The cases that parse a folder of text files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rayon::prelude::*;
use tempfile::TempDir;
use warpline::DeviceKind;
use warpline::io::TableReader;

use super::dense::GIB;
use super::{Bench, Case, Timing, inputs};
use crate::failure::{Failure, Result};

pub const CASES: &[Case] = &[
    ("text/parse", parse),
    ("text/gpu-16-cores", |bench| to_device(bench, 16)),
    ("text/gpu-2-cores", |bench| to_device(bench, 2)),
    ("text/kernel", kernels),
    ("text/command", command),
];

const FILES_PER_GIB: usize = 1000;
const COLUMNS: usize = 50;

/// At least `bytes` of lines of numbers from -1000 to 1000, with six decimals.
fn table(seed: u64, bytes: usize) -> Vec<u8> {
    let (mut text, mut digits) = (Vec::with_capacity(bytes + 16 * COLUMNS), itoa::Buffer::new());
    for index in 0.. {
        if index % COLUMNS == 0 && text.len() >= bytes {
            break;
        }
        let word = inputs::word(seed, index);
        text.extend((word >> 63 == 1).then_some(b'-'));
        text.extend(digits.format(word / 1_000_000 % 1000).bytes());
        text.push(b'.');
        text.extend(digits.format(1_000_000 + word % 1_000_000).bytes().skip(1));
        text.push(if (index + 1) % COLUMNS == 0 { b'\n' } else { b',' });
    }
    text
}

/// A folder of tables.
struct Tables {
    folder: PathBuf,
    bytes: usize,
    _temporary: TempDir,
}

impl Tables {
    fn write(bench: &Bench, gibs: usize) -> Result<Self> {
        let temporary = tempfile::tempdir().map_err(|cause| Failure::at(std::env::temp_dir(), cause))?;
        let (folder, files) = (
            bench.folder.as_deref().unwrap_or(temporary.path()).join("text"),
            bench.size(gibs * FILES_PER_GIB),
        );
        let bytes = write_files(&folder, files, bench.size(gibs * GIB) / files)
            .map_err(|cause| Failure::at(&folder, cause))?;
        Ok(Self { folder, bytes, _temporary: temporary })
    }
}

fn write_files(folder: &Path, files: usize, bytes_each: usize) -> std::io::Result<usize> {
    fs::create_dir(folder)?;
    let write = |file: usize| {
        let text = table(file as u64, bytes_each);
        fs::write(folder.join(format!("{file:04}.csv")), &text).map(|()| text.len())
    };
    (0..files).into_par_iter().map(write).sum()
}

fn parse(bench: &Bench) -> Result<Timing> {
    let tables = Tables::write(bench, 1)?;
    let read = || TableReader::new().read_files::<f64>([&tables.folder]);
    let timing = bench.wall_time(tables.bytes, &mut || read().map(drop))?;
    bench.save_with("result", || Ok(read()?.data().values().to_vec()))?;
    Ok(timing)
}

/// Files to rows on the device, on at most so many `threads`.
fn to_device(bench: &Bench, threads: usize) -> Result<Timing> {
    let (tables, device) = (Tables::write(bench, 1)?, &bench.device);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.min(rayon::current_num_threads()));
    let pool = pool.build().map_err(Failure::error)?;
    let read = || device.read_files::<f64>(&TableReader::new(), [&tables.folder]);
    // With no more cores than threads, the call comes from outside the pool, as a user's does.
    let read = || if threads < rayon::current_num_threads() { pool.install(read) } else { read() };
    let timing = bench.wall_time(tables.bytes, &mut || read().and_then(|_dataset| device.wait()))?;
    bench.save_with("result", || read()?.data().values().download())?;
    Ok(timing)
}

/// Text on the device to rows there. The CPU runs no kernels, and reads its text from the files.
fn kernels(bench: &Bench) -> Result<Timing> {
    if bench.device.kind() == DeviceKind::Cpu {
        return parse(bench);
    }
    let tables = Tables::write(bench, 1)?;
    let dataset = TableReader::new().read_files::<f64>([&tables.folder])?;
    let results = size_of_val(dataset.data().values()) + size_of_val(dataset.data().row_offsets());
    drop(dataset);
    Ok(bench.time(tables.bytes + results, &mut bench.device.text_kernels(tables.folder.into())?)?)
}

/// The whole process, from its start to its end.
fn command(bench: &Bench) -> Result<Timing> {
    let tables = Tables::write(bench, 8)?;
    let mut command = Command::new(std::env::current_exe().map_err(Failure::error)?);
    command
        .args(["jagged", "--per", "file-column", "--device", &bench.device.to_string()])
        .arg(&tables.folder);
    let mut result = Ok(Vec::new());
    let timing = bench.wall_time(tables.bytes, &mut || {
        result = match command.stderr(Stdio::inherit()).output() {
            Ok(output) if output.status.success() => Ok(output.stdout),
            failed => Err(Failure::error(format_args!(
                "the command failed: {:?}",
                failed.map(|output| output.status)
            ))),
        };
        Ok(())
    })?;
    let result = result?;
    bench.save_with("result", || Ok(result))?;
    Ok(timing)
}
