//! `warpline demo`: every job on generated data, checked against a plain loop on the CPU.

use std::time::Duration;

use rayon::prelude::*;
use warpline::{Cuts, Device, DeviceKind, Jagged, Matrix, NO_NODE, Sum, Tree};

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
type Demonstration = fn(&Device, usize) -> warpline::Result<Report>;

const JOBS: &[(&str, Demonstration)] = &[
    ("copy", copy),
    ("crossover", crossover),
    ("stencil", stencil),
    ("xorsum", xor_sum),
    ("jagged", jagged),
    ("tree", tree),
];

pub fn run(_: &Args, context: &Context) -> Result {
    let device = context.best_device()?;
    let bytes = match device.kind() {
        DeviceKind::Gpu => 256 << 20,
        DeviceKind::Emulator => 256 << 10,
        _ => 32 << 20,
    };
    // The tree takes the most memory: several times its input.
    let bytes = bytes.min(device.available_memory()? / 8);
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

fn crossover(device: &Device, bytes: usize) -> warpline::Result<Report> {
    const GENES: usize = 300;
    let pairs = bytes / GENES / 2;
    let rows = Matrix::from_vec(2 * pairs, GENES, inputs::values::<u8>(4, 2 * pairs * GENES))?;
    let points: Vec<u64> = (0..pairs).map(|pair| inputs::word(5, pair) % (GENES as u64 + 1)).collect();
    let (parents, cuts) = (device.upload(&rows)?, device.upload(&points)?);
    let mut children = device.crossover(&parents, Cuts::at(&cuts))?;
    children.view_mut().into_cells().fill_zero()?;
    let time = device.time(|| device.crossover_into(&parents, Cuts::at(&cuts), &mut children))?;
    let is_right = children.into_host()?.iter_rows().enumerate().all(|(row, child)| {
        let cut = points[row / 2] as usize;
        child[..cut] == rows[row][..cut] && child[cut..] == rows[row ^ 1][cut..]
    });
    Ok(Report { time, bytes: 2 * rows.values().len(), is_right })
}

/// Whole numbers below 16, whose sums here are exact in any order.
fn small_numbers(seed: u64, len: usize) -> Vec<f32> {
    inputs::floats(seed, len).into_iter().map(|value| (value * 16.0).floor()).collect()
}

fn jagged(device: &Device, bytes: usize) -> warpline::Result<Report> {
    let (mut offsets, mut end) = (vec![0], 0);
    while (end as usize) < bytes / size_of::<f32>() {
        end += inputs::word(6, offsets.len()) % 101;
        offsets.push(end);
    }
    let table = Jagged::from_parts(small_numbers(7, end as usize), offsets)?;
    let rows = device.upload(&table)?;
    let mut sums = device.reduce_rows(&rows, Sum)?;
    sums.view_mut().fill_zero()?;
    let time = device.time(|| device.reduce_rows_into(&rows, Sum, &mut sums))?;
    let is_right = table.iter_rows().map(|row| row.iter().sum::<f32>()).eq(sums.into_host()?);
    Ok(Report {
        time,
        bytes: size_of_val(table.values()) + table.rows() * (size_of::<u64>() + size_of::<f32>()),
        is_right,
    })
}

fn tree(device: &Device, bytes: usize) -> warpline::Result<Report> {
    let len = bytes / 32;
    let parent = |node| if node == 0 { NO_NODE } else { (inputs::word(8, node) % node as u64) as u32 };
    let forest = Tree::from_parents(&(0..len).map(parent).collect::<Vec<_>>(), &small_numbers(9, len))?;
    let tree = device.upload(&forest)?;
    let mut distances = device.root_distances(&tree, tree.values())?;
    distances.view_mut().fill_zero()?;
    let time = device.time(|| device.root_distances_into(&tree, tree.values(), &mut distances))?;
    let mut expected = vec![0.0; len];
    for node in 1..len {
        expected[node] = expected[forest.parents()[node] as usize] + forest.values()[node];
    }
    // Each node's parent and value are read, and its distance is written.
    Ok(Report { time, bytes: 12 * len, is_right: distances.into_host()? == expected })
}
