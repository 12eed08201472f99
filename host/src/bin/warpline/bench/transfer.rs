//! The cases that move data between pageable host memory and the device.

use warpline::Result;

use super::dense::{GIB, square};
use super::{Bench, Case, Timing, inputs};

pub const CASES: &[Case] =
    &[("transfer/upload", upload), ("transfer/download", download), ("transfer/stencil-4096", stencil)];

fn upload(bench: &Bench) -> Result<Timing> {
    let bytes = inputs::values::<u8>(1, bench.size(GIB));
    let mut buffer = bench.device.zeros(bytes.len())?;
    bench.wall_time(bytes.len(), || buffer.view_mut().upload(&bytes))
}

fn download(bench: &Bench) -> Result<Timing> {
    let mut bytes = inputs::values::<u8>(1, bench.size(GIB));
    let buffer = bench.device.upload(&bytes)?;
    bench.wall_time(buffer.len(), || buffer.view().download_into(&mut bytes))
}

fn stencil(bench: &Bench) -> Result<Timing> {
    let source = square(bench, 4096)?;
    let (mut matrix, mut result) = (bench.device.upload(&source)?, source.clone());
    bench.wall_time(2 * size_of_val(source.values()), || {
        matrix.view_mut().upload(&source)?;
        bench.device.stencil_in_place(&mut matrix)?;
        matrix.view().download_into(&mut result)
    })
}
