//! The arithmetic that the operators on real-valued genes share.
//!
//! Random factors are `f32` for either type of gene. They come from [`Float`]'s functions, and products are never
//! fused with sums, so every device finds the same bits.

use crate::Float;

/// The middle of one of 2²³ equal parts of the range from 0 to 1, by the top bits. `1 - fraction` is exact.
#[inline(always)]
pub fn fraction(bits: u32) -> f32 {
    (bits >> 8 | 1) as f32 * (1.0 / (1 << 24) as f32)
}

/// Whether a fraction is below a half, and twice its distance to the nearer of 0 and 1. The two are independent.
#[inline(always)]
pub fn fold(fraction: f32) -> (bool, f32) {
    let is_low = fraction < 0.5;
    (is_low, 2.0 * if is_low { fraction } else { 1.0 - fraction })
}

/// A power of a base from 0 to 1. It is less accurate than `powf`, which carries extra bits.
#[inline]
pub fn power(base: f32, exponent: f32) -> f32 {
    Float::exp2(exponent * Float::log2(base))
}

/// The nearest number within the bounds. NaN, whose bits would differ between devices, becomes the lower bound.
#[inline(always)]
pub fn clamp<T: Float>(value: T, [low, high]: [T; 2]) -> T {
    value.max(low).min(high)
}
