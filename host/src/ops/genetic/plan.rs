//! The plans of crossover. Selection and mutation are one plain launch each, and need none.

#![allow(unsafe_code)]

use bytemuck::Zeroable;
use warpline_device::kernels::genetic::mixing::Mixer;
use warpline_device::kernels::genetic::pairing::{Pairing, Source};
use warpline_device::kernels::genetic::tuning::{
    GATHERED_ROW, SHORT_ROW, THREADS, UNALIGNED_VECTORS, WORDS_OF_4, WORDS_OF_16,
};
use warpline_device::kernels::genetic::{Divisor, gathered, packed, part, recombination, strided, unaligned};

use super::Seed;
use super::cuts::CutSource;
use crate::error::Result;
use crate::resident::{MatrixView, MatrixViewMut};
use crate::runtime::{Device, Launch, View};

/// Crosses rows of genes of `gene_bytes` bytes.
pub fn crossover(
    device: &Device,
    parents: MatrixView<u8>,
    picks: Option<View<u64>>,
    cuts: CutSource,
    gene_bytes: usize,
    children: MatrixViewMut<u8>,
) -> Result<()> {
    let (rows, width) = (children.rows(), children.columns());
    let pairing = pairing(device, parents, picks, cuts, gene_bytes, children.view())?;
    let (from, to, pairs) = (parents.param(), children.param(), rows.div_ceil(2));
    let (from_address, to_address) = (from.cells().address(), to.cells().address());
    let alignment = 1 << (from_address | from.pitch() | to_address | to.pitch() | 16).trailing_zeros();
    let is_packed =
        picks.is_none() && [from.pitch(), to.pitch()] == [width; 2] && from_address % 16 == to_address % 16;
    if alignment < 16
        && is_packed
        && let Some((tiling, blocks)) = packed::Tiling::new(pairs, width)
    {
        let params = (from.cells(), pairing, tiling, to.cells());
        // SAFETY: the memory is that of the borrowed views, and `is_packed` states the kernel's terms.
        return unsafe {
            device.launch_params(packed::cross_packed(), Launch::blocks(blocks, THREADS), params)
        };
    }
    if alignment < 4 && to.pitch() == width && (GATHERED_ROW..SHORT_ROW).contains(&width) {
        let (tilings, blocks) = gathered::tilings(pairs, width);
        let params = (from, pairing, tilings, to);
        // SAFETY: the memory is that of the borrowed views. The shapes were checked, and the tilings are the kernel's own.
        return unsafe {
            device.launch_params(gathered::cross_gathered(), Launch::blocks(blocks, THREADS), params)
        };
    }
    // SAFETY: the memory is that of the borrowed views. The shapes were checked, the word suits the
    // alignment, and the tiling is the kernel's own.
    unsafe {
        let (kernel, words, count) = match alignment {
            16 => (strided::cross_by_16(), width / 16, WORDS_OF_16),
            4 | 8 => (strided::cross_by_4(), width / 4, WORDS_OF_4),
            _ if width < SHORT_ROW => (unaligned::cross_unaligned(), width.div_ceil(16), 1),
            _ => (unaligned::cross_unaligned(), width.div_ceil(16), UNALIGNED_VECTORS),
        };
        let (tiling, blocks) = part::Tiling::new(pairs, words, count);
        device.launch_params(kernel, Launch::blocks(blocks, THREADS), (from, pairing, tiling, to))
    }
}

/// Mixes pairs of rows that are not empty.
pub fn recombine(
    device: &Device,
    parents: MatrixView<u8>,
    picks: Option<View<u64>>,
    (rate, seed): (f32, Seed),
    mixer: &Mixer,
    children: MatrixViewMut<u8>,
) -> Result<()> {
    let pairing = pairing(device, parents, picks, CutSource::Seed(rate, seed), 1, children.view())?;
    let vectors = children.columns().div_ceil(16);
    let blocks = (children.rows().div_ceil(2) * vectors).div_ceil(THREADS as usize);
    let params = (parents.param(), pairing, *mixer, Divisor::new(vectors), children.param());
    // SAFETY: the memory is that of the borrowed views, and the shapes were checked.
    unsafe { device.launch_params(recombination::recombine(), Launch::blocks(blocks, THREADS), params) }
}

/// The kernels' parameter. Panics unless there is a parent, and the shapes agree.
fn pairing(
    device: &Device,
    parents: MatrixView<u8>,
    picks: Option<View<u64>>,
    cuts: CutSource,
    gene_bytes: usize,
    children: MatrixView<u8>,
) -> Result<Pairing> {
    let (rows, width) = (children.rows(), children.columns());
    assert!(
        parents.rows() > 0 && parents.columns() == width && picks.map_or(parents.rows(), View::len) == rows
    );
    let (source, entries, rate, seed) = match cuts {
        CutSource::Given(cuts) => (Source::Cuts, Some(cuts.cast()?), 0.0, Zeroable::zeroed()),
        CutSource::Draws(rate, draws) => (Source::Draws, Some(draws.cast()?), rate, Zeroable::zeroed()),
        CutSource::Seed(rate, seed) => (Source::Seed, None, rate, seed),
    };
    Ok(Pairing {
        picks: View::param_or_empty(picks),
        entries: View::param_or_empty(entries),
        bad_pick: device.faults(CutSource::BAD_PICK),
        bad_cut: device.faults(cuts.fault()),
        children: rows,
        genes: width / gene_bytes,
        gene_bytes,
        source,
        rate,
        seed,
    })
}
