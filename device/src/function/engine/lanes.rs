//! A thread's place in a launch of one dimension, and its turns in a tile.

use crate::unroll::unrolled;
use crate::{Slice, arch, thread, warp};

/// The thread's index in its warp.
#[cfg_attr(target_os = "cuda", inline(always))]
pub(crate) fn lane() -> u32 {
    thread::thread_idx_x() % 32
}

/// The warp's index in a launch of fewer than 2^32 warps. The shuffle shows the assembler that all lanes agree on it.
#[cfg_attr(target_os = "cuda", inline(always))]
pub(crate) fn warp_in_launch() -> usize {
    warp::shuffle((thread::index_1d() / 32) as u32, 0) as usize
}

/// Calls `step` with each of the first `count` rounds for which `first + 32 * round` is below `len`. `count` is a
/// constant up to 32.
///
/// The conditions are bits that the compiler cannot see through. If it could, it would chain them into branches.
#[cfg_attr(target_os = "cuda", inline(always))]
pub(crate) fn for_rounds(count: usize, first: u32, len: u32, mut step: impl FnMut(usize)) {
    let rounds = hidden(rounds_below(first, len));
    unrolled(count, |round| {
        if rounds >> round & 1 == 1 {
            step(round);
        }
    });
}

/// A bit for each of 32 rounds in which `first + 32 * round` is below `len`.
#[inline(always)]
pub(crate) fn rounds_below(first: u32, len: u32) -> u32 {
    !u32::MAX.unbounded_shl((len + 31).saturating_sub(first) / 32)
}

/// `value`, of which the compiler knows nothing. So it neither compiles the code around a test of the result once for
/// each outcome, nor works out ahead what depends on it.
#[inline(always)]
pub(crate) fn hidden(value: u32) -> u32 {
    arch::opaque(value as usize) as u32
}

/// Starts to bring a line of `bytes` into the cache: the one that lies `ahead` bytes for each multiprocessor after
/// `at`. A later block then finds its tile there, and memory stays busy while the running blocks compute.
#[cfg_attr(target_os = "cuda", inline(always))]
pub(crate) fn prefetch_ahead(bytes: Slice<u8>, at: usize, ahead: usize) {
    let at = at + ahead * arch::multiprocessors();
    if at < bytes.len() {
        // SAFETY: that is the condition.
        unsafe { arch::prefetch(bytes.address() + at) };
    }
}
