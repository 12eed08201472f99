//! Operations on a forest in preorder.
//!
//! All these kernels check their accesses, so a wrong launch gives wrong results or fails, and nothing worse.

#![cfg(any(not(target_os = "cuda"), warpline_family = "tree"))]
#![allow(clippy::needless_range_loop, reason = "an index is a node's place in its run as well")]

pub mod build;
pub mod jumps;
pub mod names;
pub mod operators;
mod paths;
pub mod queries;
mod runs;
mod subtrees;
pub mod tiled;
pub mod tuning;

family_ptx!("tree.ptx");
