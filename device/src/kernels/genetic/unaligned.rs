//! Crossover of rows that start at any address.
//!
//! A child is written in aligned vectors. Most come from one parent, and are realigned on the way.
//! That leaves three places in a row: its head, the vector with the cut, and its tail.

use super::PTX;
use super::pairing::Pairing;
use super::part::{Part, Tiling, Word};
use super::tuning::THREADS;
use crate::bytes::{VECTOR, Vector, read_padded};
use crate::{MatrixMut, MatrixRef, SliceMut, thread};

const SIZE: u32 = VECTOR as u32;

family_kernel! {
    /// Crosses pairs of any alignment.
    ///
    /// # Safety
    /// The matrices are equally wide, and there is a parent. The tiling and the grid are those of
    /// the vectors that would hold a row, with blocks of `THREADS`.
    pub unsafe fn cross_unaligned(
        parents: MatrixRef<u8>,
        pairing: Pairing,
        tiling: Tiling,
        children: MatrixMut<u8>,
    ) {
        thread::launch_bounds::<THREADS, { 2048 / THREADS }>();
        let part = Part::find(parents, pairing, tiling, SIZE, children);
        let (from, to, width) = (parents.cells(), children.cells(), part.width.min(tiling.words * SIZE));
        let head = |row| ((to.address() + part.target(row, 0)) as u32).wrapping_neg() % SIZE;
        // SAFETY: the loops below pass only the part's rows, and it has an entry for each pair of them.
        let cut = |row: u32| unsafe { part.cuts.read_unchecked(row as usize / 2) };
        let read = |row: u32, column: u32| {
            // SAFETY: as above, also for the other row of a pair. An entry is two aligned words.
            let origin: usize = unsafe { part.origins.as_bytes().read_packed(8 * row as usize) };
            read_padded(from, origin + column as usize)
        };

        let mut item = thread::thread_idx_x();
        while item < part.rows * tiling.words {
            let (row, word) = tiling.locate(item);
            let (column, cut) = (head(row) + word * SIZE, cut(row));
            if column + SIZE <= width && (cut <= column || column + SIZE <= cut) {
                let vector = read(row ^ u32::from(cut <= column), column);
                // SAFETY: the vector lies in the child's row, a whole number of vectors after its head.
                unsafe { to.write_packed(part.target(row, column), vector) };
            }
            item += THREADS;
        }

        let mut item = thread::thread_idx_x();
        while item < 3 * part.rows {
            let row = item / 3;
            let (head, cut) = (head(row).min(width), cut(row));
            let vector_of = |column: u32| head + (column - head) / SIZE * SIZE;
            let tail = vector_of(width);
            let (column, len) = match item % 3 {
                0 => (0, head),
                1 => (tail, width - tail),
                _ if head < cut && cut < tail && vector_of(cut) < cut => (vector_of(cut), SIZE),
                _ => (0, 0),
            };
            if len > 0 {
                let own = if column < cut { read(row, column) } else { [0; 4] };
                let other = if cut < column + len { read(row ^ 1, column) } else { [0; 4] };
                let [vector, _] = Vector::cross([own, other], cut as i32 - column as i32);
                write_prefix(to.part(part.target(row, column), len as usize), vector);
            }
            item += THREADS;
        }
    }
}

/// Fills `bytes`, of which there are at most 16, from the start of `vector`.
#[inline(always)]
pub(super) fn write_prefix(bytes: SliceMut<u8>, vector: Vector) {
    let (address, len) = (bytes.address() as u32, bytes.len() as u32);
    if len == SIZE && address.is_multiple_of(SIZE) {
        // SAFETY: that is the condition.
        return unsafe { bytes.write_packed(0, vector) };
    }
    let ([mut a, mut b, mut c, mut d], mut done) = (vector, 0);
    while done < len {
        if address.wrapping_add(done).is_multiple_of(4) && done + 4 <= len {
            // SAFETY: that is the condition.
            unsafe { bytes.write_packed(done as usize, a) };
            (a, b, c, done) = (b, c, d, done + 4);
        } else {
            bytes.write(done as usize, a as u8);
            (a, b, c, d, done) = (a >> 8 | b << 24, b >> 8 | c << 24, c >> 8 | d << 24, d >> 8, done + 1);
        }
    }
}
