//! Joins the statistics of consecutive pieces of a row or a column.

use super::figures::{Figures, Value};

/// A mean this many standard deviations from zero has too few digits left to join variances by.
const FAR_FROM_ZERO: f64 = 1024.0;

/// The statistics of the pieces so far, with what it takes to add another.
#[derive(Clone, Copy)]
pub struct Partial<T> {
    figures: Figures<T>,
    /// The sum before it is rounded to `T`.
    sum: f64,
    /// The mean is `pivot + offset`, to more digits than one `f64` has.
    pivot: f64,
    offset: f64,
}

impl<T: Value> Partial<T> {
    /// One piece with its `values`, which are read only if they lie far from zero.
    pub fn new(figures: Figures<T>, values: impl Iterator<Item = T>) -> Self {
        let Figures { mean, variance, .. } = figures;
        let (count, rounded): (f64, f64) = (figures.count as f64, figures.sum.into());
        // The sum of `f32`s has been rounded, but their mean still has all its digits.
        let sum = if rounded / count == mean { rounded } else { mean * count };
        // A mean that has overflowed or been rounded may lie outside the values.
        let (min, max): (f64, f64) = (figures.min.0.into(), figures.max.0.into());
        let pivot = mean.max(min).min(max);
        let offset = if min < max && mean.abs() > FAR_FROM_ZERO * variance.sqrt() {
            values.map(|value| Into::<f64>::into(value) - pivot).sum::<f64>() / count
        } else {
            0.0
        };
        Self { figures, sum, pivot, offset }
    }

    /// Adds the piece that follows. The variances are joined by the formula of Chan, Golub and LeVeque.
    pub fn append(&mut self, later: Self) {
        let (own, other) = (&mut self.figures, later.figures);
        let count = own.count + other.count;
        let (own_share, other_share) = (own.count as f64 / count as f64, other.count as f64 / count as f64);
        let step = (later.pivot - self.pivot) + (later.offset - self.offset);
        self.offset += step * other_share;
        self.sum += later.sum;
        own.variance = own.variance * own_share
            + other.variance * other_share
            + (step * own_share) * (step * other_share);
        (own.count, own.sum, own.mean) = (count, T::nearest(self.sum), self.sum / count as f64);

        // The first NaN stays, and so does the first of equal values.
        let is_nan = |value: T| Into::<f64>::into(value).is_nan();
        if !is_nan(own.min.0) && (is_nan(other.min.0) || other.min.0 < own.min.0) {
            own.min = other.min;
        }
        if !is_nan(own.max.0) && (is_nan(other.max.0) || other.max.0 > own.max.0) {
            own.max = other.max;
        }
    }

    pub fn figures(&self) -> &Figures<T> {
        &self.figures
    }
}
