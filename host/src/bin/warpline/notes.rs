//! The notes on the input. They wait until all of it is read, so that a refusal stays the only line.

use std::collections::HashSet;

use warpline::io::Note;

use crate::failure::note;

/// The most notes of a kind that are printed one by one.
const MAX_NOTES: usize = 10;

/// Notes about titles are common, and crowd out no others.
#[derive(Default)]
pub struct Notes {
    titles: Kind,
    others: Kind,
    names: HashSet<String>,
    repeated: Option<String>,
}

#[derive(Default)]
struct Kind {
    /// Those that are printed, and one more.
    first: Vec<Note>,
    /// The notes that are not printed, and the lines that they say were skipped.
    more: usize,
    more_lines: u64,
}

impl Notes {
    pub fn add(&mut self, notes: &[Note]) {
        for note in notes {
            let kind = if note.skipped_lines() > 0 { &mut self.titles } else { &mut self.others };
            if kind.first.len() >= MAX_NOTES {
                (kind.more, kind.more_lines) = (kind.more + 1, kind.more_lines + note.skipped_lines());
            }
            kind.first.extend((kind.first.len() <= MAX_NOTES).then(|| note.clone()));
        }
    }

    /// Takes the name of the next file.
    pub fn add_file(&mut self, name: &str) {
        if self.repeated.is_none() && !self.names.insert(name.into()) {
            self.repeated = Some(name.into());
        }
    }

    /// Prints the notes, and forgets them.
    pub fn print(&mut self) {
        let Self { titles, others, repeated, .. } = std::mem::take(self);
        titles.first.iter().take(MAX_NOTES).for_each(note);
        if titles.more > 0 {
            note(format_args!(
                "skipped {} more title or header lines in {} more files",
                titles.more_lines, titles.more
            ));
        }
        others.first.iter().take(MAX_NOTES).for_each(note);
        if let Some(next) = others.first.get(MAX_NOTES) {
            note(format_args!("{} more notes, from {} on", others.more, next.path().display()));
        }
        if let Some(name) = repeated {
            note(format_args!(
                "{name}: counted more than once, as it is given twice or is also in a packed file"
            ));
        }
    }
}
