//! Joins what was read, in order, into one set of offsets, names and notes.

use std::mem;
use std::path::PathBuf;

use super::values::reserve;
use crate::data::{Jagged3, Matrix};
use crate::error::{Error, Result};
use crate::io::input::Content;
use crate::io::text::{Marks, Parsed};
use crate::io::{Dataset, Input, Note, Real, npy, packed};

pub(super) struct Sink {
    /// The number of values so far.
    len: u64,
    row_offsets: Vec<u64>,
    file_offsets: Vec<u64>,
    names: Vec<String>,
    notes: Vec<Note>,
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

    pub(super) fn binary<T: Real>(&mut self, mut input: Input, values: &mut Vec<T>) -> Result<()> {
        self.end_text()?;
        let base = self.len;
        match input.open()? {
            Content::Npy(mut file) => {
                let array = npy::Array::from_file(input.name(), &mut file)?;
                let (rows, columns) = array.rows_and_columns()?;
                array.append_floats(values)?;
                reserve(&mut self.row_offsets, rows)?;
                self.row_offsets.extend((1..=rows).map(|row| base + (row * columns) as u64));
                self.end_file(input.name().to_string_lossy().into_owned());
            }
            Content::Packed(mut file) => {
                let layout = packed::append(input.name(), &mut file, values)?;
                let first_row = self.row_offsets.len() as u64 - 1;
                if first_row == 0 {
                    self.row_offsets = layout.row_offsets;
                } else {
                    reserve(&mut self.row_offsets, layout.row_offsets.len())?;
                    self.row_offsets.extend(layout.row_offsets[1..].iter().map(|offset| base + offset));
                }
                self.file_offsets.extend(layout.file_offsets[1..].iter().map(|offset| first_row + offset));
                self.names.extend(layout.names);
            }
            Content::Text(_) => {
                return Err(Error::format(input.name(), "the file changed while it was read"));
            }
        }
        self.len = values.len() as u64;
        Ok(())
    }

    fn end_file(&mut self, name: String) {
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
