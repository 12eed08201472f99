//! The XOR/sum tree: its root in one pass, or its levels eight to a launch.

#![cfg(any(not(target_os = "cuda"), warpline_family = "xor_sum"))]

pub mod tuning;

use self::tuning::{LEVEL_THREADS, LEVEL_TILE, LEVEL_VECTORS, ROOT_THREADS, ROOT_TILE, ROOT_VECTORS};
use crate::bytes::{self, VECTOR, Vector};
use crate::mailbox::write_result;
use crate::slice::space::Space;
use crate::{Pod, Slice, SliceMut, Span, Zeroable, arch, block, shared_array, thread};

family_ptx!("xor_sum.ptx");

/// The number of levels that one launch writes.
pub const LEVELS_PER_LAUNCH: usize = 8;

/// Where a level lies in the tree's memory. Its start is a multiple of 16, and so is its room.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct LevelSpan {
    /// The offset of its first byte.
    pub start: usize,
    /// Its number of bytes; 0 for a level above the root.
    pub len: usize,
}

family_kernel! {
    /// Writes the root of `input` to `root[0]`. Addition mod 256 has no order, so this is one sum.
    ///
    /// `tally[0]` counts finished blocks in its high half and adds their sums in its low half. It
    /// is 0 before and after.
    ///
    /// # Safety
    /// Blocks have `ROOT_THREADS` threads.
    pub unsafe fn xor_sum_root(input: Slice<u8>, tally: SliceMut<u64>, root: SliceMut<u8>) {
        thread::launch_bounds::<ROOT_THREADS, { 2048 / ROOT_THREADS }>();
        let rank = thread::thread_idx_x() as usize;
        let whole = whole_tiles(input, ROOT_TILE);
        let mut sum = 0;

        let mut tile = thread::block_idx_x() as usize * ROOT_TILE;
        while tile < whole {
            let mut vectors = [[0; 4]; ROOT_VECTORS];
            for (step, vector) in vectors.iter_mut().enumerate() {
                // SAFETY: the tile is aligned and lies in the input.
                *vector = unsafe { input.read_packed(tile + (step * ROOT_THREADS as usize + rank) * VECTOR) };
            }
            for &vector in &vectors {
                sum = add_pairs(sum, vector);
            }
            tile += thread::grid_dim_x() as usize * ROOT_TILE;
        }
        let mut offset = whole + thread::index_1d() * VECTOR;
        while offset < input.len() {
            sum = add_pairs(sum, bytes::read_padded(input, offset));
            offset += thread::count_1d() * VECTOR;
        }

        let sum = u64::from(block::reduce(sum, u32::wrapping_add) as u8);
        if rank == 0 {
            let before = tally.atomic_add(0, 1 << 32 | sum);
            if (before >> 32) as u32 + 1 == thread::grid_dim_x() {
                write_result(root, 0, (before + sum) as u8);
                tally.atomic_store(0, 0);
            }
        }
    }

    /// Writes the eight levels above `input` into `tree`: the XOR level first if `xor` is not 0.
    ///
    /// # Safety
    /// Blocks have `LEVEL_THREADS` threads, and `levels` lie in `tree`, which is aligned to 16 bytes.
    pub unsafe fn xor_sum_levels(input: Slice<u8>, xor: u32, tree: SliceMut<u8>, levels: [LevelSpan; LEVELS_PER_LAUNCH]) {
        thread::launch_bounds::<LEVEL_THREADS, 5>();
        const TILE_VECTORS: usize = LEVEL_TILE / VECTOR;
        let [l0, l1, l2, l3, l4, l5, l6, l7] = levels;
        let fourth_level = shared_array![u8; TILE_VECTORS];
        let (rank, tile) = (thread::thread_idx_x() as usize, thread::block_idx_x() as usize);
        let in_tile = |step: usize| step * LEVEL_THREADS as usize + rank;
        let in_input = |step: usize| tile * TILE_VECTORS + in_tile(step);

        // SAFETY: the caller vouches for the levels. A whole tile and the shared array are aligned.
        unsafe {
            let climb = |step: usize, vector: Vector| {
                fourth_level.write(in_tile(step), four_levels(vector, in_input(step), xor != 0, tree, [l0, l1, l2, l3]));
            };
            if tile * LEVEL_TILE < whole_tiles(input, LEVEL_TILE) {
                let mut vectors = [[0; 4]; LEVEL_VECTORS];
                for (step, vector) in vectors.iter_mut().enumerate() {
                    *vector = input.read_packed(in_input(step) * VECTOR);
                }
                for (step, &vector) in vectors.iter().enumerate() {
                    climb(step, vector);
                }
            } else {
                for step in 0..LEVEL_VECTORS {
                    climb(step, bytes::read_padded(input, in_input(step) * VECTOR));
                }
            }
            thread::sync_threads();
            if rank < TILE_VECTORS / VECTOR {
                let index = tile * (TILE_VECTORS / VECTOR) + rank;
                four_levels(fourth_level.read_packed(rank * VECTOR), index, false, tree, [l4, l5, l6, l7]);
            }
        }
    }
}

/// The number of bytes at the start of `input` that form whole, aligned tiles.
#[inline(always)]
fn whole_tiles<S: Space>(input: Span<u8, S>, tile: usize) -> usize {
    if input.address().is_multiple_of(VECTOR) { input.len() / tile * tile } else { 0 }
}

/// Adds the XORs of a vector's eight pairs to `sum`.
#[inline(always)]
fn add_pairs(sum: u32, [a, b, c, d]: Vector) -> u32 {
    const ONES: u32 = 0x0101_0101;
    arch::dot4(halve(c, d, true), ONES, arch::dot4(halve(a, b, true), ONES, sum))
}

/// Makes four bytes from eight, by XOR or by addition of neighbours.
#[inline(always)]
fn halve(low: u32, high: u32, xor: bool) -> u32 {
    const TOP_BITS: u32 = 0x8080_8080;
    let (even, odd) = (arch::byte_permute(low, high, 0x6420), arch::byte_permute(low, high, 0x7531));
    // Adding without the top bits keeps each carry inside its byte.
    if xor { even ^ odd } else { ((even & !TOP_BITS) + (odd & !TOP_BITS)) ^ ((even ^ odd) & TOP_BITS) }
}

/// Stores the 8, 4, 2 and 1 bytes above the vector at `index`, and returns the last.
///
/// # Safety
/// `levels` lie in `tree`, which is aligned to 16 bytes.
#[inline(always)]
unsafe fn four_levels(
    [a, b, c, d]: Vector,
    index: usize,
    xor: bool,
    tree: SliceMut<u8>,
    levels: [LevelSpan; 4],
) -> u8 {
    let eight = [halve(a, b, xor), halve(c, d, xor)];
    let four = halve(eight[0], eight[1], false);
    let two = halve(four, 0, false) as u16;
    let one = (two as u8).wrapping_add((two >> 8) as u8);
    // SAFETY: passed on to the caller.
    unsafe {
        store(tree, levels[0], index, eight);
        store(tree, levels[1], index, four);
        store(tree, levels[2], index, two);
        store(tree, levels[3], index, one);
    }
    one
}

/// # Safety
/// `level` lies in `tree`, which is aligned to 16 bytes.
#[inline(always)]
unsafe fn store<U: Pod>(tree: SliceMut<u8>, level: LevelSpan, index: usize, piece: U) {
    let offset = index * size_of::<U>();
    if offset < level.len {
        // SAFETY: a piece that starts in the level is aligned, and ends within the level's room.
        unsafe { tree.write_packed(level.start + offset, piece) };
    }
}
