//! The kernels' numbers against `str::parse`.

use std::str::FromStr;

use fastrand::Rng;
use rayon::prelude::*;
use warpline::io::{Decimal, Real, Separator, TableReader};
use warpline::{Device, DeviceKind};

use super::samples::push_number;
use super::{read_on, stream};
use crate::harness::{Outcome, Trial, assert_refused, scaled};

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            random_numbers_have_the_standard_library_s_bits,
            each_power_of_ten_and_the_ends_of_the_range,
            halfway_cases_go_to_the_even_float_and_their_neighbours_do_not,
            a_number_past_the_range_is_refused;
        large: a_thousand_million_random_numbers;
    ]
}

/// Checks numbers with a line each, and that a device with kernels leaves none to the CPU.
#[track_caller]
fn check<T: Real + FromStr<Err: std::fmt::Debug>>(device: &Device, text: &str) -> Outcome {
    let reader = TableReader::new().separator(Separator::Blank).decimal(Decimal::Point).skip(0);
    let (read, by_kernels) = read_on::<T>(device, &reader, stream(text), text.len());
    let values = read?.into_parts().1.into_parts().0;
    let expected: Vec<T> = text.split_terminator('\n').map(|number| number.parse().unwrap()).collect();
    if bytemuck::cast_slice::<T, u8>(&values) != bytemuck::cast_slice::<T, u8>(&expected) {
        let differs =
            |&at: &usize| values.get(at).map(bytemuck::bytes_of) != Some(bytemuck::bytes_of(&expected[at]));
        let at = (0..expected.len()).find(differs).unwrap();
        panic!("{} is read as the {} {:e}", text.lines().nth(at).unwrap(), T::TYPE, values[at].into());
    }
    assert!(by_kernels || device.kind() == DeviceKind::Cpu, "the kernels declined some numbers");
    Ok(())
}

fn random_numbers(seed: u64, count: usize, fit_f32: bool) -> String {
    let (mut random, mut text) = (Rng::with_seed(seed), String::new());
    for _ in 0..count {
        push_number(&mut text, &mut random, fit_f32);
        text.push('\n');
    }
    text
}

fn random_numbers_have_the_standard_library_s_bits(device: &Device) -> Outcome {
    let count = scaled(device, 30_000, 200_000);
    check::<f64>(device, &random_numbers(1, count, false))?;
    check::<f32>(device, &random_numbers(2, count, true))
}

fn a_thousand_million_random_numbers(device: &Device) -> Outcome {
    // The reader's threads must not all be busy here.
    let pool = rayon::ThreadPoolBuilder::new().build()?;
    let millions = |seed: u64| {
        let device = device.new_stream().unwrap();
        match seed % 4 {
            0 => check::<f32>(&device, &random_numbers(seed, 1_000_000, true)).unwrap(),
            _ => check::<f64>(&device, &random_numbers(seed, 1_000_000, false)).unwrap(),
        }
    };
    pool.install(|| (0..1000).into_par_iter().for_each(millions));
    Ok(())
}

fn each_power_of_ten_and_the_ends_of_the_range(device: &Device) -> Outcome {
    let digits =
        ["1", "5", "9007199254740993", "9999999999999999999", "10000000000000000001", "2470328229206232721"];
    let powers = (-370..=310).flat_map(|power| digits.map(|digits| format!("{digits}e{power}")));
    let zeros = "0".repeat(800);
    let odd = "0 -0 0.0e999999999999 1e-999999999999 5. +.5 00012.50 nan -NaN +inf -INF 1.7976931348623158e308 \
               2.2250738585072011e-308 4.9e-324 3.4028235e38 1.1754942e-38 7.006492321624085e-46 7.0064923216240854e-46";
    let long = [format!("0.{zeros}1e801"), format!("1{zeros}e-800"), format!("{zeros}7.{zeros}")];
    let all: Vec<_> = powers.chain(odd.split(' ').map(Into::into)).chain(long).collect();
    let lines = |fits: fn(&str) -> bool| -> String {
        all.iter()
            .filter(|number| number.contains(['n', 'N']) || fits(number))
            .map(|number| format!("{number}\n"))
            .collect()
    };
    check::<f64>(device, &lines(|number| number.parse().is_ok_and(f64::is_finite)))?;
    check::<f32>(device, &lines(|number| number.parse().is_ok_and(f32::is_finite)))
}

/// The exact decimal form of the middle between two floats, by long addition and division.
fn middle(low: f64, high: f64) -> String {
    let [low, high] = [low, high].map(|float| format!("{float:01400.1080}").replace('.', "").into_bytes());
    let (mut sum, mut carry) = (vec![0; low.len()], 0);
    for at in (0..low.len()).rev() {
        let digit = low[at] - b'0' + high[at] - b'0' + carry;
        (sum[at], carry) = (digit % 10, digit / 10);
    }
    for digit in &mut sum {
        (*digit, carry) = (b'0' + (10 * carry + *digit) / 2, *digit % 2);
    }
    let (whole, fraction) = str::from_utf8(&sum).unwrap().split_at(sum.len() - 1080);
    format!("{}.{}", whole.trim_start_matches('0'), fraction.trim_end_matches('0'))
}

/// A middle, a number just above it, one just below, and the middle cut after a few digits.
fn around(middle: &str, random: &mut Rng) -> String {
    let last = middle.rfind(|digit| !matches!(digit, '0' | '.')).unwrap();
    let below = format!(
        "{}{}{}",
        &middle[..last],
        char::from(middle.as_bytes()[last] - 1),
        middle[last + 1..].replace('0', "9")
    );
    let first = middle.find(|digit| !matches!(digit, '0' | '.')).unwrap();
    let cut = &middle[..(first + random.usize(17..40)).max(middle.find('.').unwrap() + 1).min(middle.len())];
    let tail = "0".repeat(random.usize(..800));
    format!(
        "{middle}\n-{middle}{tail}1\n{below}999999999999999999999\n{cut}\n{}e-{}\n",
        middle.replace('.', ""),
        middle.len() - 1 - middle.find('.').unwrap()
    )
}

fn halfway_cases_go_to_the_even_float_and_their_neighbours_do_not(device: &Device) -> Outcome {
    let (mut random, mut wide, mut narrow) = (Rng::with_seed(3), String::new(), String::new());
    for round in 0..scaled(device, 150, 1500) {
        // Subnormal, near 1, where 19 digits can be a tie, and anywhere.
        let bits = match round % 4 {
            0 => random.u64(..1 << 53) >> random.u32(..53),
            1 => (1e-3 + random.f64()).to_bits(),
            2 => (2e15 * f64::from(random.u32(1..4000))).to_bits() + random.u64(..1000),
            _ => random.u64(..0x7fe << 52),
        };
        wide += &around(&middle(f64::from_bits(bits), f64::from_bits(bits + 1)), &mut random);
        let bits = [random.u32(..1 << 24) >> random.u32(..24), random.u32(..0x7f00_0000)][round % 2];
        narrow += &around(&middle(f32::from_bits(bits).into(), f32::from_bits(bits + 1).into()), &mut random);
    }
    check::<f64>(device, &wide)?;
    check::<f32>(device, &narrow)
}

fn a_number_past_the_range_is_refused(device: &Device) -> Outcome {
    let reader = TableReader::new();
    // Only all digits of the last of each show that it is not below the middle between the greatest float and infinity.
    for number in ["1e39", "-3.4028236e38", "340282356779733661637539395458142568448.0"] {
        let read = device.read_files::<f32>(&reader, [stream(format!("1 2\n3 {number}\n"))]);
        assert_refused(read, &["t:2:3", "range of f32"]);
    }
    for number in ["1e309", "1e99999999999", "1.7976931348623158079372897140530341508e308"] {
        assert_refused(
            device.read_files::<f64>(&reader, [stream(format!("1 {number}"))]),
            &["t:1:3", "range of f64"],
        );
    }
    Ok(())
}
