//! The host's equivalents of the GPU's instructions that round up, down or towards zero.
//!
//! Rust cannot change the processor's rounding. So each operation finds the nearest result, then works out in
//! integers on which side of it the exact result lies, and moves to the next float if need be.

use core::cmp::Ordering;

use crate::math::directed::{Directed, Rounding};

pub fn add_rounded<T: Directed>(x: T, y: T, rounding: Rounding) -> T {
    fma_rounded(x, T::from(1.0), y, rounding)
}

pub fn mul_rounded<T: Directed>(x: T, y: T, rounding: Rounding) -> T {
    // This is the zero whose addition keeps the sign of a zero product.
    fma_rounded(x, y, T::from(if rounding == Rounding::Down { 0.0 } else { -0.0 }), rounding)
}

pub fn fma_rounded<T: Directed>(x: T, y: T, z: T, rounding: Rounding) -> T {
    // Mirroring makes a sum that cancels -0.0, as IEEE 754 asks of this direction alone.
    if rounding == Rounding::Down {
        return -fma_rounded(-x, y, -z, Rounding::Up);
    }
    let nearest = x.mul_add(y, z);
    round(nearest, &[x, y, z], rounding, || sign_of_sum([product(x, y), exact(z), exact(-nearest)]))
}

pub fn div_rounded<T: Directed>(x: T, y: T, rounding: Rounding) -> T {
    let nearest = x / y;
    if y == T::from(0.0) {
        return nearest;
    }
    let remainder = || sign_of_sum([exact(x * y.signum()), product(-nearest, y.abs()), (0, 0)]);
    round(nearest, &[x, y], rounding, remainder)
}

pub fn sqrt_rounded<T: Directed>(x: T, rounding: Rounding) -> T {
    let nearest = x.sqrt();
    round(nearest, &[x], rounding, || sign_of_sum([exact(x), product(-nearest, nearest), (0, 0)]))
}

fn round<T: Directed>(nearest: T, operands: &[T], rounding: Rounding, side: impl Fn() -> Ordering) -> T {
    if rounding == Rounding::Nearest || nearest.is_nan() || !operands.iter().all(|x| x.is_finite()) {
        return nearest;
    }
    // A result that overflowed lies on the side of zero.
    rounding.apply(nearest, if nearest.is_finite() { side() } else { 0.0_f64.total_cmp(&nearest.into()) })
}

/// The number `significand * 2^exponent`.
type Exact = (i128, i32);

fn exact(x: impl Into<f64>) -> Exact {
    let (fraction, exponent) = libm::frexp(x.into());
    ((fraction * (1_u64 << 53) as f64) as i128, exponent - 53)
}

fn product<T: Directed>(x: T, y: T) -> Exact {
    let (x, y) = (exact(x), exact(y));
    (x.0 * y.0, x.1 + y.1)
}

/// Adds the two largest terms until one term outweighs the others. Terms of nearly one size add exactly, because
/// none has more than 106 bits.
fn sign_of_sum(mut terms: [Exact; 3]) -> Ordering {
    const ZERO: Exact = (0, i32::MIN / 2);
    loop {
        terms = terms.map(|(significand, exponent)| {
            let shift = significand.unsigned_abs().leading_zeros() - 4;
            if significand == 0 { ZERO } else { (significand << shift, exponent - shift as i32) }
        });
        terms.sort_unstable_by_key(|term| -term.1);
        let [first, second, third] = terms;
        let gap = first.1 - second.1;
        if gap > 2 || second == ZERO {
            return first.0.cmp(&0);
        }
        terms = [((first.0 + (second.0 >> gap)) >> 1, first.1 + 1), third, ZERO];
    }
}
