//! Leaving NaN out of a built-in reduction.
//!
//! What to leave out is a run-time value. The kernels of the built-in operators are all compiled for an
//! [`Ignoring`], and a plain operator launches them with [`Ignore::Nothing`]. So that this costs the plain
//! operator little time, a float kernel holds its inner loops twice: with the test for NaN, and without.

use core::fmt;

use bytemuck::{Pod, Zeroable};

use super::run::{Filtered, Run};
use super::{ArgMax, ArgMin, Count, Max, Mean, Min, Number, Operator, PartialStats, Stats, Sum, Variance};

/// The values that a built-in operator leaves out, through a method such as [`Mean::ignoring`].
/// Integers are never left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ignore {
    /// No value, as with the plain operator.
    #[default]
    Nothing,
    /// Every NaN, as numpy's `nanmean` does.
    Nan,
    /// Only `warpline::io::Real::GAP`, the NaN that a reader leaves in place of a missing value. Any other
    /// NaN is counted, and makes the result NaN.
    Gaps,
}

impl Ignore {
    /// A NaN is left out if the XOR of its bits and a gap's is below this. So one test without a branch serves
    /// every choice.
    #[inline(always)]
    const fn limit(self) -> u64 {
        match self {
            Self::Nothing => 0,
            Self::Gaps => 1,
            Self::Nan => u64::MAX,
        }
    }
}

/// The bits of a gap: a quiet NaN with the same leading bits in both widths, so that a conversion keeps it.
#[doc(hidden)]
#[macro_export]
macro_rules! __gap_bits {
    ($float:ident) => {
        $float::INFINITY.to_bits() | 0x6a7 << ($float::MANTISSA_DIGITS - 12)
    };
}

/// A built-in operator that leaves some values out, from a method such as [`Mean::ignoring`].
///
/// The results are those of the other values alone, but positions still count the ignored ones. A part that
/// holds only ignored values gives the operator's result for no values.
///
/// ```
/// use warpline::{ArgMax, Device, Ignore, Mean};
///
/// let device = Device::best()?;
/// let values = device.upload(&[f64::NAN, 1.0, 4.0])?;
/// assert_eq!(device.reduce(&values, Mean.ignoring(Ignore::Nan))?, 2.5);
/// assert_eq!(device.reduce(&values, ArgMax.ignoring(Ignore::Nan))?, 2);
/// # Ok::<(), warpline::Error>(())
/// ```
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Ignoring<O> {
    /// An [`Ignore::limit`]. It is the first word of a kernel's settings, whatever the operator.
    pub(crate) limit: u64,
    pub(crate) operator: O,
}

/// An operator that has the method `ignoring`.
#[cfg(not(target_os = "cuda"))]
pub(crate) trait BuiltIn {}

macro_rules! built_in {
    ($($operator:ident),*) => {$(
        #[cfg(not(target_os = "cuda"))]
        impl BuiltIn for $operator {}

        impl $operator {
            /// The same operator over only the values that `ignore` leaves.
            pub const fn ignoring(self, ignore: Ignore) -> Ignoring<Self> {
                Ignoring::new(self, ignore)
            }
        }
    )*};
}
built_in!(Sum, Min, Max, ArgMin, ArgMax, Count, Mean, Variance, Stats, PartialStats);

impl<O: Copy> Ignoring<O> {
    #[inline(always)]
    pub(crate) const fn new(operator: O, ignore: Ignore) -> Self {
        Self { limit: ignore.limit(), operator }
    }

    #[inline(always)]
    fn ignores<T: Number>(self, value: T) -> bool
    where
        O: Operator<T>,
    {
        // A CPU loop that uses no SIMD is faster with a branch, which is predicted.
        if cfg!(not(target_os = "cuda")) && !O::COMMUTATIVE {
            if !value.is_nan() {
                return false;
            }
            core::hint::cold_path();
        }
        value.is_nan_near_gap(self.limit)
    }
}

impl<T: Number, O: Operator<T>> Operator<T> for Ignoring<O> {
    type State = O::State;
    type Output = O::Output;
    const COMMUTATIVE: bool = O::COMMUTATIVE;
    const __TAKES_PADDING: bool = true;
    #[cfg(not(target_os = "cuda"))]
    super::on_cpu::hook!(ignoring);

    #[inline(always)]
    fn identity(self) -> O::State {
        self.operator.identity()
    }
    #[inline(always)]
    fn lift(self, value: T, index: u64) -> O::State {
        if self.ignores(value) { self.operator.identity() } else { self.operator.lift(value, index) }
    }
    #[inline(always)]
    fn push(self, state: O::State, value: T, index: u64) -> O::State {
        if self.ignores(value) { state } else { self.operator.push(state, value, index) }
    }
    #[inline(always)]
    fn combine(self, left: O::State, right: O::State) -> O::State {
        self.operator.combine(left, right)
    }
    #[inline(always)]
    fn finish(self, state: O::State, origin: u64) -> O::Output {
        self.operator.finish(state, origin)
    }
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn __fold(self, run: impl Run<T>) -> O::State {
        if const { !T::IS_FLOAT } {
            return self.operator.__fold(run);
        }
        self.__unswitch(|own| own.operator.__fold(Filtered(run, |value| !own.ignores(value))))
    }
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn __unswitch<R>(self, work: impl FnOnce(Self) -> R) -> R {
        // The emulator's speed does not repay a second copy of the work.
        if cfg!(target_os = "cuda") && T::IS_FLOAT && self.limit == Ignore::Nothing.limit() {
            work(Self::new(self.operator, Ignore::Nothing))
        } else {
            work(self)
        }
    }
}

impl<O: Copy + fmt::Debug> fmt::Debug for Ignoring<O> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ignore = [Ignore::Nan, Ignore::Gaps].into_iter().find(|ignore| ignore.limit() == self.limit);
        write!(f, "{:?}.ignoring({:?})", { self.operator }, ignore.unwrap_or_default())
    }
}
