//! Filtering and gathering on the CPU.
//!
//! A filter takes two passes, so that its tasks know where their values go. The first leaves a bit for each value. The
//! second visits the set bits, which costs no wrongly predicted branch for each value.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use warpline_device::function::engine::KeyRange;
use warpline_device::operator::Number;

use crate::error::Result;
use crate::ops::map::{Input, pieces};
use crate::ops::reduce::{CpuLayout, TASK};
use crate::resident::Rows;
use crate::sys::{parallel, with_simd};

/// For 64 values: a bit for each that is kept, and how many are kept before them in their task.
type Mark = [u64; 2];
const TASK_MARKS: usize = TASK / 64;

/// Keeps the values that `mask` marks, or without a mask those in `range`. There is at least one.
pub fn filter<T: Number>(
    input: &Input,
    mask: Option<&[u8]>,
    range: KeyRange,
    out: &mut [T],
    offsets: &mut [u64],
) -> Result<()> {
    if const { size_of::<T>() == 1 } {
        filter_words::<u8>(input, mask, range, bytemuck::cast_slice_mut(out), offsets)
    } else if const { size_of::<T>() == 4 } {
        filter_words::<u32>(input, mask, range, bytemuck::cast_slice_mut(out), offsets)
    } else {
        filter_words::<u64>(input, mask, range, bytemuck::cast_slice_mut(out), offsets)
    }
}

fn filter_words<W: Number>(
    input: &Input,
    mask: Option<&[u8]>,
    range: KeyRange,
    out: &mut [W],
    offsets: &mut [u64],
) -> Result<()> {
    let (values, tasks) = (input.host::<W>(), input.len.div_ceil(TASK));
    let mut marks = input.device().scratch::<Mark>(input.len.div_ceil(64))?;
    let marks = marks.view_mut().host();
    parallel::for_chunks(marks, TASK_MARKS, &|task, marks| match mask {
        Some(mask) => mark(&mask[task * TASK..], range, marks),
        None => mark(&values[task * TASK..], range, marks),
    });
    let (marks, firsts) = (&*marks, firsts(marks));
    parallel::divide(
        0..tasks,
        &mut out[..firsts[tasks]],
        &|task| firsts[task],
        &|_| false,
        &|task, mut out| {
            for (&[mut bits, _], values) in marks[task.start * TASK_MARKS..]
                .iter()
                .zip(values[task.start * TASK..].chunks(64))
                .take(TASK_MARKS)
            {
                let kept;
                (kept, out) = out.split_at_mut(bits.count_ones() as usize);
                for value in kept {
                    *value = values[bits.trailing_zeros() as usize];
                    bits &= bits - 1;
                }
            }
        },
    );
    kept_offsets(input.rows.host(), input.len, marks, &firsts, offsets);
    Ok(())
}

/// Marks the first of `values`, as many as one task has.
fn mark<W: Number>(values: &[W], range: KeyRange, marks: &mut [Mark]) {
    with_simd(
        #[inline(always)]
        || {
            let mut before = 0;
            for (mark, values) in marks.iter_mut().zip(values.chunks(64)) {
                let (mut flags, mut bits) = ([0_u8; 64], 0_u64);
                match <&[W; 64]>::try_from(values) {
                    Ok(values) => (0..64).for_each(|at| flags[at] = range.holds(values[at]).into()),
                    Err(_) => flags
                        .iter_mut()
                        .zip(values)
                        .for_each(|(flag, &value)| *flag = range.holds(value).into()),
                }
                // The product moves the low bit of each of eight bytes into the highest byte.
                for (at, eight) in flags.as_chunks().0.iter().enumerate() {
                    bits |= u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * at);
                }
                *mark = [bits, before];
                before += u64::from(bits.count_ones());
            }
        },
    );
}

/// How many values are kept before each task, and then in all.
fn firsts(marks: &[Mark]) -> Vec<usize> {
    let ends = marks.chunks(TASK_MARKS).scan(0, |total, task| {
        let [bits, before] = task[task.len() - 1];
        *total += before as usize + bits.count_ones() as usize;
        Some(*total)
    });
    [0].into_iter().chain(ends).collect()
}

fn kept_offsets(rows: Rows<&[u64]>, len: usize, marks: &[Mark], firsts: &[usize], offsets: &mut [u64]) {
    offsets[0] = 0;
    parallel::for_chunks(&mut offsets[1..], TASK, &|chunk, ends| {
        for (row, end) in (chunk * TASK..).zip(ends) {
            *end = rows.range(row, len).end.checked_sub(1).map_or(0, |last| {
                let [bits, before] = marks[last / 64];
                firsts[last / TASK] as u64 + before + u64::from((bits << (63 - last % 64)).count_ones())
            });
        }
    });
}

/// Writes the length of the row at each index. Returns the first position whose index has no row.
pub fn lengths(rows: Rows<&[u64]>, values: usize, indices: &[u64], out: &mut [u64]) -> Option<usize> {
    let count = CpuLayout::new(rows, values).count;
    let first_bad = AtomicUsize::new(usize::MAX);
    parallel::for_chunks(out, TASK, &|chunk, out| {
        for (position, len) in (chunk * TASK..).zip(out) {
            let row = indices[position] as usize;
            *len = if row < count { rows.range(row, values).len() as u64 } else { 0 };
            if row >= count {
                first_bad.fetch_min(position, Relaxed);
            }
        }
    });
    Some(first_bad.into_inner()).filter(|&position| position != usize::MAX)
}

/// Which row of a source fills the first `width` values of each of the output's `rows`. The indices are valid.
pub struct Gather<'a> {
    pub source: Rows<&'a [u64]>,
    pub indices: Option<&'a [u64]>,
    pub rows: Rows<&'a [u64]>,
    pub width: usize,
}

impl Gather<'_> {
    pub fn run<T: Number>(&self, values: &[T], fill: T, out: &mut [T]) {
        let len = out.len();
        parallel::for_chunks(out, TASK, &|task, out| {
            let first = task * TASK;
            for (at, piece) in pieces(self.rows, len, first..first + out.len()) {
                let row = self.indices.map_or(at.row, |indices| indices[at.row] as usize);
                let source =
                    values[self.source.range(row, values.len())].get(at.column..).unwrap_or_default();
                let out =
                    &mut out[piece.start - first..][..piece.len().min(self.width.saturating_sub(at.column))];
                let (copied, filled) = out.split_at_mut(source.len().min(out.len()));
                copied.copy_from_slice(&source[..copied.len()]);
                filled.fill(fill);
            }
        });
    }
}
