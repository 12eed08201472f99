//! The stage: neighbouring keys in shared memory, where each warp has a part of its own.
//!
//! A *place* is an index into the keys of the whole block. Threads that read a power of two apart would all meet in
//! one bank, so a spare cell follows each line of keys.

use core::marker::PhantomData;

use super::seat::{Round, own_thread};
use crate::kernels::order::key::{Codec, Word};
use crate::kernels::order::params::LINE;
use crate::kernels::order::tuning::{BATCH, WARPS};
use crate::unroll::{unrolled, unrolled_below};
use crate::{Shared, Slice, arch, dynamic_shared, shared_array, warp};

/// The dynamic shared memory of a block of `threads`, which each hold `items` words of `word_bytes`.
pub const fn shared_bytes(threads: u32, items: usize, word_bytes: usize) -> usize {
    let bytes = threads as usize * items * word_bytes;
    bytes + bytes / LINE * word_bytes
}

/// The values that a warp moves with a batch in each lane.
const BATCHES: u32 = warp::SIZE * BATCH as u32;

/// A warp's part of the stage, with room for `N` keys from each lane.
#[derive(Clone, Copy)]
pub struct Stage<W, const N: usize> {
    /// The number of keys, and of those that rounds have taken.
    len: u32,
    taken: u32,
    /// Whether one of the keys may hold a place.
    pub has_places: bool,
    marker: PhantomData<W>,
}

impl<W: Word, const N: usize> Stage<W, N> {
    const PER_LINE: u32 = (LINE / size_of::<W>()) as u32;
    /// The cells from one of a lane's places to its next, 32 places on.
    const STEP: usize = (warp::SIZE + warp::SIZE / Self::PER_LINE) as usize;

    #[inline(always)]
    pub fn empty() -> Self {
        Self { len: 0, taken: 0, has_places: false, marker: PhantomData }
    }

    /// Holds where the keys start. That is seldom needed, so it leaves the registers to the sort.
    #[inline(always)]
    fn parked() -> Shared<[u64; 2]> {
        shared_array![[u64; 2]; WARPS].part((own_thread() / warp::SIZE) as usize % WARPS, 1)
    }

    /// Where the keys start in the input, and among the results. It is unspecified for an empty stage.
    #[inline(always)]
    pub fn origin(self) -> Origin {
        let [source, start] = Self::parked().read(0);
        Origin { source, start, place: Self::first_place() }
    }

    /// The warp's first place.
    #[inline(always)]
    fn first_place() -> u32 {
        own_thread() / warp::SIZE * warp::SIZE * N as u32
    }

    #[inline(always)]
    fn cell(place: u32) -> usize {
        (place + place / Self::PER_LINE) as usize
    }

    /// Whether the round's values are the next on the stage.
    #[inline(always)]
    pub fn has_next(self, round: &Round) -> bool {
        (round.start == self.origin().start.wrapping_add(self.taken.into()))
            & (self.taken + round.len <= self.len)
    }

    /// The place of the next `len` keys.
    #[inline(always)]
    pub fn take(&mut self, len: u32) -> u32 {
        self.taken += len;
        Self::first_place() + self.taken - len
    }

    /// # Safety
    /// The place is on the stage.
    #[inline(always)]
    pub unsafe fn read(self, place: u32) -> W {
        // SAFETY: passed on to the caller.
        unsafe { dynamic_shared().read_unchecked(Self::cell(place)) }
    }

    /// # Safety
    /// As for [`read`](Self::read).
    #[inline(always)]
    pub unsafe fn write(self, place: u32, word: W) {
        // SAFETY: passed on to the caller.
        unsafe { dynamic_shared().write_unchecked(Self::cell(place), word) }
    }

    /// The places from `first` on.
    #[inline(always)]
    pub fn run(self, first: u32) -> Run<W> {
        Self::run_from(first)
    }

    #[inline(always)]
    fn run_from(first: u32) -> Run<W> {
        let address = dynamic_shared::<W>().address() + Self::cell(first) * size_of::<W>();
        Run { address: arch::opaque_32(address as u32), in_line: first % Self::PER_LINE, marker: PhantomData }
    }

    /// Stages `len` values from the round's first on, as placed keys. All loads are in flight together.
    ///
    /// # Safety
    /// They are in `values`, and fit the stage.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub unsafe fn fill(codec: &Codec, values: Slice<u8>, round: &Round, len: u32) -> Self {
        let (lane, first) = (own_thread() % warp::SIZE, Self::first_place());
        let (source, batches) = (round.source(), len.div_ceil(BATCHES));
        if lane == 0 {
            Self::parked().write(0, [source, round.start]);
        }
        // Whole batches need no condition on each load. The values past `len` do no harm.
        let is_inside = (source + u64::from(batches * BATCHES)) * codec.bytes <= values.len() as u64;
        let mut needs_places = !is_inside;
        if is_inside {
            let mut words = [W::of(0).hidden(); N];
            codec.by_width::<W>(|is_narrow| {
                let own = W::from_on(values, source + u64::from(lane), is_narrow);
                unrolled_below(N / BATCH, batches, |batch| {
                    unrolled(BATCH, |load| {
                        words[batch * BATCH + load] =
                            // SAFETY: `is_inside` checked the bounds.
                            unsafe { W::load(own, 32 * (batch * BATCH + load), is_narrow) }
                    });
                });
            });
            let (own, mut oddest) = (Self::run_from(first + lane), W::of(0));
            unrolled_below(N / BATCH, batches, |batch| {
                unrolled(BATCH, |load| {
                    let (word, cell) =
                        (words[batch * BATCH + load].hidden(), (batch * BATCH + load) * Self::STEP);
                    oddest = oddest.max(codec.oddness(word));
                    // SAFETY: the stage has room for whole batches.
                    unsafe { own.packed(cell) }.write(0, codec.unplaced_key(word));
                });
            });
            needs_places = codec.is_odd(oddest);
        }
        let has_places = codec.is_float() && warp::ballot(needs_places) != 0;
        // Zeros and NaN take a second look, which finds them in the cache. At the input's end, it is the only look.
        let look = |is_only: bool| {
            Self::for_batches(len, false, |index, batch| {
                let (mut words, is_narrow) = ([W::of(1).hidden(); BATCH], is_only && codec.is_narrow::<W>());
                let own = W::from_on(values, source + u64::from(index), is_narrow);
                // SAFETY: passed on to the caller.
                unsafe {
                    batch.each(|load| words[load] = W::load(own, 32 * load, is_narrow));
                    let stage_one = |load: usize| {
                        let word = words[load].hidden();
                        if codec.is_odd(codec.oddness(word)) {
                            batch
                                .cell(load)
                                .write(0, codec.placed_key(word, first + index + 32 * load as u32));
                        } else if is_only {
                            batch.cell(load).write(0, codec.unplaced_key(word));
                        }
                    };
                    if is_only { batch.each(stage_one) } else { unrolled(BATCH, stage_one) }
                }
            });
        };
        if !is_inside {
            look(true);
        } else if needs_places {
            look(false);
        }
        Self { len, taken: 0, has_places, marker: PhantomData }
    }

    /// Calls `work` for each batch of this lane's keys that rounds have taken, with the index of its first.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn for_taken(self, is_hot: bool, work: impl FnMut(u32, Batch<W>)) {
        Self::for_batches(self.taken, is_hot, work);
    }

    /// Calls `work` for each batch of this lane's keys among the first `len`. If that `is_hot`, the GPU gets a copy of it
    /// for full batches.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn for_batches(len: u32, is_hot: bool, mut work: impl FnMut(u32, Batch<W>)) {
        let mut index = own_thread() % warp::SIZE;
        let mut first = Self::run_from(Self::first_place() + index);
        let mut until = |end: u32, is_full: bool| {
            while index < end {
                index = arch::keep_rolled(index);
                work(index, Batch { first, step: Self::STEP, left: (!is_full).then(|| len - index) });
                index += BATCHES;
                first.address += (Self::STEP * BATCH * size_of::<W>()) as u32;
            }
        };
        if cfg!(target_os = "cuda") && is_hot {
            until(len - len % BATCHES, true);
        }
        until(len, false);
    }
}

/// Where a warp's part of the stage starts: in the input, among the results, and on the stage.
#[derive(Clone, Copy)]
pub struct Origin {
    pub source: u64,
    pub start: u64,
    place: u32,
}

impl Origin {
    /// The address that place 0 would have in the input, whose values are words.
    #[inline(always)]
    pub fn address_in<W: Word>(self, values: Slice<u8>) -> usize {
        arch::opaque(values.address().wrapping_add((self.source_of(0) as usize).wrapping_mul(size_of::<W>())))
    }

    /// The index in the input of the value at `place`, which is in one of the warp's rows.
    #[inline(always)]
    pub fn source_of(self, place: u32) -> u64 {
        self.source.wrapping_add_signed((place as i32 - self.place as i32).into())
    }
}

/// Up to a line of neighbouring places, of which the later ones may lie past a spare cell.
#[derive(Clone, Copy)]
pub struct Run<W> {
    address: u32,
    /// The first place's index in its line.
    in_line: u32,
    marker: PhantomData<W>,
}

impl<W: Word> Run<W> {
    /// The cell `index` after the first, whether a spare one lies between them or not. Its address takes no instruction.
    ///
    /// # Safety
    /// That is on the stage.
    #[inline(always)]
    pub unsafe fn packed(self, index: usize) -> Shared<W> {
        // SAFETY: passed on to the caller.
        unsafe { Shared::from_raw_parts(self.address as usize + index * size_of::<W>(), 1) }
    }

    /// Brings the first `len` keys into as many [`packed`](Self::packed) cells: the last moves to the spare cell, if one
    /// lies among them.
    ///
    /// # Safety
    /// These keys are on the stage, and no other thread uses them.
    #[inline(always)]
    pub unsafe fn pack(self, len: u32) {
        let spare = (LINE / size_of::<W>()) as u32 - self.in_line;
        if spare < len {
            // SAFETY: passed on to the caller.
            unsafe { self.packed(spare as usize).write(0, self.packed(len as usize).read(0)) };
        }
    }

    /// The cell of a place.
    ///
    /// # Safety
    /// That is on the stage.
    #[inline(always)]
    pub unsafe fn cell(self, index: usize) -> Shared<W> {
        let size = size_of::<W>() as u32;
        // Hidden like this, the address takes one instruction of the busiest kind, a shift, and not two.
        let spare = arch::opaque_32((self.in_line + index as u32) / (LINE as u32 / size));
        // SAFETY: passed on to the caller.
        unsafe {
            Shared::from_raw_parts(
                arch::opaque_32(self.address + spare * size) as usize + index * size_of::<W>(),
                1,
            )
        }
    }
}

/// Up to [`BATCH`] of a lane's keys at steps of 32 places, and at least one.
#[derive(Clone, Copy)]
pub struct Batch<W> {
    first: Run<W>,
    step: usize,
    /// The keys from the first of these on, unless the batch is known to be full.
    left: Option<u32>,
}

impl<W: Word> Batch<W> {
    /// Calls `work` with the number of each key that the batch has.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn each(self, mut work: impl FnMut(usize)) {
        unrolled(BATCH, |load| {
            if load == 0 || self.left.is_none_or(|left| 32 * (load as u32) < arch::opaque_32(left)) {
                work(load);
            }
        });
    }

    /// # Safety
    /// The batch has this key.
    #[inline(always)]
    unsafe fn cell(self, load: usize) -> Shared<W> {
        // SAFETY: passed on to the caller.
        unsafe { self.first.packed(load * self.step) }
    }

    /// The batch's words, and 0 for those that it lacks.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn read(self) -> [W; BATCH] {
        let mut words = [W::of(0).hidden(); BATCH];
        // SAFETY: `each` gives only keys of the batch.
        self.each(|load| words[load] = unsafe { self.cell(load) }.read(0));
        words
    }
}
