//! Sorting items that fit the cache, without a branch on a comparison.
//!
//! A short *run* of items waits until there are as many of about its length as a line of the cache has items. Those runs
//! are laid side by side, and one sorting network sorts them all with vector instructions.
//!
//! More items are first split into buckets by the highest bits in which they differ. Neighbouring buckets then make
//! runs. Buckets that hold no wanted rank are dropped, which makes this a selection too.

use std::ops::Range;
use std::sync::OnceLock;

use bytemuck::Zeroable;

use super::item::{Item, Line};
use crate::sys::with_simd;

/// The lengths of the runs that are sorted together differ by less than this, or by a quarter.
const CLASS_STEP: usize = 4;
/// The longest run of any item.
const LONGEST_RUN: usize = 512;
/// Neighbouring buckets make one run up to this many items.
const JOINED_RUN: usize = 64;
/// The most bits by which items are split at once.
const MOST_BITS: u32 = 11;

pub struct Sorter<I: Item> {
    pub items: Vec<I>,
    spare: Vec<I>,
    lines: Vec<Line<I>>,
    /// The runs that wait, for each multiple of [`CLASS_STEP`].
    waiting: Vec<Vec<Range<usize>>>,
}

impl<I: Item> Sorter<I> {
    const LANES: usize = size_of::<Line<I>>() / size_of::<I>();

    pub fn new() -> Self {
        Self { items: Vec::new(), spare: Vec::new(), lines: Vec::new(), waiting: Vec::new() }
    }

    /// Sorts a range of the items by the time of [`finish`](Self::finish). Only those that belong in `wanted`, which
    /// lies within it, are sure to be there.
    #[inline]
    pub fn sort(&mut self, range: Range<usize>, wanted: Range<usize>) {
        // A few ranks are found sooner by buckets than by a long network.
        let is_few = range.len() > 2 * JOINED_RUN && 4 * wanted.len() < range.len();
        if is_few || range.len() > I::LONGEST_RUN {
            self.split(range, wanted);
        } else if range.len() > 1 {
            let step = CLASS_STEP.max(range.len().next_power_of_two() / 8);
            let class = ((range.len() + step - 1) & !(step - 1)) / CLASS_STEP;
            if self.waiting.len() <= class {
                self.waiting.resize(class + 1, Vec::new());
            }
            self.waiting[class].push(range);
            if self.waiting[class].len() == Self::LANES {
                self.sort_class(class);
            }
        }
    }

    pub fn finish(&mut self) {
        for class in (0..self.waiting.len()).rev() {
            // Shorter runs take the lanes that would be idle.
            let (shorter, [runs, ..]) = self.waiting.split_at_mut(class) else { continue };
            if !runs.is_empty() {
                runs.extend(
                    shorter
                        .iter_mut()
                        .rev()
                        .flat_map(|runs| std::iter::from_fn(|| runs.pop()))
                        .take(Self::LANES - runs.len()),
                );
                self.sort_class(class);
            }
        }
    }

    #[inline(never)]
    fn sort_class(&mut self, class: usize) {
        let (len, runs) = (class * CLASS_STEP, &mut self.waiting[class]);
        let mut padding = Line::<I>::zeroed();
        padding.as_mut().fill(I::LAST);
        self.lines.clear();
        self.lines.resize(len, padding);
        let lines = &mut self.lines[..];
        for (lane, run) in (0..Self::LANES).zip(runs.iter()) {
            lines
                .iter_mut()
                .zip(&self.items[run.clone()])
                .for_each(|(line, item)| line.as_mut()[lane] = *item);
        }
        with_simd(
            #[inline(always)]
            || {
                for &[lower, upper] in network(class) {
                    let (mut a, mut b) = (lines[usize::from(lower)], lines[usize::from(upper)]);
                    a.as_mut()
                        .iter_mut()
                        .zip(b.as_mut())
                        .for_each(|(a, b)| (*a, *b) = ((*a).min(*b), (*a).max(*b)));
                    (lines[usize::from(lower)], lines[usize::from(upper)]) = (a, b);
                }
            },
        );
        for (lane, run) in (0..Self::LANES).zip(runs.drain(..)) {
            lines.iter().zip(&mut self.items[run]).for_each(|(line, item)| *item = line.as_ref()[lane]);
        }
    }

    #[inline(never)]
    fn split(&mut self, range: Range<usize>, wanted: Range<usize>) {
        let items = &self.items[range.clone()];
        let (least, greatest) = with_simd(
            #[inline(always)]
            || {
                items.iter().fold((items[0], items[0]), |(least, greatest), &item| {
                    (least.min(item), greatest.max(item))
                })
            },
        );
        let shift = greatest.bits_above(least).saturating_sub((items.len().ilog2() - 2).min(MOST_BITS));
        let bucket = move |item: I| item.bucket(least, shift);
        let mut next = vec![0u32; bucket(greatest) + 1];
        items.iter().for_each(|&item| next[bucket(item)] += 1);
        next.iter_mut().fold(range.start as u32, |start, count| start + std::mem::replace(count, start));

        let [first, last] = [wanted.start, wanted.end - 1]
            .map(|rank| next.partition_point(|&start| start as usize <= rank) - 1);
        self.spare.resize(self.spare.len().max(items.len()), least);
        let (spare, mut kept) = (&mut self.spare[..items.len()], 0);
        if last - first + 1 == next.len() {
            spare.copy_from_slice(items);
            kept = items.len();
        } else {
            for &item in items {
                spare[kept] = item;
                kept += usize::from(bucket(item).wrapping_sub(first) <= last - first);
            }
        }
        let (items, mut run) = (&mut self.items[..], next[first] as usize..next[first] as usize);
        for &item in &spare[..kept] {
            let place = &mut next[bucket(item)];
            items[*place as usize] = item;
            *place += 1;
        }
        if shift == 0 {
            return;
        }
        for end in next[first..=last].iter().map(|&end| end as usize).chain([usize::MAX]) {
            if end - run.start > JOINED_RUN.min(I::LONGEST_RUN) && !run.is_empty() {
                self.sort(run.clone(), wanted.start.max(run.start)..wanted.end.min(run.end));
                run.start = run.end;
            }
            run.end = end;
        }
    }
}

/// Batcher's odd-even merge sort for the runs of a class.
fn network(class: usize) -> &'static [[u16; 2]] {
    static NETWORKS: [OnceLock<Vec<[u16; 2]>>; LONGEST_RUN / CLASS_STEP + 1] = [const { OnceLock::new() }; _];
    NETWORKS[class].get_or_init(|| {
        let (len, mut pairs) = (class * CLASS_STEP, Vec::new());
        for half in (0..len.next_power_of_two().ilog2()).map(|power| 1 << power) {
            for distance in (0..=usize::ilog2(half)).map(|halvings| half >> halvings) {
                let is_lower = |&place: &usize| {
                    (place & distance == 0) == (distance == half) && place % (2 * half) + distance < 2 * half
                };
                pairs.extend(
                    (0..len - distance)
                        .filter(is_lower)
                        .map(|lower| [lower as u16, (lower + distance) as u16]),
                );
            }
        }
        pairs
    })
}
