//! Selection, crossover and mutation of a population: a matrix with a chromosome in each row.

mod checks;
mod cpu;
mod crossover;
mod cuts;
mod elitism;
mod mutation;
mod plan;
mod recombination;
mod selection;

pub use crossover::Parents;
pub use cuts::Cuts;
pub use mutation::{Gene, Mutation};
pub use recombination::Recombination;
pub use selection::{Fitness, Tournament};
pub use warpline_device::genetic::Seed;
