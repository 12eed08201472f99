//! Uniform, two-point, blend and simulated binary crossover of a population.

use std::marker::PhantomData;
use std::ops::RangeInclusive;

use warpline_device::Float;
use warpline_device::kernels::genetic::mixing::{Method, Mixer};

use super::checks::{check_bounds, check_parameter, check_rate};
use super::mutation::widen;
use super::{Cuts, Gene, Parents, Seed, cpu, plan};
use crate::error::Result;
use crate::resident::{DeviceMatrix, MatrixViewMut};
use crate::runtime::Device;

/// How [`Device::recombine`] mixes genes of the type `T`, and how often.
///
/// Each pair is crossed with the chance `rate`. Otherwise its children are exact copies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recombination<T> {
    rate: f32,
    method: Method,
    gene: PhantomData<T>,
}

impl<T: Gene> Recombination<T> {
    /// Uniform crossover: the children exchange each gene with a chance of a half.
    pub const fn uniform(rate: f32) -> Self {
        Self { rate, method: Method::Uniform, gene: PhantomData }
    }

    /// Two-point crossover: the children exchange the genes between two cuts.
    ///
    /// The cuts are independent, and uniform from 0 to the length of a chromosome, both included.
    pub const fn two_point(rate: f32) -> Self {
        Self { rate, method: Method::TwoPoint, gene: PhantomData }
    }
}

impl<T: Gene + Float> Recombination<T> {
    /// Blend crossover (BLX-α): a child's gene is uniform between its parents' genes and up to `alpha` times their
    /// distance beyond either. A usual `alpha` is 0.5.
    ///
    /// The two children mirror each other about the parents' mean, and are then clamped to `bounds`. A NaN becomes the
    /// lower bound.
    ///
    /// ```
    /// use warpline::{Device, Matrix, Recombination};
    ///
    /// let device = Device::best()?;
    /// let parents = device.upload(Matrix::from_rows(&[[0.0_f32; 100], [2.0; 100]])?)?;
    /// let children = device.recombine(&parents, Recombination::blend(1.0, 0.5, 0.0..=9.0), 42)?.download()?;
    /// assert!(children.values().iter().all(|gene| (0.0..3.0).contains(gene)));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn blend(rate: f32, alpha: f32, bounds: RangeInclusive<T>) -> Self {
        Self { rate, method: Method::Blend(alpha, widen(bounds)), gene: PhantomData }
    }

    /// Simulated binary crossover (SBX): for each gene, the children keep their parents' mean, and are β times as far
    /// apart. Each stays on its own parent's side.
    ///
    /// β and 1 / β are equally likely, and β is below `b` ≤ 1 with the chance `b^(eta + 1) / 2`. So a greater `eta`
    /// keeps children nearer to their parents; 2 to 20 is usual. They are then clamped to `bounds`. A NaN becomes the
    /// lower bound.
    ///
    /// ```
    /// use warpline::{Device, Matrix, Recombination};
    ///
    /// let device = Device::best()?;
    /// let parents = device.upload(Matrix::from_rows(&[[-1.0; 100], [1.0; 100]])?)?;
    /// let recombination = Recombination::simulated_binary(1.0, 15.0, -5.0..=5.0);
    /// let children = device.recombine(&parents, recombination, 42)?.download()?;
    /// assert!(children[0].iter().zip(&children[1]).all(|(&first, &second)| first < 0.0 && first == -second));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn simulated_binary(rate: f32, eta: f32, bounds: RangeInclusive<T>) -> Self {
        Self { rate, method: Method::SimulatedBinary(eta, widen(bounds)), gene: PhantomData }
    }
}

fn check(rate: f32, method: Method) -> Result<()> {
    check_rate("crossover", rate)?;
    let (name, parameter, bounds) = match method {
        Method::Uniform | Method::TwoPoint => return Ok(()),
        Method::Blend(alpha, bounds) => ("the crossover's alpha", alpha, bounds),
        Method::SimulatedBinary(eta, bounds) => ("the crossover's eta", eta, bounds),
    };
    check_parameter(name, parameter)?;
    check_bounds("crossover", bounds)
}

impl Device {
    /// Crosses pairs of parents by a [`Recombination`], and returns a child for each parent. An odd last parent is
    /// copied. [`crossover`](Self::crossover) crosses at one point.
    ///
    /// One seed gives the same result on every device, whatever the matrices' pitch.
    ///
    /// Fails if the rate is not from 0 to 1, if `alpha` or `eta` is negative or not finite, if the bounds are empty or
    /// not finite, or if parents are picked from an empty population.
    ///
    /// ```
    /// use warpline::{Device, Matrix, Recombination};
    ///
    /// let device = Device::best()?;
    /// let parents = device.upload(Matrix::from_rows(&[[0_u8; 1000], [1; 1000]])?)?;
    /// let children = device.recombine(&parents, Recombination::uniform(1.0), 42)?.download()?;
    /// assert!((440..560).contains(&children[0].iter().filter(|&&gene| gene == 1).count()));
    /// assert!(children[0].iter().zip(&children[1]).all(|(first, second)| first + second == 1));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn recombine<'a, T: Gene>(
        &self,
        parents: impl Into<Parents<'a, T>>,
        recombination: Recombination<T>,
        seed: impl Into<Seed>,
    ) -> Result<DeviceMatrix<T>> {
        let parents = parents.into();
        let mut children = self.uninit_matrix(parents.len(), parents.population.columns())?;
        self.recombine_into(parents, recombination, seed, &mut children).map(|()| children)
    }

    /// [`recombine`](Self::recombine) into a matrix with a row for each parent. The pitches may differ.
    ///
    /// ```
    /// use warpline::{Device, Matrix, Parents, Recombination};
    ///
    /// let device = Device::best()?;
    /// let population = device.upload(Matrix::from_rows(&[[1_u32; 50], [2; 50], [3; 50]])?)?;
    /// let (picks, mut children) = (device.upload(&[2, 0])?, device.zero_matrix(2, 50)?);
    /// let parents = Parents::picked(&population, &picks);
    /// device.recombine_into(parents, Recombination::two_point(1.0), 42, &mut children)?;
    /// let mut runs = children.download()?[0].to_vec();
    /// runs.dedup();
    /// assert_eq!(runs, [3, 1, 3]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn recombine_into<'a, T: Gene>(
        &self,
        parents: impl Into<Parents<'a, T>>,
        recombination: Recombination<T>,
        seed: impl Into<Seed>,
        children: impl Into<MatrixViewMut<'a, T>>,
    ) -> Result<()> {
        let (parents, seed, children) = (parents.into(), seed.into(), children.into());
        let Recombination { rate, method, .. } = recombination;
        self.check_parents(parents, children.view())?;
        check(rate, method)?;
        if children.rows() == 0 || children.columns() == 0 {
            // There is nothing to write, but there may be picks to check.
            return self.crossover_into(parents, Cuts::random(rate, seed), children);
        }
        let mixer = Mixer::new(method, children.columns(), size_of::<T>());
        let (from, to) = (parents.population.bytes(), children.bytes());
        if self.is_cpu() {
            cpu::recombine(self, from, parents.picks, (rate, seed), &mixer, to);
            return Ok(());
        }
        plan::recombine(self, from, parents.picks, (rate, seed), &mixer, to)
    }
}
