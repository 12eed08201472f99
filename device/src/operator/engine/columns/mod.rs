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

mod panel;
mod seat;
mod strand;

use bytemuck::Pod;
pub use seat::Pass;
use seat::{Seat, states_of_threads};

use super::common::{Settings, cast, is_small, lane, operator_from};
use super::results::write_lanes;
use super::stage::LINE;
use super::tuning::{THREADS, TURNS_AT_ONCE};
use crate::operator::Operator;
use crate::operator::run::Run;
use crate::unroll::{rolled, unrolled};
use crate::{Shared, Slice, SliceMut, arch, shared_array, thread, warp};
pub use panel::{Entry, Panel, Teams, Tiers};
use strand::Strand;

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

/// Does one pass, with a team for each job. `jobs` has the index of each job's panel.
///
/// # Safety
/// - `values`, `states` and `out` are aligned for their types, and `entries` to their size.
/// - The panels describe the values, through `entries` and `rows` unless those are empty.
/// - There is room for the panels' states, and a result for each column or for each value.
#[cfg_attr(not(target_os = "cuda"), inline(never))]
pub unsafe fn run<T: Pod, O: Operator<T>>(
    (settings, values, entries, rows, panels, jobs, pass, states, out): Params,
) {
    match (size_of::<T>(), size_of::<O::State>()) {
        (..=4, ..=8) => thread::launch_bounds::<THREADS, 4>(),
        _ => thread::launch_bounds::<THREADS, 3>(),
    }
    // SAFETY: passed on to the caller.
    let (values, states, out) =
        unsafe { (cast::<u8, T, _>(values), cast::<u8, O::State, _>(states), cast::<u8, O::Output, _>(out)) };
    let job = Job {
        operator: operator_from::<T, O>(settings),
        values,
        entries,
        rows,
        panels,
        jobs,
        pass: &pass,
        states,
        out,
    };
    if thread::thread_idx_x() == 0 {
        shared_pass().write(0, pass);
    }
    thread::sync_threads();
    if pass.is(Pass::STATES) {
        return job.of_states(pass.is(Pass::SCAN));
    }
    if pass.is(Pass::SCAN) {
        return job.scan(job.seat().0.turns);
    }
    let (panel, seat) = job.seat();
    if panel.turns > 1 { job.reduce_low(&panel, seat) } else { job.reduce(job.strand(&panel, seat, 0)) }
}

/// A copy of the pass. Taken from the parameter, much of it would stay in registers throughout.
fn shared_pass() -> Shared<Pass> {
    shared_array![Pass; 1]
}

/// A job, as one of its threads sees it.
#[derive(Clone, Copy)]
struct Job<'a, T, O: Operator<T>> {
    operator: O,
    values: Slice<T>,
    entries: Slice<Entry>,
    rows: Slice<u64>,
    panels: Slice<Panel>,
    jobs: Slice<u32>,
    pass: &'a Pass,
    states: SliceMut<O::State>,
    out: SliceMut<O::Output>,
}

impl<T: Pod, O: Operator<T>> Job<'_, T, O> {
    /// Works out the thread's part. Doing that again after a long loop leaves the registers to the loop.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn seat(&self) -> (Panel, Seat) {
        self.seat_in(self.pass)
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    #[cfg_attr(not(target_os = "cuda"), inline(never))]
    fn seat_in(&self, pass: &Pass) -> (Panel, Seat) {
        let thread = arch::opaque(thread::index_1d());
        let job = (thread >> pass.team_bits) as u64;
        let panel = match self.jobs.get(job.min(pass.jobs - 1) as usize) {
            // SAFETY: each job's panel exists.
            Some(index) => unsafe { self.panels.read_unchecked(index as usize) },
            None => shared_pass().read(0).panel,
        };
        let (rank, is_listed) = (
            (thread as u32).wrapping_sub((job as u32) << pass.team_bits),
            !self.entries.is_empty() && !pass.is(Pass::STATES),
        );
        (panel, Seat::of(job, rank, &panel, pass, O::COMMUTATIVE && !pass.is(Pass::SCAN), is_listed))
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn reduce(&self, mut strand: Strand<T>) {
        let (operator, (states, own)) = (self.operator, states_of_threads());
        states.write(own, operator.identity());
        // Folding in runs also keeps the rounding error of a float sum small.
        while strand.steps > 0 {
            strand.steps = arch::keep_rolled(strand.steps);
            let (run, (states, own)) = (operator.__fold(strand), states_of_threads());
            states.write(own, operator.combine(states.read(own), run));
            strand = strand.rest();
        }
        let (states, own) = states_of_threads();
        let state = states.read(own);
        let (panel, seat) = self.seat_in(&shared_pass().read(0));
        let (state, is_writer) =
            (self.total(seat, state), seat.is_last && seat.column < panel.width as usize);
        if !panel.has_bands() {
            self.write(&panel, seat.column, is_writer, state);
        } else if is_writer {
            // SAFETY: each band has a state for each column.
            unsafe { self.states.write_unchecked(panel.state_at(seat.band, seat.column), state) };
        }
    }

    /// Reduces a low panel. A thread has too few rows to keep the memory busy, so it takes several turns together,
    /// and the block first has the cache fetch the whole job.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn reduce_low(&self, panel: &Panel, seat: Seat) {
        const WINDOW: usize = THREADS as usize;
        let (operator, strand) = (self.operator, self.strand(panel, seat, 0));
        let (rank, per_thread) = (thread::thread_idx_x() as usize, LINE / size_of::<T>());
        let row = |step: u32| strand.values_of(step, panel.width as usize);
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
                    (row(step), strand.index(step), [None; TURNS_AT_ONCE as usize]);
                unrolled(at_once, |turn| found[turn] = values.get(first + turn * WINDOW));
                unrolled(at_once, |turn| {
                    if let Some(value) = found[turn] {
                        states[turn] = operator.push(states[turn], value, index);
                    }
                });
            });
            unrolled(at_once, |turn| {
                let column = first + turn * WINDOW;
                self.write(panel, column, seat.is_last && column < panel.width as usize, states[turn]);
            });
        });
    }

    /// Has each writer write the result of its column. The whole warp calls this.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn write(&self, panel: &Panel, column: usize, is_writer: bool, state: O::State) {
        let (at, result) =
            (panel.first_result as usize + column, || self.operator.finish(state, panel.origin));
        if size_of::<O::Output>() > 16 && panel.window == THREADS {
            let writers = warp::ballot(is_writer).count_ones();
            // SAFETY: the first lanes have consecutive columns of the panel.
            unsafe { write_lanes(self.out, at - lane() as usize, [0, writers], result) };
        } else if is_writer {
            // SAFETY: each column has a result.
            unsafe { self.out.write_unchecked(at, result()) };
        }
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn scan(&self, turns: u32) {
        let (operator, loads) = (self.operator, if is_small::<T, O>() { 4 } else { 1 });
        rolled(0, turns, |turn| {
            let mut before = operator.identity();
            // The first round only adds up the thread's values, for the threads after it. A low panel needs none.
            rolled(u32::from(turns > 1), 2, |round| {
                let (panel, seat) = self.seat();
                let mut strand = self.strand(&panel, seat, turn);
                if round == 1 {
                    before = self.shifted(seat, before);
                    if panel.has_bands() && strand.steps > 0 {
                        before = operator
                            .combine(self.states.read(panel.state_at(seat.band, strand.column)), before);
                    }
                }
                while strand.steps > 0 && (round == 1 || !seat.is_last) {
                    strand.steps = arch::keep_rolled(strand.steps);
                    // A float sum gathers less rounding error in a short run. Wide states are accurate without that.
                    let mut state = if is_small::<T, O>() { operator.identity() } else { before };
                    let whole =
                        |state| if is_small::<T, O>() { operator.combine(before, state) } else { state };
                    strand.walk(0, loads, |step, at, value| {
                        let row = strand.index(step);
                        state = operator.push(state, value, row);
                        if round == 1 {
                            let at = at - row as usize * self.pass.gap as usize;
                            self.out.write(at, operator.finish(whole(state), panel.origin));
                        }
                    });
                    (before, strand) = (whole(state), strand.rest());
                }
                if round == 0 {
                    before = self.total(seat, before);
                }
            });
        });
    }

    /// Finishes the columns of states, or for a scan replaces each state by the total of those above it.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn of_states(&self, is_scan: bool) {
        let (Self { operator, states, .. }, (panel, seat)) = (*self, self.seat());
        let ((steps, at), mut state) = (seat.states(&panel), operator.identity());
        let loads = if size_of::<O::State>() <= 16 { 4 } else { 1 };
        rolled(0, steps.div_ceil(loads as u32), |group| {
            let (step, mut found) = (group * loads as u32, [operator.identity(); 4]);
            unrolled(loads, |load| {
                // SAFETY: each band has a state for each column.
                found[load] = unsafe { states.read_unchecked(at((step + load as u32).min(steps - 1))) }
            });
            unrolled(loads, |load| {
                if step + (load as u32) < steps {
                    state = operator.combine(state, found[load]);
                }
            });
        });
        state = self.total(seat, state);
        let (panel, seat) = self.seat();
        if is_scan {
            state = self.shifted(seat, state);
            let (steps, at) = seat.states(&panel);
            rolled(0, steps, |step| {
                let next = operator.combine(state, states.read(at(step)));
                states.write(at(step), core::mem::replace(&mut state, next));
            });
        } else if seat.is_last && seat.column < panel.width as usize {
            self.out.write(panel.first_result as usize + seat.column, operator.finish(state, panel.origin));
        }
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    #[cfg_attr(not(target_os = "cuda"), inline(never))]
    fn strand(&self, panel: &Panel, seat: Seat, turn: u32) -> Strand<T> {
        let Self { values, entries, rows, .. } = *self;
        let (first, column) =
            ((panel.first_row + seat.first_row) as usize, seat.column + (turn * THREADS) as usize);
        let (pitch, steps) =
            (self.pass.pitch as usize, if column < panel.width as usize { seat.steps } else { 0 });
        let strand = Strand {
            values,
            entries,
            rows,
            pitch,
            column,
            first,
            stride: seat.stride,
            jump: seat.jump,
            steps,
        };
        // The last of even rows may be short.
        let is_short = entries.is_empty() && strand.locate(steps.wrapping_sub(1)) >= Some(values.len());
        Strand { steps: steps - u32::from(is_short), ..strand }
    }

    /// The total of the states of this column's threads, up to and including this one's. The whole block calls this.
    #[cfg_attr(target_os = "cuda", inline(always))]
    #[cfg_attr(not(target_os = "cuda"), inline(never))]
    fn total(&self, seat: Seat, mut state: O::State) -> O::State {
        let mut distance = 1;
        while distance < seat.most_sharers {
            distance = arch::keep_rolled(distance);
            let earlier = seat.state_of_earlier(state, distance);
            if seat.sharer >= distance {
                state = self.operator.combine(earlier, state);
            }
            distance *= 2;
        }
        state
    }

    /// The state of the thread before this one in its column. The whole block calls this.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn shifted(&self, seat: Seat, state: O::State) -> O::State {
        let earlier = if seat.most_sharers > 1 { seat.state_of_earlier(state, 1) } else { state };
        if seat.sharer == 0 { self.operator.identity() } else { earlier }
    }
}
