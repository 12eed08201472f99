//! What the fuzz targets share.

pub mod tree;

use std::io::{self, Cursor, Read, Write};

use warpline::io::{Dataset, Decimal, Input, Missing, Separator, TableReader};
use warpline::{Error, Result};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// A stream named `t` with this content.
pub fn stream(bytes: impl AsRef<[u8]>) -> Input {
    Input::stream("t", Cursor::new(bytes.as_ref().to_vec()))
}

/// The same, but it hands out at most `step` bytes at a time, as a pipe may.
pub fn trickle(bytes: &[u8], step: u64) -> Input {
    struct Trickle(Cursor<Vec<u8>>, u64);

    impl Read for Trickle {
        fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
            (&mut self.0).take(self.1).read(out)
        }
    }
    Input::stream("t", Trickle(Cursor::new(bytes.to_vec()), step))
}

/// A `.npz` of these arrays.
pub fn archive<'a>(arrays: impl IntoIterator<Item = (&'a str, Vec<u8>)>) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
    for (name, array) in arrays {
        zip.start_file(format!("{name}.npy"), options).unwrap();
        zip.write_all(&array).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Asserts that a message is one short line that names the file and is safe to print.
pub fn check_message(message: &str) {
    assert!(message.starts_with("t:"), "{message:?}");
    assert!(message.len() < 8000 && !message.contains(char::is_control), "{message:?}");
}

/// Asserts that a failure blames the file's content, in a good message.
pub fn checked<T>(result: Result<T>) -> Result<T> {
    result.inspect_err(|error| {
        assert!(matches!(error, Error::Format { .. }), "{error:?}");
        check_message(&error.to_string());
    })
}

/// Numbers in a form that is equal only if they are the same, down to the sign of zero. NaNs are all alike.
pub fn bits(values: &[f64]) -> Vec<u64> {
    values.iter().map(|value| if value.is_nan() { u64::MAX } else { value.to_bits() }).collect()
}

/// The [`bits`] of each row.
pub fn rows(dataset: &Dataset<f64>) -> Vec<Vec<u64>> {
    dataset.data().as_jagged().iter_rows().map(bits).collect()
}

/// The separator that a byte of the input picks.
pub fn separator(choice: u8) -> Option<Separator> {
    use Separator::*;
    [Semicolon, Tab, Comma, Bar, Blank].get(usize::from(choice % 8)).copied()
}

/// The decimal mark that a byte of the input picks.
pub fn decimal(choice: u8) -> Option<Decimal> {
    [Decimal::Point, Decimal::Comma].get(usize::from(choice % 4)).copied()
}

/// The reader of tables that three bytes of the input pick.
pub fn table_reader([dialect, lines, more]: [u8; 3]) -> TableReader<'static> {
    const COLUMNS: [&[&str]; 8] = [&[], &[], &[], &[], &["1"], &["1-"], &["2", "0-1"], &["b", "A"]];
    TableReader::new()
        .separator(separator(dialect))
        .decimal(decimal(dialect >> 3))
        .missing([Missing::Refuse, Missing::Skip, Missing::Nan][usize::from(dialect >> 5) % 3])
        .skip((lines & 4 != 0).then_some(u64::from(lines & 3)))
        .keep_blank(lines & 8 != 0)
        .missing_as(["?", "-9"].iter().filter(|_| more & 16 != 0))
        .use_columns(COLUMNS[usize::from(more >> 5)])
        .header(more & 8 != 0 && lines < 12 << 4)
}

/// Runs `work` with this thread as rayon's only one, which spares a hand-over for each input.
pub fn on_one_thread(work: impl FnOnce()) {
    if rayon::current_thread_index().is_none() {
        rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    }
    work();
}
