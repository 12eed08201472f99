//! The case that parses a folder of text files.

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use warpline::io::TableReader;

use super::dense::GIB;
use super::{Bench, Case, Timing, inputs};
use crate::failure::{Failure, Result};

pub const CASES: &[Case] = &[("text/parse", parse)];

const FILES: usize = 1000;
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

fn parse(bench: &Bench) -> Result<Timing> {
    let temporary = tempfile::tempdir().map_err(|cause| Failure::at(std::env::temp_dir(), cause))?;
    let folder = bench.folder.as_deref().unwrap_or(temporary.path()).join("text");
    let bytes = write_files(&folder, bench.size(GIB) / FILES).map_err(|cause| Failure::at(&folder, cause))?;
    let read = || TableReader::new().read_files::<f64>([&folder]);
    let timing = bench.wall_time(bytes, &mut || read().map(drop))?;
    bench.save_with("result", || Ok(read()?.data().values().to_vec()))?;
    Ok(timing)
}

fn write_files(folder: &Path, bytes_each: usize) -> std::io::Result<usize> {
    fs::create_dir(folder)?;
    let write = |file: usize| {
        let text = table(file as u64, bytes_each);
        fs::write(folder.join(format!("{file:04}.csv")), &text).map(|()| text.len())
    };
    (0..FILES).into_par_iter().map(write).sum()
}
