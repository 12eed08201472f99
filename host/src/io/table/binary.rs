//! Reads arrays and packed files straight into place.

use super::sink::Sink;
use super::values::reserve;
use crate::data::Jagged3;
use crate::error::{Error, Result};
use crate::io::input::Content;
use crate::io::text::Options;
use crate::io::{Input, Note, Real, packed};

impl Sink {
    pub(super) fn binary<T: Real>(
        &mut self,
        mut input: Input,
        options: &Options,
        values: &mut Vec<T>,
    ) -> Result<()> {
        self.end_text()?;
        let base = self.len;
        match input.open()? {
            Content::Npy(mut source) => {
                let array = source.array(input.name())?;
                let [planes, rows, columns] = array.sides()?;
                self.notes.extend(array.append_floats(values)?);
                let rows = planes * rows;
                reserve(&mut self.row_offsets, rows)?;
                self.row_offsets.extend((1..=rows).map(|row| base + (row * columns) as u64));
                self.end_file(input.name().to_string_lossy().into_owned());
            }
            Content::Packed(mut archive) => {
                let layout = packed::append(input.name(), &mut archive, options.keep_gaps, values)?;
                self.notes.extend(layout.note);
                let first_row = self.row_offsets.len() as u64 - 1;
                if first_row == 0 {
                    self.row_offsets = layout.row_offsets;
                } else {
                    reserve(&mut self.row_offsets, layout.row_offsets.len())?;
                    self.row_offsets.extend(layout.row_offsets[1..].iter().map(|offset| base + offset));
                }
                self.file_offsets.extend(layout.file_offsets[1..].iter().map(|offset| first_row + offset));
                self.names.extend(layout.names);
            }
            Content::Text(_) => {
                return Err(Error::format(input.name(), "the file changed while it was read"));
            }
        }
        self.len = values.len() as u64;
        Ok(())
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
