//! Reduces and scans the columns of rows that may differ in length.
//!
//! `panel.rs` tells how the columns are cut into jobs. In a job, neighbouring threads take neighbouring columns, so
//! that their loads coalesce, and several threads share each column:
//!
//! 1. Each thread folds some rows of its column. If the operator commutes, the threads take turns, so that the team
//!    reads consecutive memory. Otherwise each takes consecutive rows.
//! 2. The threads of a column combine their states through shared memory.
//! 3. If the panel has one band, that is the result. Otherwise each band leaves a row of states, and a second launch
//!    does the same to those rows.
//!
//! A scan takes three launches. The first leaves the bands' states. The second replaces each by the total of those
//! above it. The third starts each band from that total, and writes each value's result.

use bytemuck::{Pod, Zeroable};

use super::common::{Settings, cast, is_small, lane, operator_from, rolled, unrolled};
pub use super::panel::{Entry, Panel, Teams, Tiers};
use super::results::write_lanes;
use super::strand::Strand;
use super::tuning::{COLUMN_RUN, PREFETCH_BYTES, THREADS, TURNS_AT_ONCE};
use crate::operator::Operator;
use crate::operator::run::Run;
use crate::{Slice, SliceMut, arch, shared_array, thread, warp};

/// The parameters of [`run`].
pub type Params = (
    Settings,
    Slice<u8>,
    Slice<Entry>,
    Slice<u64>,
    Slice<Panel>,
    Slice<u32>,
    Pass,
    SliceMut<u8>,
    SliceMut<u8>,
);

/// What a launch does.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Pass {
    /// The only panel, if there is no table of them.
    pub panel: Panel,
    /// The number of jobs.
    pub jobs: u64,
    /// The distance between two even rows.
    pub pitch: u64,
    /// The unused elements between two even rows, for which a scan has no results.
    pub gap: u64,
    /// The threads in a team.
    pub team: u32,
    /// A union of the flags below.
    pub flags: u32,
}

impl Pass {
    /// The rows are the bands' states, not values.
    pub const STATES: u32 = 1;
    /// Replace states by what precedes them, or write each value's result.
    pub const SCAN: u32 = 2;
    /// Only leave the bands' states, for a scan.
    pub const BANDS: u32 = 4;

    fn is(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}

/// Does one pass, with a team for each job. `jobs` has the index of each job's panel.
///
/// # Safety
/// - `values`, `states` and `out` are aligned for their types, and `entries` to their size.
/// - The panels describe the values, through `entries` and `rows` unless those are empty.
/// - There is room for the panels' states, and a result for each column or for each value.
pub unsafe fn run<T: Pod, O: Operator<T>>(
    (settings, values, entries, rows, panels, jobs, pass, states, out): Params,
) {
    match size_of::<O::State>() {
        ..=16 => thread::launch_bounds::<THREADS, 4>(),
        17..=48 => thread::launch_bounds::<THREADS, 3>(),
        _ => thread::launch_bounds::<THREADS, 2>(),
    }
    let operator = operator_from::<T, O>(settings);
    // SAFETY: passed on to the caller.
    let (values, states, out) =
        unsafe { (cast::<u8, T, _>(values), cast::<u8, O::State, _>(states), cast::<u8, O::Output, _>(out)) };
    let job = (thread::index_1d() >> pass.team.trailing_zeros()) as u64;
    let panel =
        PanelAt { panels, index: jobs.get(job.min(pass.jobs - 1) as usize).unwrap_or(0), only: &pass.panel };
    let own = panel.read();
    let seat = Seat::of(job, &own, &pass, O::COMMUTATIVE && !pass.is(Pass::SCAN));
    let (first, pitch) = ((own.first_row + seat.first_row) as usize, pass.pitch as usize);
    let strand = Strand {
        values,
        entries,
        rows,
        pitch,
        column: seat.column,
        first,
        stride: seat.stride,
        steps: seat.steps,
    };
    let job = Job { operator, panel, seat, strand, states, out };
    match (pass.is(Pass::STATES), pass.is(Pass::SCAN)) {
        (true, is_scan) => job.of_states(is_scan),
        (false, true) => job.scan(pass.gap as usize),
        (false, false) if own.turns > 1 => job.reduce_low(),
        (false, false) => job.reduce(),
    }
}

/// Where a panel is. Reading it again when it is needed spares many registers.
#[derive(Clone, Copy)]
struct PanelAt<'a> {
    panels: Slice<Panel>,
    index: u32,
    only: &'a Panel,
}

impl PanelAt<'_> {
    #[inline(always)]
    fn read(self) -> Panel {
        self.panels.get(arch::opaque(self.index as usize)).unwrap_or(*self.only)
    }
}

/// A thread's part of its job.
#[derive(Clone, Copy)]
struct Seat {
    band: usize,
    column: usize,
    /// Which of the threads of its column this one is, and how many of them the whole block must allow for.
    sharer: u32,
    most_sharers: u32,
    /// How far apart those threads are.
    window: u32,
    /// Its rows, counted from the panel's first. A thread that has no work has no steps.
    first_row: u64,
    stride: u32,
    steps: u32,
    /// Whether it is the last thread of its column, which learns their total.
    is_last: bool,
}

impl Seat {
    fn of(job: u64, panel: &Panel, pass: &Pass, takes_turns: bool) -> Self {
        let divide = |number: u32, by: u32| (number / by.max(1), number - number / by.max(1) * by);
        let (band, slot) = divide((job - panel.first_job) as u32, panel.across);
        let (sharer, column) = divide(thread::thread_idx_x() & (pass.team - 1), panel.window);
        let start = u64::from(band) * panel.band;
        let (each, more) = divide(panel.height.saturating_sub(start).min(panel.band) as u32, panel.sharers);
        let (first, stride) =
            if takes_turns { (sharer, panel.sharers) } else { (sharer * each + sharer.min(more), 1) };
        let has_work =
            job < pass.jobs && sharer < panel.sharers && (panel.has_bands() || !pass.is(Pass::BANDS));
        Self {
            band: band as usize,
            column: slot as usize * (panel.window * panel.turns) as usize + column as usize,
            sharer,
            // The teams of a block wait for each other, so they must take equally many steps.
            most_sharers: if pass.team == THREADS { panel.sharers } else { pass.team },
            window: panel.window,
            first_row: start + u64::from(first),
            stride,
            steps: if has_work { each + u32::from(sharer < more) } else { 0 },
            is_last: has_work && sharer + 1 == panel.sharers,
        }
    }
}

/// A job, as one of its threads sees it.
#[derive(Clone, Copy)]
struct Job<'a, T, O: Operator<T>> {
    operator: O,
    panel: PanelAt<'a>,
    seat: Seat,
    /// That of the first turn, if its column is in the panel.
    strand: Strand<T>,
    states: SliceMut<O::State>,
    out: SliceMut<O::Output>,
}

impl<T: Pod, O: Operator<T>> Job<'_, T, O> {
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn reduce(&self) {
        let Self { operator, seat, .. } = *self;
        let (strand, mut state, mut done) = (self.strand(0), operator.identity(), 0);
        // Folding in runs also keeps the rounding error of a float sum small.
        while done < strand.steps {
            done = arch::keep_rolled(done);
            let run = operator.__fold(strand.part(done, COLUMN_RUN));
            state = if done == 0 { run } else { operator.combine(state, run) };
            done += COLUMN_RUN;
        }
        let (state, panel) = (self.total(state), self.panel.read());
        let is_writer = seat.is_last && seat.column < panel.width as usize;
        if !panel.has_bands() {
            self.write(&panel, seat.column, is_writer, state);
        } else if is_writer {
            self.states.write(panel.state_at(seat.band, seat.column), state);
        }
    }

    /// Reduces a low panel. A thread has too few rows to keep the memory busy, so it takes several turns together,
    /// and the block first has the cache fetch the whole job.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn reduce_low(&self) {
        const WINDOW: usize = THREADS as usize;
        let (Self { operator, seat, .. }, panel) = (*self, self.panel.read());
        let (rank, per_thread) = (thread::thread_idx_x() as usize, PREFETCH_BYTES / size_of::<T>());
        let row = |step: u32| self.strand.values_of(step, panel.width as usize);
        rolled(0, seat.steps, |step| {
            let (values, mut offset) = (row(step), (rank * per_thread) as u32);
            while offset < panel.turns * THREADS && seat.column - rank + (offset as usize) < values.len() {
                let column = seat.column - rank + arch::keep_rolled(offset) as usize;
                // SAFETY: that is the address of a value.
                unsafe { arch::prefetch(values.address() + column * size_of::<T>()) };
                offset += (WINDOW * per_thread) as u32;
            }
        });
        let at_once = if size_of::<O::State>() <= 16 { TURNS_AT_ONCE as usize } else { 1 };
        rolled(0, panel.turns / at_once as u32, |turns| {
            let first = seat.column + turns as usize * at_once * WINDOW;
            let mut states = [operator.identity(); TURNS_AT_ONCE as usize];
            rolled(0, seat.steps, |step| {
                let (values, index, mut found) =
                    (row(step), self.strand.index(step), [None; TURNS_AT_ONCE as usize]);
                unrolled(at_once, |turn| found[turn] = values.get(first + turn * WINDOW));
                unrolled(at_once, |turn| {
                    if let Some(value) = found[turn] {
                        states[turn] = operator.push(states[turn], value, index);
                    }
                });
            });
            unrolled(at_once, |turn| {
                let column = first + turn * WINDOW;
                self.write(&panel, column, seat.is_last && column < panel.width as usize, states[turn]);
            });
        });
    }

    /// Has each writer write the result of its column. The whole warp calls this.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn write(&self, panel: &Panel, column: usize, is_writer: bool, state: O::State) {
        let (at, result) = (panel.first_result as usize + column, self.operator.finish(state, panel.origin));
        if size_of::<O::Output>() > 16 && panel.window == THREADS {
            let writers = warp::ballot(is_writer).count_ones();
            // SAFETY: the first lanes have consecutive columns of the panel.
            unsafe { write_lanes(self.out, at - lane() as usize, [0, writers], result) };
        } else if is_writer {
            self.out.write(at, result);
        }
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn scan(&self, gap: usize) {
        let (Self { operator, seat, .. }, loads) = (*self, if is_small::<T, O>() { 4 } else { 1 });
        rolled(0, self.panel.read().turns, |turn| {
            let (strand, mut before) = (self.strand(turn), operator.identity());
            // The first round only adds up the thread's values, for the threads after it.
            rolled(u32::from(seat.most_sharers == 1), 2, |round| {
                let (panel, mut done) = (self.panel.read(), 0);
                if round == 1 && panel.has_bands() && strand.steps > 0 {
                    before =
                        operator.combine(self.states.read(panel.state_at(seat.band, strand.column)), before);
                }
                while done < strand.steps {
                    done = arch::keep_rolled(done);
                    // A float sum gathers less rounding error in a short run. Wide states are accurate without that.
                    let (part, identity) = (strand.part(done, COLUMN_RUN), operator.identity());
                    let mut state = if is_small::<T, O>() { identity } else { before };
                    let whole =
                        |state| if is_small::<T, O>() { operator.combine(before, state) } else { state };
                    part.walk(0, loads, |step, at, value| {
                        let row = part.index(step);
                        state = operator.push(state, value, row);
                        if round == 1 {
                            self.out
                                .write(at - row as usize * gap, operator.finish(whole(state), panel.origin));
                        }
                    });
                    (before, done) = (whole(state), done + COLUMN_RUN);
                }
                if round == 0 {
                    before = self.shifted(self.total(before));
                }
            });
        });
    }

    /// Finishes the columns of states, or for a scan replaces each state by the total of those above it.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn of_states(&self, is_scan: bool) {
        let (Self { operator, seat, states, .. }, panel) = (*self, self.panel.read());
        let is_inside = seat.column < panel.width as usize;
        let (steps, mut state) = (if is_inside { seat.steps } else { 0 }, operator.identity());
        let at = |step: u32| {
            panel.state_at((seat.first_row + u64::from(step * seat.stride)) as usize, seat.column)
        };
        rolled(0, steps, |step| state = operator.combine(state, states.read(at(step))));
        state = self.total(state);
        if is_scan {
            state = self.shifted(state);
            rolled(0, steps, |step| {
                let next = operator.combine(state, states.read(at(step)));
                states.write(at(step), core::mem::replace(&mut state, next));
            });
        } else if seat.is_last && is_inside {
            self.out.write(panel.first_result as usize + seat.column, operator.finish(state, panel.origin));
        }
    }

    fn strand(&self, turn: u32) -> Strand<T> {
        let column = self.seat.column + (turn * THREADS) as usize;
        let steps = if column < self.panel.read().width as usize { self.seat.steps } else { 0 };
        let strand = Strand { column, steps, first: arch::opaque(self.strand.first), ..self.strand };
        // The last of even rows may be short.
        let is_short =
            strand.entries.is_empty() && strand.locate(steps.wrapping_sub(1)) >= Some(strand.values.len());
        Strand { steps: steps - u32::from(is_short), ..strand }
    }

    /// The total of the states of this column's threads, up to and including this one's. The whole block calls this.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn total(&self, mut state: O::State) -> O::State {
        let mut distance = 1;
        while distance < self.seat.most_sharers {
            distance = arch::keep_rolled(distance);
            let earlier = self.state_of_earlier(state, distance);
            if self.seat.sharer >= distance {
                state = self.operator.combine(earlier, state);
            }
            distance *= 2;
        }
        state
    }

    /// The state of the thread before this one in its column. The whole block calls this.
    fn shifted(&self, state: O::State) -> O::State {
        let earlier = self.state_of_earlier(state, 1);
        if self.seat.sharer == 0 { self.operator.identity() } else { earlier }
    }

    /// The state of the thread `distance` before this one in its column, if there is one, and else its own.
    fn state_of_earlier(&self, state: O::State, distance: u32) -> O::State {
        let (all, own) = (shared_array![O::State; THREADS as usize], thread::thread_idx_x());
        thread::sync_threads();
        all.write(own as usize, state);
        thread::sync_threads();
        all.read((own - if self.seat.sharer >= distance { distance * self.seat.window } else { 0 }) as usize)
    }
}
