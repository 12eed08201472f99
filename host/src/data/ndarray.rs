//! Conversions between [`Matrix`] and ndarray's matrices.

use ndarray::{Array2, ArrayBase, ArrayView2, Data, Ix2};

use super::Matrix;
use crate::error::{Error, Result};

/// Copies a matrix of any strides.
///
/// ```
/// let array = ndarray::array![[1, 2], [3, 4]];
/// assert_eq!(warpline::Matrix::from(&array.t()).values(), [1, 3, 2, 4]);
/// ```
impl<T: Clone, S: Data<Elem = T>> From<&ArrayBase<S, Ix2>> for Matrix<T> {
    fn from(array: &ArrayBase<S, Ix2>) -> Self {
        let values = array.as_slice().map_or_else(|| array.iter().cloned().collect(), <[T]>::to_vec);
        Self::from_vec(array.nrows(), array.ncols(), values).expect("an array has a value for each cell")
    }
}

/// Copies a matrix of any strides.
impl<T: Clone> From<ArrayView2<'_, T>> for Matrix<T> {
    fn from(view: ArrayView2<T>) -> Self {
        Self::from(&view)
    }
}

/// Takes over the array's memory if it is in row-major order, and copies it otherwise.
impl<T: Clone> From<Array2<T>> for Matrix<T> {
    fn from(array: Array2<T>) -> Self {
        if !array.is_standard_layout() {
            return Self::from(&array);
        }
        let (rows, columns) = array.dim();
        // An array that was sliced in place keeps the values around it.
        let (mut values, start) = array.into_raw_vec_and_offset();
        values.drain(..start.unwrap_or(0));
        values.truncate(rows * columns);
        Self::from_vec(rows, columns, values).expect("an array has a value for each cell")
    }
}

/// Takes over the matrix's memory. Fails only for an empty matrix with a side above `isize::MAX`.
impl<T> TryFrom<Matrix<T>> for Array2<T> {
    type Error = Error;

    fn try_from(matrix: Matrix<T>) -> Result<Self> {
        Self::from_shape_vec((matrix.rows(), matrix.columns()), matrix.into_values()).map_err(Error::invalid)
    }
}
