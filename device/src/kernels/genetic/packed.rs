//! Crossover of neighbours in a matrix without gaps, whatever the alignment of its rows.
//!
//! A block copies a run of whole pairs into shared memory, swaps their tails there, and copies the
//! run out. Global memory sees the accesses of a plain copy, and no load waits for a cut.

use bytemuck::{Pod, Zeroable};

use super::PTX;
use super::pairing::Pairing;
use super::tuning::{LINE, PACKED_BLOCKS, PACKED_PAIRS, PACKED_TILE, PACKED_VECTORS, THREADS};
use crate::bytes::{VECTOR, Vector};
use crate::{Slice, SliceMut, shared_array, thread};

/// How the work is split.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Tiling {
    /// The bytes in a row.
    width: u32,
    /// The pairs in a block.
    pairs: u32,
    /// The logarithm of the number of threads that swap one pair's tails.
    team_bits: u32,
}

impl Tiling {
    /// The tiling and the number of blocks for `pairs` pairs of rows of `width` bytes, if a tile holds one.
    #[inline]
    pub fn new(pairs: usize, width: usize) -> Option<(Self, usize)> {
        const SECTOR: usize = 32;
        let fit = (PACKED_TILE - LINE).checked_div(2 * width).filter(|&fit| fit > 0)?.min(PACKED_PAIRS);
        // Where it costs little, no two blocks write to the same sector.
        let unit = SECTOR >> ((2 * width) | SECTOR).trailing_zeros();
        let in_block = if fit >= 4 * unit { fit / unit * unit } else { fit };
        let team_bits = (width / 8).clamp(1, 32).ilog2();
        Some((Self { width: width as u32, pairs: in_block as u32, team_bits }, pairs.div_ceil(in_block)))
    }
}

family_kernel! {
    /// Crosses rows 0 and 1, 2 and 3 and so on.
    ///
    /// # Safety
    /// Both sides hold `pairing.children` rows, at addresses that are equal modulo 16. The tiling
    /// and the grid are those of these rows, with blocks of `THREADS`.
    pub unsafe fn cross_packed(parents: Slice<u8>, pairing: Pairing, tiling: Tiling, children: SliceMut<u8>) {
        thread::launch_bounds::<THREADS, PACKED_BLOCKS>();
        let (tile, cuts) = (shared_array![u8; PACKED_TILE], shared_array![u16; PACKED_PAIRS]);
        let (rank, width) = (thread::thread_idx_x(), tiling.width);
        let first_pair = thread::block_idx_x() as usize * tiling.pairs as usize;
        let rows = (pairing.children - 2 * first_pair).min(2 * tiling.pairs as usize) as u32;

        // The tile starts at a cache line of the children, and the block's rows at `start` in it.
        let offset = 2 * first_pair * width as usize;
        let start = ((children.address() + offset) % LINE) as u32;
        let end = start + rows * width;
        let global = |place: u32| offset + (place - start) as usize;
        let vector = |step: usize| {
            let place = (rank + step as u32 * THREADS) * VECTOR as u32;
            (start <= place && place + VECTOR as u32 <= end).then_some(place)
        };
        // The first 32 threads take the bytes before the first whole vector and after the last.
        let body_start = start.next_multiple_of(16).min(end);
        let edge = match rank {
            0..16 => Some(start + rank).filter(|&place| place < body_start),
            16..32 => Some((end / 16 * 16).max(body_start) + rank - 16).filter(|&place| place < end),
            _ => None,
        };

        let mut vectors: [Vector; PACKED_VECTORS] = [[0; 4]; PACKED_VECTORS];
        for (step, value) in vectors.iter_mut().enumerate() {
            if let Some(place) = vector(step) {
                // SAFETY: the vector lies in the block's rows, and is aligned as the children's is.
                *value = unsafe { parents.read_packed(global(place)) };
            }
        }
        let byte = edge.map_or(0, |place| parents.read(global(place)));
        let entry = |pair: u32| {
            if pair < rows / 2 { pairing.entry(first_pair + pair as usize) } else { [0; 2] }
        };
        let (mut pair, mut next) = (rank, entry(rank));
        for (step, &value) in vectors.iter().enumerate() {
            if let Some(place) = vector(step) {
                // SAFETY: the threads' vectors make up the tile, which is aligned for them.
                unsafe { tile.write_packed(place as usize, value) };
            }
        }
        if let Some(place) = edge {
            tile.write(place as usize, byte);
        }
        while pair < rows / 2 {
            cuts.write(pair as usize, pairing.cut(first_pair + pair as usize, next) as u16);
            pair += THREADS;
            next = entry(pair);
        }
        thread::sync_threads();

        let team = 1 << tiling.team_bits;
        let mut pair = rank >> tiling.team_bits;
        while pair < rows / 2 {
            let row = start + 2 * pair * width;
            let mut place = row + u32::from(cuts.read(pair as usize)) + (rank & (team - 1));
            while place < row + width {
                let (first, second) = (place as usize, (place + width) as usize);
                // SAFETY: both bytes lie in the pair's rows, and the tiling fits those in the tile.
                unsafe {
                    let (a, b) = (tile.read_unchecked(first), tile.read_unchecked(second));
                    tile.write_unchecked(first, b);
                    tile.write_unchecked(second, a);
                }
                place += team;
            }
            pair += THREADS >> tiling.team_bits;
        }
        thread::sync_threads();

        for step in 0..PACKED_VECTORS {
            if let Some(place) = vector(step) {
                // SAFETY: the vector lies in the block's rows, and is aligned because the tile is.
                unsafe { children.write_packed(global(place), tile.read_packed::<Vector>(place as usize)) };
            }
        }
        if let Some(place) = edge {
            children.write(global(place), tile.read(place as usize));
        }
    }
}
