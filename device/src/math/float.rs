//! The trait that offers the functions as methods.

use core::fmt::{Debug, Display};
use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign};

use bytemuck::Pod;

pub trait Sealed {}
impl Sealed for f32 {}
impl Sealed for f64 {}

/// The maths of `f32` and `f64`, under the names that `std` uses. The [module](super) states the accuracy.
///
/// Generic code makes a constant with `T::from(0.5)`. No other type can implement this trait.
pub trait Float:
    Sealed
    + Pod
    + Send
    + Sync
    + Default
    + Debug
    + Display
    + PartialOrd
    + From<f32>
    + Into<f64>
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + RemAssign
{
    /// The absolute value.
    #[must_use]
    fn abs(self) -> Self;
    /// 1 with the sign of `self`, or NaN for NaN.
    #[must_use]
    fn signum(self) -> Self;
    /// The magnitude of `self` with the sign of `sign`.
    #[must_use]
    fn copysign(self, sign: Self) -> Self;
    /// The lesser number. A NaN is ignored, and -0.0 is less than 0.0.
    #[must_use]
    fn min(self, other: Self) -> Self;
    /// The greater number. A NaN is ignored, and 0.0 is greater than -0.0.
    #[must_use]
    fn max(self, other: Self) -> Self;
    /// Whether this is NaN.
    #[must_use]
    fn is_nan(self) -> bool;
    /// Whether this is neither infinite nor NaN.
    #[must_use]
    fn is_finite(self) -> bool;
    /// The greatest integer that is not above `self`.
    #[must_use]
    fn floor(self) -> Self;
    /// The least integer that is not below `self`.
    #[must_use]
    fn ceil(self) -> Self;
    /// The nearest integer. A tie goes away from zero.
    #[must_use]
    fn round(self) -> Self;
    /// The nearest integer. A tie goes to the even one.
    #[must_use]
    fn round_ties_even(self) -> Self;
    /// The integer part, rounded towards zero.
    #[must_use]
    fn trunc(self) -> Self;
    /// `self - self.trunc()`.
    #[must_use]
    fn fract(self) -> Self;
    /// `self * a + b`, rounded once.
    #[must_use]
    fn mul_add(self, a: Self, b: Self) -> Self;
    /// The integer quotient that goes with [`rem_euclid`](Self::rem_euclid), as `std` computes it.
    #[must_use]
    fn div_euclid(self, rhs: Self) -> Self;
    /// The remainder that is not negative, as `std` computes it.
    #[must_use]
    fn rem_euclid(self, rhs: Self) -> Self;
    /// `1 / self`, correctly rounded.
    #[must_use]
    fn recip(self) -> Self;
    /// The square root, correctly rounded.
    #[must_use]
    fn sqrt(self) -> Self;
    /// `1 / self.sqrt()`.
    #[must_use]
    fn rsqrt(self) -> Self;
    /// The cube root.
    #[must_use]
    fn cbrt(self) -> Self;
    /// The square root of `self² + other²`, with no overflow or underflow on the way.
    #[must_use]
    fn hypot(self, other: Self) -> Self;
    /// `self` to an integer power.
    #[must_use]
    fn powi(self, n: i32) -> Self;
    /// `self` to the power `n`.
    #[must_use]
    fn powf(self, n: Self) -> Self;
    /// e to the power `self`.
    #[must_use]
    fn exp(self) -> Self;
    /// 2 to the power `self`.
    #[must_use]
    fn exp2(self) -> Self;
    /// `self.exp() - 1`, accurate near zero too.
    #[must_use]
    fn exp_m1(self) -> Self;
    /// The natural logarithm.
    #[must_use]
    fn ln(self) -> Self;
    /// The logarithm to any base.
    #[must_use]
    fn log(self, base: Self) -> Self;
    /// The logarithm to base 2.
    #[must_use]
    fn log2(self) -> Self;
    /// The logarithm to base 10.
    #[must_use]
    fn log10(self) -> Self;
    /// `(1 + self).ln()`, accurate near zero too.
    #[must_use]
    fn ln_1p(self) -> Self;
    /// The sine of an angle in radians, of any size.
    #[must_use]
    fn sin(self) -> Self;
    /// The cosine of an angle in radians, of any size.
    #[must_use]
    fn cos(self) -> Self;
    /// The tangent of an angle in radians, of any size.
    #[must_use]
    fn tan(self) -> Self;
    /// [`sin`](Self::sin) and [`cos`](Self::cos), for little more than the time of one.
    #[must_use]
    fn sin_cos(self) -> (Self, Self);
    /// The inverse sine, from -π/2 to π/2.
    #[must_use]
    fn asin(self) -> Self;
    /// The inverse cosine, from 0 to π.
    #[must_use]
    fn acos(self) -> Self;
    /// The inverse tangent, from -π/2 to π/2.
    #[must_use]
    fn atan(self) -> Self;
    /// The angle of the point with x = `other` and y = `self`, from -π to π.
    #[must_use]
    fn atan2(self, other: Self) -> Self;
    /// The hyperbolic sine.
    #[must_use]
    fn sinh(self) -> Self;
    /// The hyperbolic cosine.
    #[must_use]
    fn cosh(self) -> Self;
    /// The hyperbolic tangent.
    #[must_use]
    fn tanh(self) -> Self;
    /// The inverse hyperbolic sine.
    #[must_use]
    fn asinh(self) -> Self;
    /// The inverse hyperbolic cosine.
    #[must_use]
    fn acosh(self) -> Self;
    /// The inverse hyperbolic tangent.
    #[must_use]
    fn atanh(self) -> Self;
    /// The error function.
    #[must_use]
    fn erf(self) -> Self;
    /// `1 - self.erf()`, accurate for large values too.
    #[must_use]
    fn erfc(self) -> Self;

    /// The GPU's approximation of [`sin`](Self::sin). The error is absolute, and grows outside -π to π.
    #[must_use]
    fn sin_approx(self) -> Self;
    /// The GPU's approximation of [`cos`](Self::cos). The error is absolute, and grows outside -π to π.
    #[must_use]
    fn cos_approx(self) -> Self;
    /// The GPU's approximation of [`exp`](Self::exp). The error grows with the size of `self`.
    #[must_use]
    fn exp_approx(self) -> Self;
    /// The GPU's approximation of [`exp2`](Self::exp2).
    #[must_use]
    fn exp2_approx(self) -> Self;
    /// The GPU's approximation of [`ln`](Self::ln). Near 1, the error is absolute.
    #[must_use]
    fn ln_approx(self) -> Self;
    /// The GPU's approximation of [`log2`](Self::log2). Near 1, the error is absolute.
    #[must_use]
    fn log2_approx(self) -> Self;
    /// The GPU's approximation of [`powf`](Self::powf). `self` must be positive.
    #[must_use]
    fn powf_approx(self, n: Self) -> Self;
    /// The GPU's approximation of [`sqrt`](Self::sqrt).
    #[must_use]
    fn sqrt_approx(self) -> Self;
    /// The GPU's approximation of [`rsqrt`](Self::rsqrt).
    #[must_use]
    fn rsqrt_approx(self) -> Self;
    /// The GPU's approximation of [`recip`](Self::recip).
    #[must_use]
    fn recip_approx(self) -> Self;
    /// The GPU's approximation of `self / rhs`. The size of `rhs` must be at most 2^126.
    #[must_use]
    fn div_approx(self, rhs: Self) -> Self;
}
