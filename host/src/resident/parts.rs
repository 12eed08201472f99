//! Rows and columns as the operations see them, whichever type holds them.

use std::ops::Range;
use std::sync::OnceLock;

use super::column_index::ColumnIndex;
use crate::data::longest_row;
use crate::runtime::View;

/// Rows of one length. The last row is shorter if the values end before it does.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EvenRows {
    pub count: usize,
    pub len: usize,
    /// The distance from one row's start to the next, at least `len`. It is greater only in a matrix.
    pub pitch: usize,
}

/// Where each row lies among some values. Kernels trust this: offsets start at 0, never decrease, and end with the
/// values, and even rows end where the values do.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Rows<Offsets> {
    Offsets(Offsets),
    Even(EvenRows),
}

impl<'a> Rows<View<'a, u64>> {
    pub fn count(self) -> usize {
        match self {
            Self::Offsets(offsets) => offsets.len() - 1,
            Self::Even(even) => even.count,
        }
    }

    /// How many of `values` lie in a row, and not in a gap between two.
    pub fn held(self, values: usize) -> usize {
        match self {
            Self::Offsets(_) => values,
            Self::Even(even) => values.min(even.count * even.len),
        }
    }

    /// The rows of the CPU or the emulator.
    pub fn host(self) -> Rows<&'a [u64]> {
        match self {
            Self::Offsets(offsets) => Rows::Offsets(offsets.host()),
            Self::Even(even) => Rows::Even(even),
        }
    }
}

impl Rows<&[u64]> {
    /// Where `row` lies among this many `values`.
    #[inline(always)]
    pub fn range(self, row: usize, values: usize) -> Range<usize> {
        match self {
            Self::Offsets(offsets) => offsets[row] as usize..offsets[row + 1] as usize,
            Self::Even(even) => values.min(row * even.pitch)..values.min(row * even.pitch + even.len),
        }
    }
}

/// Values whose rows each get a result.
#[derive(Clone, Copy)]
pub(crate) struct ByRow<'a, T> {
    pub values: View<'a, T>,
    pub rows: Rows<View<'a, u64>>,
}

/// Values whose columns each get a result.
#[derive(Clone, Copy)]
pub(crate) struct ByColumn<'a, T> {
    pub values: View<'a, T>,
    pub columns: Columns<'a>,
}

/// The shape of some columns.
#[derive(Clone, Copy)]
pub(crate) struct Columns<'a> {
    /// [`Rows::Even`] wherever the rows are that, even if they also have offsets, which then need not be read.
    pub rows: Rows<View<'a, u64>>,
    /// The length of the longest row.
    pub longest: usize,
    /// Set if each group has columns of its own.
    pub groups: Option<Groups<'a>>,
    /// The number of columns in all groups together.
    pub count: usize,
    /// Where the index is kept once an operation has built it. Even rows without groups need none.
    pub index: Option<&'a OnceLock<ColumnIndex>>,
}

/// Groups of rows, each with as many columns as its longest row has values.
#[derive(Clone, Copy)]
pub(crate) struct Groups<'a> {
    /// The first row of each group, and then the number of rows.
    pub first_rows: View<'a, u64>,
    /// The first result of each group, and then the number of results.
    pub first_columns: View<'a, u64>,
}

impl<'a> Columns<'a> {
    /// The columns of all rows together. `last_start` is where the last row starts, or 0 if there is none.
    pub fn of_rows(
        offsets: View<'a, u64>,
        longest: usize,
        last_start: usize,
        index: &'a OnceLock<ColumnIndex>,
    ) -> Self {
        let count = offsets.len() - 1;
        let is_even = count.saturating_sub(1).checked_mul(longest) == Some(last_start);
        let even = EvenRows { count, len: longest, pitch: longest };
        let rows = if is_even { Rows::Even(even) } else { Rows::Offsets(offsets) };
        Self { rows, longest, groups: None, count: longest, index: Some(index) }
    }
}

/// [`Groups::first_columns`], for valid offsets on the host.
pub(crate) fn first_columns(row_offsets: &[u64], group_offsets: &[u64]) -> Vec<u64> {
    let ends = group_offsets.array_windows().scan(0, |columns, &[first, end]| {
        *columns += longest_row(&row_offsets[first as usize..=end as usize]) as u64;
        Some(*columns)
    });
    [0].into_iter().chain(ends).collect()
}

/// Where the last row that valid `offsets` cut starts, or 0 if there is none.
pub(crate) fn last_start(offsets: &[u64]) -> usize {
    offsets[offsets.len().saturating_sub(2)] as usize
}
