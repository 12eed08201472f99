//! Crossover of rows that may lie anywhere.
//!
//! A thread loads the same word of both parents and writes that word of both children. Words are as
//! wide as the alignment of all rows allows.

use bytemuck::{Pod, Zeroable};

use super::Divisor;
use super::pairing::Pairing;
use crate::bytes::Vector;
use crate::tuning::genetic::{THREADS, WORDS_OF_1, WORDS_OF_4, WORDS_OF_16};
use crate::{Matrix, MatrixMut, kernel, shared_array, thread};

/// How the work is split: a block takes several short pairs, or one piece of a long pair.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Tiling {
    /// The pieces in a row.
    pieces: Divisor,
    /// The pairs in a block.
    pairs: usize,
    /// The words in a piece.
    words: u32,
    /// 2³¹ / `words`, rounded up.
    reciprocal: u32,
}

impl Tiling {
    /// The tiling and the number of blocks for `pairs` pairs with `words` whole words in a row.
    #[inline]
    pub fn new(pairs: usize, words: usize, words_per_thread: usize) -> (Self, usize) {
        let capacity = THREADS as usize * words_per_thread;
        let piece = words.clamp(1, capacity);
        let pieces = words.div_ceil(piece).max(1);
        let in_block = (capacity / piece).min(THREADS as usize);
        let (words, reciprocal) = (piece as u32, (1u32 << 31).div_ceil(piece as u32));
        let tiling = Self { pieces: Divisor::new(pieces), pairs: in_block, words, reciprocal };
        (tiling, pairs.div_ceil(in_block) * pieces)
    }

    /// The pair, and the word in its piece, of one of a block's items. Exact for items below 2¹⁵.
    #[inline(always)]
    fn locate(self, item: u32) -> (u32, u32) {
        let pair = ((u64::from(2 * item) * u64::from(self.reciprocal)) >> 32) as u32;
        (pair, item - pair * self.words)
    }
}

trait Word: Pod {
    /// Exchanges all but the first `keep` bytes, a number that may be negative or past the end.
    fn cross(pair: [Self; 2], keep: i32) -> [Self; 2];
}

impl Word for u8 {
    #[inline(always)]
    fn cross([a, b]: [u8; 2], keep: i32) -> [u8; 2] {
        if keep > 0 { [a, b] } else { [b, a] }
    }
}

impl Word for u32 {
    #[inline(always)]
    fn cross([a, b]: [u32; 2], keep: i32) -> [u32; 2] {
        let change = (a ^ b) & u32::MAX.unbounded_shl(8 * keep.max(0) as u32);
        [a ^ change, b ^ change]
    }
}

impl Word for Vector {
    #[inline(always)]
    fn cross([mut a, mut b]: [Vector; 2], keep: i32) -> [Vector; 2] {
        for lane in 0..4 {
            [a[lane], b[lane]] = u32::cross([a[lane], b[lane]], keep - 4 * lane as i32);
        }
        [a, b]
    }
}

/// # Safety
/// As for the kernels below, with `N` words of the type `W` for each thread.
#[inline(always)]
unsafe fn cross_rows<W: Word, const N: usize>(
    parents: Matrix<u8>,
    pairing: Pairing,
    tiling: Tiling,
    children: MatrixMut<u8>,
) {
    let (rank, size) = (thread::thread_idx_x(), size_of::<W>() as u32);
    let (group, piece) = tiling.pieces.divide(thread::block_idx_x() as usize);
    let (first_pair, first_column) = (group * tiling.pairs, piece * (tiling.words * size) as usize);
    let rows = (children.rows() - 2 * first_pair).min(2 * tiling.pairs) as u32;
    // The bytes of a row from this piece on, as far as this block could care.
    let width = (children.columns() - first_column).min(((tiling.words + 1) * size) as usize) as u32;

    // A thread for each pair finds the piece in both parents, and the cut within the piece.
    let (origins, cuts) = (shared_array![[usize; 2]; THREADS as usize], shared_array![u32; THREADS as usize]);
    if 2 * rank < rows {
        let pair = first_pair + rank as usize;
        let entry = pairing.entry(pair);
        let origin = |child| pairing.parent(child, parents.rows()) * parents.pitch() + first_column;
        let origin = [origin(2 * pair), origin((2 * pair + 1).min(children.rows() - 1))];
        origins.write(rank as usize, origin);
        let cut = pairing.cut(pair, entry).saturating_sub(first_column);
        cuts.write(rank as usize, cut.min(width as usize) as u32);
    }
    thread::sync_threads();

    let (from, to, pitch) = (parents.cells(), children.cells(), children.pitch());
    let target =
        |pair: u32, column: u32| 2 * (first_pair + pair as usize) * pitch + first_column + column as usize;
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
                to.write_packed(target(pair, column), a);
                if 2 * pair + 1 < rows {
                    to.write_packed(target(pair, column) + pitch, b);
                }
            }
        }
    }

    // The bytes after a row's last whole word, if they follow this piece.
    if width % size != 0 {
        let mut item = rank;
        while 2 * (item / size) < rows {
            let (pair, column) = (item / size, width / size * size + item % size);
            if column < width {
                let [a, b] = origins.read(pair as usize);
                let bytes = [from.read(a + column as usize), from.read(b + column as usize)];
                let [a, b] = u8::cross(bytes, cuts.read(pair as usize) as i32 - column as i32);
                to.write(target(pair, column), a);
                if 2 * pair + 1 < rows {
                    to.write(target(pair, column) + pitch, b);
                }
            }
            item += THREADS;
        }
    }
}

macro_rules! kernels {
    ($($name:ident: $word:ty, $count:expr;)*) => {$(
        kernel! {
            /// Crosses pairs in words of the size in its name.
            ///
            /// # Safety
            /// The matrices are equally wide, there is a parent, and all rows are aligned for the
            /// word. The tiling and the grid are those of the children, with blocks of `THREADS`.
            pub unsafe fn $name(parents: Matrix<u8>, pairing: Pairing, tiling: Tiling, children: MatrixMut<u8>) {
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
    cross_by_1: u8, WORDS_OF_1;
}
