//! Where the rows of a reduction lie, and which of them a share of the merge path holds.

use bytemuck::{Pod, Zeroable};

use crate::operator::engine::common::lane;
use crate::{Slice, arch, warp};

/// The longest share. Within one, 32 bits count the values and the rows.
pub const MOST_STEPS: usize = 1 << 30;

/// What the host tells the kernel about its rows, beside their offsets.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct RowShape {
    /// The steps that each warp takes, at most [`MOST_STEPS`].
    pub share: u64,
    /// A value is one step, and a row's end is 2 to this power.
    pub weight: u64,
    /// The distance between two rows, if there are no offsets. The last row ends with the values.
    pub pitch: u64,
    /// The unused elements between two such rows, which take at most a line of the cache. The path counts them as
    /// values of the later row, and so do indices.
    pub gap: u64,
}

#[derive(Clone, Copy)]
pub struct Path {
    pub offsets: Slice<u64>,
    pub rows: u64,
    pub values: u64,
    pub shape: RowShape,
}

impl Path {
    /// Where the row before `row` ends. Rows past the last are empty.
    fn start(self, row: u64) -> u64 {
        let row = row.min(self.rows);
        if self.offsets.is_empty() {
            return (row * self.shape.pitch).saturating_sub(self.shape.gap).min(self.values);
        }
        // SAFETY: there is an offset for each row, and one more.
        unsafe { self.offsets.read_unchecked(row as usize) }
    }

    /// The share with this index.
    ///
    /// Each half of the warp searches for one of its two ends, and probes 16 rows at a time.
    pub fn share(self, index: u64) -> Share {
        let weight = self.shape.weight as u32;
        let steps =
            ((index + u64::from(lane() / 16)) * self.shape.share).min(self.values + (self.rows << weight));
        let (mut low, mut high) =
            (steps.saturating_sub(self.values) >> weight, (steps >> weight).min(self.rows));
        while warp::ballot(low < high) != 0 {
            let stride = (high - low).div_ceil(16);
            let row = low + u64::from(lane() % 16 + 1) * stride;
            let is_within = low < high && row <= high && self.start(row) + (row << weight) <= steps;
            let passed = (warp::ballot(is_within) >> (lane() & 16) & 0xFFFF).count_ones();
            low += u64::from(passed) * stride;
            high = high.min(low + stride.saturating_sub(1));
        }
        // A share that would start among the steps of a row's end starts before them.
        let value = (steps - (low << weight)).min(self.start(low + 1));
        let [first_row, first_value] = warp::shuffle([low, value], 0);
        let [open_row, end] = warp::shuffle([low as u32, value as u32], 16);
        let closed = open_row.wrapping_sub(first_row as u32);
        let inner = warp::shuffle(u64::from(closed).min(self.rows.saturating_sub(low + 1)) as u32, 0);
        let (pitch, gap) = (self.shape.pitch as u32, self.shape.gap as u32);
        let first_end = (first_row as u32).wrapping_add(1).wrapping_mul(pitch).wrapping_sub(gap);
        Share {
            // SAFETY: there is an offset for each row, and one more. Without offsets this is empty too.
            ends: unsafe { self.offsets.tail(self.offsets.len().min(first_row as usize + 1)) },
            has_offsets: !self.offsets.is_empty(),
            pitch,
            shift: first_end.wrapping_sub(first_value as u32),
            first_row,
            origin: self.start(first_row) + if first_row > 0 { self.shape.gap } else { 0 },
            first_value,
            values: end.wrapping_sub(first_value as u32),
            closed,
            inner,
        }
    }
}

/// A warp's part of the path. Its methods count rows and values from its first ones.
#[derive(Clone, Copy)]
pub struct Share {
    /// The offsets at which its rows end.
    ends: Slice<u64>,
    has_offsets: bool,
    pitch: u32,
    /// What to add to the low half of an offset, or to a multiple of the pitch.
    shift: u32,
    pub first_row: u64,
    /// Where that row starts, which may be in an earlier share.
    pub origin: u64,
    pub first_value: u64,
    /// The number of values, and of rows that end in the share. The row after those is the *open* one.
    pub values: u32,
    pub closed: u32,
    /// The closed rows without the very last one, which may be short.
    inner: u32,
}

impl Share {
    /// Starts to find where the share's part of `row` ends. [`end`](Self::end) takes the result, and waits for it.
    pub fn fetch_end(self, row: u32) -> u32 {
        let mut end = if row < self.inner {
            row.wrapping_mul(self.pitch)
        } else {
            self.values.wrapping_sub(self.shift)
        };
        if row < self.inner && self.has_offsets {
            // SAFETY: the row after a closed one has an offset, whose low half comes first.
            end = unsafe { self.ends.read_packed(row as usize) };
        }
        end
    }

    pub fn end(self, fetched: u32) -> i32 {
        fetched.wrapping_add(self.shift) as i32
    }

    /// Starts to bring the end of `row` into the cache.
    pub fn prefetch(self, row: u32) {
        if row < self.inner && self.has_offsets {
            // SAFETY: that is the address of an offset.
            unsafe { arch::prefetch(self.ends.address() + row as usize * size_of::<u64>()) };
        }
    }
}
