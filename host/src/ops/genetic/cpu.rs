//! Selection, crossover and mutation on all cores, by the same rules as the kernels.

use std::ops::Range;

use rayon::prelude::*;
use warpline_device::kernels::genetic::mutation::Mutator;
use warpline_device::kernels::genetic::pairing::{drawn_cut, given_cut, seeded_cut};
use warpline_device::kernels::genetic::tournament::Rules;

use super::cuts::CutSource;
use crate::resident::{MatrixView, MatrixViewMut};
use crate::runtime::{Device, View};
use crate::sys::{GRAIN, copy, parallel};

/// Random draws in one task.
const DRAWS: usize = 8 << 10;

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
    let (genes, picks) = (width / gene_bytes, picks.map(View::host));
    let cut = |pair: usize| match cuts {
        CutSource::Given(cuts) => given_cut(cuts.host()[pair], genes),
        CutSource::Draws(rate, draws) => drawn_cut(draws.host()[pair], rate, genes),
        CutSource::Seed(rate, seed) => Some(seeded_cut(seed, pair, rate, genes)),
    };
    let row = |child: usize| {
        Some(picks.map_or(child, |picks| picks[child] as usize)).filter(|&row| row < parents.rows())
    };

    if picks.is_some()
        && let Some(child) = first(rows, |child| row(child).is_none())
    {
        device.defer_fault(CutSource::BAD_PICK, child);
    }
    if !matches!(cuts, CutSource::Seed(..))
        && let Some(pair) = first(rows / 2, |pair| cut(pair).is_none())
    {
        device.defer_fault(cuts.fault(), pair);
    }
    if width == 0 {
        return;
    }

    let cells = parents.cells().host();
    let parent = |child: usize| &cells[row(child).unwrap_or(0) * parents.pitch()..][..width];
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
