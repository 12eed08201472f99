//! How warpline's kernels write to the host's mailbox: small results, and reports of bad indices.
//!
//! The mailbox is a page of pinned memory that the host may read while a kernel runs. So each store to it is
//! a strong one at system scope. With any narrower scope, the host's read would be a data race.

use bytemuck::Pod;

use crate::arch;
use crate::kernel::{Param, Region};
use crate::signature::Footprint;
use crate::slice::SliceMut;

/// Whether one store writes a whole `T`, so that the host may watch for it.
pub const fn is_one_word<T>() -> bool {
    size_of::<T>() == align_of::<T>() && size_of::<T>() <= size_of::<u64>()
}

/// Sets an element of `out`, which may be the mailbox. Fails the launch if `index` is out of bounds.
#[inline(always)]
#[track_caller]
pub fn write_result<T: Pod>(out: SliceMut<T>, index: usize, value: T) {
    if !is_one_word::<T>() {
        return out.write(index, value);
    }
    let mut word = [0; 8];
    word[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
    out.check_index(index);
    // SAFETY: the index was checked, and the span is aligned for `T`.
    unsafe { arch::system_store(out.locate(index, size_of::<T>()), size_of::<T>(), u64::from_le_bytes(word)) }
}

/// A word that the host reads at its next download or wait. Unlike a trap, it leaves the device usable.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Faults {
    word: SliceMut<u64>,
    tag: u64,
}

impl Faults {
    /// The low bits of the word hold the position, and the rest the host's non-zero code.
    pub const POSITION_BITS: u32 = 56;

    /// Reports go to `word` with this `code`.
    pub fn new(word: SliceMut<u64>, code: u8) -> Self {
        Self { word, tag: u64::from(code) << Self::POSITION_BITS }
    }

    /// Reports that the argument at `position` is bad. Of several reports, any one reaches the host.
    #[inline(always)]
    pub fn report(self, position: usize) {
        write_result(self.word, 0, self.tag | position as u64);
    }
}

// SAFETY: the layout is C's, and `word` is the only memory.
unsafe impl Param for Faults {
    const FOOTPRINT: Footprint = Footprint::of::<Self>("faults");

    fn regions(&self, visit: &mut dyn FnMut(Region)) {
        self.word.regions(visit);
    }
}
