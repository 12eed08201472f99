//! Reading 16 bytes at a time from any address.

use core::hint::select_unpredictable;

use crate::arch;
use crate::slice::Span;
use crate::slice::space::Space;

/// Sixteen bytes: the widest load or store.
pub type Vector = [u32; 4];

/// The size of a [`Vector`].
pub const VECTOR: usize = size_of::<Vector>();

/// The 16 bytes that start `shift` (below 16) bytes into `low` and run on into `high`.
#[inline(always)]
pub fn realign(low: Vector, high: Vector, shift: u32) -> Vector {
    // Selects, because indexing by `shift` would move the words from registers to local memory.
    let ([a, b, c, d], [e, f, g, h]) = (low, high);
    let by_8 = |stay: u32, next| select_unpredictable(shift & 8 == 0, stay, next);
    let by_4 = |stay: u32, next| select_unpredictable(shift & 4 == 0, stay, next);
    let (a, b, c, d, e, f) = (by_8(a, c), by_8(b, d), by_8(c, e), by_8(d, f), by_8(e, g), by_8(f, h));
    let (a, b, c, d, e) = (by_4(a, b), by_4(b, c), by_4(c, d), by_4(d, e), by_4(e, f));
    let join = |low, high| arch::funnel_shift_right(low, high, 8 * shift);
    [join(a, b), join(b, c), join(c, d), join(d, e)]
}

/// The 16 bytes from `offset` on, from the one or two aligned vectors that hold them.
///
/// # Safety
/// Those aligned vectors lie wholly in `bytes`.
#[inline(always)]
pub unsafe fn read_unaligned<S: Space>(bytes: Span<u8, S>, offset: usize) -> Vector {
    let shift = (bytes.address() + offset) % VECTOR;
    // SAFETY: the vectors are aligned, and the caller vouches for their bounds.
    unsafe {
        let low = bytes.read_packed(offset - shift);
        if shift == 0 { low } else { realign(low, bytes.read_packed(offset - shift + VECTOR), shift as u32) }
    }
}

/// The 16 bytes from `offset` on, with zeros for those past the end. Reads nothing outside `bytes`.
#[inline(always)]
pub fn read_padded<S: Space>(bytes: Span<u8, S>, offset: usize) -> Vector {
    let shift = (bytes.address() + offset) % VECTOR;
    if offset >= shift && offset - shift + (shift + VECTOR).next_multiple_of(VECTOR) <= bytes.len() {
        // SAFETY: that is the condition.
        return unsafe { read_unaligned(bytes, offset) };
    }
    let mut vector = 0u128;
    let mut end = bytes.len().min(offset + VECTOR);
    while end > offset {
        end -= 1;
        vector = vector << 8 | u128::from(bytes.read(end));
    }
    [vector as u32, (vector >> 32) as u32, (vector >> 64) as u32, (vector >> 96) as u32]
}
