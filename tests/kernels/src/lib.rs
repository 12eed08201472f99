//! Kernels that test `warpline-device` as a user's crate would use it.

#![no_std]

pub mod attribute;
pub mod basics;
pub mod copy;
pub mod function;
pub mod genetic;
pub mod hygiene;
pub mod jagged;
pub mod math;
pub mod reduce;
pub mod sort;
pub mod tree;

/// Whether this build can run on a GPU.
pub const HAS_PTX: bool = cfg!(warpline_ptx);
