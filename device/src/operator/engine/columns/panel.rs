//! How the columns of rows are cut into jobs. The host, the kernels that build the index, and the engine share this.
//!
//! A *panel* is a range of columns of one group, with only the rows that reach that range. Even rows are one panel for
//! each group. Uneven rows are cut into [`Tiers`], each twice as wide as the last. Beyond the first tier a row is
//! thus at least half as long as its tier reaches, so the panels' areas follow the number of values.
//!
//! ```text
//!          tier 0   tier 1   tier 2
//! row 0   │▓▓▓░░░░│
//! row 1   │▓▓▓▓▓▓▓│▓▓▓▓▓▓▓│▓▓▓░░░░░░░░░░░│
//! row 3   │▓▓▓▓▓▓▓│▓▓░░░░░│
//! ```
//!
//! A panel is cut across into *bands* of rows, and down into *windows* of columns. A *job* is a window of a band. A
//! *team* of threads does each job, and is a whole block unless the panels are small.

use bytemuck::{Pod, Zeroable};

use crate::operator::engine::tuning::{
    EVEN_LOADS, LEAST_BAND, MOST_LOW_ROWS, MOST_TURNS, STATES_DEPTH, THREADS, TURNS_AT_ONCE, WINDOW,
};

/// The ranges of columns into which uneven rows are cut.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Tiers {
    /// The width of the first tier, from 1 to [`LEAST_STEP`](Self::LEAST_STEP).
    pub head: u64,
}

impl Tiers {
    /// The widths stop doubling once they reach this, so that an [`Entry`] can hold them.
    pub const LEAST_STEP: u64 = 1 << 22;

    /// The first column of a tier.
    pub fn start(self, tier: u32) -> u64 {
        let doublings = Self::LEAST_STEP.ilog2() - self.head.ilog2();
        match tier.checked_sub(1) {
            None => 0,
            Some(steps) if steps <= doublings => self.head << steps,
            Some(steps) => (self.head << doublings) * u64::from(steps - doublings + 1),
        }
    }

    /// The number of tiers that a row of this length reaches.
    pub fn reached(self, len: u64) -> u32 {
        let mut tiers = 0;
        while self.start(tiers) < len {
            tiers += 1;
        }
        tiers
    }
}

/// A row's values in one tier: the index of the first in 40 bits, and above those their number.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Entry([u32; 2]);

impl Entry {
    /// The most values that entries can point into.
    pub const MOST_VALUES: u64 = 1 << 40;

    /// The `len` values from the index `start` on.
    pub fn new(start: u64, len: u64) -> Self {
        Self([start as u32, (start >> 32 | len << 8) as u32])
    }

    /// The index of the first value.
    #[inline(always)]
    pub fn start(self) -> usize {
        (self.0[1] as usize & 0xFF) << 32 | self.0[0] as usize
    }

    /// The number of values.
    #[inline(always)]
    #[expect(clippy::len_without_is_empty, reason = "no entry is empty")]
    pub fn len(self) -> usize {
        self.0[1] as usize >> 8
    }

    /// The low 32 bits of that index.
    #[inline(always)]
    pub fn low(self) -> u32 {
        self.0[0]
    }

    /// Whether the row has this column of the tier.
    #[inline(always)]
    pub fn has(self, column: u32) -> bool {
        self.0[1] > (column << 8 | 0xFF)
    }
}

/// How much work a team gets.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Teams {
    /// The threads in a team: a power of two, up to a block.
    pub threads: u32,
    /// The rows that a thread folds in a tall panel.
    pub depth: u32,
}

/// A range of columns of one group, and how it is cut into jobs.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Panel {
    /// The first entry, or for even rows the first row.
    pub first_row: u64,
    /// The number of rows.
    pub height: u64,
    /// The number of columns.
    pub width: u64,
    /// The first row of the group.
    pub origin: u64,
    /// The result of the first column.
    pub first_result: u64,
    /// Where the states of the bands start, if there are several bands.
    pub first_state: u64,
    /// The number of the first job in its launch.
    pub first_job: u64,
    /// The rows in a band.
    pub band: u64,
    /// The jobs in a band.
    pub across: u32,
    /// The columns in a window.
    pub window: u32,
    /// The threads that share each column.
    pub sharers: u32,
    /// The windows that a job takes one after another. It is 1 unless the panel is *low*: wide, with few rows.
    pub turns: u32,
}

impl Panel {
    /// Cuts a panel of values, which has at least one column.
    pub fn cut(self, teams: Teams) -> Self {
        let mut panel = self.shared_by(teams, WINDOW);
        let height = self.height.max(1);
        let bands = height.div_ceil(u64::from(panel.sharers * teams.depth).max(LEAST_BAND));
        // A thread is fastest on a whole number of groups of loads.
        let group = u64::from(panel.sharers) * EVEN_LOADS as u64;
        panel.band = height.div_ceil(bands).next_multiple_of(group).min(height);
        if panel.window == THREADS && self.height <= MOST_LOW_ROWS {
            panel.turns = (MOST_TURNS / height as u32).next_multiple_of(TURNS_AT_ONCE);
            panel.across = panel.across.div_ceil(panel.turns);
        }
        panel
    }

    /// The panel whose rows are the states of this one's bands. It has no jobs if there is only one band.
    pub fn of_states(self) -> Self {
        let height = self.bands();
        let panel = Self { first_row: 0, height, band: height, ..self };
        let panel = panel.shared_by(Teams { threads: THREADS, depth: STATES_DEPTH }, 1);
        Self { across: if height > 1 { panel.across } else { 0 }, ..panel }
    }

    /// The number of jobs.
    pub fn jobs(self) -> u64 {
        self.bands() * u64::from(self.across)
    }

    /// The number of states that the bands leave.
    pub fn states(self) -> u64 {
        if self.has_bands() { self.bands() * self.width } else { 0 }
    }

    /// Where the state of a band's column is.
    pub fn state_at(&self, band: usize, column: usize) -> usize {
        self.first_state as usize + band * self.width as usize + column
    }

    /// Whether there are several bands.
    pub fn has_bands(self) -> bool {
        self.height > self.band
    }

    fn bands(self) -> u64 {
        self.height.div_ceil(self.band).max(1)
    }

    /// Lays a team over the panel. A tall panel gets windows as narrow as `narrowest`, so that many threads share a
    /// column and a band leaves few states.
    fn shared_by(self, Teams { threads, depth }: Teams, narrowest: u32) -> Self {
        let most = threads / self.width.min(narrowest.min(threads).into()) as u32;
        let widest = threads / self.height.div_ceil(depth.into()).clamp(1, most.into()) as u32;
        let window = match self.width.div_ceil(widest.into()) {
            // Whole warps, where a last window that is partly empty costs little.
            8.. => 1 << widest.ilog2(),
            windows => self.width.div_ceil(windows) as u32,
        };
        let sharers = (self.height / 4).clamp(1, (threads / window).into()) as u32;
        Self { across: self.width.div_ceil(window.into()) as u32, window, sharers, turns: 1, ..self }
    }
}
