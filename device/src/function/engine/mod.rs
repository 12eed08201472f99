//! The kernel bodies that apply a function to each value, and the means by which a value finds its row.
//!
//! The values are cut into *tiles* of equal length, without regard to the rows, so no shape of rows is uneven work.
//! `cuts.rs` finds the rows of a tile, and `heads.rs` the row of each value in it. The entries take untyped memory, so
//! all functions' kernels share the launch plans.
//!
//! This is not part of the public API, and may change in any release.

mod context;
mod cuts;
pub mod fused;
#[cfg(not(target_os = "cuda"))]
mod handle;
mod heads;
mod key_range;
mod lanes;
mod lookup;
pub mod map;
pub mod tuning;

pub(crate) use context::typed;
pub use context::{Context, Per};
pub use cuts::Cuts;
pub(crate) use cuts::{Row, Tile};
#[cfg(not(target_os = "cuda"))]
pub use handle::{MapKernel, on_cpu, pack};
pub(crate) use heads::Heads;
pub use key_range::KeyRange;
pub(crate) use lanes::{for_rounds, hidden, lane, prefetch_ahead, rounds_below, warp_in_launch};
