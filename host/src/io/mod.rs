//! Readers and writers for the files that warpline works on.

mod tree;

pub use tree::*;
