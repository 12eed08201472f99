//! Mutation.

use warpline::{Device, Gene, MatrixViewMut, Mutation};

use super::reference::{self, MUTATION, SEED};
use crate::harness::{Outcome, Trial, assert_refused, assert_same, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            bits_flip_where_the_draws_say, genes_are_reset_where_the_draws_say, every_site_mutates_at_the_rate,
            bad_arguments_are_refused;
        large: more_than_32_bits_of_genes;
    ]
}

/// Each mutation's site, and the draw for its value. Gaps come from the logarithm of their distribution.
pub fn mutations(genes: usize, sites_per_gene: usize, rate: f32) -> Vec<(usize, u64)> {
    let (rate, sites, mut found) = (f64::from(rate), genes * sites_per_gene, Vec::new());
    let length = (((4.0 / rate) as usize).min(65_535) / sites_per_gene).max(1) * sites_per_gene;
    for (segment, start) in (0..sites).step_by(length).enumerate() {
        let mut site = start as f64;
        for n in (0..).step_by(2) {
            let draw = reference::draw(MUTATION + segment, n) as f64 / 2f64.powi(64);
            site += (draw.ln() / (-rate).ln_1p()).floor();
            if rate == 0.0 || site >= sites.min(start + length) as f64 {
                break;
            }
            found.push((site as usize, reference::draw(MUTATION + segment, n + 1)));
            site += 1.0;
        }
    }
    found
}

/// Mutates matrices with gaps and guards. `change` makes a gene from itself, a site in it and a draw.
fn check<T: Gene>(
    device: &Device,
    sites_per_gene: usize,
    mutation: impl Fn(f32) -> Mutation<T>,
    change: impl Fn(T, usize, u64) -> T,
) -> Outcome {
    let many = scaled(device, 3, 400);
    let cases = [
        (1.0, 5, 7, 0),
        (0.3, many, 101, 3),
        (0.01, 40, 257, 0),
        (2e-5, 70, 3001, 5),
        (0.0, 3, 3, 0),
        (0.5, 0, 4, 0),
    ];
    for (rate, rows, columns, gap) in cases {
        let pitch = columns + gap;
        let mut expected = random::values::<T>(1, rows * pitch + 9);
        let mut cells = device.upload(&expected)?;
        device.mutate(
            MatrixViewMut::new(rows, columns, pitch, cells.slice_mut(1..)?)?,
            mutation(rate),
            SEED,
        )?;
        for (site, draw) in mutations(rows * columns, sites_per_gene, rate) {
            let gene = site / sites_per_gene;
            let cell = &mut expected[1 + gene / columns * pitch + gene % columns];
            *cell = change(*cell, site % sites_per_gene, draw);
        }
        let found = cells.download()?;
        assert_same::<u8>(
            bytemuck::cast_slice(&found),
            bytemuck::cast_slice(&expected),
            format_args!("{:?}", mutation(rate)),
        );
    }
    Ok(())
}

fn bits_flip_where_the_draws_say(device: &Device) -> Outcome {
    check::<u8>(device, 1, |rate| Mutation::flip_bits(rate, 1), |gene, _, _| gene ^ 1)?;
    check::<i16>(device, 11, |rate| Mutation::flip_bits(rate, 11), |gene, bit, _| gene ^ 1 << bit)?;
    check::<u32>(device, 32, |rate| Mutation::flip_bits(rate, 32), |gene, bit, _| gene ^ 1 << bit)?;
    check::<u64>(device, 64, |rate| Mutation::flip_bits(rate, 64), |gene, bit, _| gene ^ 1 << bit)
}

fn genes_are_reset_where_the_draws_say(device: &Device) -> Outcome {
    let between = |low: i128, high: i128, draw: u64| {
        low + ((u128::from(draw) * (high - low + 1) as u128) >> 64) as i128
    };
    check::<i8>(
        device,
        1,
        |rate| Mutation::reset(rate, -128..=127),
        |_, _, draw| between(-128, 127, draw) as i8,
    )?;
    check::<u16>(device, 1, |rate| Mutation::reset(rate, 7..=9), |_, _, draw| between(7, 9, draw) as u16)?;
    check::<i32>(device, 1, |rate| Mutation::reset(rate, -5..=-5), |_, _, _| -5)?;
    check::<i64>(
        device,
        1,
        |rate| Mutation::reset(rate, i64::MIN..=3),
        |_, _, draw| between(i64::MIN.into(), 3, draw) as i64,
    )?;
    check::<u64>(device, 1, |rate| Mutation::reset(rate, 0..=u64::MAX), |_, _, draw| draw)?;
    let mix = |low: f64, high: f64, draw: u64| {
        let share = (draw >> 11) as f64 / 2f64.powi(53);
        low * (1.0 - share) + high * share
    };
    check::<f32>(
        device,
        1,
        |rate| Mutation::reset(rate, -1.5..=4.0),
        |_, _, draw| mix(-1.5, 4.0, draw) as f32,
    )?;
    check::<f64>(
        device,
        1,
        |rate| Mutation::reset(rate, f64::MIN..=f64::MAX),
        |_, _, draw| mix(f64::MIN, f64::MAX, draw),
    )
}

fn every_site_mutates_at_the_rate(device: &Device) -> Outcome {
    // A row is one segment, so a bias towards either end of a segment would show.
    let (rows, rate) = (4000, 0.125);
    let mut population = device.zero_matrix::<u8>(rows, 4)?;
    device.mutate(&mut population, Mutation::flip_bits(rate, 8), 3)?;
    let population = population.download()?;
    for site in 0..32 {
        let flips = population.iter_rows().filter(|row| row[site / 8] >> (site % 8) & 1 == 1).count();
        assert!(flips.abs_diff(500) < 85, "site {site} flipped {flips} times");
    }
    Ok(())
}

fn bad_arguments_are_refused(device: &Device) -> Outcome {
    let (mut bytes, mut floats) = (device.zero_matrix::<u8>(2, 2)?, device.zero_matrix::<f32>(2, 2)?);
    for rate in [-0.1, 1.5, f32::NAN] {
        assert_refused(device.mutate(&mut bytes, Mutation::flip_bits(rate, 1), 1), &["rate", "0 to 1"]);
    }
    for bits in [0, 9] {
        assert_refused(device.mutate(&mut bytes, Mutation::flip_bits(0.5, bits), 1), &["1 to 8"]);
    }
    for range in [2.0..=1.0, 0.0..=f32::INFINITY, f32::NAN..=1.0] {
        assert_refused(device.mutate(&mut floats, Mutation::reset(0.5, range), 1), &["empty or not finite"]);
    }
    assert_refused(
        device.new_stream()?.mutate(&mut bytes, Mutation::flip_bits(0.5, 1), 1),
        &["another device"],
    );
    Ok(())
}

fn more_than_32_bits_of_genes(device: &Device) -> Outcome {
    let (rows, columns, rate) = (1_100_000, 4001, 1e-4);
    let mut population = device.zero_matrix::<u8>(rows, columns)?;
    device.mutate(&mut population, Mutation::flip_bits(rate, 1), SEED)?;
    let mut expected = vec![0; rows * columns];
    mutations(rows * columns, 1, rate).into_iter().for_each(|(site, _)| expected[site] = 1);
    assert!(population.download()?.values() == expected);
    Ok(())
}
