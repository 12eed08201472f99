//! The operations on a forest.

mod build;
mod cpu;
mod distances;
mod folds;
mod plan;
mod queries;
mod shape;
mod values;

pub use values::TreeValue;
pub use warpline_device::TreeReduction;
