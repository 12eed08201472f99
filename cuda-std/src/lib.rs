//! rust-cuda's `cuda_std` interface, over `warpline-device`.

#![no_std]

pub use half::{bf16, f16};
pub use {glam, half};
