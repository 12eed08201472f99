//! Crossover of a population.

use std::fmt::Debug;

use warpline::{Cuts, Device, DeviceMatrix, Matrix, MatrixView, MatrixViewMut, Parents, Pod};
use warpline_device::kernels::genetic::tuning::{
    GATHERED_VECTORS, LINE, PACKED_PAIRS, PACKED_TILE, SHORT_ROW, THREADS, UNALIGNED_VECTORS, WORDS_OF_4,
    WORDS_OF_16,
};

use super::reference::{self, CROSSOVER, SEED};
use crate::harness::{Outcome, Trial, assert_refused, assert_same, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            every_cut_of_short_rows, widths_around_tiles, pair_counts_around_tiles, genes_of_any_size,
            more_pairs_than_a_grid_has_rows, draws_decide_as_defined, a_seed_gives_the_documented_cuts,
            empty_populations, bad_data_on_the_device_is_reported, bad_arguments_are_refused;
        large: more_than_32_bits_of_bytes;
    ]
}

/// The parent that gene `gene` of child `child` comes from, as a position among the parents.
fn donor(child: usize, gene: usize, cuts: &[u64]) -> usize {
    match cuts.get(child / 2) {
        Some(&cut) if gene as u64 >= cut => child ^ 1,
        _ => child,
    }
}

/// Where a matrix lies in its buffer: the first cell, and the multiple that its pitch is rounded up to.
type Place = (usize, usize);

/// Places that reach each kernel: packed, packed off a vector, unlike offsets, and pitches of each alignment.
const PLACES: [(Place, Place); 6] = [
    ((0, 1), (0, 1)),
    ((5, 1), (117, 1)),
    ((1, 1), (2, 1)),
    ((0, 16), (16, 32)),
    ((4, 4), (0, 12)),
    ((0, 7), (3, 1)),
];

/// Crosses side by side and through picks, and compares whole buffers, so that gaps and guards count.
fn check<T: Pod + PartialEq + Debug>(
    device: &Device,
    rows: usize,
    genes: usize,
    (from, to): (Place, Place),
) -> Outcome {
    let mut random = fastrand::Rng::with_seed((rows * genes) as u64);
    let (from_pitch, to_pitch) = (genes.next_multiple_of(from.1), genes.next_multiple_of(to.1));
    let source = random::values::<T>(1, from.0 + (rows - 1) * from_pitch + genes);
    let cut = |pair: usize| {
        if rows / 2 > genes {
            pair % (genes + 1)
        } else {
            [0, genes].get(pair.wrapping_sub(2)).map_or(random.usize(..=genes), |&cut| cut)
        }
    };
    let cuts: Vec<u64> = (0..rows / 2).map(cut).map(|cut| cut as u64).collect();
    let picks: Vec<u64> = (0..rows).map(|_| random.u64(..rows as u64)).collect();
    let on_device = (device.upload(&source)?, device.upload(&cuts)?, device.upload(&picks)?);
    let population = MatrixView::new(rows, genes, from_pitch, on_device.0.slice(from.0..)?)?;

    for picked in [false, true] {
        let mut expected = random::values::<T>(2, to.0 + rows * to_pitch + 32);
        let mut cells = device.upload(&expected)?;
        let parents = if picked { Parents::picked(population, &on_device.2) } else { population.into() };
        let children = MatrixViewMut::new(rows, genes, to_pitch, cells.slice_mut(to.0..)?)?;
        device.crossover_into(parents, Cuts::at(&on_device.1), children)?;
        for child in 0..rows {
            let cut = cuts.get(child / 2).map_or(genes, |&cut| cut as usize);
            for (first, end) in [(0, cut), (cut, genes)] {
                let parent = donor(child, first, &cuts);
                let row = if picked { picks[parent] as usize } else { parent };
                expected[to.0 + child * to_pitch..][first..end]
                    .copy_from_slice(&source[from.0 + row * from_pitch..][first..end]);
            }
        }
        assert_same(
            &cells.download()?,
            &expected,
            format_args!("{rows} x {genes}, {from:?} to {to:?}, picked: {picked}"),
        );
    }
    Ok(())
}

fn check_everywhere<T: Pod + PartialEq + Debug>(device: &Device, rows: usize, genes: usize) -> Outcome {
    PLACES.into_iter().try_for_each(|places| check::<T>(device, rows, genes, places))
}

fn every_cut_of_short_rows(device: &Device) -> Outcome {
    (1..=36).try_for_each(|genes| check_everywhere::<u8>(device, 2 * genes + 2 + genes % 2, genes))?;
    (1..=3).try_for_each(|rows| check_everywhere::<u8>(device, rows, 5))
}

fn widths_around_tiles(device: &Device) -> Outcome {
    let pieces =
        [4 * WORDS_OF_4, 16 * WORDS_OF_16, 16 * UNALIGNED_VECTORS].map(|bytes| bytes * THREADS as usize);
    let edges = [
        &pieces[..],
        &[
            300,
            SHORT_ROW,
            pieces[1] / 2,
            pieces[1] + 16,
            pieces[2] + 16,
            2 * pieces[2],
            (PACKED_TILE - LINE) / 2,
        ],
    ]
    .concat();
    random::around(&edges).into_iter().try_for_each(|genes| check_everywhere::<u8>(device, 3, genes))?;
    check_everywhere::<u8>(device, 9, scaled(device, 9001, 1_100_001))
}

fn pair_counts_around_tiles(device: &Device) -> Outcome {
    // A row of 33 bytes spans three vectors, and one of 241 bytes sixteen, which fill a tile.
    let gathered =
        [(33, 3), (241, 16)].map(|(genes, vectors)| (genes, GATHERED_VECTORS * THREADS as usize / vectors));
    let others = [(3, THREADS as usize), (3, PACKED_PAIRS), (300, 24), (301, 26), (64, 128)];
    for (genes, pairs) in others.into_iter().chain(gathered) {
        (2 * pairs - 1..=2 * pairs + 2).try_for_each(|rows| check_everywhere::<u8>(device, rows, genes))?;
    }
    Ok(())
}

fn genes_of_any_size(device: &Device) -> Outcome {
    for (rows, genes) in [(41, 19), (9, 601)] {
        check_everywhere::<u16>(device, rows, genes)?;
        check_everywhere::<u32>(device, rows, genes)?;
        check_everywhere::<u64>(device, rows, genes)?;
        check_everywhere::<[u8; 3]>(device, rows, genes)?;
    }
    Ok(())
}

fn more_pairs_than_a_grid_has_rows(device: &Device) -> Outcome {
    check::<u8>(device, 140_001, scaled(device, 3, 300), PLACES[0])
}

/// The cut of each pair, as its first child shows it. One that is not crossed shows `genes`.
fn cuts_made(device: &Device, pairs: usize, genes: usize, cuts: Cuts) -> warpline::Result<Vec<usize>> {
    let parents =
        Matrix::from_vec(2 * pairs, genes, (0..2 * pairs * genes).map(|i| (i / genes % 2) as u8).collect())?;
    let children = device.crossover(&device.upload(parents)?, cuts)?.download()?;
    Ok((0..pairs).map(|pair| children[2 * pair].iter().filter(|&&gene| gene == 0).count()).collect())
}

fn draws_decide_as_defined(device: &Device) -> Outcome {
    let below_one = 1.0f32.next_down();
    let draws = device.upload(&[
        [0.0, 0.0],
        [0.25, 0.5],
        [0.25, 1.0],
        [0.25, below_one],
        [0.5, 0.25],
        [1.0, 0.25],
    ])?;
    assert_eq!(cuts_made(device, 6, 10, Cuts::from_draws(0.5, &draws))?, [0, 5, 10, 9, 10, 10]);
    assert_eq!(cuts_made(device, 6, 16, Cuts::from_draws(1.0, &draws))?, [0, 8, 16, 15, 4, 16]);
    assert_eq!(cuts_made(device, 6, 10, Cuts::from_draws(0.0, &draws))?, [10; 6]);
    Ok(())
}

fn a_seed_gives_the_documented_cuts(device: &Device) -> Outcome {
    for (rate, genes) in [(0.0, 9), (0.7, 37), (0.7, 48), (1.0, 3)] {
        let cut = |pair| match (reference::below(CROSSOVER + pair, 0, 1 << 24) as f32) < rate * 16_777_216.0 {
            true => reference::below(CROSSOVER + pair, 1, genes),
            false => genes,
        };
        let expected: Vec<_> = (0..1500).map(cut).collect();
        assert_same(&cuts_made(device, 1500, genes, Cuts::random(rate, SEED))?, &expected, rate);
    }
    Ok(())
}

fn empty_populations(device: &Device) -> Outcome {
    for (rows, genes) in [(0, 0), (0, 5), (5, 0)] {
        let (parents, cuts) = (device.zero_matrix::<u16>(rows, genes)?, device.zeros(rows / 2)?);
        for cuts in [Cuts::at(&cuts), Cuts::random(0.5, 1)] {
            let children = device.crossover(&parents, cuts)?.download()?;
            assert_eq!((children.rows(), children.columns()), (rows, genes));
        }
    }
    Ok(())
}

fn bad_data_on_the_device_is_reported(device: &Device) -> Outcome {
    for genes in [0, 5, 16] {
        let parents = device.zero_matrix::<u8>(4, genes)?;
        for bad in [genes as u64 + 1, 1 << 32, u64::MAX] {
            let children = device.crossover(&parents, Cuts::at(&device.upload(&[0, bad])?))?;
            assert_refused(children.download(), &["cut of pair 1", "past the end"]);
        }
        for bad in [4, 1 << 32, u64::MAX] {
            device
                .crossover(Parents::picked(&parents, &device.upload(&[3, 0, bad])?), Cuts::random(0.5, 1))?;
            assert_refused(device.wait(), &["parent index at position 2"]);
        }
        for bad in [[f32::NAN, 0.5], [0.5, -0.1], [0.0, 1.5]] {
            device.crossover(&parents, Cuts::from_draws(1.0, &device.upload(&[bad, [0.0; 2]])?))?;
            assert_refused(device.wait(), &["draw of pair 0"]);
        }
    }
    check::<u8>(device, 4, 5, PLACES[0])
}

fn bad_arguments_are_refused(device: &Device) -> Outcome {
    let (parents, three) = (device.zero_matrix::<u8>(4, 5)?, device.zeros::<u64>(3)?);
    let (other, random) = (device.new_stream()?, Cuts::random(0.5, 1));
    assert_refused(device.crossover(&parents, Cuts::at(&three)), &["2 pairs", "cuts has 3"]);
    assert_refused(device.crossover(&parents, Cuts::from_draws(0.5, &device.zeros(1)?)), &["draws has 1"]);
    for rate in [-0.1, 1.5, f32::NAN] {
        assert_refused(device.crossover(&parents, Cuts::random(rate, 1)), &["rate", "0 to 1"]);
    }
    assert_refused(
        device.crossover_into(&parents, random, &mut device.zero_matrix(4, 6)?),
        &["4 x 5", "4 x 6"],
    );
    assert_refused(
        device.crossover(Parents::picked(&device.zero_matrix::<u8>(0, 5)?, &three), random),
        &["empty"],
    );
    assert_refused(other.crossover(&parents, random), &["population", "another device"]);
    assert_refused(device.crossover(&parents, Cuts::at(&other.zeros(2)?)), &["cuts", "another device"]);
    assert_refused(
        device.crossover(Parents::picked(&parents, &other.zeros(2)?), random),
        &["picks", "another device"],
    );
    assert_refused(
        device.crossover_into(&parents, random, &mut other.zero_matrix(4, 5)?),
        &["children", "another device"],
    );
    Ok(())
}

fn more_than_32_bits_of_bytes(device: &Device) -> Outcome {
    let source = random::values::<u8>(3, 2 * ((1 << 32) + 4096));
    let cells = device.upload(&source)?;
    for (rows, genes, picked) in
        [(14_400_001, 300, false), (14_400_001, 301, true), (2, source.len() / 2, false)]
    {
        let cuts: Vec<_> = (0..rows / 2).map(|pair| (genes - (pair * 7 + 9) % 300) as u64).collect();
        let picks = device.upload((0..rows as u64).rev().collect::<Vec<_>>())?;
        let population = MatrixView::new(rows, genes, genes, &cells)?;
        let parents = if picked { Parents::picked(population, &picks) } else { population.into() };
        let mut children = DeviceMatrix::from_buffer(rows, genes, device.zeros(rows * genes)?)?;
        device.crossover_into(parents, Cuts::at(&device.upload(&cuts)?), &mut children)?;
        let parent = |child: usize| &source[if picked { rows - 1 - child } else { child } * genes..][..genes];
        for (child, found) in children.download()?.iter_rows().enumerate() {
            let cut = cuts.get(child / 2).map_or(genes, |&cut| cut as usize);
            let (head, tail) = (parent(child), parent(donor(child, genes, &cuts)));
            assert!(
                found[..cut] == head[..cut] && found[cut..] == tail[cut..],
                "child {child} of {genes} genes"
            );
        }
    }
    Ok(())
}
