//! Reduce and scan, over all values, rows, groups and columns.

mod cpu;
mod dispatch;
mod group_view;
mod plan;
mod reductions;
mod scans;

pub(crate) use cpu::columns_scratch_bytes as cpu_columns_scratch_bytes;
pub(crate) use cpu::layout::{Layout as CpuLayout, TASK};
pub(crate) use dispatch::Parts;
pub(crate) use plan::{ColumnCounts, rows_scratch_bytes, seam_bytes, shares};
pub use warpline_device::operator::{
    ArgMax, ArgMin, Count, Ignore, Ignoring, Integer, Max, Mean, Min, NO_INDEX, Number, Operator,
    PartialStats, PartialSummary, Reduction, Stats, Sum, Summary, Variance, Xor,
};
