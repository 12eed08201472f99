//! A thread's run of consecutive nodes, to and from memory.

use super::tuning::{RUN, THREADS, TILE};
use crate::bytes::VECTOR;
use crate::space::Space;
use crate::{Pod, Shared, Slice, SliceMut, Span, thread};

/// Something for each node of a run.
pub type Run<T> = [T; RUN];

/// The thread's index in its block.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn rank() -> u32 {
    thread::thread_idx_x() % THREADS
}

/// The first node of this block's tile.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn tile_start() -> u32 {
    thread::block_idx_x() * TILE as u32
}

/// The first node of this thread's run in the tile at `start`.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn run_start(start: u32) -> u32 {
    start + rank() * RUN as u32
}

#[cfg_attr(target_os = "cuda", inline(always))]
fn fills_vectors<T: Pod, S: Space>(span: Span<T, S>, first: usize) -> bool {
    first + RUN <= span.len() && (span.address() + first * size_of::<T>()).is_multiple_of(VECTOR)
}

/// The run from `first` on, with `padding` past the end.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn read<T: Pod>(span: Slice<T>, first: u32, padding: T) -> Run<T> {
    let first = first as usize;
    if fills_vectors(span, first) {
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

/// Writes as much of `run` from `first` on as there is room for.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn write<T: Pod>(span: SliceMut<T>, first: u32, run: Run<T>) {
    let first = first as usize;
    if fills_vectors(span, first) {
        // SAFETY: the run is in bounds and aligned.
        return unsafe { span.write_packed(first, run) };
    }
    for item in 0..RUN {
        if first + item < span.len() {
            span.write(first + item, run[item]);
        }
    }
}

/// Puts every thread's run into a tile in shared memory, item by item so that no two lanes share a bank.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn share<T: Pod>(tile: Shared<T>, run: Run<T>) {
    for item in 0..RUN {
        tile.write(item * THREADS as usize + rank() as usize, run[item]);
    }
}

/// What was shared for the node at `place` in the tile.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn shared<T: Pod>(tile: Shared<T>, place: u32) -> T {
    tile.read((place % RUN as u32 * THREADS + place / RUN as u32 % THREADS) as usize)
}
