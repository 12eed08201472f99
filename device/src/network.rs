//! Sorting networks, for the items in a thread's registers and for a *team* of threads.
//!
//! A network compares and swaps fixed pairs of items, whatever they hold. So it has no branches, its items stay in
//! registers, and its time does not depend on the values. It is not stable.
//!
//! 1. Each thread sorts its own items by Batcher's odd-even merge sort.
//! 2. Sorted runs of 1, 2, 4 and more threads are merged in pairs by a bitonic merge. Its first step compares
//!    each item of the lower run with its mirror image in the upper run. Each later step halves the distance, first
//!    between threads and then within each thread.
//!
//! Every comparison moves the lesser item to the lower place. A thread that the team lacks would therefore only ever
//! hold the greatest items, and can be left out: a team may have any size.

use core::hint::select_unpredictable;

use bytemuck::Pod;

use crate::unroll::unrolled;
use crate::{Shared, arch, thread, warp};

/// The most items that a thread holds.
pub const MOST_ITEMS: usize = 32;

/// The order in which items are sorted.
pub trait Precedes<T: Copy> {
    /// Whether `a` comes strictly before `b`.
    fn precedes(&self, a: T, b: T) -> bool;

    /// The two items in order. `turn` counts the network's comparisons.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn in_order(&self, a: T, b: T, _turn: usize) -> [T; 2] {
        let swaps = self.precedes(b, a);
        [select_unpredictable(swaps, b, a), select_unpredictable(swaps, a, b)]
    }

    /// The earlier of two items for the lower of two threads, and the later for the upper. Of two items that tie,
    /// each thread keeps its own.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn keep(&self, own: T, other: T, is_lower: bool) -> T {
        let (first, second) = select_unpredictable(is_lower, (other, own), (own, other));
        select_unpredictable(self.precedes(first, second), other, own)
    }
}

impl<T: Copy, F: Fn(T, T) -> bool> Precedes<T> for F {
    #[inline(always)]
    fn precedes(&self, a: T, b: T) -> bool {
        self(a, b)
    }
}

/// The comparisons that sort 1, 2, 4, 8, 16 and 32 items.
const COMPARISONS: [usize; 6] = [0, 1, 5, 19, 63, 191];

/// The odd-even merge sort of [`MOST_ITEMS`]. It finishes each run before it starts the next, so its first
/// comparisons are the network for any smaller power of two.
const PAIRS: [[u8; 2]; COMPARISONS[5]] = {
    let (mut pairs, mut count, mut end) = ([[0; 2]; COMPARISONS[5]], 0, 2);
    while end <= MOST_ITEMS {
        // Merge the two halves of each run that ends here.
        let mut half = 1;
        while end.is_multiple_of(2 * half) {
            let mut distance = half;
            while distance > 0 {
                let mut place = 0;
                while place + distance < 2 * half {
                    if (place & distance == 0) == (distance == half) {
                        let lower = end - 2 * half + place;
                        pairs[count] = [lower as u8, (lower + distance) as u8];
                        count += 1;
                    }
                    place += 1;
                }
                distance /= 2;
            }
            half *= 2;
        }
        end += 2;
    }
    assert!(count == pairs.len());
    pairs
};

/// Sorts a thread's items, whose number is a constant power of two up to [`MOST_ITEMS`].
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn sort_own<T: Copy>(items: &mut [T], order: &impl Precedes<T>) {
    let count = COMPARISONS[items.len().ilog2() as usize];
    unrolled(count.div_ceil(32), |batch| {
        unrolled((count - 32 * batch).min(32), |index| {
            let [lower, upper] = PAIRS[32 * batch + index].map(usize::from);
            [items[lower], items[upper]] = order.in_order(items[lower], items[upper], 32 * batch + index);
        });
    });
}

/// Sorts a thread's items if they first rise and then fall, or are a rotation of that.
#[cfg_attr(target_os = "cuda", inline(always))]
fn merge_own<T: Copy, const N: usize>(items: &mut [T; N], order: &impl Precedes<T>) {
    unrolled(N.ilog2() as usize, |step| {
        let distance = N >> (step + 1);
        unrolled(N / 2, |pair| {
            let lower = 2 * pair - pair % distance;
            [items[lower], items[lower + distance]] =
                order.in_order(items[lower], items[lower + distance], step + pair);
        });
    });
}

/// A thread's place among neighbouring threads that sort their items together.
///
/// A team lies within a warp, or starts with one.
#[derive(Clone, Copy)]
pub struct Team {
    /// The thread's index in its block.
    pub thread: u32,
    /// The thread's index in the team.
    pub member: u32,
    pub size: u32,
    /// At least the size of every team in the warp, and the same for all its lanes. Above 32, the same for the block.
    pub largest: u32,
}

/// Shared memory through which the warps of a team exchange items, `at_once` from each of `threads` at a time.
#[derive(Clone, Copy)]
pub struct Exchange<T> {
    pub cells: Shared<T>,
    /// The size of the block.
    pub threads: u32,
    /// A constant that divides the number of a thread's items.
    pub at_once: usize,
}

/// Merges the sorted items of a team's threads, so that the first member holds the first `N` of all.
///
/// The whole warp calls this, and with a team of several warps the whole block. Such a team needs an `exchange`, whose
/// first use follows a barrier here, and whose last use is followed by one.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn merge_team<T: Pod, const N: usize>(
    items: &mut [T; N],
    team: Team,
    exchange: Option<Exchange<T>>,
    order: &impl Precedes<T>,
) {
    const { assert!(N.is_power_of_two() && N <= MOST_ITEMS, "a thread sorts 1, 2, 4, 8, 16 or 32 items") };
    let mut half = 1;
    while half < team.largest {
        half = arch::keep_rolled(half);
        // With its items reversed, an upper thread has each where its partner has the mirror image. The later steps
        // work on the reversed items just as well.
        let is_upper = team.member & half != 0;
        unrolled(N / 2, |slot| {
            let (a, b) = (items[slot], items[N - 1 - slot]);
            items[slot] = select_unpredictable(is_upper, b, a);
            items[N - 1 - slot] = select_unpredictable(is_upper, a, b);
        });
        let (mut distance, mut flipped) = (half, 2 * half - 1);
        while distance > 0 {
            distance = arch::keep_rolled(distance);
            let partner = Some(team.member ^ flipped).filter(|&partner| partner < team.size);
            let other = team.thread - team.member + partner.unwrap_or(team.member);
            let is_lower = team.member & distance == 0;
            match exchange {
                Some(exchange) if distance >= warp::SIZE => {
                    exchange.step(items, [team.thread, other], is_lower, order)
                }
                _ => unrolled(N, |slot| {
                    let theirs = warp::shuffle(items[slot], other % warp::SIZE);
                    items[slot] = order.keep(items[slot], theirs, is_lower);
                }),
            }
            distance /= 2;
            flipped = distance;
        }
        merge_own(items, order);
        half *= 2;
    }
}

impl<T: Pod> Exchange<T> {
    /// Compares each item with that of the thread `other`.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn step<const N: usize>(
        self,
        items: &mut [T; N],
        [own, other]: [u32; 2],
        is_lower: bool,
        order: &impl Precedes<T>,
    ) {
        let threads = self.threads as usize;
        // One check serves all threads, which keeps it out of the way of the shuffles.
        let cells = self.cells.part(0, self.at_once * threads);
        let (own, other) = (own as usize, other as usize);
        unrolled(N / self.at_once, |batch| {
            let items = &mut items[batch * self.at_once..];
            thread::sync_threads();
            // SAFETY: both threads are among `threads`, whose room was checked.
            unrolled(self.at_once, |slot| unsafe {
                cells.write_unchecked(own + slot * threads, items[slot])
            });
            thread::sync_threads();
            unrolled(self.at_once, |slot| {
                // SAFETY: as above.
                items[slot] = order.keep(
                    items[slot],
                    unsafe { cells.read_unchecked(other + slot * threads) },
                    is_lower,
                );
            });
        });
        thread::sync_threads();
    }
}
