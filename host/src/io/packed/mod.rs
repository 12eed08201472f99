//! The packed format: a [`Dataset`] as five arrays in a NumPy `.npz` archive.

#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::npy::{self, Array, Header, Origin};
use super::{Dataset, ElementType, Number};
use crate::Jagged3;
use crate::error::{Error, Result};

const VERSION: u64 = 1;

/// Deflate cannot expand its input by more than this, so a larger claim is damage.
const MAX_EXPANSION: u64 = 1040;

/// Writes a dataset as a packed `.npz` file, which [`TableReader`](super::TableReader) and `numpy.load`
/// read without parsing. The same dataset always gives the same bytes.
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
pub fn write_packed<T: Number>(mut out: impl Write + Seek, dataset: &Dataset<T>) -> io::Result<()> {
    let (names, data) = (dataset.names(), dataset.data());
    let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored).large_file(true);
    let position = out.stream_position()?;
    let mut zip = ZipWriter::new(Deferred { out, position, end: position, result: Ok(()) });

    zip.start_file("version.npy", options)?;
    npy::write_array(&mut zip, ElementType::I64, &[], &[VERSION])?;

    zip.start_file("names.npy", options)?;
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).max(1);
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

pub(super) fn element_type(path: &Path, file: &mut File) -> Result<ElementType> {
    Archive::open(path, file)?.array("values")?.element_type()
}

/// What a packed file holds beside its values, checked against them.
pub(super) struct Layout {
    pub names: Vec<String>,
    pub row_offsets: Vec<u64>,
    pub file_offsets: Vec<u64>,
}

/// Appends a packed file's values to `values`. The layout counts from the first of them.
pub(super) fn append<T: Number>(path: &Path, file: &mut File, values: &mut Vec<T>) -> Result<Layout> {
    let mut archive = Archive::open(path, file)?;
    let names = archive.array("names")?.read_strings()?;
    let file_offsets = archive.array("file_offsets")?.read_indices()?;
    let row_offsets = archive.array("row_offsets")?.read_indices()?;
    let start = values.len();
    archive.array("values")?.append_floats(values)?;

    // Values without a size let the offsets be checked while the real ones stay where they are.
    let fault = |member, error| Origin { path, member: Some(member) }.fault(error);
    let rows = crate::Jagged::from_parts(vec![(); values.len() - start], row_offsets)
        .map_err(|error| fault("row_offsets", error))?;
    let files = Jagged3::from_jagged(rows, file_offsets).map_err(|error| fault("file_offsets", error))?;
    if names.len() != files.groups() {
        let message = format_args!("found {} names, expected {}, one per file", names.len(), files.groups());
        return Err(fault("names", Error::invalid(message)));
    }
    let (_, row_offsets, file_offsets) = files.into_parts();
    Ok(Layout { names, row_offsets, file_offsets })
}

/// An archive of a version that can be read.
struct Archive<'a> {
    path: &'a Path,
    size: u64,
    zip: ZipArchive<&'a mut File>,
}

impl<'a> Archive<'a> {
    fn open(path: &'a Path, file: &'a mut File) -> Result<Self> {
        let size = file.metadata().map_err(|cause| Error::io(path, cause))?.len();
        let zip = ZipArchive::new(file).map_err(|cause| {
            Error::format(path, format_args!("the archive is damaged or cut short: {cause}"))
        })?;
        if ["[Content_Types].xml", "mimetype"].iter().any(|member| zip.index_for_name(member).is_some()) {
            return Err(Error::format(
                path,
                "found a spreadsheet or document, expected text; save it as CSV",
            ));
        }
        let mut archive = Self { path, size, zip };
        let version = archive.array("version")?.read_indices()?;
        let message = match version[..] {
            [VERSION] => return Ok(archive),
            [other] => format!(
                "found packed format version {other}, expected {VERSION}; a newer warpline may read it"
            ),
            _ => "array `version`: expected one number".to_owned(),
        };
        Err(Error::format(path, message))
    }

    fn array<'b>(&'b mut self, member: &'b str) -> Result<Array<'b, impl Read + use<'a, 'b>>> {
        let origin = Origin { path: self.path, member: Some(member) };
        let entry = self.zip.by_name(&format!("{member}.npy")).map_err(|cause| match cause {
            ZipError::FileNotFound => {
                origin.fault("it is missing; expected a file that `warpline pack` wrote")
            }
            _ => origin.fault(format_args!("damaged: {cause}")),
        })?;
        let size = entry.size();
        let expansion = if entry.compression() == CompressionMethod::Stored { 1 } else { MAX_EXPANSION };
        if size > self.size.saturating_mul(expansion) {
            return Err(
                origin.fault(format_args!("damaged: it claims {size} bytes in a file of {}", self.size))
            );
        }
        let array = Array::new(origin, entry, size)?;
        if array.dimensions() > 1 {
            return Err(array.wrong_shape("one dimension"));
        }
        Ok(array)
    }
}
