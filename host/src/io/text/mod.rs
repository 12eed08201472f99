//! Text tables.
//!
//! A [`Splitter`] reads one file from start to end. It skips the titles, settles the separator and cuts
//! the rest into [`Piece`]s, which any thread can parse without knowing the others.

mod advice;
mod cells;
mod chosen;
mod columns;
mod convert;
mod dialect;
mod encoding;
mod index;
mod marks;
mod number;
mod options;
mod parse;
mod picked;
mod plain;
mod preamble;
mod record;
mod serial;
mod shape;
mod short;
mod sniff;
mod split;
mod task;
mod value;
#[cfg(target_arch = "x86_64")]
mod vector;
mod whole;
mod window;

use std::path::Path;

pub(super) use self::columns::{Choice, Layout};
pub(super) use self::encoding::ByteSource;
pub(super) use self::marks::Marks;
pub(super) use self::number::read_plain;
pub(crate) use self::options::Options;
pub use self::options::{Decimal, Missing, Separator};
pub(crate) use self::parse::Parsed;
pub(crate) use self::preamble::Head;
pub use self::sniff::{first_inexact_integer, first_row_of_words, looks_like_a_table};
pub(super) use self::split::{PIECE, Piece, Splitter};
pub(super) use self::task::Tasks;
pub(super) use self::value::{is_null, read_column};
pub(super) use self::whole::{place_after, read_whole};
pub(super) use self::window::Window;
use super::Note;
use crate::error::Error;

/// Why text is refused or remarked on, and where.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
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

    /// As [`into_error`](Self::into_error), for something that does not stop the reading.
    pub(super) fn into_note(self, path: &Path, lines: u64) -> Note {
        Note::new(path, Some(lines + self.line + 1), self.message)
    }
}
