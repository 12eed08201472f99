//! Copies on all cores.

use rayon::prelude::*;

use super::parallel::GRAIN;

/// Copies `source` to a `destination` of the same length.
pub fn bytes(source: &[u8], destination: &mut [u8]) {
    if source.len() <= 4 * GRAIN {
        return destination.copy_from_slice(source);
    }
    let pieces = destination.par_chunks_mut(4 * GRAIN).zip(source.par_chunks(4 * GRAIN));
    pieces.for_each(|(to, from)| to.copy_from_slice(from));
}

/// Copies rows of `width` bytes. Each slice runs from its first row's start to its last row's end.
pub fn rows(
    source: &[u8],
    source_pitch: usize,
    destination: &mut [u8],
    destination_pitch: usize,
    width: usize,
) {
    if source.is_empty() {
        return;
    }
    let rows = destination.par_chunks_mut(destination_pitch).zip(source.par_chunks(source_pitch));
    rows.with_min_len(GRAIN.div_ceil(width)).for_each(|(to, from)| bytes(&from[..width], &mut to[..width]));
}
