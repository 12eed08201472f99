//! Reads packed files, and checks their arrays against each other.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::VERSION;
use crate::data::Jagged3;
use crate::error::{Error, Result};
use crate::io::npy::{Array, Origin};
use crate::io::{ElementType, Real};

/// A compressed array may unpack to so many times the size of its archive. Measured data stays far below.
const MAX_EXPANSION: u64 = 100;

/// What a compressed array may unpack to in any case.
const ALWAYS_UNPACKED: u64 = 16 << 20;

pub(in crate::io) fn element_type(path: &Path, file: &mut File) -> Result<ElementType> {
    Archive::open(path, file)?.array("values")?.element_type()
}

/// What a packed file holds beside its values, checked against them.
pub(in crate::io) struct PackedIndex {
    pub names: Vec<String>,
    pub row_offsets: Vec<u64>,
    pub file_offsets: Vec<u64>,
}

/// Appends a packed file's values to `values`. The layout counts from the first of them.
pub(in crate::io) fn append<T: Real>(
    path: &Path,
    file: &mut File,
    values: &mut Vec<T>,
) -> Result<PackedIndex> {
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
    Ok(PackedIndex { names, row_offsets, file_offsets })
}

/// Whether the file ends as a zip archive does: in a record of 22 bytes, and a comment of less than 64 KiB.
fn has_end_record(file: &mut File, size: u64) -> io::Result<bool> {
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(size.saturating_sub(22 + u64::from(u16::MAX))))?;
    file.read_to_end(&mut tail)?;
    Ok(memchr::memmem::rfind(&tail, b"PK\x05\x06").is_some())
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
        // The zip reader would search the whole file for it.
        if !has_end_record(file, size).map_err(|cause| Error::io(path, cause))? {
            return Err(Error::format(path, "the archive is damaged or cut short: its directory is missing"));
        }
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

    fn array<'b>(&'b mut self, member: &'b str) -> Result<Array<'b>> {
        let origin = Origin { path: self.path, member: Some(member) };
        let entry = self.zip.by_name(&format!("{member}.npy")).map_err(|cause| match cause {
            ZipError::FileNotFound => {
                origin.fault("it is missing; expected a file that `warpline pack` wrote")
            }
            _ => origin.fault(format_args!("damaged: {cause}")),
        })?;
        let size = entry.size();
        let is_stored = entry.compression() == CompressionMethod::Stored;
        if !is_stored && size > self.size.saturating_mul(MAX_EXPANSION).max(ALWAYS_UNPACKED) {
            return Err(origin.fault(format_args!(
                "it unpacks to {size} bytes, expected at most {MAX_EXPANSION} times the file's size; \
                 save it without compression, as numpy.savez does"
            )));
        }
        if is_stored && size > self.size {
            return Err(
                origin.fault(format_args!("damaged: it claims {size} bytes in a file of {}", self.size))
            );
        }
        let array = Array::new(origin, Box::new(entry), size)?;
        if array.dimensions() > 1 {
            return Err(array.wrong_shape("one dimension"));
        }
        Ok(array)
    }
}
