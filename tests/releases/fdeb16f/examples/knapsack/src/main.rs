//! Solves a knapsack with a genetic algorithm, and checks the answer by dynamic programming.
//!
//! `cargo run` takes the GPU if there is one. Every device prints the same run.

use std::error::Error;

use knapsack::{Item, keep_best, pack, rate};
use warpline::{Cuts, Device, Launch, Mutation, Parents, Seed, Tournament};
use warpline_device::genetic::Random;

const ITEMS: usize = 50;
const CAPACITY: u32 = 1000;
const POPULATION: usize = 1024;
const GENERATIONS: usize = 100;
const RUN: Seed = Seed::new(1);

fn main() -> Result<(), Box<dyn Error>> {
    let mut random = Random::new(RUN, 0);
    let items: Vec<Item> = (0..ITEMS).map(|_| [(); 2].map(|()| 10 + random.below(90) as u32)).collect();
    let optimum = optimum(&items);

    let device = Device::best()?;
    println!("{ITEMS} items, room for a weight of {CAPACITY}, {POPULATION} chromosomes on {device}");
    let genes = evolve(&device, &items, |generation, best| {
        println!("generation {generation:3}: best value {best}, {} short of the optimum", optimum - best);
    })?;

    let (chosen, packed): (Vec<_>, Vec<_>) = pack(genes.into_iter(), items.into_iter(), CAPACITY).unzip();
    let [weight, value] = [0, 1].map(|field| packed.iter().map(|item| item[field]).sum::<u32>());
    println!("items {chosen:?} weigh {weight} and are worth {value}");
    if value != optimum {
        return Err(format!("dynamic programming finds {optimum}").into());
    }
    println!("that is the optimum, by dynamic programming");
    Ok(())
}

/// Returns the best chromosome, and tells `progress` the best fitness of every tenth generation.
fn evolve(device: &Device, items: &[Item], progress: impl Fn(usize, u32)) -> warpline::Result<Vec<u8>> {
    let items = device.upload(items)?;
    let mut population = device.zero_matrix(POPULATION, ITEMS)?;
    let mut children = device.zero_matrix(POPULATION, ITEMS)?;
    let (mut fitness, mut picks) = (device.zeros(POPULATION)?, device.zeros(POPULATION)?);
    let mut best = device.zeros(1)?;
    device.mutate(&mut population, Mutation::reset(1.0, 0..=1), RUN)?;

    for generation in 1..=GENERATIONS {
        // These five steps allocate nothing and transfer nothing.
        let seed = RUN.with_generation(generation as u32);
        device.launch(rate(), POPULATION, (&population, &items, CAPACITY, &mut fitness))?;
        device.select_winners_into(&fitness, Tournament::highest_of(3), seed, &mut picks)?;
        device.crossover_into(
            Parents::picked(&population, &picks),
            Cuts::random(0.9, seed),
            &mut children,
        )?;
        device.mutate(&mut children, Mutation::flip_bits(1.0 / ITEMS as f32, 1), seed)?;
        device.launch(
            keep_best(),
            Launch::blocks(1, 256),
            (&population, &fitness, &mut children, &mut best),
        )?;
        std::mem::swap(&mut population, &mut children);

        if generation == 1 || generation % 10 == 0 {
            progress(generation, best.download()?[0]);
        }
    }
    population.view().cells().slice(..ITEMS)?.download()
}

/// The most value that fits.
fn optimum(items: &[Item]) -> u32 {
    let mut most = [0; CAPACITY as usize + 1];
    for &[weight, value] in items {
        for room in (weight as usize..most.len()).rev() {
            most[room] = most[room].max(most[room - weight as usize] + value);
        }
    }
    most[CAPACITY as usize]
}
