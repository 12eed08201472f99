//! Reads arrays and packed files straight into place, whole or a part at a time.

mod rows;
#[cfg(test)]
mod tests;

use std::any::Any;
use std::collections::VecDeque;

use self::rows::Rows;
use super::choose::{Chooser, Window};
use crate::data::{Jagged3, longest_row};
use crate::error::{Error, Result};
use crate::io::text::Options;
use crate::io::{Input, Note, Real};
use crate::sys::reserve;

/// The bytes that are read at a time to choose from: few enough to stay in the cache. Unit tests need small
/// files to exceed it.
const WINDOW: usize = if cfg!(test) { 100 } else { 256 << 10 };

/// The rows of an array or a packed file that are yet to be read.
pub(crate) struct ArrayRows {
    rows: Rows,
    chosen: Option<Chosen>,
    /// The first row and the name of each file that has not started.
    files: VecDeque<(u64, String)>,
    /// The number of rows that have ended.
    ended: u64,
}

/// What a call has appended, beside values and rows.
#[derive(Default)]
pub(crate) struct Appended {
    /// Each file that starts in this call: the index that its first row has (or would have, if it is empty) among
    /// the rows that `row_offsets` cuts, and its name.
    pub files: Vec<(usize, String)>,
    pub notes: Vec<Note>,
    pub is_done: bool,
}

impl ArrayRows {
    pub(in crate::io) fn open(input: Input, options: &Options) -> Result<Self> {
        let is_chosen = Chooser::applies(options);
        let path = input.name().to_owned();
        // Columns are counted with the gaps open.
        let (rows, files) = Rows::open(input, options.keep_gaps || is_chosen)?;
        let chooser = is_chosen.then(|| Chooser::new(&path, options)).transpose()?;
        if let (Some(chooser), Some(width)) = (&chooser, rows.width()) {
            chooser.check_width(width)?;
        }
        let chosen = chooser.map(|chooser| Chosen { chooser, window: None, widest: 0, is_read: false });
        Ok(Self { rows, chosen, files: files.into(), ended: 0 })
    }

    /// Appends about `room` bytes, counting 8 for each row: values, and their number as of each row's end.
    ///
    /// It may stop inside a row, and the caller may empty the vectors between calls. A file starts with its first
    /// row, and an empty one with the next row or at the end. All calls must have one `T`, and none may follow an
    /// error or the one that [is done](Appended::is_done).
    pub(crate) fn append<T: Real>(
        &mut self,
        room: usize,
        values: &mut Vec<T>,
        row_offsets: &mut Vec<u64>,
    ) -> Result<Appended> {
        let (room, first_value, first_row) = (room.max(1), values.len() as u64, row_offsets.len() - 1);
        let is_done = match &mut self.chosen {
            Some(chosen) => chosen.append(&mut self.rows, room, values, row_offsets)?,
            None => self.rows.append(room, values, row_offsets)?,
        };
        let (before, ends) = (self.ended, &row_offsets[first_row + 1..]);
        self.ended += ends.len() as u64;
        let started = self.ended + u64::from(values.len() as u64 > *ends.last().unwrap_or(&first_value));
        let count = self.files.partition_point(|&(row, _)| is_done || row < started);
        let files = self.files.drain(..count).map(|(row, name)| (first_row + (row - before) as usize, name));
        let notes = Vec::from_iter(is_done.then(|| self.rows.note::<T>()).flatten());
        Ok(Appended { files: files.collect(), notes, is_done })
    }
}

/// Rows on their way through a [`Chooser`].
struct Chosen {
    chooser: Chooser,
    /// A [`Window`] of the type that the first call asks for.
    window: Option<Box<dyn Any + Send>>,
    /// The longest row so far, if columns are chosen.
    widest: usize,
    /// Whether the window has had the last row.
    is_read: bool,
}

impl Chosen {
    fn append<T: Real>(
        &mut self,
        rows: &mut Rows,
        room: usize,
        values: &mut Vec<T>,
        row_offsets: &mut Vec<u64>,
    ) -> Result<bool> {
        let window = self.window.get_or_insert_with(|| Box::new(Window::<T>::new(Vec::new(), vec![0])));
        let window: &mut Window<T> = window.downcast_mut().expect("all calls have one type");
        let at_a_time = if rows.gains_from_room() { room } else { room.min(WINDOW) };
        let (mut left, mut refusal) = (room, None);
        loop {
            // A refusal waits for the end, as damage or a column that no row has may be its real cause.
            if refusal.is_some() {
                window.drop_rows(self.chooser.needs_whole_rows());
            } else {
                match self.chooser.take(window, &mut left, values, row_offsets) {
                    Ok(is_used_up) if !is_used_up || left == 0 && !self.is_read => return Ok(false),
                    Ok(_) => {}
                    Err(fault) => refusal = Some(fault),
                }
            }
            if self.is_read {
                return refusal.map_or(Ok(true), Err);
            }
            self.is_read = rows.append(at_a_time, &mut window.cells, &mut window.offsets)?;
            self.widest = self.widest.max(longest_row(&window.offsets));
            if self.is_read {
                self.chooser.check_width(self.widest)?;
            }
        }
    }
}

/// Reads an array of three dimensions into a group for each plane.
pub(super) fn planes_of<T: Real>(mut input: Input) -> Result<(Jagged3<T>, Vec<Note>)> {
    let mut source = input.open_array()?;
    let array = source.array(input.name())?;
    if array.dimensions() != 3 {
        return Err(array.wrong_shape("three dimensions"));
    }
    let ([planes, rows, columns], mut values) = (array.sides()?, Vec::new());
    let note = array.append_floats(&mut values)?;
    let offsets = |count: usize, step: usize| {
        let mut offsets = Vec::new();
        reserve(&mut offsets, count + 1)?;
        offsets.extend((0..=count).map(|index| (index * step) as u64));
        Ok::<_, Error>(offsets)
    };
    let data = Jagged3::from_parts(values, offsets(planes * rows, columns)?, offsets(planes, rows)?)?;
    Ok((data, Vec::from_iter(note)))
}
