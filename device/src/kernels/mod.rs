//! warpline's own kernels. Each module is a family, which becomes one PTX file in `host/ptx`.
//!
//! On the GPU a family is compiled only when the builder names it, so that users' PTX holds none.
//!
//! This is not part of the public API, and may change in any release.

#[cfg(any(not(target_os = "cuda"), warpline_family = "batch"))]
pub mod batch;
#[cfg(any(not(target_os = "cuda"), warpline_family = "columns"))]
pub mod columns;
#[cfg(any(not(target_os = "cuda"), warpline_family = "copy"))]
pub mod copy;
#[cfg(any(not(target_os = "cuda"), warpline_family = "genetic"))]
pub mod genetic;
#[cfg(any(not(target_os = "cuda"), warpline_family = "rows"))]
pub mod rows;
#[cfg(any(not(target_os = "cuda"), warpline_family = "scan"))]
pub mod scan;
#[cfg(any(not(target_os = "cuda"), warpline_family = "stencil"))]
pub mod stencil;
#[cfg(any(not(target_os = "cuda"), warpline_family = "tree"))]
pub mod tree;
#[cfg(any(not(target_os = "cuda"), warpline_family = "xor_sum"))]
pub mod xor_sum;
