//! Radix selection in a long row, on all cores and without a copy of it.
//!
//! The keys of some ranks are found together, a digit at a time from the highest. A pass counts the next digit of
//! those keys that start as one of the wanted keys does. It does so without a branch on a key, so that its time depends
//! little on how many they are.

use std::hint::select_unpredictable;
use std::sync::Mutex;

use warpline_device::kernels::order::key::Codec;
use warpline_device::kernels::order::quantile::Position;

use super::batch::kept;
use super::rows::{HostRows, zip_values};
use crate::sys::{lock, parallel, with_simd};

const DIGIT_BITS: u32 = 11;
/// The values that a task takes, and those whose keys it works out at a time.
const BAND: usize = 1 << 18;
const BLOCK: usize = 1024;
/// The most ranks that are found together. Each takes a table of counts on every core.
const RANKS_AT_ONCE: usize = 256;

/// The most different starts of wanted keys that each key is compared with. More are searched.
const FEW_PREFIXES: usize = 6;
/// The counts of each digit, which neighbouring keys take in turn. A count that has just grown is slow to grow again.
const TURNS: usize = 4;

/// Runs `work` on each band of a row's bytes, on all cores, and returns the results in order.
fn map_bands<R: Default + Send>(
    codec: &Codec,
    row: &[u8],
    work: &(dyn Fn(usize, &[u8]) -> R + Sync),
) -> Vec<R> {
    let bands = Vec::from_iter(row.chunks(BAND * codec.bytes as usize));
    let mut results = Vec::from_iter(bands.iter().map(|_| R::default()));
    parallel::for_chunks(&mut results, 1, &|band, result| result[0] = work(band * BAND, bands[band]));
    results
}

/// Calls `visit` with the keys of each block of `bytes`, and the index of its first.
fn for_keys(codec: &Codec, bytes: &[u8], visit: &mut dyn FnMut(usize, &[u64])) {
    let (mut keys, size, codec) = ([0; BLOCK], codec.bytes as usize, *codec);
    for (block, bytes) in bytes.chunks(BLOCK * size).enumerate() {
        with_simd(
            #[inline(always)]
            || match size {
                8 => zip_values(&codec, bytes, &mut keys, move |value: u64, key| *key = codec.key(value)),
                _ => zip_values(&codec, bytes, &mut keys, move |value: u32, key| {
                    *key = codec.key(value).into()
                }),
            },
        );
        visit(block * BLOCK, &keys[..bytes.len() / size]);
    }
}

/// For each of `ranks`, its key, and its rank among the values with that key.
fn select(codec: &Codec, row: &[u8], ranks: &[u64]) -> Vec<(u64, u64)> {
    let mut found = Vec::from_iter(ranks.iter().map(|&rank| (0, rank)));
    let mut known = 8 * codec.bytes as u32;
    while known > 0 {
        let shift = known.saturating_sub(DIGIT_BITS);
        let digits = 1 << (known - shift);
        let mut prefixes: Vec<u64> = Vec::new();
        for &(prefix, _) in &found {
            if let Err(place) = prefixes.binary_search(&prefix) {
                prefixes.insert(place, prefix);
            }
        }
        let totals = Mutex::new(vec![0u64; prefixes.len() * digits]);
        map_bands(codec, row, &|_, band| {
            let (count, turns) = match prefixes.len() {
                ..=FEW_PREFIXES => (count_by_comparing as Count, TURNS),
                _ => (count_by_searching as Count, 1),
            };
            let mut counts = vec![0u32; prefixes.len() * digits * turns + BLOCK];
            for_keys(codec, band, &mut |_, keys| count(keys, &prefixes, shift, digits, &mut counts));
            for (total, counts) in lock(&totals).iter_mut().zip(counts.chunks(turns)) {
                *total += u64::from(counts.iter().sum::<u32>());
            }
        });
        let totals = lock(&totals);
        for (prefix, rank) in &mut found {
            for &count in &totals[prefixes.partition_point(|other| other < prefix) * digits..] {
                let Some(rest) = rank.checked_sub(count) else { break };
                (*prefix, *rank) = (*prefix + (1 << shift), rest);
            }
        }
        known = shift;
    }
    found
}

/// Counts the digit from bit `shift` on of each key that starts with one of the prefixes.
type Count = fn(keys: &[u64], prefixes: &[u64], shift: u32, digits: usize, counts: &mut [u32]);

/// Other keys are counted in a block's worth of spare places at the end.
fn count_by_comparing(keys: &[u64], prefixes: &[u64], shift: u32, digits: usize, counts: &mut [u32]) {
    with_simd(
        #[inline(always)]
        move || {
            let (mut places, spare) = ([0u32; BLOCK], (counts.len() - BLOCK) as u32);
            let mut least = spare;
            places.iter_mut().zip(spare..).for_each(|(place, spare)| *place = spare);
            for (&prefix, first) in prefixes.iter().zip((0..).step_by(digits)) {
                for (index, (place, key)) in places.iter_mut().zip(keys).enumerate() {
                    let digit = key.wrapping_sub(prefix) >> shift;
                    let own = (digit as u32).wrapping_add(first).wrapping_mul(TURNS as u32)
                        | (index as u32 % TURNS as u32);
                    *place = select_unpredictable(digit < digits as u64, own, *place);
                    least = least.min(*place);
                }
            }
            if least < spare {
                places[..keys.len()].iter().for_each(|&place| counts[place as usize] += 1);
            }
        },
    );
}

fn count_by_searching(keys: &[u64], prefixes: &[u64], shift: u32, digits: usize, counts: &mut [u32]) {
    let (first, span) =
        (prefixes[0], ((prefixes[prefixes.len() - 1] - prefixes[0]) >> shift) + digits as u64);
    for key in keys.iter().copied().filter(|key| key.wrapping_sub(first) >> shift < span) {
        let index = prefixes.partition_point(|&prefix| prefix <= key).max(1) - 1;
        if let digit = (key.wrapping_sub(prefixes[index]) >> shift) as usize
            && digit < digits
        {
            counts[index * digits + digit] += 1;
        }
    }
}

pub fn quantiles(rows: HostRows, row: usize, fractions: &[f64], out: &mut [f64]) {
    let (codec, bytes) = (&rows.codec, rows.row(row));
    let count = match codec.is_float() {
        true => map_bands(codec, bytes, &|_, band| match rows.size() {
            8 => kept::<u64>(codec, bytemuck::cast_slice(band)),
            _ => kept::<u32>(codec, bytemuck::cast_slice(band)),
        })
        .into_iter()
        .sum(),
        false => Some(rows.places(row).len()),
    };
    let Some(count @ 1..) = count else { return out.fill(f64::NAN) };
    let positions = fractions.iter().map(|&fraction| Position::new(fraction, count as u64));
    let ranks = Vec::from_iter(positions.clone().flat_map(|at| [at.rank, at.upper_rank()]));
    let keys = Vec::from_iter(ranks.chunks(RANKS_AT_ONCE).flat_map(|ranks| select(codec, bytes, ranks)));
    let value = |(key, _)| codec.key_as_f64(key);
    for ((quantile, at), &[lower, upper]) in out.iter_mut().zip(positions).zip(keys.as_chunks().0) {
        *quantile = at.between(value(lower), value(upper));
    }
}

/// The columns of the row's first `k` values in sorted order. Those of equal values are in order, and no others.
pub fn first_columns(rows: HostRows, row: usize, k: usize) -> Vec<u64> {
    let (codec, bytes, k) = (&rows.codec, rows.row(row), k.min(rows.places(row).len()));
    let (last, ties) = select(codec, bytes, &[k as u64 - 1])[0];
    let picked = map_bands(codec, bytes, &|start, band| {
        let [mut lesser, mut equal] = [Vec::new(), Vec::new()];
        for_keys(codec, band, &mut |first, keys| {
            let wants_ties = equal.len() as u64 <= ties;
            let is_wanted = move |any, &key: &u64| any | (key < last) | wants_ties & (key == last);
            if !with_simd(
                #[inline(always)]
                move || keys.iter().fold(false, is_wanted),
            ) {
                return;
            }
            for (column, &key) in ((start + first) as u64..).zip(keys).filter(|&(_, &key)| key <= last) {
                if key < last {
                    lesser.push(column);
                } else if equal.len() as u64 <= ties {
                    equal.push(column);
                }
            }
        });
        [lesser, equal]
    });
    (0..2).flat_map(|kind| picked.iter().flat_map(move |lists| &lists[kind])).copied().take(k).collect()
}
