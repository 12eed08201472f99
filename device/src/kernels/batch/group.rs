//! A warp copies a group of 32 ranges, one from each lane, at a speed that depends little on their sizes.
//!
//! If each lane copied its own range, the accesses would not coalesce, and lanes with short ranges would idle.
//! So each range is split into a head, a body of vectors that are aligned in the destination, and a tail. One
//! pass deals the vectors of all 32 bodies out to the lanes, and a second pass the bytes of all heads and tails.

use bytemuck::Pod;

use super::spread::{Offset, SLOTS, Spread, Stretch};
use super::tuning::{ENDS, LIGHT, LINE, ROW_SHARE, SHARE, SHORT, TINY_VECTORS, VECTORS};
use crate::bytes::{self, VECTOR, Vector};
use crate::{Slice, SliceMut, warp};

/// The most bytes that the bodies of a group may have.
const CAPACITY: usize = SLOTS * VECTOR;
const _: () = assert!(LIGHT < CAPACITY && SHARE + LINE <= CAPACITY && ROW_SHARE + LINE <= CAPACITY);
// A head is at most 31 bytes and a tail 30, so a group's ends fit in one pass.
const _: () = assert!(SHORT <= 62 && 32 * 61 < SLOTS);

/// The two buffers of a launch.
#[derive(Clone, Copy)]
pub struct Buffers {
    source: Slice<u8>,
    destination: SliceMut<u8>,
    /// Whether every range starts and ends at addresses that are multiples of 4.
    words: bool,
}

impl Buffers {
    /// `strides` is the bitwise OR of the sizes whose multiples make up the ranges' offsets and lengths.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn new(source: Slice<u8>, destination: SliceMut<u8>, strides: usize) -> Self {
        let words = (source.address() | destination.address() | strides).is_multiple_of(4);
        Self { source, destination, words }
    }
}

/// A range of bytes.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub from: usize,
    pub to: usize,
    pub len: usize,
}

impl Extent {
    /// The part from `start` to `end`, with each cut inside the range moved back to a cache line.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn part(self, buffers: Buffers, start: usize, end: usize) -> Self {
        let cut = |at: usize| {
            let past_line = (buffers.destination.address() + self.to + at) % LINE;
            if at < self.len { at.saturating_sub(past_line) } else { self.len }
        };
        Self { from: self.from + cut(start), to: self.to + cut(start), len: cut(end) - cut(start) }
    }
}

/// A number of slots in each pass, packed so that one scan adds both.
#[derive(Clone, Copy)]
struct Counts(u32);

impl Counts {
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn new(vectors: u32, end_bytes: u32) -> Self {
        Self(vectors * SLOTS as u32 + end_bytes)
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn vectors(self) -> u32 {
        self.0 / SLOTS as u32
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn end_bytes(self) -> u32 {
        self.0 % SLOTS as u32
    }
}

/// One lane's range, divided, and its place among the warp's.
pub struct Group {
    buffers: Buffers,
    extent: Extent,
    head: u32,
    own: Counts,
    before: Counts,
    all: Counts,
}

impl Group {
    /// Divides each lane's `extent`, which lies in the buffers.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn new(buffers: Buffers, extent: Extent) -> Self {
        let Buffers { source, destination, .. } = buffers;
        // A longer range makes the group too heavy to copy whatever its length.
        let len = extent.len.min(2 * CAPACITY) as u32;
        let target = (destination.address() + extent.to) as u32;
        let shift = ((source.address() + extent.from) as u32).wrapping_sub(target) % 16;

        // The aligned vectors that hold a body's source may reach past the range, but not past the buffer.
        let mut head = target.wrapping_neg() % 16;
        if extent.from + (head as usize) < shift as usize {
            head += 16;
        }
        let room_after = (source.len() - extent.from - extent.len).min(VECTOR) as u32;
        let overhang = (shift.wrapping_neg() % 16).saturating_sub(room_after);
        let mut vectors = len.saturating_sub(head + overhang) / 16;
        if vectors == 0 || (len < SHORT && len != 16 * vectors) {
            (head, vectors) = (len, 0);
        }

        let own = Counts::new(vectors, len - 16 * vectors);
        let through = warp::inclusive_scan(own.0, u32::wrapping_add);
        let all = Counts(warp::shuffle(through, warp::SIZE - 1));
        Self { buffers, extent, head, own, before: Counts(through - own.0), all }
    }

    /// Whether the group is small enough for one warp.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn is_light(&self) -> bool {
        self.all.vectors() as usize <= LIGHT / VECTOR
    }

    /// Copies the ranges.
    ///
    /// # Safety
    /// Blocks have `THREADS` threads. The ranges lie in the buffers, and are light or have at most
    /// `CAPACITY` bytes together.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub unsafe fn copy(self) {
        // SAFETY: passed on to the caller.
        unsafe { self.passes::<u64, VECTORS, { VECTORS / 2 }>() }
    }

    /// [`copy`](Self::copy) in fewer registers.
    ///
    /// # Safety
    /// As for [`copy`](Self::copy), and neither buffer has more than 2^32 bytes.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub unsafe fn copy_tiny(self) {
        // SAFETY: passed on to the caller.
        unsafe { self.passes::<u32, TINY_VECTORS, { TINY_VECTORS / 2 }>() }
    }

    /// # Safety
    /// As for [`copy`](Self::copy), and `O` can hold any offset into the buffers.
    #[cfg_attr(target_os = "cuda", inline(always))]
    unsafe fn passes<O: Offset, const MOST: usize, const FEW: usize>(self) {
        // SAFETY: passed on to the caller.
        unsafe {
            if self.all.vectors() > 0 {
                self.copy_bodies::<O, MOST, FEW>();
            }
            if self.all.end_bytes() > 0 {
                if self.buffers.words {
                    self.copy_ends::<O, u32>(|word| word)
                } else {
                    self.copy_ends::<O, u8>(|word| word as u8)
                }
            }
        }
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn stretch(&self, start: u32, slots: u32) -> Stretch {
        Stretch { from: self.extent.from + start as usize, to: self.extent.to + start as usize, slots }
    }

    /// # Safety
    /// As for [`passes`](Self::passes).
    #[cfg_attr(target_os = "cuda", inline(always))]
    unsafe fn copy_bodies<O: Offset, const MOST: usize, const FEW: usize>(&self) {
        let Buffers { source, destination, .. } = self.buffers;
        // SAFETY: the counts come from the scan. `new` aligned each body in the destination, and kept
        // the aligned vectors around its source in the buffer.
        unsafe {
            let load = |from: usize| -> [Vector; 3] {
                let shift = (source.address() + from) as u32 % 16;
                let low = source.read_packed(from - shift as usize);
                let high =
                    if shift == 0 { [0; 4] } else { source.read_packed(from - shift as usize + VECTOR) };
                [low, high, [shift; 4]]
            };
            let store = |to, [low, high, [shift, ..]]: [Vector; 3]| {
                destination.write_packed(to, bytes::realign(low, high, shift));
            };
            Spread::<O>::new(
                [self.stretch(self.head, self.own.vectors())],
                self.before.vectors(),
                self.all.vectors(),
                16,
            )
            .for_each::<_, MOST, FEW>(load, store);
        }
    }

    /// # Safety
    /// As for [`passes`](Self::passes), and every range starts and ends at addresses that suit a `U`.
    #[cfg_attr(target_os = "cuda", inline(always))]
    unsafe fn copy_ends<O: Offset, U: Pod + Into<u32>>(&self, narrow: impl Fn(u32) -> U) {
        let Buffers { source, destination, .. } = self.buffers;
        let unit = size_of::<U>() as u32;
        let head = self.stretch(0, self.head / unit);
        let tail =
            self.stretch(self.head + 16 * self.own.vectors(), (self.own.end_bytes() - self.head) / unit);
        // SAFETY: the counts come from the scan, and the slots lie in the ranges.
        unsafe {
            Spread::<O>::new([head, tail], self.before.end_bytes() / unit, self.all.end_bytes() / unit, unit)
                .for_each::<u32, ENDS, { ENDS / 2 }>(
                    // Bytes wait in whole words: the compiler would pack them, and so wait for each load in turn.
                    |from| source.read_packed::<U>(from).into(),
                    |to, word| destination.write_packed(to, narrow(word)),
                );
        }
    }
}
