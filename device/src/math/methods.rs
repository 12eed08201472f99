//! Which code stands behind each method of [`Float`], for each type.
//!
//! A user may let the builder fuse multiplications with additions, and approximate divisions. Either would
//! change the bits of our results, and ruin the arithmetic that tracks rounding errors. So the builder exempts
//! the functions whose symbols lie in `warpline_device::math`, and inlines them afterwards. To keep its symbol
//! until then, each method of several operations is a free function here that rustc may not inline.

use super::Float;
#[cfg(not(target_os = "cuda"))]
use crate::arch::float_host as hardware;
#[cfg(target_os = "cuda")]
use crate::arch::float_nvptx as hardware;

/// Declares methods that call the function of the same name in `$owner`.
macro_rules! forward {
    ($owner:ident: $($name:ident($($operand:ident),*) -> $result:ty),*) => {$(
        #[inline(always)]
        fn $name(self, $($operand: T),*) -> $result {
            $owner::$name(self, $($operand),*)
        }
    )*};
}

/// Declares methods that are the GPU's instruction if `$exists` holds, and the accurate function otherwise.
macro_rules! approximations {
    ($exists:meta: $($name:ident($($operand:ident),*) = $accurate:path),*) => {$(
        #[inline(always)]
        fn $name(self, $($operand: T),*) -> T {
            #[cfg($exists)]
            return instructions::$name(self, $($operand),*);
            #[cfg(not($exists))]
            return $accurate(self, $($operand),*);
        }
    )*};
}

/// Implements the trait for both types, from a table with a column for each.
macro_rules! implement {
    ($($name:ident $operands:tt -> $result:ty = $single:path, $double:path;)*) => {
        implement!(single, f32, target_os = "cuda": $($name $operands -> $result = $single;)*);
        implement!(double, f64, any(): $($name $operands -> $result = $double;)*);
    };
    (
        $module:ident, $float:ty, $approximates:meta:
        $($name:ident($($operand:ident: $kind:ty),*) -> $result:ty = $function:path;)*
    ) => {
        mod $module {
            use super::hardware::$module as instructions;
            use super::*;

            type T = $float;

            $(
                #[cfg_attr(target_os = "cuda", inline(never))]
                #[cfg_attr(not(target_os = "cuda"), inline)]
                fn $name(x: T, $($operand: $kind),*) -> $result {
                    $function(x, $($operand),*)
                }
            )*

            impl Float for T {
                $(
                    #[inline(always)]
                    fn $name(self, $($operand: $kind),*) -> $result {
                        $name(self, $($operand),*)
                    }
                )*

                forward! { T:
                    abs() -> T, signum() -> T, copysign(sign) -> T, recip() -> T, is_nan() -> bool,
                    is_finite() -> bool
                }
                forward! { instructions:
                    floor() -> T, ceil() -> T, trunc() -> T, round_ties_even() -> T, sqrt() -> T,
                    mul_add(a, b) -> T, min(other) -> T, max(other) -> T
                }
                approximations!(target_os = "cuda": rsqrt_approx() = rsqrt);
                approximations! { $approximates:
                    sin_approx() = sin, cos_approx() = cos, exp_approx() = exp, exp2_approx() = exp2,
                    ln_approx() = ln, log2_approx() = log2, powf_approx(n) = powf,
                    sqrt_approx() = instructions::sqrt, recip_approx() = T::recip,
                    div_approx(rhs) = core::ops::Div::div
                }
            }
        }
    };
}

fn fract<T: Float>(x: T) -> T {
    x - x.trunc()
}
fn rsqrt<T: Float>(x: T) -> T {
    x.sqrt().recip()
}
fn rem_euclid<T: Float>(x: T, y: T) -> T {
    let r = x % y;
    if r < T::from(0.0) { r + y.abs() } else { r }
}
fn div_euclid<T: Float>(x: T, y: T) -> T {
    let q = (x / y).trunc();
    if x % y < T::from(0.0) { q - y.signum() } else { q }
}
fn log<T: Float>(x: T, y: T) -> T {
    x.ln() / y.ln()
}
fn powi(x: f64, n: i32) -> f64 {
    libm::pow(x, n.into())
}
fn powif(x: f32, n: i32) -> f32 {
    powi(x.into(), n) as f32
}

implement! {
    fract() -> T = super::fract, super::fract;
    rsqrt() -> T = super::rsqrt, super::rsqrt;
    rem_euclid(rhs: T) -> T = super::rem_euclid, super::rem_euclid;
    div_euclid(rhs: T) -> T = super::div_euclid, super::div_euclid;
    log(base: T) -> T = super::log, super::log;
    powi(n: i32) -> T = super::powif, super::powi;
    sin_cos() -> (T, T) = libm::sincosf, libm::sincos;
    round() -> T = libm::roundf, libm::round;
    cbrt() -> T = libm::cbrtf, libm::cbrt;
    hypot(other: T) -> T = libm::hypotf, libm::hypot;
    powf(other: T) -> T = libm::powf, libm::pow;
    exp() -> T = libm::expf, libm::exp;
    exp2() -> T = libm::exp2f, libm::exp2;
    exp_m1() -> T = libm::expm1f, libm::expm1;
    ln() -> T = libm::logf, libm::log;
    log2() -> T = libm::log2f, libm::log2;
    log10() -> T = libm::log10f, libm::log10;
    ln_1p() -> T = libm::log1pf, libm::log1p;
    sin() -> T = libm::sinf, libm::sin;
    cos() -> T = libm::cosf, libm::cos;
    tan() -> T = libm::tanf, libm::tan;
    asin() -> T = libm::asinf, libm::asin;
    acos() -> T = libm::acosf, libm::acos;
    atan() -> T = libm::atanf, libm::atan;
    atan2(other: T) -> T = libm::atan2f, libm::atan2;
    sinh() -> T = libm::sinhf, libm::sinh;
    cosh() -> T = libm::coshf, libm::cosh;
    tanh() -> T = libm::tanhf, libm::tanh;
    asinh() -> T = libm::asinhf, libm::asinh;
    acosh() -> T = libm::acoshf, libm::acosh;
    atanh() -> T = libm::atanhf, libm::atanh;
    erf() -> T = libm::erff, libm::erf;
    erfc() -> T = libm::erfcf, libm::erfc;
}
