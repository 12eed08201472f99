//! The index by which columns are reduced: consecutive rows in bands, and those in bands again.

use rayon::prelude::*;
use warpline_device::operator::engine::columns::Level;
use warpline_device::tuning::reduce::{BAND_ROWS, THREADS, UPPER_BAND_ROWS};

use crate::backend::{Buffer, Device, View};
use crate::error::Result;

/// The levels of bands over some rows. The top one has a band for each group that has rows.
#[derive(Debug)]
pub struct Bands {
    index: Buffer<u64>,
    levels: Vec<Level>,
    column_offsets: Vec<u64>,
}

impl Bands {
    /// Builds and uploads the index for valid row and group offsets.
    pub fn new(device: &Device, row_offsets: &[u64], group_offsets: &[u64]) -> Result<Self> {
        let (mut index, mut levels) = (Vec::new(), Vec::<Level>::new());
        let (mut groups, mut first_cells) = (group_offsets.to_vec(), Vec::new());
        loop {
            let (offsets, height) = if levels.is_empty() {
                (row_offsets, BAND_ROWS)
            } else {
                (&first_cells[..], UPPER_BAND_ROWS)
            };
            let (mut first_rows, mut origins, mut first_bands) = (Vec::new(), Vec::new(), vec![0]);
            for (&[start, end], &origin) in groups.array_windows().zip(group_offsets) {
                first_rows.extend((start..end).step_by(height));
                origins.resize(first_rows.len(), origin);
                first_bands.push(first_rows.len() as u64);
            }
            first_rows.push(offsets.len() as u64 - 1);
            first_cells = cell_offsets(offsets, &first_rows);
            groups = first_bands;

            let mut append = |table: &[u64]| {
                index.extend_from_slice(table);
                index.len() - table.len()
            };
            levels.push(Level {
                first_rows: append(&first_rows),
                first_cells: append(&first_cells),
                origins: append(&origins),
                hints: append(&hints(&first_cells)),
                bands: origins.len(),
                cells: first_cells[origins.len()] as usize,
                cells_below: levels.last().map_or(0, |below| below.cells_below + below.cells),
            });
            if groups.array_windows().all(|[start, end]| end - start <= 1) {
                let column_offsets = groups.iter().map(|&band| first_cells[band as usize]).collect();
                return Ok(Self { index: device.adopt(index)?, levels, column_offsets });
            }
        }
    }

    /// Where each group's columns start among the results, and then the number of results.
    pub fn column_offsets(&self) -> &[u64] {
        &self.column_offsets
    }

    /// The number of columns in all groups together.
    pub fn columns(&self) -> usize {
        self.top().cells
    }

    /// The number of cells below the top level, each of which needs a state.
    pub fn states(&self) -> usize {
        self.top().cells_below
    }

    /// The levels, from the bottom to the top.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    pub fn index(&self) -> View<'_, u64> {
        self.index.view()
    }

    fn top(&self) -> &Level {
        &self.levels[self.levels.len() - 1]
    }
}

/// The offsets that give each band as many cells as its longest row has elements.
fn cell_offsets(offsets: &[u64], first_rows: &[u64]) -> Vec<u64> {
    let mut cells = vec![0; first_rows.len()];
    cells[1..].par_iter_mut().zip(first_rows.par_windows(2)).with_min_len(1024).for_each(|(width, rows)| {
        let lengths =
            offsets[rows[0] as usize..=rows[1] as usize].array_windows().map(|[start, end]| end - start);
        *width = lengths.max().unwrap_or(0);
    });
    for band in 1..cells.len() {
        cells[band] += cells[band - 1];
    }
    cells
}

/// The band of each block's first cell, and then the last band.
fn hints(first_cells: &[u64]) -> Vec<u64> {
    let mut hints = Vec::new();
    for (band, &end) in (0..).zip(&first_cells[1..]) {
        hints.resize(end.div_ceil(THREADS.into()) as usize, band);
    }
    hints.push(first_cells.len().saturating_sub(2) as u64);
    hints
}
