//! 128-bit integers, maths and other crates.

use approx::assert_relative_eq;
use sha2::{Digest, Sha256};
use warpline_cuda_std_kernels::libraries as kernels;

use super::runner::{Runner, Shape};
use crate::harness::{Outcome, Trial, assert_same};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![every_runner: wide_integers, digests, maths]
}

fn wide_integers(runner: &Runner) -> Outcome {
    let words = random::values::<[u128; 2]>(1, 500);
    let pairs = Vec::from_iter(words.iter().map(|&[a, b]| [a >> (b % 3 * 40), b >> (a % 128) | 2]));
    let (input, mut out) = (runner.device.upload(&pairs)?, runner.device.zeros::<[u128; 8]>(500)?);
    launch!(runner, kernels::wide, Shape::for_items(500), slice(&input), pointer(&mut out))?;
    assert_same(&out.download()?, &Vec::from_iter(pairs.into_iter().map(kernels::wide_results)), "results");
    Ok(())
}

fn digests(runner: &Runner) -> Outcome {
    let bytes = random::values::<u8>(2, 130);
    let (input, mut out) = (runner.device.upload(&bytes)?, runner.device.zeros::<[u8; 32]>(131)?);
    launch!(runner, kernels::digests, Shape::for_items(131), slice(&input), pointer(&mut out))?;
    let expected = (0..131).map(|len| Sha256::digest(&bytes[..len]).into());
    assert_same(&out.download()?, &Vec::from_iter(expected), "digests");
    Ok(())
}

fn maths(runner: &Runner) -> Outcome {
    // Exact in 16 bits, and each with its value of the error function.
    let (values, errors) = ([0.5_f32, 1.0, 2.0], [0.520_499_877_8, 0.842_700_792_9, 0.995_322_265]);
    let (input, mut out) = (runner.device.upload(&values)?, runner.device.zeros::<[f32; 10]>(3)?);
    launch!(runner, kernels::maths, Shape::for_items(3), slice(&input), pointer(&mut out))?;
    for ((found, x), error) in out.download()?.into_iter().zip(values.map(f64::from)).zip(errors) {
        let cospi = (x * std::f64::consts::PI).cos();
        let expected = [
            x.sqrt(),
            x.log2(),
            x.powf(1.5),
            error,
            cospi,
            x.exp(),
            0.6 * x.sin(),
            x / 2.0,
            x + 1.0,
            1.0 / x,
        ];
        assert_relative_eq!(found.map(f64::from)[..], expected[..], epsilon = 1e-7, max_relative = 1e-6);
    }
    Ok(())
}
