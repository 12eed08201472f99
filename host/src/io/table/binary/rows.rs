//! The rows of an array or a packed file as they are stored, before anything is chosen from them.

use crate::error::{Error, Result};
use crate::io::input::Content;
use crate::io::npy::Numbers;
use crate::io::packed::PackedRows;
use crate::io::{Input, Note, Real};
use crate::sys::reserve;

pub(super) enum Rows {
    Even(Box<EvenRows>),
    Packed(Box<PackedRows>),
}

impl Rows {
    /// Also gives the first row and the name of each file.
    pub(super) fn open(mut input: Input, keep_gaps: bool) -> Result<(Self, Vec<(u64, String)>)> {
        match input.open()? {
            Content::Npy(mut source) => {
                let array = source.array(input.name())?;
                let [planes, rows, columns] = array.sides()?;
                let rows =
                    EvenRows { numbers: Numbers::new(array)?, left: planes * rows, columns, column: 0 };
                Ok((Self::Even(rows.into()), vec![(0, input.name().to_string_lossy().into_owned())]))
            }
            Content::Packed(mut archive) => {
                let (rows, files) = PackedRows::open(input.name(), &mut archive, keep_gaps)?;
                Ok((Self::Packed(rows.into()), files))
            }
            Content::Text(_) => Err(Error::format(input.name(), "the file changed while it was read")),
        }
    }

    /// The length of the rows that are left, if there are any and it is known beforehand.
    pub(super) fn width(&self) -> Option<usize> {
        match self {
            Self::Even(rows) if rows.left > 0 => Some(rows.columns),
            _ => None,
        }
    }

    /// Whether reading more at a time spares reads, or a temporary file.
    pub(super) fn gains_from_room(&self) -> bool {
        matches!(self, Self::Even(rows) if rows.numbers.is_fortran())
    }

    /// Appends about `room` bytes of values and of their rows' ends, and tells whether those were the last.
    pub(super) fn append<T: Real>(
        &mut self,
        room: usize,
        values: &mut Vec<T>,
        row_offsets: &mut Vec<u64>,
    ) -> Result<bool> {
        match self {
            Self::Even(rows) => rows.append(room, values, row_offsets),
            Self::Packed(rows) => rows.append(room, values, row_offsets),
        }
    }

    /// The note on the values, once all are read.
    pub(super) fn note<T: Real>(&self) -> Option<Note> {
        match self {
            Self::Even(rows) => rows.numbers.note::<T>(),
            Self::Packed(rows) => rows.note::<T>(),
        }
    }
}

/// The rows of an array.
pub(super) struct EvenRows {
    numbers: Numbers,
    /// The rows that have not ended.
    left: usize,
    columns: usize,
    /// The values of the next row that have been read.
    column: usize,
}

impl EvenRows {
    /// Stops inside a row only if that is longer than `room`.
    fn append<T: Real>(
        &mut self,
        room: usize,
        values: &mut Vec<T>,
        row_offsets: &mut Vec<u64>,
    ) -> Result<bool> {
        let (rest, fitting) = (self.columns - self.column, room.div_ceil(size_of::<T>()));
        if self.left > 0 && rest > fitting {
            self.column += fitting;
            return self.numbers.append(fitting, values).map(|()| false);
        }
        let bytes = |columns: usize| columns.saturating_mul(size_of::<T>()).saturating_add(8);
        let rows = self.left.min(1 + room.saturating_sub(bytes(rest)) / bytes(self.columns));
        let first_end = values.len().saturating_add(rest);
        self.numbers.append(rows * self.columns - self.column, values)?;
        reserve(row_offsets, rows)?;
        row_offsets.extend((0..rows).map(|row| (first_end + row * self.columns) as u64));
        (self.left, self.column) = (self.left - rows, 0);
        Ok(self.left == 0)
    }
}
