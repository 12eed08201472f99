//! Operations on a forest in preorder.
//!
//! The bodies of the folds are in [`tree::fold`](crate::tree::fold), which users' operators share.

#![cfg(any(not(target_os = "cuda"), warpline_family = "tree"))]
#![allow(clippy::needless_range_loop, reason = "an index is a node's place in its run as well")]

pub mod build;
pub mod folds;
pub mod heights;
pub mod jumps;
pub mod names;
pub mod queries;
pub mod sums;
pub mod tuning;

family_ptx!("tree.ptx");
