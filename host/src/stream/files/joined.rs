//! Consecutive chunks, put together on the host.

use crate::data::Jagged3;
use crate::error::Result;
use crate::io::chunk::{End, Place};
use crate::io::dataset::Labels;
use crate::io::{Chunk, Dataset};
use crate::sys::reserve;

pub struct Joined<T> {
    labels: Labels,
    values: Vec<T>,
    rows: Vec<u64>,
    groups: Vec<u64>,
    start: Place,
    end: End,
}

impl<T: Copy> Joined<T> {
    pub fn new(Chunk { dataset, start, end }: Chunk<Dataset<T>>) -> Self {
        let (labels, data) = dataset.into_labelled();
        let (values, rows, groups) = data.into_parts();
        Self { labels, values, rows, groups, start, end }
    }

    pub fn push(&mut self, next: &Chunk<Dataset<T>>) -> Result<()> {
        let (more, is_in_row) = (next.dataset.data(), self.end < End::Row);
        let extend = |offsets: &mut Vec<u64>, more: &[u64], base: usize, goes_on: bool| {
            offsets.truncate(offsets.len() - usize::from(goes_on));
            reserve(offsets, more.len())
                .map(|()| offsets.extend(more[1..].iter().map(|end| base as u64 + end)))
        };
        let whole_rows = self.rows.len() - 1 - usize::from(is_in_row);
        extend(&mut self.groups, more.group_offsets(), whole_rows, self.end < End::File)?;
        extend(&mut self.rows, more.row_offsets(), self.values.len(), is_in_row)?;
        reserve(&mut self.values, more.values().len())?;
        self.values.extend_from_slice(more.values());
        self.labels.append(next.dataset.labels(), next.start.file - self.start.file);
        self.end = next.end;
        Ok(())
    }

    pub fn into_chunk(self) -> Result<Chunk<Dataset<T>>> {
        let data = Jagged3::from_parts(self.values, self.rows, self.groups)?;
        Ok(Chunk { dataset: Dataset::labelled(self.labels, data), start: self.start, end: self.end })
    }
}
