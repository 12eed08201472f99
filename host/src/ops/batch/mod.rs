//! Copies of many stretches in one call: ranges of a buffer, and rows of a matrix.

mod cpu;
mod packed;
mod plan;
mod ranges;
mod rows;

pub(crate) use packed::packed_rows;
pub use ranges::CopyRange;
