//! Plain host data, validated once when it is built.

mod jagged;
mod matrix;
mod tree;

pub use jagged::*;
pub use matrix::Matrix;
pub use tree::*;
