//! Gaussian and polynomial mutation.

use warpline::{Device, Gene, Matrix, MatrixViewMut, Mutation};
use warpline_device::Float;

use super::distribution::{self, assert_count, assert_follows};
use super::mutation::mutations;
use super::reference::{self, SEED};
use crate::harness::{Outcome, Trial, assert_refused, assert_same, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            genes_move_where_the_draws_say, steps_follow_their_distributions, extreme_genes_end_within_the_bounds,
            bad_arguments_are_refused;
    ]
}

const LOW: f64 = -0.75;
const HIGH: f64 = 1.5;

/// Deb's bounded polynomial mutation, as NSGA-II states it.
fn polynomial(gene: f64, eta: f64, u: f64) -> f64 {
    let (gene, range) = (gene.clamp(LOW, HIGH), HIGH - LOW);
    let (below, above) = ((gene - LOW) / range, (HIGH - gene) / range);
    let delta = if u < 0.5 {
        (2.0 * u + (1.0 - 2.0 * u) * (1.0 - below).powf(eta + 1.0)).powf(1.0 / (eta + 1.0)) - 1.0
    } else {
        1.0 - (2.0 * (1.0 - u) + 2.0 * (u - 0.5) * (1.0 - above).powf(eta + 1.0)).powf(1.0 / (eta + 1.0))
    };
    gene + delta * range
}

/// Mutates matrices with gaps and guards. `moved` gives a gene's new value from its old one and a draw.
fn check<T: Gene + Float>(
    device: &Device,
    mutation: &dyn Fn(f32) -> Mutation<T>,
    moved: &dyn Fn(f64, u64) -> f64,
) -> Outcome {
    // At a rate of 1 a block of 256 threads has 1024 genes.
    let cases = [
        (1.0, 3, 341, 0),
        (1.0, 1, 1025, 0),
        (0.3, scaled(device, 3, 150), 101, 3),
        (0.01, 40, 257, 1),
        (0.0, 3, 3, 0),
    ];
    for (rate, rows, columns, gap) in cases.into_iter().chain([(0.5, 0, 4, 0), (0.5, 4, 0, 0)]) {
        let pitch = columns + gap;
        let before: Vec<T> =
            random::floats(1, rows * pitch + 9).into_iter().map(|x| T::from((x % 2.0) as f32)).collect();
        let after_on = |device: &Device| {
            let mut cells = device.upload(&before)?;
            device.mutate(
                MatrixViewMut::new(rows, columns, pitch, cells.slice_mut(1..)?)?,
                mutation(rate),
                SEED,
            )?;
            cells.download()
        };
        let (found, case) = (after_on(device)?, format!("{:?}", mutation(rate)));
        assert_same::<u8>(
            bytemuck::cast_slice(&found),
            bytemuck::cast_slice(&after_on(&Device::cpu())?),
            &case,
        );
        let mut expected = before.clone();
        for (gene, draw) in mutations(rows * columns, 1, rate) {
            let cell = 1 + gene / columns * pitch + gene % columns;
            let exact = moved(before[cell].into(), draw).clamp(LOW, HIGH);
            assert!((found[cell].into() - exact).abs() < 1e-5, "{case}: {:?}, not {exact}", found[cell]);
            expected[cell] = found[cell];
        }
        assert_same::<u8>(bytemuck::cast_slice(&found), bytemuck::cast_slice(&expected), &case);
    }
    Ok(())
}

fn genes_move_where_the_draws_say(device: &Device) -> Outcome {
    let gaussian = |gene: f64, draw: u64| gene + 0.5 * reference::normal(draw);
    let of_index =
        |eta| move |gene, draw: u64| polynomial(gene, eta, reference::fraction((draw >> 32) as u32));
    check(device, &|rate| Mutation::gaussian(rate, 0.5, LOW as f32..=HIGH as f32), &gaussian)?;
    check(device, &|rate| Mutation::gaussian(rate, 0.5, LOW..=HIGH), &gaussian)?;
    check(device, &|rate| Mutation::polynomial(rate, 20.0, LOW as f32..=HIGH as f32), &of_index(20.0))?;
    check(device, &|rate| Mutation::polynomial(rate, 0.0, LOW..=HIGH), &of_index(0.0))
}

fn steps_follow_their_distributions(device: &Device) -> Outcome {
    let (genes, rate, start) = (40_000, 0.25, 1.0);
    let sample = |mutation| -> warpline::Result<Vec<f64>> {
        let mut population = device.upload(Matrix::from_vec(1, genes, vec![start; genes])?)?;
        device.mutate(&mut population, mutation, 5)?;
        let mut moved = population.download()?.into_values();
        moved.retain(|&gene| gene != start);
        assert_count(moved.len(), genes, rate.into(), "genes that mutated");
        Ok(moved)
    };
    let gaussian = |x| distribution::normal((x - start) / 3.0);
    assert_follows(sample(Mutation::gaussian(rate, 3.0, -99.0..=99.0))?, &gaussian, "Gaussian");

    // The density is (1 - |step| / range)^eta. Each side is cut off at its bound, and has half of the chance.
    let tail = |x: f64| (1.0 - (x - start).abs() / (HIGH - LOW)).powi(3);
    let beyond = |x, bound| 0.5 * (tail(x) - tail(bound)) / (1.0 - tail(bound));
    let polynomial = |x| if x < start { beyond(x, LOW) } else { 1.0 - beyond(x, HIGH) };
    assert_follows(sample(Mutation::polynomial(rate, 2.0, LOW..=HIGH))?, &polynomial, "polynomial");
    Ok(())
}

fn extreme_genes_end_within_the_bounds(device: &Device) -> Outcome {
    let genes = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, f64::MIN, 5e-324, -0.0, 2.0];
    let before = Matrix::from_rows(&[genes; 16])?;
    for bounds in [f64::MIN..=f64::MAX, 2.0..=2.0, -0.0..=0.0, 0.0..=1e-320] {
        let gaussian = [0.0, f64::MAX].map(|sigma| Mutation::gaussian(1.0, sigma, bounds.clone()));
        let polynomial = [0.0, f32::MAX].map(|eta| Mutation::polynomial(1.0, eta, bounds.clone()));
        for mutation in gaussian.into_iter().chain(polynomial) {
            let after_on = |device: &Device| {
                let mut population = device.upload(&before)?;
                device.mutate(&mut population, mutation, SEED)?;
                population.download().map(Matrix::into_values)
            };
            let (found, on_cpu) = (after_on(device)?, after_on(&Device::cpu())?);
            assert!(found.iter().all(|gene| bounds.contains(gene)), "{mutation:?} gave {found:?}");
            assert_same::<u64>(
                bytemuck::cast_slice(&found),
                bytemuck::cast_slice(&on_cpu),
                format_args!("{mutation:?}"),
            );
        }
    }
    Ok(())
}

fn bad_arguments_are_refused(device: &Device) -> Outcome {
    let mut population = device.zero_matrix::<f32>(2, 2)?;
    let mut refused =
        |mutation, words: &[&str]| assert_refused(device.mutate(&mut population, mutation, 1), words);
    for bad in [-0.1, f32::INFINITY, f32::NAN] {
        refused(Mutation::gaussian(bad, 1.0, 0.0..=1.0), &["mutation rate", "0 to 1"]);
        refused(Mutation::gaussian(0.0, bad, 0.0..=1.0), &["sigma", "at least 0"]);
        refused(Mutation::polynomial(0.5, bad, 0.0..=1.0), &["eta", "at least 0"]);
        refused(Mutation::gaussian(0.5, 1.0, 0.0..=bad), &["bounds", "empty or not finite"]);
        refused(Mutation::polynomial(0.5, 1.0, -bad..=0.0), &["bounds", "empty or not finite"]);
    }
    Ok(())
}
