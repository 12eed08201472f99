//! Crossover of short rows at any address, into children without gaps between their rows.
//!
//! A block copies the aligned vectors that hold its parents into shared memory, as they are. Its children are one run
//! of bytes, which it then writes in aligned vectors that ignore the ends of rows. The run is made of pieces, a head
//! and a tail for each child. A thread joins its vector from the pieces that it spans, which are seldom more than two.

use super::PTX;
use super::pairing::Pairing;
use super::part::{Part, Tiling, Word};
use super::tuning::{GATHERED_BLOCKS, GATHERED_VECTORS, LINE, THREADS};
use super::unaligned::write_prefix;
use crate::bytes::{VECTOR, Vector};
use crate::{MatrixMut, MatrixRef, Shared, arch, shared_array, thread};

const SIZE: u32 = VECTOR as u32;
/// The parents' vectors, and one more at either end for the bytes that are read beside a piece.
const TILE: usize = (2 * GATHERED_VECTORS * THREADS as usize + 2) * VECTOR;

/// The tilings of a row's vectors and of its bytes, and the number of blocks, for rows of which a block holds a pair.
#[inline]
pub fn tilings(pairs: usize, width: usize) -> ([Tiling; 2], usize) {
    let (vectors, blocks) = Tiling::new(pairs, (width + VECTOR - 1).div_ceil(VECTOR), GATHERED_VECTORS);
    ([vectors, Tiling::new(pairs, width, GATHERED_VECTORS * VECTOR).0], blocks)
}

/// The 16 bytes from any `place` on.
///
/// # Safety
/// The five aligned words that hold them lie in the tile.
#[inline(always)]
unsafe fn read_vector(tile: Shared<u8>, place: u32) -> Vector {
    // SAFETY: passed on to the caller.
    let word = |index: usize| unsafe { tile.read_packed::<u32>((place & !3) as usize + 4 * index) };
    let (a, b, c, d, e) = (word(0), word(1), word(2), word(3), word(4));
    let join = |low, high| arch::funnel_shift_right(low, high, 8 * place);
    [join(a, b), join(b, c), join(c, d), join(d, e)]
}

family_kernel! {
    /// Crosses pairs of any alignment into children without gaps.
    ///
    /// # Safety
    /// The matrices are equally wide, and there is a parent. The tilings and the grid are those of [`tilings`], with
    /// blocks of `THREADS`.
    pub unsafe fn cross_gathered(
        parents: MatrixRef<u8>,
        pairing: Pairing,
        tilings: [Tiling; 2],
        children: MatrixMut<u8>,
    ) {
        thread::launch_bounds::<THREADS, GATHERED_BLOCKS>();
        let ([vectors, bytes], rank) = (tilings, thread::thread_idx_x());
        let part = Part::find(parents, pairing, vectors, SIZE, children);
        let (from, tile) = (parents.cells(), shared_array![u8; TILE]);
        // SAFETY: the code below passes only the part's rows, and it has an entry for each pair of them. An entry is
        // two aligned words.
        let origin = |row: u32| unsafe { part.origins.as_bytes().read_packed::<usize>(8 * row as usize) };
        let shift = |row: u32| (from.address() + origin(row)) as u32 % SIZE;
        let item = |step: usize| rank + step as u32 * THREADS;
        let slot = |step: usize| (item(step) + 1) as usize * VECTOR;

        let mut loaded = [(false, [0; 4]); 2 * GATHERED_VECTORS];
        for (step, loaded) in loaded.iter_mut().enumerate() {
            let (row, vector) = vectors.locate(item(step));
            if row < part.rows && vector * SIZE < shift(row) + part.width {
                let offset = (origin(row) + (vector * SIZE) as usize).wrapping_sub(shift(row) as usize);
                if offset < from.len().saturating_sub(VECTOR - 1) {
                    // SAFETY: the vector is aligned, and that is the condition for its bounds.
                    *loaded = (true, unsafe { from.read_packed::<Vector>(offset) });
                } else {
                    // The vector reaches beyond an end of the population.
                    core::hint::cold_path();
                    let mut byte = arch::opaque(0);
                    while byte < VECTOR {
                        tile.write(slot(step) + byte, from.get(offset.wrapping_add(byte)).unwrap_or(0));
                        byte += 1;
                    }
                }
            }
        }
        for (step, &(is_loaded, vector)) in loaded.iter().enumerate() {
            if is_loaded {
                // SAFETY: the tile has an aligned slot for each item.
                unsafe { tile.write_packed(slot(step), vector) };
            }
        }
        thread::sync_threads();

        // The vector of the run from `first` on, in which only the piece that has the byte `at` is right, and that
        // piece's end.
        let piece = |first: u32, at: u32| {
            let (row, column) = bytes.locate(at);
            // SAFETY: the byte lies in one of the part's rows. Its parent's copy lies in the tile, at least a vector
            // from either end.
            unsafe {
                let cut = part.cuts.read_unchecked(row as usize / 2);
                let (parent, end) = if column < cut { (row, cut) } else { (row ^ 1, part.width) };
                let source = (parent * vectors.words + 1) * SIZE + shift(parent) + column;
                (read_vector(tile, source - (at - first)), at + end - column)
            }
        };
        let total = part.rows * part.width;
        let run = children.cells().part(part.target(0, 0), total as usize);
        // Places count from the cache line in which the run starts, so that warps write whole lines.
        let skew = (run.address() % LINE) as u32;
        let mut place = rank * SIZE;
        while place < skew + total {
            let (first, end) = (place.saturating_sub(skew), (place + SIZE).saturating_sub(skew).min(total));
            let (mut vector, mut at) = piece(first, first);
            while at < end {
                let (next, next_end) = piece(first, at);
                ([vector, _], at) = (Vector::cross([vector, next], (at - first) as i32), next_end);
            }
            if end - first == SIZE {
                // SAFETY: a whole vector lies in the run, at a multiple of 16 bytes from the start of a line.
                unsafe { run.write_packed(first as usize, vector) };
            } else {
                write_prefix(run.part(first as usize, (end - first) as usize), vector);
            }
            place += THREADS * SIZE;
        }
    }
}
