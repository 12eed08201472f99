//! Text tables.
//!
//! A [`Splitter`] reads one file from start to end. It skips the titles, settles the separator and cuts
//! the rest into [`Piece`]s, which any thread can parse without knowing the others.

mod cells;
mod dialect;
mod encoding;
mod marks;
mod number;
mod options;
mod parse;
mod short;
mod split;

use std::fmt;
use std::path::{Path, PathBuf};

pub(super) use self::encoding::{decode, without_bom};
pub(super) use self::marks::Marks;
pub(super) use self::options::Options;
pub use self::options::{Decimal, Missing, Separator};
pub(super) use self::parse::Parsed;
pub(super) use self::split::{Piece, Splitter};
use crate::error::Error;

/// Tells that the first lines of a file were taken for titles or headers, and not read as data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    path: PathBuf,
    line: u64,
    count: u64,
    excerpt: String,
}

impl Note {
    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The first skipped line, counted from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// The number of skipped lines, without blank ones and comments.
    pub fn skipped_lines(&self) -> u64 {
        self.count
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: ", self.path.display(), self.line)?;
        match self.count {
            1 => write!(f, "skipped the title or header {}", self.excerpt),
            count => write!(f, "skipped {count} title or header lines, the first being {}", self.excerpt),
        }
    }
}

/// Why text is refused, and where.
#[derive(Debug)]
pub(super) struct Fault {
    /// Lines before the fault, from the start of its piece until the piece's place in the file is known.
    line: u64,
    column: u64,
    message: String,
}

impl Fault {
    fn after(mut self, lines: u64) -> Self {
        self.line += lines;
        self
    }

    /// The error for a piece that follows `lines` lines of the file at `path`.
    pub(super) fn into_error(self, path: &Path, lines: u64) -> Error {
        Error::format_at(path, lines + self.line + 1, self.column, self.message)
    }
}
