//! Why [`CudaBuilder`](super::CudaBuilder) made no PTX.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::Error;

/// Why [`CudaBuilder`](super::CudaBuilder) made no PTX. `Debug` prints the message, so `unwrap` shows it.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum CudaBuilderError {
    /// There is no such folder.
    #[error(
        "the kernel crate's folder {} does not exist; in build.rs, a path starts at the folder of build.rs",
        .0.display()
    )]
    CratePathDoesntExist(PathBuf),
    /// The file that `copy_to` names could not be written.
    #[error("cannot write the PTX to {0}")]
    FailedToCopyPtxFile(std::io::Error),
    /// The kernel crate did not compile. The reason has been printed to standard error.
    #[error("the kernel crate did not compile for the GPU; the reason is printed above")]
    BuildFailed,
    /// The toolchain lacks a component, or a file could not be read or written.
    #[error(transparent)]
    Setup(Error),
}

impl CudaBuilderError {
    pub(super) fn new(error: Error, copy_to: Option<&Path>) -> Self {
        match error {
            Error::Compile { .. } => {
                eprintln!("error: {error}");
                Self::BuildFailed
            }
            Error::Io { ref path, ref cause } if Some(path.as_path()) == copy_to => {
                Self::FailedToCopyPtxFile(std::io::Error::new(cause.kind(), error))
            }
            _ => Self::Setup(error),
        }
    }
}

impl fmt::Debug for CudaBuilderError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
