//! A place in a file's text, and errors that name it.

use std::fmt::Display;
use std::path::Path;

use crate::error::{Error, Result};
use crate::io::text::place_after;

/// The most bytes in a name, a number, a comment, the value of an unknown key, or a table's row.
pub(super) const MAX_FIELD: usize = 4 << 20;

/// The most levels of nested nodes.
const MAX_NESTING: usize = 2_000_000;

/// Walks a decoded file byte by byte. Lines and columns are only worked out for an error.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub path: &'a Path,
    pub text: &'a str,
    pub offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(path: &'a Path, text: &'a str) -> Self {
        Self { path, text, offset: 0 }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.offset).copied()
    }

    /// Steps over `byte` if it comes next.
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.offset += usize::from(found);
        found
    }

    /// Takes the text up to the first byte that `stop` accepts, which must be ASCII.
    pub fn take_until(&mut self, stop: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        let len = rest.bytes().position(stop).unwrap_or(rest.len());
        self.offset += len;
        &rest[..len]
    }

    /// Steps over white space, and over the byte-order marks that joined files hold.
    pub fn skip_blanks(&mut self) {
        if !self.peek().is_some_and(|byte| byte.is_ascii_graphic()) {
            let rest = self
                .rest()
                .trim_ascii_start()
                .trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            self.offset = self.text.len() - rest.len();
        }
    }

    /// The line and the column of `offset`, both counted from 1.
    pub fn place(&self, offset: usize) -> (u64, u64) {
        place_after(&self.text[..self.text.floor_char_boundary(offset)])
    }

    /// Refuses `what` if it is too long, going from `start` to here.
    pub fn check_length(&self, start: usize, what: &str) -> Result<()> {
        if self.offset - start <= MAX_FIELD { Ok(()) } else { Err(self.too_long(start, what)) }
    }

    #[cold]
    pub fn too_long(&self, start: usize, what: &str) -> Error {
        let (limit, found) = (MAX_FIELD >> 20, quote(&self.text[start..]));
        self.error_at(
            start,
            format_args!("found more than {limit} MiB from {found} on, expected the end of the {what}"),
        )
    }

    /// Refuses a node that starts here below so many others, if they are too many.
    pub fn check_nesting(&self, ancestors: usize) -> Result<()> {
        if ancestors < MAX_NESTING {
            return Ok(());
        }
        let message = format_args!(
            "found more than {MAX_NESTING} levels of nodes; write a deeper tree as a parent table"
        );
        Err(self.error_at(self.offset, message))
    }

    pub fn error_at(&self, offset: usize, message: impl Display) -> Error {
        let (line, column) = self.place(offset);
        Error::format_at(self.path, line, column, message)
    }

    /// An error about the whole line that holds `offset`.
    pub fn error_on_line(&self, offset: usize, message: impl Display) -> Error {
        Error::format_at(self.path, self.place(offset).0, None, message)
    }

    /// Says what comes next, and what should have.
    pub fn unexpected(&self, expected: impl Display) -> Error {
        let rest = self.rest();
        let word = rest.split(|c: char| !c.is_alphanumeric()).next().filter(|word| !word.is_empty());
        match word.or_else(|| rest.get(..rest.chars().next()?.len_utf8())) {
            Some(found) => {
                self.error_at(self.offset, format_args!("found {}, expected {expected}", quote(found)))
            }
            None => {
                self.error_at(self.text.trim_end().len(), format_args!("the file ends, expected {expected}"))
            }
        }
    }
}

/// A user's text for a message: in quotes, on one line, and cut short if it is long.
pub(super) fn quote(text: &str) -> String {
    const SHOWN: usize = 60;
    let visible = |c: char| if "\"'\\".contains(c) { c.to_string() } else { c.escape_debug().to_string() };
    let shown: String = text.chars().take(SHOWN).map(visible).collect();
    format!("`{shown}{}`", if text.chars().nth(SHOWN).is_some() { "..." } else { "" })
}
