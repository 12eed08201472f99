//! Seeded test data.

use rayon::prelude::*;
use warpline::Pod;

/// `len` values made of random bytes.
pub fn values<T: Pod>(seed: u64, len: usize) -> Vec<T> {
    let mut values = vec![T::zeroed(); len];
    let chunks = bytemuck::cast_slice_mut::<T, u8>(&mut values).par_chunks_mut(1 << 20);
    chunks
        .enumerate()
        .for_each(|(index, chunk)| fastrand::Rng::with_seed(seed ^ (index as u64) << 32).fill(chunk));
    values
}

/// `len` numbers of both signs and many magnitudes, so that the order of additions shows.
pub fn floats(seed: u64, len: usize) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| (random.f64() - 0.5) * f64::from(1 << random.u32(..24))).collect()
}

/// Each of `edges`, and the sizes just below and above it.
pub fn around(edges: &[usize]) -> Vec<usize> {
    edges.iter().flat_map(|&edge| edge.saturating_sub(1)..=edge + 1).collect()
}
