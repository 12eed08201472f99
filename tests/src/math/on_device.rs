//! The functions in kernels.

use warpline::{Device, DeviceKind};
use warpline_device::Float;
use warpline_test_kernels::math::{self, FUNCTIONS, evaluate, in_each_direction};

use super::accuracy::same;
use super::arguments;
use crate::harness::{Outcome, scaled};

pub fn the_bits_are_the_hosts(device: &Device) -> Outcome {
    fn check<T: Float>(number: u32, pairs: &[[T; 2]], results: Vec<T>) {
        for (&[x, y], found) in pairs.iter().zip(results) {
            let (name, expected) = (FUNCTIONS[number as usize].name, evaluate(number, x, y));
            assert!(same(found, expected), "{name}({x:?}, {y:?}) is {found:?}, and {expected:?} on the host");
        }
    }
    let count = scaled(device, 50, 10_000);
    for (number, function) in (0..).zip(FUNCTIONS) {
        let mut singles = arguments::of_f32(function.name, count);
        singles.extend(arguments::special().iter().map(|pair| pair.map(|value| value as f32)));
        let mut out = device.zeros(singles.len())?;
        device.launch(math::evaluate_f32(), singles.len(), (number, &device.upload(&singles)?, &mut out))?;
        check(number, &singles, out.download()?);

        let doubles = [arguments::of_f64(function.name, count), arguments::special()].concat();
        let mut out = device.zeros(doubles.len())?;
        device.launch(math::evaluate_f64(), doubles.len(), (number, &device.upload(&doubles)?, &mut out))?;
        check(number, &doubles, out.download()?);
    }
    Ok(())
}

pub fn directed_rounding_is_the_hosts(device: &Device) -> Outcome {
    let mut pairs = [arguments::of_f64("", scaled(device, 50, 5000)), arguments::special()].concat();
    pairs.extend(arguments::of_f32("", scaled(device, 50, 5000)).iter().map(|pair| pair.map(f64::from)));
    let (mut singles, mut doubles) = (device.zeros(pairs.len() * 20)?, device.zeros(pairs.len() * 20)?);
    device.launch(math::directed(), pairs.len(), (&device.upload(&pairs)?, &mut singles, &mut doubles))?;
    let (singles, doubles) = (singles.download()?, doubles.download()?);
    for (&[x, y], (singles, doubles)) in pairs.iter().zip(singles.chunks(20).zip(doubles.chunks(20))) {
        let (narrow, wide) = (in_each_direction(x as f32, y as f32), in_each_direction(x, y));
        assert!(
            singles.iter().zip(narrow.as_flattened()).all(|(&a, &b)| same(a, b)),
            "{x:?}, {y:?}: {singles:?}"
        );
        assert!(
            doubles.iter().zip(wide.as_flattened()).all(|(&a, &b)| same(a, b)),
            "{x:?}, {y:?}: {doubles:?}"
        );
    }
    Ok(())
}

pub fn approximations_are_near(device: &Device) -> Outcome {
    let mut random = fastrand::Rng::with_seed(1);
    let pairs: Vec<_> = (0..500).map(|_| [0.05 + 3.0 * random.f32(), 0.05 + 2.0 * random.f32()]).collect();
    let mut out = device.zeros(pairs.len() * 12)?;
    device.launch(math::approximate(), pairs.len(), (&device.upload(&pairs)?, &mut out))?;
    let tolerance = if device.kind() == DeviceKind::Gpu { 2e-6 } else { 0.0 };
    for (index, [found, accurate]) in out.download()?.into_iter().enumerate() {
        let (pair, number) = (pairs[index / 12], index % 12);
        let is_near = (found - accurate).abs() <= tolerance * accurate.abs().max(1.0);
        assert!(is_near, "approximation {number} of {pair:?} is {found}, not {accurate}");
    }
    Ok(())
}

pub fn a_sample_of_all_f32(device: &Device) -> Outcome {
    sweep(device, if device.kind() == DeviceKind::Gpu { 1021 } else { 4_000_037 }).map(drop)
}

pub fn every_f32(device: &Device) -> Outcome {
    println!("{}", sweep(device, 1)?);
    Ok(())
}

/// Checks each function of one argument against its `f64` form, and returns a table of the greatest errors.
fn sweep(device: &Device, stride: u64) -> Result<String, Box<dyn std::error::Error>> {
    let (mut table, mut is_within) = (format!("\n{:16} {:>6} {:>6}  at\n", "function", "ulp", "bound"), true);
    for (number, function) in (0_u32..).zip(FUNCTIONS).filter(|(_, function)| function.arguments == 1) {
        let mut worst = device.zeros::<u64>(1)?;
        device.launch(
            math::sweep(),
            (1 << 20).min((1 << 27) / stride as usize),
            (number, stride, &mut worst),
        )?;
        let worst = worst.download()?[0];
        let (error, x) = (f32::from_bits((worst >> 32) as u32), f32::from_bits(worst as u32));
        // A correctly rounded result is up to half an ulp from the exact one. A sweep that did no work finds 0.
        let bound = function.bounds[0].max(0.5);
        is_within &= f64::from(error) <= bound && (error > 0.0 || function.bounds[0] == 0.0);
        table += &format!("{:16} {error:6.3} {bound:6.1}  {x:e}\n", function.name);
    }
    assert!(is_within, "{table}");
    Ok(table)
}
