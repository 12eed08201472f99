//! Spreads the values of jagged rows evenly over a launch, and tells each value its row and column.
//!
//! A thread for each row is slow when the rows are uneven: one thread works through a giant row while the others
//! idle, and neighbouring threads read far apart. A thread for each value has neither problem, but does not know
//! which row its value is in. [`for_each_value`] and [`for_each_place`] find that out.
//!
//! ```
//! use warpline_device::{JaggedRef, Slice, SliceMut, kernel, merge_path};
//!
//! kernel! {
//!     /// Subtracts from each value a number of its row.
//!     pub fn subtract(rows: JaggedRef<f64>, numbers: Slice<f64>, out: SliceMut<f64>) {
//!         merge_path::for_each_value(rows, |place, value| {
//!             out.write(place.index(), value - numbers.read(place.row()));
//!         });
//!     }
//! }
//!
//! let device = warpline::Device::emulator();
//! let rows = device.upload(warpline::Jagged::from(vec![vec![1.0, 3.0], vec![], vec![4.0, 5.0, 9.0]]))?;
//! let (means, mut out) = (device.reduce_rows(&rows, warpline::Mean)?, device.zeros(5)?);
//! device.launch(subtract(), merge_path::threads(rows.rows(), out.len()), (&rows, &means, &mut out))?;
//! assert_eq!(out.download()?, [-1.0, 1.0, -2.0, -1.0, 3.0]);
//! # Ok::<(), warpline::Error>(())
//! ```
//!
//! # How it works
//!
//! Merge the values and the ends of the rows into one sequence, the *merge path*. Each element is a *step*.
//!
//! ```text
//! rows     [a b] [] [c d e]
//! steps     a b |  |  c d e |      5 values and 3 row ends
//! shares   └───────┘ └───────┘     4 steps for each of two warps
//! ```
//!
//! 1. Each warp takes an equal *share* of the steps. Row ends count as work, so a million empty rows are spread
//!    over the warps just as one giant row is.
//! 2. The end of row `r` is step `offsets[r + 1] + r`, which grows with `r`. So a search in the offsets finds the row
//!    and the value at which a share starts.
//! 3. The warp walks its share in *tiles* of up to 256 values and 32 row ends. Each lane loads one row end, and
//!    every 32nd value. All of a tile's loads are in flight together.
//! 4. A value's row is the tile's first row plus the number of row ends up to the value. The lanes share their row
//!    ends by a ballot for each bit. A lane can then compare all 32 with a position in a few bitwise operations.
//!
//! In a block whose size is no multiple of 32, and on the CPU device, each thread searches the offsets by itself.

use bytemuck::Pod;

use crate::space::Space;
use crate::{JaggedSpan, Slice, arch, thread, warp};

/// The most values that a lane loads for one tile, and the most bytes that those may have together.
const DEPTH: usize = 8;
const DEPTH_BYTES: usize = 64;
/// The steps for each thread of a large launch: enough to repay the search for its warp's share.
const STEPS: usize = 32;
/// About as many threads as a large GPU runs at once.
const RESIDENT_THREADS: usize = 1 << 18;

/// Where a value lies.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    index: usize,
    row: usize,
    offsets: Slice<u64>,
}

impl Place {
    /// The value's index among all values. For a group's rows, that counts the earlier groups' values too.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.index
    }

    /// The value's row. A group's rows count from 0.
    #[inline(always)]
    pub fn row(self) -> usize {
        self.row
    }

    /// The value's index in its row. It costs a load of the row's offset.
    #[inline(always)]
    pub fn column(self) -> usize {
        self.index.wrapping_sub(self.offsets.get(self.row).unwrap_or(0) as usize)
    }
}

/// A good number of threads to launch for this many rows and values. Any other launch gives the same results.
#[inline]
pub fn threads(rows: usize, values: usize) -> usize {
    let steps = rows.saturating_add(values);
    steps.div_ceil(DEPTH).min(RESIDENT_THREADS).max(steps.div_ceil(STEPS))
}

/// Calls `visit` once for each value of `rows`, on one of the launch's threads.
///
/// Every thread of the launch must make the same call, as for the functions of [`warp`]. The launch may have any
/// shape. `visit` runs on only some of a warp's threads at a time, so it must hold no barrier, shuffle or ballot.
///
/// A thread gets its values in ascending order. Which values it gets may differ between devices. A value is
/// read before its visit, so a visit may overwrite its own value, but must leave the others alone.
///
/// The [module](self) has an example.
#[inline(always)]
pub fn for_each_value<T: Pod, S: Space>(rows: JaggedSpan<T, S>, visit: impl FnMut(Place, T)) {
    let (values, offsets) = (rows.values(), rows.offsets());
    // SAFETY: `walk` loads only below the length that it is given.
    walk(offsets, values.len(), |index| unsafe { values.read_unchecked(index) }, visit);
}

/// [`for_each_value`] for a kernel that reads no values, such as one that makes them.
///
/// `offsets` has the start of each row, and then the end of the last. If they decrease, the rows and
/// columns are unspecified, and values may be missed or visited twice.
///
/// ```
/// use warpline_device::{Slice, SliceMut, kernel, merge_path};
///
/// kernel! {
///     /// Fills each row with a word of its own.
///     pub fn repeat(words: Slice<u32>, offsets: Slice<u64>, out: SliceMut<u32>) {
///         merge_path::for_each_place(offsets, |place| out.write(place.index(), words.read(place.row())));
///     }
/// }
///
/// let device = warpline::Device::emulator();
/// let (words, counts) = (device.upload(&[7, 8, 9])?, device.upload(&[2, 0, 3])?);
/// let layout = warpline::RowLayout::from_lengths(&counts)?;
/// let mut out = device.zeros(layout.value_count())?;
/// device.launch(repeat(), merge_path::threads(3, out.len()), (&words, layout.offsets(), &mut out))?;
/// assert_eq!(out.download()?, [7, 7, 9, 9, 9]);
/// # Ok::<(), warpline::Error>(())
/// ```
#[inline(always)]
pub fn for_each_place(offsets: Slice<u64>, mut visit: impl FnMut(Place)) {
    walk(offsets, isize::MAX as usize, |_| (), |place, ()| visit(place));
}

/// A point between two steps: the next row to end, and the next value.
#[derive(Clone, Copy)]
struct Point {
    row: usize,
    index: usize,
}

/// The merge path of some rows.
#[derive(Clone, Copy)]
struct Path {
    offsets: Slice<u64>,
    rows: usize,
    /// The indices of the first value, and past the last.
    first: usize,
    end: usize,
}

/// Visits this thread's values. Whatever the offsets hold, it ends, and gives `load` only indices below `len`.
#[inline(always)]
fn walk<T: Pod>(offsets: Slice<u64>, len: usize, load: impl Fn(usize) -> T, visit: impl FnMut(Place, T)) {
    let Some(rows) = offsets.len().checked_sub(1) else { return };
    let end = len.min(offsets.read(rows) as usize);
    let path = Path { offsets, rows, first: end.min(offsets.read(0) as usize), end };
    let steps = rows + (end - path.first);

    let (rank, threads) = rank_in_launch();
    let each = steps.div_ceil(threads).max(DEPTH);
    let steps_of = |first: usize, lanes: usize| (steps.min(first * each), steps.min((first + lanes) * each));
    if has_warps() && thread::block_size().is_multiple_of(warp::SIZE) {
        // The shuffle shows the compiler that all lanes take the same branches from here on.
        let (from, to) = steps_of(warp::shuffle(rank, 0), warp::SIZE as usize);
        if from < to {
            path.walk_tiles(path.share(from, to, search_as_warp), load, visit);
        }
    } else {
        let (lane, lanes) =
            if has_warps() { (warp::lane_id() as usize, warp::lane_count() as usize) } else { (0, 1) };
        let (from, to) = steps_of(rank - lane, lanes);
        if from < to {
            path.walk_alone(path.share(from, to, search_alone), lane, lanes, load, visit);
        }
    }
}

/// The CPU device runs a block's threads as a plain loop, which a shuffle would turn into slow coroutines.
#[inline(always)]
fn has_warps() -> bool {
    #[cfg(not(target_os = "cuda"))]
    if arch::is_native() {
        return false;
    }
    true
}

/// This thread's index in a launch of any shape, and the number of threads.
#[inline(always)]
fn rank_in_launch() -> (usize, usize) {
    let (width, height) = (thread::grid_dim_x() as usize, thread::grid_dim_y() as usize);
    let line = thread::block_idx_z() as usize * height + thread::block_idx_y() as usize;
    let (block, size) = (line * width + thread::block_idx_x() as usize, thread::block_size() as usize);
    (block * size + thread::block_rank() as usize, width * height * thread::grid_dim_z() as usize * size)
}

/// The first of the rows `low..high` that does not end before `step`, or else `high`.
#[inline(always)]
fn search_alone(path: Path, step: usize, low: usize, high: usize) -> usize {
    first_failing(low, high, |row| path.ends_before(row, step))
}

/// [`search_alone`] by a full warp, whose 32 probes cut the range to a 32nd in each round.
#[inline(always)]
fn search_as_warp(path: Path, step: usize, mut low: usize, mut high: usize) -> usize {
    while low < high {
        let stride = (high - low).div_ceil(warp::SIZE as usize);
        let probe = low + (warp::lane_id() as usize + 1) * stride - 1;
        low += warp::ballot(probe < high && path.ends_before(probe, step)).count_ones() as usize * stride;
        high = high.min(low + stride - 1);
    }
    low
}

/// Binary search for the first of `low..high` that fails `test`, or else `high`.
#[inline(always)]
fn first_failing(mut low: usize, mut high: usize, test: impl Fn(usize) -> bool) -> usize {
    while low < high {
        let middle = low + (high - low) / 2;
        (low, high) = if test(middle) { (middle + 1, high) } else { (low, middle) };
    }
    low
}

impl Path {
    /// Where `row` ends. Past the last row, that is where the last one ends.
    #[inline(always)]
    fn end_of(self, row: usize) -> usize {
        // SAFETY: there is one more offset than there are rows.
        unsafe { self.offsets.read_unchecked(self.rows.min(row + 1)) as usize }
    }

    #[inline(always)]
    fn ends_before(self, row: usize, step: usize) -> bool {
        self.end_of(row).wrapping_sub(self.first).wrapping_add(row) < step
    }

    /// The points before the steps `from` and `to`. Neither's value lies past `end`.
    #[inline(always)]
    fn share(
        self,
        from: usize,
        to: usize,
        search: impl Fn(Self, usize, usize, usize) -> usize,
    ) -> [Point; 2] {
        let point = |step: usize, low: usize, high: usize| {
            let row =
                search(self, step, low.max(step.saturating_sub(self.end - self.first)), self.rows.min(high));
            Point { row, index: self.first + (step - row) }
        };
        let start = point(from, 0, from);
        [start, point(to, start.row, start.row + (to - from))]
    }

    /// Visits every `lanes`th value of a share, without help from other threads.
    #[inline(always)]
    fn walk_alone<T>(
        self,
        [from, to]: [Point; 2],
        lane: usize,
        lanes: usize,
        load: impl Fn(usize) -> T,
        mut visit: impl FnMut(Place, T),
    ) {
        let (mut row, mut index) = (from.row, from.index + lane);
        let mut end = self.end_of(row);
        while index < to.index {
            if index >= end {
                row = first_failing(row + 1, to.row, |row| self.end_of(row) <= index);
                end = self.end_of(row);
            }
            visit(Place { index, row, offsets: self.offsets }, load(index));
            index += lanes;
        }
    }

    /// Visits the values of a share with a full warp.
    #[inline(always)]
    fn walk_tiles<T: Pod>(
        self,
        [mut at, to]: [Point; 2],
        load: impl Fn(usize) -> T,
        mut visit: impl FnMut(Place, T),
    ) {
        let depth = const { depth(size_of::<T>()) };
        let lane = warp::lane_id();
        let mut row_end = self.end_of(at.row + lane as usize);
        while at.index < to.index && at.row < self.rows {
            // Positions in the tile count from a multiple of 32, so that each load of the warp is aligned. If the
            // compiler sees that, it keeps an address for each round in registers.
            let begin = arch::keep_rolled(at.index as u32 % 32);
            let (origin, first_row) = (at.index - begin as usize, at.row);
            let room = (to.index - origin).min(32 * depth);
            let own_end = (row_end.max(at.index) - origin).min(room) as u32;
            // The tile stops at the 32nd row end, if that comes before its room is full.
            let stop = warp::shuffle(own_end, warp::SIZE - 1);
            at.index = origin + stop as usize;
            at.row += warp::ballot(row_end <= at.index).count_ones() as usize;
            row_end = self.end_of(at.row + lane as usize);
            if begin == stop {
                continue;
            }

            // Written out, because an array stays in registers only if all its indices are constants.
            macro_rules! rounds {
                ($($round:literal)*) => {
                    // Lanes past the stop load the last value again, which costs less than a condition on each load.
                    let values: [T; DEPTH] = [$(match $round < depth {
                        true => load(origin + (32 * $round + lane).min(stop - 1) as usize),
                        false => T::zeroed(),
                    }),*];
                    let ends = RowEnds::exchange(own_end, stop);
                    $(if $round < depth && 32 * $round + lane < stop && ($round > 0 || lane >= begin) {
                        let (index, row) = (origin + lane as usize + 32 * $round, first_row + ends.count_up_to($round));
                        visit(Place { index, row, offsets: self.offsets }, values[$round]);
                    })*
                };
            }
            rounds!(0 1 2 3 4 5 6 7);
        }
    }
}

/// How many values of this size a lane loads for one tile.
const fn depth(bytes: usize) -> usize {
    if bytes * DEPTH <= DEPTH_BYTES { DEPTH } else { DEPTH_BYTES.div_ceil(bytes) }
}

/// The positions at which a tile's rows end, as one lane sees them. Each mask has a bit for each row.
///
/// A position has five bits for a lane, and above them three for a round.
struct RowEnds {
    /// The rows that end before the tile does.
    inside: u32,
    /// The rows whose end lies at this lane or a lower one, in whichever round.
    up_to_lane: u32,
    /// For each bit of a round, the rows whose end has it set.
    round_bits: [u32; 3],
}

impl RowEnds {
    /// Gathers each lane's `own_end`, in a tile that ends at `stop`.
    #[inline(always)]
    fn exchange(own_end: u32, stop: u32) -> Self {
        let with_bit = |bit: u32| warp::ballot(own_end >> bit & 1 == 1);
        Self {
            inside: warp::ballot(own_end < stop),
            up_to_lane: (0..5).fold(!0, |lower, bit| at_most(lower, with_bit(bit), warp::lane_id() >> bit)),
            round_bits: [with_bit(5), with_bit(6), with_bit(7)],
        }
    }

    /// The number of rows that end at or before this lane's position in `round`.
    #[inline(always)]
    fn count_up_to(&self, round: u32) -> usize {
        let [first, second, third] = self.round_bits;
        let ended =
            at_most(at_most(at_most(self.up_to_lane, first, round), second, round >> 1), third, round >> 2);
        (ended & self.inside).count_ones() as usize
    }
}

/// One step of comparing 32 numbers with a bound, from the lowest bit up: those that are at most the bound so far.
///
/// `lower` is that mask for the lower bits, `with_bit` has the numbers whose next bit is set, and the bound's next
/// bit is the lowest of `bound`.
#[inline(always)]
fn at_most(lower: u32, with_bit: u32, bound: u32) -> u32 {
    let bound = (bound & 1).wrapping_neg();
    !with_bit & lower | bound & (!with_bit | lower)
}
