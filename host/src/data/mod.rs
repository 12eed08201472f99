//! Plain host data, validated once when it is built.

#[cfg(feature = "arrow")]
mod arrow;
mod float;
mod jagged;
mod matrix;
#[cfg(feature = "ndarray")]
mod ndarray;
mod per;
mod tree;

#[cfg(feature = "arrow")]
pub use arrow::ArrowValue;
pub use float::StencilValue;
pub use jagged::{Jagged, Jagged3};
pub(crate) use jagged::{check_offsets, longest_row};
pub use matrix::Matrix;
pub use per::Per;
pub(crate) use tree::{Cycle, check_size, flatten};
pub use tree::{NO_NODE, NodeHandle, Tree, TreeBuilder};
