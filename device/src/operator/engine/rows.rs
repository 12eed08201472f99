//! Segmented reduction: a result for each row, in one launch whose speed does not depend on the rows' lengths.
//!
//! Giving each row to one thread or warp would leave most of the GPU idle beside a long row. So the work is
//! balanced by *merge path* (Merrill and Garland, 2016). Think of the values and the row ends as one sorted
//! sequence, the path. Each step along it either adds a value or finishes a row.
//!
//! ```text
//! path     1 2 ┃ ┃ 3 ┃ 4 5 6 7 8 9 ┃      ┃ is a row's end
//! shares   └ warp 0 ┘└ warp 1 ┘└ warp 2 ┘
//! ```
//!
//! 1. Each warp gets a share of equally many steps. It finds the share's first row by a search in the offsets.
//! 2. The warp copies its values into shared memory, one tile at a time, with coalesced loads.
//! 3. The tile is cut into 32 chunks. Each lane reduces one chunk, whatever rows lie in it.
//! 4. The warp takes 32 rows at a time, one for each lane. A lane reduces a short row value by value. For a
//!    long row it uses the totals of step 3 for the whole chunks, and single values only at the two ends.
//! 5. A row that crosses into another share is left unfinished, in the share's seam. `seams.rs` finishes it.
//!
//! One row with an operator that commutes needs none of this, and goes to `flat.rs`.

use core::marker::PhantomData;

use bytemuck::Pod;

use super::common::{Settings, cast, doublings, is_small, lane, operator_from, unrolled, warp_index};
use super::flat;
use super::seams::{self, Joiner, NO_ROW};
use super::tile::Tile;
use super::tuning::{ROW_BLOCKS, ROW_PREFETCH, ROW_VECTORS, THREADS, WARPS};
use crate::bytes::Vector;
use crate::operator::Operator;
use crate::{Shared, Slice, SliceMut, arch, shared_array, thread, warp};

/// The parameters of [`run`].
pub type Params = (Settings, Slice<u8>, Slice<u64>, u64, SliceMut<u8>, SliceMut<u64>, SliceMut<u8>);

/// Writes a result for each row that `offsets` cut, or for all values if there are no offsets.
///
/// # Safety
/// - `values` is aligned to the size of a `T`, and `out` holds at least one aligned output: one a row.
/// - The offsets start at 0, never decrease, and end at the number of values.
/// - The warps' shares, of `share` values and row ends each, cover all of those.
/// - `scratch` is aligned to 16 bytes, and has 16 bytes and two states for each block.
/// - `tally[0]` is 0, as it is again afterwards.
pub unsafe fn run<T: Pod, O: Operator<T>>((settings, values, offsets, share, scratch, tally, out): Params) {
    match size_of::<O::State>() {
        ..=8 => thread::launch_bounds::<THREADS, ROW_BLOCKS>(),
        9..=48 => thread::launch_bounds::<THREADS, 2>(),
        _ => thread::launch_bounds::<THREADS, 1>(),
    }
    // SAFETY: passed on to the caller.
    unsafe {
        let values = cast::<u8, T, _>(values);
        let joiner =
            Joiner { operator: operator_from::<T, O>(settings), out: cast(out), marker: PhantomData };
        let rows = RowOffsets { offsets, count: joiner.out.len() as u64, values: values.len() as u64 };
        if O::COMMUTATIVE && is_small::<T, O>() && rows.count == 1 {
            flat::fold(joiner.operator, values);
        } else {
            walk(&joiner, values, rows, share);
        }
        joiner.finish(scratch, tally);
    }
}

#[derive(Clone, Copy)]
struct RowOffsets {
    offsets: Slice<u64>,
    count: u64,
    values: u64,
}

impl RowOffsets {
    /// Where `row` starts. Rows past the last are empty.
    fn start(self, row: u64) -> u64 {
        match self.offsets.get(row as usize) {
            Some(start) => start,
            None if row == 0 => 0,
            None => self.values,
        }
    }

    /// Starts to bring the offset of `row` into the cache. There must be offsets.
    fn prefetch(self, row: u64) {
        if row < self.count {
            // SAFETY: every row has an offset.
            unsafe { arch::prefetch(self.offsets.address() + row as usize * size_of::<u64>()) };
        }
    }

    /// The number of row ends among the first `steps` of the path. Each half of the warp searches
    /// for its own `steps`, probing 16 rows at a time.
    fn ends_within(self, steps: u64) -> u64 {
        let (mut low, mut high) = (steps.saturating_sub(self.values), steps.min(self.count));
        while warp::ballot(low < high) != 0 {
            let stride = (high - low).div_ceil(16);
            let row = low + u64::from(lane() % 16 + 1) * stride;
            let is_within = low < high && row <= high && self.start(row) + row <= steps;
            let passed = (warp::ballot(is_within) >> (lane() & 16) & 0xFFFF).count_ones();
            low += u64::from(passed) * stride;
            high = high.min(low + stride.saturating_sub(1));
        }
        low
    }
}

/// Writes the rows that end in the warp's share, but for the first, and leaves the warp's seam.
///
/// # Safety
/// As for [`run`].
unsafe fn walk<T: Pod, O: Operator<T>>(
    joiner: &Joiner<T, O>,
    values: Slice<T>,
    rows: RowOffsets,
    share: u64,
) {
    let (operator, seams, own) = (joiner.operator, seams::of_warps(), u64::from(lane()));
    let index = (thread::block_idx_x() as usize * WARPS + warp_index()) as u64;
    let steps = ((index + own / 16) * share).min(rows.values + rows.count);
    let ends = rows.ends_within(steps);
    let [first_row, start] = warp::shuffle([ends, steps - ends], 0);
    let [open_row, end] = warp::shuffle([ends, steps - ends], 16);

    let stage = StagedTile::<T, O>::new(operator);
    let mut tile = Tile::first(values, start, end);
    // SAFETY: valid offsets put the share within the values.
    let mut fetched = unsafe { tile.fetch(values) };
    let mut row = first_row + own;
    let (mut row_start, mut row_end) = (rows.start(row), rows.start(row + 1));
    if own == 0 {
        seams.write_row(warp_index(), [if first_row < open_row { first_row } else { NO_ROW }, row_start]);
    }
    let (mut total, mut is_staged) = (operator.identity(), false);

    let tail = loop {
        // With a next batch there are offsets. Their load stays in flight while this batch is folded.
        let is_last = row - own + 32 > open_row;
        let mut next_end = 0;
        if !is_last {
            // SAFETY: there is an offset for each row, and one more.
            next_end = unsafe { rows.offsets.read_unchecked((row + 33).min(rows.count) as usize) };
        }
        let (from, to) = (tile.place(row_start), tile.place(row_end));
        let needs_more = (row_end > tile.index(tile.to)) | (to.wrapping_sub(from) > Tile::<T>::CHUNK);
        if is_small::<T, O>() && is_staged && !is_last && warp::ballot(needs_more) == 0 {
            // Short rows within the tile would spend most of their time on the other branch's checks,
            // and then wait for their offsets. A lane prefetches for two, to cover a batch that goes there.
            rows.prefetch(row + own + ROW_PREFETCH);
            let result = operator.finish(stage.push(operator.identity(), tile, from, to), row_start);
            // SAFETY: the row comes before the open one, so it exists.
            unsafe { joiner.out.write_unchecked(row as usize, result) };
        } else {
            let (mut state, is_head) = (operator.identity(), !is_staged && own == 0);
            let batch_end = if is_last { end } else { warp::shuffle(row_end, 31) };
            loop {
                if !is_staged {
                    warp::sync_warp();
                    // SAFETY: the stage has room for a tile, and the next tile is in the share too.
                    unsafe {
                        tile.stage(&fetched, stage.values);
                        fetched = tile.next(end).fetch(values);
                    }
                    warp::sync_warp();
                    total = stage.add_up_chunks(tile);
                }
                state = stage.extend(state, tile, total, tile.clip(row_start), tile.clip(row_end));
                is_staged = tile.index(tile.to) >= batch_end;
                if is_staged {
                    break;
                }
                tile = tile.next(end);
            }
            if is_head {
                seams.write_head(warp_index(), state);
            } else if row < open_row {
                joiner.close([row, row_start], state);
            }
            if is_last {
                break state;
            }
        }
        // A row starts where the lane below ends, and the first where this batch's last does.
        row_start = warp::shuffle(if own == 31 { row_end } else { next_end }, (lane() + 31) % 32);
        row_end = next_end;
        row += 32;
    };
    if row == open_row {
        seams.write_tail(warp_index(), tail);
    }
}

/// The loads from shared memory that a lane has in flight, if the state is small.
const LOADS: usize = 4;

/// A warp's shared memory: a tile, and the total of each of its chunks.
struct StagedTile<T, O: Operator<T>> {
    operator: O,
    values: Shared<T>,
    totals: Shared<O::State>,
}

impl<T: Pod, O: Operator<T>> StagedTile<T, O> {
    const CHUNK: u32 = Tile::<T>::CHUNK;

    fn new(operator: O) -> Self {
        // Both have room for loads that run past their end.
        const VECTORS: usize = 32 * ROW_VECTORS + 2 * LOADS;
        const TOTALS: usize = 32 + LOADS;
        let vectors = shared_array![Vector; WARPS * VECTORS].part(warp_index() * VECTORS, VECTORS);
        let totals = shared_array![O::State; WARPS * TOTALS].part(warp_index() * TOTALS, TOTALS);
        // SAFETY: the vectors are aligned to 16 bytes.
        Self { operator, values: unsafe { cast(vectors) }, totals }
    }

    /// Stores and returns the total of this lane's chunk, if all of it holds values.
    fn add_up_chunks(&self, tile: Tile<T>) -> O::State {
        let (from, mut total) = (lane() * Self::CHUNK, self.operator.identity());
        if !is_small::<T, O>() {
            total = self.push(total, tile, from.max(tile.from), tile.to.min(from + Self::CHUNK));
        } else if from >= tile.from && from + Self::CHUNK <= tile.to {
            self.operator.__unswitch(|operator| {
                for step in 0..Tile::<T>::VECTORS as u32 {
                    let place = from + step * Tile::<T>::PER_VECTOR;
                    // SAFETY: a chunk is whole, aligned vectors of the tile.
                    let vector: Vector = unsafe { self.values.read_packed(place as usize) };
                    for item in 0..Tile::<T>::PER_VECTOR {
                        // SAFETY: the vector holds this many values, and any bytes are a valid one.
                        let value =
                            unsafe { vector.as_ptr().cast::<T>().add(item as usize).read_unaligned() };
                        total = operator.push(total, value, tile.index(place + item));
                    }
                }
            });
        }
        self.totals.write(lane() as usize, total);
        warp::sync_warp();
        total
    }

    /// Appends the places `from..to` to each lane's `state`.
    fn extend(&self, state: O::State, tile: Tile<T>, mut total: O::State, from: u32, to: u32) -> O::State {
        let (operator, has_all) = (self.operator, to - from == Tile::<T>::LEN);
        if warp::ballot(has_all) != 0 {
            doublings(is_small::<T, O>(), |distance| {
                total = operator.combine(total, warp::shuffle_down(total, distance));
            });
            let total = warp::shuffle(total, 0);
            return if has_all { operator.combine(state, total) } else { state };
        }
        let (first, last) = (from.div_ceil(Self::CHUNK), to / Self::CHUNK);
        let is_long = to - from > Self::CHUNK;
        let mut state = self.push(state, tile, from, if is_long { first * Self::CHUNK } else { to });
        if is_long {
            state =
                Self::fold(self.totals, first, last, state, |state, total, _| operator.combine(state, total));
            state = self.push(state, tile, last * Self::CHUNK, to);
        }
        state
    }

    fn push(&self, state: O::State, tile: Tile<T>, from: u32, to: u32) -> O::State {
        self.operator.__unswitch(|operator| {
            Self::fold(self.values, from, to, state, |state, value, place| {
                operator.push(state, value, tile.index(place))
            })
        })
    }

    /// Folds the elements `from..to` of the values or the totals, with several loads in flight.
    fn fold<E: Pod>(
        source: Shared<E>,
        from: u32,
        to: u32,
        mut state: O::State,
        push: impl Fn(O::State, E, u32) -> O::State,
    ) -> O::State {
        let loads = if is_small::<T, O>() { LOADS } else { 1 };
        let mut start = from;
        while start < to {
            start = arch::keep_rolled(start);
            let (mut elements, left) = ([E::zeroed(); LOADS], to - start);
            // SAFETY: every caller's range lies in the tile or its 32 chunks, and there is room behind those.
            unrolled(loads, |at| elements[at] = unsafe { source.read_unchecked(start as usize + at) });
            unrolled(loads, |at| {
                if at == 0 || (at as u32) < left {
                    state = push(state, elements[at], start + at as u32);
                }
            });
            start += loads as u32;
        }
        state
    }
}
