//! What the engines share: unpacking an operator, and a thread's place in its block.

use bytemuck::Pod;

use super::tuning::{SMALL_STATE, WARPS};
use crate::operator::Operator;
use crate::space::Space;
use crate::{Span, arch};

/// The bytes of an operator.
pub type Settings = [u64; 4];

pub fn operator_from<T, O: Operator<T>>(settings: Settings) -> O {
    const {
        assert!(size_of::<O>() <= size_of::<Settings>(), "an operator may have 32 bytes");
        assert!(matches!(size_of::<O::State>(), 1..=80), "an operator's state must have 1 to 80 bytes");
        assert!(matches!(size_of::<T>(), 1 | 2 | 4 | 8 | 16), "a value must have 1, 2, 4, 8 or 16 bytes");
    }
    // SAFETY: the settings are large enough, and any bytes are a valid operator.
    unsafe { (&raw const settings).cast::<O>().read_unaligned() }
}

/// Whether the operator is cheap enough for unrolled loops.
pub const fn is_small<T, O: Operator<T>>() -> bool {
    size_of::<O::State>() <= SMALL_STATE
}

/// # Safety
/// The memory is aligned for `U`.
pub unsafe fn cast<T: Pod, U: Pod, S: Space>(span: Span<T, S>) -> Span<U, S> {
    // SAFETY: these are the same bytes, and any bytes are a valid `U`.
    unsafe { Span::from_raw_parts(span.address(), span.as_bytes().len() / size_of::<U>()) }
}

/// The thread's index in its warp. The blocks here have one dimension.
#[cfg_attr(target_os = "cuda", inline)]
pub fn lane() -> u32 {
    crate::thread::thread_idx_x() % 32
}

/// The warp's index in its block.
#[cfg_attr(target_os = "cuda", inline)]
pub fn warp_index() -> usize {
    crate::thread::thread_idx_x() as usize / 32 % WARPS
}

/// [`lane`] and [`warp_index`], for a part of a loop that seldom runs. What follows from these is worked out there,
/// and takes no registers in the rest of the loop.
#[cfg_attr(target_os = "cuda", inline)]
pub fn place_in_block() -> (u32, usize) {
    let thread = arch::opaque(crate::thread::thread_idx_x() as usize);
    (thread as u32 % 32, thread / 32 % WARPS)
}
