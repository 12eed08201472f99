//! Uniform, two-point, blend and simulated binary crossover.

use warpline::{Device, Gene, Matrix, MatrixView, MatrixViewMut, Parents, Recombination};
use warpline_device::Float;
use warpline_device::kernels::genetic::tuning::THREADS;

use super::distribution::{assert_count, assert_follows};
use super::reference::{self, CROSSOVER, SEED};
use crate::harness::{Outcome, Trial, assert_refused, assert_same, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            genes_change_sides_where_the_draws_say, real_genes_spread_as_the_draws_say,
            exchanges_follow_their_distributions, spreads_follow_their_distributions,
            extreme_genes_end_within_the_bounds, empty_populations, bad_arguments_are_refused;
    ]
}

const RATE: f32 = 0.75;

/// Tells whether a child's gene is right, from the child's index, the gene's, the number of genes, and the gene in the
/// child, in its own parent and in the other.
type Judge<'a, T> = &'a dyn Fn(usize, usize, usize, [T; 3]) -> bool;

/// Crosses matrices with gaps and guards, side by side and through picks, on `device` and on the CPU.
fn check<T: Gene>(
    device: &Device,
    how: Recombination<T>,
    values: &dyn Fn(usize) -> Vec<T>,
    judge: Judge<T>,
) -> Outcome {
    let (vector, many) = (16 / size_of::<T>(), scaled(device, 40, 1 + THREADS as usize));
    let block = vector * THREADS as usize;
    let shapes = [
        (1, 3),
        (9, 1),
        (7, vector - 1),
        (many, vector),
        (13, 3 * vector + 1),
        (4, block - 1),
        (3, block + 1),
    ];
    // The first cell, and the multiple that the pitch is rounded up to, for the parents and the children.
    let places = [[(0, 16), (16, 32)], [(0, 1), (0, 1)], [(1, 7), (3, 5)]];
    for (case, (rows, genes)) in shapes.into_iter().flat_map(|shape| [shape; 3]).enumerate() {
        let [(from, from_pitch), (to, to_pitch)] =
            places[case % 3].map(|(first, unit)| (first, genes.next_multiple_of(unit)));
        let (source, guards) =
            (values(from + (rows - 1) * from_pitch + genes), random::values(2, to + rows * to_pitch + 9));
        let picks: Option<Vec<u64>> = (case % 2 == 1)
            .then(|| (0..rows).map(|child| reference::below(case, child, rows) as u64).collect());
        let cells_on = |device: &Device| {
            let (source, mut cells) = (device.upload(&source)?, device.upload(&guards)?);
            let picks = picks.as_ref().map(|picks| device.upload(picks)).transpose()?;
            let population = MatrixView::new(rows, genes, from_pitch, source.slice(from..)?)?;
            let parents =
                picks.as_ref().map_or(population.into(), |picks| Parents::picked(population, picks));
            let children = MatrixViewMut::new(rows, genes, to_pitch, cells.slice_mut(to..)?)?;
            device.recombine_into(parents, how, SEED, children)?;
            cells.download()
        };
        let (found, case) = (cells_on(device)?, format!("{how:?}, {rows} x {genes}, case {case}"));
        assert_same::<u8>(
            bytemuck::cast_slice(&found),
            bytemuck::cast_slice(&cells_on(&Device::cpu())?),
            &case,
        );

        let parent = |child: usize| {
            &source[from + picks.as_ref().map_or(child, |picks| picks[child] as usize) * from_pitch..]
                [..genes]
        };
        let mut expected = guards.clone();
        for child in 0..rows {
            let mut row = parent(child);
            if child ^ 1 < rows && (reference::below(CROSSOVER + child / 2, 0, 4) as f32) < 4.0 * RATE {
                let (own, other) = (row, parent(child ^ 1));
                row = &found[to + child * to_pitch..][..genes];
                let wrong =
                    (0..genes).find(|&gene| !judge(child, gene, genes, [row[gene], own[gene], other[gene]]));
                assert_eq!(wrong, None, "{case}: a gene of child {child}");
            }
            expected[to + child * to_pitch..][..genes].copy_from_slice(row);
        }
        assert_same::<u8>(bytemuck::cast_slice(&found), bytemuck::cast_slice(&expected), &case);
    }
    Ok(())
}

fn check_exchanges<T: Gene>(device: &Device) -> Outcome {
    let values = |len| random::values(1, len);
    check::<T>(device, Recombination::uniform(RATE), &values, &|child, gene, _, [found, own, other]| {
        let is_set = reference::draw(CROSSOVER + child / 2, 2 + gene / 64) >> (gene % 64) & 1 == 1;
        found == if is_set { other } else { own }
    })?;
    check::<T>(device, Recombination::two_point(RATE), &values, &|child, gene, genes, [found, own, other]| {
        let cut = |n| reference::below(CROSSOVER + child / 2, n, genes + 1);
        found == if (gene < cut(2)) == (gene < cut(3)) { own } else { other }
    })
}

fn genes_change_sides_where_the_draws_say(device: &Device) -> Outcome {
    check_exchanges::<u8>(device)?;
    check_exchanges::<i16>(device)?;
    check_exchanges::<u32>(device)?;
    check_exchanges::<u64>(device)
}

fn check_spreads<T: Gene + Float>(device: &Device) -> Outcome {
    let values = |len| random::floats(1, len).into_iter().map(|x| T::from((x % 2.0) as f32)).collect();
    let bounds = T::from(-0.75)..=T::from(1.5);
    let check_spread = |how, spread: fn(f64) -> f64| {
        check::<T>(device, how, &values, &|child, gene, _, genes| {
            let [found, own, other]: [f64; 3] = genes.map(Into::into);
            let bits = reference::draw(CROSSOVER + child / 2, 2 + gene / 2) >> (gene % 2 * 32);
            let beta = spread(reference::fraction(bits as u32));
            let exact = 0.5 * ((1.0 + beta) * own + (1.0 - beta) * other);
            (found - exact.clamp(-0.75, 1.5)).abs()
                < 1e-6 * (1.0 + own.abs() + other.abs()) * (1.0 + beta.abs())
        })
    };
    check_spread(Recombination::blend(RATE, 0.25, bounds.clone()), |u| 3.0 * u - 1.5)?;
    check_spread(Recombination::simulated_binary(RATE, 2.0, bounds), |u| {
        if u <= 0.5 { (2.0 * u).cbrt() } else { (0.5 / (1.0 - u)).cbrt() }
    })
}

fn real_genes_spread_as_the_draws_say(device: &Device) -> Outcome {
    check_spreads::<f32>(device)?;
    check_spreads::<f64>(device)
}

/// The first children of pairs whose genes are all 1 in the first parent and all -1 in the second.
fn first_children(
    device: &Device,
    pairs: usize,
    genes: usize,
    how: Recombination<f64>,
) -> warpline::Result<Vec<Vec<f64>>> {
    let parents =
        Matrix::from_vec(2 * pairs, genes, [vec![1.0; genes], vec![-1.0; genes]].concat().repeat(pairs))?;
    let children = device.recombine(&device.upload(parents)?, how, 11)?.download()?;
    Ok(children.iter_rows().step_by(2).map(<[f64]>::to_vec).collect())
}

fn exchanges_follow_their_distributions(device: &Device) -> Outcome {
    let pairs = 4000;
    let histogram = |how| -> warpline::Result<[usize; 16]> {
        let mut counts = [0; 16];
        for child in first_children(device, pairs, 4, how)? {
            counts[(0..4).map(|gene| usize::from(child[gene] < 0.0) << gene).sum::<usize>()] += 1;
        }
        Ok(counts)
    };
    let (uniform, two_point) =
        (histogram(Recombination::uniform(RATE))?, histogram(Recombination::two_point(RATE))?);
    for mask in 0..16 {
        let chance = |if_crossed: f64| 0.75 * if_crossed + if mask == 0 { 0.25 } else { 0.0 };
        assert_count(uniform[mask], pairs, chance(1.0 / 16.0), "uniform");
        let cuts = (0..25).filter(|cuts| (1usize << (cuts / 5)).abs_diff(1 << (cuts % 5)) == mask).count();
        assert_count(two_point[mask], pairs, chance(cuts as f64 / 25.0), "two-point");
    }
    Ok(())
}

fn spreads_follow_their_distributions(device: &Device) -> Outcome {
    let sample = |how| first_children(device, 100, 101, how).map(|children| children.concat());
    assert_follows(sample(Recombination::blend(1.0, 0.5, -9.0..=9.0))?, &|x| (x + 2.0) / 4.0, "blend");
    let chance = |beta: f64| if beta <= 1.0 { 0.5 * beta.powi(6) } else { 1.0 - 0.5 / beta.powi(6) };
    assert_follows(
        sample(Recombination::simulated_binary(1.0, 5.0, -99.0..=99.0))?,
        &chance,
        "simulated binary",
    );
    Ok(())
}

fn extreme_genes_end_within_the_bounds(device: &Device) -> Outcome {
    let genes = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, 1e-45, -0.0, 2.0];
    let parents = Matrix::from_rows(&genes.map(|gene| [genes, [gene; 8]]).concat())?;
    for bounds in [f32::MIN..=f32::MAX, 2.0..=2.0, -0.0..=0.0] {
        let blend = [0.0, f32::MAX].map(|alpha| Recombination::blend(1.0, alpha, bounds.clone()));
        let binary = [0.0, f32::MAX].map(|eta| Recombination::simulated_binary(1.0, eta, bounds.clone()));
        for how in blend.into_iter().chain(binary) {
            let on = |device: &Device| device.recombine(&device.upload(&parents)?, how, SEED)?.download();
            let (found, on_cpu) = (on(device)?.into_values(), on(&Device::cpu())?.into_values());
            assert!(found.iter().all(|gene| bounds.contains(gene)), "{how:?} gave {found:?}");
            assert_same::<u32>(
                bytemuck::cast_slice(&found),
                bytemuck::cast_slice(&on_cpu),
                format_args!("{how:?}"),
            );
        }
    }
    Ok(())
}

fn empty_populations(device: &Device) -> Outcome {
    for (rows, genes) in [(0, 0), (0, 5), (5, 0)] {
        let children =
            device.recombine(&device.zero_matrix::<u8>(rows, genes)?, Recombination::uniform(1.0), 1)?;
        assert_eq!(children.download()?, Matrix::from_vec(rows, genes, vec![])?);
    }
    Ok(())
}

fn bad_arguments_are_refused(device: &Device) -> Outcome {
    let (parents, uniform) = (device.zero_matrix::<f32>(4, 3)?, Recombination::uniform(0.5));
    let refused = |how, words: &[&str]| assert_refused(device.recombine(&parents, how, 1), words);
    for bad in [-0.1, f32::INFINITY, f32::NAN] {
        refused(Recombination::two_point(bad), &["crossover rate", "0 to 1"]);
        refused(Recombination::blend(0.5, bad, 0.0..=1.0), &["alpha", "at least 0"]);
        refused(Recombination::simulated_binary(0.5, bad, 0.0..=1.0), &["eta", "at least 0"]);
        refused(Recombination::blend(0.5, 0.5, 0.0..=bad), &["bounds", "empty or not finite"]);
        refused(Recombination::simulated_binary(0.5, 2.0, -bad..=0.0), &["bounds", "empty or not finite"]);
    }
    assert_refused(
        device.recombine_into(&parents, uniform, 1, &mut device.zero_matrix(4, 2)?),
        &["4 x 3", "4 x 2"],
    );
    assert_refused(device.new_stream()?.recombine(&parents, uniform, 1), &["another device"]);

    let picks = device.upload(&[0, 3, 1, 4, u64::MAX])?;
    assert_refused(
        device.recombine(Parents::picked(&device.zero_matrix(0, 3)?, &picks), uniform, 1),
        &["empty"],
    );
    // Of several bad picks, a GPU reports any one.
    for (genes, bad) in [0, 3, 100].into_iter().flat_map(|genes| [(genes, 4), (genes, u64::MAX)]) {
        let picks = device.upload(&[0, 3, 1, bad, 2])?;
        device.recombine(Parents::picked(&device.zero_matrix(4, genes)?, &picks), uniform, 1)?;
        assert_refused(device.wait(), &["position 3", "outside the population"]);
    }
    Ok(())
}
