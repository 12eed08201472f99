//! Mutation of a population.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use bytemuck::Pod;
use warpline_device::kernels::genetic::mutation::{self, Change, Mutator};
use warpline_device::{Kernel, MatrixMut};

use super::Seed;
use super::cpu;
use super::rate::check_rate;
use crate::error::{Error, Result, ensure};
use crate::resident::MatrixViewMut;
use crate::runtime::Device;

/// A type of gene that [`Device::mutate`] can change: an integer of 1, 2, 4 or 8 bytes, `f32` or `f64`.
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

    fn change(self) -> Result<Change> {
        check_rate("mutation", self.rate)?;
        match self.effect {
            Effect::Flip(bits) => {
                let most = 8 * size_of::<T>() as u32;
                ensure!((1..=most).contains(&bits), "cannot flip {bits} bits of a gene, only 1 to {most}");
                Ok(Change::Flip(bits))
            }
            Effect::Reset(low, high) => T::reset(low, high).filter(|_| low <= high).ok_or_else(|| {
                Error::invalid(format_args!(
                    "cannot draw genes from {low:?}..={high:?}, which is empty or not finite"
                ))
            }),
        }
    }
}

impl Device {
    /// Mutates a population in place, allocating nothing. The time follows the number of mutations.
    ///
    /// One seed gives the same result on every device, whatever the matrix's pitch.
    ///
    /// Fails if the rate is not from 0 to 1, if the bits to flip are none or more than a gene has, or if the
    /// range is empty or not finite.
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
        let Some(mutator) = Mutator::new(mutation.change()?, mutation.rate, seed.into(), rows, columns)
        else {
            return Ok(());
        };
        match size_of::<T>() {
            1 => self.mutate_bits::<_, 1>(population.cast()?, mutator, mutation::mutate_u8()),
            2 => self.mutate_bits::<_, 2>(population.cast()?, mutator, mutation::mutate_u16()),
            4 => self.mutate_bits::<_, 4>(population.cast()?, mutator, mutation::mutate_u32()),
            _ => self.mutate_bits::<_, 8>(population.cast()?, mutator, mutation::mutate_u64()),
        }
    }

    /// Mutates genes as the unsigned integers `U` of `BYTES` bytes.
    fn mutate_bits<U: Pod, const BYTES: usize>(
        &self,
        population: MatrixViewMut<U>,
        mutator: Mutator,
        kernel: Kernel<(Mutator, MatrixMut<U>)>,
    ) -> Result<()> {
        if self.is_cpu() {
            let pitch = population.pitch();
            cpu::mutate::<BYTES>(&mutator, population.into_cells().cast()?.host(), pitch);
            return Ok(());
        }
        self.launch(kernel, mutator.segments(), (mutator, population))
    }
}
