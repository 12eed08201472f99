//! A tile: the values that a warp copies from global to shared memory at one time.
//!
//! A tile starts on a cache line, so that it is loaded in aligned 16-byte vectors. A *place* is a position in
//! the tile. The first and the last tile of a share have places that hold none of the share's values.

use core::marker::PhantomData;

use bytemuck::Pod;

use super::common::lane;
use super::tuning::ROW_VECTORS;
use crate::bytes::{VECTOR, Vector};
use crate::{Shared, Slice};

/// Consecutive places from an aligned address on, of which `from..to` hold the warp's values.
#[derive(Clone, Copy)]
pub struct Tile<T> {
    /// The index of place 0. It is negative if the first value is not aligned.
    pub base: i64,
    pub from: u32,
    pub to: u32,
    marker: PhantomData<T>,
}

/// A lane's part of a tile, on its way from global memory.
pub struct Fetched<T> {
    vectors: [Vector; ROW_VECTORS],
    edge: T,
}

impl<T: Pod> Tile<T> {
    pub const VECTORS: usize = if size_of::<T>() < 4 { 1 } else { ROW_VECTORS };
    pub const PER_VECTOR: u32 = (VECTOR / size_of::<T>()) as u32;
    /// The places that one lane adds up.
    pub const CHUNK: u32 = Self::VECTORS as u32 * Self::PER_VECTOR;
    pub const LEN: u32 = 32 * Self::CHUNK;

    /// The first tile of the values `start..end`. It starts on a cache line.
    pub fn first(values: Slice<T>, start: u64, end: u64) -> Self {
        let from = ((values.address() / size_of::<T>() + start as usize) % (128 / size_of::<T>())) as u32;
        Self::new(start as i64 - i64::from(from), from, end)
    }

    /// The next tile of the values up to `end`, which may be empty.
    pub fn next(self, end: u64) -> Self {
        Self::new(self.base + i64::from(Self::LEN), 0, end)
    }

    fn new(base: i64, from: u32, end: u64) -> Self {
        Self { base, from, to: (end as i64 - base).clamp(0, Self::LEN.into()) as u32, marker: PhantomData }
    }

    pub fn is_full(self) -> bool {
        self.to - self.from == Self::LEN
    }

    /// The index of the value at `place`.
    pub fn index(self, place: u32) -> u64 {
        (self.base + i64::from(place)) as u64
    }

    /// The place of `index`, if that is in the tile or just after it.
    pub fn place(self, index: u64) -> u32 {
        (index as u32).wrapping_sub(self.base as u32)
    }

    /// The place in `from..=to` that is nearest to `index`.
    pub fn clip(self, index: u64) -> u32 {
        (index as i64 - self.base).max(self.from.into()).min(self.to.into()) as u32
    }

    /// Starts this lane's loads.
    ///
    /// # Safety
    /// The tile's values lie in `values`, whose address is a multiple of their size.
    pub unsafe fn fetch(self, values: Slice<T>) -> Fetched<T> {
        let mut fetched = Fetched { vectors: [[0; 4]; ROW_VECTORS], edge: T::zeroed() };
        let own = self.index(lane() * Self::PER_VECTOR) as usize;
        for step in 0..Self::VECTORS {
            if self.has_vector(step) {
                let index = own.wrapping_add(step * 32 * Self::PER_VECTOR as usize);
                // SAFETY: the vector is aligned, and holds only values of the tile.
                fetched.vectors[step] = unsafe { values.streamed().read_packed(index) };
            }
        }
        if let Some(place) = self.edge() {
            // SAFETY: the place holds a value of the tile.
            fetched.edge = unsafe { values.read_unchecked(self.index(place) as usize) };
        }
        fetched
    }

    /// Writes this lane's loads to their places.
    ///
    /// # Safety
    /// `staged` has `LEN` elements, and is aligned to 16 bytes.
    pub unsafe fn stage(self, fetched: &Fetched<T>, staged: Shared<T>) {
        for step in 0..Self::VECTORS {
            if self.has_vector(step) {
                // SAFETY: the place is below `LEN`, and starts a vector.
                unsafe { staged.write_packed(Self::vector_place(step) as usize, fetched.vectors[step]) };
            }
        }
        if let Some(place) = self.edge() {
            // SAFETY: the place is below `LEN`.
            unsafe { staged.write_unchecked(place as usize, fetched.edge) };
        }
    }

    fn vector_place(step: usize) -> u32 {
        (step as u32 * 32 + lane()) * Self::PER_VECTOR
    }

    fn has_vector(self, step: usize) -> bool {
        let place = Self::vector_place(step);
        (step > 0 || place >= self.from) & (place + Self::PER_VECTOR <= self.to)
    }

    /// This lane's place among those that fill no vector: half the warp takes each end.
    fn edge(self) -> Option<u32> {
        if self.is_full() {
            return None;
        }
        let inner = self.from.next_multiple_of(Self::PER_VECTOR).min(self.to);
        let (place, limit) = match lane() {
            lane @ ..16 => (self.from + lane, inner),
            lane => (inner.max(self.to - self.to % Self::PER_VECTOR) + lane - 16, self.to),
        };
        (place < limit).then_some(place)
    }
}
