//! A dense matrix on the host.

use std::ops::{Index, IndexMut};

use crate::error::{Result, ensure};

/// A dense matrix in row-major order. `matrix[row][column]` is a cell.
///
/// ```
/// let matrix = warpline::Matrix::from_rows(&[vec![1.0, 2.0], vec![3.0, 4.0]])?;
/// assert_eq!(matrix[1][0], 3.0);
/// assert_eq!(matrix.values(), [1.0, 2.0, 3.0, 4.0]);
/// # Ok::<(), warpline::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Matrix<T> {
    rows: usize,
    columns: usize,
    values: Vec<T>,
}

impl<T> Matrix<T> {
    /// Takes `values` as `rows` rows of `columns` cells. Fails if their number does not match.
    pub fn from_vec(rows: usize, columns: usize, values: Vec<T>) -> Result<Self> {
        ensure!(
            rows.checked_mul(columns) == Some(values.len()),
            "{} values do not make a matrix of {rows} rows and {columns} columns",
            values.len()
        );
        Ok(Self { rows, columns, values })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of cells in each row.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// All cells, row after row.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// All cells, row after row, for changing them.
    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// All cells, row after row, without a copy.
    pub fn into_values(self) -> Vec<T> {
        self.values
    }

    /// The rows, from the first to the last.
    pub fn iter_rows(&self) -> impl ExactSizeIterator<Item = &[T]> {
        (0..self.rows).map(|row| &self[row])
    }

    fn span(&self, row: usize) -> std::ops::Range<usize> {
        assert!(row < self.rows, "row {row} is outside a matrix of {} rows", self.rows);
        row * self.columns..(row + 1) * self.columns
    }
}

impl<T: Clone> Matrix<T> {
    /// Copies a flat slice as `rows` rows of `columns` cells. Fails if their number does not match.
    pub fn from_slice(rows: usize, columns: usize, values: &[T]) -> Result<Self> {
        Self::from_vec(rows, columns, values.to_vec())
    }

    /// Copies rows such as those of a `Vec<Vec<T>>`. Fails if they differ in length.
    pub fn from_rows<R: AsRef<[T]>>(rows: &[R]) -> Result<Self> {
        let columns = rows.first().map_or(0, |row| row.as_ref().len());
        for (index, row) in rows.iter().enumerate() {
            let len = row.as_ref().len();
            ensure!(
                len == columns,
                "the matrix is ragged: row {index} has {len} values, row 0 has {columns}"
            );
        }
        let mut values = Vec::with_capacity(rows.len() * columns);
        for row in rows {
            values.extend_from_slice(row.as_ref());
        }
        Self::from_vec(rows.len(), columns, values)
    }

    /// Copies the matrix into a `Vec` per row.
    pub fn to_rows(&self) -> Vec<Vec<T>> {
        self.iter_rows().map(<[T]>::to_vec).collect()
    }
}

/// Panics if there is no such row.
impl<T> Index<usize> for Matrix<T> {
    type Output = [T];

    fn index(&self, row: usize) -> &[T] {
        &self.values[self.span(row)]
    }
}

/// Panics if there is no such row.
impl<T> IndexMut<usize> for Matrix<T> {
    fn index_mut(&mut self, row: usize) -> &mut [T] {
        let span = self.span(row);
        &mut self.values[span]
    }
}
