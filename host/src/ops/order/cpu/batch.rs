//! A batch: neighbouring rows whose keys one task holds at a time, so that short rows too are converted in long loops.

use std::ops::Range;

use warpline_device::kernels::order::key::{Codec, Word};
use warpline_device::kernels::order::quantile::Position;

use super::cached::{self, Key};
use super::rows::{HostRows, LONGEST_CACHED, zip_values};
use crate::sys::{parallel, with_simd};

/// The values and rows together that repay a task.
const TASK_STEPS: usize = 1 << 15;
/// The most values in a batch of several rows.
const BATCH_VALUES: usize = 2048;

/// An item is a key, and with `N` = 2 also the value's index in the batch.
pub struct Batch<'a, K, const N: usize> {
    all: HostRows<'a>,
    rows: Range<usize>,
    places: Range<usize>,
    items: Vec<[K; N]>,
    spare: Vec<[K; N]>,
    /// Whether a value is NaN or -0.0, whose bits its key does not keep.
    has_lossy: bool,
}

/// Runs `work` on batches that cover the rows of up to [`LONGEST_CACHED`] values, on all cores.
pub fn for_each<K: Key, const N: usize>(all: HostRows, work: &(dyn Fn(&mut Batch<K, N>) + Sync)) {
    let is_small = |rows: Range<usize>| {
        all.places(rows.end - 1).end - all.places(rows.start).start + rows.len() <= TASK_STEPS
    };
    parallel::divide(0..all.count, &mut [(); 0], &|_| 0, &is_small, &|rows, _| {
        let mut batch =
            Batch { all, rows: 0..0, places: 0..0, items: Vec::new(), spare: Vec::new(), has_lossy: false };
        let mut row = rows.start;
        while row < rows.end {
            (batch.rows, batch.places) = (row..row + 1, all.places(row));
            row += 1;
            while row < rows.end && all.gap == 0 && all.places(row).end - batch.places.start <= BATCH_VALUES {
                (batch.rows.end, batch.places.end) = (row + 1, all.places(row).end);
                row += 1;
            }
            if batch.places.len() <= LONGEST_CACHED {
                batch.load();
                work(&mut batch);
            }
        }
    });
}

impl<'a, K: Key, const N: usize> Batch<'a, K, N> {
    /// Where the batch lies among the results.
    pub fn places(&self) -> Range<usize> {
        self.places.clone()
    }

    pub fn source(&self) -> &'a [u8] {
        self.all.source(self.rows.start, self.places())
    }

    pub fn items(&self) -> &[[K; N]] {
        &self.items[..self.places.len()]
    }

    fn load(&mut self) {
        let (codec, len, source) = (self.all.codec, self.places.len(), self.source());
        if self.items.len() < len {
            (self.items, self.spare) = (vec![[K::of(0); N]; len], vec![[K::of(0); N]; len]);
        }
        let items = &mut self.items[..];
        self.has_lossy = with_simd(
            #[inline(always)]
            move || {
                let (mut index, mut lossy) = (0, K::of(0));
                zip_values(&codec, source, items, |value: K, item| {
                    *item = [K::from(index); N];
                    item[0] = codec.key(value);
                    lossy = lossy | K::from(u32::from(codec.is_nan(value) | (value == K::SIGN)));
                    index += 1;
                });
                codec.is_float() && lossy != K::of(0)
            },
        );
    }

    /// Where a row lies in the batch.
    #[inline(always)]
    fn range(&self, row: usize) -> Range<usize> {
        let places = self.all.places(row);
        places.start - self.places.start..places.end - self.places.start
    }

    /// Sorts each row so far that the ranks are right for which `is_wanted` holds. That also gets the row's length.
    pub fn sort(&mut self, is_wanted: &dyn Fn(usize, Range<usize>) -> bool) {
        for row in self.rows.clone() {
            let range = self.range(row);
            let len = range.len();
            cached::sort(&mut self.items[range], &mut self.spare, 0, &|ranks| is_wanted(len, ranks));
        }
    }

    /// Calls `visit` with each row, its range in the batch, and its items.
    pub fn for_rows(&self, mut visit: impl FnMut(usize, Range<usize>, &[[K; N]])) {
        self.rows.clone().for_each(|row| visit(row, self.range(row), &self.items[self.range(row)]));
    }
}

impl<K: Key> Batch<'_, K, 1> {
    /// Turns the sorted keys back into values.
    pub fn write_values(&self, out: &mut [u8]) {
        let (codec, items) = (self.all.codec, self.items());
        if codec.bytes == 1 {
            return out
                .iter_mut()
                .zip(items)
                .for_each(|(value, [key])| *value = codec.value(*key).into() as u8);
        }
        let out: &mut [K] = bytemuck::cast_slice_mut(out);
        with_simd(
            #[inline(always)]
            || out.iter_mut().zip(items).for_each(move |(value, [key])| *value = codec.value(*key)),
        );
        if !self.has_lossy {
            return;
        }
        // Zeros and NaN get their own bits back, in the order in which they came.
        let (source, zero): (&[K], K) = (bytemuck::cast_slice(self.source()), codec.key(K::of(0)));
        self.for_rows(|_, range, items| {
            let mut next =
                [zero, K::MAX].map(|key| range.start + items.partition_point(|item| item[0] < key));
            for &value in source[range].iter().filter(|&&value| codec.needs_place(value)) {
                let next = &mut next[usize::from(codec.is_nan(value))];
                out[*next] = value;
                *next += 1;
            }
        });
    }

    /// Writes each row's quantiles to its `results`.
    pub fn write_quantiles<'r>(&mut self, fractions: &[f64], results: &dyn Fn(usize) -> &'r mut [f64]) {
        let (codec, source) = (self.all.codec, self.source());
        for row in self.rows.clone() {
            let (range, out) = (self.range(row), results(row));
            let count = match self.has_lossy {
                true => kept::<K>(&codec, &bytemuck::cast_slice(source)[range.clone()]).unwrap_or(0),
                false => range.len(),
            };
            if count == 0 {
                out.fill(f64::NAN);
                continue;
            }
            let (items, position) =
                (&mut self.items[range], |fraction: &f64| Position::new(*fraction, count as u64));
            let is_wanted = |ranks: Range<usize>| {
                fractions
                    .iter()
                    .map(position)
                    .any(|at| at.upper_rank() as usize >= ranks.start && (at.rank as usize) < ranks.end)
            };
            cached::sort(items, &mut self.spare, 0, &is_wanted);
            let value = |rank: u64| codec.as_f64(codec.value(items[rank as usize][0]));
            for (quantile, at) in out.iter_mut().zip(fractions.iter().map(position)) {
                *quantile = at.between(value(at.rank), value(at.upper_rank()));
            }
        }
    }
}

/// The number of floats that are not ignored, or none if one of those is NaN.
pub fn kept<K: Word>(codec: &Codec, values: &[K]) -> Option<usize> {
    let mut nan = values.iter().filter(|&&value| codec.is_nan(value));
    nan.try_fold(values.len(), |count, &value| codec.ignores(value).then(|| count - 1))
}
