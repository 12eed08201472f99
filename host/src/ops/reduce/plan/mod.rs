//! The plans of reduce and scan. They see values and results as bytes, so all operators share them.

mod column_index;
mod columns;
mod rows;

pub use columns::{ColumnCounts, columns};
pub use rows::{rows, rows_scratch_bytes, scan, seam_bytes, shares};
