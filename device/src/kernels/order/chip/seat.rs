//! Finding each round's rows, and seating the threads at them.
//!
//! - Short rows of one length: each warp has equally many rows, and each lane's seat follows from its number.
//! - Other short rows: each warp has an equal share of the merge path, and owns the rows that start in it. It looks at
//!   32 rows at a time, and seats them in order until its lanes run out. An empty row takes no lane, and a row that is
//!   too long is passed over. So a round's values lie side by side.
//! - Medium rows come from a list for each class. A block takes as many rows of one class as it has warps for.

use crate::kernels::order::params::{CLASSES, LINE, RowsRef, parameter, prefetch_line};
use crate::kernels::order::tuning::{ROW_WEIGHT, WARPS};
use crate::network::Team;
use crate::unroll::unrolled;
use crate::{Pod, Slice, Zeroable, arch, thread, warp};

parameter! {
    /// The rows that a launch sorts: the short ones if `medium` is empty, and else those.
    Work {
        rows: RowsRef,
        /// A warp's share of short rows. If they are even, that is a number of rows. Otherwise it is a number of steps,
        /// where a row's end counts as `ROW_WEIGHT` steps and a value as one. It is far below 2^32.
        share: u64,
        even: EvenSeats,
        /// The lists of medium rows, and their lengths.
        medium: Slice<u64>,
        counters: Slice<u64>,
    }
}

/// How a warp sits at short rows of one length.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct EvenSeats {
    /// The first row that is short.
    pub first_row: u64,
    /// The length of the longest such row, and the number of rows in a round.
    pub len: u32,
    pub rows: u32,
    /// The size of a team, and 2^16 divided by that, rounded up.
    pub team: u32,
    pub team_inverse: u32,
}

/// A thread's place at a row.
#[derive(Clone, Copy)]
pub struct Seat {
    pub row: u64,
    /// Where the row starts on the stage. Until the round is staged, that counts from the warp's first value.
    pub place: u32,
    /// The row's length, or 0 for a thread without a row.
    pub len: u32,
    /// The thread's index in its team, the team's size, and a bound for the sizes of all teams in the warp.
    pub member: u32,
    pub size: u32,
    pub largest: u32,
}

impl Seat {
    #[inline(always)]
    pub fn team(self) -> Team {
        Team { thread: own_thread(), member: self.member, size: self.size, largest: self.largest }
    }
}

/// What a warp does in one round.
#[derive(Clone, Copy)]
pub struct Round {
    /// Where the warp's values start among the results, and their number.
    pub start: u64,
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
    /// The short rows that are left of the warp's share.
    left: u32,
}

impl<const N: usize> Seats<N> {
    /// The most values of a warp.
    const WARP_LEN: u32 = warp::SIZE * N as u32;

    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn new(work: Work) -> Self {
        if !work.medium.is_empty() {
            return Self { work, next: thread::block_idx_x().into(), left: 0 };
        }
        let warps = u64::from(thread::block_idx_x()) * u64::from(thread::block_dim_x() / warp::SIZE);
        let step = (warps + u64::from(warp_index())) * work.share;
        if work.rows.offsets.is_empty() {
            let next = work.even.first_row + step;
            return Self { work, next, left: work.rows.count.saturating_sub(next).min(work.share) as u32 };
        }
        let next = first_row_from(work.rows, step, 0, step.div_ceil(ROW_WEIGHT));
        let end = first_row_from(work.rows, step + work.share, next, next + work.share.div_ceil(ROW_WEIGHT));
        Self { work, next, left: (end - next) as u32 }
    }

    /// The next round. `on_empty` gets each empty row, on one lane.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn next(&mut self, on_empty: impl Fn(u64)) -> Option<Round> {
        match (self.work.medium.is_empty(), self.work.rows.offsets.is_empty()) {
            (true, false) => self.next_uneven(on_empty),
            (true, true) => self.next_even(on_empty),
            (false, _) => self.next_medium(),
        }
    }

    /// How many values to stage for this round, which was the last. The stage gets more if it has room for another such
    /// round. This also starts to bring the offsets of those rounds into the cache.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn look_ahead(&self, round: &Round) -> u32 {
        let rows = self.work.rows;
        prefetch_line(rows.offsets.as_bytes(), 8 * self.next, (8 * self.left).min(16 * LINE as u32), lane());
        if self.left == 0 || 2 * round.len > Self::WARP_LEN {
            return round.len;
        }
        (rows.start(self.next + u64::from(self.left)) - round.start).min(Self::WARP_LEN.into()) as u32
    }

    #[inline(always)]
    fn pass(&mut self, rows: u32) {
        (self.next, self.left) = (self.next + u64::from(rows), self.left - rows);
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn next_even(&mut self, on_empty: impl Fn(u64)) -> Option<Round> {
        let Work {
            rows, even: EvenSeats { len: longest, rows: at_once, team: size, team_inverse, .. }, ..
        } = self.work;
        if self.left == 0 {
            return None;
        }
        let (count, index) = (self.left.min(at_once), (lane() * team_inverse) >> 16);
        let (start, row) = (self.next * rows.len, self.next + u64::from(index));
        let len = (rows.values - start).min((count * longest).into()) as u32;
        let (place, member) = (index * longest, lane() - index * size);
        // The lanes after the last full team have no partners.
        let (largest, size) = (size, if index < count { size } else { 0 });
        let seat = Seat { row, place, len: len.saturating_sub(place).min(longest), member, size, largest };
        if seat.len == 0 && index < count && member == 0 {
            on_empty(row);
        }
        self.pass(count);
        Some(Round { start, len, longest, seat, gap: 0 })
    }

    /// Where each of the next 32 rows starts, and its length. A row that is too long or not in the share gets one more
    /// than a warp holds.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn look(&self) -> (u64, u32) {
        let row = self.next as usize + lane().min(self.left - 1) as usize;
        // SAFETY: the share has a row left, and there is one more offset than there are rows.
        let [start, end] = unsafe {
            [self.work.rows.offsets.read_unchecked(row), self.work.rows.offsets.read_unchecked(row + 1)]
        };
        let fits = (lane() < self.left) & (end - start <= Self::WARP_LEN.into());
        (start, if fits { (end - start) as u32 } else { Self::WARP_LEN + 1 })
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn next_uneven(&mut self, on_empty: impl Fn(u64)) -> Option<Round> {
        if self.left == 0 {
            return None;
        }
        let (lane, (mut start, mut len)) = (lane(), self.look());
        let mut first = warp::shuffle(start, 0);
        let mut seat = Seat {
            row: self.next + u64::from(lane),
            place: (start - first) as u32,
            len,
            member: 0,
            size: 1,
            largest: 1,
        };
        // Where each lane can have the row that it looked at, and few would be idle, the seats need no search.
        if warp::ballot(len > N as u32) == 0 && warp::ballot(len == 0).count_ones() < 16 {
            if len == 0 {
                on_empty(seat.row);
            }
            self.pass(warp::SIZE);
            let longest = if warp::ballot(len > 8) == 0 { 8 } else { Self::bound_of_longest(len) };
            return Some(Round {
                start: first,
                len: warp::shuffle(seat.place + len, warp::SIZE - 1),
                longest,
                seat,
                gap: 0,
            });
        }

        let (mut seated, mut staged) = (0, 0);
        (seat.place, seat.len) = (0, 0);
        loop {
            let (ends, place) =
                (seated + warp::inclusive_scan(len.div_ceil(N as u32), |a, b| a + b), (start - first) as u32);
            let taken = warp::ballot(ends <= warp::SIZE).count_ones();
            if lane < taken && len == 0 {
                on_empty(self.next + u64::from(lane));
            }
            if taken > 0 {
                // A lane sits at the first row whose team ends after it.
                let (mut at, now_seated) = (0, warp::shuffle(ends, taken - 1));
                unrolled(5, |turn| {
                    let step = 16 >> turn;
                    at += if warp::shuffle(ends, at + step - 1) <= lane { step } else { 0 };
                });
                staged = warp::shuffle(place.wrapping_add(len), taken - 1);
                let [end, len, place] = warp::shuffle([ends, len, place], at);
                if (seated..now_seated).contains(&lane) {
                    let size = len.div_ceil(N as u32);
                    seat = Seat {
                        row: self.next + u64::from(at),
                        place,
                        len,
                        member: lane + size - end,
                        size,
                        largest: 1,
                    };
                }
                seated = now_seated;
            }
            self.pass(if seated == 0 { taken.max(1) } else { taken });
            if self.left == 0 || seated == warp::SIZE || seated > 0 && taken < warp::SIZE {
                break;
            }
            (start, len) = self.look();
            if seated == 0 {
                first = warp::shuffle(start, 0);
            }
        }
        let longest = Self::bound_of_longest(seat.len);
        seat.largest = longest.div_ceil(N as u32);
        (seated > 0).then_some(Round { start: first, len: staged, longest, seat, gap: 0 })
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
        let listed =
            medium.get(class * (arch::opaque(medium.len()) / CLASSES) + index.min(count - 1) as usize);
        let row = listed.filter(|_| index < count).unwrap_or(rows.count);
        let (len, column, size) = (rows.len_of(row) as u32, part * Self::WARP_LEN, warps * warp::SIZE);
        Some(Round {
            start: rows.start(row) + u64::from(column),
            len: len.saturating_sub(column).min(Self::WARP_LEN),
            longest: warps * Self::WARP_LEN,
            seat: Seat {
                row,
                place: column.wrapping_neg(),
                len,
                member: part * warp::SIZE + lane(),
                size,
                largest: size,
            },
            gap: rows.gap,
        })
    }
}

/// The first of the rows `low..high` that starts at `step` of the merge path or later, or else the end of those rows.
/// The warp's 32 probes cut the range to a 32nd in each turn.
#[cfg_attr(target_os = "cuda", inline(always))]
fn first_row_from(rows: RowsRef, step: u64, mut low: u64, high: u64) -> u64 {
    let mut high = high.min(rows.count);
    while low < high {
        let stride = (high - low).div_ceil(warp::SIZE.into());
        let probe = low + u64::from(lane() + 1) * stride - 1;
        let start = rows.offsets.get(probe.min(high) as usize).unwrap_or(0);
        low +=
            u64::from(warp::ballot(probe < high && start + probe * ROW_WEIGHT < step).count_ones()) * stride;
        high = high.min(low + stride - 1);
    }
    low
}
