//! The sums of a part of a row, how two of them merge, and what the whole row's sums give. The CPU uses these too.

use bytemuck::{Pod, Zeroable};

use crate::Float;
use crate::function::exponential::exp;
use crate::operator::Number;

/// What is computed for each row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Method(u32);

impl Method {
    /// `exp(x)`, divided by the row's sum of those.
    pub const SOFTMAX: Self = Self(0);
    /// The logarithm of that sum.
    pub const LOG_SUM_EXP: Self = Self(1);
    /// The distance from the row's mean, in standard deviations.
    pub const STANDARDIZE: Self = Self(2);
    /// The gradient of a softmax. Its sums have no shift, and so merge as a softmax's do.
    pub const GRADIENT: Self = Self(3);
}

/// What is known about some values of one row. The default is for no values.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Sums {
    /// The number of values.
    pub count: f64,
    /// What is taken from each value first. For a softmax it is the greatest value, made [`finite`]. For standardizing
    /// it is the first value.
    pub shift: f64,
    /// The sum of the differences' exponentials or of a gradient's products, or else the mean of the differences.
    pub first: f64,
    /// For standardizing, the sum of the squared distances from the mean.
    pub second: f64,
}

impl Sums {
    /// For standardizing, from the sums of `count` differences to `shift` and of their squares.
    #[inline(always)]
    pub fn of_differences(count: f64, shift: f64, sum: f64, squares: f64) -> Self {
        let mean = sum / count;
        let second = squares - sum * mean;
        Self { count, shift, first: mean, second: if second < 0.0 { 0.0 } else { second } }
    }

    /// The sums of these values and of the `later` ones. Variances merge by the formula of Chan, Golub and LeVeque.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn merge(self, later: Self, method: Method) -> Self {
        let count = self.count + later.count;
        if self.count == 0.0 || later.count == 0.0 {
            return if self.count == 0.0 { later } else { self };
        }
        if method != Method::STANDARDIZE {
            let (high, low) = if later.shift > self.shift { (later, self) } else { (self, later) };
            return Self { count, first: high.first + low.first * exp(low.shift - high.shift), ..high };
        }
        let distance = (later.shift - self.shift) + (later.first - self.first);
        let step = distance * (later.count / count);
        let second = self.second + later.second + distance * step * self.count;
        Self { count, shift: self.shift, first: self.first + step, second }
    }

    /// The logarithm of the sum of the values' exponentials.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn log_sum_exp(self) -> f64 {
        self.shift + Float::ln(self.first)
    }

    /// The steps from a value of the whole row to its result.
    ///
    /// A softmax is `exp(x - steps[0]) * steps[1]`. A standard score is
    /// `(x - steps[0] - steps[1]) * steps[2] * steps[3]`, because one `T` holds neither enough digits of the mean, nor
    /// the reciprocal of every deviation. A gradient needs only the sum.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn steps<T: Number + Float>(self, method: Method) -> [T; 4] {
        let steps = if method == Method::STANDARDIZE {
            let mean = T::from_f64(self.shift + self.first).as_f64();
            let factor =
                if self.second == 0.0 { 0.0 } else { reciprocal(Float::sqrt(self.second / self.count)) };
            let boost = if factor > 1e30 && size_of::<T>() == 4 { (1_u64 << 60) as f64 } else { 1.0 };
            [mean, (self.shift - mean) + self.first, factor / boost, boost]
        } else if method == Method::GRADIENT {
            [self.first, 0.0, 0.0, 0.0]
        } else {
            [self.shift, reciprocal(self.first), 0.0, 0.0]
        };
        [T::from_f64(steps[0]), T::from_f64(steps[1]), T::from_f64(steps[2]), T::from_f64(steps[3])]
    }
}

/// The finite number that is nearest to a row's greatest value. Taking an infinity from itself would give NaN.
#[inline(always)]
pub fn finite<T: Number + Float>(greatest: T) -> T {
    let most = T::from_word(T::GREATEST.to_word() - 1);
    greatest.greater(-most).lesser(most)
}

/// `1 / divisor`. An infinite divisor has overflowed, and gives NaN.
#[inline(always)]
pub fn reciprocal<T: Number + Float>(divisor: T) -> T {
    if divisor == T::GREATEST { T::from(f32::NAN) } else { divisor.recip_approx() }
}
