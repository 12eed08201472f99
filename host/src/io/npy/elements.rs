//! The elements of an array in C order, any number at a time.

use std::io::Read;

use bytemuck::{Pod, pod_read_unaligned};

use super::array::{Array, Origin, Storage};
use super::fortran;
use crate::error::{Error, Result};
use crate::sys::reserve;

/// Bytes read at a time: few enough to stay in the cache while they are converted.
pub(super) const CHUNK: usize = 256 << 10;

pub(super) struct Elements {
    array: Array,
    /// The bytes of an element, and of each part of it that has a byte order.
    size: usize,
    word: usize,
    left: usize,
    /// The array's sides, as long as its reader gives another order than C's.
    fortran_sides: Option<[usize; 3]>,
    buffer: Vec<u8>,
}

impl Elements {
    /// Fails unless the file has room for exactly the array's elements, of `size` bytes each.
    pub(super) fn new(array: Array, size: usize, word: usize) -> Result<Self> {
        let (sides, left) = (array.sides()?, array.checked_len(size)?);
        let is_fortran = array.header.fortran_order && left > 0 && !sides.contains(&left);
        Ok(Self { array, size, word, left, fortran_sides: is_fortran.then_some(sides), buffer: Vec::new() })
    }

    pub(super) fn origin(&self) -> &Origin {
        &self.array.origin
    }

    pub(super) fn left(&self) -> usize {
        self.left
    }

    /// Whether the elements that are left lie in another order than C's.
    pub(super) fn is_fortran(&self) -> bool {
        self.fortran_sides.is_some()
    }

    /// Appends the next `count` elements, which have the size of `S`.
    pub(super) fn append<S: Pod, T: Pod>(
        &mut self,
        count: usize,
        out: &mut Vec<T>,
        convert: impl Fn(S) -> T,
    ) -> Result<()> {
        let size = size_of::<S>();
        reserve(out, count)?;
        self.prepare_for(count)?;
        let element = |bytes: &[u8]| convert(pod_read_unaligned(bytes));
        let Some([planes, height, columns]) = self.fortran_sides.filter(|_| count > 0) else {
            return self
                .for_each_chunk(count, &mut |chunk| out.extend(chunk.chunks_exact(size).map(element)));
        };
        let (rows, start) = (planes * height, out.len());
        out.resize(start + count, T::zeroed());
        let mut done = 0;
        self.for_each_chunk(count, &mut |chunk| {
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

    /// Only an array that is read whole can be put in C order where it ends up. Any other needs a new reader.
    fn prepare_for(&mut self, count: usize) -> Result<()> {
        if let Some(sides) = self.fortran_sides.take_if(|_| (1..self.left).contains(&count)) {
            self.array.reader = fortran::in_c_order(&mut self.array, sides, self.size, count)?;
        }
        Ok(())
    }

    /// Passes on the next `count` elements as the reader gives them, but in this machine's byte order.
    pub(super) fn for_each_chunk(&mut self, count: usize, take: &mut dyn FnMut(&[u8])) -> Result<()> {
        let Array { origin, reader, header, .. } = &mut self.array;
        let foreign = header.descr.contains(if cfg!(target_endian = "little") { '>' } else { '<' });
        let mut bytes = count * self.size;
        while bytes > 0 {
            self.buffer.resize(bytes.min(CHUNK / self.size * self.size), 0);
            reader.read_exact(&mut self.buffer).map_err(|cause| origin.read_fault(cause))?;
            if foreign {
                self.buffer.chunks_exact_mut(self.word).for_each(<[u8]>::reverse);
            }
            take(&self.buffer);
            bytes -= self.buffer.len();
        }
        self.left -= count;
        if self.left == 0 { check_end(&mut self.array) } else { Ok(()) }
    }

    /// Gives `fault`, unless a checksum over the rest shows that damage is the cause.
    pub(super) fn unless_damaged(&mut self, fault: Error) -> Error {
        match self.array.storage {
            Storage::Plain(_) => fault,
            _ => self.for_each_chunk(self.left, &mut |_| {}).err().unwrap_or(fault),
        }
    }
}

/// Fails unless all of the array has been read. That is also when a checksum is compared.
pub(super) fn check_end(array: &mut Array) -> Result<()> {
    match array.reader.read(&mut [0]).map_err(|cause| array.origin.read_fault(cause))? {
        0 => Ok(()),
        _ => Err(array.origin.fault("more follows the array")),
    }
}
