//! A file or a stream to read, and the format that it turns out to have.

use std::fs::{self, File};
use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::{fmt, mem};

use rayon::prelude::*;

use super::text::ByteSource;
use super::{ElementType, folder, npy, packed, text};
use crate::error::{Error, Result};

/// Something to read: a path, or a stream with a name for error messages.
///
/// Every path converts into an `Input`, so the readers take paths directly. The format is told from the
/// first bytes. A binary format that arrives as a stream passes through a temporary file.
///
/// ```
/// use warpline::io::Input;
///
/// let mut input = Input::stream("names.txt", &b"Gr\xf6\xdfe\n"[..]);
/// assert_eq!(input.element_type()?, None);
/// assert_eq!(input.read_to_string()?, "Größe\n");
/// # Ok::<(), warpline::Error>(())
/// ```
pub struct Input {
    name: PathBuf,
    /// The size of a regular file. Anything without one can be read only once.
    size: Option<u64>,
    stage: Stage,
}

enum Stage {
    Path,
    Folder,
    Stream(ByteSource),
    Open(Content),
}

/// An input at its first byte.
pub(super) enum Content {
    Text(ByteSource),
    Npy(File),
    Packed(File),
}

impl Input {
    /// A file, a named pipe or a folder. It is opened when it is read.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        let name = path.into();
        // Opening the file reports whatever goes wrong here.
        let metadata = fs::metadata(&name).ok();
        let stage = if metadata.as_ref().is_some_and(|m| m.is_dir()) { Stage::Folder } else { Stage::Path };
        Self { name, size: metadata.filter(|m| m.is_file()).map(|m| m.len()), stage }
    }

    /// Any stream, such as [`std::io::stdin`]. Errors and results call it `name`.
    pub fn stream(name: impl Into<PathBuf>, reader: impl Read + Send + 'static) -> Self {
        Self { name: name.into(), size: None, stage: Stage::Stream(Box::new(reader)) }
    }

    /// The path, or the name that a stream was given.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// The size in bytes, if this is a regular file.
    pub fn size(&self) -> Option<u64> {
        self.size
    }

    /// The files under a folder, in natural order (2 before 10) and without hidden ones.
    /// Anything but a folder gives itself.
    pub fn into_files(self) -> Result<Vec<Self>> {
        match self.stage {
            Stage::Folder => {
                Ok(folder::list(&self.name)?.into_par_iter().with_min_len(64).map(Self::path).collect())
            }
            _ => Ok(vec![self]),
        }
    }

    /// The type of the values of a `.npy` or packed file, or `None` for text. The input stays readable.
    pub fn element_type(&mut self) -> Result<Option<ElementType>> {
        let mut content = self.open()?;
        let element = match &mut content {
            Content::Text(_) => None,
            Content::Npy(file) => Some(npy::Array::from_file(&self.name, file)?.element_type()?),
            Content::Packed(file) => Some(packed::element_type(&self.name, file)?),
        };
        self.put_back(content);
        Ok(element)
    }

    /// Reads all of a text: UTF-8 with or without a byte-order mark, UTF-16 with one, else Windows-1252.
    /// A zero byte is refused as soon as it is read. So is, in the end, text that belies its byte-order mark.
    pub fn read_to_string(self) -> Result<String> {
        self.read_text(|_| Ok(()))
    }

    /// Reads all of a text, unless it is long and `try_start` refuses its start.
    pub(super) fn read_text(mut self, try_start: impl Fn(&str) -> Result<()>) -> Result<String> {
        match self.open()? {
            Content::Text(stream) => text::read_whole(&self.name, stream, self.size, try_start),
            Content::Npy(_) => Err(Error::format(&self.name, "found a .npy array, expected text")),
            Content::Packed(_) => {
                let message = "found a zip archive, expected text; save a spreadsheet as CSV";
                Err(Error::format(&self.name, message))
            }
        }
    }

    pub(super) fn open(&mut self) -> Result<Content> {
        let content = match mem::replace(&mut self.stage, Stage::Path) {
            Stage::Open(content) => Ok(content),
            Stage::Folder => {
                self.stage = Stage::Folder;
                return Err(Error::format(&self.name, "found a folder, expected a file"));
            }
            Stage::Stream(stream) => self.identify(stream, spool),
            Stage::Path if self.size.is_some() => {
                File::open(&self.name).and_then(|file| self.identify(file, |_, file| Ok(file)))
            }
            Stage::Path => File::open(&self.name).and_then(|file| self.identify(file, spool)),
        };
        content.map_err(|cause| Error::io(&self.name, cause))
    }

    /// Undoes [`open`](Self::open). A regular file is closed, so that many inputs hold no descriptors.
    pub(super) fn put_back(&mut self, content: Content) {
        if self.size.is_none() {
            self.stage = Stage::Open(content);
        }
    }

    fn identify<R: Read + Send + 'static>(
        &self,
        mut reader: R,
        seekable: fn(&[u8], R) -> io::Result<File>,
    ) -> io::Result<Content> {
        let mut head = Vec::with_capacity(npy::MAGIC.len());
        reader.by_ref().take(npy::MAGIC.len() as u64).read_to_end(&mut head)?;
        let named = |extension| self.name.extension().is_some_and(|e| e.eq_ignore_ascii_case(extension));
        // A damaged binary file is known by its name alone, and must not pass for text.
        let binary = match &head[..] {
            npy::MAGIC => Content::Npy,
            _ if head.starts_with(packed::MAGIC) => Content::Packed,
            _ if named("npy") => Content::Npy,
            _ if named("npz") => Content::Packed,
            _ => return Ok(Content::Text(Box::new(Cursor::new(head).chain(reader)))),
        };
        let mut file = seekable(&head, reader)?;
        file.rewind()?;
        Ok(binary(file))
    }
}

fn spool(head: &[u8], rest: impl Read) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    let mut stream = head.chain(rest);
    if head.starts_with(packed::MAGIC) {
        io::copy(&mut stream, &mut file)?;
    } else {
        npy::spool(stream, &mut file)?;
    }
    Ok(file)
}

impl<P: AsRef<Path>> From<P> for Input {
    fn from(path: P) -> Self {
        Self::path(path.as_ref())
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input").field("name", &self.name).field("size", &self.size).finish_non_exhaustive()
    }
}
