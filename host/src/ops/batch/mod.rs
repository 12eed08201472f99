//! Copies of many pieces in one call: ranges of a buffer, and rows of a matrix.

mod ranges;
mod rows;

pub use ranges::CopyRange;
