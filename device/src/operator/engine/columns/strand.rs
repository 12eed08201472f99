//! A strand: the values of one column that one thread of a job folds.

use bytemuck::{Pod, Zeroable};

use super::panel::Entry;
use crate::operator::engine::common::cast;
use crate::operator::engine::tuning::{COLUMN_RUN, EVEN_LOADS, LISTED_AHEAD, LISTED_LOADS};
use crate::operator::run::Run;
use crate::unroll::unrolled;
use crate::{Slice, arch};

const LOADS: u32 = LISTED_LOADS as u32;

/// Some rows of a panel, at one column. A value's place is its step along those.
///
/// The rows come in groups of [`LISTED_LOADS`]. They are `stride` apart in a group, and the groups `jump` apart.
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
    pub jump: u32,
    pub steps: u32,
}

impl<T: Pod> Strand<T> {
    /// The steps of the strand's first run, which is what it folds as a [`Run`].
    pub fn run_steps(self) -> u32 {
        self.steps.min(COLUMN_RUN)
    }

    /// The strand without its first run.
    pub fn rest(self) -> Self {
        let first = arch::opaque(self.row(COLUMN_RUN));
        Self { first, steps: self.steps - self.run_steps(), ..self }.hidden()
    }

    /// The same strand, but nothing that follows from it is worked out ahead of a loop and kept in registers.
    fn hidden(self) -> Self {
        let [stride, jump] = [self.stride, self.jump].map(|value| arch::opaque(value as usize) as u32);
        Self { column: arch::opaque(self.column), stride, jump, ..self }
    }

    /// Where the value of this step is, if the strand has the step and its row has the column.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn locate(self, step: u32) -> Option<usize> {
        if self.entries.is_empty() {
            return (step < self.steps).then(|| self.row(step) * self.pitch + self.column);
        }
        let entry = self.entry(step);
        entry.has(self.column as u32).then(|| entry.start() + self.column)
    }

    /// All values that the row of this step has in a panel of this `width`.
    #[cfg_attr(target_os = "cuda", inline(always))]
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

    /// Shows `visit` the step, the index and the value of each step of the first run from `step` on, with `loads` in flight, at most 4.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn walk(self, mut step: u32, loads: usize, mut visit: impl FnMut(u32, usize, T)) {
        while step < self.run_steps() {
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
        self.first + (step / LOADS) as usize * self.jump as usize + (step % LOADS * self.stride) as usize
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn entry(self, step: u32) -> Entry {
        // SAFETY: the steps are rows of the panel, and entries are aligned to their size.
        if step < self.steps { unsafe { self.entries.read_packed(self.row(step)) } } else { Entry::zeroed() }
    }

    /// Shows `visit` the steps of even rows, `loads` at a time, while there are that many. Returns the next step.
    ///
    /// Each turn of the loop uses the loads of the turn before. Within one turn, the assembler may put each load just
    /// before its use to save registers, and then waits for them one by one.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn walk_even(self, loads: usize, mut visit: impl FnMut(u32, T)) -> u32 {
        let Ok(distance) = u32::try_from(self.stride as usize * self.pitch * size_of::<T>()) else {
            return 0;
        };
        let (mut rest, mut skip) =
            (self.values.as_bytes(), (self.first * self.pitch + self.column) * size_of::<T>());
        let (mut step, mut values) = (0, [T::zeroed(); EVEN_LOADS]);
        loop {
            step = arch::keep_rolled(step);
            if step > 0 {
                unrolled(loads, |load| visit(step - (loads - load) as u32, values[load]));
            }
            if step + loads as u32 > self.run_steps() {
                return step;
            }
            unrolled(loads, |load| {
                // SAFETY: a panel's rows lie in the values.
                unsafe {
                    rest = rest.tail(skip);
                    values[load] = cast::<u8, T, _>(rest).read_unchecked(0);
                }
                skip = distance as usize;
            });
            step += loads as u32;
        }
    }

    /// The same for uneven rows, which are consecutive in each group.
    ///
    /// Each value takes two loads, one after the other, and many threads have none. That would leave too few bytes in
    /// flight, so the threads also prefetch: each of [`LISTED_LOADS`] neighbours one later row, at their first column.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn walk_listed(self, mut visit: impl FnMut(u32, T)) -> u32 {
        // An address takes one instruction if the high bits of the starts are the same throughout.
        let (mut base, column) = (self.column, self.column as u32);
        if self.values.len() > u32::MAX as usize {
            let high = |step| self.entry(step).start() >> 32 << 32;
            if high(0) != high(self.run_steps() - 1) {
                return 0;
            }
            base += high(0);
        }
        // SAFETY: the start is in the values. If it had to be moved there, none of the rows has the column.
        let (mut rest, mut skip, own) =
            (self.entries, self.first, unsafe { self.values.tail(base.min(self.values.len())) });
        let (mut step, mut later) = (0, Entry::zeroed());
        let (mut entries, mut values) = ([Entry::zeroed(); LISTED_LOADS], [T::zeroed(); LISTED_LOADS]);
        loop {
            step = arch::keep_rolled(step);
            if step > 0 {
                unrolled(LISTED_LOADS, |load| {
                    if entries[load].has(column) {
                        visit(step - LOADS + load as u32, values[load]);
                    }
                });
            }
            if later.has(column - column % LOADS) {
                let at = (later.low() as usize).wrapping_sub((column % LOADS) as usize);
                // SAFETY: the entry has this value. If its high bits differ from `base`, this is an earlier one.
                unsafe { arch::prefetch(own.address().wrapping_add(at.wrapping_mul(size_of::<T>()))) };
            }
            if step + LOADS > self.run_steps() {
                return step;
            }
            // SAFETY: the steps are rows of the panel, and entries are aligned to their size.
            unsafe {
                (rest, skip) = (rest.tail(skip), self.jump as usize);
                unrolled(LISTED_LOADS, |load| entries[load] = rest.read_packed(load));
                unrolled(LISTED_LOADS, |load| {
                    // This frees the registers of the old value, but costs narrow ones more time than it is worth.
                    if size_of::<T>() > 4 {
                        values[load] = T::zeroed();
                    }
                    if entries[load].has(column) {
                        values[load] = own.read_unchecked(entries[load].low() as usize);
                    }
                });
                later = Entry::zeroed();
                if step + (LISTED_AHEAD + 1) * LOADS <= self.steps {
                    later = rest.read_packed((LISTED_AHEAD * self.jump + column % LOADS) as usize);
                }
            }
            step += LOADS;
        }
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
        self.walk(step, 1, |step, _, value| sums = push(sums, value, step));
        sums
    }

    #[inline(always)]
    fn sample(self, _: impl Fn(T) -> bool, _: impl Fn([T; 3]) -> T) -> T {
        T::zeroed()
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn index(self, place: u32) -> u64 {
        if self.entries.is_empty() {
            return self.row(place) as u64;
        }
        // SAFETY: the place is one of the steps, and each entry has a row.
        unsafe { self.rows.read_unchecked(self.row(place)) }
    }
}
