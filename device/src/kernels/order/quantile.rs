//! Quantiles by linear interpolation between two neighbouring ranks, as numpy's default method has them.

/// Where a quantile lies among sorted values.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    /// The rank of the value at or below the quantile.
    pub rank: u64,
    /// How far the quantile lies towards the next value, below 1. It is 0 if there is no next value.
    pub weight: f64,
}

impl Position {
    /// The position of `fraction`, from 0 to 1, among `count` values. There is at least one.
    #[inline(always)]
    pub fn new(fraction: f64, count: u64) -> Self {
        let exact = (count - 1) as i64 as f64 * fraction;
        let rank = exact as i64;
        Self { rank: rank as u64, weight: exact - rank as f64 }
    }

    /// The rank of the upper value, which is that of the lower one if the quantile is that very value.
    #[inline(always)]
    pub fn upper_rank(self) -> u64 {
        self.rank + u64::from(self.weight > 0.0)
    }

    /// The quantile, from the values at the two ranks.
    #[inline(always)]
    pub fn between(self, lower: f64, upper: f64) -> f64 {
        let (distance, rest) = (upper - lower, 1.0 - self.weight);
        if self.weight == 0.0 || lower == upper {
            lower
        } else if distance == f64::INFINITY {
            // An infinite value wins, and a distance that merely overflows does no harm.
            lower * rest + upper * self.weight
        } else if self.weight < 0.5 {
            lower + distance * self.weight
        } else {
            upper - distance * rest
        }
    }
}
