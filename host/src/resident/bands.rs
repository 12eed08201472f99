//! The index through which the columns of jagged rows are reduced.
//!
//! A *band* is up to [`BAND_ROWS`] consecutive rows of one group. Folding each column of a band gives one row of
//! states, as long as the band's longest row. Each of those states is a *cell*. The rows of cells form bands
//! again, and so on up, until each group has one band left, whose cells are the results.

use warpline_device::operator::engine::columns::BandLevel;
use warpline_device::operator::engine::tuning::{BAND_ROWS, THREADS, UPPER_BAND_ROWS};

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

/// Counts rows one by one, to tell how large their [`Bands`] can be before those are built.
#[derive(Clone, Copy, Default)]
pub struct BandCounts {
    /// The bands and the cells of the bottom level. No level above has more of either.
    bands: usize,
    cells: usize,
    /// The rows of the current group, and of the tallest.
    rows: usize,
    most_rows: usize,
    /// The longest row of the current band.
    width: usize,
}

impl BandCounts {
    /// Adds a row of `len` values to the current group.
    #[inline]
    pub fn push_row(&mut self, len: usize) {
        if self.rows.is_multiple_of(BAND_ROWS) {
            (self.bands, self.width) = (self.bands + 1, 0);
        }
        self.cells += len.saturating_sub(self.width);
        (self.rows, self.width) = (self.rows + 1, self.width.max(len));
        self.most_rows = self.most_rows.max(self.rows);
    }

    /// Has the next row start another group.
    pub fn end_group(&mut self) {
        self.rows = 0;
    }

    fn levels(self) -> usize {
        levels(self.most_rows)
    }

    /// No less than [`Bands::columns`].
    pub fn columns(self) -> usize {
        self.cells
    }

    /// No less than [`Bands::states`].
    pub fn states(self) -> usize {
        (self.levels() - 1) * self.cells
    }

    /// No less than the bytes of [`Bands::index`]: on each level, three tables by band and the hints.
    pub fn index_bytes(self) -> usize {
        self.levels() * (3 * self.bands + 2 + self.cells.div_ceil(THREADS as usize) + 1) * size_of::<u64>()
    }
}

/// The number of levels, if the tallest group has this many rows.
fn levels(rows: usize) -> usize {
    let heights = std::iter::successors(Some(BAND_ROWS), |height| height.checked_mul(UPPER_BAND_ROWS));
    1 + heights.take_while(|&height| height < rows).count()
}

/// The number of columns in each group, and the exact number of [states](Bands::states), without building
/// the bands.
pub fn count_cells(row_offsets: &[u64], group_offsets: &[u64]) -> (Vec<usize>, usize) {
    /// The width of the band on `level` whose rows of values have these offsets. Counts the cells below it.
    fn width(offsets: &[u64], level: u32, states: &mut usize) -> usize {
        let Some(below) = level.checked_sub(1) else {
            return offsets.array_windows().map(|[start, end]| end - start).max().unwrap_or(0) as usize;
        };
        let (rows, height) = (offsets.len() - 1, BAND_ROWS * UPPER_BAND_ROWS.pow(below));
        (0..rows).step_by(height).fold(0, |widest, first| {
            let cells = width(&offsets[first..=rows.min(first + height)], below, states);
            *states += cells;
            widest.max(cells)
        })
    }
    let groups =
        group_offsets.array_windows().map(|&[first, end]| &row_offsets[first as usize..=end as usize]);
    let top = levels(groups.clone().map(|offsets| offsets.len() - 1).max().unwrap_or(0)) as u32 - 1;
    let mut states = 0;
    (groups.map(|offsets| width(offsets, top, &mut states)).collect(), states)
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

#[test]
fn the_cells_that_are_counted_are_those_that_are_built() -> Result<()> {
    let mut offsets = vec![0];
    (0..10_000).for_each(|row| offsets.push(offsets[row] + (row * row % 1009 / 40) as u64));
    for groups in [&[0, 0][..], &[0, 128], &[0, 129], &[0, 4096, 4100], &[0, 3, 3, 4100, 10_000]] {
        let offsets = &offsets[..=groups[groups.len() - 1] as usize];
        let bands = Bands::new(&Device::cpu(), offsets, groups)?;
        let columns = bands.column_offsets().array_windows().map(|[start, end]| (end - start) as usize);
        assert_eq!(count_cells(offsets, groups), (columns.collect(), bands.states()));
    }
    Ok(())
}
