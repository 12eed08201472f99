//! The one operator behind the kernels of [`Min`] and [`Max`](super::Max), with and without a sign.

use bytemuck::{Pod, Zeroable};

use super::{Min, Number, Operator};

/// [`Min`] of the values with some bits flipped, which orders them as signed, in reverse, or both.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Least(pub u64);

#[inline(always)]
pub fn flip<T: Number>(value: T, bits: u64) -> T {
    T::from_word(value.to_word() ^ bits)
}

/// The bits to flip in a `T`, so that its unsigned or float twin sorts in the order of the `T`s.
pub fn ascending<T: Number>() -> u64 {
    if T::IS_FLOAT { 0 } else { T::LEAST.to_word() }
}

/// The bits to flip for the reverse of that order.
pub fn descending<T: Number>() -> u64 {
    if T::IS_FLOAT { T::from_f64(-0.0).to_word() } else { !ascending::<T>() }
}

impl<T: Number> Operator<T> for Least {
    type State = T;
    type Output = T;
    const COMMUTATIVE: bool = <Min as Operator<T>>::COMMUTATIVE;
    const __TAKES_PADDING: bool = true;

    #[inline(always)]
    fn identity(self) -> T {
        Min.identity()
    }
    #[inline(always)]
    fn lift(self, value: T, _: u64) -> T {
        flip(value, self.0)
    }
    #[inline(always)]
    fn combine(self, left: T, right: T) -> T {
        Min.combine(left, right)
    }
    #[inline(always)]
    fn finish(self, state: T, _: u64) -> T {
        flip(state, self.0)
    }
}
