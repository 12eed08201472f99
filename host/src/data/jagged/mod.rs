//! Rows of unequal length, and groups of such rows.

mod groups;
mod offsets;
mod rows;

pub use groups::Jagged3;
pub(crate) use offsets::{check_offsets, longest_row};
pub use rows::Jagged;
