//! The check of the probabilities that crossover and mutation take.

use crate::error::{Result, ensure};

pub(super) fn check_rate(operation: &str, rate: f32) -> Result<()> {
    ensure!((0.0..=1.0).contains(&rate), "the {operation} rate is {rate}, but must be from 0 to 1");
    Ok(())
}
