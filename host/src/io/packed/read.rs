//! Reads packed files, and checks their arrays against each other.

use std::path::Path;

use super::{VERSION, gaps};
use crate::data::Jagged3;
use crate::error::{Error, Result};
use crate::io::gzip::Limit;
use crate::io::npy::{Archive, Array, Origin};
use crate::io::{ElementType, Note, Real};

/// How far a compressed array may expand. Measured data stays far below.
const LIMIT: Limit = Limit { always: 16 << 20, times: 100 };

/// Whether an archive is meant to be a packed file, even if it lacks an array.
pub(in crate::io) fn is_packed(archive: &Archive) -> bool {
    archive.holds("version") || archive.holds("file_offsets") && archive.holds("row_offsets")
}

pub(in crate::io) fn element_type(path: &Path, archive: &mut Archive) -> Result<ElementType> {
    Packed::open(path, archive)?.array("values")?.element_type()
}

/// What a packed file holds beside its values, checked against them.
pub(in crate::io) struct PackedIndex {
    pub names: Vec<String>,
    pub row_offsets: Vec<u64>,
    pub file_offsets: Vec<u64>,
    pub note: Option<Note>,
}

/// Appends a packed file's values to `values`. The layout counts from the first of them.
pub(in crate::io) fn append<T: Real>(
    path: &Path,
    archive: &mut Archive,
    keep_gaps: bool,
    values: &mut Vec<T>,
) -> Result<PackedIndex> {
    let mut archive = Packed::open(path, archive)?;
    let names = archive.array("names")?.read_strings()?;
    let file_offsets = archive.array("file_offsets")?.read_indices()?;
    let row_offsets = archive.array("row_offsets")?.read_indices()?;
    let start = values.len();
    let note = archive.array("values")?.append_floats(values)?;

    // Values without a size let the offsets be checked while the real ones stay where they are.
    let fault = |member, error| Origin { path, member: Some(member) }.fault(error);
    let rows = crate::Jagged::from_parts(vec![(); values.len() - start], row_offsets)
        .map_err(|error| fault("row_offsets", error))?;
    let files = Jagged3::from_jagged(rows, file_offsets).map_err(|error| fault("file_offsets", error))?;
    if names.len() != files.groups() {
        let message = format_args!("found {} names, expected {}, one per file", names.len(), files.groups());
        return Err(fault("names", Error::invalid(message)));
    }
    let (_, mut row_offsets, file_offsets) = files.into_parts();
    if keep_gaps {
        let places = archive.gap_places()?;
        let places = places.as_chunks().0;
        gaps::check(places, &row_offsets).map_err(|error| fault(gaps::NAME, error))?;
        gaps::open(places, &mut row_offsets, values)?;
    }
    Ok(PackedIndex { names, row_offsets, file_offsets, note })
}

/// An archive of a version that can be read.
struct Packed<'a> {
    path: &'a Path,
    archive: &'a mut Archive,
}

impl<'a> Packed<'a> {
    fn open(path: &'a Path, archive: &'a mut Archive) -> Result<Self> {
        let mut archive = Self { path, archive };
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
        let array = self.archive.array(self.path, member, LIMIT)?;
        if array.dimensions() > 1 {
            return Err(array.wrong_shape("one dimension"));
        }
        Ok(array)
    }

    /// The row and the column of each gap, in turn.
    fn gap_places(&mut self) -> Result<Vec<u64>> {
        if !self.archive.holds(gaps::NAME) {
            return Ok(Vec::new());
        }
        let array = self.archive.array(self.path, gaps::NAME, LIMIT)?;
        match (array.dimensions(), array.sides()?) {
            (2, [_, _, 2]) => array.read_indices(),
            _ => Err(array.wrong_shape("a row and a column for each gap")),
        }
    }
}
