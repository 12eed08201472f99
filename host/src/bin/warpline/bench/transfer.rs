//! The cases that move data between host memory and the device.

use warpline::{Device, Sum};

use super::dense::{GIB, square};
use super::{Bench, Case, Timing, inputs};
use crate::failure::Result;

pub const CASES: &[Case] = &[
    ("transfer/upload", upload),
    ("transfer/download", download),
    ("transfer/stencil-4096", stencil),
    ("pinned/upload", pinned_upload),
    ("pinned/download", pinned_download),
    ("pinned/overlap", overlap),
];

fn upload(bench: &Bench) -> Result<Timing> {
    let bytes = inputs::values::<u8>(1, bench.size(GIB));
    let mut buffer = bench.device.zeros(bytes.len())?;
    let timing = bench.wall_time(bytes.len(), &mut || {
        buffer.view_mut().upload(&bytes).and_then(|()| bench.device.wait())
    })?;
    bench.save_with("source", || Ok(bytes))?;
    bench.save("result", &buffer)?;
    Ok(timing)
}

fn download(bench: &Bench) -> Result<Timing> {
    let mut bytes = inputs::values::<u8>(1, bench.size(GIB));
    let buffer = bench.device.upload(&bytes)?;
    bytes.fill(0);
    let timing = bench.wall_time(buffer.len(), &mut || buffer.view().download_into(&mut bytes))?;
    bench.save("source", &buffer)?;
    bench.save_with("result", || Ok(bytes))?;
    Ok(timing)
}

fn stencil(bench: &Bench) -> Result<Timing> {
    let source = square(bench, 4096)?;
    let (mut matrix, mut result) = (bench.device.upload(&source)?, source.clone());
    let timing = bench.wall_time(2 * size_of_val(source.values()), &mut || {
        matrix.view_mut().upload(&source)?;
        bench.device.stencil_in_place(&mut matrix)?;
        matrix.view().download_into(&mut result)
    })?;
    bench.save_with("source", || Ok(source.into_values()))?;
    bench.save_with("result", || Ok(result.into_values()))?;
    Ok(timing)
}

fn pinned_upload(bench: &Bench) -> Result<Timing> {
    let (device, len) = (&bench.device, bench.size(GIB));
    let (pinned, mut buffer) = (device.pinned_zeros::<u8>(len)?, device.zeros(len)?);
    Ok(bench.wall_time(len, &mut || buffer.view_mut().queue_upload(&pinned).and_then(|()| device.wait()))?)
}

fn pinned_download(bench: &Bench) -> Result<Timing> {
    let (device, len) = (&bench.device, bench.size(GIB));
    let (mut pinned, buffer) = (device.pinned_zeros::<u8>(len)?, device.zeros(len)?);
    Ok(bench
        .wall_time(len, &mut || buffer.view().queue_download(&mut pinned).and_then(|()| device.wait()))?)
}

/// Upload, scan and download of 32 chunks on two streams, so that the bus works both ways at once.
fn overlap(bench: &Bench) -> Result<Timing> {
    const CHUNKS: usize = 32;
    let len = bench.size(GIB / CHUNKS / size_of::<f32>());
    let stream = |device: Device| -> warpline::Result<_> {
        let pinned = [device.pinned_zeros::<f32>(len)?, device.pinned_zeros(len)?];
        Ok((pinned, device.zeros(len)?, device.zeros(len)?, device))
    };
    let mut streams = [stream(bench.device.clone())?, stream(bench.device.new_stream()?)?];
    Ok(bench.wall_time(2 * CHUNKS * len * size_of::<f32>(), &mut || {
        for chunk in 0..CHUNKS {
            let ([input, output], values, sums, device) = &mut streams[chunk % 2];
            values.view_mut().queue_upload(input)?;
            device.scan_into(&*values, Sum, &mut *sums)?;
            sums.view().queue_download(output)?;
        }
        streams.iter().try_for_each(|(.., device)| device.wait())
    })?)
}
