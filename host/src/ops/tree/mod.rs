//! The operations on a forest.

mod cpu;
mod plan;
mod queries;
mod shape;
mod values;

pub use values::TreeValue;
