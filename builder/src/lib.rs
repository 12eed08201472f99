//! Compiles a Rust kernel crate to PTX.
//!
//! A kernel crate is a `no_std` library that depends on `warpline-device`. With this `build.rs`,
//! each kernel that it declares carries its PTX and is ready for `Device::launch`:
//!
//! ```no_run
//! fn main() {
//!     warpline_builder::embed();
//! }
//! ```
//!
//! [`Builder`] gives the PTX as a file instead, for use with any CUDA binding, and has the options.
//! [`CudaBuilder`] is the same with the names and defaults of rust-cuda's `cuda_builder`.
//!
//! The build uses the Rust toolchain in the folder that `WARPLINE_TOOLCHAIN` names, or else the one
//! that runs cargo. It needs the standard library's source and LLVM's tools; when one is
//! missing, the error says how to install it.
#![allow(clippy::needless_doctest_main)]

mod arch;
mod builder;
mod cargo;
mod codegen;
mod compile;
mod embed;
mod error;
mod files;
mod ir;
mod link;
mod loops;
mod options;
mod parameters;
mod rust_cuda;
mod script;
mod toolchain;

use std::path::PathBuf;

pub use arch::NvvmArch;
pub use embed::{embed, try_embed};
pub use error::Error;
pub use rust_cuda::{CudaBuilder, CudaBuilderError, DebugInfo, EmitOption};

/// Compiles one kernel crate.
///
/// ```no_run
/// let ptx = warpline_builder::Builder::new("../kernels").copy_to("kernels.ptx").build()?;
/// # Ok::<(), warpline_builder::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Builder {
    folder: PathBuf,
    target_dir: Option<PathBuf>,
    copy_to: Option<PathBuf>,
    features: Vec<String>,
    default_features: bool,
    cfgs: Vec<String>,
    options: options::Options,
    /// Whether the crate has `alloc` and an implied `no_std` even without `warpline-cuda-std`.
    rust_cuda: bool,
    debug_assertions: bool,
    cargo_arguments: Vec<String>,
    /// Where cargo builds, if that folder is shared with other build scripts.
    shared_dir: Option<PathBuf>,
}
