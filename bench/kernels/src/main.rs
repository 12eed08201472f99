//! `kernels ptx` prints the kernels' PTX. `kernels cpu-saxpy` prints the microseconds that a kernel takes on the
//! CPU device, and those of a rayon loop. `kernels generation` times a genetic algorithm.

mod generation;

use std::time::Instant;

use rayon::prelude::*;
use warpline::{Device, Result};

/// The median of 21 runs, after one to warm up.
fn microseconds(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..22 {
        let start = Instant::now();
        work()?;
        times.push(start.elapsed().as_secs_f64() * 1e6);
    }
    times[1..].sort_by(f64::total_cmp);
    Ok(times[11])
}

fn cpu_saxpy() -> Result<()> {
    let (cpu, a) = (Device::cpu(), 0.75);
    let x: Vec<f32> = (0..10_000_000).map(|i| (i % 1000) as f32).collect();
    let (our_x, mut our_y, mut y) = (cpu.upload(&x)?, cpu.upload(&x)?, x.clone());
    let ours = microseconds(|| cpu.launch(kernels::saxpy(), x.len(), (a, &our_x, &mut our_y)))?;
    let theirs = microseconds(|| {
        y.par_iter_mut().zip(&x).for_each(|(y, x)| *y += a * x);
        Ok(())
    })?;
    assert!(our_y.download()? == y, "the results differ");
    println!("{ours} {theirs}");
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["ptx"] => print!("{}", include_str!(env!("WARPLINE_PTX"))),
        ["cpu-saxpy"] => cpu_saxpy()?,
        ["generation", rows, checked, repeats] => {
            generation::run(rows.parse()?, checked.parse()?, repeats.parse()?)?
        }
        _ => {
            eprintln!("Usage: kernels ptx | cpu-saxpy | generation ROWS CHECKED REPEATS");
            std::process::exit(2);
        }
    }
    Ok(())
}
