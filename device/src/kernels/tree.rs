//! Operations on a forest in preorder.
//!
//! All these kernels check their accesses, so a wrong launch gives wrong results or fails, and nothing worse.

#![allow(clippy::needless_range_loop, reason = "an index is a node's place in its run as well")]

pub mod names;
pub mod operators;
mod paths;
pub mod queries;
mod runs;
mod subtrees;
pub mod tiled;
