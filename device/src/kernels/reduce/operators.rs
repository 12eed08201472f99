//! Operators with a setting, through which several built-in ones share their kernels.

use bytemuck::{Pod, Zeroable};

use crate::operator::builtin::Best;
use crate::operator::moments::{Moments, Total};
use crate::operator::{ArgMin, Min, Number, Operator};

/// [`Min`] of the values with some bits flipped, which orders them as signed, in reverse, or both.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Least(pub u64);

/// [`ArgMin`] in the same way.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ArgLeast(pub u64);

#[inline(always)]
fn flip<T: Number>(value: T, bits: u64) -> T {
    T::from_word(value.to_word() ^ bits)
}

impl<T: Number> Operator<T> for Least {
    type State = T;
    type Output = T;
    const COMMUTATIVE: bool = <Min as Operator<T>>::COMMUTATIVE;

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
        Operator::<T>::combine(Min, left, right)
    }
    #[inline(always)]
    fn finish(self, state: T, _: u64) -> T {
        flip(state, self.0)
    }
}

impl<T: Number> Operator<T> for ArgLeast {
    type State = Best;
    type Output = u64;

    #[inline(always)]
    fn identity(self) -> Best {
        Operator::<T>::identity(ArgMin)
    }
    #[inline(always)]
    fn lift(self, value: T, index: u64) -> Best {
        ArgMin.lift(flip(value, self.0), index)
    }
    #[inline(always)]
    fn combine(self, left: Best, right: Best) -> Best {
        Operator::<T>::combine(ArgMin, left, right)
    }
    #[inline(always)]
    fn finish(self, state: Best, origin: u64) -> u64 {
        Operator::<T>::finish(ArgMin, state, origin)
    }
}

/// The bits of the count, the mean or the variance.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Moment(u32);

impl Moment {
    pub const COUNT: Self = Self(0);
    pub const MEAN: Self = Self(1);
    pub const VARIANCE: Self = Self(2);
}

impl<T: Number> Operator<T> for Moment {
    /// For the count and the mean, a [packed](Total::packed) `Total`.
    type State = Moments;
    type Output = u64;

    #[inline(always)]
    fn identity(self) -> Moments {
        if self == Self::VARIANCE { Moments::zeroed() } else { Total::empty::<T>().packed() }
    }
    #[inline(always)]
    fn lift(self, value: T, index: u64) -> Moments {
        self.push(Operator::<T>::identity(self), value, index)
    }
    #[inline(always)]
    fn push(self, moments: Moments, value: T, _: u64) -> Moments {
        if self == Self::VARIANCE {
            return moments.push(value);
        }
        Total::unpacked(moments).join::<T>(Total::of(value)).packed()
    }
    #[inline(always)]
    fn combine(self, left: Moments, right: Moments) -> Moments {
        if self == Self::VARIANCE {
            return left.join::<T>(right);
        }
        Total::unpacked(left).join::<T>(Total::unpacked(right)).packed()
    }
    #[inline(always)]
    fn finish(self, moments: Moments, _: u64) -> u64 {
        match self {
            Self::COUNT => moments.total.count,
            Self::MEAN => Total::unpacked(moments).mean::<T>().to_bits(),
            _ => moments.variance(0).to_bits(),
        }
    }
}
