//! A tile: the values that a warp holds in shared memory while it reduces rows.
//!
//! The tile moves along the values in strides of whole cache lines, which are loaded in aligned 16-byte vectors. It
//! keeps the end of the stride before, so that a short row never has to be folded in two parts.
//!
//! ```text
//! │ kept │ stride                  │
//! ```
//!
//! A *place* is a position in the tile. Lanes read it in *units* of up to four values, each from a place of its own.

use core::marker::PhantomData;

use bytemuck::Pod;

use crate::bytes::{VECTOR, Vector};
use crate::operator::engine::common::{lane, place_in_block};
use crate::operator::engine::stage::{LINE, STEP, Stage};
use crate::operator::engine::tuning::ROW_VECTORS;
use crate::unroll::unrolled;
use crate::{Slice, warp};

/// A lane's part of a stride, on its way from global memory.
pub type Fetched = [Vector; ROW_VECTORS];

#[derive(Clone, Copy)]
pub struct Tile<T> {
    stage: Stage,
    /// The [steps](STEP) that are kept.
    kept: usize,
    /// The index at which the next stride starts. At first it is negative, if the first value is not aligned.
    pub end: i32,
    marker: PhantomData<T>,
}

impl<T: Pod> Tile<T> {
    const SIZE: u32 = size_of::<T>() as u32;
    const PER_VECTOR: u32 = VECTOR as u32 / Self::SIZE;
    const STRIDE: u32 = 32 * ROW_VECTORS as u32 * Self::PER_VECTOR;
    /// The values in a unit.
    pub const UNIT: u32 = if Self::PER_VECTOR < 4 { Self::PER_VECTOR } else { 4 };

    /// The tile before the first stride of `values`. The stage has room for `kept` steps and a stride.
    pub fn before(values: Slice<T>, stage: Stage, kept: usize) -> Self {
        Self { stage, kept, end: -((values.address() % LINE / size_of::<T>()) as i32), marker: PhantomData }
    }

    /// The number of values that are kept.
    pub fn kept(self) -> u32 {
        (self.kept * STEP) as u32 / Self::SIZE
    }

    /// The number of places.
    pub fn len(self) -> u32 {
        self.kept() + Self::STRIDE
    }

    /// The index of place 0.
    pub fn base(self) -> i32 {
        self.end - self.len() as i32
    }

    /// Starts this lane's loads of the next stride.
    ///
    /// # Safety
    /// `values` is that of [`before`](Self::before), is aligned to the size of a `T`, and has at most 2^30 of them.
    pub unsafe fn fetch(self, values: Slice<T>, fetched: &mut Fetched) {
        let ([from, to], own) = (self.next_values(values), (lane() * Self::PER_VECTOR) as i32);
        let (index, stride) = (self.end + own, 32 * Self::PER_VECTOR as usize);
        let (first, last) = (from.next_multiple_of(Self::PER_VECTOR), to - to % Self::PER_VECTOR);
        // SAFETY: the vectors are aligned, and hold only values.
        unsafe {
            if to - from == Self::STRIDE {
                let own = values.streamed().tail(index as usize);
                unrolled(ROW_VECTORS, |step| fetched[step] = own.read_packed(step * stride));
            } else if first < last {
                // A vector that holds values stands in for those that do not.
                let (least, most) = (self.end + first as i32, self.end + (last - Self::PER_VECTOR) as i32);
                let index = |step: usize| (index + (step * stride) as i32).max(least).min(most);
                unrolled(ROW_VECTORS, |step| {
                    fetched[step] = values.streamed().read_packed(index(step) as usize)
                });
            }
        }
    }

    /// Moves on by the stride that was [fetched](Self::fetch). The whole warp calls this.
    ///
    /// # Safety
    /// As for `fetch`.
    pub unsafe fn advance(&mut self, values: Slice<T>, fetched: &Fetched) {
        let (stage, [from, to]) = (self.stage, self.next_values(values));
        warp::sync_warp();
        // SAFETY: the stage has room for these steps, and `from..to` are values of the stride.
        unsafe {
            unrolled(self.kept, |step| stage.write_step(step, stage.read_step(ROW_VECTORS + step)));
            unrolled(ROW_VECTORS, |step| stage.write_step(self.kept + step, fetched[step]));
            if !(from | to).is_multiple_of(Self::PER_VECTOR) {
                warp::sync_warp();
                // Half the warp takes the values at each end that fill no vector.
                let first = from.next_multiple_of(Self::PER_VECTOR).min(to);
                let last = first.max(to - to % Self::PER_VECTOR);
                let (lane, _) = place_in_block();
                let (at, limit) = if lane < 16 { (from + lane, first) } else { (last + lane - 16, to) };
                if at < limit {
                    stage.write(
                        (self.kept() + at) * Self::SIZE,
                        values.read_unchecked((self.end + at as i32) as usize),
                    );
                }
            }
        }
        warp::sync_warp();
        self.end += Self::STRIDE as i32;
    }

    /// The part of the next stride that holds values.
    fn next_values(self, values: Slice<T>) -> [u32; 2] {
        [(-self.end).max(0) as u32, (values.len() as i32 - self.end).clamp(0, Self::STRIDE as i32) as u32]
    }

    /// # Safety
    /// The place is in the tile.
    pub unsafe fn value(self, place: u32) -> T {
        // SAFETY: passed on to the caller.
        unsafe { self.stage.read(place * Self::SIZE) }
    }

    /// The unit that starts at `place`, and zeros after it.
    ///
    /// # Safety
    /// The place is in the tile, and a multiple of [`UNIT`](Self::UNIT).
    pub unsafe fn unit(self, place: u32) -> [T; 4] {
        let (byte, mut unit) = (place * Self::SIZE, [T::zeroed(); 4]);
        let bytes = unit.as_mut_ptr();
        // SAFETY: a unit is aligned to its size. Any bytes are valid values.
        unsafe {
            match size_of::<T>() {
                1 => bytes.cast::<u32>().write_unaligned(self.stage.read(byte)),
                2 => bytes.cast::<[u32; 2]>().write_unaligned(self.stage.read(byte)),
                8 => bytes.cast::<[u64; 2]>().write_unaligned(self.stage.read(byte)),
                _ => bytes.cast::<Vector>().write_unaligned(self.stage.read(byte)),
            }
        }
        unit
    }
}
