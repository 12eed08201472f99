//! How a command fails, and what the user sees of it.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use warpline::MemoryKind;

pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

/// Why a command stopped.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// Bad input, or something that went wrong.
    #[error("{0}")]
    Error(String),
    /// A wrong call.
    #[error("{0}")]
    Usage(String),
    /// Errors that have been printed already.
    #[error("see the errors above")]
    Reported,
    /// The reader of the output has gone.
    #[error("the pipe is closed")]
    ClosedPipe,
}

impl Failure {
    pub fn error(message: impl Display) -> Self {
        Self::Error(message.to_string())
    }

    pub fn usage(message: impl Display) -> Self {
        Self::Usage(message.to_string())
    }

    /// A failure that concerns one file.
    pub fn at(path: impl AsRef<Path>, cause: impl Display) -> Self {
        Self::error(format_args!("{}: {cause}", path.as_ref().display()))
    }

    /// A failure to keep `what` in a temporary file.
    pub fn in_temporary_folder(what: &str, cause: io::Error) -> Self {
        let folder = std::env::temp_dir();
        Self::error(format_args!("cannot keep {what} in {} (see TMPDIR): {cause}", folder.display()))
    }

    /// Prints the failure, and gives the exit status for it.
    pub fn report(self) -> ExitCode {
        let (message, status) = match self {
            Self::Error(message) => (message, 1),
            Self::Usage(message) => (message, 2),
            Self::Reported => return ExitCode::FAILURE,
            Self::ClosedPipe => return ExitCode::SUCCESS,
        };
        tell(message);
        ExitCode::from(status)
    }
}

impl From<warpline::Error> for Failure {
    fn from(error: warpline::Error) -> Self {
        match error {
            warpline::Error::OutOfMemory { bytes, device, kind, .. } => {
                let advice = match kind {
                    MemoryKind::Device => "; try another --device, or raise --memory-limit if it is set",
                    _ => "",
                };
                Self::error(format_args!("out of memory: {bytes} more bytes do not fit on {device}{advice}"))
            }
            error => Self::error(error),
        }
    }
}

/// Lets work that fails in the middle of writing keep its own message.
impl From<Failure> for io::Error {
    fn from(failure: Failure) -> Self {
        Self::other(failure)
    }
}

/// Prints a remark that does not stop the command.
pub fn note(message: impl Display) {
    tell(format_args!("note: {message}"));
}

/// Prints one line on standard error, whatever a file's name holds.
pub fn tell(message: impl Display) {
    let mut line = String::from("warpline: ");
    for character in message.to_string().chars() {
        match character.is_control() {
            true => line.extend(character.escape_debug()),
            false => line.push(character),
        }
    }
    line.push('\n');
    // If standard error is closed, there is nowhere to say so.
    let _ = io::stderr().write_all(line.as_bytes());
}
