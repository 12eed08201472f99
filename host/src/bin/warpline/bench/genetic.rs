//! The cases of crossover, and of the other steps of a generation.

use warpline::{Cuts, DeviceMatrix, Matrix, Mutation, Parents, Tournament};

use super::{Bench, Case, Timing, inputs};
use crate::failure::Result;

const PARENT_BYTES: usize = 512 << 20;
const RATE: f32 = 0.8;

pub const CASES: &[Case] = &[
    ("crossover/300", |bench| side_by_side(bench, 300)),
    ("crossover/4096", |bench| side_by_side(bench, 4096)),
    ("generation/select", select),
    ("generation/picked-300", |bench| picked(bench, 300)),
    ("generation/picked-301", |bench| picked(bench, 301)),
    ("generation/picked-4096", |bench| picked(bench, 4096)),
    ("generation/mutate", mutate),
];

/// Random parents, and room for their children.
fn populations(bench: &Bench, genes: usize) -> warpline::Result<[DeviceMatrix<u8>; 2]> {
    let rows = 2 * bench.size(PARENT_BYTES / genes / 2);
    let parents = Matrix::from_vec(rows, genes, inputs::values(1, rows * genes))?;
    Ok([bench.device.upload(parents)?, bench.device.zero_matrix(rows, genes)?])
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
    let picks =
        device.upload((0..rows).map(|child| inputs::word(3, child) % rows as u64).collect::<Vec<_>>())?;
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
