//! Lists of the long rows, so that a strip far to the right need not look at the short ones.
//!
//! List `level` has the rows of more than `STRIP << level` values, and serves `1 << level` strips. So all strips
//! together look at a row less than twice as often as it reaches one.

use std::ops::Range;

use crate::sys::parallel::{divide, for_chunks};

/// The most columns of a strip.
pub const STRIP: usize = 512;
/// The rows that one task looks through.
const CHUNK: usize = 1 << 15;

fn levels(longest: usize) -> usize {
    (longest.saturating_sub(1) / STRIP).checked_ilog2().map_or(0, |top| top as usize + 1)
}

/// The room that the lists of such rows need. A row that is on `n` lists has more than `n` times `STRIP` values.
pub fn scratch_words(values: usize, rows: usize, longest: usize) -> usize {
    rows.saturating_mul(levels(longest)).min(values / STRIP)
}

#[derive(Default)]
pub struct LongRows<'a> {
    lists: Vec<&'a [usize]>,
}

impl<'a> LongRows<'a> {
    /// `room` has [`scratch_words`].
    pub fn new(offsets: &[u64], longest: usize, mut room: &'a mut [usize]) -> Self {
        let len = |row: usize| (offsets[row + 1] - offsets[row]) as usize;
        let (mut lists, mut count) = (Vec::new(), list_first_level(offsets, room));
        for level in 0..levels(longest) {
            let list: &mut [usize];
            (list, room) = room.split_at_mut(count);
            count = 0;
            for &row in list.iter().filter(|&&row| len(row) > STRIP << (level + 1)) {
                room[count] = row;
                count += 1;
            }
            lists.push(&*list);
        }
        Self { lists }
    }

    /// Those of `rows` that may reach a strip other than the first, in order.
    pub fn near(&self, strip: usize, rows: &Range<usize>) -> &'a [usize] {
        let list = self.lists[strip.ilog2() as usize];
        &list[list.partition_point(|&row| row < rows.start)..list.partition_point(|&row| row < rows.end)]
    }
}

/// Writes the rows of more than `STRIP` values to the start of `room`, and returns their number.
fn list_first_level(offsets: &[u64], room: &mut [usize]) -> usize {
    let rows = offsets.len() - 1;
    let long_rows = |chunk: usize| {
        let bounds = offsets[chunk * CHUNK..=rows.min((chunk + 1) * CHUNK)].array_windows();
        (chunk * CHUNK..)
            .zip(bounds)
            .filter(|(_, [start, end])| end - start > STRIP as u64)
            .map(|(row, _)| row)
    };
    let mut firsts = vec![0; rows.div_ceil(CHUNK) + 1];
    for_chunks(&mut firsts[1..], 1, &|chunk, count| count[0] = long_rows(chunk).count());
    for chunk in 1..firsts.len() {
        firsts[chunk] += firsts[chunk - 1];
    }
    let (chunks, count) = (0..firsts.len() - 1, firsts[firsts.len() - 1]);
    let is_empty = |chunks: Range<usize>| firsts[chunks.start] == firsts[chunks.end];
    divide(chunks, &mut room[..count], &|chunk| firsts[chunk], &is_empty, &|chunks, list| {
        list.iter_mut().zip(long_rows(chunks.start)).for_each(|(entry, row)| *entry = row);
    });
    count
}
