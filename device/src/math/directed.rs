//! Arithmetic with a chosen direction of rounding, for `warpline-cuda-std`. It may change in any release.
//!
//! On a GPU each operation is one instruction, which no option of the builder fuses or approximates.

use super::Float;
use super::hardware::{double, single};

/// Where a result goes that lies between two floats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rounding {
    Nearest,
    Down,
    Up,
    ToZero,
}

/// A float with such operations.
pub trait Directed: Float {
    fn add_rounded(self, y: Self, rounding: Rounding) -> Self;
    fn mul_rounded(self, y: Self, rounding: Rounding) -> Self;
    fn div_rounded(self, y: Self, rounding: Rounding) -> Self;
    fn sqrt_rounded(self, rounding: Rounding) -> Self;
    fn fma_rounded(self, y: Self, z: Self, rounding: Rounding) -> Self;
    /// The next float above.
    fn above(self) -> Self;
}

macro_rules! implement {
    ($float:ty, $module:ident) => {
        impl Directed for $float {
            implement! { $module:
                add_rounded(y), mul_rounded(y), div_rounded(y), sqrt_rounded(), fma_rounded(y, z)
            }

            #[inline(always)]
            fn above(self) -> Self {
                self.next_up()
            }
        }
    };
    ($module:ident: $($name:ident($($operand:ident),*)),*) => {$(
        #[inline(always)]
        fn $name(self, $($operand: Self,)* rounding: Rounding) -> Self {
            $module::$name(self, $($operand,)* rounding)
        }
    )*};
}

implement!(f32, single);
implement!(f64, double);

impl Rounding {
    /// Rounds a number this way, given the nearest float and whether the number is above or below that float.
    #[inline(always)]
    pub fn apply<T: Directed>(self, nearest: T, side: core::cmp::Ordering) -> T {
        let is_negative = nearest.signum() < T::from(0.0);
        match (self, is_negative) {
            (Self::Up, _) | (Self::ToZero, true) if side.is_gt() => nearest.above(),
            (Self::Down, _) | (Self::ToZero, false) if side.is_lt() => -(-nearest).above(),
            _ => nearest,
        }
    }
}
