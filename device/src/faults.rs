//! How warpline's kernels report a bad index that lives on the device.

use crate::kernel::{Param, Region};
use crate::signature::Footprint;
use crate::slice::SliceMut;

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
        self.word.atomic_store(0, self.tag | position as u64);
    }
}

// SAFETY: the layout is C's, and `word` is the only memory.
unsafe impl Param for Faults {
    const FOOTPRINT: Footprint = Footprint::of::<Self>("faults");

    fn regions(&self, visit: &mut dyn FnMut(Region)) {
        self.word.regions(visit);
    }
}
