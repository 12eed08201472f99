//! Reducing and scanning columns, through the same levels of bands as the GPU.

use std::ops::Range;

use crate::resident::BandLevel;
use warpline_device::operator::Operator;

use super::fold::is_one_task;
use crate::resident::Bands;
use crate::sys::parallel::{divide, for_chunks};
use crate::sys::with_simd;

/// The columns of a band that are worked on together. Their states stay in the nearest cache.
const STRIP: usize = 256;

/// One level's part of the index.
#[derive(Clone, Copy)]
struct Tables<'a> {
    /// The offsets of the level's rows.
    offsets: &'a [u64],
    first_rows: &'a [u64],
    first_cells: &'a [u64],
    origins: &'a [u64],
}

impl<'a> Tables<'a> {
    fn new(bands: &'a Bands, offsets: &'a [u64], height: usize) -> Self {
        let (index, level) = (bands.index().host(), bands.levels()[height]);
        let first_cells = |level: BandLevel| &index[level.first_cells..=level.first_cells + level.bands];
        Self {
            offsets: height.checked_sub(1).map_or(offsets, |below| first_cells(bands.levels()[below])),
            first_rows: &index[level.first_rows..=level.first_rows + level.bands],
            first_cells: first_cells(level),
            origins: &index[level.origins..level.origins + level.bands],
        }
    }

    /// Each row of a band, and where it holds those of `columns` that it has.
    #[inline(always)]
    fn rows(self, band: usize, columns: Range<usize>) -> impl Iterator<Item = (u64, Range<usize>)> {
        (self.first_rows[band]..self.first_rows[band + 1]).map(move |row| {
            let (start, end) = (self.offsets[row as usize] as usize, self.offsets[row as usize + 1] as usize);
            (row, end.min(start + columns.start)..end.min(start + columns.end))
        })
    }

    /// Folds each cell from `identity`, and writes what `finish` makes of it and its origin.
    fn fold<E: Copy + Sync, S: Copy + Sync, R: Send>(
        self,
        source: &[E],
        out: &mut [R],
        identity: S,
        push: impl Fn(S, E, u64) -> S + Sync,
        finish: impl Fn(S, u64) -> R + Sync,
    ) {
        for_chunks(out, STRIP, &|strip, mut out| {
            let (mut cell, mut states) = (strip * STRIP, [identity; STRIP]);
            let mut band = self.first_cells.partition_point(|&first| first as usize <= cell) - 1;
            while !out.is_empty() {
                let column = cell - self.first_cells[band] as usize;
                let len = out.len().min(self.first_cells[band + 1] as usize - cell);
                let states = &mut states[cell % STRIP..][..len];
                with_simd(
                    #[inline(always)]
                    || {
                        for (row, places) in self.rows(band, column..column + len) {
                            for (state, &element) in states.iter_mut().zip(&source[places]) {
                                *state = push(*state, element, row);
                            }
                        }
                    },
                );
                for (result, &state) in out.iter_mut().zip(&*states) {
                    *result = finish(state, self.origins[band]);
                }
                (out, cell, band) = (&mut out[len..], cell + len, band + 1);
            }
        });
    }

    /// Walks down each cell from its seed. `step` gets the state, the element's place, its row, its
    /// origin, and its slot of `out`.
    fn sweep<S: Copy + Sync, R: Send>(
        self,
        seeds: Option<&[S]>,
        out: &mut [R],
        identity: S,
        step: impl Fn(S, usize, u64, u64, &mut R) -> S + Sync,
    ) {
        let place = |band: usize| self.offsets[self.first_rows[band] as usize] as usize;
        divide(0..self.origins.len(), out, &place, &|bands| is_one_task(bands, place), &|bands, out| {
            let (base, mut states) = (place(bands.start), [identity; STRIP]);
            for band in bands {
                let (first, end) = (self.first_cells[band] as usize, self.first_cells[band + 1] as usize);
                for cell in (first..end).step_by(STRIP) {
                    let states = &mut states[..STRIP.min(end - cell)];
                    match seeds {
                        Some(seeds) => states.copy_from_slice(&seeds[cell..cell + states.len()]),
                        None => states.fill(identity),
                    }
                    for (row, places) in self.rows(band, cell - first..cell - first + states.len()) {
                        let slots = &mut out[places.start - base..places.end - base];
                        for ((state, slot), place) in states.iter_mut().zip(slots).zip(places) {
                            *state = step(*state, place, row, self.origins[band], slot);
                        }
                    }
                }
            }
        });
    }
}

/// The rows whose columns are worked on.
pub struct Columns<'a, T> {
    pub values: &'a [T],
    pub offsets: &'a [u64],
    pub bands: &'a Bands,
}

impl<T: Copy + Sync> Columns<'_, T> {
    /// `states` has room for [`Bands::states`].
    pub fn reduce<O: Operator<T>>(&self, operator: O, states: &mut [O::State], out: &mut [O::Output]) {
        let top = self.climb(operator, states);
        self.fold(operator, top, states, out, |state, origin| operator.finish(state, origin));
    }

    /// `states` has room for [`Bands::states`].
    pub fn scan<O: Operator<T>>(&self, operator: O, states: &mut [O::State], out: &mut [O::Output]) {
        let (top, levels) = (self.climb(operator, states), self.bands.levels());
        for height in (0..=top).rev() {
            let (below, own) = states.split_at_mut(levels[height].cells_below);
            let (tables, seeds) =
                (Tables::new(self.bands, self.offsets, height), (height < top).then_some(&*own));
            if height == 0 {
                tables.sweep(seeds, out, operator.identity(), |state, place, row, origin, result| {
                    let state = operator.push(state, self.values[place], row);
                    *result = operator.finish(state, origin);
                    state
                });
            } else {
                let below = &mut below[levels[height - 1].cells_below..];
                tables.sweep(seeds, below, operator.identity(), |state, _, _, _, slot| {
                    operator.combine(state, std::mem::replace(slot, state))
                });
            }
        }
    }

    /// Fills in the states of all levels below the top one, and returns that one's height.
    fn climb<O: Operator<T>>(&self, operator: O, states: &mut [O::State]) -> usize {
        let levels = self.bands.levels();
        for (height, level) in levels[..levels.len() - 1].iter().enumerate() {
            let (below, own) = states.split_at_mut(level.cells_below);
            self.fold(operator, height, below, &mut own[..level.cells], |state, _| state);
        }
        levels.len() - 1
    }

    fn fold<O: Operator<T>, R: Send>(
        &self,
        operator: O,
        height: usize,
        states: &[O::State],
        out: &mut [R],
        finish: impl Fn(O::State, u64) -> R + Sync,
    ) {
        let (tables, identity) = (Tables::new(self.bands, self.offsets, height), operator.identity());
        if height == 0 {
            tables.fold(
                self.values,
                out,
                identity,
                |state, value, row| operator.push(state, value, row),
                finish,
            );
        } else {
            let source = &states[self.bands.levels()[height - 1].cells_below..];
            tables.fold(source, out, identity, |state, next, _| operator.combine(state, next), finish);
        }
    }
}
