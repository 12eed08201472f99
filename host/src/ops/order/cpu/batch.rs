//! A batch: neighbouring rows whose keys one task holds at a time, so that short rows too are converted in long loops.

use std::hint::select_unpredictable;
use std::marker::PhantomData;
use std::ops::Range;

use warpline_device::kernels::order::key::{Codec, Word};
use warpline_device::kernels::order::quantile::Position;

use super::cached::Sorter;
use super::item::Holds;
use super::rows::{HostRows, LONGEST_CACHED, zip_values};
use crate::sys::{last_that_fits, parallel, with_simd};

/// The values and rows together that repay a task.
const TASK_STEPS: usize = 1 << 17;
/// The most values in a batch of several rows.
const BATCH_VALUES: usize = 1 << 15;

/// The items are of type `I`, and hold keys of type `K`. An index in one counts the batch's values.
pub struct Batch<'a, K: Word, I: Holds<K>> {
    all: HostRows<'a>,
    rows: Range<usize>,
    places: Range<usize>,
    sorter: Sorter<I>,
    /// Whether a value is -0.0, and whether one is NaN. A key does not keep their bits.
    has_minus_zero: bool,
    has_nan: bool,
    marker: PhantomData<K>,
}

/// Runs `work` on batches that cover the rows of up to [`LONGEST_CACHED`] values, on all cores.
pub fn for_each<K: Word, I: Holds<K>>(all: HostRows, work: &(dyn Fn(&mut Batch<K, I>) + Sync)) {
    let is_small = |rows: Range<usize>| all.span(rows.clone()).len() + rows.len() <= TASK_STEPS;
    parallel::divide(0..all.layout.count, &mut [(); 0], &|_| 0, &is_small, &|rows, _| {
        let mut batch = Batch {
            all,
            rows: 0..rows.start,
            places: 0..0,
            sorter: Sorter::new(),
            has_minus_zero: false,
            has_nan: false,
            marker: PhantomData,
        };
        while batch.rows.end < rows.end {
            let first = batch.rows.end;
            let end = last_that_fits(first + 1, rows.end, |end| all.span(first..end).len() <= BATCH_VALUES);
            (batch.rows, batch.places) = (first..end, all.span(first..end));
            if batch.places.len() <= LONGEST_CACHED {
                batch.load();
                work(&mut batch);
            }
        }
    });
}

impl<'a, K: Word, I: Holds<K>> Batch<'a, K, I> {
    /// Where the batch lies among the results.
    pub fn places(&self) -> Range<usize> {
        self.places.clone()
    }

    /// The runs of rows that have no gaps between them.
    #[inline(always)]
    fn stretches(&self) -> impl Iterator<Item = Range<usize>> + use<K, I> {
        let step = if self.all.layout.gap > 0 { 1 } else { self.rows.len() };
        self.rows.clone().step_by(step).map(move |row| row..row + step)
    }

    fn load(&mut self) {
        let (stretches, mut lossy) = (self.stretches(), 0);
        let (codec, items) = (self.all.codec, &mut self.sorter.items);
        items.resize(self.places.len(), I::LAST);
        for rows in stretches {
            let (row, places) = (rows.start, self.all.span(rows));
            let (source, mut index) =
                (self.all.source(row, places.clone()), (places.start - self.places.start) as u32);
            let items = &mut items[index as usize..];
            lossy |= with_simd(
                #[inline(always)]
                move || {
                    let mut lossy = 0;
                    zip_values(&codec, source, items, |value: K, item| {
                        *item = I::new(codec.key(value), index);
                        lossy |= u32::from(value == K::SIGN) | u32::from(codec.is_nan(value)) << 1;
                        index += 1;
                    });
                    lossy
                },
            );
        }
        [self.has_minus_zero, self.has_nan] = [1, 2].map(|bit| codec.is_float() && lossy & bit != 0);
    }

    /// Where a row lies in the batch.
    #[inline(always)]
    fn range(&self, row: usize) -> Range<usize> {
        let places = self.all.places(row);
        places.start - self.places.start..places.end - self.places.start
    }

    /// Sorts each row, at least so far that its first `k` items are right.
    pub fn sort(&mut self, k: usize) {
        for row in self.rows.clone() {
            let range = self.range(row);
            self.sorter.sort(range.clone(), range.start..range.start + k.min(range.len()));
        }
        self.sorter.finish();
    }

    /// Calls `visit` with each row, where it lies in the batch, and its items.
    #[inline(always)]
    pub fn for_rows(&self, mut visit: impl FnMut(usize, Range<usize>, &[I])) {
        self.rows.clone().for_each(|row| visit(row, self.range(row), &self.sorter.items[self.range(row)]));
    }

    /// Turns the sorted keys back into values.
    pub fn write_values(&self, out: &mut [u8]) {
        let (codec, items) = (self.all.codec, &self.sorter.items);
        if codec.is_narrow::<K>() {
            return out
                .iter_mut()
                .zip(items)
                .for_each(|(value, item)| *value = codec.value(item.key()).into() as u8);
        }
        let out: &mut [K] = bytemuck::cast_slice_mut(out);
        with_simd(
            #[inline(always)]
            || out.iter_mut().zip(items).for_each(move |(value, item)| *value = codec.value(item.key())),
        );
        let zero = codec.key(K::of(0));
        if self.has_minus_zero {
            self.restore(out, zero, |value| value & !K::SIGN == K::of(0));
        }
        if self.has_nan && !self.restore_alike_nan(out) {
            self.restore(out, K::MAX, |value| codec.is_nan(value));
        }
    }

    /// Gives the values with this key their own bits back, in the order in which they came.
    #[inline(always)]
    fn restore(&self, out: &mut [K], key: K, has_key: impl Fn(K) -> bool) {
        self.for_rows(|row, range, items| {
            let end = items.partition_point(|item| item.key() <= key);
            let (out, mut next) =
                (&mut out[range.start..][..end], items.partition_point(|item| item.key() < key));
            // Each value is written, and the next one overwrites it unless it has the key.
            for &value in bytemuck::cast_slice::<u8, K>(self.all.row(row)) {
                let Some(place) = out.get_mut(next) else { break };
                *place = value;
                next += usize::from(has_key(value));
            }
        });
    }

    /// Gives each NaN its bits back if all have the same, as they mostly do. Returns whether they have.
    fn restore_alike_nan(&self, out: &mut [K]) -> bool {
        let (all, codec, items) = (self.all, self.all.codec, &self.sorter.items);
        with_simd(
            #[inline(always)]
            move || {
                let (mut in_any, mut in_all) = (K::of(0), K::MAX);
                for rows in self.stretches() {
                    for &value in bytemuck::cast_slice::<u8, K>(all.source(rows.start, all.span(rows))) {
                        let mask = if codec.is_nan(value) { K::MAX } else { K::of(0) };
                        (in_any, in_all) = (in_any | value & mask, in_all & (value | !mask));
                    }
                }
                if in_any == in_all {
                    for (value, item) in out.iter_mut().zip(items) {
                        *value = select_unpredictable(item.key() == K::MAX, in_any, *value);
                    }
                }
                in_any == in_all
            },
        )
    }

    /// Writes each row's quantiles to its `results`. `bounds` are the least and the greatest of the fractions.
    pub fn write_quantiles<'r>(
        &mut self,
        fractions: &[f64],
        bounds: [f64; 2],
        results: &dyn Fn(usize) -> &'r mut [f64],
    ) {
        let (all, has_nan) = (self.all, self.has_nan);
        let count = |row: usize| match has_nan {
            true => kept::<K>(&all.codec, bytemuck::cast_slice(all.row(row))).unwrap_or(0) as u64,
            false => all.places(row).len() as u64,
        };
        for row in self.rows.clone() {
            if let (count @ 1.., range) = (count(row), self.range(row)) {
                let [first, last] =
                    [Position::new(bounds[0], count).rank, Position::new(bounds[1], count).upper_rank()];
                self.sorter
                    .sort(range.clone(), range.start + first as usize..range.start + last as usize + 1);
            }
        }
        self.sorter.finish();
        self.for_rows(|row, _, items| {
            let (count, value) =
                (count(row), |rank: u64| all.codec.as_f64(all.codec.value(items[rank as usize].key())));
            for (quantile, &fraction) in results(row).iter_mut().zip(fractions) {
                let position = (count > 0).then(|| Position::new(fraction, count));
                *quantile =
                    position.map_or(f64::NAN, |at| at.between(value(at.rank), value(at.upper_rank())));
            }
        });
    }
}

/// The number of floats that are not ignored, or none if one of those is NaN.
#[inline(never)]
pub fn kept<K: Word>(codec: &Codec, values: &[K]) -> Option<usize> {
    let codec = *codec;
    with_simd(
        #[inline(always)]
        move || {
            let mut count = values.len();
            for block in values.chunks(128) {
                let (mut nan, mut ignored) = (0u32, 0);
                for &value in block {
                    (nan, ignored) =
                        (nan + u32::from(codec.is_nan(value)), ignored + u32::from(codec.ignores(value)));
                }
                if nan > ignored {
                    return None;
                }
                count -= ignored as usize;
            }
            Some(count)
        },
    )
}
