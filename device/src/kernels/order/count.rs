//! Counting the digits of long rows, for the radix sort and for radix selection.
//!
//! A block takes an equal part of the tiles and counts in shared memory. It adds its counts to the row's in global
//! memory only when it leaves the row.

use super::key::{Codec, DIGIT_BITS, DIGITS, Word};
use super::params::{LongRows, Tile};
use super::tuning::{COUNT_LOADS, THREADS};
use crate::unroll::{rolled, unrolled, unrolled_below};
use crate::{Shared, Slice, SliceMut, shared_array, thread};

/// Up to [`COUNT_LOADS`] of a thread's values.
pub struct Values<W> {
    pub words: [W; COUNT_LOADS],
    /// The number of those that are values. The others are 0.
    pub len: u32,
}

/// Hands `count` the values of the block's tiles, with the index of their long row. It counts them in `local`, which
/// has as many bins as each row has in `totals`.
///
/// # Safety
/// `values` is aligned for the codec's type, and holds the tiles.
#[cfg_attr(target_os = "cuda", inline(always))]
pub unsafe fn for_values<W: Word>(
    codec: &Codec,
    values: Slice<u8>,
    long: LongRows,
    local: Shared<u32>,
    totals: SliceMut<u64>,
    mut count: impl FnMut(usize, &Values<W>),
) {
    let (own, tiles) = (thread::thread_idx_x(), long.tiles_of_block());
    let for_own_bins = |visit: &mut dyn FnMut(usize)| {
        rolled(0, (local.len() as u32 + THREADS - 1 - own) / THREADS, |turn| {
            visit((turn * THREADS + own) as usize)
        });
    };
    for_own_bins(&mut |bin| local.write(bin, 0));
    thread::sync_threads();
    let mut index = tiles.start;
    while index < tiles.end {
        let Tile { source, len, entry, .. } = long.tiles.read(index);
        index += 1;
        let leaves_row = index == tiles.end || long.tiles.read(index).entry != entry;
        let each = COUNT_LOADS as u32 * THREADS;
        rolled(0, len.div_ceil(each), |turn| {
            let first = turn * each + own;
            let mut batch = Values {
                words: [W::of(0).hidden(); COUNT_LOADS],
                len: len.saturating_sub(first).div_ceil(THREADS),
            };
            codec.by_width::<W>(|is_narrow| {
                let own = W::from_on(values, source + u64::from(first), is_narrow);
                unrolled_below(COUNT_LOADS, batch.len, |load| {
                    // SAFETY: the value is in the tile.
                    batch.words[load] = unsafe { W::load(own, load * THREADS as usize, is_narrow) };
                });
            });
            count(entry as usize, &batch);
        });
        if leaves_row {
            thread::sync_threads();
            for_own_bins(&mut |bin| {
                let found = local.read(bin);
                if found > 0 {
                    totals.atomic_add(entry as usize * local.len() + bin, found.into());
                    local.write(bin, 0);
                }
            });
            thread::sync_threads();
        }
    }
}

/// Adds 1 to a bin.
///
/// # Safety
/// `local` has the bin.
#[inline(always)]
pub unsafe fn add_one(local: Shared<u32>, bin: usize) {
    // SAFETY: passed on to the caller.
    unsafe { local.part_unchecked(bin, 1) }.atomic_add(0, 1);
}

/// Counts every digit of every key. Each long row has [`DIGITS`] totals for each byte of a value.
///
/// # Safety
/// As for [`for_values`].
#[cfg_attr(target_os = "cuda", inline(always))]
pub unsafe fn all_digits<W: Word>(codec: Codec, values: Slice<u8>, long: LongRows, totals: SliceMut<u64>) {
    let local = shared_array![u32; 8 * DIGITS].slice(..codec.bytes as usize * DIGITS);
    let count = |_, batch: &Values<W>| {
        codec.by_width::<W>(|is_narrow| {
            unrolled_below(COUNT_LOADS, batch.len, |load| {
                let key = codec.key(batch.words[load]);
                unrolled(if is_narrow { 1 } else { size_of::<W>() }, |byte| {
                    // SAFETY: a value has this byte.
                    unsafe { add_one(local, byte * DIGITS + key.digit(byte as u32 * DIGIT_BITS) as usize) };
                });
            });
        });
    };
    // SAFETY: passed on to the caller.
    unsafe { for_values(&codec, values, long, local, totals, count) }
}
