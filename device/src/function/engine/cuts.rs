//! The rows that cut a tile of values.
//!
//! A tile must know its first row before it can read the offsets of its rows. For even rows that is a division. For
//! others, an earlier launch has searched the offsets once for each tile, and left a table of first rows.
//!
//! A tile's threads then share out its rows. If there are far more rows than values, nearly all are empty. The threads
//! then share out the values instead, and search for the row of each. So empty rows never hold up a tile.

use super::tuning::SPARSE;
use crate::kernel::{Param, Region};
use crate::signature::Footprint;
use crate::{Slice, arch};

/// At least one row, without gaps, and the length of the tiles that their values are cut into.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Cuts {
    /// Empty if the rows are even.
    pub(super) offsets: Slice<u64>,
    /// The row of each tile's first value, and then that of the last value. Even rows need none.
    first_rows: Slice<u64>,
    values: usize,
    /// The length of even rows, and the greatest `u64` divided by it.
    len: usize,
    reciprocal: u64,
    tile: usize,
}

/// A row, and the indices at which it starts and ends.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub index: usize,
    pub start: usize,
    pub end: usize,
}

/// The values that a warp or a block takes. A *place* is an index that counts from the tile's `origin`.
#[derive(Clone, Copy)]
pub(crate) struct Tile {
    pub origin: usize,
    pub len: u32,
    /// The row of its first value, and that of the value after its last, if there is one.
    pub first_row: usize,
    pub last_row: usize,
}

impl Cuts {
    /// `values` in rows of `len`, of which the last may be shorter.
    pub fn even(values: usize, len: usize, tile: usize) -> Self {
        // SAFETY: an empty slice reaches no memory.
        let none = unsafe { Slice::from_raw_parts(align_of::<u64>(), 0) };
        Self { offsets: none, first_rows: none, values, len, reciprocal: u64::MAX / len.max(1) as u64, tile }
    }

    /// The rows that `offsets` cut.
    ///
    /// # Safety
    /// When a kernel gets the result, the offsets are valid and end at `values`, and `first_rows` is their table. A
    /// kernel that asks for no tile's rows needs no table.
    pub unsafe fn uneven(values: usize, offsets: Slice<u64>, first_rows: Slice<u64>, tile: usize) -> Self {
        Self { offsets, first_rows, values, len: 0, reciprocal: 0, tile }
    }

    /// The number of values.
    #[inline(always)]
    pub fn values(self) -> usize {
        self.values
    }

    /// The number of tiles.
    pub fn tiles(self) -> usize {
        self.values.div_ceil(self.tile)
    }

    /// The index at which a tile starts.
    #[inline(always)]
    pub(crate) fn origin(self, tile: usize) -> usize {
        tile * self.tile as u32 as usize
    }

    /// The number of values in a tile that exists.
    #[inline(always)]
    pub(crate) fn len_of(self, tile: usize) -> u32 {
        (self.values - self.origin(tile)).min(self.tile) as u32
    }

    /// A tile that exists, with its rows.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub(crate) fn tile(self, tile: usize) -> Tile {
        let (first_row, last_row) = (self.first_row(tile), self.first_row(tile + 1));
        Tile { origin: self.origin(tile), len: self.len_of(tile), first_row, last_row }
    }

    /// The row of a tile's first value. After the last tile, it is the row of the last value.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub(crate) fn first_row(self, tile: usize) -> usize {
        if !self.offsets.is_empty() {
            // SAFETY: the table has an entry for each tile, and one more.
            return unsafe { self.first_rows.read_unchecked(tile.min(self.first_rows.len() - 1)) as usize };
        }
        self.even_row_of(self.origin(tile).min(self.values - 1))
    }

    /// The product with the reciprocal falls short of the quotient by less than 1.
    #[inline(always)]
    fn even_row_of(self, index: usize) -> usize {
        let low = ((index as u128 * u128::from(self.reciprocal)) >> 64) as usize;
        low + usize::from(index - low * self.len >= self.len)
    }

    /// The index at which `row` starts. The row after the last starts at the end.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn start(self, row: usize) -> usize {
        if self.offsets.is_empty() { self.values.min(row * self.len) } else { self.offset(row) }
    }

    /// Where one of uneven rows starts. A bounds check would make the assembler guard each later shuffle.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn offset(self, row: usize) -> usize {
        // SAFETY: uneven rows have offsets.
        unsafe { self.offsets.read_unchecked(row.min(self.offsets.len() - 1)) as usize }
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    pub(crate) fn row(self, index: usize) -> Row {
        if self.offsets.is_empty() {
            let start = self.values.min(index * self.len);
            return Row { index, start, end: self.values.min(start + self.len) };
        }
        Row { index, start: self.offset(index), end: self.offset(index + 1) }
    }

    /// The row of the value with `index`, which lies in `tile`.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub(crate) fn row_of(self, index: usize, tile: usize) -> usize {
        if self.offsets.is_empty() {
            return self.even_row_of(index);
        }
        self.search(index, self.first_row(tile), self.first_row(tile + 1))
    }

    /// The last of the uneven rows `low..=high` that starts at or before `index`.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub(crate) fn search(self, index: usize, mut low: usize, mut high: usize) -> usize {
        while low < high {
            let middle = high - (high - low) / 2;
            (low, high) = if self.offset(middle) <= index { (middle, high) } else { (low, middle - 1) };
        }
        low
    }

    /// [`search`](Self::search) among all `rows`, which are not in the cache. It probes three at once, and so waits for
    /// memory half as often.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub(crate) fn search_all(self, index: usize, rows: usize) -> usize {
        let (mut low, mut step) = (0, 1_usize << (rows.ilog2() & !1));
        while step > 0 {
            // A probe past the last row finds the end of the values, which is after `index`.
            let starts = [1, 2, 3].map(|probe| self.offset(low + probe * step));
            low += step * starts.iter().filter(|&&start| start <= index).count();
            step /= 4;
        }
        low
    }

    /// The first of even rows that starts at `index` or later.
    #[inline(always)]
    pub(crate) fn even_row_from(self, index: usize) -> usize {
        self.even_row_of(index + self.len - 1)
    }

    /// Starts to bring a tile's offsets into the cache, a line for each of its threads.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub(crate) fn prefetch(self, tile: Tile, rank: u32) {
        let row = tile.first_row + 16 * rank as usize;
        if row <= tile.last_row && !self.offsets.is_empty() {
            // SAFETY: that is the address of an offset.
            unsafe { arch::prefetch(self.offsets.address() + row * size_of::<u64>()) };
        }
    }

    /// Has one of `threads` threads visit each row that has values in `tile`, with the place of the first of those. It
    /// is the same thread in every call.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub(crate) fn for_each_row(self, tile: Tile, rank: u32, threads: u32, visit: impl FnMut(Row, u32)) {
        #[cfg(not(target_os = "cuda"))]
        let visit: &mut dyn FnMut(Row, u32) = &mut { visit };
        self.visit_rows(tile, rank, threads, visit);
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    #[cfg_attr(not(target_os = "cuda"), inline(never))]
    fn visit_rows(self, tile: Tile, mut turn: u32, threads: u32, mut visit: impl FnMut(Row, u32)) {
        let Tile { origin, len, first_row, last_row } = tile;
        let is_sparse = last_row - first_row > SPARSE * len as usize;
        let turns = if is_sparse { len } else { (last_row - first_row) as u32 + 1 };
        while turn < turns {
            turn = arch::keep_rolled(turn);
            let row = self.row(match is_sparse {
                true => self.search(origin + turn as usize, first_row, last_row),
                false => first_row + turn as usize,
            });
            let place = row.start.saturating_sub(origin) as u32;
            if (row.start < row.end) & (place < len) & (!is_sparse | (place == turn)) {
                visit(row, place);
            }
            turn += threads;
        }
    }
}

impl Tile {
    /// The place after the last value that `row` has in the tile.
    #[inline(always)]
    pub fn end_of(self, row: Row) -> u32 {
        (row.end - self.origin).min(self.len as usize) as u32
    }

    /// Whether `row` has values in another tile too.
    #[inline(always)]
    pub fn shares(self, row: Row) -> bool {
        (row.start < self.origin) | (row.end > self.origin + self.len as usize)
    }
}

// SAFETY: two spans and four words in C's layout.
unsafe impl Param for Cuts {
    const FOOTPRINT: Footprint = Footprint::of::<Self>("cuts");

    fn regions(&self, visit: &mut dyn FnMut(Region)) {
        self.offsets.regions(visit);
        self.first_rows.regions(visit);
    }
}
