//! Rounding and Euclidean division, where the GPU has no single instruction. The results are those of `std`.

use super::real::Real;

/// Adds the float just below a half. A half itself would carry that very float up to 1.
#[inline]
pub fn round<T: Real>(x: T) -> T {
    let almost_half = T::of(0.5) - T::power_of_two(-T::PRECISION - 1);
    (x + almost_half.copysign(x)).trunc()
}

#[inline]
pub fn fract<T: Real>(x: T) -> T {
    x - x.trunc()
}

#[inline]
pub fn div_euclid<T: Real>(x: T, divisor: T) -> T {
    let towards_zero = (x / divisor).trunc();
    if x % divisor < T::ZERO { towards_zero - T::ONE.copysign(divisor) } else { towards_zero }
}

#[inline]
pub fn rem_euclid<T: Real>(x: T, divisor: T) -> T {
    let signed = x % divisor;
    if signed < T::ZERO { signed + divisor.abs() } else { signed }
}
