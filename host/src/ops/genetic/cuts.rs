//! Where crossover cuts each pair of parents.

use warpline_device::genetic::Seed;

use crate::runtime::View;

/// Where [`Device::crossover`](crate::Device::crossover) cuts each pair. A cut is the number of genes before it.
#[derive(Clone, Copy, Debug)]
pub struct Cuts<'a>(pub(super) CutSource<'a>);

#[derive(Clone, Copy, Debug)]
pub(super) enum CutSource<'a> {
    Given(View<'a, u64>),
    Draws(f32, View<'a, [f32; 2]>),
    Seed(f32, Seed),
}

impl<'a> Cuts<'a> {
    /// A cut for each pair, from 0 to the length of a chromosome. A larger one is an error at the
    /// next download or wait.
    pub fn at(cuts: impl Into<View<'a, u64>>) -> Self {
        Self(CutSource::Given(cuts.into()))
    }

    /// Two draws `[r1, r2]` for each pair. If `r1 < rate`, chromosomes of `L` genes are cut at
    /// `min(⌊r2 · L⌋, L)`, with the product taken in `f64`. Otherwise the children are copies.
    ///
    /// A draw outside 0 to 1, both included, is an error at the next download or wait.
    pub fn from_draws(rate: f32, draws: impl Into<View<'a, [f32; 2]>>) -> Self {
        Self(CutSource::Draws(rate, draws.into()))
    }

    /// As [`from_draws`](Self::from_draws), with draws that follow from `seed` alike on every device.
    ///
    /// ```
    /// use warpline::{Cuts, Device, Matrix, Seed};
    ///
    /// let children_on = |device: Device| {
    ///     let parents = device.upload(Matrix::from_rows(&[[0_u8; 100], [1; 100]])?)?;
    ///     device.crossover(&parents, Cuts::random(0.9, Seed::new(42).with_generation(3)))?.download()
    /// };
    /// let children = children_on(Device::best()?)?;
    /// assert!(children[0].is_sorted());
    /// assert_eq!(children, children_on(Device::emulator())?);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn random(rate: f32, seed: impl Into<Seed>) -> Self {
        Self(CutSource::Seed(rate, seed.into()))
    }
}

impl CutSource<'_> {
    /// The message for a bad pick.
    pub const BAD_PICK: &'static str = "crossover: the parent index at position {} is outside the population";

    /// The message for a pair that gets no cut.
    pub fn fault(self) -> &'static str {
        match self {
            Self::Draws(..) => "crossover: a draw of pair {} is not from 0 to 1",
            _ => "crossover: the cut of pair {} is past the end of the chromosomes",
        }
    }
}
