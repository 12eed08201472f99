//! The running sums behind the mean and the variance.

use bytemuck::{Pod, Zeroable};

use super::Number;
use super::number::Arithmetic;

/// A count and a sum: of integers in 128 bits, and of floats as an `f64` in `low`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Total {
    pub(crate) count: u64,
    low: u64,
    high: u64,
}

impl Total {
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
        sum / self.count as f64
    }

    #[inline(always)]
    fn float(count: u64, sum: f64) -> Self {
        Self { count, low: sum.to_bits(), high: 0 }
    }

    #[inline(always)]
    fn integer(count: u64, sum: i128) -> Self {
        Self { count, low: sum as u64, high: (sum >> 64) as u64 }
    }

    #[inline(always)]
    fn wide(self) -> i128 {
        i128::from(self.high) << 64 | i128::from(self.low)
    }
}

/// A [`Total`], and the sums of the values' distances from a pivot and of their squares.
///
/// The pivot lies among the values, so the distances are small however far those are from zero.
/// Unlike a running mean, it costs no division.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Moments {
    pub(crate) total: Total,
    pivot: f64,
    distances: f64,
    squares: f64,
}

impl Moments {
    #[inline(always)]
    pub(crate) fn push<T: Number>(self, value: T) -> Self {
        let pivot = if self.total.count == 0 { value.as_f64() } else { self.pivot };
        let distance = value.as_f64() - pivot;
        Self {
            total: self.total.join::<T>(Total::of(value)),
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

    #[inline(always)]
    pub(crate) fn variance(self) -> f64 {
        let count = self.total.count as f64;
        let variance = (self.squares - self.distances * (self.distances / count)) / count;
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
