//! The rows of many files, with the files' names.

use std::mem;
use std::sync::Arc;

use super::Note;
use crate::data::Jagged3;
use crate::error::{Result, ensure};

/// The numbers of any number of files: a group of rows and a name for each.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset<T> {
    labels: Labels,
    data: Jagged3<T>,
}

/// What is known of some files beside their numbers.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Labels {
    pub names: Vec<String>,
    /// Each file's column names, as far as the last file that has any. Files in a row with the same ones share them.
    headers: Vec<Arc<[String]>>,
    pub notes: Vec<Note>,
    /// What the last file would be refused for if it ended here, although it goes on.
    pub doubt: Option<Note>,
}

impl Labels {
    pub fn header(&self, file: usize) -> &[String] {
        self.headers.get(file).map_or(&[], |header| header)
    }

    /// Adds a file.
    pub fn push(&mut self, name: String, header: &[String]) {
        if !header.is_empty() {
            let same = self.headers.last().filter(|last| ***last == *header).cloned();
            self.headers.resize(self.names.len(), Arc::default());
            self.headers.push(same.unwrap_or_else(|| header.into()));
        }
        self.names.push(name);
    }

    /// Adds the labels of a chunk, whose first file has the index `first`. That one may be here already.
    pub fn append(&mut self, chunk: &Self, first: usize) {
        for file in self.names.len() - first..chunk.names.len() {
            self.push(chunk.names[file].clone(), chunk.header(file));
        }
        self.notes.extend_from_slice(&chunk.notes);
    }

    /// Gives the first `files` files and all notes. Only the files from the index `kept` on stay here.
    pub fn split_to(&mut self, files: usize, kept: usize) -> Self {
        let mut taken = Self { notes: mem::take(&mut self.notes), ..Self::default() };
        let mut headers = self.headers.drain(..kept.min(self.headers.len()));
        self.names.drain(..kept).for_each(|name| taken.push(name, &headers.next().unwrap_or_default()));
        drop(headers);
        (0..files - kept).for_each(|file| taken.push(self.names[file].clone(), self.header(file)));
        taken
    }
}

impl<T> Dataset<T> {
    /// Names the groups of `data`. Fails unless there is one name for each.
    pub fn new(names: Vec<String>, data: Jagged3<T>) -> Result<Self> {
        ensure!(names.len() == data.groups(), "{} names do not fit {} groups", names.len(), data.groups());
        Ok(Self::labelled(Labels { names, ..Labels::default() }, data))
    }

    /// `labels` has a name for each group.
    pub(crate) fn labelled(labels: Labels, data: Jagged3<T>) -> Self {
        Self { labels, data }
    }

    pub(crate) fn labels(&self) -> &Labels {
        &self.labels
    }

    pub(crate) fn into_labelled(self) -> (Labels, Jagged3<T>) {
        (self.labels, self.data)
    }

    /// The files' names, in the order of the groups.
    pub fn names(&self) -> &[String] {
        &self.labels.names
    }

    /// A group of rows for each file. An empty file has an empty group.
    pub fn data(&self) -> &Jagged3<T> {
        &self.data
    }

    /// The names of the columns that were read from file `file`, if the reader was told of
    /// [headers](super::TableReader::header). An array has none, and a row may be longer than its header.
    pub fn header(&self, file: usize) -> &[String] {
        self.labels.header(file)
    }

    /// Notes on what was left out or changed, such as titles, row labels and rounded integers.
    pub fn notes(&self) -> &[Note] {
        &self.labels.notes
    }

    /// The names and the data, without a copy.
    pub fn into_parts(self) -> (Vec<String>, Jagged3<T>) {
        (self.labels.names, self.data)
    }
}
