//! Mapping on the CPU.
//!
//! The values are cut into *runs* that fit in the first-level cache, without regard to the rows. Each run's operands
//! are laid out beside it, one for each value. So a function has one loop, over two slices, which the compiler
//! vectorises.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use warpline_device::function::engine::Per;
use warpline_device::function::{Mapping, Position};
use warpline_device::operator::Operator;
use warpline_device::operator::on_cpu::{FoldRows, LEAF};

use super::input::Input;
use super::operand::Operands;
use crate::ops::reduce::{CpuLayout, TASK};
use crate::resident::Rows;
use crate::sys::{parallel, with_simd};

/// Values in one run.
const RUN: usize = LEAF;
/// The copies of a row's operand that are written at a time. The last may reach into the next row's, which is quicker
/// than to stop.
const COPIES: usize = 16;
/// The most rows that are folded together.
const BATCH: usize = 128;

/// Each row that has values in `range`, of `len` values in all: the position of the first of those, and their indices.
pub fn pieces(
    rows: Rows<&[u64]>,
    len: usize,
    range: Range<usize>,
) -> impl Iterator<Item = (Position, Range<usize>)> {
    let mut row = match rows {
        Rows::Offsets(offsets) => offsets.partition_point(|&start| start <= range.start as u64) - 1,
        Rows::Even(even) => range.start / even.len.max(1),
    };
    let mut next = range.start;
    std::iter::from_fn(move || {
        while next < range.end {
            let whole = rows.range(row, len);
            row += 1;
            if whole.end > next {
                let piece = next..whole.end.min(range.end);
                next = piece.end;
                return Some((Position::new(row - 1, piece.start - whole.start), piece));
            }
        }
        None
    })
}

/// The rows and operands of a map, on the host.
struct Job<'a, P> {
    rows: Rows<&'a [u64]>,
    len: usize,
    per: Per,
    scalar: P,
    each: &'a [P],
    uses_position: bool,
}

/// Maps the values with some indices, given their operands and the position of the first.
type Apply<'a, P> = dyn FnMut(Range<usize>, &[P], Position) + 'a;

impl<'a, P: Pod> Job<'a, P> {
    fn new(input: &'a Input, operands: &'a Operands, uses_position: bool) -> Self {
        let scalar = bytemuck::pod_read_unaligned(&bytemuck::bytes_of(&operands.scalar)[..size_of::<P>()]);
        let each = operands.each.as_ref().map_or(&[][..], Input::host);
        Self { rows: input.rows.host(), len: input.len, per: operands.per, scalar, each, uses_position }
    }

    /// Room for the operands of a run.
    fn room(&self) -> [P; RUN + COPIES] {
        [self.scalar; RUN + COPIES]
    }

    /// Has `apply` map one run.
    #[inline(never)]
    fn run(&self, run: Range<usize>, room: &mut [P; RUN + COPIES], apply: &mut Apply<P>) {
        let pieces = || pieces(self.rows, self.len, run.clone());
        let within = |piece: &Range<usize>| piece.start - run.start..piece.end - run.start;
        match self.per {
            Per::Row => pieces().for_each(|(at, piece)| {
                let (copies, Range { mut start, end }) = ([self.each[at.row]; COPIES], within(&piece));
                while start < end {
                    room[start..start + COPIES].copy_from_slice(&copies);
                    start += COPIES;
                }
            }),
            Per::Column => pieces().for_each(|(at, piece)| {
                room[within(&piece)].copy_from_slice(&self.each[at.column..][..piece.len()]);
            }),
            Per::All | Per::Value => {}
        }
        let operands = if self.per == Per::Value { &self.each[run.clone()] } else { &room[..run.len()] };
        if self.uses_position {
            pieces().for_each(|(at, piece)| apply(piece.clone(), &operands[within(&piece)], at));
        } else {
            apply(run, operands, Position::default());
        }
    }

    /// Has `write` map all runs in parallel, each into its part of `out`.
    fn fill<U: Send>(&self, out: &mut [U], write: impl Fn(Range<usize>, &[P], Position, &mut [U]) + Sync)
    where
        P: Sync,
    {
        parallel::for_chunks(out, TASK, &|task, out| {
            let (mut room, first, end) = (self.room(), task * TASK, task * TASK + out.len());
            for start in (first..end).step_by(RUN) {
                self.run(start..end.min(start + RUN), &mut room, &mut |piece, operands, at| {
                    write(piece.clone(), operands, at, &mut out[piece.start - first..piece.end - first]);
                });
            }
        });
    }
}

#[inline(never)]
fn apply<T, F: Mapping<T>>(
    function: F,
    values: &[T],
    operands: &[F::Operand],
    first: Position,
    out: &mut [F::Output],
) {
    with_simd(
        #[inline(always)]
        || function.__on_cpu(values, operands, first, out),
    );
}

pub fn map<T: Pod + Sync, F: Mapping<T>>(
    function: F,
    input: &Input,
    operands: &Operands,
    out: &mut [F::Output],
) {
    let (job, values) = (Job::new(input, operands, F::__USES_POSITION), input.host::<T>());
    job.fill(out, |piece, operands, at, out| apply(function, &values[piece], operands, at, out));
}

/// Writes each value's operand.
pub fn repeat<P: Pod + Send + Sync>(input: &Input, operands: &Operands, out: &mut [P]) {
    Job::new(input, operands, false).fill(out, |_, operands, _, out| out.copy_from_slice(operands));
}

/// Folds batches of short rows a run at a time, and long rows by halves. The work is cut by its size alone.
pub fn reduce<T: Pod + Sync, F: Mapping<T>, O: Operator<F::Output>>(
    function: F,
    operator: O,
    input: &Input,
    operands: &Operands,
    out: &mut [O::Output],
) {
    let (job, values) = (Job::new(input, operands, F::__USES_POSITION), input.host::<T>());
    let layout = CpuLayout::new(job.rows, job.len);
    let start = |row: usize| layout.start(row);
    let fold = |bounds: &[u64], states: &mut [O::State]| {
        let (run, mut results) =
            (bounds[0] as usize..bounds[states.len()] as usize, [F::Output::zeroed(); RUN]);
        job.run(run.clone(), &mut job.room(), &mut |piece, operands, at| {
            let out = &mut results[piece.start - run.start..piece.end - run.start];
            apply(function, &values[piece], operands, at, out);
        });
        let long = &|_: &[F::Output], _| unreachable!("a run has no long row");
        operator.__on_cpu::<false>(FoldRows { values: &results, bounds, gap: 0, long, states }, 0);
    };
    let is_one_task = |rows: Range<usize>| start(rows.end) - start(rows.start) + rows.len() <= TASK;
    parallel::divide(0..out.len(), out, &|row| row, &is_one_task, &|rows, out| {
        let (mut bounds, mut states, mut done) = ([0; BATCH + 1], [operator.identity(); BATCH], 0);
        while done < out.len() {
            let (first, mut count) = (rows.start + done, 0);
            bounds[0] = start(first) as u64;
            while count < BATCH.min(out.len() - done) && start(first + count + 1) <= bounds[0] as usize + RUN
            {
                count += 1;
                bounds[count] = start(first + count) as u64;
            }
            match count {
                0 => (count, states[0]) = (1, by_halves(operator, start(first)..start(first + 1), &fold)),
                _ => fold(&bounds[..=count], &mut states[..count]),
            }
            (0..count).for_each(|at| out[done + at] = operator.finish(states[at], bounds[at]));
            done += count;
        }
    });
}

/// Sets the state of each of some consecutive parts of a run, from the indices of their bounds.
type Fold<'a, S> = dyn Fn(&[u64], &mut [S]) + Sync + 'a;

fn by_halves<U, O: Operator<U>>(operator: O, range: Range<usize>, fold: &Fold<O::State>) -> O::State {
    let [mut earlier, mut later] = [operator.identity(); 2];
    if range.len() <= RUN {
        fold(&[range.start as u64, range.end as u64], std::slice::from_mut(&mut earlier));
        return earlier;
    }
    let middle = range.start + (range.len() / 2).next_multiple_of(RUN);
    parallel::join(&mut || earlier = by_halves(operator, range.start..middle, fold), &mut || {
        later = by_halves(operator, middle..range.end, fold);
    });
    operator.combine(earlier, later)
}
