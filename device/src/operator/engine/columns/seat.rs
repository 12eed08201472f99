//! Which rows and which column of a launch's jobs each thread takes.

use bytemuck::{Pod, Zeroable};

use super::panel::Panel;
use crate::operator::engine::tuning::{LISTED_LOADS, THREADS};
use crate::{Shared, arch, shared_array, thread};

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
    /// A team has 2 to this power threads.
    pub team_bits: u32,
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

    pub(super) fn is(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}

/// A state for each thread of the block, and the index of this thread's.
pub fn states_of_threads<S: Pod>() -> (Shared<S>, usize) {
    (shared_array![S; THREADS as usize], arch::opaque(thread::thread_idx_x() as usize) % THREADS as usize)
}

/// A thread's part of its job.
#[derive(Clone, Copy)]
pub struct Seat {
    pub band: usize,
    pub column: usize,
    /// Which of the threads of its column this one is, and how many of them the whole block must allow for.
    pub sharer: u32,
    pub most_sharers: u32,
    /// How far apart those threads are.
    pub window: u32,
    /// Its rows, counted from the panel's first. A thread that has no work has no steps.
    pub first_row: u64,
    pub stride: u32,
    pub jump: u32,
    pub steps: u32,
    /// Whether it is the last thread of its column, which learns their total.
    pub is_last: bool,
}

impl Seat {
    pub fn of(job: u64, rank: u32, panel: &Panel, pass: &Pass, takes_turns: bool, is_listed: bool) -> Self {
        let divide = |number: u32, by: u32| (number / by.max(1), number - number / by.max(1) * by);
        let (band, slot) = divide((job - panel.first_job) as u32, panel.across);
        let (sharer, column) = divide(rank, panel.window);
        let start = u64::from(band) * panel.band;
        let (rows, group) = (panel.height.saturating_sub(start).min(panel.band) as u32, LISTED_LOADS as u32);
        // Threads that take turns in uneven rows take a group of loads each time, whose entries are then consecutive.
        let turn = if takes_turns && is_listed { group } else { 1 };
        let (each, more) = divide(rows / turn, panel.sharers);
        let steps = (each + u32::from(sharer < more)) * turn + if sharer == more { rows % turn } else { 0 };
        let (first, stride, jump) = match takes_turns {
            true => (sharer * turn, if is_listed { 1 } else { panel.sharers }, panel.sharers * group),
            false => (sharer * each + sharer.min(more), 1, group),
        };
        let has_work =
            job < pass.jobs && sharer < panel.sharers && (panel.has_bands() || !pass.is(Pass::BANDS));
        Self {
            band: band as usize,
            column: slot as usize * (panel.window * panel.turns) as usize + column as usize,
            sharer,
            // The teams of a block wait for each other, so they must take equally many steps.
            most_sharers: if 1 << pass.team_bits == THREADS { panel.sharers } else { 1 << pass.team_bits },
            window: panel.window,
            first_row: start + u64::from(first),
            stride,
            jump,
            steps: if has_work { steps } else { 0 },
            is_last: has_work && sharer + 1 == panel.sharers,
        }
    }

    /// In a panel of states, the number that the thread takes, and the index of each.
    pub fn states(self, panel: &Panel) -> (u32, impl Fn(u32) -> usize + use<>) {
        let (first, distance) = (
            panel.state_at(self.first_row as usize, self.column),
            self.stride as usize * panel.width as usize,
        );
        (if self.column < panel.width as usize { self.steps } else { 0 }, move |step| {
            first + step as usize * distance
        })
    }

    /// The state of the thread `distance` before this one in its column, if there is one, and else its own. The whole
    /// block calls this.
    pub fn state_of_earlier<S: Pod>(self, state: S, distance: u32) -> S {
        let (states, own) = states_of_threads();
        thread::sync_threads();
        states.write(own, state);
        thread::sync_threads();
        let back = if self.sharer >= distance { distance * self.window } else { 0 };
        states.read((own - back as usize) % THREADS as usize)
    }
}
