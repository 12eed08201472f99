//! Count, mean and variance, alone or with everything else in one pass.

use core::fmt;
use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use super::builtin::{Best, markers};
use super::moments::{Moments, Total};
use super::number::Arithmetic;
use super::{ArgMax, ArgMin, Number, Operator};

markers! {
    /// The number of values.
    Count;
    /// The mean as an `f64`, or NaN for no values. Integers are added exactly, and floats as `f64`.
    Mean;
    /// The population variance as an `f64`, or NaN for no values. It stays accurate far from zero.
    Variance;
    /// Every statistic in one pass, as a [`Summary`].
    Stats;
}

impl<T: Number> Operator<T> for Count {
    type State = u64;
    type Output = u64;
    const COMMUTATIVE: bool = true;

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

    #[inline(always)]
    fn identity(self) -> Total {
        Total::zeroed()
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
        moments.variance()
    }
}

/// The state of [`Stats`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Running {
    moments: Moments,
    min: Best,
    max: Best,
}

impl<T: Number> Operator<T> for Stats {
    type State = Running;
    type Output = Summary<T>;

    #[inline(always)]
    fn identity(self) -> Running {
        let (min, max) = (Operator::<T>::identity(ArgMin), Operator::<T>::identity(ArgMax));
        Running { moments: Moments::zeroed(), min, max }
    }
    #[inline(always)]
    fn lift(self, value: T, index: u64) -> Running {
        self.push(Operator::<T>::identity(self), value, index)
    }
    #[inline(always)]
    fn push(self, state: Running, value: T, index: u64) -> Running {
        Running {
            moments: state.moments.push(value),
            min: ArgMin.push(state.min, value, index),
            max: ArgMax.push(state.max, value, index),
        }
    }
    #[inline(always)]
    fn combine(self, left: Running, right: Running) -> Running {
        Running {
            moments: left.moments.join::<T>(right.moments),
            min: Operator::<T>::combine(ArgMin, left.min, right.min),
            max: Operator::<T>::combine(ArgMax, left.max, right.max),
        }
    }
    #[inline(always)]
    fn finish(self, Running { moments, min, max }: Running, origin: u64) -> Summary<T> {
        let place = |best: Best| Best { index: best.index.wrapping_sub(origin), ..best };
        Summary {
            count: moments.total.count,
            sum: moments.total.sum::<T>().to_word(),
            mean: moments.total.mean::<T>(),
            variance: moments.variance(),
            min: place(min),
            max: place(max),
            marker: PhantomData,
        }
    }
}

/// The statistics of some values, from [`Stats`]. Those that no values have are `None`.
///
/// Its size and layout may change in any release, so read it through its methods and do not store its bytes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Summary<T> {
    count: u64,
    sum: u64,
    mean: f64,
    variance: f64,
    min: Best,
    max: Best,
    marker: PhantomData<T>,
}

// SAFETY: it is eight words without padding, and any bits are valid in each.
unsafe impl<T> Zeroable for Summary<T> {}
// SAFETY: as above.
unsafe impl<T: Pod> Pod for Summary<T> {}

impl<T: Number> Summary<T> {
    /// The number of values.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The sum. Integers wrap at 64 bits. Floats are added as `f64`, and rounded at the end.
    pub fn sum(&self) -> T::Sum {
        Arithmetic::from_word(self.sum)
    }

    /// The mean.
    pub fn mean(&self) -> Option<f64> {
        self.unless_empty(self.mean)
    }

    /// The population variance.
    pub fn variance(&self) -> Option<f64> {
        self.unless_empty(self.variance)
    }

    /// The population standard deviation.
    #[cfg(not(target_os = "cuda"))]
    pub fn std_dev(&self) -> Option<f64> {
        self.variance().map(f64::sqrt)
    }

    /// The least value, or NaN if there is one.
    pub fn min(&self) -> Option<T> {
        self.unless_empty(T::from_word(self.min.word))
    }

    /// The greatest value, or NaN if there is one.
    pub fn max(&self) -> Option<T> {
        self.unless_empty(T::from_word(self.max.word))
    }

    /// Where [`min`](Self::min) first occurs.
    pub fn arg_min(&self) -> Option<u64> {
        self.unless_empty(self.min.index)
    }

    /// Where [`max`](Self::max) first occurs.
    pub fn arg_max(&self) -> Option<u64> {
        self.unless_empty(self.max.index)
    }

    fn unless_empty<U>(&self, figure: U) -> Option<U> {
        (self.count > 0).then_some(figure)
    }
}

impl<T: Number> fmt::Debug for Summary<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Summary")
            .field("count", &self.count())
            .field("sum", &self.sum())
            .field("mean", &self.mean())
            .field("variance", &self.variance())
            .field("min", &self.min())
            .field("max", &self.max())
            .field("arg_min", &self.arg_min())
            .field("arg_max", &self.arg_max())
            .finish()
    }
}
