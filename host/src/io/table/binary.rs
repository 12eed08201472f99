//! Reads arrays and packed files straight into place.

use super::sink::Sink;
use super::values::reserve;
use crate::error::{Error, Result};
use crate::io::input::Content;
use crate::io::text::Options;
use crate::io::{Input, Real, npy, packed};

impl Sink {
    pub(super) fn binary<T: Real>(
        &mut self,
        mut input: Input,
        _options: &Options,
        values: &mut Vec<T>,
    ) -> Result<()> {
        self.end_text()?;
        let base = self.len;
        match input.open()? {
            Content::Npy(mut file) => {
                let array = npy::Array::from_file(input.name(), &mut file)?;
                let (rows, columns) = array.rows_and_columns()?;
                array.append_floats(values)?;
                reserve(&mut self.row_offsets, rows)?;
                self.row_offsets.extend((1..=rows).map(|row| base + (row * columns) as u64));
                self.end_file(input.name().to_string_lossy().into_owned());
            }
            Content::Packed(mut file) => {
                let layout = packed::append(input.name(), &mut file, values)?;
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
