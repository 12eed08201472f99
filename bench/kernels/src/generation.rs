//! A whole generation of a genetic algorithm, as a graph. `peers/generation.py` has the same steps in PyTorch.

use warpline::{
    Buffer, Cuts, Device, DeviceMatrix, Mean, Mutation, Order, Parents, Result, Seed, Tournament,
};

const GENES: usize = 300;

type Buffers = (DeviceMatrix<f32>, DeviceMatrix<f32>, Buffer<f32>, Buffer<u64>);

/// Prints the microseconds of a generation as a graph and as plain calls, and the mean cost of generation `checked`.
pub fn run(rows: usize, checked: u64, repeats: usize) -> Result<()> {
    let (device, bounds) = (Device::gpu(0)?, -5.12..=5.12);
    let mut population = device.zero_matrix(rows, GENES)?;
    device.mutate(&mut population, Mutation::reset(1.0, bounds.clone()), 1)?;
    let mutation = Mutation::gaussian(1.0 / GENES as f32, 0.5, bounds);
    let mut buffers =
        (population, device.zero_matrix(rows, GENES)?, device.zeros(rows)?, device.zeros(rows)?);

    let generation = |(population, children, cost, picks): &mut Buffers, seed: Seed| {
        device.launch(kernels::rastrigin(), 32 * rows, (&*population, &mut *cost))?;
        device.select_winners_into(&*cost, Tournament::lowest_of(4), seed, &mut *picks)?;
        device.crossover_into(
            Parents::picked(&*population, &*picks),
            Cuts::random(0.8, seed),
            &mut *children,
        )?;
        device.mutate(&mut *children, mutation, seed)?;
        device.keep_fittest(&*population, &*cost, 8, Order::Ascending, &mut *children)?;
        std::mem::swap(population, children);
        Ok(())
    };
    let mut graph = device.graph(buffers, |buffers, replay| generation(buffers, replay.seed(1)));
    (0..checked).try_for_each(|_| graph.replay())?;
    let cost = device.reduce(&graph.buffers().2, Mean)?;
    let time = |step: &mut dyn FnMut() -> Result<()>| {
        let batch = || (0..repeats).try_for_each(|_| step()).and_then(|()| device.wait());
        crate::microseconds(batch).map(|total| total / repeats as f64)
    };
    let replayed = time(&mut || graph.replay())?;
    buffers = graph.into_buffers();
    let plain = time(&mut || generation(&mut buffers, 2.into()))?;
    println!("{replayed} {plain} {cost}");
    Ok(())
}
