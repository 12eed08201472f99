//! Sorting, top-k and quantiles.
//!
//! The public methods check their arguments and erase the element type. From `dispatch.rs` on, the type and the
//! direction are run-time values, so a program compiles this code once however many types it sorts.

mod cpu;
mod dispatch;
mod job;
mod options;
mod passes;
mod plan;
mod quantiles;
mod sort;
mod top;

pub(crate) use cpu::transpose as transpose_on_cpu;
pub(crate) use dispatch::quantiles as quantiles_of_rows;
pub(crate) use job::Input;
pub use options::{Order, Quantiles};
pub(crate) use plan::quantiles_scratch_bytes;
