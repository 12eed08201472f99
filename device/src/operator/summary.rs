//! The results of [`Stats`](super::Stats) and [`PartialStats`](super::PartialStats).
//!
//! Both hold the operator's running state as it is, and work out the mean and the variance when asked. That
//! lets the two operators share their kernels.

use core::fmt;
use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use super::builtin::Best;
use super::moments::{Moments, bounded};
use super::{ArgMax, ArgMin, Number, Operator};

/// The running state of all statistics.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Running {
    pub(crate) moments: Moments,
    pub(crate) min: Best,
    pub(crate) max: Best,
}

impl Running {
    #[inline(always)]
    pub(crate) fn new(moments: Moments, min: Best, max: Best) -> Self {
        Self { moments, min, max }
    }

    #[inline(always)]
    pub(super) fn empty<T: Number>() -> Self {
        let (min, max) = (Operator::<T>::identity(ArgMin), Operator::<T>::identity(ArgMax));
        Self { moments: Moments::zeroed(), min, max }
    }

    #[inline(always)]
    pub(super) fn push<T: Number>(self, value: T, index: u64) -> Self {
        let moments = self.moments.push(value);
        // Most values are no new extreme. A CPU predicts that, and would otherwise wait for each comparison.
        #[cfg(not(target_os = "cuda"))]
        if T::from_word(self.min.word) <= value && value <= T::from_word(self.max.word) {
            return Self { moments, ..self };
        }
        Self { moments, min: ArgMin.push(self.min, value, index), max: ArgMax.push(self.max, value, index) }
    }

    #[inline(always)]
    pub(super) fn join<T: Number>(self, later: Self) -> Self {
        Self {
            moments: self.moments.join::<T>(later.moments),
            min: Operator::<T>::combine(ArgMin, self.min, later.min),
            max: Operator::<T>::combine(ArgMax, self.max, later.max),
        }
    }

    /// The same state, with its positions counted from `origin`. Those of an empty state mean nothing then.
    #[inline(always)]
    pub(super) fn counted_from(self, origin: u64) -> Self {
        self.map_positions(|index| index.wrapping_sub(origin))
    }

    #[inline(always)]
    fn map_positions(self, position: impl Fn(u64) -> u64) -> Self {
        let map = |best: Best| Best { index: position(best.index), ..best };
        Self { min: map(self.min), max: map(self.max), ..self }
    }

    fn count(&self) -> u64 {
        self.moments.total.count
    }
}

/// The statistics of some values, from [`Stats`](super::Stats). Those that no values have are `None`.
///
/// Its size and layout may change in any release, so read it through its methods and do not store its bytes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Summary<T> {
    state: Running,
    marker: PhantomData<T>,
}

/// The statistics of a part of some values, from [`PartialStats`](super::PartialStats).
///
/// Partial summaries merge, so the parts may be reduced at different times or on different devices. Merging
/// is associative up to rounding and as accurate as one reduction, and merging in one order always gives the
/// same bits. The default value stands for no values.
///
/// It is [`Pod`], so its bytes can be sent to another process that runs the same version of warpline. The
/// layout may change in any release, so do not store them.
///
/// ```
/// use warpline::{Device, PartialStats};
///
/// let device = Device::best()?;
/// let first = device.reduce(&device.upload(&[3.0, 1.0])?, PartialStats)?;
/// let second = device.reduce(&device.upload(&[8.0, 4.0])?, PartialStats)?;
///
/// let whole = first.merge(second.map_positions(|position| position + 2)).finish();
/// assert_eq!((whole.mean(), whole.variance(), whole.arg_max()), (Some(4.0), Some(6.5), Some(2)));
/// # Ok::<(), warpline::Error>(())
/// ```
#[derive(Clone, Copy)]
#[repr(C)]
pub struct PartialSummary<T> {
    state: Running,
    marker: PhantomData<T>,
}

macro_rules! wrappers {
    ($($name:ident),*) => {$(
        // SAFETY: it has the layout of a `Running`, which is `Pod`.
        unsafe impl<T> Zeroable for $name<T> {}
        // SAFETY: as above.
        unsafe impl<T: Pod> Pod for $name<T> {}

        impl<T: Number> $name<T> {
            #[inline(always)]
            pub(super) fn new(state: Running) -> Self {
                Self { state, marker: PhantomData }
            }
        }
    )*};
}
wrappers!(Summary, PartialSummary);

impl<T: Number> PartialSummary<T> {
    /// The statistics of these values followed by those of `later`. Of equal extremes, the earlier stays.
    ///
    /// Each part counts positions from its own start. To count them through the whole, first give `later`
    /// its place with [`map_positions`](Self::map_positions).
    #[must_use]
    pub fn merge(self, later: Self) -> Self {
        match (self.state.count(), later.state.count()) {
            (_, 0) => self,
            (0, _) => later,
            _ => Self::new(self.state.join::<T>(later.state)),
        }
    }

    /// Replaces the positions of the least and the greatest value, if there are any values.
    #[must_use]
    pub fn map_positions(self, position: impl Fn(u64) -> u64) -> Self {
        if self.state.count() == 0 { self } else { Self::new(self.state.map_positions(position)) }
    }

    /// The statistics of all values that were merged.
    pub fn finish(self) -> Summary<T> {
        Summary::new(self.state)
    }
}

impl<T: Number> Default for PartialSummary<T> {
    fn default() -> Self {
        Self::new(Running::empty::<T>())
    }
}

impl<T: Number> Summary<T> {
    /// The number of values.
    pub fn count(&self) -> u64 {
        self.state.count()
    }

    /// The sum. Integers wrap at 64 bits. Floats are added as `f64`, and rounded at the end.
    pub fn sum(&self) -> T::Sum {
        self.state.moments.total.sum::<T>()
    }

    /// The mean, which never lies outside [`min`](Self::min) and [`max`](Self::max).
    pub fn mean(&self) -> Option<f64> {
        Some(bounded(self.state.moments.mean::<T>(), self.min()?, self.max()?))
    }

    /// The population variance.
    pub fn variance(&self) -> Option<f64> {
        self.variance_with_ddof(0)
    }

    /// The variance with the count less `ddof` as its divisor, as in numpy: 1 gives the sample variance.
    /// It is `None` unless there are more than `ddof` values.
    pub fn variance_with_ddof(&self, ddof: u64) -> Option<f64> {
        (self.count() > ddof).then(|| self.state.moments.variance(ddof))
    }

    /// The population standard deviation.
    #[cfg(not(target_os = "cuda"))]
    pub fn std_dev(&self) -> Option<f64> {
        self.std_dev_with_ddof(0)
    }

    /// The square root of [`variance_with_ddof`](Self::variance_with_ddof).
    #[cfg(not(target_os = "cuda"))]
    pub fn std_dev_with_ddof(&self, ddof: u64) -> Option<f64> {
        self.variance_with_ddof(ddof).map(f64::sqrt)
    }

    /// The least value, or NaN if there is one.
    pub fn min(&self) -> Option<T> {
        self.unless_empty(T::from_word(self.state.min.word))
    }

    /// The greatest value, or NaN if there is one.
    pub fn max(&self) -> Option<T> {
        self.unless_empty(T::from_word(self.state.max.word))
    }

    /// Where [`min`](Self::min) first occurs.
    pub fn arg_min(&self) -> Option<u64> {
        self.unless_empty(self.state.min.index)
    }

    /// Where [`max`](Self::max) first occurs.
    pub fn arg_max(&self) -> Option<u64> {
        self.unless_empty(self.state.max.index)
    }

    fn unless_empty<U>(&self, figure: U) -> Option<U> {
        (self.count() > 0).then_some(figure)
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

impl<T: Number> fmt::Debug for PartialSummary<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("PartialSummary").field(&self.finish()).finish()
    }
}
