//! The index through which a GPU and the emulator reduce the columns of uneven rows, or of groups.
//!
//! The first column operation on some rows builds it. The device crate's `engine/columns/panel.rs` explains its terms.

use warpline_device::operator::engine::columns::{Entry, Panel};

use crate::runtime::Buffer;

#[derive(Debug)]
pub(crate) struct ColumnIndex {
    /// The entries of all panels, and the row of each. Even rows need none.
    pub entries: Option<(Buffer<Entry>, Buffer<u64>)>,
    /// The panels of values, and then those of their states.
    pub panels: Buffer<Panel>,
    /// The panel of each job.
    pub jobs: Buffer<u32>,
    /// How many of those jobs take values. The others take states.
    pub jobs_of_values: usize,
    /// The number of states that the bands leave.
    pub states: usize,
    /// The threads that do a job of values.
    pub team: u32,
}
