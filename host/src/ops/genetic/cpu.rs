//! Selection, crossover and mutation on all cores, by the same rules as the kernels.

use std::ops::Range;

use rayon::prelude::*;
use warpline_device::kernels::genetic::mixing::{Mixer, PairDraws};
use warpline_device::kernels::genetic::mutation::Mutator;
use warpline_device::kernels::genetic::pairing::{drawn_cut, given_cut, seeded_cut};
use warpline_device::kernels::genetic::perturbation::Step;
use warpline_device::kernels::genetic::tournament::Rules;

use super::Seed;
use super::cuts::CutSource;
use crate::resident::{MatrixView, MatrixViewMut};
use crate::runtime::{Device, View};
use crate::sys::{GRAIN, copy, parallel};

/// Random draws in one task.
const DRAWS: usize = 8 << 10;
/// The bytes of a row that are mixed at once.
const VECTOR: usize = 16;

/// Finds the parent of each child. A pick outside the population is a fault, and stands for row 0.
fn parent_of<'a>(
    device: &Device,
    parents: MatrixView<'a, u8>,
    picks: Option<View<'a, u64>>,
) -> impl Fn(usize) -> &'a [u8] + Sync {
    let (picks, cells) = (picks.map(View::host), parents.cells().host());
    let (population, width, pitch) = (parents.rows(), parents.columns(), parents.pitch());
    if let Some(picks) = picks
        && let Some(child) = first(picks.len(), |child| picks[child] as usize >= population)
    {
        device.defer_fault(CutSource::BAD_PICK, child);
    }
    move |child| {
        let row = picks.map_or(child, |picks| picks[child] as usize);
        &cells[if row < population { row * pitch } else { 0 }..][..width]
    }
}

/// Crosses rows of genes of `gene_bytes` bytes.
pub fn crossover(
    device: &Device,
    parents: MatrixView<u8>,
    picks: Option<View<u64>>,
    cuts: CutSource,
    gene_bytes: usize,
    children: MatrixViewMut<u8>,
) {
    let (rows, width, pitch) = (children.rows(), children.columns(), children.pitch());
    let (genes, parent) = (width / gene_bytes, parent_of(device, parents, picks));
    let cut = |pair: usize| match cuts {
        CutSource::Given(cuts) => given_cut(cuts.host()[pair], genes),
        CutSource::Draws(rate, draws) => drawn_cut(draws.host()[pair], rate, genes),
        CutSource::Seed(rate, seed) => Some(seeded_cut(seed, pair, rate, genes)),
    };
    if !matches!(cuts, CutSource::Seed(..))
        && let Some(pair) = first(rows / 2, |pair| cut(pair).is_none())
    {
        device.defer_fault(cuts.fault(), pair);
    }
    if width == 0 {
        return;
    }

    let pairs = children.into_cells().host().par_chunks_mut(2 * pitch).enumerate();
    pairs.with_min_len((GRAIN / width).clamp(1, DRAWS)).for_each(|(pair, children)| {
        if 2 * pair + 1 == rows {
            return copy::bytes(parent(2 * pair), children);
        }
        let cut = cut(pair).unwrap_or(genes) * gene_bytes;
        let (a, b) = (parent(2 * pair), parent(2 * pair + 1));
        for (start, head, tail) in [(0, a, b), (pitch, b, a)] {
            copy::bytes(&head[..cut], &mut children[start..start + cut]);
            copy::bytes(&tail[cut..], &mut children[start + cut..start + width]);
        }
    });
}

/// Mixes pairs of rows that are not empty.
pub fn recombine(
    device: &Device,
    parents: MatrixView<u8>,
    picks: Option<View<u64>>,
    (rate, seed): (f32, Seed),
    mixer: &Mixer,
    children: MatrixViewMut<u8>,
) {
    let (rows, width, pitch) = (children.rows(), children.columns(), children.pitch());
    let parent = parent_of(device, parents, picks);
    let per_task = DRAWS.div_ceil(width.div_ceil(VECTOR));
    parallel::for_chunks(children.into_cells().host(), 2 * pitch * per_task, &|task, children| {
        for (pair, children) in (task * per_task..).zip(children.chunks_mut(2 * pitch)) {
            if 2 * pair + 1 == rows {
                return copy::bytes(parent(2 * pair), children);
            }
            let (a, b, (first, second)) =
                (parent(2 * pair), parent(2 * pair + 1), children.split_at_mut(pitch));
            let (first, second) = (&mut first[..width], &mut second[..width]);
            if let Some(draws) = PairDraws::if_crossed(seed, pair, rate) {
                mix_pair(mixer, &draws, [a, b], [first, second]);
            } else {
                copy::bytes(a, first);
                copy::bytes(b, second);
            }
        }
    });
}

fn mix_pair(mixer: &Mixer, draws: &PairDraws, [a, b]: [&[u8]; 2], [first, second]: [&mut [u8]; 2]) {
    let (mut number, mut bits) = (1, draws.block(1));
    let mut mix = |column: usize, parents: [[u8; VECTOR]; 2]| -> [[u8; VECTOR]; 2] {
        if mixer.block_number(column) != number {
            number = mixer.block_number(column);
            bits = draws.block(number);
        }
        bytemuck::cast(mixer.mix(column, bits, bytemuck::cast(parents)))
    };
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks(), b.as_chunks());
    let ((first, first_rest), (second, second_rest)) = (first.as_chunks_mut(), second.as_chunks_mut());
    for vector in 0..a.len() {
        [first[vector], second[vector]] = mix(vector * VECTOR, [a[vector], b[vector]]);
    }
    if let len @ 1.. = a_rest.len() {
        let mut padded = [[0; VECTOR]; 2];
        padded[0][..len].copy_from_slice(a_rest);
        padded[1][..len].copy_from_slice(b_rest);
        let mixed = mix(a.len() * VECTOR, padded);
        first_rest.copy_from_slice(&mixed[0][..len]);
        second_rest.copy_from_slice(&mixed[1][..len]);
    }
}

fn first(count: usize, is_bad: impl Fn(usize) -> bool + Sync) -> Option<usize> {
    let tasks = (0..count.div_ceil(GRAIN)).into_par_iter();
    tasks.find_map_first(|task| (task * GRAIN..count.min((task + 1) * GRAIN)).find(|&index| is_bad(index)))
}

/// Holds a tournament for each of `winners`.
pub fn select<T: Copy + PartialOrd + Sync>(fitness: &[T], rules: Rules, winners: &mut [u64]) {
    let per_task = DRAWS.div_ceil(rules.size as usize);
    parallel::for_chunks(winners, per_task, &|task, winners| {
        for (index, winner) in (task * per_task..).zip(winners) {
            *winner = rules.winner(index, fitness.len(), |row| fitness[row]);
        }
    });
}

/// Moves the floats of `gene_bytes` bytes in the cells of a matrix, whose pitch counts floats.
pub fn perturb(mutator: &Mutator, step: &Step, cells: &mut [u8], gene_bytes: usize, pitch: usize) {
    let place = |segment| mutator.start(segment, pitch) * gene_bytes;
    let is_small = |segments: Range<usize>| segments.len() <= DRAWS / 8;
    parallel::divide(0..mutator.segments(), cells, &place, &is_small, &|segments, cells| {
        let origin = mutator.start(segments.start, pitch);
        for segment in segments {
            mutator.for_genes(segment, pitch, |cell, draw| {
                if gene_bytes == 4 {
                    let gene = &mut cells.as_chunks_mut().0[cell - origin];
                    *gene = (step.take(f32::from_ne_bytes(*gene).into(), draw) as f32).to_ne_bytes();
                } else {
                    let gene = &mut cells.as_chunks_mut().0[cell - origin];
                    *gene = step.take(f64::from_ne_bytes(*gene), draw).to_ne_bytes();
                }
            });
        }
    });
}

/// Mutates the cells of a matrix.
pub fn mutate<const BYTES: usize>(mutator: &Mutator, cells: &mut [[u8; BYTES]], pitch: usize) {
    mutate_segments(mutator, 0..mutator.segments(), cells, pitch);
}

/// `cells` starts where the first of `segments` does.
fn mutate_segments<const BYTES: usize>(
    mutator: &Mutator,
    segments: Range<usize>,
    cells: &mut [[u8; BYTES]],
    pitch: usize,
) {
    let origin = mutator.start(segments.start, pitch);
    if segments.len() > DRAWS / 8 {
        let middle = segments.start.midpoint(segments.end);
        let (front, back) = cells.split_at_mut(mutator.start(middle, pitch) - origin);
        parallel::join(&mut || mutate_segments(mutator, segments.start..middle, front, pitch), &mut || {
            mutate_segments(mutator, middle..segments.end, back, pitch)
        });
        return;
    }
    for segment in segments {
        mutator.walk::<BYTES>(segment, pitch, |cell, flip, bits| {
            for (byte, new) in cells[cell - origin].iter_mut().zip(bits.to_le_bytes()) {
                *byte = if flip { *byte ^ new } else { new };
            }
        });
    }
}
