//! The interface of rust-cuda's `cuda_std`, as a thin layer over `warpline-device`.
//!
//! A kernel written for rust-cuda compiles unchanged with `warpline-builder`, and launches through `cust`. On
//! the host, [`#[kernel]`](kernel) gives a handle for `Device::launch`, so the kernel also runs without a GPU:
//!
//! ```
//! use cuda_std::prelude::*;
//!
//! #[kernel]
//! pub unsafe fn add(a: &[f32], b: &[f32], sums: *mut f32) {
//!     let i = thread::index_1d() as usize;
//!     if i < a.len() {
//!         unsafe { *sums.add(i) = a[i] + b[i] };
//!     }
//! }
//!
//! let device = warpline::Device::emulator();
//! let (a, b, mut sums) = (device.upload(&[1.0, 2.0])?, device.upload(&[0.5, 0.25])?, device.zeros(2)?);
//! // SAFETY: there is a sum for each value of `a`.
//! device.launch(unsafe { add() }, 2, (&a, &b, &mut sums))?;
//! assert_eq!(sums.download()?, [1.5, 2.25]);
//! # Ok::<(), warpline::Error>(())
//! ```
//!
//! The emulator finds panics, and barriers or exchanges that can never complete. It does not see accesses through
//! raw pointers and statics: one that is out of bounds harms the host's memory.
//!
//! Not offered: OptiX, launches from the device, cooperative groups, statics in local memory, the atomic `inc`
//! and `dec` functions, and the few [`intrinsics`] that its page lists.

#![no_std]

extern crate alloc;
#[cfg(not(target_os = "cuda"))]
extern crate std;

pub mod atomic;
pub mod cfg;
pub mod io;
pub mod mem;
pub mod misc;
pub mod ptr;
pub mod shared;
pub mod thread;
pub mod warp;

pub mod float;
mod float_ext;
pub mod intrinsics;
#[cfg(target_os = "cuda")]
mod libm_overrides;

pub use float::GpuFloat;
pub use float_ext::FloatExt;
pub use half::{bf16, f16};
#[cfg(feature = "vek")]
pub use vek;
// On the host these are the standard library's own, or `use cuda_std::*` would make them ambiguous.
#[cfg(not(target_os = "cuda"))]
#[doc(no_inline)]
pub use std::{print, println};
/// Puts a static into the memory space `shared`, `constant` or `global`.
///
/// A shared static has a copy for each block, whose content starts out unspecified. Declare it as an array of
/// `MaybeUninit`. The shared statics that a kernel uses may take 48 KiB together.
///
/// On the host, a shared `static mut` that is declared inside its kernel has a copy for each block too. Any other
/// shared static has one for the whole process. While a program has such a static, its `cuda_std` kernels run one
/// block at a time on the CPU device and the emulator.
pub use warpline_macros::address_space;
/// Declares a kernel, which must be an `unsafe fn` without a result.
///
/// Its parameters may be any `Copy` types. A slice is two parameters of the PTX entry, its address and its length.
///
/// On the host the function becomes `unsafe fn name() -> Kernel<..>`, whose result goes to `Device::launch` with
/// `&buffer` for a slice or a const pointer, `&mut buffer` for a mutable pointer, and any other value as itself.
/// So a kernel cannot be called as a function.
pub use warpline_macros::cuda_std_kernel as kernel;
/// Marks a `#[no_mangle]` function as one to keep in the PTX, even if no kernel calls it.
pub use warpline_macros::externally_visible;
/// Compiles a function's body for the GPU alone. On the host, and so on the emulator, the function panics.
pub use warpline_macros::gpu_only;
pub use {glam, half};

/// What most kernels need.
pub mod prelude {
    pub use alloc::borrow::ToOwned;
    pub use alloc::boxed::Box;
    pub use alloc::format;
    pub use alloc::rc::Rc;
    pub use alloc::string::{String, ToString};
    pub use alloc::vec::Vec;

    // Other macros of these names would be ambiguous in all host code that imports the prelude, such as tests.
    #[cfg(not(target_os = "cuda"))]
    pub use std::{assert_eq, assert_ne, print, println};

    #[cfg(target_os = "cuda")]
    pub use crate::{assert_eq, assert_ne, print, println};
    pub use crate::{f16, kernel, thread};
}

/// What the macros need. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use warpline_device as device;

    pub use crate::io::c_string;
    #[cfg(target_os = "cuda")]
    pub use crate::io::print;
}
