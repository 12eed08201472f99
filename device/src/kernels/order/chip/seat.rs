//! Finding each round's rows, and seating the threads at them.
//!
//! Short rows: each warp has an equal share of the merge path, and owns the rows that start in it. It looks at 32 rows
//! at a time, and seats them in order until its lanes run out. An empty row takes no lane, and a row that is too long
//! is passed over. So a round's values lie side by side.
//!
//! Medium rows come from a list for each class. A block takes as many rows of one class as it has warps for.

use super::Work;
use crate::kernels::order::key::Codec;
use crate::kernels::order::params::{CLASSES, prefetch_line};
use crate::kernels::order::tuning::{ROW_WEIGHT, WARPS};
use crate::network::Team;
use crate::unroll::unrolled;
use crate::{Slice, arch, thread, warp};

/// A thread's place at a row.
#[derive(Clone, Copy)]
pub struct Seat {
    pub row: u64,
    /// Where the row starts on the stage.
    pub place: u32,
    /// The row's length, or 0 for a thread without a row.
    pub len: u32,
    pub team: Team,
}

/// What a warp does in one round.
#[derive(Clone, Copy)]
pub struct Round {
    /// Where the warp's values start among the results, and on the stage.
    pub start: u64,
    pub place: u32,
    /// The number of the warp's values.
    pub len: u32,
    /// At least the length of the longest row.
    pub longest: u32,
    pub seat: Seat,
    /// The values between two rows of the input. Only medium rows have any, and a warp has one of those.
    gap: u64,
}

impl Round {
    /// Where the warp's values start in the input.
    #[inline(always)]
    pub fn source(&self) -> u64 {
        self.start + self.seat.row * self.gap
    }

    /// The index in the input of the value at `place`, which is in one of the warp's rows.
    #[inline(always)]
    pub fn source_of(&self, place: u32) -> u64 {
        self.source().wrapping_sub(self.place.into()).wrapping_add(place.into())
    }

    /// Starts to bring the round's own values into the cache, or as many after them, or both.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn prefetch(&self, codec: &Codec, values: Slice<u8>, own: bool, next: bool) {
        let (first, len) = (self.source() * codec.bytes, self.len * codec.bytes as u32);
        if own {
            prefetch_line(values, first, len, lane());
        }
        if next {
            prefetch_line(values, first + u64::from(len), len + len / 2, lane());
        }
    }
}

/// The thread's index. What follows from it is worked out where it is used, and takes no registers during the sort.
#[inline(always)]
pub fn own_thread() -> u32 {
    arch::opaque_32(thread::thread_idx_x())
}

#[inline(always)]
fn lane() -> u32 {
    own_thread() % warp::SIZE
}

/// The warp's index in its block. The shuffle shows the compiler that all lanes agree on it.
#[inline(always)]
fn warp_index() -> u32 {
    warp::shuffle(own_thread() / warp::SIZE, 0)
}

/// A warp's way through its rounds, in which a thread takes `N` values.
pub struct Seats<const N: usize> {
    work: Work,
    /// The next short row, or the block's next job of medium rows.
    next: u64,
    /// The first short row after the warp's share.
    end: u64,
}

impl<const N: usize> Seats<N> {
    /// The most values of a warp.
    const WARP_LEN: u32 = warp::SIZE * N as u32;

    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn new(work: Work) -> Self {
        if !work.medium.is_empty() {
            return Self { work, next: thread::block_idx_x().into(), end: 0 };
        }
        let warps = u64::from(thread::block_idx_x()) * u64::from(thread::block_dim_x() / warp::SIZE);
        let step = (warps + u64::from(warp_index())) * work.share;
        let next = first_row_from(work, step, 0, step.div_ceil(ROW_WEIGHT));
        let end = first_row_from(work, step + work.share, next, next + work.share.div_ceil(ROW_WEIGHT));
        Self { work, next, end }
    }

    /// The next round. `on_empty` gets each empty row, on one lane.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn next(&mut self, on_empty: impl Fn(u64)) -> Option<Round> {
        if self.work.medium.is_empty() { self.next_short(on_empty) } else { self.next_medium() }
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn next_short(&mut self, on_empty: impl Fn(u64)) -> Option<Round> {
        let (rows, lane, place) = (self.work.rows, lane(), own_thread() / warp::SIZE * Self::WARP_LEN);
        let alone = Team { thread: own_thread(), member: 0, size: 1, largest: 1 };
        let mut seat = Seat { row: 0, place, len: 0, team: alone };
        let (mut seated, mut first, mut staged) = (0, 0, 0);
        while self.next < self.end {
            let row = self.next + u64::from(lane);
            let (start, is_own) = (rows.start(row), row < self.end);
            let len = (rows.start(row + 1) - start).min(u64::from(Self::WARP_LEN) + 1) as u32;
            if lane < 2 {
                prefetch_line(rows.offsets.as_bytes(), 8 * (self.next + 64), u32::MAX, lane);
            }
            if seated == 0 {
                first = warp::shuffle(start, 0);
            }
            let row_place = place.wrapping_add(start.wrapping_sub(first) as u32);
            let empty = warp::ballot(len == 0);
            // Where each lane can have the row that it looked at, few of them are idle, and the seats need no search.
            let is_direct =
                seated == 0 && empty.count_ones() < 16 && warp::ballot(len > N as u32 || !is_own) == 0;
            let needs = if is_own { len.div_ceil(N as u32) } else { warp::SIZE + 1 };
            let ends = if is_direct { lane + 1 } else { seated + warp::inclusive_scan(needs, |a, b| a + b) };
            let taken = warp::ballot(ends <= warp::SIZE).count_ones();
            if lane < taken && len == 0 {
                on_empty(row);
            }
            if taken == 0 {
                if seated > 0 {
                    break;
                }
                self.next += 1;
                continue;
            }
            let now_seated = warp::shuffle(ends, taken - 1);
            staged = warp::shuffle(row_place.wrapping_add(len), taken - 1) - place;
            if is_direct {
                seat = Seat { row, place: row_place, len, team: alone };
            } else {
                // A lane sits at the first row whose team ends after it.
                let mut at = 0;
                unrolled(5, |turn| {
                    let step = 16 >> turn;
                    at += if warp::shuffle(ends, at + step - 1) <= lane { step } else { 0 };
                });
                let [end, len, place] = warp::shuffle([ends, len, row_place], at);
                if (seated..now_seated).contains(&lane) {
                    let size = len.div_ceil(N as u32);
                    let team = Team { member: lane + size - end, size, ..alone };
                    seat = Seat { row: self.next + u64::from(at), place, len, team };
                }
            }
            (self.next, seated) = (self.next + u64::from(taken), now_seated);
            if seated == warp::SIZE || taken < warp::SIZE && seated > 0 {
                break;
            }
        }
        if seated == 0 {
            return None;
        }
        let longest = Self::bound_of_longest(seat.len);
        seat.team.largest = longest.div_ceil(N as u32);
        Some(Round { start: first, place, len: staged, longest, seat, gap: rows.gap })
    }

    /// The least power of two from 8 on that no lane's `len` exceeds.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn bound_of_longest(len: u32) -> u32 {
        let mut bound = 8;
        while warp::ballot(len > bound) != 0 {
            bound = arch::keep_rolled(bound) * 2;
        }
        bound
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn next_medium(&mut self) -> Option<Round> {
        let Work { rows, medium, counters, .. } = self.work;
        // The longest rows go first, so that the last jobs are the shortest.
        let (mut job, mut class) = (self.next, CLASSES - 1);
        let (count, warps) = loop {
            let (count, warps) = (counters.read(class), 2u32 << class);
            let jobs = (count * u64::from(warps)).div_ceil(WARPS as u64);
            if job < jobs {
                break (count, warps);
            }
            (job, class) = (job - jobs, class.checked_sub(1)?);
        };
        self.next += u64::from(thread::grid_dim_x());

        let own = warp_index();
        let (index, part) = ((job * WARPS as u64 + u64::from(own)) >> (class + 1), own & (warps - 1));
        let listed = medium.get(class * (medium.len() / CLASSES) + index.min(count - 1) as usize);
        let row = listed.filter(|_| index < count).unwrap_or(rows.count);
        let (len, column, size) = (rows.len_of(row) as u32, part * Self::WARP_LEN, warps * warp::SIZE);
        let team = Team { thread: own_thread(), member: part * warp::SIZE + lane(), size, largest: size };
        Some(Round {
            gap: rows.gap,
            start: rows.start(row) + u64::from(column),
            place: own * Self::WARP_LEN,
            len: len.saturating_sub(column).min(Self::WARP_LEN),
            longest: warps * Self::WARP_LEN,
            seat: Seat { row, place: (own - part) * Self::WARP_LEN, len, team },
        })
    }
}

/// The first of the rows `low..high` that starts at `step` of the merge path or later, or else the end of those rows.
/// The warp's 32 probes cut the range to a 32nd in each turn.
#[cfg_attr(target_os = "cuda", inline(always))]
fn first_row_from(work: Work, step: u64, mut low: u64, high: u64) -> u64 {
    let mut high = high.min(work.rows.count);
    while low < high {
        let stride = (high - low).div_ceil(warp::SIZE.into());
        let probe = low + u64::from(lane() + 1) * stride - 1;
        let is_before = probe < high && work.rows.start(probe) + probe * ROW_WEIGHT < step;
        low += u64::from(warp::ballot(is_before).count_ones()) * stride;
        high = high.min(low + stride - 1);
    }
    low
}
