//! Where the rows of a reduction lie, and which of them a share of the merge path holds.

use bytemuck::{Pod, Zeroable};

use super::common::lane;
use crate::{Slice, arch, warp};

/// The longest share. Within one, 32 bits count the values and the rows.
pub const MOST_STEPS: usize = 1 << 30;

/// What the host tells the kernel about its rows, beside their offsets.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct RowShape {
    /// The values and row ends that each warp takes, at most [`MOST_STEPS`].
    pub share: u64,
    /// The number of values in all rows.
    pub values: u64,
    /// The length of each row, if there are no offsets. The last row ends with the values.
    pub len: u64,
    /// The unused elements between two such rows in memory. No index counts them.
    pub gap: u64,
}

#[derive(Clone, Copy)]
pub struct Path {
    pub offsets: Slice<u64>,
    pub rows: u64,
    pub shape: RowShape,
}

impl Path {
    /// Where `row` starts. Rows past the last are empty.
    fn start(self, row: u64) -> u64 {
        let row = row.min(self.rows);
        if self.offsets.is_empty() {
            return (row * self.shape.len).min(self.shape.values);
        }
        // SAFETY: there is an offset for each row, and one more.
        unsafe { self.offsets.read_unchecked(row as usize) }
    }

    /// The share with this index.
    ///
    /// Each half of the warp searches for one of its two ends, and probes 16 rows at a time.
    pub fn share(self, index: u64) -> Share {
        let steps = ((index + u64::from(lane() / 16)) * self.shape.share).min(self.shape.values + self.rows);
        let (mut low, mut high) = (steps.saturating_sub(self.shape.values), steps.min(self.rows));
        while warp::ballot(low < high) != 0 {
            let stride = (high - low).div_ceil(16);
            let row = low + u64::from(lane() % 16 + 1) * stride;
            let is_within = low < high && row <= high && self.start(row) + row <= steps;
            let passed = (warp::ballot(is_within) >> (lane() & 16) & 0xFFFF).count_ones();
            low += u64::from(passed) * stride;
            high = high.min(low + stride.saturating_sub(1));
        }
        let [first_row, first_value] = warp::shuffle([low, steps - low], 0);
        let [open_row, end] = warp::shuffle([low as u32, (steps - low) as u32], 16);
        let closed = open_row.wrapping_sub(first_row as u32);
        Share {
            offsets: self.offsets,
            len: self.shape.len as u32,
            first_row,
            origin: self.start(first_row),
            first_value,
            values: end.wrapping_sub(first_value as u32),
            closed,
            inner: warp::shuffle(u64::from(closed).min(self.rows.saturating_sub(low + 1)) as u32, 0),
        }
    }
}

/// A warp's part of the path. Its methods count rows and values from its first ones.
#[derive(Clone, Copy)]
pub struct Share {
    offsets: Slice<u64>,
    len: u32,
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
    /// Where the share's part of `row` ends.
    pub fn end(self, row: u32) -> u32 {
        let next = self.first_row as usize + 1;
        let end = if self.offsets.is_empty() {
            (next as u32).wrapping_add(row).wrapping_mul(self.len)
        } else if row < self.inner {
            // SAFETY: the row after a closed one has an offset, whose low half comes first.
            unsafe { self.offsets.read_packed(next + row as usize) }
        } else {
            0
        };
        if row < self.inner { end.wrapping_sub(self.first_value as u32) } else { self.values }
    }

    /// Starts to bring the end of `row` into the cache.
    pub fn prefetch(self, row: u32) {
        if row < self.inner && !self.offsets.is_empty() {
            let next = self.first_row as usize + 1;
            // SAFETY: that is the address of an offset.
            unsafe { arch::prefetch(self.offsets.address() + (next + row as usize) * size_of::<u64>()) };
        }
    }
}
