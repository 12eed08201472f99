//! Turning columns into rows on the CPU.
//!
//! The rows are cut into bands. Each band counts its values in every column, and the sums of those counts tell it where
//! its part of each column starts.

use std::ops::Range;

use super::rows::{HostRows, Shared, by_size};
use crate::error::Result;
use crate::ops::order::job::Input;
use crate::sys::{host_vec, parallel};

const MOST_BANDS: usize = 32;
/// The fewest values in a band for each of its counts.
const VALUES_PER_COUNT: usize = 64;

/// Writes the values column by column, and the offsets of the columns. There is at least one column.
///
/// `groups` has the first row and the first column of each group.
pub fn transpose(
    input: Input,
    groups: Option<[&[u64]; 2]>,
    values: &mut [u8],
    offsets: &mut [u64],
) -> Result<()> {
    let (rows, columns) = (HostRows::new(input), offsets.len() - 1);
    let whole = [[0, rows.layout.count as u64], [0, columns as u64]];
    let [first_rows, first_columns] = groups.unwrap_or([&whole[0], &whole[1]]);
    let bands = (rows.layout.held / columns / VALUES_PER_COUNT).clamp(1, MOST_BANDS);
    // Calls `visit` with those rows of each group that lie in a band, and with the group's columns.
    let for_groups = |band: usize, visit: &mut dyn FnMut(Range<usize>, Range<usize>)| {
        let [mut row, end] =
            [band, band + 1].map(|band| rows.layout.count.min(band * rows.layout.count.div_ceil(bands)));
        let mut group = first_rows.partition_point(|&first| first as usize <= row) - 1;
        while row < end {
            let group_end = end.min(first_rows[group + 1] as usize);
            visit(row..group_end, first_columns[group] as usize..first_columns[group + 1] as usize);
            (row, group) = (group_end, group + 1);
        }
    };

    let mut next = host_vec::<usize>(bands * columns)?;
    parallel::for_chunks(&mut next, columns, &|band, counts| {
        for_groups(band, &mut |own_rows, own_columns| {
            // A row counts in its last column, and so in all before that.
            let counts = &mut counts[own_columns];
            own_rows
                .filter_map(|row| rows.places(row).len().checked_sub(1))
                .for_each(|last| counts[last] += 1);
            (1..counts.len()).rev().for_each(|column| counts[column - 1] += counts[column]);
        });
    });
    let mut start = 0;
    for (column, offset) in offsets[..columns].iter_mut().enumerate() {
        *offset = start as u64;
        (0..bands).for_each(|band| start += std::mem::replace(&mut next[band * columns + column], start));
    }
    offsets[columns] = start as u64;

    let values = Shared::new(values);
    parallel::for_chunks(&mut next, columns, &|band, next| {
        for_groups(band, &mut |own_rows, own_columns| {
            by_size(
                rows.size(),
                #[inline(always)]
                |size| {
                    for row in own_rows.clone() {
                        for (value, place) in
                            rows.row(row).chunks_exact(size).zip(&mut next[own_columns.clone()])
                        {
                            // SAFETY: the counts give each band places of its own in each column.
                            unsafe { values.elements(*place..*place + 1, size) }.copy_from_slice(value);
                            *place += 1;
                        }
                    }
                },
            );
        });
    });
    Ok(())
}
