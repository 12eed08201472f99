//! Kernels that draw random numbers, cross one pair, and rate a population.

use warpline_device::genetic::{Random, Seed, crossover, philox};
use warpline_device::{MatrixMut, MatrixRef, Slice, SliceMut, kernel, thread};

kernel! {
    /// Writes one block of Philox.
    pub fn philox_block(counter: [u32; 4], key: [u32; 2], out: SliceMut<[u32; 4]>) {
        if thread::index_1d() == 0 {
            out.write(0, philox(counter, key));
        }
    }

    /// Writes each item's first draws, one of each kind.
    pub fn draws(seed: Seed, out: SliceMut<[u64; 3]>) {
        let item = thread::index_1d();
        if item < out.len() {
            let mut random = Random::new(seed, item);
            out.write(item, [random.next_u64(), random.below(1000) as u64, random.next_f32().to_bits().into()]);
        }
    }

    /// Adds 1, in a block of at most 32 threads.
    pub fn count_in_a_warp(count: SliceMut<u32>) {
        thread::launch_bounds::<32, 1>();
        if thread::index_1d() == 0 {
            count.write(0, count.read(0) + 1);
        }
    }

    /// Sums each row.
    pub fn count_ones(population: MatrixRef<u8>, fitness: SliceMut<u32>) {
        let row = thread::index_1d();
        if row < population.rows() {
            fitness.write(row, population.row(row).iter().map(u32::from).sum());
        }
    }
}

macro_rules! pairs {
    ($($name:ident: $team:ident),*) => {$(
        kernel! {
            /// Crosses a pair in each block, which is one team.
            pub fn $name(parents: MatrixRef<u16>, cuts: Slice<usize>, children: MatrixMut<u16>) {
                let pair = thread::block_idx_x() as usize;
                let (a, b) = (2 * pair, 2 * pair + 1);
                let (from, to) = ([parents.row(a), parents.row(b)], [children.row(a), children.row(b)]);
                crossover::$team(from, cuts.read(pair), to);
            }
        }
    )*};
}

pairs!(pair_by_thread: thread, pair_by_warp: warp, pair_by_block: block);
