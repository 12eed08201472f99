//! Sorting items that fit the cache, without a branch on a comparison.
//!
//! A short *run* of items waits until there are as many of about its length as a line of the cache has items. Those runs
//! are laid side by side, and one sorting network sorts them all with vector instructions.
//!
//! More items are first split into buckets, as `buckets.rs` says. Neighbouring buckets then make
//! runs. Buckets that hold no wanted rank are dropped, which makes this a selection too. The first few ranks need no
//! buckets, only a bound on their items.

use std::ops::Range;
use std::sync::OnceLock;

use bytemuck::Zeroable;

use super::buckets::{
    Even, FEWEST_FOR_SAMPLE, bound_of_first, distribute_numbered, is_lopsided, number_by_sample,
};
use super::item::{Item, Line};
use crate::sys::with_simd;

/// The lengths of the runs that are sorted together differ by less than this, or by a quarter.
const CLASS_STEP: usize = 4;
/// The longest run of any item.
const LONGEST_RUN: usize = 512;
/// Neighbouring buckets make one run up to this many items.
const JOINED_RUN: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Split {
    Fair,
    /// One bucket of equal width got most items.
    Lopsided,
    /// One did though a sample gave the bounds. Equal widths at least end after so many bits.
    Hopeless,
}

pub struct Sorter<I: Item> {
    pub items: Vec<I>,
    spare: Vec<I>,
    /// The bucket of each item that is being split.
    numbers: Vec<u16>,
    /// How the split went that those items come from.
    earlier: Split,
    lines: Vec<Line<I>>,
    /// The runs that wait, for each multiple of [`CLASS_STEP`].
    waiting: Vec<Vec<Range<usize>>>,
}

impl<I: Item> Sorter<I> {
    const LANES: usize = size_of::<Line<I>>() / size_of::<I>();

    pub fn new() -> Self {
        Self {
            items: Vec::new(),
            spare: Vec::new(),
            numbers: Vec::new(),
            earlier: Split::Fair,
            lines: Vec::new(),
            waiting: Vec::new(),
        }
    }

    /// Sorts a range of the items by the time of [`finish`](Self::finish). Only those that belong in `wanted`, which
    /// lies within it, are sure to be there.
    #[inline]
    pub fn sort(&mut self, range: Range<usize>, wanted: Range<usize>) {
        // A few ranks are found sooner by buckets than by a long network.
        let is_few = range.len() > I::LONGEST_FOR_FEW && 4 * wanted.len() < range.len();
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

    /// Moves the items up to a bound to the front, if at least `count` but far from all of them are.
    fn keep_first(&mut self, range: Range<usize>, count: usize) -> Option<usize> {
        let items = &mut self.items[range];
        let (bound, spare, mut kept) = (bound_of_first(items, count)?, &mut self.spare[..items.len()], 0);
        for &item in &*items {
            spare[kept] = item;
            kept += usize::from(item <= bound);
        }
        // Of the items that equal the bound, any will do.
        if kept > 2 * count {
            let mut lesser = 0;
            for index in 0..kept {
                let item = spare[index];
                spare[lesser] = item;
                lesser += usize::from(item < bound);
            }
            kept = lesser.max(count);
            spare[lesser..kept].fill(bound);
        }
        (2 * kept <= items.len()).then(|| items[..kept].copy_from_slice(&spare[..kept])).map(|()| kept)
    }

    #[inline(never)]
    fn split(&mut self, range: Range<usize>, wanted: Range<usize>) {
        self.spare.resize(self.spare.len().max(range.len()), I::LAST);
        if let Some(kept) = self.keep_first(range.clone(), wanted.end - range.start) {
            return self.sort(range.start..range.start + kept, wanted);
        }
        let (items, len) = (&mut self.items[range.clone()], range.len());
        let (spare, numbers) = (&mut self.spare[..len], &mut self.numbers);
        let Some(even) = Even::of(items) else { return };
        // Written numbers pay where most items are dropped.
        let mut is_numbered = wanted.len() < len;
        let mut next = if is_numbered { even.number(items, numbers) } else { even.sizes(items) };

        let mut outcome = if self.earlier == Split::Hopeless { Split::Hopeless } else { Split::Fair };
        if !even.is_exact() && outcome == Split::Fair && is_lopsided(&next, len) {
            if len < FEWEST_FOR_SAMPLE {
                return items.sort_unstable();
            }
            outcome = Split::Lopsided;
            // A whole sort gets past one outlier sooner without a sample.
            if (is_numbered || self.earlier == Split::Lopsided)
                && let Some(sizes) = number_by_sample(items, numbers)
            {
                outcome = if is_lopsided(&sizes, len) { Split::Hopeless } else { Split::Fair };
                (next, is_numbered) = (sizes, true);
            }
        }
        next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let [first, last] = [wanted.start, wanted.end - 1]
            .map(|rank| next.partition_point(|&start| start as usize <= rank - range.start) - 1);
        let start = range.start + next[first] as usize;
        if is_numbered {
            distribute_numbered(items, spare, numbers, &mut next, first, last);
        } else {
            even.distribute(items, spare, &mut next);
        }
        if even.is_exact() {
            return;
        }
        let (mut run, earlier) = (start..start, std::mem::replace(&mut self.earlier, outcome));
        for end in next[first..=last].iter().map(|&end| range.start + end as usize).chain([usize::MAX]) {
            if end - run.start > JOINED_RUN.min(I::LONGEST_RUN) && !run.is_empty() {
                self.sort(run.clone(), wanted.start.max(run.start)..wanted.end.min(run.end));
                run.start = run.end;
            }
            run.end = end;
        }
        self.earlier = earlier;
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
