//! Powers and roots.
//!
//! A power is `exp(y * ln(x))`. The exponential turns its argument's absolute error into a relative one, and
//! that argument can be in the hundreds. So the logarithm and the product are [`Wide`] numbers.

use super::exponential::exp_of_wide;
use super::logarithm::wide_ln;
use super::real::Real;
use super::wide::Wide;

/// `|x|` to the power `y`. Zeros and infinities need no case of their own: they make the product infinite.
#[inline]
fn magnitude<T: Real>(x: T, y: Wide<T>) -> T {
    if x.abs() == T::ONE || y.high == T::ZERO {
        return T::ONE;
    }
    let ln = wide_ln(x.abs());
    let Wide { high, low } = Wide::product(ln.high, y.high);
    exp_of_wide(Wide { high, low: ln.high.mul_add(y.low, ln.low.mul_add(y.high, low)) }, 0)
}

#[inline]
pub fn powf<T: Real>(x: T, y: T) -> T {
    let power = magnitude(x, Wide::new(y));
    let half = y * T::of(0.5);
    if x > T::ZERO {
        power
    } else if y.trunc() != y {
        if x < T::ZERO && x.is_finite() { T::NAN } else { power }
    } else if half.trunc() != half {
        power.copysign(x)
    } else {
        power
    }
}

/// The exponent is usually a small constant, for which the compiler keeps only a few multiplications.
#[inline]
pub fn powi<T: Real>(x: T, n: i32) -> T {
    match n {
        -1 => return x.recip(),
        0 => return T::ONE,
        1 => return x,
        2 => return x * x,
        3 => return x * x * x,
        -31..=31 => {
            let power = by_squaring(x, n.unsigned_abs());
            // Nearer to the ends of the range, the low word loses bits.
            let greatest = T::power_of_two(T::MAX_EXPONENT - T::PRECISION);
            if power.high.abs() < greatest && power.high.abs() > greatest.recip() {
                return if n > 0 { power.high } else { (Wide::new(T::ONE) / power).high };
            }
        }
        _ => {}
    }
    // An `f32` cannot hold every `i32`, but it holds these two parts.
    let power = magnitude(x, Wide::sum(T::of_integer(n & !0xff), T::of_integer(n & 0xff)));
    if n & 1 == 1 { power.copysign(x) } else { power }
}

/// `x` to a power from 1 to 31, by the power's bits from the highest down.
#[inline(always)]
fn by_squaring<T: Real>(x: T, n: u32) -> Wide<T> {
    let mut power = Wide::new(x);
    for bit in [3, 2, 1, 0] {
        if n >> bit > 1 {
            power = power * power;
            if n >> bit & 1 == 1 {
                power = power * x;
            }
        }
    }
    power
}

#[inline]
pub fn rsqrt<T: Real>(x: T) -> T {
    x.sqrt().recip()
}

/// Scales both sides by a power of two where a square could overflow or underflow.
#[inline]
pub fn hypot<T: Real>(x: T, y: T) -> T {
    let (x, y) = (x.abs(), y.abs());
    let (long, short) = if x > y { (x, y) } else { (y, x) };
    let (far, shift) = (T::MAX_EXPONENT * 3 / 8, T::MAX_EXPONENT * 3 / 4);
    let shift = if long > T::power_of_two(far) {
        -shift
    } else if long < T::power_of_two(-far) {
        shift
    } else {
        0
    };
    let (long, short) = (long * T::power_of_two(shift), short * T::power_of_two(shift));
    let length = long.mul_add(long, short * short).sqrt() * T::power_of_two(-shift);
    // An infinite side decides even if the other is NaN.
    if x == T::INFINITY || y == T::INFINITY { T::INFINITY } else { length }
}
