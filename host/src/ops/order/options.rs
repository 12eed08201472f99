//! The direction of a sort, and the choice of quantiles.

use warpline_device::operator::Ignore;

use crate::error::{Result, ensure};

/// The direction of a sort. NaN comes last in both, and -0.0 equals 0.0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Order {
    /// The least value first.
    #[default]
    Ascending,
    /// The greatest value first.
    Descending,
}

/// The quantiles to find, each as a fraction from 0 (the minimum) to 1 (the maximum).
///
/// A slice or an array of fractions converts to this, so only [`ignoring`](Self::ignoring) needs the type's name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantiles<'a> {
    pub(crate) fractions: &'a [f64],
    pub(crate) ignore: Ignore,
}

impl<'a> Quantiles<'a> {
    /// The median alone.
    pub const MEDIAN: Self = Self::new(&[0.5]);

    /// These quantiles, in this order. They may repeat.
    pub const fn new(fractions: &'a [f64]) -> Self {
        Self { fractions, ignore: Ignore::Nothing }
    }

    /// The same quantiles of only the values that `ignore` leaves.
    #[must_use]
    pub const fn ignoring(self, ignore: Ignore) -> Self {
        Self { ignore, ..self }
    }

    pub(crate) fn check(self) -> Result<()> {
        for (index, fraction) in self.fractions.iter().enumerate() {
            ensure!(
                (0.0..=1.0).contains(fraction),
                "quantile {index} is {fraction}, but must be from 0 to 1; give a percentile divided by 100"
            );
        }
        Ok(())
    }
}

impl<'a, F: AsRef<[f64]> + ?Sized> From<&'a F> for Quantiles<'a> {
    fn from(fractions: &'a F) -> Self {
        Self::new(fractions.as_ref())
    }
}
