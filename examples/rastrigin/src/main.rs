//! Minimises the Rastrigin function with a genetic algorithm, and checks that it finds the origin.
//!
//! `cargo run` takes the GPU if there is one. Every device prints the same run.

use std::error::Error;
use std::ops::RangeInclusive;

use rastrigin::rastrigin;
use warpline::{Device, Mutation, Order, Parents, Recombination, Tournament};

const DIMENSIONS: usize = 30;
const BOUNDS: RangeInclusive<f32> = -5.12..=5.12;
const POPULATION: usize = 1024;
const ELITES: usize = 8;
const GENERATIONS: u64 = 500;
const RUN: u64 = 1;
/// The nearest local minima are about 1 from the origin.
const TOLERANCE: f32 = 1e-4;

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::best()?;
    println!("{DIMENSIONS} dimensions, {POPULATION} chromosomes on {device}");
    let best =
        evolve(&device, |generation, cost| println!("generation {generation:3}: least value {cost:.3e}"))?;

    let distance = best.iter().map(|x| x * x).sum::<f32>().sqrt();
    if distance > TOLERANCE {
        return Err(format!("the best point is still {distance} from the origin").into());
    }
    println!("the best point is {distance:.1e} from the origin, which is the optimum");
    Ok(())
}

/// Returns the best chromosome, and tells `progress` the least cost of every twenty-fifth generation.
fn evolve(device: &Device, progress: impl Fn(u64, f32)) -> warpline::Result<Vec<f32>> {
    let mut population = device.zero_matrix(POPULATION, DIMENSIONS)?;
    let children = device.zero_matrix(POPULATION, DIMENSIONS)?;
    let (cost, picks) = (device.zeros(POPULATION)?, device.zeros(POPULATION)?);
    let recombination = Recombination::blend(0.9, 0.5, BOUNDS);
    // A step of about 1 can reach the next valley.
    let mutation = Mutation::gaussian(0.5 / DIMENSIONS as f32, 1.0, BOUNDS);
    device.mutate(&mut population, Mutation::reset(1.0, BOUNDS), RUN)?;

    // A GPU runs these five steps with one launch. After the first time they allocate and transfer nothing.
    let mut generation = device.graph((population, children, cost, picks), |buffers, replay| {
        let ((population, children, cost, picks), seed) = (buffers, replay.seed(RUN));
        device.launch(rastrigin(), POPULATION, (&*population, &mut *cost))?;
        device.select_winners_into(&*cost, Tournament::lowest_of(8), seed, &mut *picks)?;
        device.recombine_into(Parents::picked(&*population, &*picks), recombination, seed, &mut *children)?;
        device.mutate(&mut *children, mutation, seed)?;
        device.keep_fittest(&*population, &*cost, ELITES, Order::Ascending, &mut *children)?;
        std::mem::swap(population, children);
        Ok(())
    });
    for number in 1..=GENERATIONS {
        generation.replay()?;
        if number == 1 || number % 25 == 0 {
            let (_, _, cost, _) = generation.buffers();
            progress(number, cost.download()?.into_iter().fold(f32::INFINITY, f32::min));
        }
    }
    let (population, ..) = generation.into_buffers();
    population.view().cells().slice(..DIMENSIONS)?.download()
}
