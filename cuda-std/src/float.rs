//! The methods of `f32` and `f64` that `std` has and `core` lacks.

use warpline_device::Float;

mod sealed {
    pub trait Sealed {}
    impl Sealed for f32 {}
    impl Sealed for f64 {}
}

pub(crate) use sealed::Sealed;

macro_rules! gpu_float {
    ($($name:ident($($operand:ident: $kind:ty),*) -> $result:ty;)*) => {
        /// `std`'s maths for kernels. Each method is that of [`warpline_device::Float`], whose
        /// [module](warpline_device::math) states the accuracy.
        pub trait GpuFloat: Copy + PartialOrd + Sealed {
            $(
                #[doc = concat!("See [`Float::", stringify!($name), "`].")]
                #[must_use]
                fn $name(self, $($operand: $kind),*) -> $result;
            )*
        }

        gpu_float!(f32: $($name($($operand: $kind),*) -> $result;)*);
        gpu_float!(f64: $($name($($operand: $kind),*) -> $result;)*);
    };
    ($float:ty: $($name:ident($($operand:ident: $kind:ty),*) -> $result:ty;)*) => {
        impl GpuFloat for $float {
            $(
                #[inline(always)]
                fn $name(self, $($operand: $kind),*) -> $result {
                    Float::$name(self, $($operand),*)
                }
            )*
        }
    };
}

gpu_float! {
    floor() -> Self;
    ceil() -> Self;
    round() -> Self;
    trunc() -> Self;
    fract() -> Self;
    abs() -> Self;
    signum() -> Self;
    copysign(sign: Self) -> Self;
    mul_add(a: Self, b: Self) -> Self;
    div_euclid(rhs: Self) -> Self;
    rem_euclid(rhs: Self) -> Self;
    powi(n: i32) -> Self;
    powf(n: Self) -> Self;
    sqrt() -> Self;
    exp() -> Self;
    exp2() -> Self;
    ln() -> Self;
    log(base: Self) -> Self;
    log2() -> Self;
    log10() -> Self;
    cbrt() -> Self;
    hypot(other: Self) -> Self;
    sin() -> Self;
    cos() -> Self;
    tan() -> Self;
    asin() -> Self;
    acos() -> Self;
    atan() -> Self;
    atan2(other: Self) -> Self;
    sin_cos() -> (Self, Self);
    exp_m1() -> Self;
    ln_1p() -> Self;
    sinh() -> Self;
    cosh() -> Self;
    tanh() -> Self;
    asinh() -> Self;
    acosh() -> Self;
    atanh() -> Self;
}
