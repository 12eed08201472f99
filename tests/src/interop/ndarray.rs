//! Matrices to and from ndarray.

use ndarray::{Array2, s};
use warpline::Matrix;

use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![once: any_strides_convert]
}

fn any_strides_convert() -> Outcome {
    let whole = Array2::from_shape_fn((6, 8), |(row, column)| 10 * row + column);
    let slices = [s![.., ..], s![2..4, ..], s![1..;2, ..;-3], s![..;-1, 2..3], s![3..3, ..], s![.., 4..4]];
    for array in
        slices.iter().map(|slice| whole.clone().slice_move(slice)).chain([whole.clone().reversed_axes()])
    {
        let expected: Vec<Vec<usize>> = (0..array.nrows())
            .map(|row| (0..array.ncols()).map(|column| array[[row, column]]).collect())
            .collect();
        for matrix in [Matrix::from(&array), Matrix::from(array.view()), Matrix::from(array.clone())] {
            assert_eq!(matrix.to_rows(), expected);
            assert_eq!(Array2::try_from(matrix)?, array);
        }
    }
    let address = whole.as_ptr();
    assert_eq!(Array2::try_from(Matrix::from(whole))?.as_ptr(), address);
    Ok(())
}
