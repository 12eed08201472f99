//! The functions of C's `math.h`, CUDA's additions to them, and the fast approximations.

use libm::Libm;
use warpline_device::Float;
use warpline_device::math::special;

use crate::{FloatExt, f16};

/// Declares `name` for `f64` and `namef` for `f32`. `T` stands for the type.
macro_rules! for_both_types {
    ($($name:ident $operands:tt $(-> $result:ty)? = $value:expr;)*) => {
        mod double {
            use super::*;
            type T = f64;
            intrinsics!($($name $operands $(-> $result)? = $value;)*);
        }

        mod single {
            use super::*;
            type T = f32;
            pastey::paste!(intrinsics!($([<$name f>] $operands $(-> $result)? = $value;)*););
        }

        pub use double::*;
        pub use single::*;
    };
}

/// Writes the second of two results through `place`, and returns the first.
///
/// # Safety
///
/// `place` must be valid for a write.
#[inline(always)]
unsafe fn store_second<A, B>((first, second): (A, B), place: *mut B) -> A {
    // SAFETY: the caller vouches for the pointer.
    unsafe { place.write(second) };
    first
}

for_both_types! {
    fabs(x: T) -> T = x.abs();
    copysign(x: T, y: T) -> T = x.copysign(y);
    fmin(x: T, y: T) -> T = Float::min(x, y);
    fmax(x: T, y: T) -> T = Float::max(x, y);
    fdim(x: T, y: T) -> T = Libm::<T>::fdim(x, y);
    fma(x: T, y: T, z: T) -> T = Float::mul_add(x, y, z);
    nextafter(x: T, y: T) -> T = Libm::<T>::nextafter(x, y);
    nan(_tag: *mut i8) -> T = T::NAN;

    floor(x: T) -> T = Float::floor(x);
    ceil(x: T) -> T = Float::ceil(x);
    trunc(x: T) -> T = Float::trunc(x);
    round(x: T) -> T = Float::round(x);
    rint(x: T) -> T = Float::round_ties_even(x);
    nearbyint(x: T) -> T = Float::round_ties_even(x);
    llrint(x: T) -> i64 = Float::round_ties_even(x) as i64;
    llround(x: T) -> i64 = Float::round(x) as i64;
    fmod(x: T, y: T) -> T = x % y;
    remainder(x: T, y: T) -> T = Libm::<T>::remainder(x, y);
    ldexp(x: T, y: i32) -> T = FloatExt::ldexp(x, y);
    scalbn(x: T, y: i32) -> T = FloatExt::ldexp(x, y);
    ilogb(x: T) -> i32 = FloatExt::unbiased_exp(x);
    logb(x: T) -> T = if x.is_finite() && x != 0.0 { FloatExt::unbiased_exp(x) as T } else { Float::ln(x.abs()) };

    sqrt(x: T) -> T = Float::sqrt(x);
    cbrt(x: T) -> T = Float::cbrt(x);
    rcbrt(x: T) -> T = FloatExt::rcbrt(x);
    hypot(x: T, y: T) -> T = Float::hypot(x, y);
    pow(x: T, y: T) -> T = Float::powf(x, y);
    powi(x: T, y: i32) -> T = Float::powi(x, y);
    exp(x: T) -> T = Float::exp(x);
    exp2(x: T) -> T = Float::exp2(x);
    exp10(x: T) -> T = Float::powf(10.0, x);
    expm1(x: T) -> T = Float::exp_m1(x);
    log(x: T) -> T = Float::ln(x);
    log2(x: T) -> T = Float::log2(x);
    log10(x: T) -> T = Float::log10(x);
    log1p(x: T) -> T = Float::ln_1p(x);

    sin(x: T) -> T = Float::sin(x);
    cos(x: T) -> T = Float::cos(x);
    tan(x: T) -> T = Float::tan(x);
    sinpi(x: T) -> T = FloatExt::sinpi(x);
    cospi(x: T) -> T = FloatExt::cospi(x);
    asin(x: T) -> T = Float::asin(x);
    acos(x: T) -> T = Float::acos(x);
    atan(x: T) -> T = Float::atan(x);
    atan2(x: T, y: T) -> T = Float::atan2(x, y);
    sinh(x: T) -> T = Float::sinh(x);
    cosh(x: T) -> T = Float::cosh(x);
    tanh(x: T) -> T = Float::tanh(x);
    asinh(x: T) -> T = Float::asinh(x);
    acosh(x: T) -> T = Float::acosh(x);
    atanh(x: T) -> T = Float::atanh(x);

    erf(x: T) -> T = Float::erf(x);
    erfc(x: T) -> T = Float::erfc(x);
    erfcx(x: T) -> T = FloatExt::scaled_complementary_error_function(x);
    erfinv(x: T) -> T = special::erfinv(x as _) as T;
    erfcinv(x: T) -> T = FloatExt::inv_complementary_error_function(x);
    normcdf(x: T) -> T = FloatExt::norm_cdf(x);
    normcdfinv(x: T) -> T = FloatExt::inv_norm_cdf(x);
    tgamma(x: T) -> T = FloatExt::gamma(x);
    lgamma(x: T) -> T = FloatExt::log_gamma(x);
    j0(x: T) -> T = FloatExt::j0(x);
    j1(x: T) -> T = FloatExt::j1(x);
    jn(n: i32, x: T) -> T = FloatExt::jn(x, n);
    y0(x: T) -> T = FloatExt::y0(x);
    y1(x: T) -> T = FloatExt::y1(x);
    yn(n: i32, x: T) -> T = FloatExt::yn(x, n);

    // SAFETY: the caller vouches for the pointer.
    frexp(x: T, exponent: *mut i32) -> T = unsafe { store_second(FloatExt::frexp(x), exponent) };
    // SAFETY: the caller vouches for the pointer.
    modf(x: T, whole: *mut T) -> T = unsafe { store_second(Libm::<T>::modf(x), whole) };
    // SAFETY: the caller vouches for the pointer.
    remquo(x: T, y: T, quotient: *mut i32) -> T = unsafe { store_second(Libm::<T>::remquo(x, y), quotient) };
    // SAFETY: the caller vouches for the pointers.
    sincos(x: T, sin: *mut T, cos: *mut T) = unsafe { sin.write(store_second(Float::sin_cos(x), cos)) };
    // SAFETY: the caller vouches for the pointers.
    sincospi(x: T, sin: *mut T, cos: *mut T) = unsafe { sin.write(store_second(FloatExt::sincospi(x), cos)) };
}

intrinsics! {
    rsqrt(x: f64) -> f64 = Float::rsqrt(x);
    rsqrtf(x: f32) -> f32 = {
        // The instruction takes a subnormal number for zero.
        let scale = if x.abs() < f32::MIN_POSITIVE { 4096.0 } else { 1.0 };
        (x * (scale * scale)).rsqrt_approx() * scale
    };

    fast_sinf(x: f32) -> f32 = x.sin_approx();
    fast_cosf(x: f32) -> f32 = x.cos_approx();
    fast_tanf(x: f32) -> f32 = x.sin_approx().div_approx(x.cos_approx());
    fast_expf(x: f32) -> f32 = x.exp_approx();
    fast_exp10f(x: f32) -> f32 = (x * core::f32::consts::LOG2_10).exp2_approx();
    fast_logf(x: f32) -> f32 = x.ln_approx();
    fast_log2f(x: f32) -> f32 = x.log2_approx();
    fast_log10f(x: f32) -> f32 = x.log2_approx() * core::f32::consts::LOG10_2;
    fast_powf(x: f32, y: f32) -> f32 = x.powf_approx(y);
    fast_fdividef(x: f32, y: f32) -> f32 = x.div_approx(y);
    fast_sincosf(x: f32, sin: *mut f32, cos: *mut f32) =
        // SAFETY: the caller vouches for the pointers.
        unsafe { sin.write(store_second((x.sin_approx(), x.cos_approx()), cos)) };

    saturatef(x: f32) -> f32 = FloatExt::saturate(x);
    frsqrt_rn(x: f32) -> f32 = Float::rsqrt(f64::from(x)) as f32;
    finitef(x: f32) -> i32 = x.is_finite().into();
    isfinited(x: f64) -> i32 = x.is_finite().into();
    isinff(x: f32) -> i32 = x.is_infinite().into();
    isinfd(x: f64) -> i32 = x.is_infinite().into();
    isnanf(x: f32) -> i32 = x.is_nan().into();
    isnand(x: f64) -> i32 = x.is_nan().into();
    signbitf(x: f32) -> i32 = x.is_sign_negative().into();
    signbitd(x: f64) -> i32 = x.is_sign_negative().into();

    float_as_int(x: f32) -> i32 = x.to_bits() as i32;
    int_as_float(x: i32) -> f32 = f32::from_bits(x as u32);
    double_as_longlong(x: f64) -> i64 = x.to_bits() as i64;
    longlong_as_double(x: i64) -> f64 = f64::from_bits(x as u64);
    double2hiint(x: f64) -> i32 = (x.to_bits() >> 32) as i32;
    double2loint(x: f64) -> i32 = x.to_bits() as i32;
    hiloint2double(high: i32, low: i32) -> f64 = f64::from_bits((high as u64) << 32 | u64::from(low as u32));
    float2half_rn(x: f32) -> i16 = f16::from_f32(x).to_bits() as i16;
    half2float(x: i16) -> f32 = f16::from_bits(x as u16).to_f32();
}
