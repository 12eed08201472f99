//! Writes packed files.

use std::io::{self, BufWriter, Seek, SeekFrom, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{VERSION, gaps};
use crate::data::Jagged3;
use crate::io::element::compiled_once;
use crate::io::npy::{self, Header, MAX_STRING};
use crate::io::{Dataset, ElementType, Real};

const OPTIONS: SimpleFileOptions =
    SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored).large_file(true);

type CountGaps<T> = fn(&[T]) -> usize;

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
/// | `gap_places` | int64 `(gaps, 2)` | the row and the column of each gap, in order; only if there are any |
///
/// A [`Real::GAP`] is no value: `values` and `row_offsets` leave it out. A reader that
/// [keeps gaps](crate::io::TableReader::keep_gaps) puts it back.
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
    let position = out.stream_position()?;
    let mut zip = ZipWriter::new(Deferred { out, position, end: position, result: Ok(()) });

    zip.start_file("version.npy", OPTIONS)?;
    npy::write_array(&mut zip, ElementType::I64, &[], &[VERSION])?;

    zip.start_file("names.npy", OPTIONS)?;
    Header::write(&mut zip, &format!("{}U{width}", npy::NATIVE_ORDER), &[names.len()])?;
    for name in names {
        let mut codes: Vec<u32> = name.chars().map(u32::from).collect();
        codes.resize(width, 0);
        zip.write_all(bytemuck::cast_slice(&codes))?;
    }

    zip.start_file("file_offsets.npy", OPTIONS)?;
    npy::write_array(&mut zip, ElementType::I64, &[data.groups() + 1], data.group_offsets())?;

    match compiled_once!(gaps::count as CountGaps<T>)(data.values()) {
        0 => {
            zip.start_file("row_offsets.npy", OPTIONS)?;
            npy::write_array(&mut zip, ElementType::I64, &[data.rows() + 1], data.row_offsets())?;
            zip.start_file("values.npy", OPTIONS)?;
            npy::write_array(&mut zip, T::TYPE, &[data.values().len()], data.values())?;
        }
        count => write_with_gaps(&mut zip, data, count)?,
    }
    let Deferred { mut out, result, .. } = zip.finish()?;
    result.and_then(|()| out.flush())
}

/// Writes the rows with their `count` gaps closed, and the places of those.
fn write_with_gaps<T: Real>(
    zip: &mut ZipWriter<impl Write + Seek>,
    data: &Jagged3<T>,
    count: usize,
) -> io::Result<()> {
    let mut array = |name, element, shape: &[usize], content: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
        zip.start_file(format!("{name}.npy"), OPTIONS)?;
        let mut out = BufWriter::with_capacity(64 << 10, &mut *zip);
        npy::write_header(&mut out, element, shape)?;
        content(&mut out).and_then(|()| out.flush())
    };
    array("row_offsets", ElementType::I64, &[data.rows() + 1], &|out| {
        [0].into_iter()
            .chain(gaps::closed_ends(data))
            .try_for_each(|offset| out.write_all(&offset.to_ne_bytes()))
    })?;
    // Not last, where a damaged count of the members could lose it unnoticed.
    array(gaps::NAME, ElementType::I64, &[count, 2], &|out| {
        gaps::places(data).try_for_each(|place| out.write_all(bytemuck::bytes_of(&place)))
    })?;
    array("values", T::TYPE, &[data.values().len() - count], &|out| {
        data.values()
            .split(|value| value.is_gap())
            .try_for_each(|run| out.write_all(bytemuck::cast_slice(run)))
    })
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
