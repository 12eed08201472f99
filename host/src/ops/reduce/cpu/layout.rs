//! Where rows lie, whether offsets cut them or they are even.
//!
//! An *index* counts only the values in rows. A *place* among the values also counts the gaps between rows.

use crate::resident::Rows;
use crate::sys::GRAIN;

/// Values in one task.
pub const TASK: usize = GRAIN / 4;

#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub rows: Rows<&'a [u64]>,
    /// The number of rows.
    pub count: usize,
    /// The number of values in all rows together.
    pub held: usize,
    /// The number of values between one row's end and the next one's start.
    pub gap: usize,
}

impl<'a> Layout<'a> {
    pub fn new(rows: Rows<&'a [u64]>, values: usize) -> Self {
        match rows {
            Rows::Offsets(offsets) => Self { rows, count: offsets.len() - 1, held: values, gap: 0 },
            Rows::Even(even) => {
                let last = even.count.checked_sub(1);
                let held = last.map_or(0, |last| last * even.len + rows.range(last, values).len());
                Self { rows, count: even.count, held, gap: if held == 0 { 0 } else { even.pitch - even.len } }
            }
        }
    }

    /// The index at which `row` starts. The row after the last starts at the end.
    #[inline]
    pub fn start(&self, row: usize) -> usize {
        match self.rows {
            Rows::Offsets(offsets) => offsets[row] as usize,
            Rows::Even(even) => self.held.min(row * even.len),
        }
    }

    /// The place of the value of `row` that has `index`.
    #[inline]
    pub fn place(&self, row: usize, index: usize) -> usize {
        index + row * self.gap
    }

    /// The row that holds the value with `index`.
    pub fn row_of(&self, index: usize) -> usize {
        match self.rows {
            Rows::Offsets(offsets) => offsets.partition_point(|&start| start <= index as u64) - 1,
            Rows::Even(even) => index / even.len,
        }
    }

    /// The [`start`](Self::start)s of as many rows from `first` on as `room` has room for.
    pub fn starts<'b>(&'b self, first: usize, room: &'b mut [u64]) -> &'b [u64] {
        match self.rows {
            Rows::Offsets(offsets) => &offsets[first..first + room.len()],
            Rows::Even(_) => {
                (first..).zip(&mut *room).for_each(|(row, start)| *start = self.start(row) as u64);
                room
            }
        }
    }
}
