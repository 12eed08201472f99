//! The kernel bodies of reduce and scan, generic over the operator.
//!
//! There are three *engines*: [`rows`] reduces rows, [`scan`] scans them, and [`columns`] does both for columns.
//! Their entries take untyped memory, so all operators' kernels have the same three signatures and share the
//! launch plans. Every block has [`THREADS`](tuning::THREADS) threads. docs/architecture.md explains the terms
//! *share*, *seam*, *panel* and *tally*.
//!
//! The GPU build inlines all of this unasked. Forcing that would slow the build for the emulator.
//!
//! This is not part of the public API, and may change in any release.

mod aggregate;
pub mod columns;
pub(crate) mod common;
#[cfg(not(target_os = "cuda"))]
mod handle;
mod results;
pub mod rows;
pub mod scan;
mod stage;
pub mod tuning;

pub use common::Settings;
#[cfg(not(target_os = "cuda"))]
pub use handle::OperatorKernel;
