//! Why a kernel crate could not be compiled.

use std::path::{Path, PathBuf};

/// Why a kernel crate could not be compiled.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The toolchain cannot make PTX.
    #[error(
        "cannot make PTX: {problem}.\n\
         With rustup:  rustup component add rust-src llvm-tools\n\
         With conda:   micromamba create -p DIR -c conda-forge rust={version} rust-src={version}\n\
         \x20             and set WARPLINE_TOOLCHAIN=DIR",
        version = crate::toolchain::TESTED_VERSION
    )]
    #[non_exhaustive]
    Toolchain {
        /// What is missing.
        problem: String,
    },
    /// Cargo failed, after printing the compiler's messages, or made no usable PTX.
    #[error("cannot compile {} for the GPU: {problem}", folder.display())]
    #[non_exhaustive]
    Compile {
        /// The kernel crate.
        folder: PathBuf,
        /// What went wrong.
        problem: String,
    },
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the operating system said.
        cause: std::io::Error,
    },
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        |cause| Self::Io { path: path.into(), cause }
    }
}
