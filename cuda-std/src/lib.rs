//! rust-cuda's `cuda_std` interface, over `warpline-device`.

#![no_std]

pub mod float;
mod float_ext;
pub mod intrinsics;
#[cfg(target_os = "cuda")]
mod libm_overrides;

pub use float::GpuFloat;
pub use float_ext::FloatExt;
pub use half::{bf16, f16};
pub use {glam, half};
