//! Remarks on a file that was read.

use std::fmt;
use std::path::{Path, PathBuf};

/// Tells the user of something that a reader passed over, such as a title or an unknown column.
///
/// It displays as one line that starts with the place. The wording may change between versions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    path: PathBuf,
    line: Option<u64>,
    skipped_lines: u64,
    message: String,
}

impl Note {
    pub(super) fn new(path: &Path, line: Option<u64>, message: impl fmt::Display) -> Self {
        Self { path: path.into(), line, skipped_lines: 0, message: message.to_string() }
    }

    pub(super) fn skipping(self, skipped_lines: u64) -> Self {
        Self { skipped_lines, ..self }
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line that the note is about, counted from 1, unless it is about the whole file.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    /// The number of lines that were taken for titles or headers, without blank ones. It is 0 in a note
    /// about something else.
    pub fn skipped_lines(&self) -> u64 {
        self.skipped_lines
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:", self.path.display())?;
        self.line.iter().try_for_each(|line| write!(f, "{line}:"))?;
        write!(f, " {}", self.message)
    }
}
