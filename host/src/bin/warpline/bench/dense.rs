//! The cases of the element-wise copy, the stencil and the XOR/sum tree.

use warpline::Matrix;

use super::{Bench, Case, Timing, inputs};
use crate::failure::Result;

pub const GIB: usize = 1 << 30;

pub const CASES: &[Case] = &[
    ("copy/aligned", |bench| copy(bench, 0, 0)),
    ("copy/misaligned", |bench| copy(bench, 1, 6)),
    ("stencil/4096", |bench| stencil(bench, 4096)),
    ("stencil/4099", |bench| stencil(bench, 4099)),
    ("stencil/16384", |bench| stencil(bench, 16384)),
    ("xorsum/root", root),
    ("xorsum/levels", levels),
    ("xorsum/small", small_root),
    ("cpu/stencil-4096", |bench| stencil(bench, 4096)),
    ("cpu/xorsum", root),
];

fn copy(bench: &Bench, from: usize, to: usize) -> Result<Timing> {
    let (device, len) = (&bench.device, bench.size(GIB));
    let source = device.upload(inputs::values::<u8>(1, from + len))?;
    let mut destination = device.zeros(to + len)?;
    let timing =
        bench.time(2 * len, &mut || device.copy_into(source.slice(from..)?, destination.slice_mut(to..)?))?;
    bench.save("source", &source)?;
    bench.save("result", &destination)?;
    Ok(timing)
}

pub fn square(bench: &Bench, full_side: usize) -> warpline::Result<Matrix<f32>> {
    let n = bench.size(full_side * full_side).isqrt();
    Matrix::from_vec(n, n, inputs::floats(1, n * n))
}

fn stencil(bench: &Bench, full_side: usize) -> Result<Timing> {
    let device = &bench.device;
    let source = device.upload(square(bench, full_side)?)?;
    let n = source.rows();
    let mut destination = device.zero_matrix(n, n)?;
    let timing =
        bench.time(2 * n * n * size_of::<f32>(), &mut || device.stencil_into(&source, &mut destination))?;
    bench.save_with("source", || Ok(source.download()?.into_values()))?;
    bench.save_with("result", || Ok(destination.download()?.into_values()))?;
    Ok(timing)
}

fn root(bench: &Bench) -> Result<Timing> {
    let device = &bench.device;
    let (input, mut root) = (device.upload(inputs::values(1, bench.size(GIB)))?, device.zeros(1)?);
    let timing = bench.time(input.len(), &mut || device.xor_sum_into(&input, &mut root))?;
    bench.save("source", &input)?;
    bench.save("result", &root)?;
    Ok(timing)
}

fn levels(bench: &Bench) -> Result<Timing> {
    let device = &bench.device;
    let input = device.upload(inputs::values(1, bench.size(GIB)))?;
    let mut tree = device.xor_sum_levels(&input)?;
    let stored: usize = tree.levels().map(|level| level.len()).sum();
    let timing = bench.time(input.len() + stored, &mut || device.xor_sum_levels_into(&input, &mut tree))?;
    bench.save("source", &input)?;
    tree.levels().enumerate().try_for_each(|(index, level)| bench.save(&format!("level-{index}"), level))?;
    Ok(timing)
}

fn small_root(bench: &Bench) -> Result<Timing> {
    let input = bench.device.upload(inputs::values(1, 4096))?;
    let timing = bench.wall_time(input.len(), &mut || bench.device.xor_sum(&input).map(drop))?;
    bench.save("source", &input)?;
    bench.save_with("result", || Ok(vec![bench.device.xor_sum(&input)?]))?;
    Ok(timing)
}
