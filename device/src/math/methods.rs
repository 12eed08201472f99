//! Which code stands behind each method of [`Float`], for each type.
//!
//! A user may let the builder fuse multiplications with additions, and approximate divisions. Either would
//! change the bits of our results, and ruin the arithmetic that tracks rounding errors. So the builder exempts
//! the functions whose symbols lie in `warpline_device::math`, and inlines them afterwards. To keep its symbol
//! until then, each method of several operations is a free function here that rustc may not inline.

use super::{Float, erf, exponential, hardware, hyperbolic, logarithm, power, rounding, trig_f32, trig_f64};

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

implement! {
    round() -> T = rounding::round, rounding::round;
    fract() -> T = rounding::fract, rounding::fract;
    div_euclid(rhs: T) -> T = rounding::div_euclid, rounding::div_euclid;
    rem_euclid(rhs: T) -> T = rounding::rem_euclid, rounding::rem_euclid;
    rsqrt() -> T = power::rsqrt, power::rsqrt;
    cbrt() -> T = libm::cbrtf, libm::cbrt;
    hypot(other: T) -> T = power::hypot, power::hypot;
    powi(n: i32) -> T = power::powi, power::powi;
    powf(n: T) -> T = power::powf, power::powf;
    exp() -> T = exponential::exp_f32, libm::exp;
    exp2() -> T = exponential::exp2_f32, libm::exp2;
    exp_m1() -> T = exponential::exp_m1, exponential::exp_m1;
    ln() -> T = logarithm::ln_f32, libm::log;
    log2() -> T = logarithm::log2_f32, libm::log2;
    log10() -> T = logarithm::log10, logarithm::log10;
    log(base: T) -> T = logarithm::log, logarithm::log;
    ln_1p() -> T = logarithm::ln_1p, logarithm::ln_1p;
    sin() -> T = trig_f32::sin, trig_f64::sin;
    cos() -> T = trig_f32::cos, trig_f64::cos;
    tan() -> T = trig_f32::tan, trig_f64::tan;
    sin_cos() -> (T, T) = trig_f32::sin_cos, trig_f64::sin_cos;
    asin() -> T = libm::asinf, libm::asin;
    acos() -> T = libm::acosf, libm::acos;
    atan() -> T = libm::atanf, libm::atan;
    atan2(other: T) -> T = libm::atan2f, libm::atan2;
    sinh() -> T = hyperbolic::sinh, hyperbolic::sinh;
    cosh() -> T = hyperbolic::cosh, hyperbolic::cosh;
    tanh() -> T = hyperbolic::tanh_f32, hyperbolic::tanh_f64;
    asinh() -> T = hyperbolic::asinh, hyperbolic::asinh;
    acosh() -> T = hyperbolic::acosh, hyperbolic::acosh;
    atanh() -> T = hyperbolic::atanh, hyperbolic::atanh;
    erf() -> T = erf::erf_f32, libm::erf;
    erfc() -> T = erf::erfc, erf::erfc;
}
