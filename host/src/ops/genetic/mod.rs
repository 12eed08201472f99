//! Selection, crossover and mutation of a population: a matrix with a chromosome in each row.

mod crossover;
mod mutation;
mod selection;

pub(crate) use crossover::CutSource;
pub use crossover::{Cuts, Parents};
pub use mutation::{Gene, Mutation};
pub use selection::{Fitness, Tournament};
pub use warpline_device::genetic::Seed;

use crate::error::{Result, ensure};

fn check_rate(operation: &str, rate: f32) -> Result<()> {
    ensure!((0.0..=1.0).contains(&rate), "the {operation} rate is {rate}, but must be from 0 to 1");
    Ok(())
}
