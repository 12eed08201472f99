//! Moving a warp's values in and its results out, with coalesced accesses, while each lane has consecutive ones.

use bytemuck::Pod;

use crate::bytes::{VECTOR, Vector};
use crate::operator::engine::common::lane;
use crate::operator::engine::stage::{LINE, STEP, Stage};
use crate::unroll::{rolled, unrolled};
use crate::{Slice, SliceMut, warp};

/// The most values that a thread takes: one word has their bits.
pub const MOST_VALUES: usize = 32;

/// Whether results of this type go through shared memory.
pub const fn is_staged<R>() -> bool {
    VECTOR.is_multiple_of(size_of::<R>())
}

/// A warp's part of a tile: `len` values from `base` on, of which each lane takes `each`.
#[derive(Clone, Copy)]
pub struct Part {
    pub stage: Stage,
    pub base: usize,
    pub each: usize,
    pub len: u32,
}

impl Part {
    /// Whether the elements at `address` can be moved in whole steps of aligned vectors.
    fn is_packed<E>(self, address: usize) -> bool {
        self.each * size_of::<E>() >= VECTOR
            && self.len as usize == 32 * self.each
            && address.is_multiple_of(VECTOR)
    }

    /// The number of this lane's values that lie before the end.
    pub fn own_len(self) -> u32 {
        self.len.saturating_sub(lane() * self.each as u32).min(self.each as u32)
    }

    /// Copies the values to the stage. The last value stands in for those past the end.
    ///
    /// # Safety
    /// The part lies in `values`, which are not empty.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub unsafe fn load<T: Pod>(self, values: Slice<T>) {
        let (size, vectors) = (size_of::<T>(), self.each * size_of::<T>() / VECTOR);
        // SAFETY: the stage has a line for each lane. The indices are those of values.
        unsafe {
            if self.is_packed::<T>(values.address()) {
                let (from, mut found) =
                    (values.streamed().tail(self.base).as_bytes(), [Vector::default(); LINE / VECTOR]);
                unrolled(vectors, |step| {
                    found[step] = from.read_packed(step * STEP + lane() as usize * VECTOR)
                });
                unrolled(vectors, |step| self.stage.write_step(step, found[step]));
            } else {
                let (from, last, loads) =
                    (values.tail(self.base.min(values.len() - 1)), self.len.max(1) - 1, self.each.min(8));
                rolled(0, (self.each / loads) as u32, |group| {
                    let place = |load: usize| (group * loads as u32 + load as u32) * 32 + lane();
                    let mut found = [T::zeroed(); 8];
                    unrolled(loads, |load| found[load] = from.read_unchecked(place(load).min(last) as usize));
                    unrolled(loads, |load| self.stage.write(place(load) * size as u32, found[load]));
                });
            }
        }
        warp::sync_warp();
    }

    /// This lane's values, from the stage.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn own<T: Pod>(self) -> [T; MOST_VALUES] {
        let (size, mut items) = (size_of::<T>(), [T::zeroed(); MOST_VALUES]);
        let (vectors, own) = (self.each * size / VECTOR, lane() * (self.each * size) as u32);
        // SAFETY: the stage has a line for each lane, and the items have room for one.
        unsafe {
            if vectors == 0 {
                unrolled(self.each, |at| items[at] = self.stage.read(own + (at * size) as u32));
            }
            unrolled(vectors, |at| {
                let vector: Vector = self.stage.read(own + (at * VECTOR) as u32);
                items.as_mut_ptr().cast::<Vector>().add(at).write_unaligned(vector);
            });
        }
        items
    }

    /// Takes the lane's result `at`, and those of one `vector` together. When the lane's line of the stage is full, the
    /// warp writes all lines. The whole warp calls this.
    ///
    /// # Safety
    /// The part lies in `out`. No lane is still reading values from the stage.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub unsafe fn put<R: Pod>(self, out: SliceMut<R>, at: usize, result: R, vector: &mut Vector) {
        // SAFETY: the stage has a line for each lane, and a vector holds whole results.
        unsafe {
            if const { !is_staged::<R>() } {
                let place = lane() * self.each as u32 + at as u32;
                if place < self.len {
                    out.write_unchecked(self.base + place as usize, result);
                }
                return;
            }
            let (size, batch) = (size_of::<R>(), self.each.min(LINE / size_of::<R>()));
            let byte = lane() * (batch * size) as u32 + (at % batch * size) as u32;
            if batch * size < VECTOR {
                self.stage.write(byte, result);
            } else {
                vector.as_mut_ptr().cast::<R>().add(at % (VECTOR / size)).write_unaligned(result);
                if ((at + 1) * size).is_multiple_of(VECTOR) {
                    self.stage.write(byte - (VECTOR - size) as u32, *vector);
                }
            }
            if (at + 1).is_multiple_of(batch) {
                self.store(out, at + 1 - batch, batch);
            }
        }
    }

    /// Writes what the stage holds: a `batch` of each lane's results, from its result `first` on.
    ///
    /// # Safety
    /// The part lies in `out`, whose elements are [staged](is_staged).
    #[cfg_attr(target_os = "cuda", inline(always))]
    unsafe fn store<R: Pod>(self, out: SliceMut<R>, first: usize, batch: usize) {
        let place =
            |staged: u32| staged / batch as u32 * self.each as u32 + staged % batch as u32 + first as u32;
        warp::sync_warp();
        // SAFETY: the stage holds these results.
        unsafe {
            if self.is_packed::<R>(out.address()) {
                let per_vector = VECTOR / size_of::<R>();
                let own = out.streamed().tail(self.base + place(lane() * per_vector as u32) as usize);
                let distance = 32 * per_vector / batch * self.each;
                unrolled(batch / per_vector, |step| {
                    own.write_packed(step * distance, self.stage.read_step(step))
                });
            } else {
                rolled(0, batch as u32, |step| {
                    let staged = step * 32 + lane();
                    if place(staged) < self.len {
                        out.write_unchecked(
                            self.base + place(staged) as usize,
                            self.stage.read(staged * size_of::<R>() as u32),
                        );
                    }
                });
            }
        }
        warp::sync_warp();
    }
}
