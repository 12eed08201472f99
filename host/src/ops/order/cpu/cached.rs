//! A stable sort of items that fit the cache, which has no branch on a comparison.
//!
//! A few items are sorted by counting, for each, the items that come before it. That takes quadratic time, but a vector
//! instruction makes eight comparisons. More items are first split into buckets by the highest bits in which their keys
//! differ. Buckets that hold no wanted rank are left unsorted, which makes this a selection too.

use std::ops::{AddAssign, Range};

use warpline_device::kernels::order::key::Word;

use crate::sys::with_simd;

/// The most items that are sorted by counting.
const MOST_COUNTED: usize = 96;
/// Neighbouring buckets are sorted together up to this many items.
const SMALL_RUN: usize = 16;
/// The items whose ranks are counted together.
const LANES: usize = 16;
/// The most bits by which items are split at once.
const MOST_BITS: u32 = 11;

/// A key, with the signed type in which vectors compare it.
pub trait Key: Word + Send + Sync {
    type Signed: bytemuck::Pod + Ord + AddAssign + From<bool> + Into<i64>;
}

impl Key for u32 {
    type Signed = i32;
}

impl Key for u64 {
    type Signed = i64;
}

/// Sorts items by their first word, at least so far that each rank for which `is_wanted` holds has its item.
///
/// `spare` is at least as long as `items`, whose first has the rank `first`.
pub fn sort<K: Key, const N: usize>(
    items: &mut [[K; N]],
    spare: &mut [[K; N]],
    first: usize,
    is_wanted: &dyn Fn(Range<usize>) -> bool,
) {
    if items.len() <= MOST_COUNTED {
        return if items.len() > 1 {
            with_simd(
                #[inline(always)]
                || by_counting(items, spare),
            )
        };
    }
    let (least, greatest) = with_simd(
        #[inline(always)]
        || {
            items.iter().fold((K::MAX, K::of(0)), |(least, greatest), item| {
                (least.min(item[0]), greatest.max(item[0]))
            })
        },
    );
    let Some(highest) = greatest.minus(least).into().checked_ilog2() else { return };
    let shift = (highest + 1).saturating_sub(items.len().ilog2().min(MOST_BITS));
    let bucket = |key: K| (key.minus(least) >> shift).into() as usize;
    let mut ends = vec![0u32; bucket(greatest) + 1];
    let spare = &mut spare[..items.len()];
    spare.copy_from_slice(items);
    spare.iter().for_each(|item| ends[bucket(item[0])] += 1);
    ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    for item in &*spare {
        let end = &mut ends[bucket(item[0])];
        items[*end as usize] = *item;
        *end += 1;
    }
    if shift == 0 {
        return;
    }
    let mut run = 0..0;
    for end in ends.into_iter().map(|end| end as usize).chain([usize::MAX]) {
        if end - run.start > SMALL_RUN && end > run.end {
            if run.len() > 1 && is_wanted(first + run.start..first + run.end) {
                sort(&mut items[run.clone()], spare, first + run.start, is_wanted);
            }
            run.start = run.end;
        }
        run.end = end;
    }
}

#[inline(always)]
fn by_counting<K: Key, const N: usize>(items: &mut [[K; N]], spare: &mut [[K; N]]) {
    let (len, zero) = (items.len(), K::Signed::from(false));
    let mut keys = [zero; MOST_COUNTED];
    for ((key, copy), item) in keys.iter_mut().zip(spare.iter_mut()).zip(&*items) {
        (*key, *copy) = (bytemuck::cast(item[0] ^ K::SIGN), *item);
    }
    for (chunk, own) in keys.as_chunks::<LANES>().0[..len.div_ceil(LANES)].iter().enumerate() {
        let (start, mut ranks) = (chunk * LANES, [zero; LANES]);
        let end = len.min(start + LANES);
        // An equal key comes first if it is earlier. `keep_rolled` keeps the vectors along the lanes, not the keys.
        for &key in &keys[..start] {
            keep_rolled();
            (0..LANES).for_each(|lane| ranks[lane] += (key <= own[lane]).into());
        }
        for (&key, index) in keys[start..end].iter().zip(0i32..) {
            keep_rolled();
            (0..LANES).for_each(|lane| {
                ranks[lane] += ((key < own[lane]) | (key == own[lane]) & (index < lane as i32)).into()
            });
        }
        for &key in &keys[end..len] {
            keep_rolled();
            (0..LANES).for_each(|lane| ranks[lane] += (key < own[lane]).into());
        }
        for (rank, item) in ranks.into_iter().zip(&spare[start..end]) {
            items[rank.into() as usize] = *item;
        }
    }
}

/// Keeps the compiler from running several turns of the enclosing loop in one vector.
#[inline(always)]
fn keep_rolled() {
    std::hint::black_box(());
}
