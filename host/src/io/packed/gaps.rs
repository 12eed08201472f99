//! The places of missing values, which a packed file keeps apart from its values.

use rayon::prelude::*;

use crate::data::Jagged3;
use crate::error::{Error, Result, ensure};
use crate::io::Real;
use crate::sys::{GRAIN, fallibly};

/// The array's name.
pub(super) const NAME: &str = "gap_places";

pub(super) fn count<T: Real>(values: &[T]) -> usize {
    values.par_chunks(GRAIN).map(|values| values.iter().filter(|value| value.is_gap()).count()).sum()
}

/// The row and the column of each gap, in order.
pub(super) fn places<T: Real>(data: &Jagged3<T>) -> impl Iterator<Item = [u64; 2]> {
    (0..).zip(data.as_jagged().iter_rows()).flat_map(|(row, values)| {
        (0..).zip(values).filter(|(_, value)| value.is_gap()).map(move |(column, _)| [row, column])
    })
}

/// Where each row ends once the gaps are closed.
pub(super) fn closed_ends<T: Real>(data: &Jagged3<T>) -> impl Iterator<Item = u64> {
    data.as_jagged().iter_rows().scan(0, |end, values| {
        *end += values.iter().filter(|value| !value.is_gap()).count() as u64;
        Some(*end)
    })
}

/// Fails unless the places are in order, and each lies in a row or at its end.
pub(super) fn check(places: &[[u64; 2]], row_offsets: &[u64]) -> Result<()> {
    ensure!(places.is_sorted_by(|a, b| a < b), "the places are out of order, or one is repeated");
    let rows = row_offsets.len() as u64 - 1;
    for gaps in places.chunk_by(|a, b| a[0] == b[0]) {
        let [row, column] = gaps[gaps.len() - 1];
        ensure!(row < rows, "found row {row}, expected one of the {rows} rows");
        let cells = row_offsets[row as usize + 1] - row_offsets[row as usize] + gaps.len() as u64;
        ensure!(column < cells, "found column {column} in row {row}, which has {cells} cells");
    }
    Ok(())
}

/// Opens a gap at each of the checked `places`. The rows are the last of `values`.
pub(super) fn open<T: Real>(places: &[[u64; 2]], row_offsets: &mut [u64], values: &mut Vec<T>) -> Result<()> {
    if places.is_empty() {
        return Ok(());
    }
    let mut end = values.len();
    let start = end - row_offsets[row_offsets.len() - 1] as usize;
    fallibly(|| values.try_reserve(places.len())).map_err(|_| Error::host_is_full::<T>(places.len()))?;
    values.resize(end + places.len(), T::GAP);
    let mut before = 0;
    for (row, offset) in (0..).zip(&mut *row_offsets) {
        before += places[before..].iter().take_while(|place| place[0] < row).count();
        *offset += before as u64;
    }
    // From the back, each stretch of values moves by the number of gaps before it.
    for (earlier, &[row, column]) in places.iter().enumerate().rev() {
        let at = start + (row_offsets[row as usize] + column) as usize;
        values.copy_within(at - earlier..end, at + 1);
        values[at] = T::GAP;
        end = at - earlier;
    }
    Ok(())
}
