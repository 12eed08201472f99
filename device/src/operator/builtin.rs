//! Sum, XOR, and the least and greatest value with their places.

use bytemuck::{Pod, Zeroable};

use super::number::Arithmetic;
use super::{Integer, Number, Operator};

/// What [`ArgMin`] and [`ArgMax`] give for no values.
pub const NO_INDEX: u64 = u64::MAX;

macro_rules! markers {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
        #[repr(C)]
        pub struct $name;
    )*};
}
pub(super) use markers;

markers! {
    /// The sum, or 0 for no values. Integers widen to 64 bits, then wrap.
    Sum;
    /// The XOR of integers, or 0 for no values.
    Xor;
    /// The least value, or NaN if there is one.
    ///
    /// No values give the type's greatest value, which for floats is infinity.
    /// [`Summary::min`](super::Summary::min) tells that case apart.
    Min;
    /// The greatest value, or NaN if there is one.
    ///
    /// No values give the type's least value, which for floats is minus infinity.
    /// [`Summary::max`](super::Summary::max) tells that case apart.
    Max;
    /// The index of the first NaN, or else of the first least value. No values give [`NO_INDEX`].
    ArgMin;
    /// The index of the first NaN, or else of the first greatest value. No values give [`NO_INDEX`].
    ArgMax;
}

impl<T: Number> Operator<T> for Sum {
    type State = T::Sum;
    type Output = T::Sum;
    const COMMUTATIVE: bool = true;
    #[cfg(not(target_os = "cuda"))]
    super::on_cpu::hook!(Sum);

    #[inline(always)]
    fn identity(self) -> T::Sum {
        Zeroable::zeroed()
    }
    #[inline(always)]
    fn lift(self, value: T, _: u64) -> T::Sum {
        value.into()
    }
    #[inline(always)]
    fn combine(self, left: T::Sum, right: T::Sum) -> T::Sum {
        left.plus(right)
    }
    #[inline(always)]
    fn finish(self, state: T::Sum, _: u64) -> T::Sum {
        state
    }
}

impl<T: Integer> Operator<T> for Xor {
    type State = T;
    type Output = T;
    const COMMUTATIVE: bool = true;

    #[inline(always)]
    fn identity(self) -> T {
        T::zeroed()
    }
    #[inline(always)]
    fn lift(self, value: T, _: u64) -> T {
        value
    }
    #[inline(always)]
    fn combine(self, left: T, right: T) -> T {
        left ^ right
    }
    #[inline(always)]
    fn finish(self, state: T, _: u64) -> T {
        state
    }
}

/// The best value so far, and where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Best {
    pub(crate) word: u64,
    pub(crate) index: u64,
}

macro_rules! extremes {
    ($($value:ident, $place:ident: $worst:ident, $no_better:tt;)*) => {$(
        impl $value {
            /// Whether `later` takes the place of `earlier`.
            #[inline(always)]
            pub(crate) fn replaces<T: Number>(later: T, earlier: T) -> bool {
                let stays = (later $no_better earlier) | earlier.is_nan();
                !stays
            }
        }

        impl<T: Number> Operator<T> for $value {
            type State = T;
            type Output = T;
            // Of 0.0 and -0.0, the first wins.
            const COMMUTATIVE: bool = !T::IS_FLOAT;
            #[cfg(not(target_os = "cuda"))]
            super::on_cpu::hook!($value);

            #[inline(always)]
            fn identity(self) -> T {
                T::$worst
            }
            #[inline(always)]
            fn lift(self, value: T, _: u64) -> T {
                value
            }
            #[inline(always)]
            fn combine(self, left: T, right: T) -> T {
                if Self::replaces(right, left) { right } else { left }
            }
            #[inline(always)]
            fn finish(self, state: T, _: u64) -> T {
                state
            }
        }

        impl<T: Number> Operator<T> for $place {
            type State = Best;
            type Output = u64;
            #[cfg(not(target_os = "cuda"))]
            super::on_cpu::hook!($place);

            #[inline(always)]
            fn identity(self) -> Best {
                Best { word: T::$worst.to_word(), index: NO_INDEX }
            }
            #[inline(always)]
            fn lift(self, value: T, index: u64) -> Best {
                Best { word: value.to_word(), index }
            }
            #[inline(always)]
            fn combine(self, left: Best, right: Best) -> Best {
                let better = $value::replaces(T::from_word(right.word), T::from_word(left.word));
                // Choosing between whole structs would put them in local memory.
                let pick = |left_part, right_part| if better | (left.index == NO_INDEX) { right_part } else { left_part };
                Best { word: pick(left.word, right.word), index: pick(left.index, right.index) }
            }
            #[inline(always)]
            fn finish(self, state: Best, origin: u64) -> u64 {
                if state.index == NO_INDEX { NO_INDEX } else { state.index - origin }
            }
        }
    )*};
}

extremes! {
    Min, ArgMin: GREATEST, >=;
    Max, ArgMax: LEAST, <=;
}
