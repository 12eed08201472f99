//! Plain host data, validated once when it is built.

#[cfg(feature = "arrow")]
mod arrow;
mod jagged;
mod matrix;
#[cfg(feature = "ndarray")]
mod ndarray;
mod tree;

#[cfg(feature = "arrow")]
pub use arrow::ArrowValue;
pub use jagged::*;
pub use matrix::Matrix;
pub use tree::*;
