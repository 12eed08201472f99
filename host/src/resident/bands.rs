//! The index through which the columns of jagged rows are reduced.
//!
//! A *band* is up to [`BAND_ROWS`] consecutive rows of one group. Folding each column of a band gives one row of
//! states, as long as the band's longest row. Each of those states is a *cell*. The rows of cells form bands
//! again, and so on up, until each group has one band left, whose cells are the results.

const BAND_ROWS: usize = 128;
const UPPER_BAND_ROWS: usize = 32;
const THREADS: u32 = 256;
#[derive(Clone, Copy, Debug)]
pub struct BandLevel {
    pub first_rows: usize,
    pub first_cells: usize,
    pub origins: usize,
    pub hints: usize,
    pub bands: usize,
    pub cells: usize,
    pub cells_below: usize,
}
use crate::error::Result;
use crate::runtime::{Buffer, Device, View};
use crate::sys::parallel;

/// The levels of bands over some rows. The top one has a band for each group that has rows.
#[derive(Debug)]
pub struct Bands {
    index: Buffer<u64>,
    levels: Vec<BandLevel>,
    column_offsets: Vec<u64>,
}

impl Bands {
    /// The offsets and the bands of `columns`, through the host.
    pub fn of(device: &Device, columns: super::Columns, values: usize) -> Result<(Buffer<u64>, Self)> {
        let offsets = match columns.rows {
            super::Rows::Offsets(offsets) => offsets.download()?,
            super::Rows::Even(even) => {
                (0..=even.count).map(|row| values.min(row * even.len) as u64).collect()
            }
        };
        let groups = columns
            .groups
            .map_or(Ok(vec![0, offsets.len() as u64 - 1]), |groups| groups.first_rows.download())?;
        let bands = Self::new(device, &offsets, &groups)?;
        Ok((device.adopt(offsets)?, bands))
    }

    /// Builds and uploads the index for valid row and group offsets.
    pub fn new(device: &Device, row_offsets: &[u64], group_offsets: &[u64]) -> Result<Self> {
        let (mut index, mut levels) = (Vec::new(), Vec::<BandLevel>::new());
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
            levels.push(BandLevel {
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
    pub fn levels(&self) -> &[BandLevel] {
        &self.levels
    }

    pub fn index(&self) -> View<'_, u64> {
        self.index.view()
    }

    fn top(&self) -> &BandLevel {
        &self.levels[self.levels.len() - 1]
    }
}

/// The offsets that give each band as many cells as its longest row has elements.
fn cell_offsets(offsets: &[u64], first_rows: &[u64]) -> Vec<u64> {
    let mut cells = vec![0; first_rows.len()];
    const BANDS_PER_TASK: usize = 1024;
    parallel::for_chunks(&mut cells[1..], BANDS_PER_TASK, &|task, widths| {
        for (width, &[first, end]) in
            widths.iter_mut().zip(first_rows[task * BANDS_PER_TASK..].array_windows())
        {
            let lengths =
                offsets[first as usize..=end as usize].array_windows().map(|[start, end]| end - start);
            *width = lengths.max().unwrap_or(0);
        }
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
