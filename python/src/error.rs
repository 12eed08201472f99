//! The library's errors as Python exceptions.

use pyo3::exceptions::{PyMemoryError, PyOSError, PyValueError};
use pyo3::{PyErr, import_exception};

import_exception!(warpline._errors, DeviceError);
import_exception!(warpline._errors, FormatError);

pub struct Failure(PyErr);

pub type Result<T> = std::result::Result<T, Failure>;

pub fn invalid(message: impl ToString) -> Failure {
    Failure(PyValueError::new_err(message.to_string()))
}

/// The library's messages give their remedies as flags of the command line, or as Rust functions.
pub fn with_keywords(message: impl ToString) -> String {
    let message = message.to_string().replace("use `from_lengths`", "give them as lengths=");
    let has_flag = [" --", "`--"].iter().any(|start| message.contains(start));
    if has_flag {
        format!("{message} (in Python, a flag --a-b is the keyword argument a_b)")
    } else {
        message
    }
}

impl From<warpline::Error> for Failure {
    fn from(error: warpline::Error) -> Self {
        use warpline::Error::*;
        let text = error.to_string();
        Self(match error {
            Invalid { .. } => PyValueError::new_err(with_keywords(text)),
            OutOfMemory { .. } => PyMemoryError::new_err(text),
            Format { path, line, column, .. } => {
                FormatError::new_err((with_keywords(text), path.into_os_string(), line, column))
            }
            // With a code, Python picks the subclass, such as `FileNotFoundError`.
            Io { path, cause, .. } => match cause.raw_os_error() {
                Some(code) => {
                    let reason = cause.to_string().replace(&format!(" (os error {code})"), "");
                    PyOSError::new_err((code, reason, path.into_os_string()))
                }
                None => PyOSError::new_err(text),
            },
            Read { .. } => PyOSError::new_err(text),
            _ => DeviceError::new_err(text),
        })
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}
