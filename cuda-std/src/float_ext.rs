//! The functions that CUDA's maths library has and `std` lacks.
//!
//! Most compute in `f64` and round the result to `f32` where that is wanted. They are rare enough in kernels for
//! accuracy to matter more than speed.

use libm::Libm;
use warpline_device::Float;
use warpline_device::math::special;

use crate::float::Sealed;

/// Special functions of `f32` and `f64`, with the same bits on every device.
///
/// | methods | greatest error for `f64` |
/// | --- | --- |
/// | `frexp`, `unbiased_exp`, `ldexp`, `scale_by_n`, `saturate` | exact |
/// | `log1p`, `sinpi`, `cospi`, `sincospi`, `rcbrt`, the error function and its complement | 1.5 ulp |
/// | the scaled and the inverse complementary error function, `norm_cdf` | 3 ulp |
/// | `inv_norm_cdf` | 4 ulp |
/// | `gamma`, `log_gamma`, the Bessel functions | those of the `libm` crate: see docs/maths.md |
///
/// For `f32`, `log1p`, the error function and its complement have the bounds of [`Float`]. The other methods
/// round the result for `f64`.
pub trait FloatExt: Sized + Sealed {
    /// `sin(π * self)`.
    fn sinpi(self) -> Self;
    /// `cos(π * self)`.
    fn cospi(self) -> Self;
    /// [`sinpi`](Self::sinpi) and [`cospi`](Self::cospi).
    fn sincospi(self) -> (Self, Self);
    /// `erf(self)`.
    fn error_function(self) -> Self;
    /// `erfc(self)`, which is `1 - erf(self)`.
    fn complementary_error_function(self) -> Self;
    /// The `x` with `erfc(x) = self`. NaN outside 0 to 2.
    fn inv_complementary_error_function(self) -> Self;
    /// `exp(self²) * erfc(self)`, which does not underflow where `erfc` does.
    fn scaled_complementary_error_function(self) -> Self;
    /// The probability that a standard normal variable is at most `self`.
    fn norm_cdf(self) -> Self;
    /// The `x` with `x.norm_cdf() = self`. NaN outside 0 to 1.
    fn inv_norm_cdf(self) -> Self;
    /// `(m, e)` with `self = m * 2^e` and `0.5 <= |m| < 1`. A zero, an infinity or NaN gives itself and 0.
    fn frexp(self) -> (Self, i32);
    /// `floor(log2(|self|))`. It is `i32::MIN` for a zero or NaN, and `i32::MAX` for an infinity.
    fn unbiased_exp(self) -> i32;
    /// `self * 2^exp`.
    fn ldexp(self, exp: i32) -> Self;
    /// The same as [`ldexp`](Self::ldexp).
    fn scale_by_n(self, exp: i32) -> Self;
    /// `ln(1 + self)`.
    fn log1p(self) -> Self;
    /// `1 / cbrt(self)`.
    fn rcbrt(self) -> Self;
    /// The nearest number from 0 to 1. NaN gives 0.
    fn saturate(self) -> Self;
    /// The gamma function.
    fn gamma(self) -> Self;
    /// `ln(|gamma(self)|)`, which does not overflow where `gamma` does.
    fn log_gamma(self) -> Self;
    /// The Bessel function J₀.
    fn j0(self) -> Self;
    /// The Bessel function J₁.
    fn j1(self) -> Self;
    /// The Bessel function J of any integer order.
    fn jn(self, order: i32) -> Self;
    /// The Bessel function Y₀.
    fn y0(self) -> Self;
    /// The Bessel function Y₁.
    fn y1(self) -> Self;
    /// The Bessel function Y of any integer order.
    fn yn(self, order: i32) -> Self;
}

macro_rules! methods {
    ($x:ident: $($name:ident($($integer:ident)?) -> $result:ty = $value:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, $($integer: i32)?) -> $result {
            let $x = self;
            $value
        }
    )*};
}

macro_rules! float_ext {
    ($($float:ty),*) => {$(
        impl FloatExt for $float {
            methods! { x:
                sinpi() -> Self = FloatExt::sincospi(x).0;
                cospi() -> Self = FloatExt::sincospi(x).1;
                sincospi() -> (Self, Self) = {
                    let (sin, cos) = special::sin_cos_pi(x.into());
                    (sin as Self, cos as Self)
                };
                error_function() -> Self = Float::erf(x);
                complementary_error_function() -> Self = Float::erfc(x);
                inv_complementary_error_function() -> Self = special::erfcinv(x.into()) as Self;
                scaled_complementary_error_function() -> Self = special::erfcx(x.into()) as Self;
                norm_cdf() -> Self = special::norm_cdf(x.into()) as Self;
                inv_norm_cdf() -> Self = special::inv_norm_cdf(x.into()) as Self;
                frexp() -> (Self, i32) = Libm::<Self>::frexp(x);
                unbiased_exp() -> i32 = Libm::<Self>::ilogb(x);
                ldexp(exp) -> Self = Libm::<Self>::scalbn(x, exp);
                scale_by_n(exp) -> Self = Libm::<Self>::scalbn(x, exp);
                log1p() -> Self = Float::ln_1p(x);
                rcbrt() -> Self = special::rcbrt(x.into()) as Self;
                saturate() -> Self = Float::min(Float::max(x, 0.0), 1.0);
                gamma() -> Self = libm::tgamma(x.into()) as Self;
                log_gamma() -> Self = libm::lgamma(x.into()) as Self;
                j0() -> Self = libm::j0(x.into()) as Self;
                j1() -> Self = libm::j1(x.into()) as Self;
                jn(order) -> Self = libm::jn(order, x.into()) as Self;
                y0() -> Self = libm::y0(x.into()) as Self;
                y1() -> Self = libm::y1(x.into()) as Self;
                yn(order) -> Self = libm::yn(order, x.into()) as Self;
            }
        }
    )*};
}

float_ext!(f32, f64);
