//! Kernels as a rust-cuda project writes them: no `no_std` line, no `build.rs`, and no name of warpline's.

#![allow(clippy::missing_safety_doc, unsafe_op_in_unsafe_fn)]

pub mod atomics;
pub mod libraries;
pub mod memory;
mod parameters;
pub mod spellings;
pub mod threads;

// The module and one of its kernels have the same name.
pub use parameters::*;
