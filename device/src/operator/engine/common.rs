//! What the engines share: unpacking an operator, a thread's place in its block, and control of unrolling.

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

/// Calls `step` with 1, 2, 4, 8 and 16, in a loop that is unrolled only if `unroll` is set.
pub fn doublings(unroll: bool, mut step: impl FnMut(u32)) {
    if cfg!(not(target_os = "cuda")) {
        return on_host(5, &mut |power: usize| step(1 << power));
    }
    let mut distance = 1;
    while distance < 32 {
        if !unroll {
            distance = arch::keep_rolled(distance);
        }
        step(distance);
        distance *= 2;
    }
}

/// Calls `step` with each of `from..to`, in a loop that is never unrolled.
pub fn rolled(mut from: u32, to: u32, mut step: impl FnMut(u32)) {
    while from < to {
        from = arch::keep_rolled(from);
        step(from);
        from += 1;
    }
}

/// Calls `step` with each of `0..count`, which is a constant up to 16. The GPU gets no loop.
#[cfg(target_os = "cuda")]
pub fn unrolled(count: usize, mut step: impl FnMut(usize)) {
    macro_rules! steps {
        ($($index:literal)*) => {$(
            if $index < count {
                step($index);
            }
        )*};
    }
    assert!(count <= 16);
    steps!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
}

#[cfg(not(target_os = "cuda"))]
#[inline(always)]
pub fn unrolled(count: usize, mut step: impl FnMut(usize)) {
    on_host(count, &mut step);
}

/// A loop for the emulator, whose copies of a kernel's steps would take long to compile and gain little.
#[inline(never)]
fn on_host(count: usize, step: &mut dyn Step) {
    (0..count).for_each(|index| step.take(index));
}

/// `FnMut(usize)`, but with one method. The table of a `dyn FnMut` has two, and each gets a copy of the closure's code.
trait Step {
    fn take(&mut self, index: usize);
}

impl<F: FnMut(usize)> Step for F {
    fn take(&mut self, index: usize) {
        self(index);
    }
}
