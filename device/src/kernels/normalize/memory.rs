//! The shared memory of a block that holds a tile. It is one array, because each array's address takes a register.

use super::tuning::{THREAD_BYTES, THREADS};
use crate::bytes::VECTOR;
use crate::function::engine::typed;
use crate::operator::Number;
use crate::{Shared, shared_array};

/// A thread's slots are followed by a gap of one vector, so that the threads' vectors lie in different banks.
const SLOT_BYTES: usize = THREADS as usize * (THREAD_BYTES + VECTOR);
const COLUMN_BYTES: usize = THREADS as usize * size_of::<u32>();

/// A word for each thread.
#[derive(Clone, Copy)]
pub enum Column {
    /// A bit for each of its values that starts a row.
    Starts,
    /// The place at which the last of those rows ends.
    LastEnd,
    /// A bit for each of its heads.
    Heads,
    /// The slot of the last head before its values.
    EarlierHead,
}

#[cfg_attr(target_os = "cuda", inline(always))]
fn part<T: Number>(start: usize, bytes: usize) -> Shared<T> {
    // SAFETY: every part starts at a multiple of a vector.
    unsafe { typed(shared_array![u8; SLOT_BYTES + 4 * COLUMN_BYTES + VECTOR].part(start, bytes)) }
}

/// A slot for each value, with the gaps.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn slots<T: Number>() -> Shared<T> {
    part(0, SLOT_BYTES)
}

#[cfg_attr(target_os = "cuda", inline(always))]
pub fn column(column: Column) -> Shared<u32> {
    part(SLOT_BYTES + column as usize * COLUMN_BYTES, COLUMN_BYTES)
}

/// The tiles in which the first and the last row start, the tile's length, and a word for the kernel's own use.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn edges() -> Shared<u32> {
    part(SLOT_BYTES + 4 * COLUMN_BYTES, VECTOR)
}
