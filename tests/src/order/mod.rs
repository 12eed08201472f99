//! Sorting, top-k and quantiles.

#[macro_use]
mod samples;

mod contracts;
mod in_kernel;
mod quantiles;
mod sort;

use crate::harness::Trial;

pub fn tests() -> Vec<Trial> {
    [contracts::tests(), in_kernel::tests(), quantiles::tests(), sort::tests()]
        .into_iter()
        .flatten()
        .collect()
}
