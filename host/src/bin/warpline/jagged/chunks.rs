//! Cuts data into chunks that fit a device's memory, together with their results.
//!
//! A chunk holds whole rows or whole groups. Only one that is too large by itself is cut into pieces.

use std::borrow::Cow;
use std::ops::{ControlFlow, Range};

use warpline::{Jagged3, Summary};
use warpline_device::tuning::reduce::BAND_ROWS;

/// The device memory that any chunk takes, for the last entries of its offsets and the like.
const CHUNK_BYTES: usize = 2 << 10;
/// A group's offsets, and its entries in the index of columns.
const GROUP_BYTES: usize = 128;
/// A row's offset, and its share of that index.
const ROW_BYTES: usize = 9;
/// A row's result.
const RESULT_BYTES: usize = size_of::<Summary<f64>>();
/// A column of one band of rows: its result, and a state on each level of bands.
const COLUMN_BYTES: usize = 320;

/// What gets a result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Axis {
    /// Each row of the one group.
    Rows,
    /// Each column of each group.
    Columns,
}

impl Axis {
    /// The memory that one result takes while it is worked out.
    pub fn result_bytes(self) -> usize {
        if self == Self::Rows { RESULT_BYTES } else { COLUMN_BYTES }
    }
}

/// Groups of rows, whose values are borrowed unless some had to be left out between them.
pub struct Chunk<'a, T: Clone> {
    pub values: Cow<'a, [T]>,
    pub row_offsets: Vec<u64>,
    pub group_offsets: Vec<u64>,
    /// Set if the results are only partial.
    pub piece: Option<Piece>,
}

/// A part of one row, or some rows of a range of columns.
pub struct Piece {
    /// Where its values stand in the row, or its rows in the group.
    pub places: Places,
    /// Whether the results are complete with this piece.
    pub is_last: bool,
}

/// Ascending indices.
pub enum Places {
    Run(Range<usize>),
    List(Vec<usize>),
}

impl Places {
    pub fn get(&self, index: usize) -> usize {
        match self {
            Self::Run(run) => run.start + index,
            Self::List(list) => list[index],
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::Run(run) => run.len(),
            Self::List(list) => list.len(),
        }
    }

    fn iter(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).map(|index| self.get(index))
    }

    fn slice(&self, part: Range<usize>) -> Self {
        match self {
            Self::Run(run) => Self::Run(run.start + part.start..run.start + part.end),
            Self::List(list) => Self::List(list[part].to_vec()),
        }
    }
}

/// The size of the data on the host.
pub fn bytes<T>(data: &Jagged3<T>) -> usize {
    size_of_val(data.values()) + size_of_val(data.row_offsets())
}

/// The device memory that the data takes as one chunk.
pub fn cost<T>(data: &Jagged3<T>, axis: Axis) -> usize {
    let groups = data.group_offsets().array_windows();
    CHUNK_BYTES
        + groups.map(|&[first, end]| group_cost(data, first as usize..end as usize, axis)).sum::<usize>()
}

/// Hands `emit` the chunks in the order of their results, until it breaks. Each takes at most `room` bytes
/// of device memory, which must be a few thousand at least.
pub fn cut<'a, T: Copy>(
    data: &'a Jagged3<T>,
    axis: Axis,
    room: usize,
    emit: &mut dyn FnMut(Chunk<'a, T>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let mut cutter = Cutter { data, room: room - CHUNK_BYTES, emit };
    if axis == Axis::Rows { cutter.rows() } else { cutter.groups() }
}

/// A value, and its share of the index of columns and of the kernels' scratch memory.
const fn value_bytes<T>() -> usize {
    size_of::<T>() + 1
}

fn group_cost<T>(data: &Jagged3<T>, rows: Range<usize>, axis: Axis) -> usize {
    let offsets = &data.row_offsets()[rows.start..=rows.end];
    let width = |first: usize| {
        let lengths = offsets[first..].array_windows().take(BAND_ROWS).map(|[start, end]| end - start);
        lengths.max().unwrap_or(0) as usize
    };
    let results = match axis {
        Axis::Rows => rows.len(),
        Axis::Columns => (0..rows.len()).step_by(BAND_ROWS).map(width).sum(),
    };
    let values = (offsets[rows.len()] - offsets[0]) as usize;
    GROUP_BYTES + rows.len() * ROW_BYTES + values * value_bytes::<T>() + results * axis.result_bytes()
}

struct Cutter<'a, 'b, T: Clone> {
    data: &'a Jagged3<T>,
    room: usize,
    emit: &'b mut dyn FnMut(Chunk<'a, T>) -> ControlFlow<()>,
}

impl<'a, T: Copy> Cutter<'a, '_, T> {
    fn rows(&mut self) -> ControlFlow<()> {
        let mut first = 0;
        while first < self.data.rows() {
            let fits = |&end: &usize| group_cost(self.data, first..end, Axis::Rows) <= self.room;
            let end = (first + 1..=self.data.rows()).take_while(fits).last();
            match end {
                Some(end) => self.whole_groups(&[first as u64, end as u64])?,
                None => self.pieces_of_row(&self.data.as_jagged()[first])?,
            }
            first = end.unwrap_or(first + 1);
        }
        ControlFlow::Continue(())
    }

    fn pieces_of_row(&mut self, row: &'a [T]) -> ControlFlow<()> {
        let step = (self.room - GROUP_BYTES - ROW_BYTES - RESULT_BYTES) / value_bytes::<T>();
        (0..row.len()).step_by(step).try_for_each(|start| {
            let part = start..row.len().min(start + step);
            (self.emit)(Chunk {
                values: row[part.clone()].into(),
                row_offsets: vec![0, part.len() as u64],
                group_offsets: vec![0, 1],
                piece: Some(Piece { is_last: part.end == row.len(), places: Places::Run(part) }),
            })
        })
    }

    fn groups(&mut self) -> ControlFlow<()> {
        let offsets = self.data.group_offsets();
        let (mut first, mut used) = (0, 0);
        for (group, &[start, end]) in offsets.array_windows().enumerate() {
            let rows = start as usize..end as usize;
            let cost = group_cost(self.data, rows.clone(), Axis::Columns);
            if used + cost > self.room {
                self.whole_groups(&offsets[first..=group])?;
                (first, used) = (group, 0);
            }
            if cost > self.room {
                self.pieces_of_group(rows)?;
                first = group + 1;
            } else {
                used += cost;
            }
        }
        self.whole_groups(&offsets[first..])
    }

    fn whole_groups(&mut self, offsets: &[u64]) -> ControlFlow<()> {
        let [first, .., end] = *offsets else { return ControlFlow::Continue(()) };
        let from_zero = |offsets: &[u64]| offsets.iter().map(|offset| offset - offsets[0]).collect();
        let rows = &self.data.row_offsets()[first as usize..=end as usize];
        (self.emit)(Chunk {
            values: self.data.values()[rows[0] as usize..rows[rows.len() - 1] as usize].into(),
            row_offsets: from_zero(rows),
            group_offsets: from_zero(offsets),
            piece: None,
        })
    }

    /// Goes down each range of columns in turn, through only the rows that reach it.
    fn pieces_of_group(&mut self, group: Range<usize>) -> ControlFlow<()> {
        let (all, width) = (self.data.as_jagged(), self.room / 2 / COLUMN_BYTES);
        let (mut rows, mut columns) = (Places::Run(0..group.len()), 0..width);
        while rows.len() > 0 {
            self.pieces_of_columns(group.start, &rows, columns.clone())?;
            rows =
                Places::List(rows.iter().filter(|row| all[group.start + row].len() > columns.end).collect());
            columns = columns.end..columns.end + width;
        }
        ControlFlow::Continue(())
    }

    /// The `rows` count from the row `origin`.
    fn pieces_of_columns(&mut self, origin: usize, rows: &Places, columns: Range<usize>) -> ControlFlow<()> {
        let all = self.data.as_jagged();
        let cells = |index: usize| {
            let row = &all[origin + rows.get(index)];
            &row[columns.start..row.len().min(columns.end)]
        };
        let mut first = 0;
        while first < rows.len() {
            let (mut row_offsets, mut values, mut used, mut band_width) = (vec![0], 0, GROUP_BYTES, 0);
            for (index, len) in (first..rows.len()).map(|index| cells(index).len()).enumerate() {
                let before = if index % BAND_ROWS == 0 { 0 } else { band_width };
                band_width = len.max(before);
                used += ROW_BYTES + len * value_bytes::<T>() + (band_width - before) * COLUMN_BYTES;
                if used > self.room {
                    break;
                }
                values += len;
                row_offsets.push(values as u64);
            }
            let part = first..first + row_offsets.len() - 1;
            let ends = [rows.get(part.start), rows.get(part.end - 1) + 1];
            let [start, end] = ends.map(|row| all.offsets()[origin + row] as usize);
            let values = if end - start == values {
                all.values()[start..end].into()
            } else {
                let mut gathered = Vec::with_capacity(values);
                part.clone().for_each(|index| gathered.extend_from_slice(cells(index)));
                gathered.into()
            };
            first = part.end;
            let group_offsets = vec![0, part.len() as u64];
            let piece = Some(Piece { is_last: part.end == rows.len(), places: rows.slice(part) });
            (self.emit)(Chunk { values, row_offsets, group_offsets, piece })?;
        }
        ControlFlow::Continue(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chunks(data: &Jagged3<f64>, axis: Axis) -> Vec<Chunk<'_, f64>> {
        let mut chunks = Vec::new();
        let _ = cut(data, axis, 32 << 10, &mut |chunk| {
            chunks.push(chunk);
            ControlFlow::Continue(())
        });
        chunks
    }

    #[test]
    fn values_are_borrowed_unless_columns_are_left_out() {
        let tall = Jagged3::from(vec![vec![vec![1.0; 5]; 9000]]);
        for axis in [Axis::Rows, Axis::Columns] {
            let chunks = chunks(&tall, axis);
            assert!(chunks.len() > 10 && chunks.iter().all(|chunk| matches!(chunk.values, Cow::Borrowed(_))));
        }
    }

    /// The tests of `--memory-limit` choose their sizes around these.
    #[test]
    fn chunks_end_where_the_integration_tests_expect() {
        let first = |rows: Vec<Vec<f64>>, axis| chunks(&vec![rows].into(), axis)[0].values.len();
        assert_eq!(first(vec![vec![0.0; 9000]], Axis::Rows), 3391);
        assert_eq!(first(vec![vec![0.0]; 9000], Axis::Rows), 373);
        assert_eq!(first(vec![vec![0.0; 9000]], Axis::Columns), 48);
    }

    #[test]
    fn short_rows_are_not_carried_along_the_columns_of_a_long_one() {
        let mut rows = vec![vec![1.0]; 10_000];
        rows.insert(5000, vec![2.0; 10_000]);
        let data = Jagged3::from(vec![rows]);
        let chunks = chunks(&data, Axis::Columns);
        assert_eq!(chunks.iter().map(|chunk| chunk.values.len()).sum::<usize>(), 20_000);
        assert!(chunks.iter().map(|chunk| chunk.row_offsets.len()).sum::<usize>() < 11_000);
    }
}
