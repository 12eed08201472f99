//! Launch plans: which kernels an operation runs, in what shape. The GPU and the emulator share them.
//!
//! A plan is safe to call. It may assume that its views belong to the device, and panics rather
//! than launch with sizes that do not fit.

pub mod batch;
pub mod copy;
pub mod genetic;
pub mod reduce;
pub mod stencil;
pub mod tree;
pub mod xor_sum;
