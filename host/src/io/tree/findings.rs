//! What reading a file gives besides its forest.

use std::fmt::{self, Display};

use super::cursor::{Cursor, quote};
use super::meter::Meter;
use crate::io::Note;

#[derive(Default)]
pub(super) struct Findings {
    pub notes: Vec<Note>,
    /// The keys, columns or blocks that mean nothing to the reader.
    pub ignored: Titles,
    /// If the ids are wanted: those of the nodes in the file's order, or none if it has none.
    pub ids: Option<Vec<String>>,
    pub meter: Meter,
}

impl Findings {
    /// Adds a note on the line that holds `offset`.
    pub fn note(&mut self, cursor: Cursor, offset: usize, message: impl Display) {
        self.notes.push(Note::new(cursor.path, Some(cursor.place(offset).0), message));
    }

    /// Keeps the ids, if they are wanted.
    pub fn keep_ids<'a>(&mut self, ids: impl Iterator<Item = &'a str>) {
        if let Some(kept) = &mut self.ids {
            kept.extend(ids.map(String::from));
        }
    }
}

/// The first few of a file's keys or columns, for a message.
#[derive(Default)]
pub(super) struct Titles(Vec<String>);

impl Titles {
    const SHOWN: usize = 8;

    pub fn add(&mut self, title: &str) {
        if self.0.len() <= Self::SHOWN && !self.0.iter().any(|known| known == title) {
            self.0.push(title.into());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<'a> FromIterator<&'a str> for Titles {
    fn from_iter<I: IntoIterator<Item = &'a str>>(all: I) -> Self {
        let mut titles = Self::default();
        all.into_iter().for_each(|title| titles.add(title));
        titles
    }
}

impl Display for Titles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let titles: Vec<_> = self.0.iter().take(Self::SHOWN).map(|title| quote(title)).collect();
        write!(f, "{}{}", titles.join(", "), if self.0.len() > Self::SHOWN { " and more" } else { "" })
    }
}
