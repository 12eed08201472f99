//! Merges the summaries of chunks into those of the whole input's parts, in order.

use crate::data::Per;
use crate::io::chunk::{End, Place};
use crate::ops::reduce::{Number, PartialSummary};

/// Takes a complete summary, with its file, and its row or column.
pub type Emit<'a, T, E> = &'a mut dyn FnMut(usize, u64, PartialSummary<T>) -> Result<(), E>;

pub struct Merger<T> {
    per: Per,
    /// The file and the row that the open summaries belong to, as far as `per` has those.
    key: (usize, u64),
    /// A summary for each column, or else one.
    open: Vec<PartialSummary<T>>,
}

/// The least thing whose end completes a part.
pub fn end_of_part(per: Per) -> End {
    match per {
        Per::Row => End::Row,
        Per::Group | Per::GroupColumn => End::File,
        Per::Column | Per::All => End::Input,
    }
}

impl<T: Number> Merger<T> {
    pub fn new(per: Per) -> Self {
        Self { per, key: (0, 0), open: Vec::new() }
    }

    /// Takes the summary of row or column `at` of a `group`, in a chunk that starts at `start`.
    ///
    /// For columns, a chunk that starts inside a row holds no other row.
    pub fn take<E>(
        &mut self,
        start: Place,
        (group, at): (usize, usize),
        summary: PartialSummary<T>,
        emit: Emit<T, E>,
    ) -> Result<(), E> {
        let file = start.file + group;
        let in_first_group = |count: u64| if group == 0 { count } else { 0 };
        let column = at + start.column as usize;
        let (key, index, shift) = match self.per {
            Per::Row => {
                let shift = if at == 0 { in_first_group(start.column) } else { 0 };
                ((file, at as u64 + in_first_group(start.row_in_file)), 0, shift)
            }
            Per::Group => ((file, 0), 0, in_first_group(start.value_in_file)),
            Per::GroupColumn => ((file, 0), column, in_first_group(start.row_in_file)),
            Per::Column => ((0, 0), column, start.row),
            Per::All => ((0, 0), 0, start.value),
        };
        if key != self.key {
            self.flush(emit)?;
            self.key = key;
        }
        let summary = summary.map_positions(|position| position + shift);
        match self.open.get_mut(index) {
            Some(earlier) => *earlier = earlier.merge(summary),
            None => self.open.push(summary),
        }
        Ok(())
    }

    /// Hands out the open summaries, if `end` completes them.
    pub fn end_chunk<E>(&mut self, end: End, emit: Emit<T, E>) -> Result<(), E> {
        if end >= end_of_part(self.per) { self.flush(emit) } else { Ok(()) }
    }

    fn flush<E>(&mut self, emit: Emit<T, E>) -> Result<(), E> {
        let (file, row) = self.key;
        (row..).zip(self.open.drain(..)).try_for_each(|(at, summary)| emit(file, at, summary))
    }
}
