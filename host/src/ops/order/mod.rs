//! Sorting, top-k and quantiles.

mod options;

pub use options::{Order, Quantiles};
