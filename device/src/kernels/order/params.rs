//! The parameters that the kernels share: rows, elements of a run-time size, and lists of rows.

use crate::space::Space;
use crate::{Pod, Slice, SliceMut, Span, Zeroable, arch};

/// Declares a struct of parameters that is itself a kernel parameter.
macro_rules! parameter {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct $name {
            $($(#[$doc])* pub $field: $type,)*
        }

        // SAFETY: the layout is C's, and each field tells of its own memory.
        unsafe impl $crate::Param for $name {
            const FOOTPRINT: $crate::signature::Footprint =
                $crate::signature::Footprint::of::<Self>(stringify!($name));

            fn regions(&self, visit: &mut dyn FnMut($crate::kernel::Region)) {
                $($crate::Param::regions(&self.$field, visit);)*
            }
        }
    };
}
pub(super) use parameter;

parameter! {
    /// Where rows lie among the results, which have no gaps.
    RowsRef {
        /// Empty if the rows are even.
        offsets: Slice<u64>,
        count: u64,
        /// The number of values in all rows together.
        values: u64,
        /// The length of even rows. The last is shorter if the values end before it does.
        len: u64,
        /// The values between two even rows of the input.
        gap: u64,
    }
}

impl RowsRef {
    /// Where a row starts. Past the last row, that is where the last one ends.
    #[inline(always)]
    pub fn start(self, row: u64) -> u64 {
        match self.offsets.is_empty() {
            true => self.values.min(row * self.len),
            false => self.offsets.get(row as usize).unwrap_or(self.values),
        }
    }

    #[inline(always)]
    pub fn len_of(self, row: u64) -> u64 {
        self.start(row + 1) - self.start(row)
    }

    /// Where a row starts in the input.
    #[inline(always)]
    pub fn source(self, row: u64) -> u64 {
        self.start(row) + row * self.gap
    }
}

/// The bytes of the element at `index`, which has 1, 4 or 8 of them.
///
/// # Safety
/// `cells` holds the element, and is aligned to its size.
#[cfg_attr(target_os = "cuda", inline(always))]
pub unsafe fn read_cell<S: Space>(cells: Span<u8, S>, size: u64, index: u64) -> u64 {
    let at = (index * size) as usize;
    // SAFETY: passed on to the caller.
    unsafe {
        match size {
            1 => cells.read_unchecked(at).into(),
            4 => cells.read_packed::<u32>(at).into(),
            _ => cells.read_packed(at),
        }
    }
}

/// The reverse of [`read_cell`].
///
/// # Safety
/// As for that.
#[cfg_attr(target_os = "cuda", inline(always))]
pub unsafe fn write_cell(cells: SliceMut<u8>, size: u64, index: u64, bits: u64) {
    let at = (index * size) as usize;
    // SAFETY: passed on to the caller.
    unsafe {
        match size {
            1 => cells.write_unchecked(at, bits as u8),
            4 => cells.write_packed(at, bits as u32),
            _ => cells.write_packed(at, bits),
        }
    }
}

parameter! {
    /// What moves along with the keys: `words` words of `word_bytes`, 1 or 4, for each.
    Cargo {
        /// If this is empty, each key's cargo is its column.
        source: Slice<u8>,
        /// If this is empty, there is no cargo.
        target: SliceMut<u8>,
        words: u32,
        word_bytes: u32,
        /// If not 0, the cargo is one number, and has this many bytes in the target: 4 or 8.
        number_bytes: u64,
    }
}

/// The bytes that one prefetch brings into the cache.
pub const LINE: usize = 128;

/// Starts to bring the `line`th line of `len` bytes from `first` on into the cache, as far as `bytes` has them.
#[inline(always)]
pub fn prefetch_line(bytes: Slice<u8>, first: u64, len: u32, line: u32) {
    let at = first as usize + line as usize * LINE;
    if line * (LINE as u32) < len && at < bytes.len() {
        // SAFETY: the byte is in the span.
        unsafe { arch::prefetch(bytes.address() + at) };
    }
}

/// The classes of medium rows, which take 2, 4 and 8 warps each.
pub const CLASSES: usize = 3;

/// A row that is too long for a block.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct LongRow {
    pub row: u64,
    pub len: u64,
    pub first_tile: u64,
}

/// Some neighbouring values of a long row. A row's tiles follow each other.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Tile {
    /// The index of the first value in the input.
    pub source: u64,
    /// Where the row starts among the results.
    pub row_start: u64,
    /// The first value's index in its row.
    pub column: u64,
    /// 0 for the spare tiles after the last row's.
    pub len: u32,
    /// The row's index among the long rows.
    pub entry: u32,
}

parameter! {
    /// The long rows and their tiles. The host knows only a bound for their numbers, so both lists have room to spare.
    LongRows {
        /// One word: the number of rows in its high half, and that of tiles in its low half.
        counter: Slice<u64>,
        rows: Slice<LongRow>,
        tiles: Slice<Tile>,
    }
}

impl LongRows {
    #[inline(always)]
    pub fn row_count(self) -> usize {
        (self.counter.read(0) >> 32) as usize
    }

    #[inline(always)]
    pub fn tile_count(self) -> usize {
        self.counter.read(0) as u32 as usize
    }

    /// The block's equal part of the tiles.
    #[inline(always)]
    pub fn tiles_of_block(self) -> core::ops::Range<usize> {
        let (count, block) = (self.tile_count() as u32, crate::thread::block_idx_x());
        let each = count.div_ceil(crate::thread::grid_dim_x());
        count.min(block * each) as usize..count.min((block + 1) * each) as usize
    }
}
