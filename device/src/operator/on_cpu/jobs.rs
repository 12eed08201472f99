//! What the CPU device asks of an operator.

use super::plain;
use crate::operator::Operator;
#[cfg(target_arch = "x86_64")]
use {super::figures::FromFigures, crate::operator::Number};

/// The most values of a row that are folded in one go. Halving longer rows keeps the rounding error of a sum small.
pub const LEAF: usize = 1024;
/// The most rows whose columns are folded in one go, for the same reason.
pub const BLOCK_ROWS: usize = 128;

/// Some values of type `T` to fold into states of type `S`, in whichever way the operator can.
pub trait Job<T, S> {
    /// Value by value, arranged so that the processor can work on several at once.
    fn in_chains<O: Operator<T, State = S>>(self, operator: O);

    /// Value by value, in as little code as can be.
    fn simply<O: Operator<T, State = S>>(self, operator: O);

    /// # Safety
    /// The processor has AVX2.
    #[cfg(target_arch = "x86_64")]
    unsafe fn in_vectors<O: FromFigures<T, State = S>>(self, operator: O)
    where
        T: Number;
}

/// Sets a state for each of some consecutive rows.
pub struct FoldRows<'a, T, S> {
    /// The values from the first row's start on.
    pub values: &'a [T],
    /// The index of each row's first value, and then the last row's end. They count no gaps.
    pub bounds: &'a [u64],
    /// The number of values between one row's end and the next one's start.
    pub gap: usize,
    /// Folds a row of more than [`LEAF`] values, given the index of its first.
    pub long: &'a dyn Fn(&[T], u64) -> S,
    /// One for each row.
    pub states: &'a mut [S],
}

/// A stretch of one row.
#[derive(Clone, Copy, Default)]
pub struct Piece {
    /// Where it starts among the values.
    pub start: usize,
    /// The number of its values.
    pub len: usize,
    /// Its row, which is the index of each of its values.
    pub row: u64,
}

/// Up to [`BLOCK_ROWS`] pieces of rows that all start in the same column. None is empty.
pub struct Block<'a> {
    /// In the order of their rows. Folding them overwrites the list.
    pub pieces: &'a mut [Piece],
    /// The length of the longest piece.
    pub width: usize,
    /// Where the pieces end, if they lie so close together that the values after them are needed next.
    pub sequel: Option<usize>,
}

/// Sets a state for each column of a block.
pub struct FoldColumns<'a, T, S> {
    /// All values.
    pub values: &'a [T],
    /// Where the block's values are.
    pub block: Block<'a>,
    /// As many as the block is wide.
    pub states: &'a mut [S],
}

impl<T: Copy, S: Copy> Job<T, S> for FoldRows<'_, T, S> {
    #[inline]
    fn in_chains<O: Operator<T, State = S>>(self, operator: O) {
        plain::with_simd(
            #[inline(always)]
            || {
                self.each(operator, |row, len, first, state| {
                    *state = plain::in_chains(operator, &row[..len], first)
                })
            },
        );
    }

    #[inline]
    fn simply<O: Operator<T, State = S>>(self, operator: O) {
        self.each(operator, |row, len, first, state| *state = plain::row(operator, &row[..len], first));
    }

    #[cfg(target_arch = "x86_64")]
    #[inline]
    unsafe fn in_vectors<O: FromFigures<T, State = S>>(self, operator: O)
    where
        T: Number,
    {
        // SAFETY: passed on to the caller.
        unsafe { super::avx2::rows(operator, self) }
    }
}

impl<T, S: Copy> FoldRows<'_, T, S> {
    /// `fold` gets each row of 1 to [`LEAF`] values: all values from its start on, its length, its first index,
    /// and the state to set.
    #[inline(always)]
    pub(super) fn each<O: Operator<T, State = S>>(
        self,
        operator: O,
        fold: impl Fn(&[T], usize, u64, &mut S),
    ) {
        let mut start = 0;
        for (state, bounds @ &[first, end]) in self.states.iter_mut().zip(self.bounds.array_windows()) {
            plain::prefetch(bounds, plain::PAGE / 2);
            let len = (end - first) as usize;
            if len == 0 {
                *state = operator.identity();
            } else if len <= LEAF {
                fold(&self.values[start..], len, first, state);
            } else {
                core::hint::cold_path();
                *state = (self.long)(&self.values[start..start + len], first);
            }
            start += len + self.gap;
        }
    }
}

impl<T: Copy, S: Copy> Job<T, S> for FoldColumns<'_, T, S> {
    #[inline]
    fn in_chains<O: Operator<T, State = S>>(self, operator: O) {
        plain::with_simd(
            #[inline(always)]
            || plain::push_pieces(operator, self.values, self.block.pieces, 0, self.states),
        );
    }

    #[inline]
    fn simply<O: Operator<T, State = S>>(self, operator: O) {
        plain::columns(operator, self.values, self.block.pieces, 0, self.states);
    }

    #[cfg(target_arch = "x86_64")]
    #[inline]
    unsafe fn in_vectors<O: FromFigures<T, State = S>>(self, operator: O)
    where
        T: Number,
    {
        // SAFETY: passed on to the caller.
        unsafe { super::avx2::columns(operator, self) }
    }
}
