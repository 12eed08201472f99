//! A part of the input, with its place in the whole.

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

impl<D> Chunk<D> {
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
