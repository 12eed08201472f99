//! The boundaries that cut a flat sequence into consecutive parts.

use std::ops::Range;

use crate::error::{Error, Result, ensure};
use crate::sys::parallel;

/// Boundaries that start at 0 and never decrease. Part `i` spans `offsets[i]..offsets[i + 1]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Offsets(Vec<u64>);

impl Offsets {
    /// No parts yet, with room for `parts` of them.
    pub(super) fn with_capacity(parts: usize) -> Self {
        let mut offsets = Vec::with_capacity(parts + 1);
        offsets.push(0);
        Self(offsets)
    }

    /// Fails as [`check_offsets`] does.
    pub(super) fn try_new(offsets: Vec<u64>, total: usize, part: &str, items: &str) -> Result<Self> {
        check_offsets(&offsets, total, part, items)?;
        Ok(Self(offsets))
    }

    /// Adds a part that ends at `end`, which is not before the end of the last one.
    pub(super) fn push(&mut self, end: usize) {
        debug_assert!(self.0.last() <= Some(&(end as u64)));
        self.0.push(end as u64);
    }

    /// The number of parts.
    pub(super) fn parts(&self) -> usize {
        self.0.len() - 1
    }

    /// Where the last part ends.
    pub(super) fn end(&self) -> usize {
        self.0[self.parts()] as usize
    }

    pub(super) fn span(&self, part: usize) -> Option<Range<usize>> {
        (part < self.parts()).then(|| self.0[part] as usize..self.0[part + 1] as usize)
    }

    pub(super) fn spans(&self) -> impl ExactSizeIterator<Item = Range<usize>> + DoubleEndedIterator + Clone {
        self.0.windows(2).map(|pair| pair[0] as usize..pair[1] as usize)
    }

    pub(super) fn as_slice(&self) -> &[u64] {
        &self.0
    }

    pub(super) fn into_vec(self) -> Vec<u64> {
        self.0
    }
}

/// Checks that `offsets` cut exactly `total` items. `part` and `items` are the nouns for errors.
pub(crate) fn check_offsets(offsets: &[u64], total: usize, part: &str, items: &str) -> Result<()> {
    let (Some(&first), Some(&last)) = (offsets.first(), offsets.last()) else {
        return Err(Error::invalid(format_args!("the {part} offsets are empty; they must start with 0")));
    };
    ensure!(first == 0, "the {part} offsets start at {first}; they must start with 0");
    if let Some(index) = offsets.windows(2).position(|pair| pair[0] > pair[1]) {
        let (start, end) = (offsets[index], offsets[index + 1]);
        return Err(Error::invalid(format_args!(
            "the {part} offsets decrease: {part} {index} starts at {start} and ends at {end}"
        )));
    }
    let total = total as u64;
    ensure!(last <= total, "the {part} offsets overrun: they end at {last}, past the {total} {items}");
    ensure!(last == total, "the {part} offsets end at {last} and leave out some of the {total} {items}");
    Ok(())
}

/// The length of the longest row that valid `offsets` cut. Many rows are shared among the cores.
pub(crate) fn longest_row(offsets: &[u64]) -> usize {
    if size_of_val(offsets) <= parallel::GRAIN {
        return offsets.array_windows().map(|[start, end]| end - start).max().unwrap_or(0) as usize;
    }
    let (middle, mut left, mut right) = (offsets.len() / 2, 0, 0);
    parallel::join(&mut || left = longest_row(&offsets[..=middle]), &mut || {
        right = longest_row(&offsets[middle..])
    });
    left.max(right)
}
