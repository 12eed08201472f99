//! Two levels: rows of values.

use std::ops::{Index, IndexMut, Range};

use super::offsets::Offsets;
use crate::error::Result;

/// Rows of unequal length in two flat arrays, laid out as Arrow's `LargeList`.
/// `jagged[row][column]` is a value.
///
/// ```text
/// rows     [1 2] [] [3 4 5]
/// values    1 2 3 4 5
/// offsets   0 2 2 5          row r is values[offsets[r]..offsets[r + 1]]
/// ```
///
/// The offsets start at 0, never decrease and end at the number of values.
///
/// ```
/// let jagged = warpline::Jagged::from(vec![vec![1, 2], vec![], vec![3, 4, 5]]);
/// assert_eq!(jagged[2], [3, 4, 5]);
/// assert_eq!(jagged.values(), [1, 2, 3, 4, 5]);
/// assert_eq!(jagged.offsets(), [0, 2, 2, 5]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Jagged<T> {
    values: Vec<T>,
    offsets: Offsets,
}

impl<T> Jagged<T> {
    /// No rows.
    pub fn new() -> Self {
        Self::with_capacity(0, 0)
    }

    /// No rows, with room for `rows` rows that hold `values` values in all.
    pub fn with_capacity(rows: usize, values: usize) -> Self {
        Self { values: Vec::with_capacity(values), offsets: Offsets::with_capacity(rows) }
    }

    /// Takes flat values and the offsets that cut them into rows, without a copy.
    ///
    /// Fails unless the offsets start at 0, never decrease and end at `values.len()`.
    pub fn from_parts(values: Vec<T>, offsets: Vec<u64>) -> Result<Self> {
        let offsets = Offsets::try_new(offsets, values.len(), "row", "values")?;
        Ok(Self { values, offsets })
    }

    /// The values and the offsets, without a copy.
    pub fn into_parts(self) -> (Vec<T>, Vec<u64>) {
        (self.values, self.offsets.into_vec())
    }

    /// Adds a row after the last one.
    pub fn push_row(&mut self, row: impl IntoIterator<Item = T>) {
        /// Takes back the values of a row whose iterator panics, as they belong to no row.
        struct Rollback<'a, T>(&'a mut Jagged<T>);
        impl<T> Drop for Rollback<'_, T> {
            fn drop(&mut self) {
                self.0.values.truncate(self.0.offsets.end());
            }
        }
        let guard = Rollback(self);
        guard.0.values.extend(row);
        guard.0.offsets.push(guard.0.values.len());
    }

    /// The number of rows, empty ones included.
    pub fn rows(&self) -> usize {
        self.offsets.parts()
    }

    /// The number of columns, which is the length of the longest row. It takes a pass over the offsets.
    pub fn columns(&self) -> usize {
        self.offsets.spans().map(|span| span.len()).max().unwrap_or(0)
    }

    /// All values, row after row.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// All values, row after row, for changing them.
    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// Where each row starts in [`values`](Self::values), and then where the last one ends.
    pub fn offsets(&self) -> &[u64] {
        self.offsets.as_slice()
    }

    /// One row, or `None` past the last.
    pub fn get(&self, row: usize) -> Option<&[T]> {
        self.offsets.span(row).map(|span| &self.values[span])
    }

    /// The rows, from the first to the last.
    pub fn iter_rows(&self) -> impl ExactSizeIterator<Item = &[T]> + DoubleEndedIterator + Clone {
        self.offsets.spans().map(|span| &self.values[span])
    }

    /// The same rows with `convert` applied to every value.
    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Jagged<U> {
        Jagged { values: self.values.into_iter().map(convert).collect(), offsets: self.offsets }
    }

    fn span(&self, row: usize) -> Range<usize> {
        self.offsets.span(row).unwrap_or_else(|| panic!("there is no row {row} among {} rows", self.rows()))
    }
}

impl<T: Clone> Jagged<T> {
    /// Copies rows such as those of a `Vec<Vec<T>>`.
    pub fn from_rows<R: AsRef<[T]>>(rows: &[R]) -> Self {
        let mut jagged = Self::with_capacity(rows.len(), rows.iter().map(|row| row.as_ref().len()).sum());
        jagged.extend(rows.iter().map(|row| row.as_ref().iter().cloned()));
        jagged
    }

    /// Copies the values into a `Vec` per row.
    pub fn to_rows(&self) -> Vec<Vec<T>> {
        self.iter_rows().map(<[T]>::to_vec).collect()
    }
}

impl<T> Default for Jagged<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> From<Vec<Vec<T>>> for Jagged<T> {
    fn from(rows: Vec<Vec<T>>) -> Self {
        let mut jagged = Self::with_capacity(rows.len(), rows.iter().map(Vec::len).sum());
        jagged.extend(rows);
        jagged
    }
}

impl<T> From<Jagged<T>> for Vec<Vec<T>> {
    fn from(jagged: Jagged<T>) -> Self {
        let mut values = jagged.values.into_iter();
        jagged.offsets.spans().map(|span| values.by_ref().take(span.len()).collect()).collect()
    }
}

impl<T, R: IntoIterator<Item = T>> Extend<R> for Jagged<T> {
    fn extend<I: IntoIterator<Item = R>>(&mut self, rows: I) {
        rows.into_iter().for_each(|row| self.push_row(row));
    }
}

impl<T, R: IntoIterator<Item = T>> FromIterator<R> for Jagged<T> {
    fn from_iter<I: IntoIterator<Item = R>>(rows: I) -> Self {
        let mut jagged = Self::new();
        jagged.extend(rows);
        jagged
    }
}

/// Panics if there is no such row.
impl<T> Index<usize> for Jagged<T> {
    type Output = [T];

    fn index(&self, row: usize) -> &[T] {
        &self.values[self.span(row)]
    }
}

/// Panics if there is no such row.
impl<T> IndexMut<usize> for Jagged<T> {
    fn index_mut(&mut self, row: usize) -> &mut [T] {
        let span = self.span(row);
        &mut self.values[span]
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;

    #[test]
    fn nested_vecs_come_back_with_their_empty_rows() {
        let rows = vec![vec![], vec![1, 2], vec![], vec![], vec![3], vec![]];
        let jagged = Jagged::from(rows.clone());
        assert_eq!(jagged.offsets(), [0, 0, 2, 2, 2, 3, 3]);
        assert_eq!((jagged.rows(), jagged.columns(), jagged.get(6)), (6, 2, None));
        assert_eq!(jagged, Jagged::from_rows(&rows));
        assert_eq!(jagged, rows.iter().map(|row| row.iter().copied()).collect());
        assert_eq!(jagged.to_rows(), rows);
        assert_eq!(Vec::from(jagged), rows);
    }

    #[test]
    fn parts_move_without_a_copy() {
        let values = vec![1, 2, 3];
        let address = values.as_ptr();
        let (values, offsets) = Jagged::from_parts(values, vec![0, 1, 3]).unwrap().into_parts();
        assert_eq!((values.as_ptr(), offsets), (address, vec![0, 1, 3]));
    }

    #[test]
    fn wrong_offsets_are_refused_by_name() {
        let cases: [(&[u64], &str); 5] = [
            (&[], "are empty"),
            (&[1, 3], "start at 1"),
            (&[0, 2, 1, 3], "row 1 starts at 2 and ends at 1"),
            (&[0, 4], "overrun"),
            (&[0, 2], "leave out"),
        ];
        for (offsets, cause) in cases {
            let error = Jagged::from_parts(vec![1, 2, 3], offsets.to_vec()).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn a_panicking_row_leaves_no_stray_values() {
        let mut jagged = Jagged::from(vec![vec![1]]);
        let row = (0..3).inspect(|&value| assert!(value < 2));
        assert!(catch_unwind(AssertUnwindSafe(|| jagged.push_row(row))).is_err());
        assert_eq!(jagged.into_parts(), (vec![1], vec![0, 1]));
    }
}
