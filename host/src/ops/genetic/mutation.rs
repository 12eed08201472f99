//! Mutation of a population.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use bytemuck::Pod;
use warpline_device::kernels::genetic::mutation::{self, Change, Mutator};
use warpline_device::kernels::genetic::perturbation::{Step, perturb_f32, perturb_f64};
use warpline_device::{Float, Kernel, MatrixMut};

use super::Seed;
use super::checks::{check_bounds, check_parameter, check_rate};
use super::cpu;
use crate::error::{Error, Result, ensure};
use crate::resident::MatrixViewMut;
use crate::runtime::Device;

/// A type of gene that [`Device::mutate`] and [`Device::recombine`] take: an integer of 1, 2, 4 or 8 bytes, `f32` or `f64`.
#[expect(private_bounds, reason = "seals the trait and hides its methods")]
pub trait Gene: Pod + PartialOrd + Debug + Reset {}

trait Reset: Sized {
    /// A draw from `low` to `high`, if both are finite.
    fn reset(low: Self, high: Self) -> Option<Change>;
}

macro_rules! integer {
    ($type:ident, $($other_columns:tt)*) => {
        impl Gene for $type {}

        impl Reset for $type {
            fn reset(low: Self, high: Self) -> Option<Change> {
                Some(Change::Integer(low as u64, high as u64))
            }
        }
    };
}
warpline_device::__element_types!(integers => integer);

macro_rules! float {
    ($type:ident, $($other_columns:tt)*) => {
        impl Gene for $type {}

        impl Reset for $type {
            fn reset(low: Self, high: Self) -> Option<Change> {
                (low.is_finite() && high.is_finite()).then_some(Change::Float(low.into(), high.into()))
            }
        }
    };
}
warpline_device::__element_types!(floats => float);

/// What [`Device::mutate`] does to genes of the type `T`, and how often.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mutation<T> {
    rate: f32,
    effect: Effect<T>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Effect<T> {
    Flip(u32),
    Reset(T, T),
    Gaussian(f64, [f64; 2]),
    Polynomial(f32, [f64; 2]),
}

impl<T: Gene> Mutation<T> {
    /// Each of the lowest `bits` bits of each gene flips with the chance `rate`.
    ///
    /// Give 1 for genes that are 0 or 1, and the type's `BITS` for a packed string of bits.
    pub const fn flip_bits(rate: f32, bits: u32) -> Self {
        Self { rate, effect: Effect::Flip(bits) }
    }

    /// With the chance `rate`, each gene is replaced by a uniform draw from `range`.
    ///
    /// At a rate of 1 this makes a random population.
    pub const fn reset(rate: f32, range: RangeInclusive<T>) -> Self {
        Self { rate, effect: Effect::Reset(*range.start(), *range.end()) }
    }

    /// The change, and the step if a gene moves from where it is. Such genes are found as those of a reset are.
    fn change(self) -> Result<(Change, Option<Step>)> {
        check_rate("mutation", self.rate)?;
        let (step, bounds) = match self.effect {
            Effect::Flip(bits) => {
                let most = 8 * size_of::<T>() as u32;
                ensure!((1..=most).contains(&bits), "cannot flip {bits} bits of a gene, only 1 to {most}");
                return Ok((Change::Flip(bits), None));
            }
            Effect::Reset(low, high) => {
                let change = T::reset(low, high).filter(|_| low <= high).ok_or_else(|| {
                    Error::invalid(format_args!(
                        "cannot draw genes from {low:?}..={high:?}, which is empty or not finite"
                    ))
                })?;
                return Ok((change, None));
            }
            Effect::Gaussian(sigma, bounds) => {
                check_parameter("the mutation's sigma", sigma)?;
                (Step::gaussian(sigma, bounds), bounds)
            }
            Effect::Polynomial(eta, bounds) => {
                check_parameter("the mutation's eta", eta)?;
                (Step::polynomial(eta, bounds), bounds)
            }
        };
        check_bounds("mutation", bounds)?;
        Ok((Change::Float(bounds[0], bounds[1]), Some(step)))
    }
}

impl<T: Gene + Float> Mutation<T> {
    /// With the chance `rate`, each gene gains a normal draw with the standard deviation `sigma`, and is clamped to
    /// `bounds`. A NaN that mutates becomes the lower bound.
    ///
    /// ```
    /// use warpline::{Device, Mutation};
    ///
    /// let device = Device::best()?;
    /// let mut population = device.zero_matrix::<f32>(100, 100)?;
    /// device.mutate(&mut population, Mutation::gaussian(1.0, 0.5, -1.0..=1.0), 42)?;
    /// let near = population.download()?.values().iter().filter(|gene| gene.abs() < 0.5).count();
    /// assert!((6650..7000).contains(&near));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn gaussian(rate: f32, sigma: T, bounds: RangeInclusive<T>) -> Self {
        Self { rate, effect: Effect::Gaussian(sigma.into(), widen(bounds)) }
    }

    /// With the chance `rate`, each gene takes a step of Deb's bounded polynomial mutation, as in NSGA-II.
    ///
    /// The step goes up or down with equal chances, and ends within `bounds`. Far from both bounds, its mean length
    /// is their distance divided by `eta + 2`. A usual `eta` is 20. A gene that mutates is clamped to the bounds
    /// first, which makes a NaN the lower bound.
    ///
    /// ```
    /// use warpline::{Device, Mutation};
    ///
    /// let device = Device::best()?;
    /// let mut population = device.zero_matrix::<f64>(100, 100)?;
    /// device.mutate(&mut population, Mutation::polynomial(1.0, 20.0, -11.0..=11.0), 42)?;
    /// let length: f64 = population.download()?.values().iter().map(|gene| gene.abs()).sum();
    /// assert!((0.95..1.05).contains(&(length / 10_000.0)));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn polynomial(rate: f32, eta: f32, bounds: RangeInclusive<T>) -> Self {
        Self { rate, effect: Effect::Polynomial(eta, widen(bounds)) }
    }
}

/// The two ends of a range.
pub(super) fn widen<T: Float>(bounds: RangeInclusive<T>) -> [f64; 2] {
    [(*bounds.start()).into(), (*bounds.end()).into()]
}

impl Device {
    /// Mutates a population in place, allocating nothing. The time follows the number of mutations.
    ///
    /// One seed gives the same result on every device, whatever the matrix's pitch.
    ///
    /// Fails if the rate is not from 0 to 1, if the bits to flip are none or more than a gene has, if the
    /// range or the bounds are empty or not finite, or if `sigma` or `eta` is negative or not finite.
    ///
    /// ```
    /// use warpline::{Device, Mutation};
    ///
    /// let device = Device::best()?;
    /// let mut population = device.zero_matrix::<u8>(100, 100)?;
    /// device.mutate(&mut population, Mutation::flip_bits(0.1, 1), 42)?;
    /// let ones = population.download()?.values().iter().filter(|&&gene| gene == 1).count();
    /// assert!((900..1100).contains(&ones));
    ///
    /// device.mutate(&mut population, Mutation::reset(1.0, b'a'..=b'z'), 43)?;
    /// assert!(population.download()?.values().iter().all(u8::is_ascii_lowercase));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn mutate<'a, T: Gene>(
        &self,
        population: impl Into<MatrixViewMut<'a, T>>,
        mutation: Mutation<T>,
        seed: impl Into<Seed>,
    ) -> Result<()> {
        let population = population.into();
        self.check_owns(population.device(), "the population")?;
        let (rows, columns) = (population.rows(), population.columns());
        let (change, step) = mutation.change()?;
        let Some(mutator) = Mutator::new(change, mutation.rate, seed.into(), rows, columns) else {
            return Ok(());
        };
        if let Some(step) = step {
            return self.perturb(population.bytes(), size_of::<T>(), mutator, step);
        }
        match size_of::<T>() {
            1 => self.mutate_bits::<_, 1>(population.cast()?, mutator, mutation::mutate_u8()),
            2 => self.mutate_bits::<_, 2>(population.cast()?, mutator, mutation::mutate_u16()),
            4 => self.mutate_bits::<_, 4>(population.cast()?, mutator, mutation::mutate_u32()),
            _ => self.mutate_bits::<_, 8>(population.cast()?, mutator, mutation::mutate_u64()),
        }
    }

    /// Moves floats of `gene_bytes` bytes.
    fn perturb(
        &self,
        population: MatrixViewMut<u8>,
        gene_bytes: usize,
        mut mutator: Mutator,
        step: Step,
    ) -> Result<()> {
        let (rows, columns) = (population.rows(), population.columns() / gene_bytes);
        let (pitch, cells) = (population.pitch() / gene_bytes, population.into_cells());
        if self.is_cpu() {
            cpu::perturb(&mutator, &step, cells.host(), gene_bytes, pitch);
            Ok(())
        } else if gene_bytes == 4 {
            let population = MatrixViewMut::new(rows, columns, pitch, cells.cast()?)?;
            self.launch(perturb_f32(), mutator.spread(self.warps_at_once()), (mutator, step, population))
        } else {
            let population = MatrixViewMut::new(rows, columns, pitch, cells.cast()?)?;
            self.launch(perturb_f64(), mutator.spread(self.warps_at_once()), (mutator, step, population))
        }
    }

    /// Mutates genes as the unsigned integers `U` of `BYTES` bytes.
    fn mutate_bits<U: Pod, const BYTES: usize>(
        &self,
        population: MatrixViewMut<U>,
        mut mutator: Mutator,
        kernel: Kernel<(Mutator, MatrixMut<U>)>,
    ) -> Result<()> {
        if self.is_cpu() {
            let pitch = population.pitch();
            cpu::mutate::<BYTES>(&mutator, population.into_cells().cast()?.host(), pitch);
            return Ok(());
        }
        self.launch(kernel, mutator.spread(self.warps_at_once()), (mutator, population))
    }
}
