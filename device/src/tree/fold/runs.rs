//! A thread's run of consecutive nodes, to and from global memory.

use core::hint::select_unpredictable;

use crate::bytes::{VECTOR, Vector};
use crate::operator::Operator;
use crate::space::Space;
use crate::tree::spine::RUN;
use crate::{Pod, Slice, SliceMut, Span, arch, thread, warp};

/// Something for each node of a run.
pub type Run<T> = [T; RUN];

/// Whether the run from `first` on is whole, and aligned for the widest accesses that its size allows.
#[cfg_attr(target_os = "cuda", inline(always))]
fn is_packed<T: Pod, S: Space>(span: Span<T, S>, first: usize) -> bool {
    let width = const { 1 << (size_of::<Run<T>>() | VECTOR).trailing_zeros() };
    first + RUN <= span.len() && (span.address() + first * size_of::<T>()).is_multiple_of(width)
}

/// The run from `first` on, with `padding` past the end.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn read<T: Pod, S: Space>(span: Span<T, S>, first: u32, padding: T) -> Run<T> {
    let first = first as usize;
    if is_packed(span, first) {
        // SAFETY: the run is in bounds and aligned.
        return unsafe { span.read_packed(first) };
    }
    let mut run = [padding; RUN];
    for item in 0..RUN {
        if let Some(value) = span.get(first + item) {
            run[item] = value;
        }
    }
    run
}

/// Starts to bring the run from `first` on into the cache.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn prefetch<T: Pod>(span: Slice<T>, first: u32) {
    if (first as usize) < span.len() {
        // SAFETY: the node is in the span.
        unsafe { arch::prefetch(span.address() + first as usize * size_of::<T>()) };
    }
}

/// Writes as much of `run` from `first` on as there is room for.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn write<T: Pod>(span: SliceMut<T>, first: u32, run: Run<T>) {
    let first = first as usize;
    if is_packed(span, first) {
        // SAFETY: the run is in bounds and aligned.
        return unsafe { span.write_packed(first, run) };
    }
    for item in 0..RUN {
        if first + item < span.len() {
            span.write(first + item, run[item]);
        }
    }
}

/// The state of each node of the run from `first` on. A user's operator never sees the padding past the end.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn lift<T: Pod, O: Operator<T>>(operator: O, values: Slice<T>, first: u32) -> Run<O::State> {
    let (run, mut states) = (read(values, first, T::zeroed()), [operator.identity(); RUN]);
    for item in 0..RUN {
        let node = first + item as u32;
        if O::__TAKES_PADDING || node < values.len() as u32 {
            states[item] = operator.lift(run[item], node.into());
        }
    }
    states
}

/// The result of each node of the run from `first` on, in a forest of `nodes` nodes.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn finish<T, O: Operator<T>>(
    operator: O,
    nodes: usize,
    first: u32,
    states: Run<O::State>,
) -> Run<O::Output> {
    let mut results = [bytemuck::Zeroable::zeroed(); RUN];
    for item in 0..RUN {
        if O::__TAKES_PADDING || first + (item as u32) < nodes as u32 {
            results[item] = operator.finish(states[item], 0);
        }
    }
    results
}

/// [`write()`] for a whole warp with consecutive runs.
///
/// A run of words is one sector of the cache, of which one store of a lane fills only half. So neighbouring lanes swap
/// halves, and write each run together.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn write_together<T: Pod>(span: SliceMut<T>, first: u32, run: Run<T>) {
    let is_whole = (first | (warp::SIZE * RUN as u32 - 1)) < span.len() as u32;
    if const { size_of::<Run<T>>() != 2 * VECTOR } || !is_whole || !span.address().is_multiple_of(VECTOR) {
        return write(span, first, run);
    }
    // SAFETY: the sizes are equal, and any bytes are valid.
    let [low, high]: [Vector; 2] = unsafe { core::mem::transmute_copy(&run) };
    let is_odd = thread::thread_idx_x() % 2 == 1;
    let (mut of_even, mut of_odd) = (low, high);
    for word in 0..RUN / 2 {
        let other = warp::shuffle_xor(select_unpredictable(is_odd, low[word], high[word]), 1);
        of_even[word] = select_unpredictable(is_odd, other, low[word]);
        of_odd[word] = select_unpredictable(is_odd, high[word], other);
    }
    let at = (first & !(2 * RUN as u32 - 1)) as usize + usize::from(is_odd) * RUN / 2;
    // SAFETY: these are aligned halves of the pair's runs, which are in bounds.
    unsafe {
        span.write_packed(at, of_even);
        span.write_packed(at + RUN, of_odd);
    }
}
