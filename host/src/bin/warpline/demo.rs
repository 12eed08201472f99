//! `warpline demo`: every job on generated data, checked against a plain loop on the CPU.

use std::time::Duration;

use rayon::prelude::*;
use warpline::{Device, DeviceKind, Matrix};

use crate::bench::inputs;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{Cell, Format, Output};

/// Run every job on generated data and check it against the CPU
#[derive(clap::Args)]
#[command(after_help = "Example:\n  warpline demo")]
pub struct Args {}

/// A job's time on the device, the bytes that it must move, and whether its result was right.
struct Report {
    time: Duration,
    bytes: usize,
    is_right: bool,
}

/// Runs a job on about this many bytes of input.
type Job = fn(&Device, usize) -> warpline::Result<Report>;

const JOBS: &[(&str, Job)] = &[("copy", copy), ("stencil", stencil), ("xorsum", xor_sum)];

pub fn run(_: &Args, context: &Context) -> Result {
    let device = context.best_device()?;
    let bytes = match device.kind() {
        DeviceKind::Gpu => 256 << 20,
        DeviceKind::Emulator => 256 << 10,
        _ => 32 << 20,
    };
    let reports =
        JOBS.iter().map(|&(name, job)| Ok((name, job(&device, bytes)?))).collect::<Result<Vec<_>>>()?;
    let device = device.to_string();
    context.write_table(
        &Output::stdout(),
        Format::Text,
        &["job", "device", "time_ms", "gb_per_s", "check"],
        |table| {
            reports.iter().try_for_each(|(name, Report { time, bytes, is_right })| {
                let milliseconds = Cell::F64(time.as_micros() as f64 / 1e3);
                let speed = Cell::F64((*bytes as f64 / time.as_secs_f64() / 1e7).round() / 1e2);
                let check = if *is_right { "ok" } else { "WRONG" };
                table.row([(*name).into(), device.as_str().into(), milliseconds, speed, check.into()])
            })
        },
    )?;
    match reports.iter().find(|(_, report)| !report.is_right) {
        Some((name, _)) => Err(Failure::error(format_args!("{name} on {device} disagrees with the CPU"))),
        None => Ok(()),
    }
}

fn copy(device: &Device, bytes: usize) -> warpline::Result<Report> {
    let input = inputs::values::<u8>(1, bytes + 1);
    let source = device.upload(&input)?;
    let mut copy = device.copy(source.slice(1..)?)?;
    copy.view_mut().fill_zero()?;
    let time = device.time(|| device.copy_into(source.slice(1..)?, &mut copy))?;
    Ok(Report { time, bytes: 2 * bytes, is_right: copy.into_host()? == input[1..] })
}

fn stencil(device: &Device, bytes: usize) -> warpline::Result<Report> {
    let n = (bytes / size_of::<f32>()).isqrt();
    let src = Matrix::from_vec(n, n, inputs::floats(2, n * n))?;
    let source = device.upload(&src)?;
    let mut result = device.stencil(&source)?;
    result.view_mut().into_cells().fill_zero()?;
    let time = device.time(|| device.stencil_into(&source, &mut result))?;
    let dst = result.into_host()?;
    let is_right = (0..n)
        .into_par_iter()
        .all(|x| (0..n).all(|y| dst[x][y] == src[y][x] + src[x][y] + src[x][x] + src[y][y]));
    Ok(Report { time, bytes: 2 * size_of_val(src.values()), is_right })
}

fn xor_sum(device: &Device, bytes: usize) -> warpline::Result<Report> {
    let input = inputs::values::<u8>(3, bytes);
    let (source, mut root) = (device.upload(&input)?, device.zeros(1)?);
    device.xor_sum(&source)?;
    let time = device.time(|| device.xor_sum_into(&source, &mut root))?;
    let expected = input.chunks(2).fold(0u8, |sum, pair| sum.wrapping_add(pair[0] ^ pair[1]));
    Ok(Report { time, bytes, is_right: root.download()? == [expected] })
}
