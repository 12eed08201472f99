//! The filter: stream compaction that reads each value once.
//!
//! 1. A block takes a tile. Each of its warps loads 32 consecutive values in each *round*, and tests them.
//! 2. A ballot for each round tells the lanes how many values before their own are kept. The warp packs its kept values
//!    into shared memory.
//! 3. The block learns where its values go from the earlier tiles. See `look_back.rs`.
//! 4. The warps copy their values there.
//!
//! A row's new offset is the number of values that are kept before its old one, which the ballots tell. If the rows are
//! even, each warp knows which start among its values, and writes their offsets. Otherwise each ballot is stored as a
//! *mark*, and a second launch writes the offsets from those.

use super::look_back;
use super::tuning::{BLOCKS, PREFETCH, THREADS, WARPS, rounds, tile};
use crate::function::engine::{
    Cuts, KeyRange, for_rounds, hidden, lane, prefetch_ahead, rounds_below, typed,
};
use crate::operator::Number;
use crate::unroll::unrolled;
use crate::{Slice, SliceMut, arch, shared_array, thread, warp};

/// For 32 consecutive values: in the low half a bit for each that is kept, and in the high half how many are kept
/// before them in their tile.
pub type Mark = u64;

/// The bytes in which a warp packs its values.
const STAGE: usize = 4096;

/// What is written for the rows. One of the two spans is empty.
pub struct Rows {
    pub cuts: Cuts,
    /// The new offsets, if the rows are even.
    pub offsets: SliceMut<u64>,
    /// Otherwise a mark for each round of each warp.
    pub marks: SliceMut<Mark>,
}

/// # Safety
/// - There is a block of [`THREADS`] threads for each [`tile`], and at least one.
/// - `values` and `out` are aligned words, and `out` has room for all values.
/// - `mask` is empty, or has a byte for each value.
/// - `board` has a 0 for each tile and one more.
#[cfg_attr(not(target_os = "cuda"), inline(never))]
pub unsafe fn run<W: Number>(
    values: Slice<u8>,
    mask: Slice<u8>,
    range: KeyRange,
    board: SliceMut<u64>,
    Rows { cuts, offsets, marks }: Rows,
    out: SliceMut<u8>,
) {
    thread::launch_bounds::<THREADS, BLOCKS>();
    let rounds = const { rounds(size_of::<W>()) };
    let (counts, shared) = (shared_array![u32; WARPS], shared_array![u64; 2]);
    if thread::thread_idx_x() == 0 {
        shared.write(0, look_back::take_tile(board).into());
    }
    thread::sync_threads();
    // The tile, the warp and its first value. They are worked out anew when needed, as the values fill the registers.
    let place = || {
        let (index, own_warp) = (shared.read(0) as u32, hidden(thread::thread_idx_x()) as usize / 32 % WARPS);
        (index, own_warp, index as usize * tile(size_of::<W>()) + own_warp * 32 * rounds)
    };
    let stage = |own_warp: usize| shared_array![u8; WARPS * STAGE].part(own_warp * STAGE, STAGE);

    // SAFETY: the caller vouches for the sizes. Only places below `len` are read, and a warp keeps at most that many.
    unsafe {
        let (_, _, origin) = place();
        // A tile waits for the loads of all earlier ones. Finding those in the cache keeps that short.
        if size_of::<W>() > 1 || lane() < 8 {
            prefetch_ahead(values, origin * size_of::<W>() + 128 * lane() as usize, PREFETCH);
        }
        let (values, out) = (typed::<W, _>(values), typed::<W, _>(out));
        let len = values.len().saturating_sub(origin).min(32 * rounds) as u32;
        let (mut own, mut kept) = ([W::zeroed(); 32], 0_u32);
        if !mask.is_empty() {
            let mut bytes = [0; 32];
            load(mask, origin, len, &mut bytes, rounds);
            unrolled(rounds, |round| kept |= u32::from(bytes[round] != 0) << round);
            // The bytes must leave their registers before the values come.
            kept = hidden(kept);
            warp::sync_warp();
        }
        load(values, origin, len, &mut own, rounds);
        if hidden(mask.is_empty().into()) != 0 {
            unrolled(rounds, |round| kept |= u32::from(range.holds(own[round])) << round);
        }
        let kept = hidden(kept & rounds_below(lane(), len));

        let packed = typed::<W, _>(stage(place().1));
        let ballots = shared_array![u32; WARPS * 64].part(place().1 * 64, 64);
        let (mut count, below) = (0, (1 << lane()) - 1);
        unrolled(rounds, |round| {
            let is_kept = kept >> round & 1 == 1;
            let lanes = warp::ballot(is_kept);
            if is_kept {
                packed.write_unchecked((count + (lanes & below).count_ones()) as usize, own[round]);
            }
            if lane() == 0 {
                ballots.write_packed(2 * round, [lanes, count]);
            }
            count += lanes.count_ones();
        });
        let (index, own_warp, origin) = place();
        if lane() == 0 {
            counts.write(own_warp, count);
        }
        thread::sync_threads();

        let (mut in_tile, mut before_warp) = (0, 0);
        unrolled(WARPS, |other| {
            let count = counts.read(other);
            (in_tile, before_warp) =
                (in_tile + count, before_warp + if other < own_warp { count } else { 0 });
        });
        if !marks.is_empty() && (lane() as usize) < rounds {
            let [lanes, before]: [u32; 2] = ballots.read_packed(2 * lane() as usize);
            let mark = u64::from(lanes) | u64::from(before_warp + before) << 32;
            marks.write_unchecked(origin / 32 + lane() as usize, mark);
        }
        if own_warp == 0 {
            let before_tile = look_back::exchange(board, index, in_tile);
            if lane() == 0 {
                shared.write(1, before_tile);
            }
        }
        thread::sync_threads();

        let before = shared.read(1) + u64::from(before_warp);
        if !offsets.is_empty() {
            // The rows that start at the very end fall to the warp with the last value.
            let end = (origin + 32 * rounds).min(values.len());
            let last =
                if origin < end && end == values.len() { offsets.len() } else { cuts.even_row_from(end) };
            let mut row = cuts.even_row_from(origin) + lane() as usize;
            while origin < end && row < last {
                let place = (cuts.start(row) - origin) as u32;
                let round = (place as usize / 32).min(rounds - 1);
                let [lanes, earlier]: [u32; 2] = ballots.read_packed(2 * round);
                let in_round = (lanes & !u32::MAX.unbounded_shl(place - 32 * round as u32)).count_ones();
                offsets.write_unchecked(row, before + u64::from(earlier + in_round));
                row += 32;
            }
        }
        let out = out.streamed().tail(before as usize);
        // Places count from the start of a line of the cache, so that each store fills whole lines.
        let mut first = lane().wrapping_sub((out.address() / size_of::<W>() % 32) as u32);
        while (first as i32) < count as i32 {
            first = arch::keep_rolled(first);
            unrolled(4, |step| {
                let place = first.wrapping_add(32 * step as u32);
                if place < count {
                    out.write_unchecked(place as usize, packed.read_unchecked(place as usize));
                }
            });
            first = first.wrapping_add(4 * 32);
        }
    }
}

/// Loads a lane's value of each round, from the `len` values at `origin`. Those past them stay as they are.
///
/// # Safety
/// The `len` values exist.
#[cfg_attr(target_os = "cuda", inline(always))]
unsafe fn load<W: Number>(values: Slice<W>, origin: usize, len: u32, own: &mut [W; 32], rounds: usize) {
    // SAFETY: passed on to the caller.
    unsafe {
        let values = values.streamed().tail(values.len().min(origin + lane() as usize));
        for_rounds(rounds, lane(), len, |round| own[round] = values.read_unchecked(32 * round));
    }
}

/// How many values before `index` the filter has kept, of `len` in all.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn kept_before(index: usize, len: usize, tile_bits: u32, board: Slice<u64>, marks: Slice<Mark>) -> u64 {
    if index == 0 || index == len {
        return look_back::total(board, (index + (1 << tile_bits) - 1) >> tile_bits);
    }
    let (before_tile, mark) = (look_back::total(board, index >> tile_bits), marks.read(index / 32));
    before_tile + (mark >> 32) + u64::from((mark as u32 & ((1 << (index % 32)) - 1)).count_ones())
}
