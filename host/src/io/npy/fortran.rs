//! Reads an array in Fortran order row by row, without holding it whole.
//!
//! Each row is spread over the whole file. So a block of rows is fetched at a time, with a read for each column. Where
//! a block holds too few rows for that, as in a very wide array, the array is first copied to a temporary file in C
//! order, in tiles that are long in both directions.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};

use super::array::{Array, Origin, Storage};
use super::elements::{CHUNK, check_end};
use super::temporary_failure;
use super::tile::{Part, Sides, Tile, volume};
use crate::error::{Error, Result};
use crate::sys::FileAt;
use crate::sys::reserve;

/// The bytes that a block may hold, however few are asked for at a time. Unit tests need small arrays to exceed it.
const MIN_BLOCK: usize = if cfg!(test) { 256 } else { 16 << 20 };

/// A read for fewer bytes than this takes longer than copying them through a temporary file.
const MIN_READ: usize = if cfg!(test) { 16 } else { 256 };

/// Reading an array more often than this takes longer too.
const MAX_PASSES: usize = 8;

/// A reader of the elements, which have `size` bytes, for a caller that takes `count` of them at a time.
pub(super) fn in_c_order(
    array: &mut Array,
    sides: Sides,
    size: usize,
    count: usize,
) -> Result<Box<dyn Read + Send>> {
    let (len, block, mut bytes) = (volume(sides), count.max(MIN_BLOCK / size), Vec::new());
    reserve(&mut bytes, len.min(block) * size)?;
    if len <= block {
        read_through(array, len * size, &mut |chunk| bytes.write_all(chunk))?;
        return Ok(Box::new(Tile::new(bytes, size, sides)));
    }
    let (file, tile) = (data_of(array, len * size)?, Tile::new(bytes, size, [0; 3]));
    let first = first_block(sides, block);
    let Some(buffer) = buffer_for(first, sides, size) else {
        return Ok(Box::new(copy_in_tiles(&array.origin, file, tile, first_tile(sides, block), size)?));
    };
    Ok(Box::new(Blocks { file: BufReader::with_capacity(buffer, file), parts: first.all(), tile }))
}

/// The start of the array's `bytes` in a file, once any checksum has been compared.
fn data_of(array: &mut Array, bytes: usize) -> Result<FileAt> {
    match &array.storage {
        Storage::Plain(start) => Ok(start.clone()),
        Storage::Checked(start) => {
            let start = start.clone();
            read_through(array, bytes, &mut |_| Ok(())).map(|()| start)
        }
        Storage::Compressed => {
            let mut file = tempfile::tempfile().map_err(|cause| failure(&array.origin, cause))?;
            read_through(array, bytes, &mut |chunk| file.write_all(chunk))?;
            Ok(FileAt { file: file.into(), position: 0 })
        }
    }
}

/// Hands all the array's `bytes` to `keep`, which can fail only at a temporary file.
fn read_through(
    array: &mut Array,
    bytes: usize,
    keep: &mut dyn FnMut(&[u8]) -> io::Result<()>,
) -> Result<()> {
    let mut buffer = vec![0; bytes.min(CHUNK)];
    for done in (0..bytes).step_by(CHUNK) {
        buffer.truncate(bytes - done);
        array.reader.read_exact(&mut buffer).map_err(|cause| array.origin.read_fault(cause))?;
        keep(&buffer).map_err(|cause| failure(&array.origin, cause))?;
    }
    check_end(array)
}

fn failure(origin: &Origin, cause: io::Error) -> Error {
    Error::io(&origin.path, temporary_failure(&tempfile::env::temp_dir(), cause))
}

/// Whole planes, else whole rows, else a part of a row, of at most `len` elements.
fn first_block(whole @ [_, rows, columns]: Sides, len: usize) -> Part {
    // With a power of two as their distance, a row's elements would compete for few places in the cache.
    let odd = |count: usize| (count - 1) | 1;
    let sides = match (len / (rows * columns), len / columns) {
        (0, 0) => [1, 1, len],
        (0, fitting) => [1, odd(fitting), columns],
        (fitting, _) => [odd(fitting), rows, columns],
    };
    Part::first(whole, sides)
}

/// The bytes to read ahead for blocks like `first`, unless fetching them is too slow in any case.
fn buffer_for(first: Part, [planes, rows, _]: Sides, size: usize) -> Option<usize> {
    let [own_planes, own_rows, _] = first.sides;
    let column = planes * own_rows * size;
    if first.run() * size >= MIN_READ {
        Some(0)
    } else if (planes * rows).div_ceil(own_planes * own_rows) <= MAX_PASSES {
        Some(CHUNK)
    } else {
        (planes.div_ceil(own_planes) <= MAX_PASSES && column >= MIN_READ).then_some(column.min(CHUNK))
    }
}

/// The blocks of an array, one after another.
struct Blocks<P> {
    file: BufReader<FileAt>,
    parts: P,
    tile: Tile,
}

impl<P: Iterator<Item = Part>> Read for Blocks<P> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        match self.tile.read(out)? {
            0 if let Some(part) = self.parts.next() => {
                self.tile.load(&mut self.file, part)?;
                self.tile.read(out)
            }
            count => Ok(count),
        }
    }
}

/// A box of at most `len` elements whose runs are about as long in one order as in the other.
fn first_tile(whole: Sides, len: usize) -> Part {
    let mut tile = Part::first(whole, [1; 3]);
    loop {
        let (mut larger, in_c) = (tile, tile.reversed());
        let axis = if tile.run() < in_c.run() { tile.open_axis() } else { 2 - in_c.open_axis() };
        larger.sides[axis] = whole[axis].min(2 * tile.sides[axis] + 1);
        if volume(larger.sides) > len || larger.sides == tile.sides {
            return tile;
        }
        tile = larger;
    }
}

/// A temporary file that holds the array in C order.
fn copy_in_tiles(origin: &Origin, file: FileAt, mut tile: Tile, first: Part, size: usize) -> Result<File> {
    let (mut file, mut buffer) = (BufReader::with_capacity(0, file), vec![0; CHUNK]);
    let mut copy = tempfile::tempfile().map_err(|cause| failure(origin, cause))?;
    for part in first.all() {
        tile.load(&mut file, part).map_err(|cause| origin.read_fault(cause))?;
        let run = part.reversed().run() * size;
        let written = part.reversed().starts().try_for_each(|start| {
            copy.seek(SeekFrom::Start((start * size) as u64))?;
            (0..run).step_by(CHUNK).try_for_each(|done| {
                let chunk = &mut buffer[..CHUNK.min(run - done)];
                tile.read_exact(chunk).and_then(|()| copy.write_all(chunk))
            })
        });
        written.map_err(|cause| failure(origin, cause))?;
    }
    copy.rewind().map_err(|cause| failure(origin, cause))?;
    Ok(copy)
}
