//! Follows the files as their steps arrive in order: their names and notes, where each starts, and what a whole text
//! file is refused for. It holds no values and no rows, which may lie on the host or on a device.

use std::mem;
use std::path::PathBuf;

use super::binary::Appended;
use crate::error::{Error, Result};
use crate::io::chunk::{Chunk, End, Place};
use crate::io::dataset::Labels;
use crate::io::text::{Head, Layout, Marks, Parsed};

/// Numbers of whole rows and of values, which count from the last cut.
#[derive(Clone, Copy, Default)]
pub(crate) struct Count {
    pub rows: usize,
    pub values: usize,
}

/// Where a chunk ends.
#[derive(Clone, Copy)]
pub(crate) struct Cut {
    /// The files that it reaches into.
    pub files: usize,
    pub count: Count,
    /// Its values after the last whole row.
    pub open: usize,
    pub end: End,
}

impl Cut {
    /// The chunk's rows, with one that does not end in it.
    pub fn rows(self) -> usize {
        self.count.rows + usize::from(self.end == End::Value)
    }
}

#[derive(Default)]
pub(crate) struct Ledger {
    labels: Labels,
    /// What comes before each file.
    starts: Vec<Count>,
    text: Option<TextFile>,
    /// The place of the last cut.
    place: Place,
}

/// The text file whose pieces are arriving.
pub(super) struct TextFile {
    pub path: PathBuf,
    /// The lines before the next piece.
    pub lines: u64,
    marks: Marks,
    layout: Option<Layout>,
    widest: usize,
    /// Which kinds of remark have been noted.
    remarked: [bool; 2],
}

impl TextFile {
    /// See [`Parsed::of_tally`].
    pub fn wanted(&self) -> [bool; 3] {
        let [point, comma] = self.marks.lacks();
        [point, comma, !self.remarked[0]]
    }
}

impl Ledger {
    pub(super) fn starts(&self) -> &[Count] {
        &self.starts
    }

    pub(super) fn text(&self) -> &TextFile {
        self.text.as_ref().expect("a text file starts before its pieces")
    }

    pub(super) fn start_text(&mut self, path: PathBuf, head: Head, before: Count) -> Result<()> {
        self.end_text()?;
        let Head { lines, notes, names, layout, .. } = head;
        self.labels.notes.extend(notes);
        self.labels.push(path.to_string_lossy().into_owned(), &names);
        self.starts.push(before);
        self.text =
            Some(TextFile { path, lines, marks: Marks::default(), layout, widest: 0, remarked: [false; 2] });
        Ok(())
    }

    /// Takes all of a piece but its values and rows.
    pub(super) fn piece<T>(&mut self, piece: &mut Parsed<T>) -> Result<()> {
        let file = self.text.as_mut().expect("a text file starts before its pieces");
        if let Some(fault) = piece.fault.take() {
            return Err(fault.into_error(&file.path, file.lines));
        }
        for (remark, remarked) in piece.remarks.iter_mut().zip(&mut file.remarked) {
            if let Some(remark) = remark.take().filter(|_| !mem::replace(remarked, true)) {
                self.labels.notes.push(remark.into_note(&file.path, file.lines));
            }
        }
        file.widest = file.widest.max(piece.widest);
        file.marks.merge(mem::take(&mut piece.marks), file.lines);
        file.lines += piece.lines;
        Ok(())
    }

    pub(super) fn end_text(&mut self) -> Result<()> {
        let Some(TextFile { path, marks, layout, widest, .. }) = self.text.take() else { return Ok(()) };
        if let Some(fault) = marks.doubt() {
            return Err(fault.into_error(&path, 0));
        }
        layout
            .and_then(|layout| layout.misfit(widest))
            .map_or(Ok(()), |message| Err(Error::format(path, message)))
    }

    /// The error to report for a file that does not even start, unless the file before it is refused.
    pub(super) fn unreadable(&mut self, error: Error) -> Error {
        self.end_text().err().unwrap_or(error)
    }

    /// Takes the files and notes of a part of an array. `before` gives what comes before a row of that part.
    pub(super) fn array(&mut self, appended: Appended, before: impl Fn(usize) -> Count) {
        self.labels.notes.extend(appended.notes);
        for (row, name) in appended.files {
            self.labels.push(name, &[]);
            self.starts.push(before(row));
        }
    }

    /// Gives up the files before `cut`, with the offsets of their groups, and all notes so far.
    pub(super) fn cut(&mut self, cut: Cut) -> Chunk<(Labels, Vec<u64>)> {
        let Cut { files, count, open, end } = cut;
        let ended = files - usize::from(end < End::File);
        let mut labels = self.labels.split_to(files, ended);
        let unfinished = self.text.as_ref().filter(|_| ended < files && files == self.starts.len());
        labels.doubt = unfinished.and_then(|file| Some(file.marks.doubt()?.into_note(&file.path, 0)));
        let first_rows = self.starts[..files].iter().map(|start| start.rows);
        let offsets = first_rows.chain([cut.rows()]).map(|row| row as u64).collect();

        let start = self.place;
        let before_file = match self.starts.get(ended).filter(|_| end < End::File) {
            Some(_) if ended == 0 => (start.row - start.row_in_file, start.value - start.value_in_file),
            own => {
                let own = own.unwrap_or(&count);
                (start.row + own.rows as u64, start.value + own.values as u64)
            }
        };
        let (row, value) = (start.row + count.rows as u64, start.value + count.values as u64);
        self.place = Place {
            file: start.file + ended,
            row,
            value,
            row_in_file: row - before_file.0,
            value_in_file: value - before_file.1,
            column: open as u64 + if count.rows == 0 { start.column } else { 0 },
        };
        self.starts.drain(..ended);
        for start in &mut self.starts {
            start.rows = start.rows.saturating_sub(count.rows);
            start.values = start.values.saturating_sub(count.values);
        }
        Chunk { dataset: (labels, offsets), start, end }
    }
}
