//! Sorting, top-k and quantiles.

use crate::harness::Trial;

pub fn tests() -> Vec<Trial> {
    Vec::new()
}
