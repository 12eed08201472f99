//! A team's copy of one span.

use bytemuck::Pod;

use super::Team;
use crate::arch;
use crate::bytes::{self, VECTOR, Vector};
use crate::slice::Span;
use crate::slice::space::{Space, Writable};

/// Accesses that each thread has in flight.
const IN_FLIGHT: usize = 4;

#[inline(always)]
#[track_caller]
pub(super) fn copy<T: Pod, S: Space, D: Writable>(team: Team, source: Span<T, S>, destination: Span<T, D>) {
    if source.len() != destination.len() {
        arch::out_of_bounds(0, source.len().max(destination.len()), source.len().min(destination.len()));
    }
    let (source, destination) = (source.as_bytes(), destination.as_bytes());

    // The ends are long enough that the aligned vectors around a misaligned source stay inside it.
    let shift = source.address().wrapping_sub(destination.address()) % VECTOR;
    let to_vector = destination.address().wrapping_neg() % VECTOR;
    let head = if to_vector < shift { to_vector + VECTOR } else { to_vector };
    let vectors = source.len().saturating_sub(head + shift.wrapping_neg() % VECTOR) / VECTOR;
    let at = |index: usize| head + index * VECTOR;

    // SAFETY: these vectors are aligned in the destination, and they and the aligned vectors that
    // hold their source lie in the spans. The rest starts and ends at multiples of `T`'s alignment.
    unsafe {
        if shift == 0 {
            pipeline::<Vector, IN_FLIGHT>(
                team,
                vectors,
                |index| source.read_packed(at(index)),
                |index, vector| destination.write_packed(at(index), vector),
            );
        } else {
            pipeline::<[Vector; 2], { IN_FLIGHT / 2 }>(
                team,
                vectors,
                |index| source.read_packed(at(index) - shift),
                |index, [low, high]| {
                    destination.write_packed(at(index), bytes::realign(low, high, shift as u32))
                },
            );
        }
        match align_of::<T>() {
            1 => ends::<u8>(team, source, destination, head, vectors * VECTOR),
            2 => ends::<u16>(team, source, destination, head, vectors * VECTOR),
            4 => ends::<u32>(team, source, destination, head, vectors * VECTOR),
            _ => ends::<u64>(team, source, destination, head, vectors * VECTOR),
        }
    }
}

/// Copies all but the `body` bytes from `head` on.
///
/// # Safety
/// The spans are equally long. The size of `U` divides their addresses and length, `head` and `body`.
#[inline(always)]
unsafe fn ends<U: Pod>(
    team: Team,
    source: Span<u8, impl Space>,
    destination: Span<u8, impl Writable>,
    head: usize,
    body: usize,
) {
    let at = |index: usize| index * size_of::<U>() + if index * size_of::<U>() < head { 0 } else { body };
    // SAFETY: each piece lies before or after the body, and the caller vouches for its alignment.
    unsafe {
        pipeline::<U, IN_FLIGHT>(
            team,
            (source.len() - body) / size_of::<U>(),
            |index| source.read_packed(at(index)),
            |index, piece| destination.write_packed(at(index), piece),
        );
    }
}

/// Loads and stores the thread's share of `0..count`, with `N` loads ahead of their stores.
#[inline(always)]
fn pipeline<U: Pod, const N: usize>(
    team: Team,
    count: usize,
    load: impl Fn(usize) -> U,
    store: impl Fn(usize, U),
) {
    let mut first = team.rank;
    while first < count {
        let index = |step: usize| first + step * team.size;
        let mut pieces = [U::zeroed(); N];
        for (step, piece) in pieces.iter_mut().enumerate() {
            if index(step) < count {
                *piece = load(index(step));
            }
        }
        for (step, &piece) in pieces.iter().enumerate() {
            if index(step) < count {
                store(index(step), piece);
            }
        }
        first = index(N);
    }
}
