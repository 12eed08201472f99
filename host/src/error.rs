//! The library's one error type.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::sys::NoMemory;

/// The result of anything in this library that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Every variant displays as one line that names the place and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no GPU that warpline can use.
    #[error("no usable GPU: {reason}")]
    #[non_exhaustive]
    NoGpu {
        /// What is missing, and what to do about it.
        reason: String,
    },
    /// An allocation does not fit. The device stays usable.
    #[error("out of memory: {bytes} bytes do not fit on {device}; drop buffers or work in smaller parts")]
    #[non_exhaustive]
    OutOfMemory {
        /// The size that was asked for.
        bytes: u128,
        /// Whose memory is full, in words.
        device: String,
        /// Whose memory is full, for a program that chooses a remedy.
        kind: MemoryKind,
    },
    /// A call into the CUDA driver failed.
    #[error("{call} failed: {message}")]
    #[non_exhaustive]
    Driver {
        /// The driver function.
        call: &'static str,
        /// The driver's `CUresult`.
        code: u32,
        /// The driver's description, and what to do about it.
        message: String,
    },
    /// A kernel could not be launched, or the emulator caught it breaking a rule.
    #[error("kernel {kernel}: {message}")]
    #[non_exhaustive]
    Kernel {
        /// The kernel's name.
        kernel: String,
        /// What happened, with the block and thread where they are known.
        message: String,
    },
    /// The arguments do not fit the operation: a wrong length, shape, index or device.
    #[error("{message}")]
    #[non_exhaustive]
    Invalid {
        /// What was given, and what was expected.
        message: String,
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
    /// A reader that the caller supplied failed.
    #[error("cannot read the input: {cause}")]
    #[non_exhaustive]
    Read {
        /// The reader's error.
        cause: std::io::Error,
    },
    /// A file's content is not what its format allows.
    #[error("{}{}{}: {message}", path.display(), after_colon(*line), after_colon(*column))]
    #[non_exhaustive]
    Format {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1.
        line: Option<u64>,
        /// The column in characters, counted from 1.
        column: Option<u64>,
        /// What was found, and what was expected.
        message: String,
    },
}

/// The memory that [`Error::OutOfMemory`] found full.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MemoryKind {
    /// A GPU's memory, or what [`Device::set_memory_limit`](crate::Device::set_memory_limit) allows any device.
    Device,
    /// The host's memory, in which the CPU and the emulator keep their buffers too.
    Host,
    /// The part of the host's memory that the driver can pin for transfers.
    PinnedHost,
}

fn after_colon(number: Option<u64>) -> String {
    number.map(|number| format!(":{number}")).unwrap_or_default()
}

impl Error {
    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::Invalid { message: message.to_string() }
    }

    pub(crate) fn io(path: impl AsRef<Path>, cause: std::io::Error) -> Self {
        match cause.downcast() {
            Ok(BadContent(message)) => Self::format(path, message),
            Err(cause) => Self::Io { path: path.as_ref().into(), cause },
        }
    }

    /// A fault of a whole file.
    pub(crate) fn format(path: impl AsRef<Path>, message: impl Display) -> Self {
        Self::format_at(path, None, None, message)
    }

    /// A fault at one place in a file.
    pub(crate) fn format_at(
        path: impl AsRef<Path>,
        line: impl Into<Option<u64>>,
        column: impl Into<Option<u64>>,
        message: impl Display,
    ) -> Self {
        let (line, column) = (line.into(), column.into());
        Self::Format { path: path.as_ref().into(), line, column, message: message.to_string() }
    }

    pub(crate) fn out_of_memory(bytes: u128, kind: MemoryKind, owner: &dyn Display) -> Self {
        Self::OutOfMemory { bytes, device: owner.to_string(), kind }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct BadContent(String);

/// A fault that a stream finds in its own content. [`Error::io`] makes an [`Error::Format`] of it.
pub(crate) fn bad_content(message: impl Display) -> std::io::Error {
    std::io::Error::other(BadContent(message.to_string()))
}

#[doc(hidden)]
impl From<NoMemory> for Error {
    fn from(NoMemory(bytes): NoMemory) -> Self {
        Self::out_of_memory(bytes, MemoryKind::Host, &"the host")
    }
}

/// Returns [`Error::Invalid`] with the formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Error::invalid(format_args!($($message)+)));
        }
    };
}
pub(crate) use ensure;
