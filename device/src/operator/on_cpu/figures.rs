//! What each built-in operator needs to know of some values, and how it makes its state of that.

#![cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]

use core::hint::select_unpredictable;

use bytemuck::Zeroable;

use super::Job;
use crate::operator::builtin::Best;
use crate::operator::moments::{CountedSum, Moments, Total};
use crate::operator::number::Arithmetic;
use crate::operator::summary::Running;
use crate::operator::{
    ArgMax, ArgMin, Count, Ignoring, Max, Mean, Min, Number, Operator, Stats, Sum, Variance,
};

/// The sum as [`Sum`] adds it.
pub const SUM: u8 = 1;
/// The sum of floats as `f64`, or of integers without loss.
pub const WIDE_SUM: u8 = 1 << 1;
/// The sums of the distances from the first value, and of their squares.
pub const SPREAD: u8 = 1 << 2;
pub const LEAST: u8 = 1 << 3;
pub const GREATEST: u8 = 1 << 4;
/// Where the extremes first occur.
pub const PLACES: u8 = 1 << 5;
/// Not a figure: the operator leaves some values out.
pub const IGNORES: u8 = 1 << 6;

/// What a loop has found out about one value or more. What the operator does not want means nothing.
pub struct Figures<T: Number> {
    pub(super) sum: T::Sum,
    pub(super) total: CountedSum,
    pub(super) pivot: f64,
    pub(super) distances: f64,
    pub(super) squares: f64,
    pub(super) least: Best,
    pub(super) greatest: Best,
}

impl<T: Number> Figures<T> {
    /// A count, and zeros.
    #[inline(always)]
    pub fn blank(count: u64) -> Self {
        let (none, sum, total) =
            (Best { word: 0, index: 0 }, Zeroable::zeroed(), CountedSum::integer(count, 0));
        Self { sum, total, pivot: 0.0, distances: 0.0, squares: 0.0, least: none, greatest: none }
    }
}

/// Sets the state of a few values, at least one, unless a NaN among them prevents that.
///
/// In so few, any value may be a new extreme, so this does not branch on that as the operators do.
#[inline(always)]
pub fn tiny_row<T: Number, O: FromFigures<T>>(row: &[T], first: u64, state: &mut O::State) -> bool {
    let (mut least, mut greatest, mut least_at, mut greatest_at) = (row[0], row[0], first, first);
    let mut figures = Figures::<T> { pivot: row[0].as_f64(), ..Figures::blank(0) };
    // The first value's distance is 0, unless it is not finite.
    figures.distances = row[0].as_f64() - figures.pivot;
    figures.squares = figures.distances;
    // As in a vector, the sums start from a zero without a sign.
    figures.total = CountedSum::integer(0, 0).join::<T>(CountedSum::of(row[0]));
    figures.sum = figures.sum.plus(row[0].into());
    let mut has_nan = row[0].is_nan();
    for (index, &value) in (first + 1..).zip(&row[1..]) {
        let distance = value.as_f64() - figures.pivot;
        figures.total = figures.total.join::<T>(CountedSum::of(value));
        figures.sum = figures.sum.plus(value.into());
        figures.distances += distance;
        figures.squares += distance * distance;
        least_at = select_unpredictable(value < least, index, least_at);
        greatest_at = select_unpredictable(value > greatest, index, greatest_at);
        least = if value < least { value } else { least };
        greatest = if value > greatest { value } else { greatest };
        has_nan |= value.is_nan();
    }
    if const { O::WANTS & WIDE_SUM == 0 } {
        figures.total = CountedSum::integer(row.len() as u64, 0);
    }
    figures.least = Best { word: least.to_word(), index: least_at };
    figures.greatest = Best { word: greatest.to_word(), index: greatest_at };
    *state = O::state(figures);
    !has_nan || const { O::WANTS & (LEAST | GREATEST | IGNORES) == 0 }
}

/// A built-in operator.
pub trait FromFigures<T: Number>: Operator<T> {
    const WANTS: u8;

    fn state(figures: Figures<T>) -> Self::State;

    /// What an [`Ignoring`] leaves out.
    #[inline(always)]
    fn limit(self) -> u64 {
        0
    }
}

/// Does a job in the fastest way that this processor has.
#[inline]
pub fn run<T: Number, O: FromFigures<T>>(job: impl Job<T, O::State>, operator: O) {
    #[cfg(target_arch = "x86_64")]
    match std::is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        true => unsafe { job.in_vectors(operator) },
        false => job.simply(operator),
    }
    #[cfg(not(target_arch = "x86_64"))]
    job.in_chains(operator);
}

macro_rules! operators {
    ($($operator:ident: $wants:expr, |$figures:ident| $state:expr;)*) => {$(
        impl<T: Number> FromFigures<T> for $operator {
            const WANTS: u8 = $wants;

            #[inline(always)]
            fn state($figures: Figures<T>) -> Self::State {
                $state
            }
        }
    )*};
}

operators! {
    Count: 0, |of| of.total.count;
    Sum: SUM, |of| of.sum;
    Min: LEAST, |of| T::from_word(of.least.word);
    Max: GREATEST, |of| T::from_word(of.greatest.word);
    ArgMin: LEAST | PLACES, |of| of.least;
    ArgMax: GREATEST | PLACES, |of| of.greatest;
    // A sum of bytes is exact as an `f64` too, so their mean cannot stray, and needs no tight bounds.
    Mean: if size_of::<T>() == 1 { WIDE_SUM } else { WIDE_SUM | LEAST | GREATEST }, |of| {
        match size_of::<T>() {
            1 => Total::new(of.total, T::LEAST, T::GREATEST),
            _ => Total::new(of.total, T::from_word(of.least.word), T::from_word(of.greatest.word)),
        }
    };
    // A variance reads only the count of its total.
    Variance: SPREAD, |of| Moments::new(of.total, of.pivot, of.distances, of.squares);
    Stats: WIDE_SUM | SPREAD | LEAST | GREATEST | PLACES, |of| {
        Running::new(Moments::new(of.total, of.pivot, of.distances, of.squares), of.least, of.greatest)
    };
}

impl<T: Number, O: FromFigures<T>> FromFigures<T> for Ignoring<O> {
    const WANTS: u8 = O::WANTS | IGNORES;

    #[inline(always)]
    fn state(figures: Figures<T>) -> O::State {
        O::state(figures)
    }

    #[inline(always)]
    fn limit(self) -> u64 {
        self.limit
    }
}
