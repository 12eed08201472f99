//! Reading files in chunks and onto a device, which parses their text.

mod agreement;
mod chunks;
mod edges;
mod numbers;
mod samples;
mod summaries;

use std::io::Cursor;

use warpline::Device;
use warpline::io::{Dataset, Input, Real, TableReader};

use crate::harness::{Trial, assert_same};

pub fn tests() -> Vec<Trial> {
    [agreement::tests(), chunks::tests(), edges::tests(), numbers::tests(), summaries::tests()]
        .into_iter()
        .flatten()
        .collect()
}

/// The bytes that a block of the kernels takes at a time, in a piece, and in the least batch.
const TILE: usize = 12 << 10;
const PIECE: usize = 256 << 10;
const BATCH: usize = 512 << 10;

fn stream(text: impl AsRef<[u8]>) -> Input {
    Input::stream("t", Cursor::new(text.as_ref().to_vec()))
}

/// A folder with these files, in this order. A name that is not empty is the file's extension.
fn folder<'a>(files: impl IntoIterator<Item = (&'a str, impl AsRef<[u8]>)>) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (index, (extension, content)) in files.into_iter().enumerate() {
        std::fs::write(folder.path().join(index.to_string()).with_extension(extension), content).unwrap();
    }
    folder
}

/// Reads `inputs` on `device`, and says whether its kernels parsed all of the `bytes` of text.
///
/// What the CPU parses is uploaded beside the text, so this tells only if that is more than a few dozen values.
fn read_on<T: Real>(
    device: &Device,
    reader: &TableReader,
    input: impl Into<Input>,
    bytes: usize,
) -> (warpline::Result<Dataset<T>>, bool) {
    let before = device.counters().uploaded_bytes;
    let read = device.read_files(reader, [input]).and_then(|dataset| dataset.into_host());
    let uploaded = (device.counters().uploaded_bytes - before) as usize;
    (read, (bytes * 9 / 10..bytes + 400 + bytes / 1000).contains(&uploaded))
}

/// Asserts that two readings gave the same bits, names and notes, or the same error.
#[track_caller]
fn assert_same_reading<T: Real>(
    found: &warpline::Result<Dataset<T>>,
    expected: &warpline::Result<Dataset<T>>,
    case: impl std::fmt::Display,
) {
    let (Ok(found), Ok(expected)) = (found, expected) else {
        let message = |result: &warpline::Result<_>| result.as_ref().err().map(ToString::to_string);
        return assert_eq!(message(found), message(expected), "{case}");
    };
    assert_eq!((found.names(), found.notes()), (expected.names(), expected.notes()), "{case}");
    assert!((0..found.names().len()).all(|file| found.header(file) == expected.header(file)), "{case}");
    let (found, expected) = (found.data(), expected.data());
    assert_same(found.group_offsets(), expected.group_offsets(), format_args!("{case}: the files"));
    assert_same(found.row_offsets(), expected.row_offsets(), format_args!("{case}: the rows"));
    let [found, expected] = [found, expected].map(|data| bytemuck::cast_slice::<T, u32>(data.values()));
    assert_same(found, expected, format_args!("{case}: the values' words"));
}
