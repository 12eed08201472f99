//! The stage: the keys of a round in shared memory, where each warp has a part of its own.
//!
//! A *place* is an index into the keys of the whole block. Threads that read a power of two apart would all meet in
//! one bank, so a spare cell follows each line of keys.

use super::seat::{Round, own_thread};
use crate::kernels::order::key::{Codec, Word};
use crate::kernels::order::params::LINE;
use crate::kernels::order::tuning::STAGE_LOADS;
use crate::unroll::unrolled;
use crate::{Shared, Slice, arch, dynamic_shared, warp};

/// The dynamic shared memory of a block of `threads`, which each hold `items` words of `word_bytes`.
pub const fn shared_bytes(threads: u32, items: usize, word_bytes: usize) -> usize {
    let bytes = threads as usize * items * word_bytes;
    bytes + bytes / LINE * word_bytes
}

#[derive(Clone, Copy)]
pub struct Stage<W>(Shared<W>);

impl<W: Word> Stage<W> {
    const PER_LINE: u32 = (LINE / size_of::<W>()) as u32;
    /// The cells from one of a lane's places to its next, 32 places on.
    const STEP: usize = (warp::SIZE + warp::SIZE / Self::PER_LINE) as usize;

    #[inline(always)]
    pub fn new() -> Self {
        Self(dynamic_shared())
    }

    #[inline(always)]
    fn cell(place: u32) -> usize {
        (place + place / Self::PER_LINE) as usize
    }

    /// # Safety
    /// The place is on the stage.
    #[inline(always)]
    pub unsafe fn read(self, place: u32) -> W {
        // SAFETY: passed on to the caller.
        unsafe { self.0.read_unchecked(Self::cell(place)) }
    }

    /// # Safety
    /// As for [`read`](Self::read).
    #[inline(always)]
    pub unsafe fn write(self, place: u32, word: W) {
        // SAFETY: passed on to the caller.
        unsafe { self.0.write_unchecked(Self::cell(place), word) }
    }

    /// Calls `work` for each batch of this lane's values in the warp's part of the round. It gets the index of the
    /// first, that one's cell, and how many values lie from there on. The others follow at steps of 32.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn for_batches(round: &Round, mut work: impl FnMut(u32, Batch)) {
        let mut index = own_thread() % warp::SIZE;
        let mut cell = Self::cell(round.place + index);
        while index < round.len {
            index = arch::keep_rolled(index);
            work(index, Batch { cell, step: Self::STEP, left: round.len - index });
            index += warp::SIZE * STAGE_LOADS as u32;
            cell += Self::STEP * STAGE_LOADS;
        }
    }

    /// The words of a batch, and `filler` for those that it lacks.
    ///
    /// # Safety
    /// The round is on the stage.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub unsafe fn read_batch(self, batch: Batch, filler: W) -> [W; STAGE_LOADS] {
        let mut words = [filler.hidden(); STAGE_LOADS];
        // SAFETY: passed on to the caller.
        batch.each(|load| words[load] = unsafe { self.0.read_unchecked(batch.cell + load * batch.step) });
        words
    }

    /// Stages the warp's values of a round as placed keys.
    ///
    /// # Safety
    /// They are in `values`, and fit the stage.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub unsafe fn fill(self, codec: &Codec, values: Slice<u8>, round: &Round) {
        codec.by_width::<W>(|is_narrow| {
            Self::for_batches(round, |index, batch| {
                let own = W::from_on(values.streamed(), round.source() + u64::from(index), is_narrow);
                let mut words = [W::of(1).hidden(); STAGE_LOADS];
                // SAFETY: passed on to the caller.
                batch.each(|load| words[load] = unsafe { W::load(own, 32 * load, is_narrow) });
                let (mut keys, mut needs_places) = (words, false);
                unrolled(STAGE_LOADS, |load| {
                    keys[load] = codec.unplaced_key(words[load]);
                    needs_places |= codec.needs_place(words[load]);
                });
                if needs_places && !is_narrow {
                    let place = arch::opaque_32(round.place + index);
                    unrolled(STAGE_LOADS, |load| {
                        if codec.needs_place(words[load]) {
                            keys[load] = codec.placed_key(words[load], place + 32 * load as u32);
                        }
                    });
                }
                // SAFETY: as above.
                batch.each(|load| unsafe {
                    self.0.write_unchecked(batch.cell + load * batch.step, keys[load])
                });
            });
        });
    }
}

/// Up to [`STAGE_LOADS`] of a lane's values, and at least one.
#[derive(Clone, Copy)]
pub struct Batch {
    cell: usize,
    step: usize,
    left: u32,
}

impl Batch {
    /// Calls `work` with the number of each value that the batch has.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn each(self, mut work: impl FnMut(usize)) {
        unrolled(STAGE_LOADS, |load| {
            if load == 0 || 32 * (load as u32) < arch::opaque_32(self.left) {
                work(load);
            }
        });
    }
}
