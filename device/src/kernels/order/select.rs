//! Radix selection: finding the key of a given rank in each long row, without moving a value.
//!
//! The key is found digit by digit, from the highest. Each pass is two launches:
//!
//! 1. [`count`] reads the rows, and counts the next digit of those keys that start with the digits found so far.
//! 2. [`choose`] finds the digit within whose count the rank falls.
//!
//! One pass serves several *targets*, which are the ranks of several quantiles. A quantile also needs the next key.
//! That is among the last pass's counts, or else it is the least key above them, which that pass looks for too.

use super::count::{Values, add_one, for_values};
use super::key::{Codec, DIGIT_BITS, DIGITS, Word};
use super::params::{LongRows, parameter};
use super::quantile::Position;
use super::tuning::{COUNT_LOADS, TARGETS};
use crate::unroll::{rolled, unrolled, unrolled_below};
use crate::{Slice, SliceMut, block, shared_array, thread, warp};

/// The words of a target's state, and their meanings.
pub const STATE_WORDS: usize = 4;
/// The digits found so far, and zeros below them. In the end it is the key.
pub const PREFIX: usize = 0;
/// The target's rank among the keys that start so.
pub const RANK: usize = 1;
/// How far the least key above those lies past them.
const ABOVE: usize = 2;
/// The number of values that count, or 0 if the row has no quantiles.
const KEPT: usize = 3;

/// A row's bins: [`DIGITS`] for each target, then one for NaN that count, and one for ignored values.
pub const fn bins(targets: usize) -> usize {
    targets * DIGITS + 2
}

parameter! {
    /// One pass of a selection.
    Selection {
        /// The bit at which the pass's digit starts.
        shift: u32,
        targets: u32,
        /// For each long row, its [`bins`]. They are 0 before and after each pass.
        totals: SliceMut<u64>,
        /// For each long row and target, [`STATE_WORDS`].
        states: SliceMut<u64>,
    }
}

parameter! {
    /// What is selected: the quantiles from `first` on, or without fractions the last of each row's first `k` values.
    Goal {
        k: u64,
        fractions: Slice<f64>,
        first: u64,
        quantiles: SliceMut<f64>,
    }
}

impl Selection {
    #[inline(always)]
    fn is_first(self, codec: &Codec) -> bool {
        self.shift + DIGIT_BITS == 8 * codec.bytes as u32
    }

    #[inline(always)]
    pub fn state(self, entry: usize, target: u32) -> SliceMut<u64> {
        self.states.part((entry * self.targets as usize + target as usize) * STATE_WORDS, STATE_WORDS)
    }
}

/// Counts a pass's digits.
///
/// # Safety
/// `values` is aligned for the codec's type, and holds the long rows.
#[cfg_attr(target_os = "cuda", inline(always))]
pub unsafe fn count<W: Word>(codec: Codec, values: Slice<u8>, long: LongRows, selection: Selection) {
    let local = shared_array![u32; bins(TARGETS)].slice(..bins(selection.targets as usize));
    let (is_first, shift) = (selection.is_first(&codec), selection.shift);
    let count = |entry, batch: &Values<W>| {
        let (mut keys, mut has_nan) = (batch.words, false);
        unrolled(COUNT_LOADS, |load| {
            keys[load] = codec.key(batch.words[load]);
            has_nan |= codec.is_nan(batch.words[load]);
        });
        if is_first && has_nan {
            let mut found = 0;
            unrolled(COUNT_LOADS, |load| {
                let value = batch.words[load].hidden();
                found += u32::from(codec.is_nan(value)) + (u32::from(codec.ignores(value)) << 16);
            });
            local.atomic_add(local.len() - 2, (found & 0xFFFF) - (found >> 16));
            local.atomic_add(local.len() - 1, found >> 16);
        }
        // In the first pass all targets have the same counts.
        rolled(0, if is_first { 1 } else { selection.targets }, |target| {
            let (state, bins) =
                (selection.state(entry, target), local.part(target as usize * DIGITS, DIGITS));
            let prefix = W::of(if is_first { 0 } else { state.read(PREFIX) });
            let above = if shift == 0 { state.atomic_load(ABOVE) } else { 0 };
            unrolled_below(COUNT_LOADS, batch.len, |load| {
                // The distance of a key below the prefix wraps around to more than that of any above it.
                let digit: u64 = (keys[load].minus(prefix) >> shift).into();
                if digit < DIGITS as u64 {
                    // SAFETY: the digit was checked.
                    unsafe { add_one(bins, digit as usize) };
                }
            });
            if shift == 0 && !is_first {
                let (past, mut least) = (prefix.minus(W::of((DIGITS as u64).wrapping_neg())), W::MAX);
                unrolled_below(COUNT_LOADS, batch.len, |load| least = least.min(keys[load].minus(past)));
                let least = warp::inclusive_scan(least, W::min).into();
                if thread::thread_idx_x() % warp::SIZE == warp::SIZE - 1 && least < above {
                    state.atomic_min(ABOVE, least);
                }
            }
        });
    };
    // SAFETY: passed on to the caller.
    unsafe { for_values(&codec, values, long, local, selection.totals, count) }
}

/// Finds each target's next digit, and after the last pass writes the quantiles. A block takes a row at a time, and has
/// a thread for each digit.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn choose(codec: Codec, long: LongRows, selection: Selection, goal: Goal) {
    let (digit, is_first) = (thread::thread_idx_x() as usize, selection.is_first(&codec));
    let (row_bins, mut entry) = (bins(selection.targets as usize), thread::block_idx_x() as usize);
    while entry < long.row_count() {
        let (row, totals) = (long.rows.read(entry), selection.totals.part(entry * row_bins, row_bins));
        let (nan, ignored) = (totals.read(row_bins - 2), totals.read(row_bins - 1));
        rolled(0, selection.targets, |target| {
            let (state, index) = (selection.state(entry, target), goal.first as usize + target as usize);
            let fraction = goal.fractions.get(index);
            let position = |kept: u64| fraction.map(|fraction| Position::new(fraction, kept.max(1)));
            let [prefix, rank, above, kept] = if is_first {
                let kept = if nan > 0 { 0 } else { row.len - ignored };
                [0, position(kept).map_or_else(|| goal.k.min(row.len) - 1, |at| at.rank), u64::MAX, kept]
            } else {
                [state.read(PREFIX), state.read(RANK), state.read(ABOVE), state.read(KEPT)]
            };
            let count = totals.read(if is_first { 0 } else { target as usize * DIGITS } + digit);
            let end = block::inclusive_scan(count, |a, b| a + b);
            let next = block::reduce(if end > rank + 1 { digit as u64 } else { u64::MAX }, u64::min);
            if !(end - count..end).contains(&rank) {
                return;
            }
            let key = prefix | (digit as u64) << selection.shift;
            state.write(PREFIX, key);
            state.write(RANK, rank - (end - count));
            state.write(ABOVE, above);
            state.write(KEPT, kept);
            if let (0, Some(position)) = (selection.shift, position(kept)) {
                let value = |key: u64| codec.key_as_f64(key);
                let next = prefix.wrapping_add(if next == u64::MAX {
                    above.wrapping_add(DIGITS as u64)
                } else {
                    next
                });
                let quantile = if kept == 0 { f64::NAN } else { position.between(value(key), value(next)) };
                goal.quantiles.write(row.row as usize * goal.fractions.len() + index, quantile);
            }
        });
        rolled(0, selection.targets, |target| totals.write(target as usize * DIGITS + digit, 0));
        if digit < 2 {
            totals.write(row_bins - 2 + digit, 0);
        }
        entry += thread::grid_dim_x() as usize;
    }
}
