//! The device memory that a chunk takes: its values and offsets, its results, and what the plans report.

use crate::ops::reduce::{
    ColumnCounts, Number, Operator, PartialStats, PartialSummary, cpu_columns_scratch_bytes,
    rows_scratch_bytes,
};

fn state_bytes<T: Number>() -> usize {
    size_of::<<PartialStats as Operator<T>>::State>()
}

/// Everything but indices and scratch memory.
fn data_bytes<T>(values: usize, rows: usize, results: usize) -> usize {
    values * size_of::<T>() + (rows + 1) * size_of::<u64>() + results * size_of::<PartialSummary<T>>()
}

/// Whether the CPU should take `bytes` of values and offsets as one chunk. It reads them where they are, so it
/// needs small chunks only if the results would take much memory beside them.
pub fn is_light<T: Number>(bytes: usize, results: usize) -> bool {
    results.saturating_mul(size_of::<PartialSummary<T>>()) <= bytes / 4
}

/// The bytes of a chunk whose rows are reduced.
pub fn of_rows<T: Number>(values: usize, rows: usize) -> usize {
    data_bytes::<T>(values, rows, rows) + rows_scratch_bytes(values, rows, state_bytes::<T>())
}

/// The size of a chunk whose columns are reduced, which grows row by row.
#[derive(Clone, Copy, Default)]
pub struct ColumnsCost(ColumnCounts);

impl ColumnsCost {
    /// With another row of `len` values in the current group.
    #[inline]
    pub fn with_row(mut self, len: usize) -> Self {
        self.0.push_row(len);
        self
    }

    /// With another group, whose rows have these offsets.
    pub fn with_group(mut self, offsets: &[u64]) -> Self {
        self.0.start_group();
        offsets.array_windows().fold(self, |cost, [start, end]| cost.with_row((end - start) as usize))
    }

    pub fn bytes<T: Number>(self) -> usize {
        let (values, rows, groups, columns) = (self.0.values, self.0.rows, self.0.groups, self.0.columns);
        let group_offsets = if groups > 1 { 2 * (groups + 1) * size_of::<u64>() } else { 0 };
        let on_cpu = cpu_columns_scratch_bytes(values, rows, self.0.longest);
        data_bytes::<T>(values, rows, columns)
            + group_offsets
            + self.0.plan_bytes(state_bytes::<T>()).max(on_cpu)
    }
}
