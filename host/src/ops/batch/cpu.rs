//! Batched copies and row gather on all cores. Each task owns a part of the destination, so none can race.

use rayon::prelude::*;
use warpline_device::kernels::batch::Range;

use crate::sys::{GRAIN, copy};

/// Ranges that one task inspects.
const SURVEY_GRAIN: usize = 1 << 14;
/// What a range costs beyond its bytes, in bytes.
const RANGE_COST: usize = 64;

/// What one pass over a list of ranges finds.
#[derive(Clone, Copy)]
pub struct Survey {
    /// The first range that lies outside a buffer.
    pub outside: Option<usize>,
    /// Whether each destination starts at or after the end of the one before.
    pub ascending: bool,
    elements: usize,
}

fn fits([from, to, len]: Range, source: usize, destination: usize) -> bool {
    (from <= source)
        & (len <= source.wrapping_sub(from))
        & (to <= destination)
        & (len <= destination.wrapping_sub(to))
}

/// Inspects ranges between buffers of `source` and `destination` elements.
pub fn survey(ranges: &[Range], source: usize, destination: usize) -> Survey {
    let end = |[_, to, len]: Range| to.saturating_add(len);
    let part = |(index, part): (usize, &[Range])| {
        let first = index * SURVEY_GRAIN;
        let mut taken = first.checked_sub(1).map_or(0, |before| end(ranges[before]));
        let mut found = Survey { outside: None, ascending: true, elements: 0 };
        for (position, &range) in (first..).zip(part) {
            if !fits(range, source, destination) {
                found.outside.get_or_insert(position);
            }
            found.ascending &= taken <= range[1];
            found.elements = found.elements.saturating_add(range[2]);
            taken = end(range);
        }
        found
    };
    let join = |a: Survey, b: Survey| Survey {
        outside: a.outside.or(b.outside),
        ascending: a.ascending && b.ascending,
        elements: a.elements.saturating_add(b.elements),
    };
    ranges.par_chunks(SURVEY_GRAIN).enumerate().map(part).reduce_with(join).unwrap_or_else(|| part((0, &[])))
}

/// The positions of two ranges whose destinations overlap, the lower first. All lie in their buffers.
pub fn overlap(ranges: &[Range]) -> Option<(usize, usize)> {
    let filled = ranges.par_iter().enumerate().filter(|(_, range)| range[2] > 0);
    let mut starts: Vec<_> = filled.map(|(position, range)| (range[1], position)).collect();
    starts.par_sort_unstable();
    let pair = starts.par_windows(2).find_first(|pair| pair[0].0 + ranges[pair[0].1][2] > pair[1].0)?;
    Some((pair[0].1.min(pair[1].1), pair[0].1.max(pair[1].1)))
}

/// Copies the `ranges` of elements of `size` bytes that lie in both buffers. Of those that overlap, the last wins.
pub fn ranges(source: &[u8], ranges: &[Range], survey: Survey, size: usize, destination: &mut [u8]) {
    let (source_len, destination_len) = (source.len() / size, destination.len() / size);
    let fill = |first: usize, part: &mut [u8], ranges: &[Range]| {
        for &range in ranges {
            let [from, to, len] = range.map(|elements| elements.wrapping_mul(size));
            let (start, end) = (to.max(first), to.wrapping_add(len).min(first + part.len()));
            if start < end && fits(range, source_len, destination_len) {
                copy_short(
                    &source[from + (start - to)..][..end - start],
                    &mut part[start - first..end - first],
                );
            }
        }
    };
    let work = survey.elements.saturating_mul(size).saturating_add(RANGE_COST * ranges.len());
    if work <= 4 * GRAIN || destination.is_empty() {
        return fill(0, destination, ranges);
    }

    // In order, a task finds its ranges by bisection. Otherwise it reads all, so there are few tasks.
    let ordered = survey.ascending && survey.outside.is_none();
    let tasks = if ordered { work / GRAIN } else { rayon::current_num_threads().min(work / GRAIN) };
    let (start, end) = match ranges {
        [first, .., last] if ordered => (first[1] * size, (last[1] + last[2]) * size),
        _ => (0, destination.len()),
    };
    let step = (end - start).div_ceil(tasks).max(1);
    destination[start..end].par_chunks_mut(step).enumerate().for_each(|(task, part)| {
        let (first, mut own) = (start + task * step, ranges);
        if ordered {
            own = &own[own.partition_point(|[_, to, len]| (to + len) * size <= first)..];
            own = &own[..own.partition_point(|[_, to, _]| to * size < first + part.len())];
        }
        fill(first, part, own);
    });
}

/// Fills each row of `width` bytes with the source's row at its index, and returns the position of
/// the first index past `source_rows`. Each slice comes with its pitch.
pub fn gather(
    (source, source_pitch): (&[u8], usize),
    source_rows: usize,
    indices: &[u64],
    (destination, destination_pitch): (&mut [u8], usize),
    width: usize,
) -> Option<usize> {
    if width == 0 {
        return indices.iter().position(|&index| index as usize >= source_rows);
    }
    let rows_per_task = GRAIN.div_ceil(width + RANGE_COST);
    let tasks = destination
        .par_chunks_mut(rows_per_task.saturating_mul(destination_pitch))
        .zip(indices.par_chunks(rows_per_task));
    let outside = tasks.enumerate().filter_map(|(task, (rows, indices))| {
        let mut outside = None;
        for (position, (row, &index)) in
            (task * rows_per_task..).zip(rows.chunks_mut(destination_pitch).zip(indices))
        {
            if (index as usize) < source_rows {
                copy_short(&source[index as usize * source_pitch..][..width], &mut row[..width]);
            } else {
                outside.get_or_insert(position);
            }
        }
        outside
    });
    outside.min()
}

/// Copies between slices of one length: short ones in two overlapping moves, which spares a call.
#[inline(always)]
fn copy_short(source: &[u8], destination: &mut [u8]) {
    #[inline(always)]
    fn both_ends<const N: usize>(source: &[u8], destination: &mut [u8]) {
        let last = source.len() - N;
        destination[..N].copy_from_slice(&source[..N]);
        destination[last..last + N].copy_from_slice(&source[last..]);
    }
    match source.len() {
        4..8 => both_ends::<4>(source, destination),
        8..16 => both_ends::<8>(source, destination),
        16..=32 => both_ends::<16>(source, destination),
        _ => copy::bytes(source, destination),
    }
}
