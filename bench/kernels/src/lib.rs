//! Kernels as a user writes them. `kernels.cu` has the same ones in CUDA C++.

#![no_std]

mod rust_cuda;

use cuda_std::f16;
use warpline_device::prelude::*;
use warpline_device::{MatrixRef, warp};

/// The bodies in a tile, and the threads in a block, of [`nbody`].
const BODIES: usize = 256;

/// Writes each body's acceleration. A body is a position and a mass, and their number is a multiple of the tile's.
#[kernel]
pub fn nbody(bodies: &[[f32; 4]], accelerations: SliceMut<[f32; 4]>) {
    let (tile, own) = (shared_array![[f32; 4]; BODIES], thread::thread_idx_x() as usize);
    let ([x, y, z, _], mut sum) = (bodies[thread::index_1d()], [0.0; 4]);
    for start in (0..bodies.len()).step_by(BODIES) {
        tile.write(own, bodies[start + own]);
        thread::sync_threads();
        for other in tile {
            let (dx, dy, dz) = (other[0] - x, other[1] - y, other[2] - z);
            let inverse = dx.mul_add(dx, dy.mul_add(dy, dz.mul_add(dz, 0.01))).rsqrt_approx();
            let pull = other[3] * inverse * inverse * inverse;
            sum = [dx.mul_add(pull, sum[0]), dy.mul_add(pull, sum[1]), dz.mul_add(pull, sum[2]), 0.0];
        }
        thread::sync_threads();
    }
    accelerations.write(thread::index_1d(), sum);
}

#[kernel]
pub fn cosines(values: &[f32], out: SliceMut<f32>) {
    if let Some(value) = values.get(thread::index_1d()) {
        out.write(thread::index_1d(), value.cos());
    }
}

#[kernel]
pub fn exponentials(values: &[f32], out: SliceMut<f32>) {
    if let Some(value) = values.get(thread::index_1d()) {
        out.write(thread::index_1d(), value.exp());
    }
}

#[kernel]
pub fn scatter_add(values: &[f32], places: &[u32], bins: SliceMut<f32>) {
    let i = thread::index_1d();
    if i < values.len() {
        bins.atomic_add(places[i] as usize, values[i]);
    }
}

#[kernel]
pub fn axpy_f16(a: f16, x: &[f16], y: SliceMut<f16>) {
    let i = thread::index_1d();
    if i < x.len() {
        y.write(i, a * x[i] + y.read(i));
    }
}

#[kernel]
pub fn saxpy(a: f32, x: &[f32], y: SliceMut<f32>) {
    let i = thread::index_1d();
    if i < x.len() {
        y.write(i, a * x[i] + y.read(i));
    }
}

/// Writes the Rastrigin function of each row, with a warp for each.
#[kernel]
pub fn rastrigin(population: MatrixRef<f32>, cost: SliceMut<f32>) {
    let (row, lane) = (thread::index_1d() / 32, warp::lane_id() as usize);
    if row < population.rows() {
        let (genes, mut sum) = (population.row(row), 0.0);
        // Five loads are in flight together. A gene of 0 adds nothing.
        for start in (lane..genes.len()).step_by(5 * 32) {
            for x in [0, 32, 64, 96, 128].map(|offset| genes.get(start + offset).unwrap_or(0.0)) {
                sum += x * x + 10.0 * (1.0 - (core::f32::consts::TAU * x).cos());
            }
        }
        let sum = warp::reduce(sum, |a, b| a + b);
        if lane == 0 {
            cost.write(row, sum);
        }
    }
}
