//! Reduces and scans the columns of rows that differ in length.
//!
//! Neighbouring threads take neighbouring columns, so that their loads coalesce. To give the GPU enough threads,
//! the rows are cut into bands of consecutive rows, and the reduction goes up a tree with a launch for each level:
//!
//! 1. A thread reduces one column of one band, passing over the rows that are too short to have that column.
//! 2. A band's results are a row of states, as long as the band's longest row. Those rows form the bands of the
//!    next level. This repeats until each group has one band, whose results are final.
//! 3. A scan then goes back down the levels. It replaces each state by the total of the states above it in its
//!    column, and at the bottom writes each value's result.
//!
//! The host works out the bands when the rows are uploaded, and passes them as an index.

use bytemuck::{Pod, Zeroable};

use super::common::{Settings, cast, is_small, operator_from, rolled, unrolled};
use super::tuning::{BAND_LOADS, THREADS};
use crate::operator::Operator;
use crate::space::Space;
use crate::{Slice, SliceMut, Span, thread};

/// The parameters of [`run`].
pub type Params = (Settings, Slice<u8>, Slice<u64>, Slice<u64>, BandLevel, Pass, SliceMut<u8>, SliceMut<u8>);

/// One level of bands. The first four fields are where its tables start in the index.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct BandLevel {
    /// The first row of each band, and then the number of rows.
    pub first_rows: usize,
    /// The first cell of each band, and then the number of cells. A cell is a column of a band.
    pub first_cells: usize,
    /// The first row of values of each band's group.
    pub origins: usize,
    /// The band of every `THREADS`th cell, and then the last band.
    pub hints: usize,
    /// The number of bands.
    pub bands: usize,
    /// The number of cells.
    pub cells: usize,
    /// The number of cells in the levels below.
    pub cells_below: usize,
}

/// What a launch does with its level.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Pass {
    /// Where the states that are this level's rows start, unless it is the bottom one.
    pub source: usize,
    /// A union of the flags below.
    pub flags: usize,
}

impl Pass {
    /// The rows are values, not states.
    pub const BOTTOM: usize = 1;
    /// Each band is a whole group.
    pub const TOP: usize = 2;
    /// Replace states by what precedes them, or at the bottom write each value's result.
    pub const SCAN: usize = 4;

    /// Whether `flag` is set.
    pub fn is(self, flag: usize) -> bool {
        self.flags & flag != 0
    }
}

/// Does one pass, with a thread for each cell. `offsets` cut the level's rows.
///
/// # Safety
/// - `values`, `states` and `out` are aligned for their types.
/// - The level describes the offsets, which lie within the values or the states.
pub unsafe fn run<T: Pod, O: Operator<T>>(
    (settings, values, offsets, index, level, pass, states, out): Params,
) {
    match size_of::<O::State>() {
        ..=16 => thread::launch_bounds::<THREADS, 4>(),
        _ => thread::launch_bounds::<THREADS, 2>(),
    }
    let (operator, cell) = (operator_from::<T, O>(settings), thread::index_1d());
    if cell >= level.cells {
        return;
    }
    // SAFETY: passed on to the caller.
    let (values, states, out) =
        unsafe { (cast::<u8, T, _>(values), cast::<u8, O::State, _>(states), cast::<u8, O::Output, _>(out)) };
    let (band, column) = BandColumn::of(cell, offsets, index, level);
    let origin = index.read(level.origins + band);
    let (own, mut state) = (level.cells_below + cell, operator.identity());

    if pass.is(Pass::SCAN) {
        if !pass.is(Pass::TOP) {
            state = states.read(own);
        }
        rolled(0, (column.end_row - column.first_row) as u32, |row| {
            let row = column.first_row + row as usize;
            let Some(at) = column.place(row) else { return };
            if pass.is(Pass::BOTTOM) {
                state = operator.push(state, values.read(at), row as u64);
                out.write(at, operator.finish(state, origin));
            } else {
                let next = operator.combine(state, states.read(pass.source + at));
                states.write(pass.source + at, state);
                state = next;
            }
        });
        return;
    }

    let push = |operator: O| move |state, value, row| operator.push(state, value, row as u64);
    let combine = |state, next, _| operator.combine(state, next);
    // SAFETY: the caller vouches for the offsets.
    state = unsafe {
        match (pass.is(Pass::BOTTOM), const { is_small::<T, O>() }) {
            (true, true) => operator.__unswitch(|operator| {
                column.fold::<_, _, _, BAND_LOADS>(values.streamed(), state, push(operator))
            }),
            (true, false) => operator
                .__unswitch(|operator| column.fold::<_, _, _, 4>(values.streamed(), state, push(operator))),
            (false, small) => {
                let source = states.part(pass.source, level.cells_below - pass.source);
                if small {
                    column.fold::<_, _, _, BAND_LOADS>(source, state, combine)
                } else {
                    column.fold::<_, _, _, 0>(source, state, combine)
                }
            }
        }
    };
    if pass.is(Pass::TOP) {
        out.write(cell, operator.finish(state, origin));
    } else {
        states.write(own, state);
    }
}

/// One column of one band.
#[derive(Clone, Copy)]
struct BandColumn {
    offsets: Slice<u64>,
    first_row: usize,
    end_row: usize,
    column: usize,
    /// The length of the band's longest row.
    width: usize,
}

impl BandColumn {
    /// The band of `cell`, and its column there.
    fn of(cell: usize, offsets: Slice<u64>, index: Slice<u64>, level: BandLevel) -> (usize, Self) {
        let read = |table: usize, at: usize| index.read(table + at) as usize;
        let block = thread::block_idx_x() as usize;
        let (mut band, mut last) = (read(level.hints, block), read(level.hints, block + 1));
        while band < last {
            let middle = (band + last).div_ceil(2);
            (band, last) =
                if read(level.first_cells, middle) <= cell { (middle, last) } else { (band, middle - 1) };
        }
        let (first_row, end_row) = (read(level.first_rows, band), read(level.first_rows, band + 1));
        let (first_cell, end_cell) = (read(level.first_cells, band), read(level.first_cells, band + 1));
        (band, Self { offsets, first_row, end_row, column: cell - first_cell, width: end_cell - first_cell })
    }

    /// Where the column's element of `row` is, if the row is long enough.
    fn place(self, row: usize) -> Option<usize> {
        let at = self.offsets.read(row) as usize + self.column;
        (at < self.offsets.read(row + 1) as usize).then_some(at)
    }

    /// Folds the column's elements. If all rows are equally long, it loads `LOADS` at a time.
    ///
    /// # Safety
    /// The offsets lie within `source`.
    unsafe fn fold<E: Pod, M: Space, S: Copy, const LOADS: usize>(
        self,
        source: Span<E, M>,
        mut state: S,
        push: impl Fn(S, E, usize) -> S,
    ) -> S {
        let (start, end) =
            (self.offsets.read(self.first_row) as usize, self.offsets.read(self.end_row) as usize);
        let mut row = self.first_row;
        if LOADS > 0 && end - start == (self.end_row - row) * self.width {
            let mut at = start + self.column;
            while row + LOADS <= self.end_row {
                let mut elements = [E::zeroed(); LOADS];
                for element in &mut elements {
                    // SAFETY: every row has this column.
                    *element = unsafe { source.read_unchecked(at) };
                    at += self.width;
                }
                for &element in &elements {
                    state = push(state, element, row);
                    row += 1;
                }
            }
        }
        let loads = LOADS.clamp(1, 4);
        let mut start = self.offsets.read(row) as usize;
        rolled(0, (self.end_row - row).div_ceil(loads) as u32, |step| {
            let row = row + step as usize * loads;
            // Rows past the band's end count as empty.
            let (mut ends, mut elements) = ([0; 4], [(false, E::zeroed()); 4]);
            unrolled(loads, |at| {
                // SAFETY: the band's last offset was read above.
                ends[at] = unsafe { self.offsets.read_unchecked(self.end_row.min(row + at + 1)) } as usize
            });
            unrolled(loads, |at| {
                if start + self.column < ends[at] {
                    // SAFETY: the element lies in its row.
                    elements[at] = (true, unsafe { source.read_unchecked(start + self.column) });
                }
                start = ends[at];
            });
            unrolled(loads, |at| {
                if elements[at].0 {
                    state = push(state, elements[at].1, row + at);
                }
            });
        });
        state
    }
}
