//! Splitting items that fit the cache into buckets.
//!
//! Buckets of equal width are the cheapest. But an outlier, or integers of every magnitude, leave most items in one of
//! them, time after time. Then a sorted sample of the items gives the bounds of the buckets instead.

use std::hint::select_unpredictable;

use super::item::Item;
use crate::sys::with_simd;

/// The most bits by which items are split at once.
const MOST_BITS: u32 = 11;
/// The buckets that a sample bounds, and the fewest items that repay one.
const SAMPLED: usize = 16;
pub const FEWEST_FOR_SAMPLE: usize = 8 * SAMPLED;
/// The counts of each bucket, which neighbouring items take in turn. A count that has just grown is slow to grow again.
const TURNS: usize = 4;
/// The most buckets whose counts fit the first cache so often, beside the items.
const MOST_WITH_TURNS: usize = 512;
/// The items are dealt into so many hands to bound the first ranks.
const HANDS: usize = 16;

/// Buckets of equal width.
#[derive(Clone, Copy)]
pub struct Even<I> {
    least: I,
    shift: u32,
    count: usize,
}

impl<I: Item> Even<I> {
    /// The buckets for at least 16 items, unless all are equal.
    pub fn of(items: &[I]) -> Option<Self> {
        let (least, greatest) = with_simd(
            #[inline(always)]
            move || {
                items.iter().fold((items[0], items[0]), |(least, greatest), &item| {
                    (least.min(item), greatest.max(item))
                })
            },
        );
        let shift = greatest.bits_above(least).saturating_sub((items.len().ilog2() - 2).min(MOST_BITS));
        (least < greatest).then(|| Self { least, shift, count: greatest.bucket(least, shift) + 1 })
    }

    #[inline(always)]
    pub fn bucket(self, item: I) -> usize {
        item.bucket(self.least, self.shift)
    }

    /// Whether the items of each bucket are equal.
    pub fn is_exact(self) -> bool {
        self.shift == 0
    }

    pub fn sizes(self, items: &[I]) -> Vec<u32> {
        let mut sizes = vec![0; self.count];
        items.iter().for_each(|&item| sizes[self.bucket(item)] += 1);
        sizes
    }

    /// Moves each item to the place that `next` gives for its bucket.
    #[inline(never)]
    pub fn distribute(self, items: &mut [I], spare: &mut [I], next: &mut [u32]) {
        spare.copy_from_slice(items);
        spare.iter().for_each(|&item| put(item, &mut next[self.bucket(item)], items));
    }

    /// Writes the number of each item's bucket, and gives the size of each.
    #[inline(never)]
    pub fn number(self, items: &[I], numbers: &mut Vec<u16>) -> Vec<u32> {
        numbers.resize(items.len(), 0);
        let out = &mut numbers[..];
        with_simd(
            #[inline(always)]
            move || out.iter_mut().zip(items).for_each(|(number, &item)| *number = self.bucket(item) as u16),
        );
        sizes(numbers, self.count)
    }
}

/// Whether one bucket has most of `len` items.
pub fn is_lopsided(sizes: &[u32], len: usize) -> bool {
    sizes.iter().fold(0, |most, &size| size.max(most)) as usize > len / 3 * 2
}

/// As [`Even::number`], for buckets that a sample bounds. Does nothing if many items are equal, which no bounds part.
#[inline(never)]
pub fn number_by_sample<I: Item>(items: &[I], numbers: &mut Vec<u16>) -> Option<Vec<u32>> {
    // Uneven steps, for items that repeat a pattern.
    let step = items.len() / SAMPLED;
    let mut bounds: [I; SAMPLED] = std::array::from_fn(|index| items[index * step + index * 5 % 8]);
    bounds.sort_unstable();
    if bounds.windows(SAMPLED / 2).any(|part| part.first() == part.last()) {
        return None;
    }
    numbers.resize(items.len(), 0);
    let out = &mut numbers[..];
    with_simd(
        #[inline(always)]
        move || {
            if size_of::<I>() > 8 {
                for (number, &item) in out.iter_mut().zip(items) {
                    let search = |at: usize, half: usize| {
                        select_unpredictable(bounds[at + half] <= item, at + half, at)
                    };
                    *number = (1..SAMPLED.ilog2() + 1).map(|level| SAMPLED >> level).fold(0, search) as u16;
                }
                return;
            }
            for (number, &item) in out.iter_mut().zip(items) {
                *number = bounds[1..]
                    .iter()
                    .fold(I::zeroed(), |count, &bound| count + I::from(bound <= item))
                    .bucket(I::zeroed(), 0) as u16;
            }
        },
    );
    Some(sizes(numbers, SAMPLED))
}

/// Moves the items of the buckets from `first` to `last` to the places that `next` gives.
pub fn distribute_numbered<I: Item>(
    items: &mut [I],
    spare: &mut [I],
    numbers: &mut [u16],
    next: &mut [u32],
    first: usize,
    last: usize,
) {
    let mut kept = 0;
    if first == last {
        for (&item, &number) in items.iter().zip(&*numbers) {
            spare[kept] = item;
            kept += usize::from(usize::from(number) == first);
        }
        items[next[first] as usize..][..kept].copy_from_slice(&spare[..kept]);
        next[first] += kept as u32;
        return;
    }
    for (index, &item) in items.iter().enumerate() {
        let number = numbers[index];
        (spare[kept], numbers[kept]) = (item, number);
        kept += usize::from(usize::from(number).wrapping_sub(first) <= last - first);
    }
    spare[..kept]
        .iter()
        .zip(numbers)
        .for_each(|(&item, number)| put(item, &mut next[usize::from(*number)], items));
}

#[inline(always)]
fn put<I>(item: I, next: &mut u32, items: &mut [I]) {
    items[*next as usize] = item;
    *next += 1;
}

fn sizes(numbers: &[u16], buckets: usize) -> Vec<u32> {
    if buckets > MOST_WITH_TURNS || numbers.len() < FEWEST_FOR_SAMPLE {
        let mut sizes = vec![0; buckets];
        numbers.iter().for_each(|&number| sizes[usize::from(number)] += 1);
        return sizes;
    }
    let (mut counts, (rounds, rest)) = (vec![0; TURNS * buckets], numbers.as_chunks::<TURNS>());
    let by_bucket = counts.as_chunks_mut::<TURNS>().0;
    for round in rounds {
        (0..TURNS).for_each(|turn| by_bucket[usize::from(round[turn])][turn] += 1);
    }
    rest.iter().for_each(|&number| by_bucket[usize::from(number)][0] += 1);
    for bucket in 0..buckets {
        counts[bucket] = counts[TURNS * bucket..][..TURNS].iter().sum();
    }
    counts.truncate(buckets);
    counts
}

/// An item that at least `count` items do not exceed, and mostly few more, if `count` is small enough.
///
/// The items are dealt into hands in turn, and vectors find the least of each hand. The bound is one of those.
pub fn bound_of_first<I: Item>(items: &[I], count: usize) -> Option<I> {
    (count <= HANDS && items.len() >= (2 * HANDS).max(8 * count)).then(|| {
        let mut least = with_simd(
            #[inline(always)]
            move || {
                let rounds = items.as_chunks::<HANDS>().0;
                let mut least = rounds[0];
                for round in &rounds[1..] {
                    for (least, &item) in least.iter_mut().zip(round) {
                        *least = select_unpredictable(item < *least, item, *least);
                    }
                }
                least
            },
        );
        least.sort_unstable();
        least[count - 1]
    })
}
