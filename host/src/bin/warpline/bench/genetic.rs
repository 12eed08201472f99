//! The cases of crossover, and of the other steps of a generation.

use std::ops::RangeInclusive;

use warpline::{Cuts, DeviceMatrix, Matrix, Mutation, Order, Parents, Recombination, Tournament};

use super::{Bench, Case, Timing, inputs};
use crate::failure::Result;

const PARENT_BYTES: usize = 512 << 20;
const RATE: f32 = 0.8;
const BOUNDS: RangeInclusive<f32> = -5.0..=5.0;

pub const CASES: &[Case] = &[
    ("crossover/300", |bench| side_by_side(bench, 300)),
    ("crossover/4096", |bench| side_by_side(bench, 4096)),
    ("generation/select", select),
    ("generation/picked-300", |bench| picked(bench, 300)),
    ("generation/picked-301", |bench| picked(bench, 301)),
    ("generation/picked-4096", |bench| picked(bench, 4096)),
    ("generation/mutate", mutate),
    ("generation/uniform", |bench| recombine(bench, 300, Recombination::uniform(RATE))),
    ("generation/two-point", |bench| recombine(bench, 300, Recombination::two_point(RATE))),
    ("generation/blend", |bench| recombine(bench, 300, Recombination::blend(RATE, 0.5, BOUNDS))),
    ("generation/blend-301", |bench| recombine(bench, 301, Recombination::blend(RATE, 0.5, BOUNDS))),
    ("generation/sbx", |bench| recombine(bench, 300, Recombination::simulated_binary(RATE, 15.0, BOUNDS))),
    ("generation/gaussian", |bench| perturb(bench, Mutation::gaussian(1.0 / 300.0, 0.1, BOUNDS))),
    ("generation/gaussian-tenth", |bench| perturb(bench, Mutation::gaussian(0.1, 0.1, BOUNDS))),
    ("generation/polynomial", |bench| perturb(bench, Mutation::polynomial(1.0 / 300.0, 20.0, BOUNDS))),
    ("generation/elites", elites),
];

/// Random parents, and room for their children.
fn populations(bench: &Bench, genes: usize) -> warpline::Result<[DeviceMatrix<u8>; 2]> {
    let rows = 2 * bench.size(PARENT_BYTES / genes / 2);
    let parents = Matrix::from_vec(rows, genes, inputs::values(1, rows * genes))?;
    Ok([bench.device.upload(parents)?, bench.device.zero_matrix(rows, genes)?])
}

/// Parents of `f32` genes within the bounds.
fn real_population(bench: &Bench, genes: usize) -> warpline::Result<DeviceMatrix<f32>> {
    let rows = 2 * bench.size(PARENT_BYTES / size_of::<f32>() / genes / 2);
    let mut population = bench.device.zero_matrix(rows, genes)?;
    bench.device.mutate(&mut population, Mutation::reset(1.0, BOUNDS), 1).map(|()| population)
}

fn picks(rows: usize) -> Vec<u64> {
    (0..rows).map(|child| inputs::word(3, child) % rows as u64).collect()
}

fn side_by_side(bench: &Bench, genes: usize) -> Result<Timing> {
    let (device, [parents, mut children]) = (&bench.device, populations(bench, genes)?);
    let rows = parents.rows();
    let draws = device.upload(inputs::floats(2, rows))?;
    let cuts = Cuts::from_draws(RATE, draws.view().cast()?);
    let timing = bench.time(rows * (2 * genes + size_of::<f32>()), &mut || {
        device.crossover_into(&parents, cuts, &mut children)
    })?;
    bench.save_with("source", || Ok(parents.download()?.into_values()))?;
    bench.save("draws", &draws)?;
    bench.save_with("rate", || Ok(vec![RATE]))?;
    bench.save_with("result", || Ok(children.download()?.into_values()))?;
    Ok(timing)
}

fn picked(bench: &Bench, genes: usize) -> Result<Timing> {
    let (device, [population, mut children]) = (&bench.device, populations(bench, genes)?);
    let rows = population.rows();
    let picks = device.upload(picks(rows))?;
    let (parents, cuts) = (Parents::picked(&population, &picks), Cuts::random(RATE, 1));
    Ok(bench.time(rows * (2 * genes + size_of::<u64>()), &mut || {
        device.crossover_into(parents, cuts, &mut children)
    })?)
}

fn select(bench: &Bench) -> Result<Timing> {
    let (device, rows) = (&bench.device, bench.size(PARENT_BYTES / 300));
    let (fitness, mut winners) = (device.upload(inputs::floats(4, rows))?, device.zeros(rows)?);
    let bytes = rows * (size_of::<f32>() + size_of::<u64>());
    Ok(bench.time(bytes, &mut || {
        device.select_winners_into(&fitness, Tournament::highest_of(4), 1, &mut winners)
    })?)
}

/// One mutation in a row on average. The floor is that of a pass over the population.
fn mutate(bench: &Bench) -> Result<Timing> {
    let [mut population, _] = populations(bench, 300)?;
    let (bytes, mutation) = (2 * population.rows() * 300, Mutation::flip_bits(1.0 / 300.0, 1));
    Ok(bench.time(bytes, &mut || bench.device.mutate(&mut population, mutation, 1))?)
}

fn recombine(bench: &Bench, genes: usize, recombination: Recombination<f32>) -> Result<Timing> {
    let (device, population) = (&bench.device, real_population(bench, genes)?);
    let rows = population.rows();
    let (picks, mut children) = (device.upload(picks(rows))?, device.zero_matrix(rows, genes)?);
    Ok(bench.time(rows * (2 * genes * size_of::<f32>() + size_of::<u64>()), &mut || {
        device.recombine_into(Parents::picked(&population, &picks), recombination, 1, &mut children)
    })?)
}

/// The floor is that of a pass over the population.
fn perturb(bench: &Bench, mutation: Mutation<f32>) -> Result<Timing> {
    let mut population = real_population(bench, 300)?;
    let bytes = 2 * population.rows() * 300 * size_of::<f32>();
    Ok(bench.time(bytes, &mut || bench.device.mutate(&mut population, mutation, 1))?)
}

/// The eight fittest. The floor is that of reading the fitness.
fn elites(bench: &Bench) -> Result<Timing> {
    let (device, population) = (&bench.device, real_population(bench, 300)?);
    let (rows, k) = (population.rows(), population.rows().min(8));
    let (fitness, mut next) = (device.upload(inputs::floats(4, rows))?, device.zero_matrix(k, 300)?);
    Ok(bench.time(rows * size_of::<f32>(), &mut || {
        device.keep_fittest(&population, &fitness, k, Order::Descending, &mut next)
    })?)
}
