//! A file or a stream to read, and the format that it turns out to have.

use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::{fmt, mem};

use encoding_rs::{Encoding, UTF_8};
use rayon::prelude::*;

use super::gzip::{self, Gunzip, Limit};
use super::npy::{self, Archive, Source};
use super::text::ByteSource;
use super::whole_file::WholeFile;
use super::{ElementType, folder, foreign, packed, text};
use crate::error::{Error, Result};

/// A compressed file up to this size is planned for as if it were not compressed.
const SMALL_GZIP: u64 = 256 << 10;

/// Few tables shrink to less than this part of their size.
const GZIP_GAIN: u64 = 10;

/// Something to read: a path, or a stream with a name for error messages.
///
/// Every path converts into an `Input`, so the readers take paths directly. The format is told from the
/// first bytes. A binary format that arrives as a stream passes through a temporary file.
///
/// gzip is unpacked as it is read. It may expand to 256 MiB, or to 500 times its size if that is more.
/// A regular file that shrinks while it is read is an error.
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
    /// Whether it is compressed. Until it is opened, this goes by its name.
    is_gzip: bool,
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
    Npy(Source),
    Packed(Archive),
}

impl Input {
    /// A file, a named pipe or a folder. It is opened when it is read.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        let name = path.into();
        // Opening the file reports whatever goes wrong here.
        let metadata = fs::metadata(&name).ok();
        let stage = if metadata.as_ref().is_some_and(|m| m.is_dir()) { Stage::Folder } else { Stage::Path };
        let size = metadata.filter(|m| m.is_file()).map(|m| m.len());
        Self { is_gzip: has_extension(&name, "gz"), name, size, stage }
    }

    /// Any stream, such as [`std::io::stdin`]. Errors and results call it `name`.
    pub fn stream(name: impl Into<PathBuf>, reader: impl Read + Send + 'static) -> Self {
        Self { name: name.into(), size: None, is_gzip: false, stage: Stage::Stream(Box::new(reader)) }
    }

    /// The path, or the name that a stream was given.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// The size in bytes, if this is a regular file. For a compressed one, it is the size on disk.
    pub fn size(&self) -> Option<u64> {
        self.size
    }

    /// The size to plan the reading by, unless there may be far more to read.
    pub(super) fn expected_size(&self) -> Option<u64> {
        self.size.filter(|&size| !self.is_gzip || size <= SMALL_GZIP)
    }

    /// The size of a regular file whose name promises neither gzip nor an array, and which so is most likely text.
    #[doc(hidden)]
    pub fn text_size(&self) -> Option<u64> {
        self.size.filter(|_| !self.is_gzip && !self.is_named_array())
    }

    pub(crate) fn is_named_array(&self) -> bool {
        has_extension(&self.name, "npy") || has_extension(&self.name, "npz")
    }

    /// The bytes of text that this input most likely gives, if that can be told and is not very much.
    pub(super) fn likely_text(&self) -> Option<u64> {
        let size = self.expected_size()?;
        Some(if self.is_gzip { GZIP_GAIN * size } else { size })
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

    /// The type of the values of a `.npy` or `.npz`, or `None` for text. The input stays readable.
    pub fn element_type(&mut self) -> Result<Option<ElementType>> {
        let mut content = self.open()?;
        let element = match &mut content {
            Content::Text(_) => None,
            Content::Npy(source) => Some(source.array(&self.name)?.element_type()?),
            Content::Packed(archive) => Some(packed::element_type(&self.name, archive)?),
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
            Content::Text(stream) => {
                text::read_whole(&self.name, stream, self.size.filter(|_| !self.is_gzip), try_start)
            }
            Content::Npy(_) => Err(Error::format(&self.name, "found a .npy array, expected text")),
            Content::Packed(_) => Err(Error::format(&self.name, "found a packed file, expected text")),
        }
    }

    /// Opens what must be a single array.
    pub(super) fn open_array(&mut self) -> Result<Source> {
        let message = match self.open()? {
            Content::Npy(source) => return Ok(source),
            Content::Packed(_) => "found a packed file, expected a single array",
            Content::Text(_) => "it does not start as a .npy file does",
        };
        Err(Error::format(&self.name, message))
    }

    pub(super) fn open(&mut self) -> Result<Content> {
        match mem::replace(&mut self.stage, Stage::Path) {
            Stage::Open(content) => Ok(content),
            Stage::Folder => {
                self.stage = Stage::Folder;
                Err(Error::format(&self.name, "found a folder, expected a file"))
            }
            Stage::Stream(stream) => self.unpack(stream, spool),
            Stage::Path => {
                let file =
                    File::open(&self.name).and_then(WholeFile::new).map_err(|cause| self.failure(cause))?;
                self.unpack(file, if self.size.is_some() { |_, whole| Ok(whole.file) } else { spool })
            }
        }
    }

    /// Undoes [`open`](Self::open). A regular file is closed, so that many inputs hold no descriptors.
    pub(super) fn put_back(&mut self, content: Content) {
        if self.size.is_none() {
            self.stage = Stage::Open(content);
        }
    }

    fn failure(&self, cause: io::Error) -> Error {
        Error::io(&self.name, cause)
    }

    /// Identifies what `reader` holds, inside gzip if need be.
    fn unpack<R: Read + Send + 'static>(&mut self, mut reader: R, seekable: Seekable<R>) -> Result<Content> {
        let head = head_of(&mut reader).map_err(|cause| self.failure(cause))?;
        let is_named = has_extension(&self.name, "gz");
        // A file that is cut before the end of its mark must not pass for an empty table.
        self.is_gzip = head.starts_with(gzip::MAGIC) || is_named && gzip::MAGIC.starts_with(&head);
        if !self.is_gzip {
            return self.identify(&self.name, head, reader, seekable);
        }
        let mut content: ByteSource = Box::new(Gunzip::new(rejoin(head, reader), Limit::WIDE));
        let head = head_of(&mut content).map_err(|cause| self.failure(cause))?;
        match self.size {
            // A regular file can be opened again, and its size bounds the array's, so it needs no copy.
            Some(size) if head.starts_with(npy::MAGIC) => {
                Ok(Content::Npy(Source::Unpacking(rejoin(head, content), size)))
            }
            _ if is_named => self.identify(&self.name.with_extension(""), head, content, spool),
            _ => self.identify(&self.name, head, content, spool),
        }
    }

    /// Identifies a file with the name `inner_name`, which is `head` and then `rest`.
    fn identify<R: Read + Send + 'static>(
        &self,
        inner_name: &Path,
        head: Vec<u8>,
        rest: R,
        seekable: Seekable<R>,
    ) -> Result<Content> {
        // A damaged binary file is known by its name alone, and must not pass for text.
        let is_archive = match head {
            _ if head.starts_with(npy::MAGIC) => false,
            _ if head.starts_with(Archive::MAGIC) => true,
            _ if let Some(message) = foreign::refusal(&head) => {
                return Err(Error::format(&self.name, message));
            }
            _ if has_extension(inner_name, "npy") => false,
            _ if has_extension(inner_name, "npz") => true,
            _ => return Ok(Content::Text(rejoin(head, rest))),
        };
        let file = seekable(&head, rest).map_err(|cause| self.failure(cause))?;
        if !is_archive {
            return Ok(Content::Npy(Source::File(file.into())));
        }
        let archive = Archive::open(&self.name, file)?;
        if packed::is_packed(&archive) {
            return Ok(Content::Packed(archive));
        }
        archive.only_array(&self.name).map(|array| Content::Npy(Source::Member(archive, array)))
    }
}

/// The text after any byte-order mark, if a file that starts with `bytes` needs neither unpacking nor decoding.
pub(super) fn plain_text(bytes: &[u8]) -> Option<&[u8]> {
    let head = &bytes[..bytes.len().min(foreign::HEAD)];
    let is_binary = [gzip::MAGIC, npy::MAGIC, Archive::MAGIC].iter().any(|mark| head.starts_with(mark));
    let (encoding, mark) = Encoding::for_bom(head).unwrap_or((UTF_8, 0));
    (!is_binary && encoding == UTF_8 && foreign::refusal(head).is_none()).then(|| &bytes[mark..])
}

/// Gives a file that holds the first bytes, which have been read already, and the rest.
type Seekable<R> = fn(&[u8], R) -> io::Result<File>;

fn has_extension(name: &Path, extension: &str) -> bool {
    name.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// The bytes that tell a format.
fn head_of(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(foreign::HEAD);
    reader.take(foreign::HEAD as u64).read_to_end(&mut head)?;
    Ok(head)
}

/// Puts the head back. After a short one the end has been met, which a terminal does not report twice.
fn rejoin(head: Vec<u8>, rest: impl Read + Send + 'static) -> ByteSource {
    let more = if head.len() < foreign::HEAD { 0 } else { u64::MAX };
    Box::new(Cursor::new(head).chain(rest.take(more)))
}

fn spool(head: &[u8], rest: impl Read) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    let mut stream = head.chain(rest);
    if head.starts_with(Archive::MAGIC) {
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
