//! Loops that say whether the GPU unrolls them.
//!
//! An array stays in registers only if every index is a constant, and the compiler unrolls only short loops unasked.

use crate::arch;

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

/// Calls `step` with each of `0..count`, which is a constant up to 32. The GPU gets no loop.
#[cfg(target_os = "cuda")]
pub fn unrolled(count: usize, mut step: impl FnMut(usize)) {
    macro_rules! steps {
        ($($index:literal)*) => {$(
            if $index < count {
                step($index);
            }
        )*};
    }
    assert!(count <= 32);
    steps!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);
}

#[cfg(not(target_os = "cuda"))]
#[inline(always)]
pub fn unrolled(count: usize, mut step: impl FnMut(usize)) {
    on_host(count, &mut step);
}

/// Calls `step` with each of `0..count` that is below `limit`, where `count` is a constant up to 32.
///
/// The compiler must not see that each condition implies the earlier ones. It would chain them into branches, with
/// copies of all registers on each.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn unrolled_below(count: usize, limit: u32, mut step: impl FnMut(usize)) {
    unrolled(count, |index| {
        if (index as u32) < arch::opaque_32(limit) {
            step(index);
        }
    });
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
