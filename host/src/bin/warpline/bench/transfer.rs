//! The cases that move data between pageable host memory and the device.

use super::dense::{GIB, square};
use super::{Bench, Case, Timing, inputs};
use crate::failure::Result;

pub const CASES: &[Case] =
    &[("transfer/upload", upload), ("transfer/download", download), ("transfer/stencil-4096", stencil)];

fn upload(bench: &Bench) -> Result<Timing> {
    let bytes = inputs::values::<u8>(1, bench.size(GIB));
    let mut buffer = bench.device.zeros(bytes.len())?;
    let timing = bench.wall_time(bytes.len(), || buffer.view_mut().upload(&bytes))?;
    bench.save_with("source", || Ok(bytes))?;
    bench.save("result", &buffer)?;
    Ok(timing)
}

fn download(bench: &Bench) -> Result<Timing> {
    let mut bytes = inputs::values::<u8>(1, bench.size(GIB));
    let buffer = bench.device.upload(&bytes)?;
    bytes.fill(0);
    let timing = bench.wall_time(buffer.len(), || buffer.view().download_into(&mut bytes))?;
    bench.save("source", &buffer)?;
    bench.save_with("result", || Ok(bytes))?;
    Ok(timing)
}

fn stencil(bench: &Bench) -> Result<Timing> {
    let source = square(bench, 4096)?;
    let (mut matrix, mut result) = (bench.device.upload(&source)?, source.clone());
    let timing = bench.wall_time(2 * size_of_val(source.values()), || {
        matrix.view_mut().upload(&source)?;
        bench.device.stencil_in_place(&mut matrix)?;
        matrix.view().download_into(&mut result)
    })?;
    bench.save_with("source", || Ok(source.into_values()))?;
    bench.save_with("result", || Ok(result.into_values()))?;
    Ok(timing)
}
