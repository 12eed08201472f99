//! Crossover and random draws inside a kernel.
//!
//! To breed a whole population, call `Device::crossover` and its neighbours from the host. The
//! parts here are for kernels that do it their own way.

pub mod crossover;
mod random;

pub(crate) use random::{Purpose, normal, scale};
pub use random::{Random, Seed, philox};

/// Where the draws `[r1, r2]` cut a pair of chromosomes of `len` genes.
///
/// If `r1 < rate` that is `min(⌊r2 · len⌋, len)`, with the product taken in `f64`. Otherwise it is
/// `len`, which makes the children copies of their parents.
///
/// ```
/// use warpline_device::genetic::cut;
///
/// assert_eq!(cut([0.1, 0.25], 0.7, 10), 2);
/// assert_eq!(cut([0.1, 1.0], 0.7, 10), 10);
/// assert_eq!(cut([0.7, 0.25], 0.7, 10), 10);
/// ```
#[inline(always)]
pub fn cut([r1, r2]: [f32; 2], rate: f32, len: usize) -> usize {
    if r1 < rate { ((f64::from(r2) * len as f64) as usize).min(len) } else { len }
}
