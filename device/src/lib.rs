//! The library for writing GPU kernels in Rust, and warpline's own kernels.
//!
//! Compiled for `nvptx64-nvidia-cuda`, the functions here are GPU instructions. Compiled for the
//! host, they call into warpline's emulator or its CPU device, so one source runs on all three.
//!
//! ```
//! use warpline_device::prelude::*;
//!
//! /// Multiplies each value by `factor`.
//! #[kernel]
//! pub fn scale(values: &[f32], factor: f32, scaled: SliceMut<f32>) {
//!     let i = thread::index_1d();
//!     if i < values.len() {
//!         scaled.write(i, values[i] * factor);
//!     }
//! }
//!
//! let device = warpline::Device::emulator();
//! let (values, mut scaled) = (device.upload(&[1.0, 2.0])?, device.zeros(2)?);
//! device.launch(scale(), values.len(), (&values, 3.0, &mut scaled))?;
//! assert_eq!(scaled.download()?, [3.0, 6.0]);
//! # Ok::<(), warpline::Error>(())
//! ```
//!
//! # Failures
//!
//! A panic or an index out of bounds fails the launch. On a GPU that is a trap, after which the
//! process cannot use that GPU again. The emulator names the block, the thread and the line.
//!
//! On the host, a function that needs a running thread or device memory panics outside a kernel.
//!
//! # What safe code must still avoid
//!
//! Three things compile without `unsafe`, but have undefined behaviour:
//!
//! - A barrier, shuffle or ballot that not all threads of its block or warp reach. The reductions and
//!   scans in [`warp`] and [`block`] hold these. The emulator fails such a launch.
//! - Recursion without a small bound. A GPU thread's stack is small, and its overflow may go
//!   unnoticed. The emulator's is larger, so it does not find the limit; overflowing it ends the process.
//! - Keeping a span past its launch in a thread-local variable, on the CPU device. The emulator fails the
//!   launch that uses it.

#![no_std]
#![cfg_attr(
    target_os = "cuda",
    feature(asm_experimental_arch, core_float_math, stdarch_nvptx, link_llvm_intrinsics),
    allow(internal_features)
)]
// A GPU build holds one kernel family at most. The host build holds all, and finds dead code.
#![cfg_attr(target_os = "cuda", allow(dead_code, unused_imports))]

#[cfg(not(target_os = "cuda"))]
extern crate std;

mod arch;
mod atomic;
pub mod block;
mod bytes;
pub mod copy;
pub mod function;
pub mod genetic;
mod iter;
mod jagged;
mod kernel;
#[doc(hidden)]
pub mod kernels;
mod mailbox;
pub mod math;
mod matrix;
pub mod merge_path;
mod network;
pub mod operator;
pub mod prelude;
#[cfg(not(target_os = "cuda"))]
mod same_bits;
mod shared;
#[cfg(not(target_os = "cuda"))]
mod shared_statics;
mod signature;
mod slice;
pub mod thread;
mod tree;
mod types;
mod unroll;
pub mod warp;

pub use atomic::{Atomic, fence};
pub use bytemuck::{Pod, Zeroable};
pub use iter::SpanIter;
pub use jagged::{Jagged3Mut, Jagged3Ref, Jagged3Span, JaggedMut, JaggedRef, JaggedSpan};
pub use kernel::{Kernel, Param, Params, param};
pub use math::Float;
pub use matrix::{MatrixMut, MatrixRef, MatrixSpan};
pub use shared::dynamic_shared;
pub use slice::{Shared, Slice, SliceMut, Span, space};
#[doc(hidden)]
pub use tree::fold as __tree_fold;
#[cfg(not(target_os = "cuda"))]
pub use tree::fold::TreeReduction;
pub use tree::{NO_NODE, TreeRef};

/// What the macros and the `warpline` crate need. It may change in any release.
#[doc(hidden)]
pub mod internal {
    #[cfg(not(target_os = "cuda"))]
    pub use inventory::submit;
    pub use warpline_macros::host_code;

    pub use crate::arch::*;
    pub use crate::atomic::operations as atomic_operations;
    pub use crate::kernel::{Entry, Instance, Ptx, Region, SharedStatics};
    pub use crate::mailbox::{Faults, is_one_word};
    #[cfg(not(target_os = "cuda"))]
    pub use crate::same_bits::{NoFloat, Receiver};
    pub use crate::shared::array as shared_array;
    #[cfg(not(target_os = "cuda"))]
    pub use crate::shared_statics::SharedStatic;
    pub use crate::signature::{Footprint, mark_signature, signature};
    pub use crate::slice::Kind;
    #[cfg(not(target_os = "cuda"))]
    pub use crate::tree::{layout as tree_layout, spine as tree_spine};
}
