//! Applies the chosen columns and the marks of missing values to rows that came from an array.

use std::path::{Path, PathBuf};

use super::matrix::uneven;
use crate::data::{Matrix, longest_row};
use crate::error::{Error, Result};
use crate::io::text::{Choice, Layout, Options};
use crate::io::{Missing, Real};
use crate::sys::reserve;

/// Rows with all their cells and gaps. The cells after the last offset start a row that has not ended.
pub(super) struct Window<T> {
    pub cells: Vec<T>,
    pub offsets: Vec<u64>,
    /// The number of rows that have been taken.
    taken: usize,
}

impl<T> Window<T> {
    pub(super) fn new(cells: Vec<T>, offsets: Vec<u64>) -> Self {
        Self { cells, offsets, taken: 0 }
    }

    /// Drops the rows that have ended. One that has not is kept only if `keeps_rest`.
    pub(super) fn drop_rows(&mut self, keeps_rest: bool) {
        let end = if keeps_rest { self.offsets[self.offsets.len() - 1] as usize } else { self.cells.len() };
        self.cells.drain(..end);
        self.offsets.truncate(1);
        self.taken = 0;
    }
}

/// Chooses from the rows of one file in turn.
pub(super) struct Chooser {
    path: PathBuf,
    options: Options,
    layout: Layout,
    row: u64,
    /// The cells of this row that were in earlier windows.
    earlier: usize,
    /// The chosen columns of this row, in this window, that are done.
    done: usize,
}

impl Chooser {
    /// Whether the options ask for less than all values.
    pub(super) fn applies(options: &Options) -> bool {
        !options.columns.is_empty() || !options.missing_values.is_empty()
    }

    pub(super) fn new(path: &Path, options: &Options) -> Result<Self> {
        let Some(mut ranges) = options.columns.iter().map(Choice::numbers).collect::<Option<Vec<_>>>() else {
            return Err(Error::format(path, "an array has no header; give --use-columns numbers from 0"));
        };
        if ranges.is_empty() {
            ranges.push(0..=usize::MAX);
        }
        let layout = Layout::without_header(ranges, 0);
        Ok(Self { path: path.into(), options: options.clone(), layout, row: 0, earlier: 0, done: 0 })
    }

    /// Whether a row must have ended before anything is taken from it.
    pub(super) fn needs_whole_rows(&self) -> bool {
        !self.options.columns.is_empty()
    }

    /// Fails if a chosen column lies past the longest row.
    pub(super) fn check_width(&self, widest: usize) -> Result<()> {
        self.layout.misfit(widest).map_or(Ok(()), |message| Err(Error::format(&self.path, message)))
    }

    /// Appends from `window` while `room` has bytes left. Tells whether the window is ready for more.
    pub(super) fn take<T: Real>(
        &mut self,
        window: &mut Window<T>,
        room: &mut usize,
        values: &mut Vec<T>,
        row_offsets: &mut Vec<u64>,
    ) -> Result<bool> {
        reserve(row_offsets, (window.offsets.len() - 1 - window.taken).min(*room / 8 + 1))?;
        while let [start, end, ..] = window.offsets[window.taken..] {
            if *room == 0 || !self.take_cells(&window.cells[start as usize..end as usize], room, values)? {
                return Ok(false);
            }
            row_offsets.push(values.len() as u64);
            *room = room.saturating_sub(8);
            (window.taken, self.row, self.earlier) = (window.taken + 1, self.row + 1, 0);
        }
        if !self.needs_whole_rows() {
            let rest = &window.cells[window.offsets[window.taken] as usize..];
            if !self.take_cells(rest, room, values)? {
                return Ok(false);
            }
            self.earlier += rest.len();
        }
        window.drop_rows(self.needs_whole_rows());
        Ok(true)
    }

    /// Appends what is chosen of a row's `cells`, and tells whether `room` sufficed.
    fn take_cells<T: Real>(&mut self, cells: &[T], room: &mut usize, values: &mut Vec<T>) -> Result<bool> {
        let (options, mut next_inside) = (&self.options, 0);
        let columns = |first| self.layout.columns(cells.len()).enumerate().skip(first);
        for (index, column) in columns(self.done) {
            // Past the row's end, a column is missing only if one inside the row follows it.
            if column >= cells.len() && index >= next_inside {
                let Some((inside, _)) = columns(index).find(|&(_, column)| column < cells.len()) else {
                    break;
                };
                next_inside = inside;
            }
            let value = match (cells.get(column), options.missing) {
                (Some(value), _) if value.is_gap() => options.keep_gaps.then_some(T::GAP),
                (Some(&value), _) if !options.marks_missing(value.into()) => Some(value),
                (_, Missing::Skip) => options.keep_gaps.then_some(T::GAP),
                (_, Missing::Nan) => Some(T::round_f64(f64::NAN)),
                (_, Missing::Refuse) => {
                    let (row, column) = (self.row, self.earlier + column);
                    let advice = "give --missing skip or --missing nan";
                    let message = format_args!("row {row} has no value in column {column}; {advice}");
                    return Err(Error::format(&self.path, message));
                }
            };
            let Some(value) = value else { continue };
            if *room == 0 {
                self.done = index;
                return Ok(false);
            }
            if values.len() == values.capacity() {
                reserve(values, 1)?;
            }
            values.push(value);
            *room = room.saturating_sub(size_of::<T>());
        }
        self.done = 0;
        Ok(true)
    }
}

/// Chooses from rows that must keep one length.
pub(super) fn from_matrix<T: Real>(path: &Path, options: &Options, matrix: Matrix<T>) -> Result<Matrix<T>> {
    if !Chooser::applies(options) {
        return Ok(matrix);
    }
    let offsets: Vec<_> = (0..=matrix.rows()).map(|row| (row * matrix.columns()) as u64).collect();
    let mut chooser = Chooser::new(path, options)?;
    chooser.check_width(longest_row(&offsets))?;
    let mut window = Window::new(matrix.into_values(), offsets);
    let (mut room, mut values, mut offsets) = (usize::MAX, Vec::new(), vec![0]);
    chooser.take(&mut window, &mut room, &mut values, &mut offsets)?;
    let columns = offsets.get(1).copied().unwrap_or(0);
    match offsets.windows(2).map(|pair| pair[1] - pair[0]).find(|&length| length != columns) {
        Some(found) => Err(uneven(path, None, found, columns, " as in the first row; give --missing nan")),
        None => Matrix::from_vec(offsets.len() - 1, columns as usize, values),
    }
}
