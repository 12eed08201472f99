//! Work on all cores, through rayon.
//!
//! rayon's iterators are compiled anew for every closure, which is much code where that closure is generic.
//! These functions take `dyn` closures instead. The indirect call happens once for each task, not for each element.

use std::ops::Range;
use std::sync::atomic::AtomicU32;

/// Bytes in one task: enough to repay handing it to another thread.
pub const GRAIN: usize = 256 << 10;

/// Runs both closures, on two threads if another is idle.
pub fn join(left: &mut (dyn FnMut() + Send), right: &mut (dyn FnMut() + Send)) {
    rayon::join(left, right);
}

/// Halves `parts` until `is_small` holds, and runs `work` on each range with its own stretch of `out`.
///
/// Part `i` starts at `place(i)` in the whole output. The ranges do not depend on the number of threads.
pub fn divide<E: Send>(
    parts: Range<usize>,
    out: &mut [E],
    place: &(dyn Fn(usize) -> usize + Sync),
    is_small: &(dyn Fn(Range<usize>) -> bool + Sync),
    work: &(dyn Fn(Range<usize>, &mut [E]) + Sync),
) {
    if parts.len() <= 1 || is_small(parts.clone()) {
        return work(parts, out);
    }
    let middle = parts.start.midpoint(parts.end);
    let (left, right) = out.split_at_mut(place(middle) - place(parts.start));
    join(&mut || divide(parts.start..middle, left, place, is_small, work), &mut || {
        divide(middle..parts.end, right, place, is_small, work)
    });
}

/// Runs `work` on each `len` elements of `out`, with the index of that chunk.
pub fn for_chunks<E: Send>(out: &mut [E], len: usize, work: &(dyn Fn(usize, &mut [E]) + Sync)) {
    let total = out.len();
    if total > 0 {
        let place = |chunk: usize| total.min(chunk.saturating_mul(len));
        divide(0..total.div_ceil(len), out, &place, &|_| false, &|chunks, out| work(chunks.start, out));
    }
}

/// Runs `work` on each `len` indices of `0..total`.
pub fn for_ranges(total: usize, len: usize, work: &(dyn Fn(Range<usize>) + Sync)) {
    for_chunks(&mut vec![(); total], len, &|chunk, part| work(chunk * len..chunk * len + part.len()));
}

/// Lets several threads write to scattered places of `words`.
pub fn atomics(words: &mut [u32]) -> &[AtomicU32] {
    const { assert!(align_of::<AtomicU32>() == align_of::<u32>()) };
    // SAFETY: the types have the same size, alignment and values, and the borrow keeps all other access away.
    unsafe { std::slice::from_raw_parts(words.as_mut_ptr().cast(), words.len()) }
}
