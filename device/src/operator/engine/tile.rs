//! A tile: the values that a warp copies from global to shared memory at one time.
//!
//! A tile starts on a cache line, so that it is loaded in aligned 16-byte vectors. A *place* is a position in
//! the tile. Lanes read it in *units* of up to four values, each from a place of its own.
//!
//! Lanes whose places lie a power of two apart would all read the same bank of shared memory. So the vectors of
//! each line are swizzled: their order differs from that in the next seven lines.

use core::marker::PhantomData;

use bytemuck::Pod;

use super::common::{lane, unrolled, warp_index};
use super::tuning::{ROW_VECTORS, WARPS};
use crate::bytes::{VECTOR, Vector};
use crate::{Shared, Slice, shared_array, warp};

const LINE: usize = 128;
const BYTES: usize = 32 * ROW_VECTORS * VECTOR;

/// Consecutive places from an aligned address on, of which `from..to` hold values.
#[derive(Clone, Copy)]
pub struct Tile<T> {
    /// The index of place 0. It is negative if the first value is not aligned.
    pub base: i32,
    from: u32,
    to: u32,
    marker: PhantomData<T>,
}

impl<T: Pod> Tile<T> {
    pub const LEN: u32 = (BYTES / size_of::<T>()) as u32;
    const PER_VECTOR: u32 = (VECTOR / size_of::<T>()) as u32;
    /// The values in a unit.
    pub const UNIT: u32 = if Self::PER_VECTOR < 4 { Self::PER_VECTOR } else { 4 };

    /// The tile that holds the value `start`, and as many of those up to `end` as fit.
    pub fn at(values: Slice<T>, start: u32, end: u32) -> Self {
        let lead =
            ((values.address() / size_of::<T>()) as u32).wrapping_add(start) % (LINE / size_of::<T>()) as u32;
        let base = start as i32 - lead as i32;
        Self {
            base,
            from: (-base).max(0) as u32,
            to: (end - start + lead).min(Self::LEN),
            marker: PhantomData,
        }
    }

    /// Copies the values into `stage`. The whole warp calls this.
    ///
    /// # Safety
    /// The tile was made for `values`, whose address is a multiple of their size.
    pub unsafe fn load(self, values: Slice<T>, stage: Stage<T>) {
        let (mut vectors, own) = ([Vector::default(); ROW_VECTORS], lane() * Self::PER_VECTOR);
        let (first, stride) = ((self.base + own as i32) as usize, 32 * Self::PER_VECTOR);
        let index = |step: usize| first.wrapping_add(step * stride as usize);
        // SAFETY: the vectors are aligned, and hold only values. Their places are in the tile.
        unsafe {
            if self.to - self.from == Self::LEN {
                unrolled(ROW_VECTORS, |step| vectors[step] = values.read_packed(index(step)));
            } else {
                let steps = (self.to + stride - Self::PER_VECTOR - own) / stride;
                unrolled(ROW_VECTORS, |step| {
                    if (step > 0 || own >= self.from) && (step as u32) < steps {
                        vectors[step] = values.read_packed(index(step));
                    }
                });
            }
            warp::sync_warp();
            // The swizzle repeats every second step.
            let bytes = |step: usize| stage.locate(own + step as u32 % 2 * stride) + step / 2 * 64 * VECTOR;
            unrolled(ROW_VECTORS, |step| stage.bytes.write_packed(bytes(step), vectors[step]));
            if !(self.from | self.to).is_multiple_of(Self::PER_VECTOR) {
                warp::sync_warp();
                if let Some(place) = self.edge() {
                    let value = values.read_unchecked((self.base + place as i32) as usize);
                    stage.bytes.write_packed(stage.locate(place), value);
                }
            }
        }
        warp::sync_warp();
    }

    /// This lane's place among those that fill no vector: half the warp takes each end.
    fn edge(self) -> Option<u32> {
        let inner = self.from.next_multiple_of(Self::PER_VECTOR).min(self.to);
        let (place, limit) = match lane() {
            lane @ ..16 => (self.from + lane, inner),
            lane => (inner.max(self.to - self.to % Self::PER_VECTOR) + lane - 16, self.to),
        };
        (place < limit).then_some(place)
    }
}

/// A warp's shared memory for a tile.
#[derive(Clone, Copy)]
pub struct Stage<T> {
    /// The stages of all warps.
    bytes: Shared<u8>,
    /// Where this one starts among them.
    start: u32,
    marker: PhantomData<T>,
}

impl<T: Pod> Stage<T> {
    pub fn of_warp() -> Self {
        let bytes = shared_array![u8; WARPS * BYTES];
        Self { bytes, start: (warp_index() * BYTES) as u32, marker: PhantomData }
    }

    /// # Safety
    /// The place is in the tile.
    pub unsafe fn value(self, place: u32) -> T {
        // SAFETY: passed on to the caller.
        unsafe { self.bytes.read_packed(self.locate(place)) }
    }

    /// The unit that starts at `place`, and zeros after it.
    ///
    /// # Safety
    /// The place is in the tile, and a multiple of [`Tile::UNIT`].
    pub unsafe fn unit(self, place: u32) -> [T; 4] {
        let at = self.locate(place);
        // SAFETY: a unit is aligned to its size, and lies within one vector. Any bytes are valid values.
        unsafe {
            let mut unit = [T::zeroed(); 4];
            let bytes = unit.as_mut_ptr();
            match size_of::<T>() {
                1 => bytes.cast::<u32>().write_unaligned(self.bytes.read_packed(at)),
                2 => bytes.cast::<[u32; 2]>().write_unaligned(self.bytes.read_packed(at)),
                8 => bytes.cast::<[u64; 2]>().write_unaligned(self.bytes.read_packed(at)),
                _ => bytes.cast::<Vector>().write_unaligned(self.bytes.read_packed(at)),
            }
            unit
        }
    }

    fn locate(self, place: u32) -> usize {
        let byte = self.start + place * size_of::<T>() as u32;
        (byte ^ (byte >> 3 & 0x70)) as usize
    }
}
