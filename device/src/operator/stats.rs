//! Count, mean and variance, alone or with everything else in one pass.

use bytemuck::{Pod, Zeroable};

use super::builtin::markers;
use super::moments::{Moments, Total};
use super::summary::{PartialSummary, Running, Summary};
use super::{Number, Operator};

markers! {
    /// The number of values.
    Count;
    /// The mean as an `f64`, or NaN for no values. Integers are added exactly, and floats as `f64`.
    ///
    /// It never lies outside the least and the greatest value. If a sum of unequal values overflows, it is NaN.
    Mean;
    /// The population variance as an `f64`, or NaN for no values. It stays accurate far from zero.
    Variance;
    /// Every statistic in one pass, as a [`Summary`].
    Stats;
    /// [`Stats`] of a part of the values, as a [`PartialSummary`] that merges with those of the other parts.
    PartialStats;
}

impl<T: Number> Operator<T> for Count {
    type State = u64;
    type Output = u64;
    const COMMUTATIVE: bool = true;
    #[cfg(not(target_os = "cuda"))]
    super::on_cpu::hook!(Count);

    #[inline(always)]
    fn identity(self) -> u64 {
        0
    }
    #[inline(always)]
    fn lift(self, _: T, _: u64) -> u64 {
        1
    }
    #[inline(always)]
    fn combine(self, left: u64, right: u64) -> u64 {
        left + right
    }
    #[inline(always)]
    fn finish(self, count: u64, _: u64) -> u64 {
        count
    }
}

impl<T: Number> Operator<T> for Mean {
    type State = Total;
    type Output = f64;
    const COMMUTATIVE: bool = true;
    #[cfg(not(target_os = "cuda"))]
    super::on_cpu::hook!(Mean);

    #[inline(always)]
    fn identity(self) -> Total {
        Total::empty::<T>()
    }
    #[inline(always)]
    fn lift(self, value: T, _: u64) -> Total {
        Total::of(value)
    }
    #[inline(always)]
    fn combine(self, left: Total, right: Total) -> Total {
        left.join::<T>(right)
    }
    #[inline(always)]
    fn finish(self, total: Total, _: u64) -> f64 {
        total.mean::<T>()
    }
}

impl<T: Number> Operator<T> for Variance {
    type State = Moments;
    type Output = f64;
    #[cfg(not(target_os = "cuda"))]
    super::on_cpu::hook!(Variance);

    #[inline(always)]
    fn identity(self) -> Moments {
        Moments::zeroed()
    }
    #[inline(always)]
    fn lift(self, value: T, _: u64) -> Moments {
        Moments::zeroed().push(value)
    }
    #[inline(always)]
    fn push(self, moments: Moments, value: T, _: u64) -> Moments {
        moments.push(value)
    }
    #[inline(always)]
    fn combine(self, left: Moments, right: Moments) -> Moments {
        left.join::<T>(right)
    }
    #[inline(always)]
    fn finish(self, moments: Moments, _: u64) -> f64 {
        moments.variance(0)
    }
}

macro_rules! all_statistics {
    ($($operator:ident => $output:ident;)*) => {$(
        impl<T: Number> Operator<T> for $operator {
            type State = Running;
            type Output = $output<T>;
            #[cfg(not(target_os = "cuda"))]
            super::on_cpu::hook!(Stats);

            #[inline(always)]
            fn identity(self) -> Running {
                Running::empty::<T>()
            }
            #[inline(always)]
            fn lift(self, value: T, index: u64) -> Running {
                Running::empty::<T>().push(value, index)
            }
            #[inline(always)]
            fn push(self, state: Running, value: T, index: u64) -> Running {
                state.push(value, index)
            }
            #[inline(always)]
            fn combine(self, left: Running, right: Running) -> Running {
                left.join::<T>(right)
            }
            #[inline(always)]
            fn finish(self, state: Running, origin: u64) -> $output<T> {
                $output::new(state.counted_from(origin))
            }
        }
    )*};
}

all_statistics! {
    Stats => Summary;
    PartialStats => PartialSummary;
}
