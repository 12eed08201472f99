//! Folding consecutive values by halves, which keeps the rounding error of a long sum small.

#![allow(unsafe_code)]

use std::ops::Range;

use warpline_device::operator::Operator;

use crate::sys::parallel::join;
use crate::sys::{GRAIN, with_simd};

/// Values in one task.
pub const TASK: usize = GRAIN / 4;
/// The most values that are folded without halving them.
pub const LEAF: usize = 1024;

/// The state of `values`, the first of which has the index `first`.
pub fn fold<T: Copy + Sync, O: Operator<T>>(operator: O, values: &[T], first: u64) -> O::State {
    if values.len() <= LEAF {
        return with_simd(
            #[inline(always)]
            || fold_leaf(operator, values, first),
        );
    }
    let (left, right) = values.split_at((values.len() / 2).next_multiple_of(LEAF));
    let (mut earlier, mut later) = (operator.identity(), operator.identity());
    let mut fold_left = || earlier = fold(operator, left, first);
    let mut fold_right = || later = fold(operator, right, first + left.len() as u64);
    if values.len() > TASK {
        join(&mut fold_left, &mut fold_right);
    } else {
        fold_left();
        fold_right();
    }
    operator.combine(earlier, later)
}

/// [`fold`] for few values, in several chains that do not wait for each other.
#[inline(always)]
pub fn fold_leaf<T: Copy, O: Operator<T>>(operator: O, values: &[T], first: u64) -> O::State {
    let (mut state, mut done) = (operator.identity(), 0);
    if O::COMMUTATIVE && values.len() >= 8 {
        let (vectors, mut lanes) = (values.as_chunks::<8>().0, [state; 8]);
        for vector in vectors {
            prefetch_after(vector);
            for (at, (lane, &value)) in lanes.iter_mut().zip(vector).enumerate() {
                *lane = operator.push(*lane, value, first + (done + at) as u64);
            }
            done += 8;
        }
        // Without this, the compiler shapes the loop after the sum below, and halves its vectors.
        let lanes = std::hint::black_box(lanes);
        let pair = |lane: usize| operator.combine(lanes[lane], lanes[lane + 4]);
        state = operator.combine(operator.combine(pair(0), pair(2)), operator.combine(pair(1), pair(3)));
    } else if size_of::<O::State>() <= 16 && values.len() >= 32 {
        let (len, mut quarters) = (values.len() / 4, [state; 4]);
        for at in 0..len {
            for (quarter, state) in quarters.iter_mut().enumerate() {
                *state =
                    operator.push(*state, values[quarter * len + at], first + (quarter * len + at) as u64);
            }
        }
        let [a, b, c, d] = quarters;
        (state, done) = (operator.combine(operator.combine(a, b), operator.combine(c, d)), 4 * len);
    }
    for (index, &value) in (first + done as u64..).zip(&values[done..]) {
        state = operator.push(state, value, index);
    }
    state
}

/// Asks for the memory a page after `place`, as the processor's own prefetching stops at a page's end.
#[inline(always)]
fn prefetch_after<T>(place: &T) {
    let ahead = std::ptr::from_ref(place).cast::<i8>().wrapping_add(4096);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this instruction, which faults on no address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(ahead);
    }
    let _ = ahead;
}

/// Whether a range of parts is one task, where the parts before part `i` cost `cost(i)`.
pub fn is_one_task(parts: Range<usize>, cost: impl Fn(usize) -> usize) -> bool {
    cost(parts.end) - cost(parts.start) <= TASK
}
