//! A block's part of a crossover of rows that may lie anywhere: several short pairs, or a section of a long one.

use bytemuck::{Pod, Zeroable};

use super::Divisor;
use super::pairing::Pairing;
use super::tuning::THREADS;
use crate::bytes::Vector;
use crate::{MatrixMut, MatrixRef, Shared, shared_array, thread};

/// How the work is split.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Tiling {
    /// The sections in a row.
    sections: Divisor,
    /// The pairs in a block.
    pairs: usize,
    /// The words in a section.
    pub(super) words: u32,
    /// 2³¹ / `words`, rounded up.
    reciprocal: u32,
}

impl Tiling {
    /// The tiling and the number of blocks for `pairs` pairs of rows of `words` words.
    #[inline]
    pub fn new(pairs: usize, words: usize, words_per_thread: usize) -> (Self, usize) {
        let capacity = THREADS as usize * words_per_thread;
        let section = words.clamp(1, capacity);
        let sections = words.div_ceil(section).max(1);
        let in_block = (capacity / section).min(THREADS as usize);
        let (words, reciprocal) = (section as u32, (1u32 << 31).div_ceil(section as u32));
        let tiling = Self { sections: Divisor::new(sections), pairs: in_block, words, reciprocal };
        (tiling, pairs.div_ceil(in_block) * sections)
    }

    /// The section that one of a block's words is in, and its place there. Exact for words below 2¹⁵.
    #[inline(always)]
    pub(super) fn locate(self, word: u32) -> (u32, u32) {
        let section = ((u64::from(2 * word) * u64::from(self.reciprocal)) >> 32) as u32;
        (section, word - section * self.words)
    }
}

/// One block's rows. Rows, pairs and columns count from its first.
#[derive(Clone, Copy)]
pub(super) struct Part {
    /// The number of children.
    pub rows: u32,
    /// The bytes in each from the first column on, or some number beyond the section.
    pub width: u32,
    /// Where each pair's sections start among the parents' cells.
    pub origins: Shared<[usize; 2]>,
    /// Each pair's cut, from 0 to `width`.
    pub cuts: Shared<u32>,
    start: usize,
    pitch: usize,
}

impl Part {
    /// Finds the block's part, with a thread for each pair. Words have `size` bytes.
    #[inline(always)]
    pub fn find(
        parents: MatrixRef<u8>,
        pairing: Pairing,
        tiling: Tiling,
        size: u32,
        children: MatrixMut<u8>,
    ) -> Self {
        let (group, section) = tiling.sections.divide(thread::block_idx_x() as usize);
        let (first_pair, first_column) = (group * tiling.pairs, section * (tiling.words * size) as usize);
        let rows = (children.rows() - 2 * first_pair).min(2 * tiling.pairs) as u32;
        let width = (children.columns() - first_column).min(((tiling.words + 1) * size) as usize);

        let origins = shared_array![[usize; 2]; THREADS as usize];
        let cuts = shared_array![u32; THREADS as usize];
        let rank = thread::thread_idx_x() as usize;
        if 2 * rank < rows as usize {
            let pair = first_pair + rank;
            let entry = pairing.entry(pair);
            let origin = |child| pairing.parent(child, parents.rows()) * parents.pitch() + first_column;
            origins.write(rank, [origin(2 * pair), origin((2 * pair + 1).min(children.rows() - 1))]);
            cuts.write(rank, pairing.cut(pair, entry).saturating_sub(first_column).min(width) as u32);
        }
        thread::sync_threads();
        let pitch = children.pitch();
        Self { rows, width: width as u32, origins, cuts, start: 2 * first_pair * pitch + first_column, pitch }
    }

    /// Where a byte of a child lies among the children's cells.
    #[inline(always)]
    pub fn target(self, row: u32, column: u32) -> usize {
        self.start + row as usize * self.pitch + column as usize
    }
}

/// Bytes of a chromosome that fit in registers.
pub(super) trait Word: Pod {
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
