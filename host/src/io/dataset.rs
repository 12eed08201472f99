//! The rows of many files, with the files' names.

use super::Note;
use crate::data::Jagged3;
use crate::error::{Result, ensure};

/// The numbers of any number of files: a group of rows and a name for each.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset<T> {
    names: Vec<String>,
    data: Jagged3<T>,
    pub(super) headers: Vec<Vec<String>>,
    pub(super) notes: Vec<Note>,
}

impl<T> Dataset<T> {
    /// Names the groups of `data`. Fails unless there is one name for each.
    pub fn new(names: Vec<String>, data: Jagged3<T>) -> Result<Self> {
        ensure!(names.len() == data.groups(), "{} names do not fit {} groups", names.len(), data.groups());
        Ok(Self { names, data, headers: Vec::new(), notes: Vec::new() })
    }

    /// The files' names, in the order of the groups.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// A group of rows for each file. An empty file has an empty group.
    pub fn data(&self) -> &Jagged3<T> {
        &self.data
    }

    /// The names of the columns that were read from file `file`, if the reader was told of
    /// [headers](super::TableReader::header). An array has none, and a row may be longer than its header.
    pub fn header(&self, file: usize) -> &[String] {
        self.headers.get(file).map_or(&[], Vec::as_slice)
    }

    /// Notes on what was left out or changed, such as titles, row labels and rounded integers.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The names and the data, without a copy.
    pub fn into_parts(self) -> (Vec<String>, Jagged3<T>) {
        (self.names, self.data)
    }
}
