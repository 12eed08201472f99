//! Joins what was read, in order, into one set of offsets, names and notes.

use std::mem;
use std::path::PathBuf;

use super::values::reserve;
use crate::data::{Jagged3, Matrix};
use crate::error::{Error, Result};
use crate::io::text::{Marks, Parsed};
use crate::io::{Dataset, Note};

pub(super) struct Sink {
    /// The number of values so far.
    pub len: u64,
    pub row_offsets: Vec<u64>,
    pub file_offsets: Vec<u64>,
    pub names: Vec<String>,
    pub notes: Vec<Note>,
    rectangular: bool,
    text: Option<TextFile>,
}

/// The text file whose pieces are arriving.
struct TextFile {
    path: PathBuf,
    /// The lines before the next piece.
    lines: u64,
    marks: Marks,
}

impl Sink {
    pub(super) fn ragged() -> Self {
        Self {
            len: 0,
            row_offsets: vec![0],
            file_offsets: vec![0],
            names: Vec::new(),
            notes: Vec::new(),
            rectangular: false,
            text: None,
        }
    }

    /// A sink that refuses a row of text whose length differs from the first.
    pub(super) fn rectangular() -> Self {
        Self { rectangular: true, ..Self::ragged() }
    }

    pub(super) fn start_text(&mut self, path: PathBuf, lines: u64, note: Option<Note>) -> Result<()> {
        self.end_text()?;
        self.notes.extend(note);
        self.text = Some(TextFile { path, lines, marks: Marks::default() });
        Ok(())
    }

    /// Takes all of a piece but its values.
    pub(super) fn piece<T>(&mut self, piece: &mut Parsed<T>) -> Result<()> {
        let file = self.text.as_mut().expect("a text file starts before its pieces");
        let (base, first_row) = (self.len, self.row_offsets.len() - 1);
        reserve(&mut self.row_offsets, piece.rows.len())?;
        self.row_offsets.extend(piece.rows.iter().map(|row| base + u64::from(row.end)));
        if self.rectangular
            && let Some(&expected) = self.row_offsets.get(1)
        {
            let lengths = self.row_offsets[first_row..].windows(2).map(|pair| pair[1] - pair[0]);
            if let Some((found, row)) = lengths.zip(&piece.rows).find(|&(length, _)| length != expected) {
                let message =
                    format_args!("found a row of length {found}, expected {expected} as in the first row");
                return Err(Error::format_at(
                    &file.path,
                    file.lines + u64::from(row.line) + 1,
                    None,
                    message,
                ));
            }
        }
        if let Some(fault) = piece.fault.take() {
            return Err(fault.into_error(&file.path, file.lines));
        }
        file.marks.merge(mem::take(&mut piece.marks), file.lines);
        file.lines += piece.lines;
        self.len += piece.values.len() as u64;
        Ok(())
    }

    pub(super) fn end_text(&mut self) -> Result<()> {
        let Some(TextFile { path, marks, .. }) = self.text.take() else { return Ok(()) };
        if let Some(fault) = marks.doubt() {
            return Err(fault.into_error(&path, 0));
        }
        self.end_file(path.to_string_lossy().into_owned());
        Ok(())
    }

    pub(super) fn end_file(&mut self, name: String) {
        self.names.push(name);
        self.file_offsets.push(self.row_offsets.len() as u64 - 1);
    }

    pub(super) fn into_dataset<T>(mut self, values: Vec<T>) -> Result<Dataset<T>> {
        self.row_offsets.shrink_to_fit();
        let data = Jagged3::from_parts(values, self.row_offsets, self.file_offsets)?;
        let mut dataset = Dataset::new(self.names, data)?;
        dataset.notes = self.notes;
        Ok(dataset)
    }

    pub(super) fn into_matrix<T>(self, values: Vec<T>) -> Result<(Matrix<T>, Vec<Note>)> {
        if let (true, Some(note)) = (values.is_empty(), self.notes.last()) {
            return Err(Error::format_at(
                note.path(),
                note.line(),
                None,
                "found only words, expected rows of numbers",
            ));
        }
        let columns = self.row_offsets.get(1).map_or(0, |&end| end as usize);
        Ok((Matrix::from_vec(self.row_offsets.len() - 1, columns, values)?, self.notes))
    }
}
