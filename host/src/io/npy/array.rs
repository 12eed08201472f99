//! One array being read, from a `.npy` file or from a member of a `.npz`.

use std::cell::Cell;
use std::fmt::Display;
use std::io::{self, Read};
use std::path::Path;

use bytemuck::{Pod, pod_read_unaligned};

use super::descr::kind_and_size;
use super::header::{Header, tuple};
use crate::error::{Error, Result};
use crate::io::{ElementType, Note, Real, gzip};
use crate::sys::fallibly;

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
    data_size: Extent,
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
#[derive(Clone, Copy)]
pub(in crate::io) struct Origin<'a> {
    pub path: &'a Path,
    /// The array's name in an archive.
    pub member: Option<&'a str>,
}

impl Origin<'_> {
    pub(in crate::io) fn fault(self, message: impl Display) -> Error {
        match self.member {
            Some(member) => Error::format(self.path, format_args!("array {}: {message}", quoted(member))),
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
    /// Reads the header of an array that takes `size` bytes in all.
    pub(super) fn new(origin: Origin<'a>, mut reader: Box<dyn Read + 'a>, size: Extent) -> Result<Self> {
        let (header, length) = Header::read(&mut reader).map_err(|cause| origin.read_fault(cause))?;
        let data_size = match size {
            Extent::Exactly(size) => Extent::Exactly(size.saturating_sub(length)),
            bound => bound,
        };
        Ok(Self { origin, reader, header, data_size })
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

    fn wrong_type(&self, expected: &str) -> Error {
        let descr: String = self.header.descr.chars().take(40).collect();
        self.origin.fault(format_args!("found elements of type {descr:?}, expected {expected}"))
    }

    /// Appends the elements to `out` in C order, each rounded to `T`. Gives a note if that changes an integer.
    pub(in crate::io) fn append_floats<T: Real>(self, out: &mut Vec<T>) -> Result<Option<Note>> {
        let (element, path, changed) = (self.element_type()?, self.origin.path, Cell::new(None));
        macro_rules! integer {
            ($type:ident, $name:ident, $($other_columns:tt)*) => {
                if element == ElementType::$name {
                    self.append(out, |x: $type| {
                        if is_rounded::<T>(x.abs_diff(0) as u64) {
                            changed.set(Some(x as i128));
                        }
                        if $type::MIN != 0 { T::round_i64(x as i64) } else { T::round_u64(x as u64) }
                    })?;
                    return Ok(changed.get().map(|example| rounding_note::<T>(path, example)));
                }
            };
        }
        warpline_device::__element_types!(integers => integer);
        match element {
            ElementType::Bool => self.append(out, |x: u8| T::round_u64((x != 0).into())),
            ElementType::F16 => {
                self.append(out, |x: u16| T::round_f64(half::f16::from_bits(x).to_f64_const()))
            }
            ElementType::F32 => self.append(out, |x: f32| T::round_f64(x.into())),
            ElementType::F64 => {
                let message =
                    format_args!("found a value outside the range of {}; give --dtype f64", T::TYPE);
                let (too_large, overflows) = (self.origin.fault(message), Cell::new(false));
                self.append(out, |x: f64| {
                    let rounded = T::round_f64(x);
                    if size_of::<T>() < 8 && x.is_finite() && rounded.into().is_infinite() {
                        overflows.set(true);
                    }
                    rounded
                })?;
                if overflows.into_inner() { Err(too_large) } else { Ok(()) }
            }
            _ => Err(self.wrong_type("numbers")),
        }
        .map(|()| None)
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
        let Some(('U', width @ 1..=MAX_STRING)) = kind_and_size(&self.header.descr) else {
            return Err(self.wrong_type("Unicode strings"));
        };
        let (origin, mut strings) = (self.origin, Vec::new());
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
        let [planes, height, columns] = self.sides()?;
        let rows = planes * height;
        let len = self.checked_len(size)?;
        fallibly(|| out.try_reserve(len)).map_err(|_| Error::host_is_full::<T>(len))?;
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
                let (row, column) = ((done + first) % rows, (done + first) / rows);
                // Within a column, the plane changes fastest.
                let row = if planes == 1 { row } else { row % planes * height + row / planes };
                let cell = start + row * columns + column;
                for (cell, index) in (cell..).zip((first..count).step_by(rows)) {
                    out[cell] = element(&chunk[index * size..][..size]);
                }
            }
            done += count;
        })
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

    /// Passes the data on in whole elements, with each `word` of bytes in this machine's order.
    fn for_each_chunk(&mut self, element: usize, word: usize, take: &mut dyn FnMut(&[u8])) -> Result<()> {
        let foreign = self.header.descr.contains(if cfg!(target_endian = "little") { '>' } else { '<' });
        let mut left = self.checked_len(element)? * element;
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
        // A checksum is compared when a read finds its end.
        match self.reader.read(&mut [0]).map_err(|cause| self.origin.read_fault(cause))? {
            0 => Ok(()),
            _ => Err(self.origin.fault("more follows the array")),
        }
    }
}

/// Whether `T` has too few digits for an integer of this magnitude.
#[inline]
fn is_rounded<T: Real>(magnitude: u64) -> bool {
    let is_long = |bits: u64| bits >> T::EXACT_BITS != 0;
    is_long(magnitude) && is_long(magnitude >> magnitude.trailing_zeros())
}

fn rounding_note<T: Real>(path: &Path, example: i128) -> Note {
    let (bits, real) = (T::EXACT_BITS, T::TYPE);
    let advice = if real == ElementType::F32 { "; --dtype f64 is exact up to 2^53" } else { "" };
    Note::new(path, None, format_args!("rounded integers past 2^{bits} to {real}, such as {example}{advice}"))
}
