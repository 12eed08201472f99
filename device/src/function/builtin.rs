//! The names of the built-in functions. `kernels/map` computes them.

use core::marker::PhantomData;

/// Declares an enum whose discriminant is a kernel's opcode.
macro_rules! opcodes {
    (
        $(#[$doc:meta])* $name:ident from $first:literal { $($(#[$variant_doc:meta])* $variant:ident,)* }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            #[inline(always)]
            pub(crate) fn opcode(self) -> u32 {
                $first + self as u32
            }

            #[inline(always)]
            #[allow(dead_code, reason = "a comparison's opcode is only compared")]
            pub(crate) fn from_opcode(opcode: u32) -> Option<Self> {
                match opcode.wrapping_sub($first) {
                    $(code if code == Self::$variant as u32 => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

opcodes! {
    /// A function of one number, whose result has that number's type.
    ///
    /// Those up to [`Trunc`](Self::Trunc) take integers too, and wrap if the result does not fit. The others are
    /// [`Float`](crate::Float)'s, and an operation refuses them for integers.
    Unary from 0 {
        /// `-x`.
        Neg,
        /// The absolute value.
        Abs,
        /// `x * x`.
        Square,
        /// 1 above zero and -1 below it. A zero or a NaN stays as it is.
        Sign,
        /// The greatest integer that is not above `x`.
        Floor,
        /// The least integer that is not below `x`.
        Ceil,
        /// The nearest integer. A tie goes to the even one, as in numpy.
        Round,
        /// The integer part.
        Trunc,
        /// `1 / x`.
        Recip,
        /// The square root.
        Sqrt,
        /// e to the power `x`.
        Exp,
        /// `exp(x) - 1`, accurate near zero too.
        ExpM1,
        /// The natural logarithm.
        Ln,
        /// `ln(1 + x)`, accurate near zero too.
        Ln1p,
        /// The logarithm to base 2.
        Log2,
        /// The logarithm to base 10.
        Log10,
        /// The sine.
        Sin,
        /// The cosine.
        Cos,
        /// The hyperbolic tangent.
        Tanh,
        /// `1 / (1 + exp(-x))`.
        Sigmoid,
    }
}

opcodes! {
    /// A function of a value `x` and an operand `y` of the same type, whose result has that type too.
    ///
    /// Integers wrap if the result does not fit.
    Binary from 64 {
        /// `x + y`.
        Add,
        /// `x - y`.
        Sub,
        /// `y - x`.
        ReverseSub,
        /// `x * y`.
        Mul,
        /// `x / y`. A quotient of integers is rounded towards zero, and is 0 if the divisor is 0.
        Div,
        /// `y / x`, in the same way.
        ReverseDiv,
        /// `x % y`, with the sign of `x`, or 0 if `y` is 0. It takes only integers.
        Rem,
        /// `x` to the power `y`. It takes only floats.
        Pow,
        /// The lesser, or NaN if either is NaN. Of two zeros it is `x`.
        Min,
        /// The greater, in the same way.
        Max,
    }
}

opcodes! {
    /// A comparison of a value `x` with an operand `y` of the same type. The result is a `u8`: 1 for true, or 0.
    ///
    /// -0.0 equals 0.0. With a NaN on either side, only [`NotEqual`](Self::NotEqual) is true.
    Compare from 0 {
        /// `x < y`.
        Less,
        /// `x <= y`.
        LessOrEqual,
        /// `x == y`.
        Equal,
        /// `x != y`.
        NotEqual,
        /// `x >= y`.
        GreaterOrEqual,
        /// `x > y`.
        Greater,
        /// `|x| < y`. With an infinite `y`, it tells whether `x` is finite.
        AbsLess,
        /// `|x| > y`.
        AbsGreater,
    }
}

/// The conversion of a number to the type `U`, such as `Cast::F32`. Generic code gets one from `default`.
///
/// A conversion to an integer drops any fraction and saturates: -1 becomes the `u8` 0, and 300 becomes 255. NaN
/// becomes 0. A conversion to a float gives the nearest one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cast<U>(PhantomData<U>);

impl<U> Default for Cast<U> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

macro_rules! cast {
    ($number:ident, $name:ident, $($other_columns:tt)*) => {
        impl Cast<$number> {
            #[doc = concat!("The conversion to `", stringify!($number), "`.")]
            pub const $name: Self = Self(PhantomData);
        }
    };
}
crate::__element_types!(numbers => cast);
