//! `warpline bench`: times each case beside the platform's own copy.

mod batch;
mod dense;
mod genetic;
pub mod inputs;
mod reduce;
mod timer;
mod transfer;
mod tree;

use warpline::{Device, DeviceKind};

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{Cell, Format, Output};
use timer::{Bench, Timing};

/// Time each benchmark case beside the device's own memcpy
///
/// ours_us is a median. floor_us is the time in which cudaMemcpy, or memcpy on the CPU, moves the
/// case's least bytes: each input read once and each output written once.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  warpline bench stencil/ xorsum/root")]
pub struct Args {
    /// Run only the cases whose names hold one of these
    filter: Vec<String>,
    /// Divide the size of each input by this [default: 1 on a GPU, 8 on the CPU, 4096 on the emulator]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=1 << 16))]
    shrink: Option<u32>,
    /// Time each case this many times [default: 21 on a GPU, else 5]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    runs: Option<u32>,
}

/// A case's name, and the function that makes its input and times it. Cases named `cpu/` get the CPU.
type Case = (&'static str, fn(&Bench) -> warpline::Result<Timing>);

pub fn run(args: &Args, context: &Context) -> Result {
    let all =
        [dense::CASES, batch::CASES, genetic::CASES, reduce::CASES, tree::CASES, transfer::CASES].concat();
    let matches = |name: &str| args.filter.is_empty() || args.filter.iter().any(|part| name.contains(part));
    let mut cases: Vec<&Case> = all.iter().filter(|(name, _)| matches(name)).collect();
    cases.sort_by_key(|(name, _)| name.split('/').next());
    if cases.is_empty() {
        let names: Vec<_> = all.iter().map(|(name, _)| *name).collect();
        return Err(Failure::usage(format_args!("no case matches; the cases are {}", names.join(", "))));
    }

    let device = context.best_device()?;
    let (shrink, runs) = match device.kind() {
        DeviceKind::Gpu => (1, 21),
        DeviceKind::Emulator => (4096, 5),
        _ => (8, 5),
    };
    let (shrink, runs) = (args.shrink.unwrap_or(shrink), args.runs.unwrap_or(runs));
    crate::failure::note(format_args!(
        "{device} ({}), inputs at 1/{shrink} of their size",
        device.description()
    ));
    let mut timings = Vec::new();
    for (name, case) in cases {
        let device = if name.starts_with("cpu/") { Device::cpu() } else { device.clone() };
        let timing = Bench::new(device, shrink as usize, runs as usize).and_then(|bench| case(&bench));
        timings.push((*name, timing.map_err(|error| Failure::at(name, error))?));
    }

    let columns = ["case", "ours_us", "floor_us", "share_of_floor", "gb_per_s"];
    context.write_table(&Output::stdout(), Format::Text, &columns, |table| {
        timings.iter().try_for_each(|&(name, Timing { ours, floor, bytes })| {
            let (ours, floor) = (ours.as_secs_f64() * 1e6, floor.map(|floor| floor.as_secs_f64() * 1e6));
            let round = |value: Option<f64>, scale: f64| {
                Cell::from(value.map(|value| (value * scale).round() / scale))
            };
            let (share, speed) = (floor.map(|floor| floor / ours), bytes as f64 / ours / 1e3);
            table.row([
                name.into(),
                round(Some(ours), 1e2),
                round(floor, 1e2),
                round(share, 1e3),
                round(Some(speed), 1e1),
            ])
        })
    })
}
