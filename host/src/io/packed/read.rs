//! Reads packed files, and checks their arrays against each other.

use std::path::Path;

use super::index::{GapPlaces, RowEnds};
use super::{VERSION, gaps};
use crate::data::check_offsets;
use crate::error::{Error, Result};
use crate::io::gzip::Limit;
use crate::io::npy::{Archive, Array, Indices, Numbers, Origin};
use crate::io::{ElementType, Note, Real};
use crate::sys::last_that_fits;
use crate::sys::reserve;

/// How far a compressed array may expand. Measured data stays far below.
const LIMIT: Limit = Limit { always: 16 << 20, times: 100 };

/// Whether an archive is meant to be a packed file, even if it lacks an array.
pub(in crate::io) fn is_packed(archive: &Archive) -> bool {
    archive.holds("version") || archive.holds("file_offsets") && archive.holds("row_offsets")
}

pub(in crate::io) fn element_type(path: &Path, archive: &mut Archive) -> Result<ElementType> {
    Packed::open(path, archive)?.array("values")?.element_type()
}

/// The rows of a packed file, read a part at a time.
pub(in crate::io) struct PackedRows {
    values: Numbers,
    ends: RowEnds,
    places: GapPlaces,
    rows: u64,
    /// The next cell, and the values before it, which gaps are not.
    row: u64,
    column: u64,
    value: u64,
}

impl PackedRows {
    /// Also gives the first row and the name of each file that was packed.
    pub(in crate::io) fn open(
        path: &Path,
        archive: &mut Archive,
        keep_gaps: bool,
    ) -> Result<(Self, Vec<(u64, String)>)> {
        let mut archive = Packed::open(path, archive)?;
        let names = archive.array("names")?.read_strings()?;
        let file_offsets = archive.array("file_offsets")?.read_indices()?;
        let row_offsets = Indices::new(archive.array("row_offsets")?)?;
        let values = Numbers::new(archive.array("values")?)?;
        let rows = row_offsets.left().saturating_sub(1);
        let mut ends = RowEnds::new(row_offsets, values.left())?;
        let files =
            files_of(path, names, file_offsets, rows).or_else(|fault| ends.check_rest().and(Err(fault)))?;
        let places = GapPlaces::new(if keep_gaps { archive.gap_places()? } else { None })?;
        Ok((Self { values, ends, places, rows: rows as u64, row: 0, column: 0, value: 0 }, files))
    }

    /// Appends about `room` bytes of values and of their rows' ends, and tells whether those were the last.
    pub(in crate::io) fn append<T: Real>(
        &mut self,
        mut room: usize,
        values: &mut Vec<T>,
        row_offsets: &mut Vec<u64>,
    ) -> Result<bool> {
        // The rows are laid out first, so that their values can be read in one go.
        let (mut len, first_value, mut gaps) = (values.len(), self.value, Vec::new());
        reserve(row_offsets, ((self.rows - self.row) as usize).min(room / 8 + 1))?;
        reserve(&mut gaps, self.places.left().min(room / size_of::<T>() + 1))?;
        while self.row < self.rows && (room > 0 || self.column > 0) {
            // The rows before the next gap go in bulk, as far as they fit.
            let (ends, value) = (self.ends.ahead(), self.value);
            let most = (self.places.row().unwrap_or(self.rows) - self.row).min(ends.len() as u64) as usize;
            let bytes = |rows: usize| {
                ((ends[rows - 1] - value) as usize).saturating_mul(size_of::<T>()).saturating_add(8 * rows)
            };
            if let rows @ 1.. = last_that_fits(0, most, |rows| bytes(rows) <= room) {
                row_offsets.extend(ends[..rows].iter().map(|end| len as u64 + (end - value)));
                (len, room) = (len + (ends[rows - 1] - value) as usize, room - bytes(rows));
                (self.row, self.column, self.value) = (self.row + rows as u64, 0, ends[rows - 1]);
                self.ends.advance(rows)?;
                continue;
            }
            let rest = ends[0] - value;
            let to_gap = self.places.column_in(self.row).map(|column| column - self.column);
            if to_gap.is_some_and(|to_gap| to_gap > rest) {
                self.ends.check_rest()?;
                return Err(self.places.past_the_row(self.column + rest));
            }
            let run = to_gap.unwrap_or(rest) as usize;
            let count = run.min(room.div_ceil(size_of::<T>()));
            (self.value, self.column, len) =
                (self.value + count as u64, self.column + count as u64, len + count);
            room = room.saturating_sub(count.saturating_mul(size_of::<T>()));
            if count < run || to_gap.is_some() && room == 0 {
                break;
            } else if to_gap.is_some() {
                gaps.push(len);
                (self.column, len, room) = (self.column + 1, len + 1, room.saturating_sub(size_of::<T>()));
                self.places.advance()?;
            } else {
                row_offsets.push(len as u64);
                (self.row, self.column, room) = (self.row + 1, 0, room.saturating_sub(8));
                self.ends.advance(1)?;
            }
        }
        reserve(values, len - values.len())?;
        self.values.append((self.value - first_value) as usize, values)?;
        gaps::open(&gaps, values);
        if self.row == self.rows {
            self.places.check_end(self.rows)?;
        }
        Ok(self.row == self.rows)
    }

    /// The note on the values, once all are read.
    pub(in crate::io) fn note<T: Real>(&self) -> Option<Note> {
        self.values.note::<T>()
    }
}

/// The first row and the name of each file, if the files hold exactly `rows`.
fn files_of(path: &Path, names: Vec<String>, offsets: Vec<u64>, rows: usize) -> Result<Vec<(u64, String)>> {
    let fault = |member, error| Origin::new(path, Some(member)).fault(error);
    check_offsets(&offsets, rows, "group", "rows").map_err(|error| fault("file_offsets", error))?;
    if names.len() != offsets.len() - 1 {
        let message =
            format_args!("found {} names, expected {}, one per file", names.len(), offsets.len() - 1);
        return Err(fault("names", Error::invalid(message)));
    }
    Ok(offsets.into_iter().zip(names).collect())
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

    fn array(&mut self, member: &str) -> Result<Array> {
        let array = self.archive.array(self.path, member, LIMIT)?;
        if array.dimensions() > 1 {
            return Err(array.wrong_shape("one dimension"));
        }
        Ok(array)
    }

    /// The row and the column of each gap, in turn.
    fn gap_places(&mut self) -> Result<Option<Indices>> {
        if !self.archive.holds(gaps::NAME) {
            return Ok(None);
        }
        let array = self.archive.array(self.path, gaps::NAME, LIMIT)?;
        match (array.dimensions(), array.sides()?) {
            (2, [_, _, 2]) => Indices::new(array).map(Some),
            _ => Err(array.wrong_shape("a row and a column for each gap")),
        }
    }
}
