//! Checking and measuring offsets on the CPU.

use warpline_device::kernels::layout::survey::{NOTHING, Survey, examine, join};
use warpline_device::kernels::layout::widen;

use super::integers::Integers;
use crate::data::longest_row;
use crate::sys::{parallel, with_simd};

/// The offsets in one task.
const CHUNK: usize = parallel::GRAIN / size_of::<u64>();

/// Copies `source` with 64 bits.
pub fn copy(source: Integers, copy: &mut [u64]) {
    let (bytes, is_wide, sign) = (source.bytes.host(), source.is_wide, source.narrow_sign());
    parallel::for_chunks(copy, CHUNK, &|chunk, copy| {
        if is_wide {
            return copy.copy_from_slice(&bytemuck::cast_slice(bytes)[chunk * CHUNK..][..copy.len()]);
        }
        for (wide, &narrow) in copy.iter_mut().zip(&bytemuck::cast_slice(bytes)[chunk * CHUNK..]) {
            *wide = widen(narrow, sign);
        }
    });
}

/// Surveys at least one offset.
pub fn survey(offsets: &[u64], limit: u64) -> Survey {
    let parts = offsets.len() - 1;
    let mut findings = vec![NOTHING; parts.div_ceil(CHUNK)];
    parallel::for_chunks(&mut findings, 1, &|chunk, finding| {
        let first = chunk * CHUNK;
        let pairs = offsets[first..=parts.min(first + CHUNK)].array_windows().zip(first + 1..);
        let each = pairs.map(|(&[previous, offset], position)| examine(position, previous, offset, limit));
        finding[0] = with_simd(
            #[inline(always)]
            || each.fold(NOTHING, join),
        );
    });
    let finding = findings.into_iter().fold(examine(0, 0, offsets[0], limit), join);
    Survey::new(finding, offsets.len(), |position| offsets[position])
}

/// Writes where each group starts among the values and among the groups' columns, for valid offsets.
pub fn measure_groups(rows: &[u64], groups: &[u64], first_values: &mut [u64], first_columns: &mut [u64]) {
    parallel::for_chunks(first_values, CHUNK, &|chunk, first_values| {
        for (first, &row) in first_values.iter_mut().zip(&groups[chunk * CHUNK..]) {
            *first = rows[row as usize];
        }
    });
    let work = |group: usize| groups[group] as usize + group;
    let is_small = |some: std::ops::Range<usize>| work(some.end) - work(some.start) <= CHUNK;
    parallel::divide(
        0..groups.len() - 1,
        &mut first_columns[1..],
        &|group| group,
        &is_small,
        &|some, longest| {
            for (longest, &[first, end]) in longest.iter_mut().zip(groups[some.start..].array_windows()) {
                *longest = longest_row(&rows[first as usize..=end as usize]) as u64;
            }
        },
    );
    first_columns[0] = 0;
    for group in 1..first_columns.len() {
        first_columns[group] += first_columns[group - 1];
    }
}
