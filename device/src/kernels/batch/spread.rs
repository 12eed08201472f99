//! Balances uneven copies over the lanes of a warp.
//!
//! A *slot* is what one lane moves in one access. A *stretch* is slots that are consecutive in both the source
//! and the destination. Each lane brings up to two stretches, of any lengths.
//!
//! The stretches are laid end to end, and in round `r` a lane moves slot `32 * r + lane`. To do so it must find
//! that slot's stretch. A bitmap marks each stretch's last slot, so the number of marks below a slot is the index
//! of its stretch. A table in shared memory holds each stretch's offsets in the two buffers.
//!
//! ```text
//! stretches   │ a a a │ b │ c c c c c │
//! marks         0 0 1   1   0 0 0 0 0
//! ```

use bytemuck::Pod;

use super::tuning::WARPS;
use crate::{Shared, shared_array, thread, warp};

/// The most slots in one pass.
pub const SLOTS: usize = 2048;
const STRETCHES: usize = 64;
const WORDS: usize = SLOTS / 32;

/// A byte offset into a buffer. `u32` saves registers and shared-memory traffic where it is enough.
pub trait Offset: Pod {
    fn wrap(offset: usize) -> Self;
    /// Adds, wrapping.
    fn plus(self, bytes: u32) -> usize;
}

macro_rules! offsets {
    ($($type:ty),*) => {$(
        impl Offset for $type {
            #[cfg_attr(target_os = "cuda", inline(always))]
            fn wrap(offset: usize) -> Self {
                offset as Self
            }
            #[cfg_attr(target_os = "cuda", inline(always))]
            fn plus(self, bytes: u32) -> usize {
                self.wrapping_add(bytes.into()) as usize
            }
        }
    )*};
}
offsets!(u32, u64);

/// A loop of at most 16 steps whose index is a constant, so that the arrays it indexes stay in registers.
macro_rules! unrolled {
    ($index:ident < $count:expr => $body:expr) => {
        const { assert!($count <= 16) };
        unrolled!(@ $index, $count, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    };
    (@ $index:ident, $count:expr, $body:expr, $($step:literal)*) => {$(
        #[allow(unused_assignments)]
        if let Some($index) = const { if $step < $count { Some($step as usize) } else { None } } {
            $body
        }
    )*};
}

/// Consecutive slots whose bytes are consecutive in both buffers.
#[derive(Clone, Copy)]
pub struct Stretch {
    /// The offset of its first byte in the source.
    pub from: usize,
    /// The same in the destination.
    pub to: usize,
    /// The number of slots, which may be 0.
    pub slots: u32,
}

/// One warp's stretches, in shared memory, and how far it has come.
pub struct Spread<O> {
    marks: Shared<u32>,
    /// Where slot 0 would be in the source and the destination, if each stretch reached back to it.
    origins: Shared<[O; 2]>,
    unit: u32,
    slots: u32,
    slots_done: u32,
    stretches_done: u32,
}

impl<O: Offset> Spread<O> {
    /// Lays out this lane's `stretches` from slot `first` on. The warp has `slots` slots of `unit` bytes.
    ///
    /// # Safety
    /// Blocks have `WARPS` full warps. `first` is the number of slots in the lower lanes, `slots` is
    /// that in all lanes and from 1 to `SLOTS`, and `N` is at most 2.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub unsafe fn new<const N: usize>(
        stretches: [Stretch; N],
        mut first: u32,
        slots: u32,
        unit: u32,
    ) -> Self {
        let own = (thread::thread_idx_x() / warp::SIZE) as usize % WARPS;
        let marks = shared_array![u32; WARPS * WORDS].part(own * WORDS, WORDS);
        let origins = shared_array![[O; 2]; WARPS * STRETCHES].part(own * STRETCHES, STRETCHES);
        let mut index = 0;
        unrolled!(step < N => index += (warp::ballot(stretches[step].slots > 0) & lanes_below()).count_ones() as usize);
        // The pass before may still be reading.
        warp::sync_warp();
        // SAFETY: the lanes' pairs of words tile the bitmap.
        unsafe { marks.write_packed(2 * lane() as usize, [0u32; 2]) };
        warp::sync_warp();
        unrolled!(step < N => if let Stretch { from, to, slots: own @ 1.. } = stretches[step] {
            let back = |offset: usize| O::wrap(offset.wrapping_sub((first * unit) as usize));
            // SAFETY: there are at most 64 stretches, and each entry is aligned to its size.
            unsafe { origins.write_packed(index, [back(from), back(to)]) };
            first += own;
            marks.atomic_or((first - 1) as usize / 32 % WORDS, u32::from(first < slots) << ((first - 1) % 32));
            index += 1;
        });
        warp::sync_warp();
        Self { marks, origins, unit, slots, slots_done: 0, stretches_done: 0 }
    }

    /// Moves every slot from `load(from)` to `store(to, _)`, `MOST` rounds at a time and `FEW` at the end.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn for_each<U: Pod, const MOST: usize, const FEW: usize>(
        mut self,
        load: impl Fn(usize) -> U,
        store: impl Fn(usize, U),
    ) {
        const { assert!(MOST.is_multiple_of(FEW) && WORDS.is_multiple_of(MOST)) };
        while self.slots_done + (MOST - FEW) as u32 * warp::SIZE < self.slots {
            self.rounds::<U, MOST>(&load, &store);
        }
        while FEW < MOST && self.slots_done < self.slots {
            self.rounds::<U, FEW>(&load, &store);
        }
    }

    /// Does the next `N` rounds, with all loads ahead of the stores. Lanes past the end repeat the
    /// last slot, which costs less than a condition on each access.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn rounds<U: Pod, const N: usize>(&mut self, load: &impl Fn(usize) -> U, store: &impl Fn(usize, U)) {
        // SAFETY: the words start below `WORDS` at a multiple of `N`, which divides `WORDS`.
        let marks: [u32; N] = unsafe { self.marks.read_packed((self.slots_done / 32) as usize) };
        let (first, last) = ((self.slots_done + lane()) * self.unit, (self.slots - 1) * self.unit);
        let (mut targets, mut values) = ([0; N], [U::zeroed(); N]);
        unrolled!(round < N => {
            let index = self.stretches_done + (marks[round] & lanes_below()).count_ones();
            self.stretches_done += marks[round].count_ones();
            // SAFETY: there are fewer marks than stretches, and each entry is aligned to its size.
            let [from, to]: [O; 2] = unsafe { self.origins.read_packed(index as usize) };
            let offset = last.min(first + round as u32 * warp::SIZE * self.unit);
            (targets[round], values[round]) = (to.plus(offset), load(from.plus(offset)));
        });
        unrolled!(round < N => store(targets[round], values[round]));
        self.slots_done += N as u32 * warp::SIZE;
    }
}

/// The lane, in a block of one dimension.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn lane() -> u32 {
    thread::thread_idx_x() % warp::SIZE
}

#[cfg_attr(target_os = "cuda", inline(always))]
fn lanes_below() -> u32 {
    (1 << lane()) - 1
}
