//! Segmented inclusive scan, in a single pass that reads each value once and writes each result once.
//!
//! An earlier launch has set a bit for each value that starts a row. A block scans one tile of values:
//!
//! 1. It takes the next tile number from an atomic counter, so that every earlier tile is already running.
//! 2. Each warp scans its part of the tile in registers, starting anew at each set bit.
//! 3. The block publishes the tile's aggregate, and learns that of all earlier tiles by decoupled look-back.
//!    See `look_back.rs`.
//! 4. Values whose row began before their warp's part get that earlier state put in front. Then all results are
//!    written.

use core::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};

use super::common::{Settings, cast, is_small, lane, operator_from, rolled, unrolled, warp_index};
pub use super::look_back::board_words;
use super::look_back::{Aggregate, Aggregates, Board, NO_START, scan_lanes};
use super::tuning::{SCAN_BLOCKS, SCAN_PREFETCH, SCAN_STEPS, SCAN_STEPS_LARGE, THREADS, WARPS};
use crate::bytes::{VECTOR, Vector};
use crate::operator::Operator;
use crate::{Slice, SliceMut, arch, shared_array, thread, warp};

/// The parameters of [`run`].
pub type Params = (Settings, Slice<u8>, Slice<u32>, SliceMut<u64>, SliceMut<u8>);

/// The values that a thread takes in one step: at most one vector, with at most two of results.
const fn width<T, O: Operator<T>>() -> usize {
    match (size_of::<T>(), size_of::<O::Output>()) {
        (..=4, ..=8) if is_small::<T, O>() => 4,
        (..=8, ..=8) => 2,
        _ => 1,
    }
}

const fn steps<T, O: Operator<T>>() -> usize {
    if is_small::<T, O>() { SCAN_STEPS } else { SCAN_STEPS_LARGE }
}

/// The values that a block scans.
pub const fn tile_len<T, O: Operator<T>>() -> usize {
    THREADS as usize * steps::<T, O>() * width::<T, O>()
}

/// Writes the result of each value's row up to and including it. `starts` has a bit for each value,
/// or is empty if all values are one row.
///
/// # Safety
/// - `values` and `out` are aligned for their types, and have the same number of elements.
/// - There is a block for each tile. `board` is zeros: one word, and then [`board_words`].
pub unsafe fn run<T: Pod, O: Operator<T>>(params: Params) {
    match (size_of::<T>(), size_of::<O::State>()) {
        (4, 4) => thread::launch_bounds::<THREADS, SCAN_BLOCKS>(),
        (_, ..=16) => thread::launch_bounds::<THREADS, 2>(),
        _ => thread::launch_bounds::<THREADS, 1>(),
    }
    // SAFETY: passed on to the caller.
    unsafe {
        match const { width::<T, O>() } {
            4 => scan_tile::<T, O, 4>(params),
            2 => scan_tile::<T, O, 2>(params),
            _ => scan_tile::<T, O, 1>(params),
        }
    }
}

/// # Safety
/// As for [`run`].
unsafe fn scan_tile<T: Pod, O: Operator<T>, const WIDTH: usize>(
    (settings, values, starts, board, out): Params,
) {
    let (operator, steps) = (operator_from::<T, O>(settings), const { steps::<T, O>() });
    // SAFETY: passed on to the caller.
    let (values, out) = unsafe { (cast::<u8, T, _>(values), cast::<u8, O::Output, _>(out)) };
    let ticket = shared_array![u32; 1];
    if thread::thread_idx_x() == 0 {
        ticket.write(0, board.atomic_add(0, 1) as u32);
    }
    thread::sync_threads();
    let warp_len = steps * 32 * WIDTH;
    let base = (ticket.read(0) as usize * WARPS + warp_index()) * warp_len;
    let place = |step: usize| (step as u32 * 32 + lane()) * WIDTH as u32;
    let index = |step: usize| base + place(0) as usize + step * 32 * WIDTH;
    let left = values.len().saturating_sub(base).min(warp_len) as u32;
    let is_whole = left as usize == warp_len;

    let starts = Starts::read(starts, base, warp_len);
    let mut items = [[T::zeroed(); WIDTH]; SCAN_STEPS];
    if is_whole && values.address().is_multiple_of(size_of::<[T; WIDTH]>()) {
        // SAFETY: the warp's values are in bounds and aligned.
        unrolled(steps, |step| items[step] = unsafe { values.read_packed(index(step)) });
    } else {
        // The last value stands in for those past the end.
        let (first, last) = (base.min(values.len() - 1), left.max(1) - 1);
        // SAFETY: a tile has a value, and `left` of them follow `base`.
        let read = |place: u32| unsafe { values.read_unchecked(first + place.min(last) as usize) };
        unrolled(steps, |step| unrolled(WIDTH, |at| items[step][at] = read(place(step) + at as u32)));
    }
    // A tile waits for the loads of all earlier ones. Finding those in the cache keeps that short.
    let (line, bytes) = (lane() as usize * 128, values.as_bytes());
    let ahead = base * size_of::<T>() + line + SCAN_PREFETCH * arch::multiprocessors();
    if line < warp_len * size_of::<T>() && ahead < bytes.len() {
        // SAFETY: the byte is one of the values'.
        unsafe { arch::prefetch(bytes.address() + ahead) };
    }
    // Each value is added twice below. Lifting it once beforehand saves work, but needs more registers unless its
    // state is no larger than the value.
    let lifts_first = const { is_small::<T, O>() && size_of::<O::State>() <= size_of::<T>() };
    let mut lifted = [[O::State::zeroed(); WIDTH]; SCAN_STEPS];
    if lifts_first {
        operator.__unswitch(|operator| {
            let lift = |step: usize, at: usize| operator.lift(items[step][at], (index(step) + at) as u64);
            unrolled(steps, |step| unrolled(WIDTH, |at| lifted[step][at] = lift(step, at)));
        });
    }
    let push = |state: O::State, bits: u32, step: usize, at: usize| {
        let state = if bits >> at & 1 == 1 { operator.identity() } else { state };
        if lifts_first {
            operator.combine(state, lifted[step][at])
        } else {
            operator.push(state, items[step][at], (index(step) + at) as u64)
        }
    };

    // What precedes each of the thread's steps within the warp.
    let (mut before, mut in_warp) = ([operator.identity(); SCAN_STEPS], operator.identity());
    unrolled(steps, |step| {
        let (bits, mut own) = (starts.from(place(step)), operator.identity());
        unrolled(WIDTH, |at| own = push(own, bits, step, at));
        let restarts = warp::ballot(bits & ((1 << WIDTH) - 1) != 0);
        let mut through = scan_lanes(operator, own, restarts, true);
        if restarts << (31 - lane()) == 0 {
            through = operator.combine(in_warp, through);
        }
        let below = warp::shuffle_up(through, 1);
        before[step] = if lane() == 0 { in_warp } else { below };
        in_warp = warp::shuffle(through, 31);
    });

    let start_before = |place: u32| starts.last_before(place).map(|place| base as u64 + u64::from(place));
    let own = Aggregate { start: start_before(warp_len as u32).unwrap_or(NO_START), state: in_warp };
    let prefix = aggregates_before(operator, own, Board(board.part(1, board.len() - 1)), ticket.read(0));

    let is_packed = is_whole && out.address().is_multiple_of(size_of::<[O::Output; WIDTH]>());
    unrolled(steps, |step| {
        let (bits, start) = (starts.from(place(step)), start_before(place(step)));
        let mut origin = start.unwrap_or(if prefix.start == NO_START { 0 } else { prefix.start });
        let mut state = before[step];
        if start.is_none() {
            state = operator.combine(prefix.state, state);
        }
        let mut results = [O::Output::zeroed(); WIDTH];
        unrolled(WIDTH, |at| {
            state = push(state, bits, step, at);
            origin = if bits >> at & 1 == 1 { (index(step) + at) as u64 } else { origin };
            results[at] = operator.finish(state, origin);
        });
        if is_packed {
            // SAFETY: the warp's results are in bounds and aligned.
            unsafe { write_results(out, index(step), results) };
        } else {
            unrolled(WIDTH, |at| {
                if place(step) + (at as u32) < left {
                    // SAFETY: there is a result for each value.
                    unsafe { out.write_unchecked(index(step) + at, results[at]) };
                }
            });
        }
    });
}

/// Writes each lane's results. If those are two vectors, neighbours swap one, so that each store of
/// the warp fills whole sectors of the cache.
///
/// # Safety
/// The lanes' results are consecutive, in bounds, and aligned to their size.
unsafe fn write_results<R: Pod, const WIDTH: usize>(out: SliceMut<R>, index: usize, results: [R; WIDTH]) {
    // SAFETY: the halves are the bytes of the results, and a pair of lanes writes its own four.
    unsafe {
        if WIDTH == 1 || size_of_val(&results) != 2 * VECTOR {
            return out.write_packed(index, results);
        }
        let [low, high] = (&raw const results).cast::<[Vector; 2]>().read_unaligned();
        // With `if`, the compiler splits a store in two again.
        let is_odd = lane() % 2 == 1;
        let other = warp::shuffle_xor(select_unpredictable(is_odd, low, high), 1);
        let first = index - (lane() % 2) as usize * (WIDTH / 2);
        out.write_packed(first, select_unpredictable(is_odd, other, low));
        out.write_packed(first + WIDTH, select_unpredictable(is_odd, high, other));
    }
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

/// The bits of a warp's values that say where rows start: 32 in each lane.
#[derive(Clone, Copy)]
struct Starts(u32);

impl Starts {
    fn read(all: Slice<u32>, base: usize, len: usize) -> Self {
        let lane = lane() as usize;
        Self(if lane < len / 32 { all.get(base / 32 + lane).unwrap_or(0) } else { 0 })
    }

    /// The bits from `place` to the end of its word.
    fn from(self, place: u32) -> u32 {
        warp::shuffle(self.0, place / 32) >> (place % 32)
    }

    /// The last start before `place`, which is at most 1024.
    fn last_before(self, place: u32) -> Option<u32> {
        let below = |bits: u32, count: u32| bits & ((1u64 << count) - 1) as u32;
        let near = below(warp::shuffle(self.0, place / 32 % 32), place % 32);
        let words = below(warp::ballot(self.0 != 0), place / 32);
        let far = warp::shuffle(self.0, (words | 1).ilog2());
        let (word, bits) = if near != 0 { (place / 32, near) } else { ((words | 1).ilog2(), far) };
        (near | words != 0).then_some(32 * word + (bits | 1).ilog2())
    }
}
