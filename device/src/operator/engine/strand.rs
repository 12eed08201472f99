//! A strand: the values of one column that one thread of a job folds.

use bytemuck::{Pod, Zeroable};

use super::common::unrolled;
use super::panel::Entry;
use super::tuning::{EVEN_LOADS, LISTED_AHEAD, LISTED_LOADS};
use crate::operator::run::Run;
use crate::{Slice, arch};

/// The rows `first`, `first + stride` and so on of a panel, at one column. A value's place is its step along those.
#[derive(Clone, Copy)]
pub struct Strand<T> {
    pub values: Slice<T>,
    /// The panels' entries and the row of each. Even rows have none.
    pub entries: Slice<Entry>,
    pub rows: Slice<u64>,
    /// The distance between two even rows.
    pub pitch: usize,
    pub column: usize,
    pub first: usize,
    pub stride: u32,
    pub steps: u32,
}

impl<T: Pod> Strand<T> {
    /// At most `most` of the steps from `done` on.
    pub fn part(self, done: u32, most: u32) -> Self {
        let [first, column, stride] = [self.row(done), self.column, self.stride as usize].map(arch::opaque);
        Self { first, column, stride: stride as u32, steps: (self.steps - done).min(most), ..self }
    }

    /// Where the value of this step is, if the strand has the step and its row has the column.
    #[inline(always)]
    pub fn locate(self, step: u32) -> Option<usize> {
        if self.entries.is_empty() {
            return (step < self.steps).then(|| self.row(step) * self.pitch + self.column);
        }
        let entry = self.entry(step);
        entry.has(self.column as u32).then(|| entry.start() + self.column)
    }

    /// All values that the row of this step has in a panel of this `width`.
    #[inline(always)]
    pub fn values_of(self, step: u32, width: usize) -> Slice<T> {
        let (start, len) = if self.entries.is_empty() {
            let start = self.row(step) * self.pitch;
            (start, width.min(self.values.len() - start))
        } else {
            let entry = self.entry(step);
            (entry.start(), entry.len())
        };
        // SAFETY: a panel's rows lie in the values.
        unsafe { self.values.part_unchecked(start, len) }
    }

    /// Shows `visit` the step, the index and the value of each step from `step` on, with `loads` in flight, at most 4.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn walk(self, mut step: u32, loads: usize, mut visit: impl FnMut(u32, usize, T)) {
        while step < self.steps {
            step = arch::keep_rolled(step);
            let (mut places, mut values) = ([None; 4], [T::zeroed(); 4]);
            unrolled(loads, |load| places[load] = self.locate(step + load as u32));
            unrolled(loads, |load| {
                if let Some(at) = places[load] {
                    // SAFETY: a panel's rows lie in the values.
                    values[load] = unsafe { self.values.read_unchecked(at) };
                }
            });
            unrolled(loads, |load| {
                if let Some(at) = places[load] {
                    visit(step + load as u32, at, values[load]);
                }
            });
            step += loads as u32;
        }
    }

    #[inline(always)]
    fn row(self, step: u32) -> usize {
        self.first + step as usize * self.stride as usize
    }

    #[inline(always)]
    fn entry(self, step: u32) -> Entry {
        // SAFETY: the steps are rows of the panel, and entries are aligned to their size.
        if step < self.steps { unsafe { self.entries.read_packed(self.row(step)) } } else { Entry::zeroed() }
    }

    /// Shows `visit` the steps of even rows, `loads` at a time, while there are that many. Returns the next step.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn walk_even(self, loads: usize, mut visit: impl FnMut(u32, T)) -> u32 {
        let Ok(distance) = u32::try_from(self.stride as usize * self.pitch) else { return 0 };
        let (mut step, mut at) = (0, self.first * self.pitch + self.column);
        while step + loads as u32 <= self.steps {
            // This also keeps the compiler from holding each multiple of the distance in registers.
            let (distance, mut values) = (arch::keep_rolled(distance) as usize, [T::zeroed(); EVEN_LOADS]);
            // SAFETY: a panel's rows lie in the values.
            unrolled(loads, |load| {
                values[load] = unsafe { self.values.read_unchecked(at + load * distance) }
            });
            unrolled(loads, |load| visit(step + load as u32, values[load]));
            (step, at) = (step + loads as u32, at + loads * distance);
        }
        step
    }

    /// The same for uneven rows.
    ///
    /// Each value takes two loads, one after the other, and many threads have none. That would leave too few bytes in
    /// flight, so the threads also prefetch: each of [`LISTED_LOADS`] neighbours one later row, at their first column.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn walk_listed(self, mut visit: impl FnMut(u32, T)) -> u32 {
        const LOADS: u32 = LISTED_LOADS as u32;
        // An address costs one instruction if the high bits of the starts are known.
        let (mut step, mut base, column) = (0, self.column, self.column as u32);
        if self.values.len() > u32::MAX as usize {
            let high = |step| self.entry(step).start() >> 32 << 32;
            if high(0) != high(self.steps - 1) {
                return 0;
            }
            base += high(0);
        }
        while step + LOADS <= self.steps {
            let (stride, first) = (arch::keep_rolled(self.stride) as usize, self.row(step));
            let (mut entries, mut values) = ([Entry::zeroed(); LISTED_LOADS], [T::zeroed(); LISTED_LOADS]);
            // SAFETY: the steps are rows of the panel, and entries are aligned to their size.
            unrolled(LISTED_LOADS, |load| {
                entries[load] = unsafe { self.entries.read_packed(first + load * stride) }
            });
            let later = first + (LISTED_AHEAD + column % LOADS) as usize * stride;
            // SAFETY: as above.
            let later: Entry = unsafe { self.entries.read_packed(later.min(self.entries.len() - 1)) };
            unrolled(LISTED_LOADS, |load| {
                if entries[load].has(column) {
                    // SAFETY: the row has this value.
                    values[load] = unsafe { self.values.read_unchecked(base + entries[load].low()) };
                }
            });
            unrolled(LISTED_LOADS, |load| {
                if entries[load].has(column) {
                    visit(step + load as u32, values[load]);
                }
            });
            if later.has(column - column % LOADS) {
                let at = later.start() + (column - column % LOADS) as usize;
                // SAFETY: the entry has this value.
                unsafe { arch::prefetch(self.values.address() + at * size_of::<T>()) };
            }
            step += LOADS;
        }
        step
    }
}

impl<T: Pod> Run<T> for Strand<T> {
    const IS_SHARED: bool = false;

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn fold<S: Pod>(self, mut sums: S, push: impl Fn(S, T, u32) -> S, _: impl Fn(S, S) -> S) -> S {
        let (mut step, visit) = (0, |step, value| sums = push(sums, value, step));
        if self.steps >= LISTED_LOADS as u32 {
            let loads = if size_of::<T>() > 4 { EVEN_LOADS / 2 } else { EVEN_LOADS };
            step =
                if self.entries.is_empty() { self.walk_even(loads, visit) } else { self.walk_listed(visit) };
        }
        self.walk(step, 2, |step, _, value| sums = push(sums, value, step));
        sums
    }

    #[inline(always)]
    fn sample(self, _: impl Fn(T) -> bool) -> T {
        T::zeroed()
    }

    #[inline(always)]
    fn index(self, place: u32) -> u64 {
        if self.entries.is_empty() {
            return self.row(place) as u64;
        }
        // SAFETY: the place is one of the steps, and each entry has a row.
        unsafe { self.rows.read_unchecked(self.row(place)) }
    }
}
