//! Says in words what a survey found wrong with some offsets, or with the lengths that they were summed from.

use warpline_device::kernels::layout::survey::{NONE_BAD, Survey};

use crate::error::{Error, Result, ensure};

/// The most values that a layout may have. The sum of two such numbers does not wrap, and a negative
/// number's bits are above it.
pub const MOST_VALUES: u64 = i64::MAX as u64;

/// What offsets cut.
#[derive(Clone, Copy)]
pub enum Level {
    Rows,
    Groups { rows: usize },
}

impl Level {
    /// The greatest valid offset.
    pub fn limit(self) -> u64 {
        match self {
            Self::Rows => MOST_VALUES,
            Self::Groups { rows } => rows as u64,
        }
    }

    pub fn part(self) -> &'static str {
        match self {
            Self::Rows => "row",
            Self::Groups { .. } => "group",
        }
    }
}

/// What the caller gave.
#[derive(Clone, Copy)]
pub struct Given {
    pub are_lengths: bool,
    pub is_signed: bool,
}

/// Fails unless the surveyed offsets are valid.
pub fn check(survey: Survey, level: Level, Given { are_lengths, is_signed }: Given) -> Result<()> {
    let Survey { first_bad, offset, previous, .. } = survey;
    let (part, given) = (level.part(), if are_lengths { "lengths" } else { "offsets" });
    if first_bad == NONE_BAD {
        let Level::Groups { rows } = level else { return Ok(()) };
        ensure!(
            offset == rows as u64,
            "the group {given} cover {offset} rows and leave out some of the {rows}; every row must be in a group"
        );
        return Ok(());
    }
    let number = if are_lengths { offset.wrapping_sub(previous) } else { offset };
    let number = if is_signed { i128::from(number as i64) } else { number.into() };
    // A sum of lengths may have wrapped.
    let end = if are_lengths { i128::from(previous) + number } else { number };
    let at = first_bad.saturating_sub(1);
    Err(Error::invalid(if first_bad == 0 {
        format!("the {part} offsets start at {number}; they must start with 0")
    } else if number < 0 && are_lengths {
        format!("the {part} lengths are negative: {part} {at} has the length {number}; an empty {part} has 0")
    } else if number < 0 {
        format!("the {part} offsets are negative: {part} {at} ends at {end}; if they wrapped, use 64 bits")
    } else if end < previous.into() {
        format!(
            "the {part} offsets decrease: {part} {at} starts at {previous} and ends at {end}; \
             give running totals, or use `from_lengths`"
        )
    } else if let Level::Groups { rows } = level {
        format!(
            "the group {given} overrun: group {at} ends at {end}, past the {rows} rows; they must count rows, not values"
        )
    } else {
        format!(
            "the row {given} overflow: row {at} ends at {end}; all rows together must have fewer than 2^63 values"
        )
    }))
}
