//! A part of the input, with its place in the whole.

use crate::error::Result;

/// Consecutive rows of some files, as a dataset of their own.
///
/// The dataset has a group, a name and a header for each file that the chunk reaches into. So a file that does not
/// [end](Self::ends_file) in one chunk is the first group of the next too. Each note comes with one chunk.
#[derive(Clone, Debug, PartialEq)]
pub struct Chunk<D> {
    pub(crate) dataset: D,
    pub(crate) start: Place,
    pub(crate) end: End,
}

/// Where a chunk starts, as the numbers of things before it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Place {
    pub file: usize,
    pub row: u64,
    pub value: u64,
    pub row_in_file: u64,
    pub value_in_file: u64,
    pub column: u64,
}

/// The greatest thing that ends with a chunk.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum End {
    Value,
    Row,
    File,
    Input,
}

/// What a chunk does not end inside of. Where one such thing is larger than a chunk should be, the chunk grows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Whole {
    /// A chunk may end inside a long row, so that memory is bounded for any input.
    Nothing,
    /// A row lies in one chunk.
    #[default]
    Rows,
    /// A file lies in one chunk.
    Files,
}

/// How the input is cut into chunks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cutting {
    /// The size that a chunk should not exceed.
    pub bytes: usize,
    /// The least thing that ends with each chunk.
    pub whole: End,
}

impl Cutting {
    pub const NEVER: Self = Self { bytes: usize::MAX, whole: End::Input };
}

impl Default for Cutting {
    /// This size repays the waits between two chunks, and is still small beside a machine's memory.
    fn default() -> Self {
        Self { bytes: 32 << 20, whole: Whole::default().into() }
    }
}

impl From<Whole> for End {
    fn from(whole: Whole) -> Self {
        match whole {
            Whole::Nothing => Self::Value,
            Whole::Rows => Self::Row,
            Whole::Files => Self::File,
        }
    }
}

impl<D> Chunk<D> {
    /// The same place, with another form of the dataset.
    pub(crate) fn try_map<E>(self, convert: impl FnOnce(D) -> Result<E>) -> Result<Chunk<E>> {
        Ok(Chunk { dataset: convert(self.dataset)?, start: self.start, end: self.end })
    }

    /// The numbers, with their files' names and the notes on them.
    pub fn dataset(&self) -> &D {
        &self.dataset
    }

    /// The [`dataset`](Self::dataset), without a copy.
    pub fn into_dataset(self) -> D {
        self.dataset
    }

    /// The index of the chunk's first file among all files.
    pub fn first_file(&self) -> usize {
        self.start.file
    }

    /// The index of the chunk's first row in its file.
    pub fn first_row(&self) -> u64 {
        self.start.row_in_file
    }

    /// The index of the chunk's first value in its row. It is 0 unless the chunk before did not [end](Self::ends_row)
    /// that row.
    pub fn first_column(&self) -> u64 {
        self.start.column
    }

    /// Whether the last row is complete. If not, the next chunk's first row is the rest of it, or a part of that.
    pub fn ends_row(&self) -> bool {
        self.end >= End::Row
    }

    /// Whether the last file is complete. If not, the next chunk's first group goes on with it, and may be empty.
    pub fn ends_file(&self) -> bool {
        self.end >= End::File
    }

    /// Whether this is the last chunk.
    pub fn is_last(&self) -> bool {
        self.end == End::Input
    }
}
