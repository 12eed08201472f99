//! Kernels that use threads, warps, blocks, shared memory and atomics.

use warpline_device::{MatrixMut, MatrixRef, Slice, SliceMut, block, kernel, shared_array, thread, warp};

/// Composes the maps `x -> m[0] * x + m[1]`: associative, but the order matters.
pub fn compose(first: [u32; 2], then: [u32; 2]) -> [u32; 2] {
    [first[0].wrapping_mul(then[0]), first[1].wrapping_mul(then[0]).wrapping_add(then[1])]
}

/// Two arrays whose declarations have the same text, line and column.
macro_rules! twin_arrays {
    () => {
        [shared_array![u32; 1], shared_array![u32; 1]]
    };
}

kernel! {
    /// One thread passes 1 and 2 through two shared arrays.
    pub fn twins(out: SliceMut<[u32; 2]>) {
        let [first, second] = twin_arrays!();
        first.write(0, 1);
        second.write(0, 2);
        out.write(0, [first.read(0), second.read(0)]);
    }

    /// Each thread of one block writes its reduce, inclusive scan, exclusive scan and total.
    pub fn block_collectives(maps: Slice<[u32; 2]>, out: SliceMut<[[u32; 2]; 4]>) {
        let rank = thread::block_rank() as usize;
        let map = maps.read(rank);
        let (before, total) = block::exclusive_scan(map, [1, 0], compose);
        out.write(rank, [block::reduce(map, compose), block::inclusive_scan(map, compose), before, total]);
    }

    /// Each lane of one warp writes four shuffles and a ballot.
    pub fn warp_exchanges(values: Slice<u64>, out: SliceMut<[u64; 5]>) {
        let lane = warp::lane_id() as usize;
        let value = values.read(lane);
        let (fifth, up) = (warp::shuffle(value, 5), warp::shuffle_up(value, 3));
        let (down, across) = (warp::shuffle_down(value, 3), warp::shuffle_xor(value, 9));
        out.write(lane, [fifth, up, down, across, warp::ballot(value % 2 == 1).into()]);
    }

    /// Writes the sum, minimum, maximum and union of `values`, and counts them by their low 4 bits.
    pub fn atomics(values: Slice<u64>, figures: SliceMut<u64>, counts: SliceMut<u32>) {
        let local = shared_array![u32; 16];
        let rank = thread::block_rank() as usize;
        if rank < 16 {
            local.write(rank, 0);
        }
        thread::sync_threads();
        if let Some(value) = values.get(thread::index_1d()) {
            figures.atomic_add(0, value);
            figures.atomic_min(1, value);
            figures.atomic_max(2, value);
            figures.atomic_or(3, value);
            local.atomic_add(value as usize % 16, 1);
        }
        thread::sync_threads();
        if rank < 16 {
            let mut seen = counts.atomic_load(rank);
            while let found = counts.atomic_compare_and_swap(rank, seen, seen + local.read(rank)) && found != seen {
                seen = found;
            }
        }
    }

    /// Hands back parameters of odd sizes.
    pub fn echo(a: u8, b: f64, nothing: (), c: [u16; 3], d: i16, out: SliceMut<f64>) {
        let () = nothing;
        if thread::index_1d() == 0 {
            for (index, value) in [a.into(), b, c[0].into(), c[2].into(), d.into()].into_iter().enumerate() {
                out.write(index, value);
            }
        }
    }

    /// Transposes a matrix, a row for each thread.
    pub fn transpose(source: MatrixRef<u16>, destination: MatrixMut<u16>) {
        let row = thread::index_1d();
        if row < source.rows() {
            for (column, cell) in source.row(row).iter().enumerate() {
                destination.row(column).write(row, cell);
            }
        }
    }
}
