//! Applies the chosen columns and the marks of missing values to rows that came from an array.

use std::path::Path;

use super::matrix::uneven;
use super::values::reserve;
use crate::data::{Matrix, longest_row};
use crate::error::{Error, Result};
use crate::io::text::{Choice, Layout, Options};
use crate::io::{Missing, Real};

/// Whether the options ask for less than all values.
pub(super) fn applies(options: &Options) -> bool {
    !options.columns.is_empty() || !options.missing_values.is_empty()
}

/// Rewrites the rows between `offsets`, which are the last of `values` and still have their gaps.
pub(super) fn apply<T: Real>(
    path: &Path,
    options: &Options,
    values: &mut Vec<T>,
    offsets: &mut [u64],
) -> Result<()> {
    let Some(mut ranges) = options.columns.iter().map(Choice::numbers).collect::<Option<Vec<_>>>() else {
        return Err(Error::format(path, "an array has no header; give --use-columns numbers from 0"));
    };
    if ranges.is_empty() {
        ranges.push(0..=usize::MAX);
    }
    let layout = Layout::without_header(ranges, 0);
    layout.misfit(longest_row(offsets)).map_or(Ok(()), |message| Err(Error::format(path, message)))?;

    let (base, mut chosen) = (offsets[0] as usize, Vec::new());
    let mut start = base;
    for (index, end) in offsets[1..].iter_mut().enumerate() {
        let row = &values[std::mem::replace(&mut start, *end as usize)..*end as usize];
        let mut columns: Vec<_> = layout.columns(row.len()).collect();
        while columns.pop_if(|column| *column >= row.len()).is_some() {}
        reserve(&mut chosen, columns.len())?;
        for column in columns {
            match (row.get(column), options.missing) {
                (Some(value), _) if value.is_gap() => chosen.extend(options.keep_gaps.then_some(T::GAP)),
                (Some(&value), _) if !options.marks_missing(value.into()) => chosen.push(value),
                (_, Missing::Skip) => chosen.extend(options.keep_gaps.then_some(T::GAP)),
                (_, Missing::Nan) => chosen.push(T::round_f64(f64::NAN)),
                (_, Missing::Refuse) => {
                    let advice = "give --missing skip or --missing nan";
                    let message = format_args!("row {index} has no value in column {column}; {advice}");
                    return Err(Error::format(path, message));
                }
            }
        }
        *end = (base + chosen.len()) as u64;
    }
    values.truncate(base);
    reserve(values, chosen.len())?;
    values.append(&mut chosen);
    Ok(())
}

/// As [`apply`], for rows that must keep one length.
pub(super) fn from_matrix<T: Real>(path: &Path, options: &Options, matrix: Matrix<T>) -> Result<Matrix<T>> {
    if !applies(options) {
        return Ok(matrix);
    }
    let mut offsets: Vec<_> = (0..=matrix.rows()).map(|row| (row * matrix.columns()) as u64).collect();
    let mut values = matrix.into_values();
    apply(path, options, &mut values, &mut offsets)?;
    let columns = offsets.get(1).copied().unwrap_or(0);
    match offsets.windows(2).map(|pair| pair[1] - pair[0]).find(|&length| length != columns) {
        Some(found) => Err(uneven(path, None, found, columns, " as in the first row; give --missing nan")),
        None => Matrix::from_vec(offsets.len() - 1, columns as usize, values),
    }
}
