//! One array being read, from a `.npy` file or from a member of a `.npz`.

use std::cmp::Ordering;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytemuck::{Pod, pod_read_unaligned};

use super::header::{Header, tuple};
use crate::error::{Error, Result};
use crate::io::{ElementType, Real};

/// Bytes read at a time: few enough to stay in the cache while they are converted.
const CHUNK: usize = 256 << 10;

/// The longest string, in characters, that an array of strings may hold.
pub(in crate::io) const MAX_STRING: usize = CHUNK / 4;

/// Rows without columns take no room in the file, so its size sets no bound on their number.
const MAX_EMPTY_ROWS: u64 = 1 << 20;

/// An array whose header has been read.
pub(in crate::io) struct Array<'a> {
    origin: Origin<'a>,
    reader: Box<dyn Read + 'a>,
    header: Header,
    /// The bytes that follow the header.
    data_size: u64,
}

/// Where an array comes from, for errors.
#[derive(Clone, Copy)]
pub(in crate::io) struct Origin<'a> {
    pub path: &'a Path,
    /// The array's name in an archive.
    pub member: Option<&'a str>,
}

impl Origin<'_> {
    pub(in crate::io) fn fault(self, message: impl Display) -> Error {
        match self.member {
            Some(member) => Error::format(self.path, format_args!("array `{member}`: {message}")),
            None => Error::format(self.path, message),
        }
    }

    fn read_fault(self, cause: io::Error) -> Error {
        match cause.kind() {
            io::ErrorKind::UnexpectedEof => self.fault("the file is cut short"),
            _ if cause.raw_os_error().is_some() => Error::io(self.path, cause),
            _ if self.member.is_some() => self.fault(format_args!("damaged: {cause}")),
            _ => self.fault(cause),
        }
    }
}

impl<'a> Array<'a> {
    pub(in crate::io) fn from_file(path: &'a Path, file: &'a mut File) -> Result<Self> {
        let size =
            file.rewind().and_then(|()| file.metadata()).map_err(|cause| Error::io(path, cause))?.len();
        Self::new(Origin { path, member: None }, Box::new(file), size)
    }

    /// Reads the header of an array that takes `size` bytes in all.
    pub(in crate::io) fn new(origin: Origin<'a>, mut reader: Box<dyn Read + 'a>, size: u64) -> Result<Self> {
        let (header, length) = Header::read(&mut reader).map_err(|cause| origin.read_fault(cause))?;
        Ok(Self { origin, reader, header, data_size: size.saturating_sub(length) })
    }

    pub(in crate::io) fn element_type(&self) -> Result<ElementType> {
        self.header
            .kind_and_size()
            .and_then(|(kind, size)| ElementType::from_kind(kind, size))
            .ok_or_else(|| self.wrong_type("float32, float64, integers or booleans"))
    }

    pub(in crate::io) fn dimensions(&self) -> usize {
        self.header.shape.len()
    }

    /// The rows and columns. An array of fewer than two dimensions is one row.
    pub(in crate::io) fn rows_and_columns(&self) -> Result<(usize, usize)> {
        let (rows, columns) = match self.header.shape[..] {
            [] => (1, 1),
            [columns] => (1, columns),
            [rows, columns] => (rows, columns),
            _ => return Err(self.wrong_shape("at most two dimensions")),
        };
        if columns == 0 && rows > MAX_EMPTY_ROWS {
            return Err(self.wrong_shape("rows that hold values"));
        }
        usize::try_from(rows).ok().zip(usize::try_from(columns).ok()).ok_or_else(|| self.wrong_shape("less"))
    }

    pub(in crate::io) fn wrong_shape(&self, expected: &str) -> Error {
        self.origin.fault(format_args!("found shape {}, expected {expected}", tuple(&self.header.shape)))
    }

    fn wrong_type(&self, expected: &str) -> Error {
        let descr: String = self.header.descr.chars().take(40).collect();
        self.origin.fault(format_args!("found elements of type {descr:?}, expected {expected}"))
    }

    /// Appends the elements to `out` in C order, each rounded to `T`.
    pub(in crate::io) fn append_floats<T: Real>(self, out: &mut Vec<T>) -> Result<()> {
        let element = self.element_type()?;
        macro_rules! integer {
            ($type:ident, $name:ident, $($other_columns:tt)*) => {
                if element == ElementType::$name {
                    let is_signed = $type::MIN != 0;
                    let round =
                        |x: $type| if is_signed { T::round_i64(x as i64) } else { T::round_u64(x as u64) };
                    return self.append(out, round);
                }
            };
        }
        warpline_device::__element_types!(integers => integer);
        match element {
            ElementType::Bool => self.append(out, |x: u8| T::round_u64((x != 0).into())),
            ElementType::F32 => self.append(out, |x: f32| T::round_f64(x.into())),
            ElementType::F64 => {
                let message =
                    format_args!("found a value outside the range of {}; give --dtype f64", T::TYPE);
                let (too_large, overflows) = (self.origin.fault(message), AtomicBool::new(false));
                self.append(out, |x: f64| {
                    let rounded = T::round_f64(x);
                    if size_of::<T>() < 8 && x.is_finite() && rounded.into().is_infinite() {
                        overflows.store(true, Relaxed);
                    }
                    rounded
                })?;
                if overflows.into_inner() { Err(too_large) } else { Ok(()) }
            }
            _ => Err(self.wrong_type("numbers")),
        }
    }

    /// The elements of an array of integers that are not negative.
    pub(in crate::io) fn read_indices(self) -> Result<Vec<u64>> {
        let (origin, mut out) = (self.origin, Vec::new());
        match self.element_type() {
            Ok(ElementType::I64 | ElementType::U64) => self.append(&mut out, |x: u64| x)?,
            Ok(ElementType::I32) => self.append(&mut out, |x: i32| i64::from(x).cast_unsigned())?,
            _ => return Err(self.wrong_type("int64")),
        }
        match out.iter().map(|index| index.cast_signed()).find(|&index| index < 0) {
            Some(index) => Err(origin.fault(format_args!("found {index}, expected no negative number"))),
            None => Ok(out),
        }
    }

    /// The elements of an array of NumPy's fixed-width Unicode strings.
    pub(in crate::io) fn read_strings(mut self) -> Result<Vec<String>> {
        let Some(('U', width @ 1..=MAX_STRING)) = self.header.kind_and_size() else {
            return Err(self.wrong_type("Unicode strings"));
        };
        let (origin, mut strings) = (self.origin, Vec::new());
        self.checked_len(width * 4)?;
        self.for_each_chunk(width * 4, 4, &mut |chunk| {
            strings.extend(chunk.chunks_exact(width * 4).map(|string| {
                let codes = string.chunks_exact(4).map(pod_read_unaligned::<u32>);
                codes.take_while(|&code| code != 0).map(char::from_u32).collect::<Option<String>>()
            }));
        })?;
        strings.into_iter().collect::<Option<_>>().ok_or_else(|| origin.fault("a string is not Unicode"))
    }

    /// Appends the elements, which have the size of `S`, to `out` in C order.
    pub(in crate::io) fn append<S: Pod, T: Pod>(
        mut self,
        out: &mut Vec<T>,
        convert: impl Fn(S) -> T,
    ) -> Result<()> {
        let size = size_of::<S>();
        let (rows, columns) = self.rows_and_columns()?;
        let len = self.checked_len(size)?;
        out.try_reserve(len).map_err(|_| Error::host_is_full::<T>(len))?;
        let element = |bytes: &[u8]| convert(pod_read_unaligned(bytes));
        if !self.header.fortran_order || rows == 1 {
            return self
                .for_each_chunk(size, size, &mut |chunk| out.extend(chunk.chunks_exact(size).map(element)));
        }
        let start = out.len();
        out.resize(start + len, T::zeroed());
        let mut done = 0;
        self.for_each_chunk(size, size, &mut |chunk| {
            // A chunk holds a few columns. Going across them first fills each cache line at one visit.
            let count = chunk.len() / size;
            for first in 0..count.min(rows) {
                let cell = start + (done + first) % rows * columns + (done + first) / rows;
                for (cell, index) in (cell..).zip((first..count).step_by(rows)) {
                    out[cell] = element(&chunk[index * size..][..size]);
                }
            }
            done += count;
        })
    }

    /// The number of elements, if the file holds exactly that many of `size` bytes.
    pub(super) fn checked_len(&self, size: usize) -> Result<usize> {
        let (shape, found) = (&self.header.shape, self.data_size);
        let len = shape.iter().try_fold(1, |len: usize, &side| len.checked_mul(side.try_into().ok()?));
        let Some(needed) = len.and_then(|len| len.checked_mul(size)) else {
            return Err(self.wrong_shape("one that fits in the file"));
        };
        let shape = tuple(shape);
        match found.cmp(&(needed as u64)) {
            Ordering::Equal => Ok(needed / size),
            Ordering::Less => Err(self.origin.fault(format_args!(
                "the file is cut short: shape {shape} takes {needed} bytes, found {found}"
            ))),
            Ordering::Greater => Err(self
                .origin
                .fault(format_args!("more follows the array, whose shape {shape} takes {needed} bytes"))),
        }
    }

    /// Passes the data on in whole elements, with each `word` of bytes in this machine's order.
    fn for_each_chunk(&mut self, element: usize, word: usize, take: &mut dyn FnMut(&[u8])) -> Result<()> {
        let foreign = self.header.descr.starts_with(if cfg!(target_endian = "little") { '>' } else { '<' });
        let mut left = self.data_size as usize;
        let mut buffer = vec![0; left.min(CHUNK / element * element)];
        while left > 0 {
            buffer.truncate(left);
            self.reader.read_exact(&mut buffer).map_err(|cause| self.origin.read_fault(cause))?;
            if foreign {
                buffer.chunks_exact_mut(word).for_each(<[u8]>::reverse);
            }
            take(&buffer);
            left -= buffer.len();
        }
        // An archive compares a member's checksum when a read finds its end.
        match self.reader.read(&mut [0]).map_err(|cause| self.origin.read_fault(cause))? {
            0 => Ok(()),
            _ => Err(self.origin.fault("more follows the array")),
        }
    }
}
