//! Selection, crossover, mutation and elitism.

use pyo3::prelude::*;
use warpline::{Cuts, Device, Gene, Mutation, Parents, Pod, Recombination, Seed, Tournament};

use crate::error::Result;
use crate::names::order;
use crate::stream::Stream;
use crate::tensor::Tensor;

fn seed((run, generation): (u64, u32)) -> Seed {
    Seed::new(run).with_generation(generation)
}

fn parents<'a, T: Pod>(
    device: &'a Device,
    population: &'a Tensor,
    picks: &'a Option<Tensor>,
) -> Result<Parents<'a, T>> {
    let population = population.matrix(device)?;
    Ok(match picks {
        Some(picks) => Parents::picked(population, picks.view(device)?),
        None => population.into(),
    })
}

/// Two values of the genes' type.
fn range<T: Pod>(bytes: &[u8]) -> std::ops::RangeInclusive<T> {
    let [low, high] = bytemuck::pod_read_unaligned(bytes);
    low..=high
}

#[pyfunction]
pub fn select_winners(
    py: Python,
    stream: &Stream,
    fitness: Tensor,
    mut winners: Tensor,
    size: u32,
    lowest: bool,
    draws: (u64, u32),
) -> Result<()> {
    let tournament = if lowest { Tournament::lowest_of(size) } else { Tournament::highest_of(size) };
    stream.run(py, |device| {
        with_type!(wide, fitness.dtype, T => {
            Ok(device.select_winners_into(fitness.view::<T>(device)?, tournament, seed(draws), winners.view_mut(device)?)?)
        })
    })
}

#[pyfunction]
pub fn crossover(
    py: Python,
    stream: &Stream,
    population: Tensor,
    picks: Option<Tensor>,
    cuts: Option<Tensor>,
    mut children: Tensor,
    rate: f32,
    draws: (u64, u32),
) -> Result<()> {
    stream.run_checked_if(picks.is_some() || cuts.is_some(), py, |device| {
        let cuts = match &cuts {
            Some(cuts) => Cuts::at(cuts.view(device)?),
            None => Cuts::random(rate, seed(draws)),
        };
        with_type!(bits, population.dtype, T => {
            Ok(device.crossover_into(parents::<T>(device, &population, &picks)?, cuts, children.matrix_mut(device)?)?)
        })
    })
}

#[pyfunction]
pub fn recombine(
    py: Python,
    stream: &Stream,
    population: Tensor,
    picks: Option<Tensor>,
    mut children: Tensor,
    kind: &str,
    rate: f32,
    spread: f32,
    bounds: &[u8],
    draws: (u64, u32),
) -> Result<()> {
    stream.run_checked_if(picks.is_some(), py, |device| {
        macro_rules! with {
            ($set:ident, $T:ident => $how:expr) => {
                with_type!($set, population.dtype, $T => {
                    let parents = parents::<$T>(device, &population, &picks)?;
                    Ok(device.recombine_into(parents, $how, seed(draws), children.matrix_mut(device)?)?)
                })
            };
        }
        match kind {
            "uniform" => with!(bits, T => Recombination::uniform(rate)),
            "two-point" => with!(bits, T => Recombination::two_point(rate)),
            "blend" => with!(floats, T => Recombination::blend(rate, spread, range(bounds))),
            _ => with!(floats, T => Recombination::simulated_binary(rate, spread, range(bounds))),
        }
    })
}

#[pyfunction]
pub fn mutate(
    py: Python,
    stream: &Stream,
    mut population: Tensor,
    kind: &str,
    rate: f32,
    amount: f64,
    bounds: &[u8],
    draws: (u64, u32),
) -> Result<()> {
    fn apply<T: Gene>(device: &Device, population: &mut Tensor, how: Mutation<T>, seed: Seed) -> Result<()> {
        Ok(device.mutate(population.matrix_mut(device)?, how, seed)?)
    }
    stream.run(py, |device| {
        macro_rules! with {
            ($set:ident, $T:ident => $how:expr) => {
                with_type!($set, population.dtype, $T => apply::<$T>(device, &mut population, $how, seed(draws)))
            };
        }
        match kind {
            "flip" => with!(genes, T => Mutation::flip_bits(rate, amount as u32)),
            "reset" => with!(genes, T => Mutation::reset(rate, range(bounds))),
            "gaussian" => with!(floats, T => Mutation::gaussian(rate, amount as T, range(bounds))),
            _ => with!(floats, T => Mutation::polynomial(rate, amount as f32, range(bounds))),
        }
    })
}

#[pyfunction]
pub fn keep_fittest(
    py: Python,
    stream: &Stream,
    population: Tensor,
    fitness: Tensor,
    mut next: Tensor,
    k: usize,
    lowest: bool,
) -> Result<()> {
    next.check_apart(&[&population, &fitness])?;
    stream.run(py, |device| {
        with_type!(bits, population.dtype, T => with_type!(wide, fitness.dtype, F => {
            let (population, fitness) = (population.matrix::<T>(device)?, fitness.view::<F>(device)?);
            Ok(device.keep_fittest(population, fitness, k, order(!lowest), next.matrix_mut(device)?)?)
        }))
    })
}
