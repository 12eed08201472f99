//! Cutting each group's columns into strips, and a strip's rows into blocks.

use std::ops::Range;

use warpline_device::operator::on_cpu::{BLOCK_ROWS, Block, Piece};

use super::super::layout::{Layout, TASK};
use super::long_rows::{LongRows, STRIP, scratch_words};
use super::states::States;
use crate::error::Result;
use crate::resident::{Columns, Rows};
use crate::runtime::Device;
use crate::sys::parallel::divide;

/// Up to [`STRIP`] neighbouring columns of one group.
///
/// Its *candidates* are the rows that may reach it. They are numbered from 0.
pub struct Strip<'a> {
    pub layout: Layout<'a>,
    /// The candidates, if they are not all rows of the group.
    list: Option<&'a [usize]>,
    pub candidates: usize,
    first_column: usize,
    pub width: usize,
    /// The group's first row.
    pub origin: u64,
    /// Where the strip starts among the results of a reduction.
    pub first_result: usize,
}

/// The memory that one task works in, from strip to strip.
pub struct Room {
    pub pieces: [Piece; BLOCK_ROWS],
    /// The states of one block, and of the blocks so far.
    pub block: States,
    pub total: States,
}

impl Default for Room {
    fn default() -> Self {
        Self { pieces: [Piece::default(); BLOCK_ROWS], block: States::default(), total: States::default() }
    }
}

/// Calls `work` with every strip, on all cores.
pub fn for_each(
    device: &Device,
    columns: Columns,
    values: usize,
    work: &(dyn Fn(&Strip, &mut Room) + Sync),
) -> Result<()> {
    let layout = Layout::new(columns.rows.host(), values);
    let mut scratch = None;
    let long_rows = match layout.rows {
        Rows::Offsets(offsets) if columns.longest > STRIP => {
            let room =
                scratch.insert(device.scratch(scratch_words(values, layout.count, columns.longest))?);
            Some(LongRows::new(offsets, columns.longest, room.view_mut().host()))
        }
        _ => None,
    };
    let whole = [[0, layout.count as u64], [0, columns.count as u64]];
    let (first_rows, first_results) = match columns.groups {
        Some(groups) => (groups.first_rows.host(), groups.first_columns.host()),
        None => (&whole[0][..], &whole[1][..]),
    };

    let strip = |group: usize, at: usize| {
        let rows = first_rows[group] as usize..first_rows[group + 1] as usize;
        let list = long_rows.as_ref().filter(|_| at > 0).map(|lists| lists.near(at, &rows));
        let first_result = first_results[group] as usize + at * STRIP;
        Strip {
            layout,
            list,
            candidates: list.map_or(rows.len(), <[usize]>::len),
            first_column: at * STRIP,
            width: STRIP.min(first_results[group + 1] as usize - first_result),
            origin: first_rows[group],
            first_result,
        }
    };
    let cost = |group: usize| layout.start(first_rows[group] as usize) + first_rows[group] as usize + group;
    in_tasks(first_rows.len() - 1, &|groups| cost(groups.end) - cost(groups.start), &|groups| {
        let mut room = Room::default();
        for group in groups {
            let strips = ((first_results[group + 1] - first_results[group]) as usize).div_ceil(STRIP);
            if cost(group + 1) - cost(group) <= TASK {
                (0..strips).for_each(|at| work(&strip(group, at), &mut room));
            } else if strips > 0 {
                // No strip has more candidates than the one before it.
                let cost = |strips: Range<usize>| {
                    strip(group, strips.start).candidates.saturating_mul(strips.len() * STRIP)
                };
                in_tasks(strips, &cost, &|strips| {
                    let mut room = Room::default();
                    strips.for_each(|at| work(&strip(group, at), &mut room));
                });
            }
        }
    });
    Ok(())
}

/// Halves `count` parts until a range of them costs no more than a task, and runs `work` on each such range.
fn in_tasks(
    count: usize,
    cost: &(dyn Fn(Range<usize>) -> usize + Sync),
    work: &(dyn Fn(Range<usize>) + Sync),
) {
    divide::<()>(0..count, &mut [], &|_| 0, &|parts| cost(parts) <= TASK, &|parts, _| work(parts));
}

impl Strip<'_> {
    /// At least the number of values that some candidates have in the strip.
    pub fn cost(&self, candidates: &Range<usize>) -> usize {
        let area = candidates.len() * self.width;
        let start = |candidate| self.layout.start(self.origin as usize + candidate);
        if self.list.is_some() { area } else { area.min(start(candidates.end) - start(candidates.start)) }
    }

    /// Takes the next block off the front of `candidates`, unless none of them reaches the strip.
    pub fn next_block<'a>(
        &self,
        candidates: &mut Range<usize>,
        pieces: &'a mut [Piece; BLOCK_ROWS],
    ) -> Option<Block<'a>> {
        if Range::is_empty(candidates) {
            return None;
        }
        let (origin, layout) = (self.origin as usize, self.layout);
        let rows = origin + candidates.start..origin + candidates.end;
        let (seen, count, width) = match (layout.rows, self.list) {
            (Rows::Offsets(offsets), Some(list)) => {
                let rows = list[candidates.clone()].iter();
                self.gather(pieces, rows.map(|&row| (row, offsets[row] as usize, offsets[row + 1] as usize)))
            }
            (Rows::Offsets(offsets), None) => {
                let bounds = (rows.start..).zip(offsets[rows.start..=rows.end].array_windows());
                self.gather(pieces, bounds.map(|(row, &[start, end])| (row, start as usize, end as usize)))
            }
            (Rows::Even(even), _) => {
                let len = |row: usize| {
                    (layout.start(row + 1) - row * even.len).saturating_sub(self.first_column).min(STRIP)
                };
                let (count, width) = (rows.len().min(BLOCK_ROWS), len(rows.start));
                for (row, piece) in rows.clone().zip(&mut *pieces) {
                    *piece =
                        Piece { start: row * even.pitch + self.first_column, len: width, row: row as u64 };
                }
                // Only the last row of all can be shorter.
                pieces[count - 1].len = len(rows.start + count - 1);
                (count, count - usize::from(pieces[count - 1].len == 0), width)
            }
        };
        candidates.start += seen;
        let pieces = &mut pieces[..count];
        let end = pieces.last().map(|last| last.start + last.len)?;
        let sequel = (end - pieces[0].start <= 2 * count * width).then_some(end);
        Some(Block { pieces, width, sequel })
    }

    /// Fills `pieces` from rows with their starts and ends. Returns the number of rows that it has looked at, the
    /// number of pieces, and the greatest length.
    #[inline(always)]
    fn gather(
        &self,
        pieces: &mut [Piece; BLOCK_ROWS],
        rows: impl Iterator<Item = (usize, usize, usize)>,
    ) -> (usize, usize, usize) {
        let (mut seen, mut count, mut width) = (0, 0, 0);
        for (row, start, end) in rows {
            if count >= BLOCK_ROWS {
                break;
            }
            let start = start + self.first_column;
            let len = end.saturating_sub(start).min(STRIP);
            pieces[count] = Piece { start, len, row: row as u64 };
            (seen, count, width) = (seen + 1, count + usize::from(len > 0), width.max(len));
        }
        (seen, count, width)
    }
}
