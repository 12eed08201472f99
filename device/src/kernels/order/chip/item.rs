//! What the networks sort: a key, alone or with a tag.

use core::hint::select_unpredictable;

use crate::kernels::order::key::Word;
use crate::kernels::order::tuning::SUMMED;
use crate::network::Precedes;
use crate::{Pod, Zeroable, arch};

/// A key in a thread's registers. Two items that tie have the same bits.
pub trait Item: Pod {
    /// The type of the key.
    type Word: Word;
    /// Whether the item has its column too.
    const IS_TAGGED: bool;
    /// What fills a thread's spare registers.
    const LAST: Self;

    fn new(key: Self::Word, column: u32) -> Self;

    fn is_less(self, other: Self) -> bool;

    /// What goes back to the stage for a row at `row_place`: the key, or else the column in the high 16 bits and the
    /// place that the item came from in the low ones.
    fn staged(self, row_place: u32) -> Self::Word;
}

/// A key alone.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Plain<W>(W);

impl<W: Word> Item for Plain<W> {
    type Word = W;
    const IS_TAGGED: bool = false;
    const LAST: Self = Self(W::MAX);

    #[inline(always)]
    fn new(key: W, _: u32) -> Self {
        Self(key)
    }
    #[inline(always)]
    fn is_less(self, other: Self) -> bool {
        self.0 < other.0
    }
    #[inline(always)]
    fn staged(self, _: u32) -> W {
        self.0
    }
}

/// A key with its column.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub struct Tagged<W> {
    column: u32,
    key: W,
}

// SAFETY: any bits are valid for both fields.
unsafe impl<W: Word> Zeroable for Tagged<W> {}
// SAFETY: as above. A word has 4 or 8 bytes, so there is no padding.
unsafe impl<W: Word> Pod for Tagged<W> {}

impl<W: Word> Item for Tagged<W> {
    type Word = W;
    const IS_TAGGED: bool = true;
    const LAST: Self = Self { column: u32::MAX, key: W::MAX };

    #[inline(always)]
    fn new(key: W, column: u32) -> Self {
        Self { column, key }
    }
    #[inline(always)]
    fn is_less(self, other: Self) -> bool {
        let [own, theirs]: [u64; 2] = [{ self.key }.into(), { other.key }.into()];
        if size_of::<W>() == 4 {
            own << 32 | u64::from(self.column) < theirs << 32 | u64::from(other.column)
        } else {
            (own < theirs) | (own == theirs) & (self.column < other.column)
        }
    }
    #[inline(always)]
    fn staged(self, row_place: u32) -> W {
        self.column.wrapping_mul(1 << 16 | 1).wrapping_add(row_place).into()
    }
}

/// The order of [`Item`]s.
pub struct Ascending {
    /// 1, as a number that the assembler cannot know.
    pub one: u32,
}

impl<I: Item> Precedes<I> for Ascending {
    #[inline(always)]
    fn precedes(&self, a: I, b: I) -> bool {
        a.is_less(b)
    }

    /// Minimum and maximum share one half-rate unit, which limits the sort. So some comparisons find the greater word as
    /// the sum less the lesser, on the unit that multiplies.
    #[inline(always)]
    fn in_order(&self, a: I, b: I, turn: usize) -> [I; 2] {
        let swaps = b.is_less(a);
        let lesser = select_unpredictable(swaps, b, a);
        if size_of::<I>() == 4 && turn % SUMMED.1 < SUMMED.0 {
            let [a, b, least]: [u32; 3] = [a, b, lesser].map(bytemuck::cast);
            let sum = arch::opaque_32(a.times_plus(self.one, b));
            return [lesser, bytemuck::cast(least.times_plus(arch::opaque_32(self.one.wrapping_neg()), sum))];
        }
        [lesser, select_unpredictable(swaps, a, b)]
    }

    #[inline(always)]
    fn keep(&self, own: I, other: I, is_lower: bool) -> I {
        select_unpredictable(other.is_less(own) == is_lower, other, own)
    }
}
