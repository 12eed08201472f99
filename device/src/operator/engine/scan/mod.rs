//! Segmented inclusive scan, in a single pass that reads each value once and writes each result once.
//!
//! An earlier launch has set a bit for each value that starts a row, unless the rows are even. A block scans one tile:
//!
//! 1. It takes the next tile number from an atomic counter, so that every earlier tile is already running.
//! 2. Each warp loads its part with coalesced loads, and deals it out through shared memory, so that each thread has
//!    consecutive values. The thread folds those, starting anew at each set bit, and the warp scans the threads' totals.
//! 3. The block publishes the tile's aggregate, and learns that of all earlier tiles by decoupled look-back.
//!    See `look_back.rs`.
//! 4. Each thread goes over its values again, now with the state of all that precedes them. The results go back
//!    through shared memory.

mod look_back;
mod part;

use bytemuck::Pod;
use part::{MOST_VALUES, Part, is_staged};

use super::aggregate::{Aggregate, Aggregates, NO_START, scan_lanes};
use super::common::{Settings, cast, lane, operator_from, warp_index};
use super::stage::{LINE, Stage};
use super::tuning::{SCAN_BLOCKS, SCAN_PREFETCH, THREADS, WARPS};
use crate::bytes::Vector;
use crate::operator::Operator;
use crate::unroll::{rolled, unrolled};
use crate::{Slice, SliceMut, arch, shared_array, thread, warp};
use look_back::Board;
pub use look_back::board_words;

/// The parameters of [`run`].
pub type Params = (Settings, Slice<u8>, Slice<u32>, u64, SliceMut<u64>, SliceMut<u8>);

/// The values that a thread takes, which fit in a line. Wide states get few, as the code that takes them is unrolled.
const fn thread_len<T, O: Operator<T>>() -> usize {
    let fit = if is_staged::<O::Output>() { LINE / size_of::<T>() } else { 2 };
    let most = match size_of::<O::State>() {
        ..=8 => MOST_VALUES,
        9..=16 => 8,
        _ => 4,
    };
    if fit < most { fit } else { most }
}

/// The values that a block scans.
pub const fn tile_len<T, O: Operator<T>>() -> usize {
    THREADS as usize * thread_len::<T, O>()
}

/// Writes the result of each value's row up to and including it. `starts` has a bit for each value,
/// or is empty if the rows are `even` values long. If that is 0 too, all values are one row.
///
/// # Safety
/// - `values` and `out` are aligned for their types, and have the same number of elements.
/// - There is a block for each tile. `board` is zeros: one word, and then [`board_words`].
#[cfg_attr(not(target_os = "cuda"), inline(never))]
pub unsafe fn run<T: Pod, O: Operator<T>>((settings, values, starts, even, board, out): Params) {
    match size_of::<O::State>() {
        ..=8 => thread::launch_bounds::<THREADS, SCAN_BLOCKS>(),
        9..=16 => thread::launch_bounds::<THREADS, 3>(),
        17..=48 => thread::launch_bounds::<THREADS, 2>(),
        _ => thread::launch_bounds::<THREADS, 1>(),
    }
    let (operator, len) = (operator_from::<T, O>(settings), const { thread_len::<T, O>() });
    // SAFETY: passed on to the caller.
    let (values, out) = unsafe { (cast::<u8, T, _>(values), cast::<u8, O::Output, _>(out)) };
    let ticket = shared_array![u32; 1];
    if thread::thread_idx_x() == 0 {
        ticket.write(0, board.atomic_add(0, 1) as u32);
    }
    thread::sync_threads();
    let base = (ticket.read(0) as usize * WARPS + warp_index()) * 32 * len;
    let stage = Stage::of_warp(shared_array![u8; THREADS as usize * LINE], 32 * LINE);
    let part = Part { stage, base, each: len, len: values.len().saturating_sub(base).min(32 * len) as u32 };
    let first = base + lane() as usize * len;
    let word = starts.get(first / 32).unwrap_or(0);

    // A tile waits for the loads of all earlier ones. Finding those in the cache keeps that short.
    let (line, bytes) = (lane() as usize * LINE, values.as_bytes());
    let ahead = base * size_of::<T>() + line + SCAN_PREFETCH * arch::multiprocessors();
    if line < 32 * len * size_of::<T>() && ahead < bytes.len() {
        // SAFETY: the byte is one of the values'.
        unsafe { arch::prefetch(bytes.address() + ahead) };
    }
    // SAFETY: the part lies in the values, of which a tile has at least one.
    unsafe { part.load(values) };
    // The last tile is padded. A user's operator might overflow on that, or follow an index past the end.
    let real = if O::__TAKES_PADDING { len as u32 } else { part.own_len() };
    let bits = if even == 0 { word >> (first % 32) } else { even_starts(first as u64, even) }
        & u32::MAX.unbounded_shr(32 - real);

    let (items, mut own) = (part.own::<T>(), operator.identity());
    let push = |state: O::State, value: T, at: usize, bits: u32| {
        if at as u32 >= real {
            return state;
        }
        operator.push(
            if bits >> at & 1 == 1 { operator.identity() } else { state },
            value,
            (first + at) as u64,
        )
    };
    each_of(len, |at| own = push(own, items[at], at, bits));

    let restarts = warp::ballot(bits != 0);
    let last_start = if bits == 0 { NO_START } else { (first + (bits | 1).ilog2() as usize) as u64 };
    let start_among = |lanes: u32| {
        let start = warp::shuffle(last_start, (lanes | 1).ilog2());
        if lanes == 0 { NO_START } else { start }
    };
    let through = scan_lanes(operator, own, restarts, true);
    let in_warp = Aggregate { start: start_among(restarts), state: warp::shuffle(through, 31) };
    let below =
        Aggregate { start: start_among(restarts % (1 << lane())), state: warp::shuffle_up(through, 1) };
    let mut before =
        aggregates_before(operator, in_warp, Board(board.part(1, board.len() - 1)), ticket.read(0));
    if lane() > 0 {
        before = before.then(operator, below);
    }

    // Reading the values again, and hiding that the bits are the same, leaves no registers taken in between.
    let (items, bits) = (part.own::<T>(), arch::opaque(bits as usize) as u32);
    warp::sync_warp();
    // Putting the prefix in front of each result gives a float sum one rounding at the prefix's size, not one for
    // each value. A state that is wider than the values is accurate without that.
    let is_apart = const { size_of::<O::State>() <= size_of::<T>() };
    let mut state = if is_apart { operator.identity() } else { before.state };
    let mut origin = if before.start == NO_START { 0 } else { before.start };
    let (open, mut vector) = ((bits & bits.wrapping_neg()).wrapping_sub(1), Vector::default());
    each_of(len, |at| {
        state = push(state, items[at], at, bits);
        let whole =
            if is_apart && open >> at & 1 == 1 { operator.combine(before.state, state) } else { state };
        origin = if bits >> at & 1 == 1 { (first + at) as u64 } else { origin };
        // SAFETY: there is a result for each value.
        unsafe { part.put(out, at, operator.finish(whole, origin), &mut vector) };
    });
}

/// A bit for each of the 32 values from `first` on that starts a row of `len` values.
fn even_starts(first: u64, len: u64) -> u32 {
    let (mut bits, mut period) = (1u32, len.min(32) as u32);
    while period < 32 {
        (bits, period) = (bits | bits << period, 2 * arch::keep_rolled(period));
    }
    bits.checked_shl((first.next_multiple_of(len) - first).min(32) as u32).unwrap_or(0)
}

/// Calls `step` with each of `0..count`, which is a power of two up to [`MOST_VALUES`]. The GPU gets no loop.
#[cfg_attr(target_os = "cuda", inline(always))]
fn each_of(count: usize, mut step: impl FnMut(usize)) {
    let half = count.div_ceil(2);
    unrolled(count / half, |outer| unrolled(half, |inner| step(outer * half + inner)));
}

/// From each warp's `own` aggregate, the aggregate of all values before that warp's.
fn aggregates_before<T, O: Operator<T>>(
    operator: O,
    own: Aggregate<O::State>,
    board: Board,
    tile: u32,
) -> Aggregate<O::State> {
    let warps = Aggregates(shared_array![u64; WARPS], shared_array![O::State; WARPS]);
    if lane() == 0 {
        warps.write(warp_index(), own);
    }
    thread::sync_threads();
    // The first warp, which nothing in the block precedes, adds up the whole tile instead.
    let (is_first, mut aggregate) = (warp_index() == 0, Aggregate::empty(operator));
    let count = if is_first { WARPS } else { warp_index() };
    rolled(0, count as u32, |other| aggregate = aggregate.then(operator, warps.read(other as usize)));
    let tiles = board.exchange(operator, tile, aggregate);
    if is_first { tiles } else { tiles.then(operator, aggregate) }
}
