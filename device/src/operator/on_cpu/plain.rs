//! The loops that serve any operator, value by value.

use super::Piece;
use crate::operator::Operator;

/// Runs `work` compiled for AVX2 if the processor has that. Mark the closure `#[inline(always)]`.
#[inline(always)]
pub fn with_simd(work: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    if std::is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn avx2(work: impl FnOnce()) {
            work();
        }
        // SAFETY: the processor has AVX2.
        return unsafe { avx2(work) };
    }
    work();
}

/// Asks for the memory `bytes` after the start of `values`, wherever that is.
#[inline(always)]
pub fn prefetch<T>(values: &[T], bytes: usize) {
    let ahead = values.as_ptr().cast::<i8>().wrapping_add(bytes);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this instruction, which faults on no address.
    unsafe {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(ahead);
    }
    let _ = ahead;
}

/// How far ahead a row's loop asks for memory: a page, as the processor's own prefetching stops at a page's end.
pub const PAGE: usize = 4096;

/// The state of `values`, the first of which has the index `first`.
#[inline(never)]
pub fn row<T: Copy, O: Operator<T>>(operator: O, values: &[T], first: u64) -> O::State {
    // A sum in `f32` must not run on for long.
    if const { O::COMMUTATIVE && size_of::<O::State>() == 4 } && values.len() > 128 {
        let (left, right) = values.split_at(values.len() / 2);
        return operator.combine(row(operator, left, first), row(operator, right, first + left.len() as u64));
    }
    push_all(operator, operator.identity(), values, first)
}

/// [`row`] in several chains that do not wait for each other.
#[inline(always)]
pub fn in_chains<T: Copy, O: Operator<T>>(operator: O, values: &[T], first: u64) -> O::State {
    let (mut state, mut done) = (operator.identity(), 0);
    if O::COMMUTATIVE && values.len() >= 8 {
        let (vectors, mut lanes) = (values.as_chunks::<8>().0, [state; 8]);
        for vector in vectors {
            prefetch(vector, PAGE);
            for (at, (lane, &value)) in lanes.iter_mut().zip(vector).enumerate() {
                *lane = operator.push(*lane, value, first + (done + at) as u64);
            }
            done += 8;
        }
        // Without this, the compiler shapes the loop after the sum below, and halves its vectors.
        let lanes = core::hint::black_box(lanes);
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
    push_all(operator, state, &values[done..], first + done as u64)
}

#[inline(always)]
fn push_all<T: Copy, O: Operator<T>>(operator: O, mut state: O::State, values: &[T], first: u64) -> O::State {
    for (index, &value) in (first..).zip(values) {
        state = operator.push(state, value, index);
    }
    state
}

/// Sets `states` to those of the pieces' columns from `column` on.
#[inline(never)]
pub fn columns<T: Copy, O: Operator<T>>(
    operator: O,
    values: &[T],
    pieces: &[Piece],
    column: usize,
    states: &mut [O::State],
) {
    push_pieces(operator, values, pieces, column, states);
}

/// [`columns`], for inlining.
#[inline(always)]
pub fn push_pieces<T: Copy, O: Operator<T>>(
    operator: O,
    values: &[T],
    pieces: &[Piece],
    column: usize,
    states: &mut [O::State],
) {
    states.fill(operator.identity());
    for piece in pieces {
        let rest = &values[piece.start + column.min(piece.len)..piece.start + piece.len];
        for (state, &value) in states.iter_mut().zip(rest) {
            *state = operator.push(*state, value, piece.row);
        }
    }
}
