//! Crossover of rows that start at multiples of 4 or 16 bytes.
//!
//! A thread loads the same word of both parents and writes that word of both children.

use super::PTX;
use super::pairing::Pairing;
use super::part::{Part, Tiling, Word};
use super::tuning::{THREADS, WORDS_OF_4, WORDS_OF_16};
use crate::bytes::Vector;
use crate::{MatrixMut, MatrixRef, thread};

/// # Safety
/// As for the kernels below, with `N` words of the type `W` for each thread.
#[inline(always)]
unsafe fn cross_rows<W: Word, const N: usize>(
    parents: MatrixRef<u8>,
    pairing: Pairing,
    tiling: Tiling,
    children: MatrixMut<u8>,
) {
    let (rank, size) = (thread::thread_idx_x(), size_of::<W>() as u32);
    let part = Part::find(parents, pairing, tiling, size, children);
    let Part { rows, width, origins, cuts, .. } = part;
    let (from, to) = (parents.cells(), children.cells());
    let item = |step: usize| {
        let (pair, word) = tiling.locate(rank + step as u32 * THREADS);
        (2 * pair < rows && (word + 1) * size <= width).then_some((pair, word * size))
    };
    let mut words = [[W::zeroed(); 2]; N];
    for (step, words) in words.iter_mut().enumerate() {
        if let Some((pair, column)) = item(step) {
            // SAFETY: the pair is one of the block's, whose parents were checked. The word lies in
            // their rows, which are aligned for it.
            unsafe {
                let [a, b]: [usize; 2] = origins.read_packed(pair as usize);
                *words = [from.read_packed(a + column as usize), from.read_packed(b + column as usize)];
            }
        }
    }
    for (step, &words) in words.iter().enumerate() {
        if let Some((pair, column)) = item(step) {
            // SAFETY: the word lies in the children's rows, which exist and are aligned for it.
            unsafe {
                let [a, b] = W::cross(words, cuts.read_unchecked(pair as usize) as i32 - column as i32);
                to.write_packed(part.target(2 * pair, column), a);
                if 2 * pair + 1 < rows {
                    to.write_packed(part.target(2 * pair + 1, column), b);
                }
            }
        }
    }

    // The bytes after a row's last whole word, if they follow this section.
    if width % size != 0 {
        let mut item = rank;
        while 2 * (item / size) < rows {
            let (pair, column) = (item / size, width / size * size + item % size);
            if column < width {
                let [a, b] = origins.read(pair as usize);
                let bytes = [from.read(a + column as usize), from.read(b + column as usize)];
                let [a, b] = u8::cross(bytes, cuts.read(pair as usize) as i32 - column as i32);
                to.write(part.target(2 * pair, column), a);
                if 2 * pair + 1 < rows {
                    to.write(part.target(2 * pair + 1, column), b);
                }
            }
            item += THREADS;
        }
    }
}

macro_rules! kernels {
    ($($name:ident: $word:ty, $count:expr;)*) => {$(
        family_kernel! {
            /// Crosses pairs in words of the size in its name.
            ///
            /// # Safety
            /// The matrices are equally wide, there is a parent, and all rows are aligned for the
            /// word. The tiling and the grid are those of their whole words, with blocks of `THREADS`.
            pub unsafe fn $name(
                parents: MatrixRef<u8>,
                pairing: Pairing,
                tiling: Tiling,
                children: MatrixMut<u8>,
            ) {
                thread::launch_bounds::<THREADS, { 1024 / THREADS }>();
                // SAFETY: passed on to the caller.
                unsafe { cross_rows::<$word, { $count }>(parents, pairing, tiling, children) }
            }
        }
    )*};
}

kernels! {
    cross_by_16: Vector, WORDS_OF_16;
    cross_by_4: u32, WORDS_OF_4;
}
