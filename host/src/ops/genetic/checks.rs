//! The checks of the numbers that crossover and mutation take.

use std::fmt::Debug;

use crate::error::{Result, ensure};

pub(super) fn check_rate(operation: &str, rate: f32) -> Result<()> {
    ensure!((0.0..=1.0).contains(&rate), "the {operation} rate is {rate}, but must be from 0 to 1");
    Ok(())
}

/// Checks a number that shapes a distribution.
pub(super) fn check_parameter<T: Copy + Debug + Into<f64>>(name: &str, value: T) -> Result<()> {
    ensure!(
        (0.0..=f64::MAX).contains(&value.into()),
        "{name} is {value:?}, but must be finite and at least 0"
    );
    Ok(())
}

pub(super) fn check_bounds(operation: &str, [low, high]: [f64; 2]) -> Result<()> {
    ensure!(
        low <= high && low.is_finite() && high.is_finite(),
        "the {operation} bounds {low:?}..={high:?} are empty or not finite"
    );
    Ok(())
}
