//! One pass of the radix sort of all long rows together, which reads and writes each key once ("onesweep": Adinets
//! and Merrill, 2022).
//!
//! A pass sorts each row stably by one digit. A block takes a tile, and has a thread for each digit.
//!
//! 1. Each warp counts the digits of its keys. Sums of those counts tell it where its keys of each digit start in the
//!    sorted tile. The block puts its own counts on the *board*.
//! 2. The warps rank their keys, 32 at a time: a ballot for each bit finds the lanes with the same digit. The keys
//!    go to their places in shared memory.
//! 3. Each thread adds up its digit's counts in the row's earlier tiles, by decoupled look-back: it reads the board
//!    backwards until it meets a tile that has posted its running total. The row's first tile starts that total from
//!    the counts of the whole row.
//! 4. The block writes the sorted tile. Keys of one digit go side by side, so the stores are mostly coalesced.
//!
//! No step's time depends much on the keys. The values keep their bits, and each pass works out their keys anew.

use super::count::add_one;
use super::key::{Codec, DIGITS, Word};
use super::params::{Cargo, LINE, LongRows, Tile, parameter, prefetch_line, read_cell, write_cell};
use super::tuning::{LOOK_BACK, PASS_PREFETCH, THREADS, WARPS};
use crate::unroll::{rolled, unrolled, unrolled_below};
use crate::{Shared, Slice, SliceMut, arch, block, shared_array, thread, warp};

/// A word of the board has a count below this bit. Above it is `2 * pass + 1` for a tile's own count, and one more for
/// a running total. So the board is cleared once for all passes.
const STATE_SHIFT: u32 = 56;
/// The words before the board's first tile: a counter of started tiles for each pass.
pub const TICKETS: usize = 32;

parameter! {
    /// One pass.
    Pass {
        keys: Slice<u8>,
        /// Empty if the keys are not needed again.
        sorted: SliceMut<u8>,
        cargo: Cargo,
        /// The pass's number, from 0, and that of all passes.
        index: u32,
        passes: u32,
        /// The bit at which the digit starts.
        shift: u32,
        /// 1 if `keys` is the input, which may have gaps between its rows.
        reads_input: u32,
        /// For each long row and pass, the number of keys with each digit.
        totals: Slice<u64>,
        /// [`TICKETS`] words, and [`DIGITS`] for each tile. It is 0 before the first pass.
        board: SliceMut<u64>,
    }
}

impl Pass {
    #[inline(always)]
    fn first_key(self, tile: Tile) -> u64 {
        if self.reads_input == 1 { tile.source } else { tile.row_start + tile.column }
    }
}

/// Runs a pass, with a block for each tile. A thread takes `N` keys. `stage` has room for a tile of keys, and `origins`
/// too if there is cargo.
///
/// # Safety
/// The keys and the cargo are aligned, and hold the long rows in both source and target. `totals` are their counts.
#[cfg_attr(target_os = "cuda", inline(always))]
pub unsafe fn run<W: Word, const N: usize>(
    codec: Codec,
    long: LongRows,
    pass: Pass,
    stage: Shared<W>,
    origins: Option<Shared<u32>>,
) {
    let (counts, targets) = (shared_array![u32; WARPS * DIGITS], shared_array![u64; DIGITS]);
    let own = thread::thread_idx_x() as usize % THREADS as usize;
    let (lane, warp) = (own as u32 % warp::SIZE, own / warp::SIZE as usize);
    if own == 0 {
        targets.write(0, pass.board.atomic_add(pass.index as usize, 1));
    }
    unrolled(WARPS, |warp| counts.write(warp * DIGITS + own, 0));
    thread::sync_threads();
    let index = targets.read(0) as usize;
    let tile = long.tiles.read(index);
    if tile.len == 0 {
        return;
    }

    // The last tile of a row is filled up with values that sort last, and that are never written.
    let first = (warp * N) as u32 * warp::SIZE + lane;
    let mut values = [W::of(codec.last); N];
    codec.by_width::<W>(|is_narrow| {
        let source = W::from_on(pass.keys.streamed(), pass.first_key(tile) + u64::from(first), is_narrow);
        unrolled_below(N, tile.len.saturating_sub(first).div_ceil(warp::SIZE), |item| {
            // SAFETY: the key is in the tile.
            values[item] = unsafe { W::load(source, 32 * item, is_narrow) };
        });
    });
    prefetch(&codec, long, pass, index, origins.is_some());

    let own_counts = counts.part(warp * DIGITS, DIGITS);
    let mut digits = [0; 8];
    unrolled(N, |item| {
        let digit = codec.key(values[item]).digit(pass.shift);
        // SAFETY: there is a bin for each digit.
        unsafe { add_one(own_counts, digit as usize) };
        digits[item / 4] += digit << (8 * (item % 4));
    });
    thread::sync_threads();

    let mut count = 0;
    unrolled(WARPS, |warp| count += counts.read(warp * DIGITS + own));
    let post = || TICKETS + index * DIGITS + arch::opaque_32(thread::thread_idx_x()) as usize;
    let state = u64::from(2 * pass.index + 1) << STATE_SHIFT;
    if tile.column > 0 {
        pass.board.atomic_store(post(), state | u64::from(count));
    }
    let mut next = exclusive_sum(count, lane, warp);
    // These wait in shared memory, and leave the registers to the keys.
    targets.write(own, u64::from(next) << 32 | u64::from(count));
    unrolled(WARPS, |warp| {
        let of_warp = counts.read(warp * DIGITS + own);
        counts.write(warp * DIGITS + own, next);
        next += of_warp;
    });
    thread::sync_threads();

    // Unless they are hidden, the digits are kept unpacked, in a register each.
    unrolled(N / 4, |word| digits[word] = arch::opaque_32(digits[word]));
    unrolled(N, |item| {
        let digit = digits[item / 4].digit(8 * (item as u32 % 4));
        let peers = arch::match_byte(digit);
        // SAFETY: there is a count for each digit, and the counts add up to the tile.
        unsafe {
            let place =
                own_counts.read_unchecked(digit as usize) + (peers & !(u32::MAX << lane)).count_ones();
            warp::sync_warp();
            if peers & (u32::MAX << 1 << lane) == 0 {
                own_counts.write_unchecked(digit as usize, place + 1);
            }
            stage.write_unchecked(place as usize, values[item]);
            if let Some(origins) = origins {
                origins.write_unchecked(place as usize, digit << 16 | (first + 32 * item as u32));
            }
        }
        warp::sync_warp();
    });

    let (start, count) = (targets.read(own) >> 32, targets.read(own) as u32);
    let before = if tile.column == 0 {
        let total = pass.totals.read((tile.entry * pass.passes + pass.index) as usize * DIGITS + own);
        tile.row_start + block::exclusive_scan(total, 0, |a, b| a + b).0
    } else {
        look_back(pass.board, post(), state)
    };
    pass.board.atomic_store(post(), state + (1 << STATE_SHIFT) + before + u64::from(count));
    targets.write(own, before.wrapping_sub(start));
    thread::sync_threads();

    // SAFETY: the totals put each key within its row.
    unsafe {
        if !pass.sorted.is_empty() {
            codec.by_width::<W>(|is_narrow| {
                // Only the digit's part of the address is worked out for each key.
                let size = if is_narrow { 1 } else { size_of::<W>() };
                let own_first = arch::opaque(pass.sorted.address() + own * size);
                for_places::<N>(tile.len, |place, step| {
                    let value = stage.read_unchecked(place);
                    let digit = origins.map_or_else(
                        || codec.key(value).digit(pass.shift),
                        |of| of.read_unchecked(place) >> 16,
                    );
                    let first = own_first
                        .wrapping_add((targets.read_unchecked(digit as usize) as usize).wrapping_mul(size));
                    value.store(
                        SliceMut::from_raw_parts(arch::opaque(first).wrapping_add(step * size), size),
                        0,
                        is_narrow,
                    );
                });
            });
        }
        if let Some(origins) = origins {
            move_cargo::<N>(
                pass.cargo,
                tile,
                Shared::from_raw_parts(stage.address(), stage.len()),
                origins,
                targets,
            );
        }
    }
}

/// Starts to bring a later tile into the cache, so that its block waits less.
#[cfg_attr(target_os = "cuda", inline(always))]
fn prefetch(codec: &Codec, long: LongRows, pass: Pass, index: usize, has_cargo: bool) {
    let Some(later) = long.tiles.get(index + PASS_PREFETCH * arch::multiprocessors()) else { return };
    let own = thread::thread_idx_x();
    prefetch_line(pass.keys, pass.first_key(later) * codec.bytes, later.len * codec.bytes as u32, own);
    let bytes = pass.cargo.words.saturating_mul(pass.cargo.word_bytes);
    if has_cargo && bytes as usize <= LINE {
        prefetch_line(
            pass.cargo.source,
            (later.row_start + later.column) * u64::from(bytes),
            later.len * bytes,
            own,
        );
    }
}

/// The sum of the earlier threads' counts. It holds one barrier.
#[cfg_attr(target_os = "cuda", inline(always))]
fn exclusive_sum(count: u32, lane: u32, warp: usize) -> u32 {
    let (totals, mut sum) = (shared_array![u32; WARPS], warp::inclusive_scan(count, |a, b| a + b));
    if lane == warp::SIZE - 1 {
        totals.write(warp, sum);
    }
    thread::sync_threads();
    unrolled(WARPS - 1, |earlier| sum += totals.read(earlier) * u32::from(earlier < warp));
    sum - count
}

/// Where the first key of the tile and digit at `post` goes. `state` marks a tile's own count in this pass.
#[cfg_attr(target_os = "cuda", inline(always))]
fn look_back(board: SliceMut<u64>, mut post: usize, state: u64) -> u64 {
    let mut sum = 0;
    loop {
        // The row's first tile ends the search, so what is read before it does not count.
        let mut words = [0; LOOK_BACK];
        unrolled(LOOK_BACK, |back| words[back] = board.atomic_load(post.saturating_sub((back + 1) * DIGITS)));
        let (mut is_stopped, mut is_done) = (false, false);
        unrolled(LOOK_BACK, |back| {
            is_stopped |= words[back] < state;
            if !is_stopped {
                sum += words[back] & ((1 << STATE_SHIFT) - 1);
                post -= DIGITS;
                is_done = words[back] >= state + (1 << STATE_SHIFT);
                is_stopped = is_done;
            }
        });
        if is_done {
            return sum;
        }
        if is_stopped {
            thread::yield_now();
        }
    }
}

/// Calls `work` with each of the thread's places in a tile of `len` keys, and its distance from the first.
#[cfg_attr(target_os = "cuda", inline(always))]
fn for_places<const N: usize>(len: u32, mut work: impl FnMut(usize, usize)) {
    let own = arch::opaque_32(thread::thread_idx_x());
    let mut take = |item: usize| work(own as usize + item * THREADS as usize, item * THREADS as usize);
    if cfg!(target_os = "cuda") && len == N as u32 * THREADS {
        return unrolled(N, take);
    }
    rolled(0, (len + THREADS - 1 - own) / THREADS, |item| take(item as usize));
}

/// Moves the tile's cargo as its keys have moved, a word of each at a time. `origins` has each key's digit in its high
/// 16 bits, and its index in the unsorted tile in the low ones.
///
/// # Safety
/// As for [`run`].
#[cfg_attr(target_os = "cuda", inline(always))]
unsafe fn move_cargo<const N: usize>(
    cargo: Cargo,
    tile: Tile,
    stage: Shared<u32>,
    origins: Shared<u32>,
    targets: Shared<u64>,
) {
    // SAFETY: the places and digits are those of the tile, and the caller vouches for the cargo.
    unsafe {
        let route = |place: usize| {
            let origin = origins.read_unchecked(place);
            (origin as u16 as usize, targets.read_unchecked(origin as usize >> 16).wrapping_add(place as u64))
        };
        if cargo.source.is_empty() {
            return rolled_places(tile.len, |place| {
                let (origin, target) = route(place);
                write_cell(cargo.target, cargo.number_bytes, target, tile.column + origin as u64);
            });
        }
        let (first, words, word_bytes) =
            (tile.row_start + tile.column, u64::from(cargo.words), cargo.word_bytes.into());
        if words == 1 && word_bytes == 4 {
            let (own, mut loaded) = (thread::thread_idx_x() as usize, [0; N]);
            let source = u32::from_on(cargo.source.streamed(), first + own as u64, false);
            unrolled_below(N, tile.len.saturating_sub(own as u32).div_ceil(THREADS), |item| {
                loaded[item] = u32::load(source, item * THREADS as usize, false);
            });
            thread::sync_threads();
            unrolled(N, |item| stage.write_unchecked(own + item * THREADS as usize, loaded[item]));
            thread::sync_threads();
            return for_places::<N>(tile.len, |place, _| {
                let (origin, target) = route(place);
                match stage.read_unchecked(origin) {
                    word if cargo.number_bytes == 8 => {
                        u64::store(word.into(), cargo.target, target as usize, false)
                    }
                    word => word.store(cargo.target, target as usize, false),
                }
            });
        }
        rolled(0, cargo.words, |word| {
            thread::sync_threads();
            rolled_places(tile.len, |place| {
                let index = (first + place as u64) * words + u64::from(word);
                stage.write_unchecked(place, read_cell(cargo.source, word_bytes, index) as u32);
            });
            thread::sync_threads();
            rolled_places(tile.len, |place| {
                let (origin, target) = route(place);
                write_cell(
                    cargo.target,
                    word_bytes,
                    target * words + u64::from(word),
                    stage.read_unchecked(origin).into(),
                );
            });
        });
    }
}

/// [`for_places`] in a loop that is never unrolled.
#[cfg_attr(target_os = "cuda", inline(always))]
fn rolled_places(len: u32, mut work: impl FnMut(usize)) {
    for_places::<0>(len, |place, _| work(place));
}

/// Writes one half of each 64-bit key, in the order of `columns` unless that is empty. A block takes a tile.
///
/// An argsort of 64-bit values sorts by the low halves and then by the high ones, which takes less memory and moves
/// fewer bytes than whole keys do.
///
/// # Safety
/// The columns are aligned, and hold the long rows.
#[cfg_attr(target_os = "cuda", inline(always))]
pub unsafe fn halves(
    codec: Codec,
    values: Slice<u64>,
    long: LongRows,
    columns: Cargo,
    halves: SliceMut<u32>,
) {
    let tile = long.tiles.read(thread::block_idx_x() as usize);
    rolled_places(tile.len, |place| {
        let index = tile.row_start + tile.column + place as u64;
        let (column, shift) = match columns.source.is_empty() {
            true => (tile.column + place as u64, 0),
            // SAFETY: passed on to the caller.
            false => (unsafe { read_cell(columns.source, columns.number_bytes, index) }, 32),
        };
        let key = codec.key(values.read((tile.source - tile.column + column) as usize));
        halves.write(index as usize, (key >> shift) as u32);
    });
}
