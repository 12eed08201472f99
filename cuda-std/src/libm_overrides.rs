//! Faster GPU versions of the `libm` crate's functions, which crates such as glam call.
//!
//! The builder redirects a call of `libm::NAME` to `warpline_libm_NAME`. Each function here has the original's
//! parameters and Rust's ABI, so the two have one signature in LLVM.
//!
//! Some methods of [`Float`] call `libm`, whose functions call each other, and they must keep the host's bits.
//! So for `f64` only the exact functions are listed, and for `f32` none that `asinf`, `acosf`, `atanf`, `atan2f`
//! or `cbrtf` calls unless it is exact.

use warpline_device::Float;

macro_rules! overrides {
    ($float:ty: $($name:ident($($operand:ident),+) = $method:ident),*) => {$(
        #[unsafe(export_name = concat!("warpline_libm_", stringify!($name)))]
        fn $name($($operand: $float),+) -> $float {
            Float::$method($($operand),+)
        }
    )*};
}

overrides! { f64:
    sqrt(x) = sqrt, fma(x, y, z) = mul_add, floor(x) = floor, ceil(x) = ceil, trunc(x) = trunc, round(x) = round,
    rint(x) = round_ties_even, roundeven(x) = round_ties_even
}

overrides! { f32:
    sqrtf(x) = sqrt, fmaf(x, y, z) = mul_add, floorf(x) = floor, ceilf(x) = ceil, truncf(x) = trunc,
    roundf(x) = round, rintf(x) = round_ties_even, roundevenf(x) = round_ties_even,
    hypotf(x, y) = hypot, powf(x, y) = powf, expf(x) = exp, exp2f(x) = exp2, expm1f(x) = exp_m1,
    logf(x) = ln, log2f(x) = log2, log10f(x) = log10, log1pf(x) = ln_1p, sinf(x) = sin, cosf(x) = cos,
    tanf(x) = tan, sinhf(x) = sinh, coshf(x) = cosh, tanhf(x) = tanh, asinhf(x) = asinh, acoshf(x) = acosh,
    atanhf(x) = atanh, erff(x) = erf, erfcf(x) = erfc
}

#[unsafe(export_name = "warpline_libm_sincosf")]
fn sincosf(x: f32) -> (f32, f32) {
    Float::sin_cos(x)
}
