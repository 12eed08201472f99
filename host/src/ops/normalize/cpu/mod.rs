//! Softmax, log-sum-exp and standardizing on the CPU.
//!
//! Consecutive rows are taken in *batches* that fit in the cache, and each step runs over a whole batch. So the
//! exponentials are one long loop however short the rows are, and no step waits for the one before it in the same row.
//!
//! A row that fits no batch is read twice. Its parts' sums are merged by halves, as the size alone decides.

mod vectors;

use std::ops::Range;

use warpline_device::Float;
use warpline_device::kernels::normalize::{Method, Sums, finite, reciprocal};
use warpline_device::operator::Number;

use self::vectors::{LANES, differences, exponentials, greatest, narrow, sum, transform};
use crate::ops::map::Input;
use crate::ops::reduce::{CpuLayout, TASK};
use crate::resident::Rows;
use crate::sys::{parallel, with_simd};

/// The most values in a batch, and the most rows.
const BATCH: usize = 8192;
const BATCH_ROWS: usize = 64;

/// The values of a batch, and room for a last vector that reaches past them.
type Room<T> = [T; BATCH + LANES];

pub fn run<T: Number + Float>(method: Method, input: &Input, out: &mut [T]) {
    let (rows, values) = (input.rows.host(), input.host::<T>());
    let layout = CpuLayout::new(rows, values.len());
    let start = |row: usize| layout.start(row);
    let place = |row: usize| if method == Method::LOG_SUM_EXP { row } else { start(row) };
    let is_one_task = |rows: Range<usize>| start(rows.end) - start(rows.start) + rows.len() <= TASK;
    parallel::divide(0..input.rows.count(), out, &place, &is_one_task, &|some, out| {
        let (mut room, mut bounds, mut first) =
            ([T::zeroed(); BATCH + LANES], [0; BATCH_ROWS + 1], some.start);
        while first < some.end {
            let (count, values) =
                (batch(rows, values.len(), first..some.end, &mut bounds), &values[start(first)..]);
            let out = &mut out[place(first) - place(some.start)..place(first + count) - place(some.start)];
            match bounds[count] {
                len if len > BATCH => long_row(method, &values[..len], out),
                _ => short_rows(method, values, &bounds[..=count], &mut room, out),
            }
            first += count;
        }
    });
}

/// Writes the ends of the first batch of `some` rows, from its start, and returns their number. It is at least 1.
fn batch(
    rows: Rows<&[u64]>,
    values: usize,
    some: Range<usize>,
    bounds: &mut [usize; BATCH_ROWS + 1],
) -> usize {
    let (start, most) = (rows.range(some.start, values).start, some.len().min(BATCH_ROWS));
    for count in 0..most {
        bounds[count + 1] = rows.range(some.start + count, values).end - start;
        if bounds[count + 1] > BATCH {
            return count.max(1);
        }
    }
    most
}

/// The sums of each row that `bounds` cut from the start of `values`. For a softmax, `room` gets the exponentials.
#[inline(never)]
fn sum_rows<T: Number + Float>(
    method: Method,
    values: &[T],
    bounds: &[usize],
    room: &mut Room<T>,
    sums: &mut [Sums],
) {
    with_simd(
        #[inline(always)]
        || {
            for (sums, &[start, end]) in sums.iter_mut().zip(bounds.array_windows()) {
                let (row, len) = (&values[start..], end - start);
                if method != Method::STANDARDIZE {
                    let shift = finite(greatest(row, len));
                    transform(row, len, &mut room[start..], |value| value - shift);
                    *sums = Sums { count: len as f64, shift: shift.into(), ..Sums::default() };
                } else if len > 0 {
                    let [sum, squares] = differences(row, len);
                    *sums = Sums::of_differences(len as f64, row[0].into(), sum, squares);
                }
            }
            if method != Method::STANDARDIZE {
                exponentials(&mut room[..bounds[sums.len()]]);
                for (sums, &[start, end]) in sums.iter_mut().zip(bounds.array_windows()) {
                    sums.first = sum(&room[start..], end - start).into();
                }
            }
        },
    );
}

#[inline(never)]
fn short_rows<T: Number + Float>(
    method: Method,
    values: &[T],
    bounds: &[usize],
    room: &mut Room<T>,
    out: &mut [T],
) {
    let sums = &mut [Sums::default(); BATCH_ROWS][..bounds.len() - 1];
    sum_rows(method, values, bounds, room, sums);
    if method == Method::LOG_SUM_EXP {
        return out.iter_mut().zip(sums).for_each(|(out, sums)| *out = narrow(sums.log_sum_exp()));
    }
    write_rows(method, values, bounds, sums, room, out);
}

/// Writes each row's results from its sums, and for a softmax from its exponentials.
#[inline(never)]
fn write_rows<T: Number + Float>(
    method: Method,
    values: &[T],
    bounds: &[usize],
    sums: &[Sums],
    exponentials: &[T],
    out: &mut [T],
) {
    with_simd(
        #[inline(always)]
        || {
            for (sums, &[start, end]) in sums.iter().zip(bounds.array_windows()) {
                let (len, out) = (end - start, &mut out[start..]);
                if method == Method::SOFTMAX {
                    let factor = narrow::<T>(reciprocal(sums.first));
                    transform(&exponentials[start..], len, out, |value| value * factor);
                } else if len > 0 {
                    let [mean, rest, factor, boost] = sums.steps::<T>(method);
                    transform(&values[start..], len, out, |value| (value - mean - rest) * factor * boost);
                }
            }
        },
    );
}

fn long_row<T: Number + Float>(method: Method, values: &[T], out: &mut [T]) {
    let sums = by_halves(method, values);
    if method == Method::LOG_SUM_EXP {
        return out[0] = narrow(sums.log_sum_exp());
    }
    parallel::for_chunks(out, BATCH, &|part, out| {
        let (values, mut room) = (&values[part * BATCH..], [T::zeroed(); BATCH]);
        if method == Method::SOFTMAX {
            let shift = narrow::<T>(sums.shift);
            with_simd(
                #[inline(always)]
                || {
                    transform(values, out.len(), &mut room, |value| value - shift);
                    exponentials(&mut room[..out.len()]);
                },
            );
        }
        write_rows(method, values, &[0, out.len()], &[sums], &room, out);
    });
}

fn by_halves<T: Number + Float>(method: Method, values: &[T]) -> Sums {
    let [mut earlier, mut later] = [Sums::default(); 2];
    if values.len() <= BATCH {
        return part(method, values);
    }
    let (left, right) = values.split_at((values.len() / 2).next_multiple_of(BATCH));
    parallel::join(&mut || earlier = by_halves(method, left), &mut || later = by_halves(method, right));
    earlier.merge(later, method)
}

/// Apart from [`by_halves`], so that the room is on the stack only once.
#[inline(never)]
fn part<T: Number + Float>(method: Method, values: &[T]) -> Sums {
    let mut sums = [Sums::default()];
    sum_rows(method, values, &[0, values.len()], &mut [T::zeroed(); BATCH + LANES], &mut sums);
    sums[0]
}
