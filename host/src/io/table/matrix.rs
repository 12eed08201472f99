//! Makes a matrix of rows that should have one length.

use std::path::Path;

use crate::data::Matrix;
use crate::error::{Error, Result};
use crate::io::Real;

pub(super) fn uneven(path: &Path, line: Option<u64>, found: u64, expected: u64, advice: &str) -> Error {
    Error::format_at(
        path,
        line,
        None,
        format_args!("found a row of length {found}, expected {expected}{advice}"),
    )
}

/// The matrix of rows in which a [gap](Real::GAP) stands for each empty cell at the end. Those that the matrix
/// needs become NaN, and the others were padding. `lines` has each row's line.
pub(super) fn fill_up<T: Real>(
    path: &Path,
    mut values: Vec<T>,
    offsets: &[u64],
    lines: &[u64],
) -> Result<Matrix<T>> {
    let rows = || offsets.windows(2).map(|pair| pair[0] as usize..pair[1] as usize);
    let filled = || rows().map(|row| values[row].iter().take_while(|value| !value.is_gap()).count());
    let (least, most) = (filled().min().unwrap_or(0), filled().max().unwrap_or(0));
    // A triangle without its diagonal leaves the last column empty throughout.
    let is_square = least < most && most < lines.len() && rows().all(|row| row.len() == lines.len());
    let columns = if is_square { lines.len() } else { most };
    for (index, row) in rows().enumerate() {
        if row.len() < columns {
            return Err(uneven(
                path,
                Some(lines[index]),
                row.len() as u64,
                columns as u64,
                " as in the longest row",
            ));
        }
        values.copy_within(row.start..row.start + columns, index * columns);
    }
    values.truncate(lines.len() * columns);
    values.iter_mut().filter(|value| value.is_gap()).for_each(|value| *value = T::round_f64(f64::NAN));
    Matrix::from_vec(lines.len(), columns, values)
}
