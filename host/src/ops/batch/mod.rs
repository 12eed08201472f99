//! Copies of many stretches in one call: ranges of a buffer, and rows of a matrix.

mod cpu;
mod plan;
mod ranges;
mod rows;

pub use ranges::CopyRange;
