//! Selection, crossover and mutation of a population: a matrix with a chromosome in each row.

mod cpu;
mod crossover;
mod cuts;
mod mutation;
mod plan;
mod rate;
mod selection;

pub use crossover::Parents;
pub use cuts::Cuts;
pub use mutation::{Gene, Mutation};
pub use selection::{Fitness, Tournament};
pub use warpline_device::genetic::Seed;
