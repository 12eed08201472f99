//! Joins the rows that were read, in order, on the host, and says where a chunk of them ends.

use std::mem;

use super::ledger::{Count, Cut, Ledger};
use super::matrix;
use super::steps::Array;
use crate::data::{Jagged3, Matrix};
use crate::error::{Error, Result};
use crate::io::chunk::{Cutting, End};
use crate::io::text::{Options, Parsed};
use crate::io::{Chunk, Dataset, Note, Real};
use crate::sys::{last_that_fits, reserve};

pub(super) struct Sink {
    pub ledger: Ledger,
    /// The number of values since the last cut.
    len: usize,
    row_offsets: Vec<u64>,
    rows: Rows,
    cutting: Cutting,
    value_bytes: usize,
}

/// What the lengths of the rows of text may be.
pub(super) enum Rows {
    Ragged,
    /// Those of the first.
    Even,
    /// Even once they are [filled up](matrix::fill_up), for which each one's line is kept.
    Padded(Vec<u64>),
}

impl Sink {
    pub(super) fn new(rows: Rows, cutting: Cutting, value_bytes: usize) -> Self {
        Self { ledger: Ledger::default(), len: 0, row_offsets: vec![0], rows, cutting, value_bytes }
    }

    pub(super) fn count(&self) -> Count {
        Count { rows: self.row_offsets.len() - 1, values: self.len }
    }

    fn before_row(&self, row: usize) -> Count {
        Count { rows: row, values: self.row_offsets[row] as usize }
    }

    fn bytes(&self, count: Count) -> usize {
        count.values * self.value_bytes + count.rows * size_of::<u64>()
    }

    /// Takes as much of an array as fills the chunk. Returns whether that was all.
    pub(super) fn array<T: Real>(
        &mut self,
        array: &mut Array,
        options: &Options,
        values: &mut Vec<T>,
    ) -> Result<bool> {
        self.ledger.end_text()?;
        let room = match (self.cutting.bytes, self.bytes(self.count())) {
            (usize::MAX, _) => usize::MAX,
            (bytes, held) => bytes.checked_sub(held).unwrap_or(bytes).max(bytes / 16 + 1),
        };
        let appended = array.append(options, room, values, &mut self.row_offsets)?;
        let (is_done, offsets) = (appended.is_done, &self.row_offsets);
        self.ledger.array(appended, |row| Count { rows: row, values: offsets[row] as usize });
        self.len = values.len();
        Ok(is_done)
    }

    /// Takes all of a piece but its values.
    pub(super) fn piece<T>(&mut self, piece: &mut Parsed<T>) -> Result<()> {
        let file = self.ledger.text();
        let (base, first_row) = (self.len as u64, self.row_offsets.len() - 1);
        reserve(&mut self.row_offsets, piece.rows.len())?;
        self.row_offsets.extend(piece.rows.iter().map(|row| base + u64::from(row.end)));
        let lines = piece.rows.iter().map(|row| file.lines + u64::from(row.line) + 1);
        match (&mut self.rows, self.row_offsets.get(1)) {
            (Rows::Even, Some(&expected)) => {
                let lengths = self.row_offsets[first_row..].windows(2).map(|pair| pair[1] - pair[0]);
                if let Some((found, line)) = lengths.zip(lines).find(|&(length, _)| length != expected) {
                    return Err(matrix::uneven(
                        &file.path,
                        Some(line),
                        found,
                        expected,
                        " as in the first row",
                    ));
                }
            }
            (Rows::Padded(all), _) => all.extend(lines),
            _ => {}
        }
        self.len += piece.values.len();
        self.ledger.piece(piece)
    }

    /// Where the chunk ends, once that is certain. It depends on the rows alone, not on the pieces that they came in.
    pub(super) fn full(&self) -> Option<Cut> {
        let (held, Cutting { bytes, whole }, starts) = (self.count(), self.cutting, self.ledger.starts());
        if self.bytes(held) <= bytes {
            return None;
        }
        let fitting = last_that_fits(0, held.rows, |rows| self.bytes(self.before_row(rows)) <= bytes);
        let files_before = |row: usize| starts.partition_point(|start| start.rows < row);
        let (first_len, most) =
            (self.row_offsets.get(1).map_or(self.len, |&end| end as usize), bytes / self.value_bytes);
        let rows = match whole {
            End::Value if first_len > most.max(1) => {
                let count = Count { rows: 0, values: most.max(1) };
                return Some(Cut { files: files_before(1), count, open: count.values, end: End::Value });
            }
            End::Value | End::Row => Some(fitting.max(1)).filter(|&rows| rows <= held.rows)?,
            _ => starts.get(files_before(fitting + 1).saturating_sub(1).max(files_before(1)))?.rows,
        };
        let files = files_before(rows);
        let end = if starts.get(files).is_some_and(|next| next.rows == rows) { End::File } else { End::Row };
        // Only what follows tells whether the file ends here.
        let is_certain = end == End::File || rows < held.rows || self.len > self.before_row(rows).values;
        is_certain.then_some(Cut { files, count: self.before_row(rows), open: 0, end })
    }

    /// The cut after all input.
    pub(super) fn end(&mut self) -> Result<Cut> {
        self.ledger.end_text()?;
        Ok(Cut { files: self.ledger.starts().len(), count: self.count(), open: 0, end: End::Input })
    }

    /// Gives up the rows before `cut`, whose values are `values`.
    pub(super) fn chunk<T>(&mut self, cut: Cut, values: Vec<T>) -> Result<Chunk<Dataset<T>>> {
        let Count { rows, values: len } = cut.count;
        let rest = self.row_offsets[rows..].iter().map(|offset| offset.saturating_sub(len as u64)).collect();
        let mut row_offsets = mem::replace(&mut self.row_offsets, rest);
        row_offsets.truncate(rows + 1);
        row_offsets.extend((cut.end == End::Value).then_some(len as u64));
        row_offsets.shrink_to_fit();
        self.len -= len;
        self.ledger.cut(cut).try_map(|(labels, groups)| {
            Ok(Dataset::labelled(labels, Jagged3::from_parts(values, row_offsets, groups)?))
        })
    }

    pub(super) fn matrix<T: Real>(&self, dataset: Dataset<T>) -> Result<(Matrix<T>, Vec<Note>)> {
        let (labels, data) = dataset.into_labelled();
        let ((values, row_offsets, _), notes) = (data.into_parts(), labels.notes);
        if let (true, Some(note)) = (values.is_empty(), notes.iter().find(|note| note.skipped_lines() > 1)) {
            return Err(Error::format_at(
                note.path(),
                note.line(),
                None,
                "found only words, expected rows of numbers",
            ));
        }
        if let Rows::Padded(lines) = &self.rows {
            return Ok((matrix::fill_up(labels.names[0].as_ref(), values, &row_offsets, lines)?, notes));
        }
        let columns = row_offsets.get(1).map_or(0, |&end| end as usize);
        Ok((Matrix::from_vec(row_offsets.len() - 1, columns, values)?, notes))
    }
}
