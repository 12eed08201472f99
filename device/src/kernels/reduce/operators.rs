//! The operators for which the kernels of the built-in ones are compiled.
//!
//! Most have a setting, through which several built-in operators share their kernels. They fold runs into
//! [narrow sums](super::narrow). And they commute where they can: of equal extremes, the lower index wins.

use bytemuck::{Pod, Zeroable};

use super::narrow::{self, Narrow};
use crate::operator::builtin::Best;
use crate::operator::least::{Least, flip};
use crate::operator::moments::{Moments, Total};
use crate::operator::run::Run;
use crate::operator::summary::Running;
use crate::operator::{ArgMin, Max, Min, Number, Operator, Stats, Sum, Summary, Xor};

/// Methods that do what those of another operator do.
macro_rules! like {
    ($other:ident: $($method:ident($($name:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[inline(always)]
        fn $method(self, $($name: $type),*) -> $result {
            Operator::<T>::$method($other, $($name),*)
        }
    )*};
}

/// [`Sum`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Plus;

impl<T: Number> Operator<T> for Plus {
    type State = T::Sum;
    type Output = T::Sum;
    const COMMUTATIVE: bool = true;

    like! { Sum:
        identity() -> T::Sum;
        lift(value: T, index: u64) -> T::Sum;
        combine(left: T::Sum, right: T::Sum) -> T::Sum;
        finish(sum: T::Sum, origin: u64) -> T::Sum;
    }
    #[inline(always)]
    fn __fold(self, run: impl Run<T>) -> T::Sum {
        if const { size_of::<T>() == 1 } {
            bytemuck::cast(narrow::sum_of_bytes(run))
        } else {
            Sum.__fold(run)
        }
    }
}

/// [`ArgMin`] of the values with some bits flipped, as in [`Least`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ArgLeast(pub u64);

/// [`Least`] through the state of [`ArgLeast`]. Unlike that of floats alone, it commutes, as it knows whether 0.0
/// or -0.0 came first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct FirstLeast(u64);

macro_rules! least_with_index {
    ($($operator:ident -> $output:ty, |$own:ident, $state:ident, $origin:ident| $finish:expr;)*) => {$(
        impl<T: Number> Operator<T> for $operator {
            type State = Best;
            type Output = $output;
            const COMMUTATIVE: bool = true;

            like! { ArgMin: identity() -> Best; }
            #[inline(always)]
            fn lift(self, value: T, index: u64) -> Best {
                ArgMin.lift(flip(value, self.0), index)
            }
            #[inline(always)]
            fn push(self, state: Best, value: T, index: u64) -> Best {
                ArgMin.push(state, flip(value, self.0), index)
            }
            #[inline(always)]
            fn combine(self, left: Best, right: Best) -> Best {
                left.or::<T>(right, Min::replaces)
            }
            #[inline(always)]
            fn finish(self, $state: Best, $origin: u64) -> $output {
                let $own = self;
                $finish
            }
            #[inline(always)]
            fn __fold(self, run: impl Run<T>) -> Best {
                narrow::least(run, self.0)
            }
        }
    )*};
}

least_with_index! {
    ArgLeast -> u64, |_operator, state, origin| Operator::<T>::finish(ArgMin, state, origin);
    FirstLeast -> T, |operator, state, _origin| T::from_word(state.word ^ operator.0);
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

impl<T: Narrow> Operator<T> for Moment {
    /// For the count and the mean, a [packed](Total::packed) `Total`.
    type State = Moments;
    type Output = u64;
    const COMMUTATIVE: bool = true;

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
    #[inline(always)]
    fn __fold(self, run: impl Run<T>) -> Moments {
        if self == Self::VARIANCE { narrow::moments(run) } else { narrow::total(run).packed() }
    }
}

/// [`Stats`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Everything;

impl<T: Narrow> Operator<T> for Everything {
    type State = Running;
    type Output = Summary<T>;
    const COMMUTATIVE: bool = true;

    like! { Stats:
        identity() -> Running;
        lift(value: T, index: u64) -> Running;
        push(state: Running, value: T, index: u64) -> Running;
        finish(state: Running, origin: u64) -> Summary<T>;
    }
    #[inline(always)]
    fn combine(self, left: Running, right: Running) -> Running {
        let (min, max) =
            (left.min.or::<T>(right.min, Min::replaces), left.max.or::<T>(right.max, Max::replaces));
        Running::new(left.moments.join::<T>(right.moments), min, max)
    }
    #[inline(always)]
    fn __fold(self, run: impl Run<T>) -> Running {
        narrow::running(run)
    }
}

/// The operator with the same settings and results whose kernel takes the columns of `T`s in place of this one's.
pub trait InColumns<T> {
    type Operator;
}

macro_rules! in_columns {
    ($([$($generic:ident)?] $operator:ty, $value:ty => $other:ty;)*) => {$(
        impl$(<$generic>)? InColumns<$value> for $operator {
            type Operator = $other;
        }
    )*};
}

in_columns! {
    [] Least, f32 => FirstLeast;
    [] Least, f64 => FirstLeast;
    [] Least, u8 => Self;
    [] Least, u32 => Self;
    [] Least, u64 => Self;
    [T] Plus, T => Self;
    [T] Xor, T => Self;
    [T] ArgLeast, T => Self;
    [T] Moment, T => Self;
    [T] Everything, T => Self;
}

impl Best {
    /// The better of two extremes, or of equal ones that with the lower index.
    #[inline(always)]
    fn or<T: Number>(self, other: Self, replaces: fn(T, T) -> bool) -> Self {
        let (own, others) = (T::from_word(self.word), T::from_word(other.word));
        let is_other = replaces(others, own) | (!replaces(own, others) & (other.index < self.index));
        // Choosing between whole structs would put them in local memory.
        let pick = |own, others| if is_other { others } else { own };
        Self { word: pick(self.word, other.word), index: pick(self.index, other.index) }
    }
}
