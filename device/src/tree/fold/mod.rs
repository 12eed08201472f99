//! The kernel bodies that fold subtrees and paths, generic over the operator.
//!
//! There are two *engines*, [`subtrees`] and [`paths`]. An operator has one kernel for each, which takes untyped memory
//! and is launched once for each pass. A thread takes a *run* of consecutive nodes, and a block a *tile* of runs.
//!
//! This is not part of the public API, and may change in any release.

#![allow(clippy::needless_range_loop, reason = "an index is a node's place in its run as well")]

mod instantiate;
pub mod paths;
pub(crate) mod runs;
pub mod subtrees;
pub mod tiling;
pub mod tuning;

#[cfg(not(target_os = "cuda"))]
pub use instantiate::TreeReduction;
