//! The places that a single array may be in.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use super::archive::Archive;
use super::array::{Array, Extent, Origin};
use crate::error::{Error, Result};
use crate::io::gzip::Limit;

pub(in crate::io) enum Source {
    File(File),
    /// The content of a gzip file, and the size of that file. It can be read only once.
    Unpacking(Box<dyn Read + Send>, u64),
    /// A `.npz`, and the name of its only array.
    Member(Archive, String),
}

impl Source {
    /// Reads the array's header.
    pub(in crate::io) fn array<'a>(&'a mut self, path: &'a Path) -> Result<Array<'a>> {
        let origin = Origin { path, member: None };
        match self {
            Self::File(file) => {
                let metadata = file.rewind().and_then(|()| file.metadata());
                let size = metadata.map_err(|cause| Error::io(path, cause))?.len();
                Array::new(origin, Box::new(file), Extent::Exactly(size))
            }
            Self::Unpacking(stream, size) => Array::new(origin, Box::new(stream), Extent::Compressed(*size)),
            Self::Member(archive, name) => archive.array(path, name, Limit::WIDE),
        }
    }
}
