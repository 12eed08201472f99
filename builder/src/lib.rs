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
//! [`Builder`] gives the PTX as a file instead, for use with any CUDA binding.
//!
//! The build uses the Rust toolchain in the folder that `WARPLINE_TOOLCHAIN` names, or else the one
//! that runs cargo. It needs the standard library's source and LLVM's tools; when one is
//! missing, the error says how to install it.
#![allow(clippy::needless_doctest_main)]

mod codegen;
mod compile;
mod error;
mod ir;
mod link;
mod loops;
mod options;
mod toolchain;

use std::env;
use std::path::{Path, PathBuf};

pub use error::Error;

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
}

impl Builder {
    /// Prepares to compile the library of the package in `folder`.
    pub fn new(folder: impl AsRef<Path>) -> Self {
        let folder = folder.as_ref().into();
        Self {
            folder,
            target_dir: None,
            copy_to: None,
            features: Vec::new(),
            default_features: true,
            cfgs: Vec::new(),
            options: options::Options::default(),
        }
    }

    /// Writes the PTX to this file, instead of one in the build folder.
    #[must_use]
    pub fn copy_to(mut self, path: impl AsRef<Path>) -> Self {
        self.copy_to = Some(path.as_ref().into());
        self
    }

    /// Builds in this folder. The default is inside `OUT_DIR` in a build script, and
    /// `target/warpline` in the package elsewhere.
    #[must_use]
    pub fn target_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.target_dir = Some(folder.as_ref().into());
        self
    }

    /// Turns on a cargo feature of the kernel crate.
    #[must_use]
    pub fn feature(mut self, feature: impl Into<String>) -> Self {
        self.features.push(feature.into());
        self
    }

    /// Passes `--cfg` to the kernel crate, but not to its dependencies.
    #[must_use]
    pub fn cfg(mut self, cfg: impl Into<String>) -> Self {
        self.cfgs.push(cfg.into());
        self
    }

    /// Compiles the crate, and returns the path of its PTX.
    ///
    /// In a build script, this also tells cargo which files the PTX depends on.
    ///
    /// Fails if the toolchain lacks a component, or a file cannot be read or written. Fails too if the
    /// crate does not compile, declares no kernel, calls a function that the GPU lacks, or uses a version
    /// of `warpline-device` that does not go with this crate's.
    pub fn build(&self) -> Result<PathBuf, Error> {
        compile::build(self)
    }

    /// Runs clippy on the crate as the GPU sees it, and fails on any warning or if the toolchain lacks clippy.
    pub fn lint(&self) -> Result<(), Error> {
        compile::lint(self)
    }
}

/// For a kernel crate's `build.rs`: compiles the crate, and hands the PTX to its kernels.
///
/// A failure fails the build, with a message that says what to do.
pub fn embed() {
    if let Err(error) = try_embed() {
        for line in error.to_string().lines() {
            println!("cargo::error={line}");
        }
    }
}

/// [`embed`], but the caller decides what a failure means. Without PTX, the crate's kernels still
/// run on the emulator, so a build script can carry on after [`Error::Toolchain`]. It runs again when
/// `WARPLINE_TOOLCHAIN` changes, or after `cargo clean`.
pub fn try_embed() -> Result<(), Error> {
    println!("cargo::rustc-check-cfg=cfg(warpline_ptx)");
    println!("cargo::rerun-if-changed=build.rs");
    // The build that this function starts runs the same build script.
    if env::var("TARGET").is_ok_and(|target| target == compile::TARGET) {
        return Ok(());
    }
    let ptx = Builder { features: compile::own_features(), default_features: false, ..Builder::new(".") }
        .build()?;
    println!("cargo::rustc-env=WARPLINE_PTX={}", ptx.display());
    println!("cargo::rustc-cfg=warpline_ptx");
    Ok(())
}
