//! Joins what was read, in order, into one set of offsets, names and notes.

use std::mem;
use std::path::PathBuf;

use super::binary::ArrayRows;
use super::matrix;
use super::values::reserve;
use crate::data::{Jagged3, Matrix};
use crate::error::{Error, Result};
use crate::io::text::{Head, Layout, Marks, Options, Parsed};
use crate::io::{Dataset, Input, Note, Real};

pub(super) struct Sink {
    /// The number of values so far.
    pub len: u64,
    pub row_offsets: Vec<u64>,
    pub file_offsets: Vec<u64>,
    pub names: Vec<String>,
    pub notes: Vec<Note>,
    /// Each file's column names, as far as the last file that has any.
    headers: Vec<Vec<String>>,
    rows: Rows,
    text: Option<TextFile>,
}

/// What the lengths of the rows of text may be.
pub(super) enum Rows {
    Ragged,
    /// Those of the first.
    Even,
    /// Even once they are [filled up](matrix::fill_up), for which each one's line is kept.
    Padded(Vec<u64>),
}

/// The text file whose pieces are arriving.
struct TextFile {
    path: PathBuf,
    /// The lines before the next piece.
    lines: u64,
    marks: Marks,
    layout: Option<Layout>,
    widest: usize,
    /// Which kinds of remark have been noted.
    remarked: [bool; 2],
}

impl Sink {
    pub(super) fn new(rows: Rows) -> Self {
        Self {
            len: 0,
            row_offsets: vec![0],
            file_offsets: vec![0],
            names: Vec::new(),
            notes: Vec::new(),
            headers: Vec::new(),
            rows,
            text: None,
        }
    }

    pub(super) fn start_text(&mut self, path: PathBuf, head: Head) -> Result<()> {
        self.end_text()?;
        let Head { lines, notes, names, layout, .. } = head;
        self.notes.extend(notes);
        if !names.is_empty() {
            self.headers.resize(self.names.len(), Vec::new());
            self.headers.push(names);
        }
        self.text =
            Some(TextFile { path, lines, marks: Marks::default(), layout, widest: 0, remarked: [false; 2] });
        Ok(())
    }

    /// Takes an array or a packed file.
    pub(super) fn array<T: Real>(
        &mut self,
        input: Input,
        options: &Options,
        values: &mut Vec<T>,
    ) -> Result<()> {
        self.end_text()?;
        let appended = ArrayRows::open(input, options)?.append(usize::MAX, values, &mut self.row_offsets)?;
        self.notes.extend(appended.notes);
        self.file_offsets.pop();
        for (first_row, name) in appended.files {
            self.file_offsets.push(first_row as u64);
            self.names.push(name);
        }
        self.file_offsets.push(self.row_offsets.len() as u64 - 1);
        self.len = values.len() as u64;
        Ok(())
    }

    /// Takes all of a piece but its values.
    pub(super) fn piece<T>(&mut self, piece: &mut Parsed<T>) -> Result<()> {
        let file = self.text.as_mut().expect("a text file starts before its pieces");
        let (base, first_row) = (self.len, self.row_offsets.len() - 1);
        reserve(&mut self.row_offsets, piece.rows.len())?;
        self.row_offsets.extend(piece.rows.iter().map(|row| base + u64::from(row.end)));
        let lines = piece.rows.iter().map(|row| file.lines + u64::from(row.line) + 1);
        match (&mut self.rows, self.row_offsets.get(1)) {
            (Rows::Even, Some(&expected)) => {
                let lengths = self.row_offsets[first_row..].windows(2).map(|pair| pair[1] - pair[0]);
                if let Some((found, line)) = lengths.zip(lines).find(|&(length, _)| length != expected) {
                    return Err(matrix::uneven(
                        &file.path,
                        Some(line),
                        found,
                        expected,
                        " as in the first row",
                    ));
                }
            }
            (Rows::Padded(all), _) => all.extend(lines),
            _ => {}
        }
        if let Some(fault) = piece.fault.take() {
            return Err(fault.into_error(&file.path, file.lines));
        }
        for (remark, remarked) in piece.remarks.iter_mut().zip(&mut file.remarked) {
            if let Some(remark) = remark.take().filter(|_| !mem::replace(remarked, true)) {
                self.notes.push(remark.into_note(&file.path, file.lines));
            }
        }
        file.widest = file.widest.max(piece.widest);
        file.marks.merge(mem::take(&mut piece.marks), file.lines);
        file.lines += piece.lines;
        self.len += piece.values.len() as u64;
        Ok(())
    }

    pub(super) fn end_text(&mut self) -> Result<()> {
        let Some(TextFile { path, marks, layout, widest, .. }) = self.text.take() else { return Ok(()) };
        if let Some(fault) = marks.doubt() {
            return Err(fault.into_error(&path, 0));
        }
        if let Some(message) = layout.and_then(|layout| layout.misfit(widest)) {
            return Err(Error::format(path, message));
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
        (dataset.notes, dataset.headers) = (self.notes, self.headers);
        Ok(dataset)
    }

    pub(super) fn into_matrix<T: Real>(self, values: Vec<T>) -> Result<(Matrix<T>, Vec<Note>)> {
        if let (true, Some(note)) =
            (values.is_empty(), self.notes.iter().find(|note| note.skipped_lines() > 1))
        {
            return Err(Error::format_at(
                note.path(),
                note.line(),
                None,
                "found only words, expected rows of numbers",
            ));
        }
        if let Rows::Padded(lines) = &self.rows {
            let matrix = matrix::fill_up(self.names[0].as_ref(), values, &self.row_offsets, lines)?;
            return Ok((matrix, self.notes));
        }
        let columns = self.row_offsets.get(1).map_or(0, |&end| end as usize);
        Ok((Matrix::from_vec(self.row_offsets.len() - 1, columns, values)?, self.notes))
    }
}
