//! The exponential of the built-in functions.
//!
//! `Float::exp` of an `f64` branches on its argument and needs a stack frame. This one has neither, so a kernel can
//! hold many copies of it, and its time does not depend on the values.
//!
//! `exp(x)` is `2^n * exp(r)`, where `n` is the integer nearest to `x / ln(2)`. Taylor's series gives `exp(r)`.

use crate::Float;

/// `1 / n!`. For `|r| <= ln(2) / 2`, the first term that this lacks is a 25th of an ulp.
pub const INVERSE_FACTORIALS: [f64; 14] = {
    let (mut table, mut n) = ([1.0; 14], 1);
    while n < table.len() {
        table[n] = table[n - 1] / n as f64;
        n += 1;
    }
    table
};

/// Within 2 ulp for every argument, and with the same bits on every device.
#[inline(always)]
pub fn exp<T: Float>(x: T) -> T {
    if size_of::<T>() == 4 { x.exp() } else { bytemuck::cast(exp_f64(x.into())) }
}

/// [`exp`], but an `f32` takes the GPU's approximation.
#[inline(always)]
pub fn exp_approx<T: Float>(x: T) -> T {
    if size_of::<T>() == 4 { x.exp_approx() } else { exp(x) }
}

#[cfg_attr(target_os = "cuda", inline(always))]
fn exp_f64(x: f64) -> f64 {
    // Adding this rounds to an integer, and leaves that in the lowest bits.
    const ROUND: f64 = 1.5 / f64::EPSILON;
    const LN_2_LOW: f64 = 2.319_046_813_846_299_6e-17;

    let x = if x.abs() > 800.0 { 800.0_f64.copysign(x) } else { x };
    let rounded = Float::mul_add(x, core::f64::consts::LOG2_E, ROUND);
    let (whole, n) = (ROUND - rounded, rounded.to_bits() as i32);
    let r = Float::mul_add(whole, LN_2_LOW, Float::mul_add(whole, core::f64::consts::LN_2, x));
    let (last, mut series) = (INVERSE_FACTORIALS.len() - 1, INVERSE_FACTORIALS[INVERSE_FACTORIALS.len() - 1]);
    for term in 0..last {
        series = Float::mul_add(series, r, INVERSE_FACTORIALS[last - 1 - term]);
    }
    // 2^n need not be a normal number, so it is applied as two factors.
    let power_of_two = |n: i32| f64::from_bits((n.wrapping_add(1023) as u64) << 52);
    series * power_of_two(n >> 1) * power_of_two(n - (n >> 1))
}
