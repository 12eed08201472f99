//! `warpline bench`: times each case beside the platform's own copy.

mod batch;
mod dense;
mod each;
mod genetic;
pub mod inputs;
mod order;
mod reduce;
mod shapes;
mod sweep;
mod text;
mod timer;
mod transfer;
mod tree;

use std::path::PathBuf;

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
    /// Run only the cases with these names, or whose names hold one of these
    filter: Vec<String>,
    /// Divide the size of each input by this [default: 1 on a GPU, 8 on the CPU, 4096 on the emulator]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1 << 16))]
    shrink: Option<u32>,
    /// Time each case this many times [default: 21 on a GPU, or 7 in the sweep; else 5]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    runs: Option<u32>,
    /// Write one case's inputs and result into this folder, for the peers in bench/
    #[arg(long, value_name = "FOLDER", hide = true)]
    save: Option<PathBuf>,
}

/// A case's name, and the function that makes its input and times it. Cases named `cpu/` get the CPU.
type Case = (&'static str, fn(&Bench) -> Result<Timing>);

pub fn run(args: &Args, context: &Context) -> Result {
    let all = [
        dense::CASES,
        batch::CASES,
        each::CASES,
        genetic::CASES,
        order::CASES,
        reduce::CASES,
        tree::CASES,
        text::CASES,
        transfer::CASES,
    ]
    .concat();
    let cells = sweep::names();
    let is_name =
        |part: &str| all.iter().any(|(name, _)| *name == part) || cells.iter().any(|name| name == part);
    let filters: Vec<_> = args.filter.iter().map(|part| (part.as_str(), is_name(part))).collect();
    let matches = |name: &str| {
        filters.is_empty()
            || filters.iter().any(|&(part, is_name)| if is_name { name == part } else { name.contains(part) })
    };
    let sweeps = cells.iter().any(|name| matches(name));
    let mut cases: Vec<&Case> = all.iter().filter(|(name, _)| matches(name)).collect();
    cases.sort_by_key(|(name, _)| name.split('/').next());
    if cases.is_empty() && !sweeps {
        let names: Vec<_> = all.iter().map(|(name, _)| *name).collect();
        return Err(Failure::usage(format_args!(
            "no case matches; the cases are {}, and those of the sweep, such as {}",
            names.join(", "),
            cells[0]
        )));
    }

    let device = context.best_device()?;
    let (shrink, runs) = match device.kind() {
        DeviceKind::Gpu => (1, 21),
        DeviceKind::Emulator => (4096, 5),
        _ => (8, 5),
    };
    let sweep_runs = args.runs.unwrap_or(runs.min(7));
    let (shrink, runs) = (args.shrink.unwrap_or(shrink), args.runs.unwrap_or(runs));
    crate::failure::note(format_args!(
        "{device} ({}), inputs at 1/{shrink} of their size",
        device.description()
    ));
    let mut timings = Vec::new();
    for (name, case) in cases {
        let device = if name.starts_with("cpu/") { Device::cpu() } else { device.clone() };
        let bench = Bench::new(device, shrink as usize, runs as usize, args.save.clone())?;
        timings.push((name.to_string(), case(&bench)?));
    }
    if sweeps {
        timings.extend(sweep::run(
            &Bench::new(device.clone(), shrink as usize, sweep_runs as usize, None)?,
            &matches,
        )?);
    }

    let columns = ["case", "ours_us", "floor_us", "share_of_floor", "gb_per_s"];
    context.write_table(&Output::stdout(), Format::Text, &columns, |table| {
        timings.iter().try_for_each(|(name, timing)| {
            let Timing { ours, floor, bytes } = *timing;
            let (ours, floor) = (ours.as_secs_f64() * 1e6, floor.map(|floor| floor.as_secs_f64() * 1e6));
            let round = |value: Option<f64>, scale: f64| {
                Cell::from(value.map(|value| (value * scale).round() / scale))
            };
            let (share, speed) = (timing.share(), bytes as f64 / ours / 1e3);
            table.row([
                name.as_str().into(),
                round(Some(ours), 1e2),
                round(floor, 1e2),
                round(share, 1e3),
                round(Some(speed), 1e1),
            ])
        })
    })
}
