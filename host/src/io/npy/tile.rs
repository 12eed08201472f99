//! A box out of an array in Fortran order, held in memory and read in C order.

use std::io::{self, BufReader, Read};

use crate::sys::FileAt;

/// Planes, rows and columns: the sides of a box, or a place in one. In Fortran order the first changes fastest.
pub(super) type Sides = [usize; 3];

pub(super) fn volume(sides: Sides) -> usize {
    sides.iter().product()
}

/// A box within an array.
#[derive(Clone, Copy)]
pub(super) struct Part {
    whole: Sides,
    corner: Sides,
    pub sides: Sides,
}

impl Part {
    /// The box at the array's start.
    pub(super) fn first(whole: Sides, sides: Sides) -> Self {
        Self { whole, corner: [0; 3], sides }
    }

    /// This first box and those that fill the array with it, in C order.
    pub(super) fn all(self) -> impl Iterator<Item = Self> + Send {
        let along = move |axis: usize| (0..self.whole[axis]).step_by(self.sides[axis]);
        let corners =
            along(0).flat_map(move |a| along(1).flat_map(move |b| along(2).map(move |c| [a, b, c])));
        corners.map(move |corner| {
            let sides = [0, 1, 2].map(|axis| self.sides[axis].min(self.whole[axis] - corner[axis]));
            Self { corner, sides, ..self }
        })
    }

    /// The same box with its axes reversed, so that its runs are those of C order.
    pub(super) fn reversed(self) -> Self {
        let [whole, corner, sides] = [self.whole, self.corner, self.sides].map(|[a, b, c]| [c, b, a]);
        Self { whole, corner, sides }
    }

    /// The first axis along which the box does not span the array, or else the last.
    pub(super) fn open_axis(self) -> usize {
        (0..2).find(|&axis| self.sides[axis] < self.whole[axis]).unwrap_or(2)
    }

    /// How many of its elements at a time lie side by side in the array.
    pub(super) fn run(self) -> usize {
        self.sides[..=self.open_axis()].iter().product()
    }

    /// The index in the array at which each run starts, in order.
    pub(super) fn starts(self) -> impl Iterator<Item = usize> {
        let along = |axis: usize| {
            self.corner[axis]..self.corner[axis] + if axis > self.open_axis() { self.sides[axis] } else { 1 }
        };
        let (rows, columns) = (along(1), along(2));
        columns.flat_map(move |column| {
            rows.clone().map(move |row| self.corner[0] + self.whole[0] * (row + self.whole[1] * column))
        })
    }
}

/// The elements of a box. It can be read only in whole elements.
pub(super) struct Tile {
    bytes: Vec<u8>,
    /// The bytes of an element.
    size: usize,
    sides: Sides,
    next: Sides,
}

impl Tile {
    /// Takes `bytes` in Fortran order.
    pub(super) fn new(bytes: Vec<u8>, size: usize, sides: Sides) -> Self {
        Self { bytes, size, sides, next: [0; 3] }
    }

    /// Holds `part` of the array that `file` is at the start of, and is again afterwards.
    pub(super) fn load(&mut self, file: &mut BufReader<FileAt>, part: Part) -> io::Result<()> {
        (self.sides, self.next) = (part.sides, [0; 3]);
        self.bytes.resize(volume(part.sides) * self.size, 0);
        let (run, mut at, mut filled) = (part.run() * self.size, 0, 0);
        part.starts().try_for_each(|start| {
            file.seek_relative((start * self.size - at) as i64)?;
            (at, filled) = (start * self.size + run, filled + run);
            file.read_exact(&mut self.bytes[filled - run..filled])
        })?;
        file.seek_relative(-(at as i64))
    }

    fn gather<const SIZE: usize>(&mut self, out: &mut [u8]) -> usize {
        let (cells, out) = (self.bytes.as_chunks::<SIZE>().0, out.as_chunks_mut::<SIZE>().0);
        let ([planes, rows, columns], mut filled) = (self.sides, 0);
        while filled < out.len() && self.next[0] < planes {
            let [plane, row, column] = self.next;
            let (first, count) =
                (plane + planes * (row + rows * column), (columns - column).min(out.len() - filled));
            for (index, out) in out[filled..][..count].iter_mut().enumerate() {
                *out = cells[first + index * planes * rows];
            }
            filled += count;
            self.next = match (row + 1, column + count) {
                (_, column) if column < columns => [plane, row, column],
                (row, _) if row < rows => [plane, row, 0],
                _ => [plane + 1, 0, 0],
            };
        }
        filled * SIZE
    }
}

impl Read for Tile {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        Ok(match self.size {
            1 => self.gather::<1>(out),
            2 => self.gather::<2>(out),
            4 => self.gather::<4>(out),
            _ => self.gather::<8>(out),
        })
    }
}
