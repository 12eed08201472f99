//! Random inputs that any program can make again: each value is a hash of a seed and its index.

use rayon::prelude::*;
use warpline::Pod;

/// Word `index` of the stream `seed`: SplitMix64's output for the counter `seed << 40 | index`.
pub fn word(seed: u64, index: usize) -> u64 {
    let z = (seed << 40 | index as u64).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let z = (z ^ z >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ z >> 31
}

/// `len` values whose bytes are the stream's words.
pub fn values<T: Pod>(seed: u64, len: usize) -> Vec<T> {
    const WORDS: usize = 1 << 18;
    let mut values = vec![T::zeroed(); len];
    bytemuck::cast_slice_mut(&mut values).par_chunks_mut(8 * WORDS).enumerate().for_each(|(chunk, bytes)| {
        let (words, rest) = bytes.as_chunks_mut::<8>();
        for (index, bytes) in words.iter_mut().enumerate() {
            *bytes = word(seed, chunk * WORDS + index).to_le_bytes();
        }
        rest.copy_from_slice(&word(seed, chunk * WORDS + words.len()).to_le_bytes()[..rest.len()]);
    });
    values
}

/// A number from 0 up to 1: the top 24 bits of a word.
pub fn float(seed: u64, index: usize) -> f32 {
    (word(seed, index) >> 40) as f32 / (1 << 24) as f32
}

/// A number from 0 up to 1: the top 53 bits of a word.
pub fn double(seed: u64, index: usize) -> f64 {
    (word(seed, index) >> 11) as f64 / (1u64 << 53) as f64
}

/// The first `len` of [`float`].
pub fn floats(seed: u64, len: usize) -> Vec<f32> {
    (0..len).into_par_iter().map(|index| float(seed, index)).collect()
}

/// The first `len` of [`double`].
pub fn doubles(seed: u64, len: usize) -> Vec<f64> {
    (0..len).into_par_iter().map(|index| double(seed, index)).collect()
}
