//! Every statistic by a plain loop, and the comparison with it.

use warpline::{
    ArgMax, ArgMin, Count, Max, Mean, Min, NO_INDEX, Number, Reduction, Stats, Sum, Summary, Variance, Xor,
};

use super::table::{Per, Shape, Table, parts};
use crate::harness::Outcome;

/// A number of any type, without loss.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Any {
    Integer(i128),
    Float(f64),
}

impl Any {
    fn float(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    fn integer(self) -> i128 {
        if let Self::Integer(value) = self { value } else { 0 }
    }

    fn is(self, other: Self) -> bool {
        let (a, b) = (self.float(), other.float());
        self == other && a.is_sign_negative() == b.is_sign_negative() || a.is_nan() && b.is_nan()
    }

    fn is_near(self, expected: f64, error: f64) -> bool {
        self.is(Self::Float(expected)) || error.is_finite() && (self.float() - expected).abs() <= error
    }
}

pub trait Element: Number<Sum: Into<Any>> + Into<Any> {
    const RANGE: [Self; 2];
    /// The error of a sum, relative to its terms.
    const ERROR: f64;
}

macro_rules! elements {
    ($($type:ident: $kind:ident, $least:ident, $greatest:ident, $error:expr;)*) => {$(
        impl From<$type> for Any {
            fn from(value: $type) -> Self {
                Self::$kind(value.into())
            }
        }
        impl Element for $type {
            const RANGE: [Self; 2] = [$type::$least, $type::$greatest];
            const ERROR: f64 = $error;
        }
    )*};
}

elements! {
    u8: Integer, MIN, MAX, 0.0;
    i32: Integer, MIN, MAX, 0.0;
    u32: Integer, MIN, MAX, 0.0;
    i64: Integer, MIN, MAX, 0.0;
    u64: Integer, MIN, MAX, 0.0;
    f32: Float, NEG_INFINITY, INFINITY, 2e-6;
    f64: Float, NEG_INFINITY, INFINITY, 1e-12;
}

/// What a plain loop knows about the values so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Naive {
    count: u64,
    integer_sum: i128,
    xor: i128,
    sum: f64,
    magnitudes: f64,
    /// Welford's running mean and sum of squares.
    mean: f64,
    squares: f64,
    min: Option<(Any, u64)>,
    max: Option<(Any, u64)>,
}

impl Naive {
    fn push(&mut self, value: Any, index: u64) {
        let float = value.float();
        self.count += 1;
        self.integer_sum += value.integer();
        self.xor ^= value.integer();
        self.sum += float;
        self.magnitudes += float.abs();
        let step = float - self.mean;
        self.mean += step / self.count as f64;
        self.squares += step * (float - self.mean);
        let is_first_nan = |best: Any| float.is_nan() && !best.float().is_nan();
        if self.min.is_none_or(|(min, _)| value < min || is_first_nan(min)) {
            self.min = Some((value, index));
        }
        if self.max.is_none_or(|(max, _)| value > max || is_first_nan(max)) {
            self.max = Some((value, index));
        }
    }

    fn has_sum<T: Element>(&self, sum: T::Sum) -> bool {
        match sum.into() {
            Any::Integer(sum) => sum as u64 == self.integer_sum as u64,
            sum => sum.is_near(self.sum, self.magnitudes * T::ERROR),
        }
    }

    fn has_mean(&self, mean: f64) -> bool {
        let count = self.count as f64;
        Any::Float(mean).is_near(self.sum / count, self.magnitudes / count * 1e-12)
    }

    fn has_variance(&self, variance: f64) -> bool {
        let expected = self.squares / self.count as f64;
        Any::Float(variance).is_near(expected, expected * 1e-9)
    }

    fn has_summary<T: Element>(&self, summary: Summary<T>) -> bool {
        let same = |value: Option<T>, index, expected: Option<(Any, u64)>| match (value.zip(index), expected)
        {
            (Some((value, index)), Some(expected)) => expected.0.is(value.into()) && index == expected.1,
            _ => value.is_none() && index.is_none() && expected.is_none(),
        };
        summary.count() == self.count
            && self.has_sum::<T>(summary.sum())
            && summary.mean().map_or(self.count == 0, |mean| self.count > 0 && self.has_mean(mean))
            && summary.std_dev().map_or(self.count == 0, |std| self.count > 0 && self.has_variance(std * std))
            && same(summary.min(), summary.arg_min(), self.min)
            && same(summary.max(), summary.arg_max(), self.max)
    }
}

/// An operator whose results [`Naive`] can judge.
pub trait Judged<T>: Reduction<T, Output: std::fmt::Debug> + std::fmt::Debug {
    fn is_right(naive: &Naive, found: Self::Output) -> bool;
}

macro_rules! judged {
    ($($operator:ident $(+ $bound:path)?: |$naive:ident, $found:ident: $output:ty| $test:expr;)*) => {$(
        impl<T: Element $(+ $bound)?> Judged<T> for $operator
        where
            Self: Reduction<T, Output = $output>,
        {
            fn is_right($naive: &Naive, $found: $output) -> bool {
                $test
            }
        }
    )*};
}

judged! {
    Sum: |naive, found: T::Sum| naive.has_sum::<T>(found);
    Xor + warpline::Integer: |naive, found: T| Any::Integer(naive.xor) == found.into();
    Min: |naive, found: T| naive.min.map_or(T::RANGE[1].into(), |min| min.0).is(found.into());
    Max: |naive, found: T| naive.max.map_or(T::RANGE[0].into(), |max| max.0).is(found.into());
    ArgMin: |naive, found: u64| found == naive.min.map_or(NO_INDEX, |min| min.1);
    ArgMax: |naive, found: u64| found == naive.max.map_or(NO_INDEX, |max| max.1);
    Count: |naive, found: u64| found == naive.count;
    Mean: |naive, found: f64| naive.has_mean(found);
    Variance: |naive, found: f64| naive.has_variance(found);
    Stats: |naive, found: Summary<T>| naive.has_summary(found);
}

/// Shows `judge` each value of the scan and each part of the reduce. Returns the number of parts.
/// A value that is `None` is ignored.
fn walk(
    shape: &Shape,
    per: Per,
    values: &[Option<Any>],
    judge: &mut dyn FnMut(bool, usize, &Naive),
) -> usize {
    let parts = parts(shape, per);
    for (part, members) in parts.iter().enumerate() {
        let mut naive = Naive::default();
        for &(index, place) in members {
            if let Some(value) = values[place] {
                naive.push(value, index);
            }
            judge(true, place, &naive);
        }
        judge(false, part, &naive);
    }
    parts.len()
}

fn kept<T: Element>(table: &Table<T>, is_ignored: fn(T) -> bool) -> Vec<Option<Any>> {
    table.values.iter().map(|&value| (!is_ignored(value)).then(|| value.into())).collect()
}

/// Checks a summary for each part of `table`, over the values that are not ignored.
pub fn check_summaries<T: Element>(
    table: &Table<T>,
    per: Per,
    found: &[Summary<T>],
    is_ignored: fn(T) -> bool,
) {
    let parts = walk(&table.shape, per, &kept(table, is_ignored), &mut |is_scan, at, naive| {
        assert!(
            is_scan || naive.has_summary(found[at]),
            "{per:?} {at} is {:?}, but expected {naive:?}",
            found[at]
        );
    });
    assert_eq!(found.len(), parts, "{per:?}");
}

/// Checks the reduce and the scan of `table`.
pub fn check<T: Element, O: Judged<T>>(table: &Table<T>, per: Per, operator: O) -> Outcome {
    check_without::<T, O>(table, per, operator, |_| false)
}

/// Checks the reduce and the scan of `table` with an operator that is `O` over the values that are not ignored.
pub fn check_without<T: Element, O: Judged<T>>(
    table: &Table<T>,
    per: Per,
    operator: impl Reduction<T, Output = O::Output> + std::fmt::Debug,
    is_ignored: fn(T) -> bool,
) -> Outcome {
    let (reduced, scanned) = (table.reduce(per, operator)?, table.scan(per, operator)?);
    let values = kept(table, is_ignored);
    let case = format!("{operator:?} of {} {} per {per:?}", values.len(), std::any::type_name::<T>());
    let parts = walk(&table.shape, per, &values, &mut |is_scan, at, naive| {
        let (name, found) = if is_scan { ("scan", scanned[at]) } else { ("reduce", reduced[at]) };
        assert!(O::is_right(naive, found), "{case}: {name} {at} is {found:?}, but expected {naive:?}");
    });
    assert_eq!((reduced.len(), scanned.len()), (parts, values.len()), "{case}");
    Ok(())
}
