//! One array being read, from a `.npy` file or from a member of a `.npz`.

use std::fmt::Display;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use bytemuck::{Pod, pod_read_unaligned};

use super::descr::kind_and_size;
use super::elements::{CHUNK, Elements};
use super::header::{Header, tuple};
use super::numbers::{Indices, Numbers};
use crate::error::{Error, Result};
use crate::io::{ElementType, Note, Real, gzip};
use crate::sys::FileAt;

/// The longest string, in characters, that an array of strings may hold.
pub(in crate::io) const MAX_STRING: usize = CHUNK / 4;

/// Rows without columns take no room in the file, so its size sets no bound on their number.
const MAX_EMPTY_ROWS: u64 = 1 << 20;

/// An array whose header has been read.
pub(in crate::io) struct Array {
    pub(super) origin: Origin,
    pub(super) reader: Box<dyn Read + Send>,
    pub(super) header: Header,
    pub(super) storage: Storage,
    /// The bytes that follow the header.
    data_size: Extent,
}

/// Where an array's bytes are, for reading them in another order.
pub(super) enum Storage {
    Plain(FileAt),
    /// With a checksum, which only reading them in order compares.
    Checked(FileAt),
    Compressed,
}

/// What is known of a number of bytes before they are read.
#[derive(Clone, Copy)]
pub(super) enum Extent {
    Exactly(u64),
    /// They are unpacked from a gzip file of this size.
    Compressed(u64),
}

/// An array's name as a message shows it.
pub(super) fn quoted(name: &str) -> String {
    format!("`{}`", name.chars().take(40).flat_map(char::escape_debug).collect::<String>())
}

/// Where an array comes from, for errors.
#[derive(Clone)]
pub(in crate::io) struct Origin {
    pub path: PathBuf,
    /// The array's name in an archive.
    member: Option<String>,
}

impl Origin {
    pub(in crate::io) fn new(path: &Path, member: Option<&str>) -> Self {
        Self { path: path.into(), member: member.map(str::to_owned) }
    }

    pub(in crate::io) fn fault(&self, message: impl Display) -> Error {
        match &self.member {
            Some(member) => Error::format(&self.path, format_args!("array {}: {message}", quoted(member))),
            None => Error::format(&self.path, message),
        }
    }

    pub(super) fn read_fault(&self, cause: io::Error) -> Error {
        match cause.kind() {
            io::ErrorKind::UnexpectedEof => self.fault("the file is cut short"),
            _ if cause.raw_os_error().is_some() => Error::io(&self.path, cause),
            _ if self.member.is_some() => self.fault(format_args!("damaged: {cause}")),
            _ => self.fault(cause),
        }
    }
}

impl Array {
    /// Reads the header of an array that takes `size` bytes in all.
    pub(super) fn new(
        origin: Origin,
        mut reader: Box<dyn Read + Send>,
        size: Extent,
        mut storage: Storage,
    ) -> Result<Self> {
        let (header, length) = Header::read(&mut reader).map_err(|cause| origin.read_fault(cause))?;
        let data_size = match size {
            Extent::Exactly(size) => Extent::Exactly(size.saturating_sub(length)),
            bound => bound,
        };
        if let Storage::Plain(start) | Storage::Checked(start) = &mut storage {
            *start = start.ahead(length);
        }
        Ok(Self { origin, reader, header, storage, data_size })
    }

    pub(in crate::io) fn element_type(&self) -> Result<ElementType> {
        let expected = "float16, float32, float64, integers or booleans";
        self.header.element_type().ok_or_else(|| self.wrong_type(expected))
    }

    pub(in crate::io) fn dimensions(&self) -> usize {
        self.header.shape.len()
    }

    /// The planes, the rows of each, and the columns. An array of fewer than two dimensions is one row.
    pub(in crate::io) fn sides(&self) -> Result<[usize; 3]> {
        let sides @ [planes, rows, _] = match self.header.shape[..] {
            [] => [1, 1, 1],
            [columns] => [1, 1, columns],
            [rows, columns] => [1, rows, columns],
            [planes, rows, columns] => [planes, rows, columns],
            _ => return Err(self.wrong_shape("at most three dimensions; reshape it")),
        };
        if sides.contains(&0) && planes.saturating_mul(rows.max(1)) > MAX_EMPTY_ROWS {
            return Err(self.wrong_shape("rows that hold values"));
        }
        match sides.map(usize::try_from) {
            [Ok(planes), Ok(rows), Ok(columns)] if planes.checked_mul(rows).is_some() => {
                Ok([planes, rows, columns])
            }
            _ => Err(self.wrong_shape("less")),
        }
    }

    pub(in crate::io) fn wrong_shape(&self, expected: &str) -> Error {
        self.origin.fault(format_args!("found shape {}, expected {expected}", tuple(&self.header.shape)))
    }

    pub(super) fn wrong_type(&self, expected: &str) -> Error {
        let descr: String = self.header.descr.chars().take(40).collect();
        self.origin.fault(format_args!("found elements of type {descr:?}, expected {expected}"))
    }

    /// Appends the elements to `out` in C order, each rounded to `T`. Gives a note if that changes an integer.
    pub(in crate::io) fn append_floats<T: Real>(self, out: &mut Vec<T>) -> Result<Option<Note>> {
        let mut numbers = Numbers::new(self)?;
        numbers.append(numbers.left(), out)?;
        Ok(numbers.note::<T>())
    }

    /// The elements of an array of integers that are not negative.
    pub(in crate::io) fn read_indices(self) -> Result<Vec<u64>> {
        let (mut indices, mut out) = (Indices::new(self)?, Vec::new());
        indices.append(indices.left(), &mut out)?;
        Ok(out)
    }

    /// The elements of an array of NumPy's fixed-width Unicode strings.
    pub(in crate::io) fn read_strings(self) -> Result<Vec<String>> {
        let Some(('U', width @ 1..=MAX_STRING)) = kind_and_size(&self.header.descr) else {
            return Err(self.wrong_type("Unicode strings"));
        };
        let (mut elements, mut strings) = (Elements::new(self, width * 4, 4)?, Vec::new());
        elements.for_each_chunk(elements.left(), &mut |chunk| {
            strings.extend(chunk.chunks_exact(width * 4).map(|string| {
                let codes = string.chunks_exact(4).map(pod_read_unaligned::<u32>);
                codes.take_while(|&code| code != 0).map(char::from_u32).collect::<Option<String>>()
            }));
        })?;
        strings
            .into_iter()
            .collect::<Option<_>>()
            .ok_or_else(|| elements.origin().fault("a string is not Unicode"))
    }

    /// Appends the elements, which have the size of `S`, to `out` in C order.
    pub(in crate::io) fn append<S: Pod, T: Pod>(
        self,
        out: &mut Vec<T>,
        convert: impl Fn(S) -> T,
    ) -> Result<()> {
        let mut elements = Elements::new(self, size_of::<S>(), size_of::<S>())?;
        elements.append(elements.left(), out, convert)
    }

    /// The number of elements, if the file can hold exactly that many of `size` bytes.
    pub(super) fn checked_len(&self, size: usize) -> Result<usize> {
        let shape = &self.header.shape;
        let len = shape.iter().try_fold(1, |len: usize, &side| len.checked_mul(side.try_into().ok()?));
        let Some(needed) = len.and_then(|len| len.checked_mul(size)) else {
            return Err(self.wrong_shape("one that fits in the file"));
        };
        let shape = tuple(shape);
        let message = match self.data_size {
            Extent::Exactly(found) if found < needed as u64 => {
                format!("the file is cut short: shape {shape} takes {needed} bytes, found {found}")
            }
            Extent::Exactly(found) if found > needed as u64 => {
                format!("more follows the array, whose shape {shape} takes {needed} bytes")
            }
            Extent::Compressed(found)
                if let Some(message) = gzip::refusal_to_unpack(found, needed as u64) =>
            {
                message
            }
            _ => return Ok(needed / size),
        };
        Err(self.origin.fault(message))
    }
}
