//! A team's fill of one span.

use bytemuck::Pod;

use super::Team;
use crate::bytes::{VECTOR, Vector};
use crate::slice::Span;
use crate::slice::space::Writable;

/// The most vectors after which a value's pattern may repeat, to be kept in registers.
const LONGEST_PERIOD: usize = 7;

#[inline(always)]
pub(super) fn fill<T: Pod>(team: Team, destination: Span<T, impl Writable>, value: T) {
    if size_of::<T>() == 0 {
        return;
    }
    // `run` elements make `period` whole vectors, and elements start at multiples of `grain` or never at a vector.
    let grain: usize = 1 << (size_of::<T>() | VECTOR).trailing_zeros();
    let (run, period) = (VECTOR / grain, size_of::<T>() / grain);
    let (mut head, mut runs) = (0, 0);
    if period <= LONGEST_PERIOD && destination.address().is_multiple_of(grain) {
        // Solves `address + head * size = 0` modulo 16, where the inverse of an odd number is its cube.
        head = (destination.address().wrapping_neg() % VECTOR / grain * period.pow(3)) % run;
        runs = destination.len().saturating_sub(head) / run;
        team.share(runs, |index| {
            let start = (head + index * run) * size_of::<T>();
            for step in 0..period {
                // SAFETY: the run lies in the span, and starts at an aligned address.
                unsafe { destination.as_bytes().write_packed(start + step * VECTOR, pattern(value, step)) };
            }
        });
    }
    team.share(destination.len() - runs * run, |index| {
        // SAFETY: the element lies before or after the runs, in the span.
        unsafe { destination.write_unchecked(if index < head { index } else { index + runs * run }, value) };
    });
}

/// The vector at `index` in an endless repetition of `value`.
#[inline(always)]
fn pattern<T: Pod>(value: T, index: usize) -> Vector {
    let byte = |at: usize| bytemuck::bytes_of(&value)[(index * VECTOR + at) % size_of::<T>()];
    let word = |at: usize| u32::from_le_bytes([byte(at), byte(at + 1), byte(at + 2), byte(at + 3)]);
    [word(0), word(4), word(8), word(12)]
}
