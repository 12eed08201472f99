//! The places of missing values, which a packed file keeps apart from its values.

use rayon::prelude::*;

use crate::data::Jagged3;
use crate::io::Real;
use crate::sys::GRAIN;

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

/// Opens a gap at each of the ascending `places`, which count the gaps before them too.
pub(super) fn open<T: Real>(places: &[usize], values: &mut Vec<T>) {
    let mut end = values.len();
    values.resize(end + places.len(), T::GAP);
    // From the back, each stretch of values moves by the number of gaps before it.
    for (earlier, &at) in places.iter().enumerate().rev() {
        values.copy_within(at - earlier..end, at + 1);
        values[at] = T::GAP;
        end = at - earlier;
    }
}
