//! The constants that set each kernel family's speed, shared by its kernels and its launch plan.
//!
//! This is not part of the public API, and may change in any release.

pub mod batch;
pub mod copy;
pub mod genetic;
pub mod reduce;
pub mod stencil;
pub mod tree;
pub mod xor_sum;
