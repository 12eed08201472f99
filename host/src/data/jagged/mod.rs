//! Rows of unequal length, and groups of such rows.

mod groups;
mod offsets;
mod rows;

pub use groups::Jagged3;
pub use rows::Jagged;
