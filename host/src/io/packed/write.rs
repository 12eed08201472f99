//! Writes packed files.

use std::io::{self, Seek, SeekFrom, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::VERSION;
use crate::io::npy::{self, Header, MAX_STRING};
use crate::io::{Dataset, ElementType, Real};

/// Writes a dataset as a packed `.npz` file, which [`TableReader`](crate::io::TableReader) and `numpy.load`
/// read without parsing. The same dataset always gives the same bytes.
///
/// A name of more than 65,536 characters, or with U+0000 in it, is refused before anything is written.
///
/// | array | type and shape | holds |
/// | --- | --- | --- |
/// | `version` | int64 `()` | 1 |
/// | `names` | Unicode `(files,)` | the files' names |
/// | `file_offsets` | int64 `(files + 1,)` | each file's first row, then the number of rows |
/// | `row_offsets` | int64 `(rows + 1,)` | each row's first value, then the number of values |
/// | `values` | float32 or float64 `(values,)` | all values, row after row |
///
/// ```
/// use std::io::Cursor;
/// use warpline::io::{Dataset, Input, TableReader, write_packed};
///
/// let dataset = Dataset::new(vec!["a.txt".into()], vec![vec![vec![1.0, 2.0], vec![3.0]]].into())?;
/// let mut file = Cursor::new(Vec::new());
/// write_packed(&mut file, &dataset)?;
///
/// file.set_position(0);
/// assert_eq!(TableReader::new().read_files::<f64>([Input::stream("a.npz", file)])?, dataset);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_packed<T: Real>(mut out: impl Write + Seek, dataset: &Dataset<T>) -> io::Result<()> {
    let (names, data) = (dataset.names(), dataset.data());
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).max(1);
    if width > MAX_STRING || names.iter().any(|name| name.contains('\0')) {
        let message = format!("a packed name can hold neither U+0000 nor more than {MAX_STRING} characters");
        return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
    }
    let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored).large_file(true);
    let position = out.stream_position()?;
    let mut zip = ZipWriter::new(Deferred { out, position, end: position, result: Ok(()) });

    zip.start_file("version.npy", options)?;
    npy::write_array(&mut zip, ElementType::I64, &[], &[VERSION])?;

    zip.start_file("names.npy", options)?;
    Header::write(&mut zip, &format!("{}U{width}", npy::NATIVE_ORDER), &[names.len()])?;
    for name in names {
        let mut codes: Vec<u32> = name.chars().map(u32::from).collect();
        codes.resize(width, 0);
        zip.write_all(bytemuck::cast_slice(&codes))?;
    }

    for (member, offsets) in
        [("file_offsets.npy", data.group_offsets()), ("row_offsets.npy", data.row_offsets())]
    {
        zip.start_file(member, options)?;
        npy::write_array(&mut zip, ElementType::I64, &[offsets.len()], offsets)?;
    }

    zip.start_file("values.npy", options)?;
    npy::write_array(&mut zip, T::TYPE, &[data.values().len()], data.values())?;
    let Deferred { mut out, result, .. } = zip.finish()?;
    result.and_then(|()| out.flush())
}

/// Keeps its first error for the end. A `ZipWriter` that meets one prints it when it is dropped.
struct Deferred<W> {
    out: W,
    position: u64,
    end: u64,
    result: io::Result<()>,
}

impl<W: Write> Write for Deferred<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.result.is_ok() {
            self.result = self.out.write_all(bytes);
        }
        self.position += bytes.len() as u64;
        self.end = self.end.max(self.position);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<W: Seek> Seek for Deferred<W> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
            SeekFrom::End(offset) => self.end.saturating_add_signed(offset),
        };
        if self.result.is_ok() {
            self.result = self.out.seek(SeekFrom::Start(self.position)).map(drop);
        }
        Ok(self.position)
    }
}
