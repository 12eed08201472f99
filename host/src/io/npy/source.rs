//! The places that a single array may be in.

use std::fs::File;
use std::io::{self, Read};
use std::mem;
use std::path::Path;
use std::sync::Arc;

use super::archive::Archive;
use super::array::{Array, Extent, Origin, Storage};
use crate::error::{Error, Result};
use crate::io::gzip::Limit;
use crate::sys::FileAt;

pub(in crate::io) enum Source {
    File(Arc<File>),
    /// The content of a gzip file, and the size of that file. It can be read only once.
    Unpacking(Box<dyn Read + Send>, u64),
    /// A `.npz`, and the name of its only array.
    Member(Archive, String),
}

impl Source {
    /// Reads the array's header.
    pub(in crate::io) fn array(&mut self, path: &Path) -> Result<Array> {
        let origin = Origin::new(path, None);
        match self {
            Self::File(file) => {
                let size = file.metadata().map_err(|cause| Error::io(path, cause))?.len();
                let start = FileAt { file: Arc::clone(file), position: 0 };
                Array::new(origin, Box::new(start.clone()), Extent::Exactly(size), Storage::Plain(start))
            }
            Self::Unpacking(stream, size) => {
                let stream = mem::replace(stream, Box::new(io::empty()));
                Array::new(origin, stream, Extent::Compressed(*size), Storage::Compressed)
            }
            Self::Member(archive, name) => archive.array(path, name, Limit::WIDE),
        }
    }
}
