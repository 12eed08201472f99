//! What the host and the kernels tell each other.

use crate::{Pod, Zeroable};

/// In place of a position that does not exist.
pub const NOWHERE: u32 = u32::MAX;

/// A piece of text, and how it is written.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Task {
    /// Where the piece starts in the text.
    pub start: u32,
    /// Its length in bytes.
    pub len: u32,
    /// Where its slot starts, both among the values and among the rows' ends.
    pub slot: u32,
    /// The byte between two cells. A space stands for any run of spaces and tabs.
    pub separator: u32,
    /// Any of the constants of this type.
    pub flags: u32,
    /// Where its [`Column`]s start.
    pub first_column: u32,
    /// Their number, which is 0 unless columns are chosen.
    pub columns: u32,
    /// The fewest cells that a row may have, if columns are chosen.
    pub least_cells: u32,
    /// The most.
    pub most_cells: u32,
}

impl Task {
    /// A point may be the decimal mark.
    pub const POINT: u32 = 1;
    /// A comma may be the decimal mark.
    pub const COMMA: u32 = 2;
    /// The piece ends with a separator, and its line goes on in the next piece.
    pub const OPEN: u32 = 4;
    /// A blank line is an empty row.
    pub const KEEP_BLANK: u32 = 8;

    /// The values, and the rows' ends, that the slot has room for. A number and what ends it take two bytes.
    pub fn room(self) -> u32 {
        self.len / 2 + 1
    }

    pub(super) fn has(self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    pub(super) fn splits_at_blanks(self) -> bool {
        self.separator == u32::from(b' ')
    }
}

/// What becomes of a column. A task's last one also stands for all columns after it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Column {
    /// How many of the columns before it are chosen.
    pub rank: u32,
    /// Its place in a row of results, or [`NOWHERE`] if it is not chosen.
    pub place: u32,
}

/// What a piece holds. Positions count bytes from its start, and are [`NOWHERE`] if it has no such number.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Tally {
    /// Any of the constants of this type.
    pub flags: u32,
    /// The values in its slot.
    pub values: u32,
    /// The rows that end in it.
    pub rows: u32,
    /// The lines that end in it.
    pub lines: u32,
    /// The most cells in a row, if columns are chosen.
    pub widest: u32,
    /// The first number like `1.234`.
    pub doubtful_point: u32,
    /// The first number like `1,234`.
    pub doubtful_comma: u32,
    /// The first integer past 2^53 that was rounded.
    pub rounded: u32,
}

impl Tally {
    /// The host must parse the piece. The other fields then mean nothing.
    pub const DECLINED: u32 = 1;
    /// A comma stands where it cannot be between thousands, as in `1,5`.
    pub const SURE_COMMA: u32 = 2;
    /// Some numbers lie so near the middle between two floats that all their digits must be compared.
    pub(super) const HALFWAY: u32 = 4;

    pub(super) const EMPTY: Self = Self {
        flags: 0,
        values: 0,
        rows: 0,
        lines: 0,
        widest: 0,
        doubtful_point: NOWHERE,
        doubtful_comma: NOWHERE,
        rounded: NOWHERE,
    };

    #[cfg_attr(target_os = "cuda", inline(always))]
    pub(super) fn decline_if(&mut self, condition: bool) {
        self.flags |= if condition { Self::DECLINED } else { 0 };
    }
}

/// Some values and rows' ends, and their place among all. The ends count from the first of these values.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Move {
    /// Where the values start in their source.
    pub first_value: u32,
    /// Their number.
    pub values: u32,
    /// Where the rows' ends start in their source.
    pub first_row: u32,
    /// Their number.
    pub rows: u32,
    /// The values before these, in the result.
    pub values_before: u64,
    /// The rows' ends before these, in the result.
    pub rows_before: u64,
}
