//! Cuts jagged data into chunks that fit a device's memory, together with their results.
//!
//! A chunk is never cut finer than one value, so under a tiny limit it may still be too large.

use std::borrow::Cow;
use std::iter;
use std::ops::Range;
use std::rc::Rc;

use super::cost::{self, ColumnsCost};
use crate::ops::reduce::Number;
use crate::sys::last_that_fits;

/// What gets a result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Axis {
    /// Each row. The groups do not matter.
    Rows,
    /// Each column of each group.
    Columns,
}

/// Groups of rows, whose values are borrowed unless some had to be left out between them.
pub struct Chunk<'a, T: Clone> {
    pub values: Cow<'a, [T]>,
    pub row_offsets: Cow<'a, [u64]>,
    pub group_offsets: Vec<u64>,
    /// Set if the results are only partial.
    pub fragment: Option<Fragment>,
}

/// Some values of one row, or some rows of a range of one group's columns.
pub struct Fragment {
    /// The positions in the whole row or group, of which the fragment has those from the index `first` on.
    positions: Positions,
    first: usize,
    /// Whether the results are complete with this fragment.
    pub is_last: bool,
}

impl Fragment {
    /// Where the fragment's value or row with this index stands in the whole row or group.
    pub fn position(&self, index: u64) -> u64 {
        self.positions.get(self.first + index as usize) as u64
    }
}

/// Ascending indices.
#[derive(Clone)]
enum Positions {
    /// All below this number.
    Below(usize),
    Listed(Rc<Vec<usize>>),
}

impl Positions {
    fn get(&self, index: usize) -> usize {
        match self {
            Self::Below(_) => index,
            Self::Listed(list) => list[index],
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::Below(len) => *len,
            Self::Listed(list) => list.len(),
        }
    }
}

pub type Chunks<'a, T> = Box<dyn Iterator<Item = Chunk<'a, T>> + 'a>;

/// Values with valid offsets of rows and groups, and the bytes that one chunk may take.
#[derive(Clone, Copy)]
pub struct Cutter<'a, T> {
    pub values: &'a [T],
    pub rows: &'a [u64],
    pub groups: &'a [u64],
    pub room: usize,
}

impl<'a, T: Number> Cutter<'a, T> {
    /// The chunks, in the order of their results.
    pub fn chunks(self, axis: Axis) -> Chunks<'a, T> {
        let (mut first, end) = (0, if axis == Axis::Rows { self.rows.len() } else { self.groups.len() } - 1);
        let next = move || {
            let start = Some(first).filter(|&start| start < end)?;
            let whole =
                if axis == Axis::Rows { self.rows_that_fit(start) } else { self.groups_that_fit(start) };
            first += whole.max(1);
            Some(match (whole, axis) {
                (0, Axis::Rows) => self.fragments_of_row(start),
                (0, Axis::Columns) => self.fragments_of_group(start),
                (_, Axis::Rows) => self.whole_groups(&[start as u64, first as u64]),
                (_, Axis::Columns) => self.whole_groups(&self.groups[start..=first]),
            })
        };
        Box::new(iter::from_fn(next).flatten())
    }

    fn row(self, row: usize) -> &'a [T] {
        &self.values[self.rows[row] as usize..self.rows[row + 1] as usize]
    }

    fn rows_that_fit(self, first: usize) -> usize {
        let values = |rows: usize| (self.rows[first + rows] - self.rows[first]) as usize;
        last_that_fits(0, self.rows.len() - 1 - first, |rows| {
            cost::of_rows::<T>(values(rows), rows) <= self.room
        })
    }

    fn groups_that_fit(self, first: usize) -> usize {
        let mut cost = ColumnsCost::default();
        let fits = |&&[start, end]: &&[u64; 2]| {
            let offsets = &self.rows[start as usize..=end as usize];
            // This spares the walk over the rows of a group that is far too large.
            if (offsets[offsets.len() - 1] - offsets[0]) as usize > self.room / size_of::<T>() {
                return false;
            }
            cost = cost.with_group(offsets);
            cost.bytes::<T>() <= self.room
        };
        self.groups[first..].array_windows().take_while(fits).count()
    }

    /// One chunk with the groups whose first rows, and then their end, are `groups`.
    fn whole_groups(self, groups: &[u64]) -> Chunks<'a, T> {
        fn from_zero(offsets: &[u64]) -> Cow<'_, [u64]> {
            if offsets[0] == 0 {
                offsets.into()
            } else {
                offsets.iter().map(|offset| offset - offsets[0]).collect()
            }
        }
        let rows = &self.rows[groups[0] as usize..=groups[groups.len() - 1] as usize];
        Box::new(iter::once(Chunk {
            values: self.values[rows[0] as usize..rows[rows.len() - 1] as usize].into(),
            row_offsets: from_zero(rows),
            group_offsets: from_zero(groups).into_owned(),
            fragment: None,
        }))
    }

    fn fragments_of_row(self, row: usize) -> Chunks<'a, T> {
        let row = self.row(row);
        let step = last_that_fits(0, row.len(), |values| cost::of_rows::<T>(values, 1) <= self.room).max(1);
        // Even an empty row has a result.
        Box::new((0..row.len().max(1)).step_by(step).map(move |first| {
            let end = row.len().min(first + step);
            Chunk {
                values: row[first..end].into(),
                row_offsets: vec![0, (end - first) as u64].into(),
                group_offsets: vec![0, 1],
                fragment: Some(Fragment {
                    positions: Positions::Below(row.len()),
                    first,
                    is_last: end == row.len(),
                }),
            }
        }))
    }

    /// Goes down each range of columns in turn, through only the rows that reach it.
    fn fragments_of_group(self, group: usize) -> Chunks<'a, T> {
        let (origin, end) = (self.groups[group] as usize, self.groups[group + 1] as usize);
        // One row's results take a small part of the room, and leave the rest to the values of many rows.
        let fits = |width| ColumnsCost::default().with_row(width).bytes::<T>() <= self.room / 8;
        let width = last_that_fits(0, self.room, fits).max(1);
        let next_range = move |(rows, columns): &(Positions, Range<usize>)| {
            let reaches = |row: &usize| self.row(origin + row).len() > columns.end;
            let rows: Vec<_> = (0..rows.len()).map(|index| rows.get(index)).filter(reaches).collect();
            (!rows.is_empty()).then(|| (Positions::Listed(rows.into()), columns.end..columns.end + width))
        };
        let ranges = iter::successors(Some((Positions::Below(end - origin), 0..width)), next_range);
        Box::new(ranges.flat_map(move |(rows, columns)| {
            let mut first = 0;
            iter::from_fn(move || {
                let chunk =
                    (first < rows.len()).then(|| self.fragment_of_columns(origin, &rows, first, &columns))?;
                first += chunk.row_offsets.len() - 1;
                Some(chunk)
            })
        }))
    }

    /// The `columns` of as many `rows` as fit, from the index `first` on. The rows count from the row `origin`.
    fn fragment_of_columns(
        self,
        origin: usize,
        rows: &Positions,
        first: usize,
        columns: &Range<usize>,
    ) -> Chunk<'a, T> {
        let cells = |index: usize| {
            let row = self.row(origin + rows.get(index));
            &row[columns.start..row.len().min(columns.end)]
        };
        // Working out the bytes takes longer than counting a row. So rows are added many at a time while they fit.
        let (mut row_offsets, mut cost) = (vec![0], ColumnsCost::default());
        let (mut end, mut step) = (first, 1024);
        while end < rows.len() && step > 0 {
            let (next, mut more) = (rows.len().min(end + step), cost);
            let mut len = row_offsets[end - first];
            row_offsets.extend((end..next).map(|index| {
                let added = cells(index).len();
                (more, len) = (more.with_row(added), len + added as u64);
                len
            }));
            if next == first + 1 || more.bytes::<T>() <= self.room {
                (end, cost) = (next, more);
            } else {
                row_offsets.truncate(end - first + 1);
                step /= 2;
            }
        }
        let len = row_offsets[end - first] as usize;
        let [from, to] = [rows.get(first), rows.get(end - 1) + 1].map(|row| self.rows[origin + row] as usize);
        let values = if to - from == len {
            self.values[from..to].into()
        } else {
            let mut gathered = Vec::with_capacity(len);
            (first..end).for_each(|index| gathered.extend_from_slice(cells(index)));
            gathered.into()
        };
        let fragment = Some(Fragment { positions: rows.clone(), first, is_last: end == rows.len() });
        Chunk {
            values,
            row_offsets: row_offsets.into(),
            group_offsets: vec![0, (end - first) as u64],
            fragment,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Jagged3;

    fn chunks<T: Number>(data: &Jagged3<T>, axis: Axis) -> Vec<Chunk<'_, T>> {
        let (values, rows, groups) = (data.values(), data.row_offsets(), data.group_offsets());
        Cutter { values, rows, groups, room: 32 << 10 }.chunks(axis).collect()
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
        fn first<T: Number>(rows: Vec<Vec<T>>, axis: Axis) -> usize {
            chunks(&vec![rows].into(), axis)[0].values.len()
        }
        assert_eq!(first(vec![vec![0.0f64; 9000]], Axis::Rows), 4062);
        assert_eq!(first(vec![vec![0.0f32; 9000]], Axis::Rows), 8080);
        assert_eq!(first(vec![vec![0.0f64]; 9000], Axis::Rows), 339);
        assert_eq!(first(vec![vec![0.0f64; 9000]], Axis::Columns), 46);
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
