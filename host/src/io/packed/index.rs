//! Reads where a packed file's rows end and where its gaps are, a batch at a time, and checks both.
//!
//! A fault is reported only after the rest of its array is read. A checksum may then show damage to be the cause.

use crate::data::check_offsets;
use crate::error::{Error, Result};
use crate::io::npy::Indices;

/// Indices read at a time. It is even, as a place takes two. Unit tests need small files to exceed it.
const BATCH: usize = if cfg!(test) { 4 } else { 16 << 10 };

/// The end of each row in turn. They never decrease, none lies past the values, and the last is the end of those.
pub(super) struct RowEnds {
    indices: Indices,
    values: usize,
    /// Starts with the last offset of the batch before.
    batch: Vec<u64>,
    /// The number of rows before the batch.
    rows: usize,
    at: usize,
}

impl RowEnds {
    pub(super) fn new(indices: Indices, values: usize) -> Result<Self> {
        let mut ends = Self { indices, values, batch: Vec::new(), rows: 0, at: 1 };
        ends.refill().map(|()| ends)
    }

    /// The ends of the row in turn and of some after it.
    #[inline]
    pub(super) fn ahead(&self) -> &[u64] {
        &self.batch[self.at..]
    }

    /// Passes some of the `rows` that are [ahead](Self::ahead).
    #[inline]
    pub(super) fn advance(&mut self, rows: usize) -> Result<()> {
        self.at += rows;
        if self.at == self.batch.len() && self.indices.left() > 0 { self.refill() } else { Ok(()) }
    }

    /// Checks the rows that are left, and passes over them.
    pub(super) fn check_rest(&mut self) -> Result<()> {
        while self.indices.left() > 0 {
            self.refill()?;
        }
        Ok(())
    }

    fn refill(&mut self) -> Result<()> {
        let is_first = self.batch.is_empty();
        self.read()?;
        if is_first && self.batch.first() != Some(&0) {
            let fault = check_offsets(&self.batch, self.values, "row", "values").err();
            return self.refuse(fault);
        }
        let last = self.batch[self.batch.len() - 1];
        let fits =
            if self.indices.left() == 0 { last == self.values as u64 } else { last <= self.values as u64 };
        if fits && self.batch.is_sorted() { Ok(()) } else { self.refuse(self.decrease()) }
    }

    fn read(&mut self) -> Result<()> {
        self.rows += self.batch.drain(..self.batch.len().saturating_sub(1)).len();
        self.at = 1;
        self.indices.append(self.indices.left().min(BATCH), &mut self.batch)
    }

    fn decrease(&self) -> Option<Error> {
        let (row, [start, end]) =
            (self.rows..).zip(self.batch.array_windows()).find(|(_, [start, end])| start > end)?;
        Some(Error::invalid(format_args!(
            "the row offsets decrease: row {row} starts at {start} and ends at {end}"
        )))
    }

    /// Fails with `fault`, else with a later decrease, else for the last offset.
    fn refuse(&mut self, mut fault: Option<Error>) -> Result<()> {
        while self.indices.left() > 0 {
            self.read()?;
            fault = fault.or_else(|| self.decrease());
        }
        let ends = [0, self.batch.last().copied().unwrap_or(0)];
        let result = fault.map_or_else(|| check_offsets(&ends, self.values, "row", "values"), Err);
        result.map_err(|fault| self.indices.origin().fault(fault))
    }
}

/// The row and the column of each gap in turn, in strictly ascending order.
pub(super) struct GapPlaces {
    /// `None` if the file has no gaps, or they stay closed.
    indices: Option<Indices>,
    batch: Vec<u64>,
    at: usize,
    current: Option<[u64; 2]>,
}

impl GapPlaces {
    pub(super) fn new(indices: Option<Indices>) -> Result<Self> {
        let mut places = Self { indices, batch: Vec::new(), at: 0, current: None };
        places.advance().map(|()| places)
    }

    pub(super) fn left(&self) -> usize {
        let unread = self.indices.as_ref().map_or(0, Indices::left);
        (unread + self.batch.len() - self.at) / 2 + usize::from(self.current.is_some())
    }

    /// The row of the gap in turn.
    #[inline]
    pub(super) fn row(&self) -> Option<u64> {
        self.current.map(|place| place[0])
    }

    /// The column of the gap in turn, if that is in `row`.
    #[inline]
    pub(super) fn column_in(&self, row: u64) -> Option<u64> {
        self.current.filter(|place| place[0] == row).map(|place| place[1])
    }

    pub(super) fn advance(&mut self) -> Result<()> {
        let before = self.current;
        self.step()?;
        if self.current.is_some() && self.current <= before {
            while self.current.is_some() {
                self.step()?;
            }
            return Err(self.fault("the places are out of order, or one is repeated"));
        }
        Ok(())
    }

    fn step(&mut self) -> Result<()> {
        if let Some(indices) = self.indices.as_mut().filter(|_| self.at == self.batch.len()) {
            self.batch.clear();
            self.at = 0;
            indices.append(indices.left().min(BATCH), &mut self.batch)?;
        }
        self.current = self.batch[self.at..].first_chunk().copied();
        self.at = self.batch.len().min(self.at + 2);
        Ok(())
    }

    /// The fault of the gap in turn, which lies past its row. That has `cells` without this gap and the later ones.
    pub(super) fn past_the_row(&mut self, mut cells: u64) -> Error {
        let [row, mut column] = self.current.unwrap_or_default();
        while self.current.is_some() {
            if let Some(later) = self.column_in(row) {
                (column, cells) = (later, cells + 1);
            }
            if let Err(fault) = self.advance() {
                return fault;
            }
        }
        self.fault(&format!("found column {column} in row {row}, which has {cells} cells"))
    }

    /// Fails if a gap is left after all the `rows`.
    pub(super) fn check_end(&mut self, rows: u64) -> Result<()> {
        let Some([row, _]) = self.current else { return Ok(()) };
        while self.current.is_some() {
            self.advance()?;
        }
        Err(self.fault(&format!("found row {row}, expected one of the {rows} rows")))
    }

    fn fault(&self, message: &str) -> Error {
        self.indices.as_ref().expect("only places that were read have faults").origin().fault(message)
    }
}
