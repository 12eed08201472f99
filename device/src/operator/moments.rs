//! The running sums behind the mean and the variance.

use bytemuck::{Pod, Zeroable};

use super::Number;
use super::number::Arithmetic;
use crate::Float;

/// A count and a sum: of integers in 128 bits, and of floats as an `f64` in `low`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct CountedSum {
    pub(crate) count: u64,
    low: u64,
    high: u64,
}

impl CountedSum {
    #[inline(always)]
    pub(crate) fn of<T: Number>(value: T) -> Self {
        if T::IS_FLOAT { Self::float(1, value.as_f64()) } else { Self::integer(1, value.as_i128()) }
    }

    #[inline(always)]
    pub(crate) fn join<T: Number>(self, other: Self) -> Self {
        let count = self.count + other.count;
        if T::IS_FLOAT {
            Self::float(count, f64::from_bits(self.low) + f64::from_bits(other.low))
        } else {
            Self::integer(count, self.wide().wrapping_add(other.wide()))
        }
    }

    #[inline(always)]
    pub(crate) fn sum<T: Number>(self) -> T::Sum {
        if T::IS_FLOAT { T::Sum::from_f64(f64::from_bits(self.low)) } else { T::Sum::from_word(self.low) }
    }

    #[inline(always)]
    pub(crate) fn mean<T: Number>(self) -> f64 {
        let sum = if T::IS_FLOAT {
            f64::from_bits(self.low)
        } else {
            // A GPU has no conversion from 128 bits.
            let size = self.wide().unsigned_abs();
            let size = (size >> 64) as u64 as f64 * (1u128 << 64) as f64 + size as u64 as f64;
            if self.wide() < 0 { -size } else { size }
        };
        divided(sum, self.count)
    }

    #[inline(always)]
    pub(crate) fn float(count: u64, sum: f64) -> Self {
        Self { count, low: sum.to_bits(), high: 0 }
    }

    #[inline(always)]
    pub(crate) fn integer(count: u64, sum: i128) -> Self {
        Self { count, low: sum as u64, high: (sum >> 64) as u64 }
    }

    #[inline(always)]
    fn wide(self) -> i128 {
        i128::from(self.high) << 64 | i128::from(self.low)
    }
}

/// `sum / count`.
///
/// A GPU's own division has many checks, and a long way round if either number is 0, as in every empty row. A count
/// needs none of them: Newton's method gives its reciprocal, and one correction the rounded quotient.
#[inline(always)]
fn divided(sum: f64, count: u64) -> f64 {
    let divisor = count as f64;
    if cfg!(not(target_os = "cuda")) {
        return sum / divisor;
    }
    let improved = |reciprocal: f64| reciprocal.mul_add((-divisor).mul_add(reciprocal, 1.0), reciprocal);
    let reciprocal = improved(improved((count as f32).recip_approx().into()));
    let quotient = sum * reciprocal;
    let corrected = (-divisor).mul_add(quotient, sum).mul_add(reciprocal, quotient);
    // The remainder of an infinite sum is NaN.
    if corrected.is_nan() { quotient } else { corrected }
}

/// Moves a mean that rounding has taken past the least or the greatest value back to that value.
///
/// If the sum of unequal values has overflowed, their mean is not known, and this gives NaN.
#[inline(always)]
pub(crate) fn bounded<T: Number>(mean: f64, least: T, greatest: T) -> f64 {
    let (least, greatest) = (least.as_f64(), greatest.as_f64());
    let bound = if mean < least { least } else { greatest };
    match mean < least || mean > greatest {
        true if T::IS_FLOAT && mean.is_infinite() && least < greatest => f64::NAN,
        true => bound,
        false => mean,
    }
}

/// A [`CountedSum`], and the words of the least and the greatest value, between which the mean must stay.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Total {
    pub(crate) sum: CountedSum,
    least: u64,
    greatest: u64,
}

impl Total {
    #[inline(always)]
    pub(crate) fn new<T: Number>(sum: CountedSum, least: T, greatest: T) -> Self {
        Self { sum, least: least.to_word(), greatest: greatest.to_word() }
    }

    #[inline(always)]
    pub(crate) fn empty<T: Number>() -> Self {
        Self::new(CountedSum::zeroed(), T::GREATEST, T::LEAST)
    }

    #[inline(always)]
    pub(crate) fn of<T: Number>(value: T) -> Self {
        Self::new(CountedSum::of(value), value, value)
    }

    /// A NaN makes the sum NaN, so it does not matter what it makes of the bounds.
    #[inline(always)]
    pub(crate) fn join<T: Number>(self, other: Self) -> Self {
        let ([a, b], [c, d]) = (self.bounds::<T>(), other.bounds::<T>());
        Self {
            sum: self.sum.join::<T>(other.sum),
            least: if a < c { a } else { c }.to_word(),
            greatest: if b > d { b } else { d }.to_word(),
        }
    }

    #[inline(always)]
    pub(crate) fn mean<T: Number>(self) -> f64 {
        let [least, greatest] = self.bounds::<T>();
        bounded(self.sum.mean::<T>(), least, greatest)
    }

    /// The same bits in the shape of [`Moments`], for a kernel that computes either.
    #[inline(always)]
    pub(crate) fn packed(self) -> Moments {
        let (distances, squares) = (f64::from_bits(self.least), f64::from_bits(self.greatest));
        Moments { total: self.sum, pivot: 0.0, distances, squares }
    }

    /// The reverse of [`packed`](Self::packed).
    #[inline(always)]
    pub(crate) fn unpacked(moments: Moments) -> Self {
        Self { sum: moments.total, least: moments.distances.to_bits(), greatest: moments.squares.to_bits() }
    }

    #[inline(always)]
    fn bounds<T: Number>(self) -> [T; 2] {
        [T::from_word(self.least), T::from_word(self.greatest)]
    }
}

/// A [`CountedSum`], and the sums of the values' distances from a pivot and of their squares.
///
/// The pivot lies among the values, so the distances are small however far those are from zero.
/// Unlike a running mean, it costs no division.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Moments {
    pub(crate) total: CountedSum,
    pivot: f64,
    distances: f64,
    squares: f64,
}

impl Moments {
    #[inline(always)]
    pub(crate) fn new(total: CountedSum, pivot: f64, distances: f64, squares: f64) -> Self {
        Self { total, pivot, distances, squares }
    }

    #[inline(always)]
    pub(crate) fn push<T: Number>(self, value: T) -> Self {
        let pivot = if self.total.count == 0 { value.as_f64() } else { self.pivot };
        let distance = value.as_f64() - pivot;
        Self {
            total: self.total.join::<T>(CountedSum::of(value)),
            pivot,
            distances: self.distances + distance,
            squares: self.squares + distance * distance,
        }
    }

    #[inline(always)]
    pub(crate) fn join<T: Number>(self, other: Self) -> Self {
        // The pivot follows the bulk of the values, so that an outlier does not stay the pivot.
        let pivot = if self.total.count > 2 * other.total.count {
            self.pivot
        } else if other.total.count > 2 * self.total.count {
            other.pivot
        } else {
            self.pivot + (other.pivot - self.pivot) * 0.5
        };
        let (left, right) = (self.about(pivot), other.about(pivot));
        let total = self.total.join::<T>(other.total);
        Self { total, pivot, distances: left.0 + right.0, squares: left.1 + right.1 }
    }

    /// The mean, before it is [`bounded`]. Where the sum has overflowed, that of the distances may not have.
    pub(crate) fn mean<T: Number>(self) -> f64 {
        let (by_sum, by_pivot) =
            (self.total.mean::<T>(), self.pivot + self.distances / self.total.count as f64);
        if !by_sum.is_finite() && by_pivot.is_finite() { by_pivot } else { by_sum }
    }

    /// The squared distances from the mean, divided by the count less `ddof`, which is at most the count.
    #[inline(always)]
    pub(crate) fn variance(self, ddof: u64) -> f64 {
        let squares = self.squares - self.distances * divided(self.distances, self.total.count);
        let variance = divided(squares, self.total.count - ddof);
        if variance < 0.0 { 0.0 } else { variance }
    }

    /// The two sums for another pivot.
    #[inline(always)]
    fn about(self, pivot: f64) -> (f64, f64) {
        let shift = self.pivot - pivot;
        let distances = self.distances + self.total.count as f64 * shift;
        (distances, self.squares + shift * (self.distances + distances))
    }
}
