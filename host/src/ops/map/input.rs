//! The rows of an operation that works on each value: checked, without gaps, and with their type erased.

use bytemuck::Pod;

use crate::error::{Result, ensure};
use crate::ops::batch::packed_rows;
use crate::resident::{RowLayout, Rows, ShapedParts};
use crate::runtime::{Device, Scratch, View, ViewMut};

/// Values in rows. A matrix with gaps between its rows is copied without them.
pub(crate) struct Input<'a> {
    given: View<'a, u8>,
    packed: Option<Scratch<'a, u8>>,
    pub rows: Rows<View<'a, u64>>,
    /// The number of values.
    pub len: usize,
    /// The length of the longest row.
    pub longest: usize,
    /// Set for the jagged types.
    pub layout: Option<&'a RowLayout>,
}

impl<'a> Input<'a> {
    /// `what` names the values in an error.
    pub fn new<T: Pod>(device: &'a Device, parts: ShapedParts<'a, T>, what: &str) -> Result<Self> {
        let (rows, longest) = (parts.columns.rows, parts.columns.longest);
        Self {
            given: parts.values.bytes(),
            packed: None,
            rows,
            len: parts.held(),
            longest,
            layout: parts.layout,
        }
        .pack(device, size_of::<T>(), what)
    }

    /// The rows alone, for a function that reads no values.
    pub fn without_values(layout: &'a RowLayout) -> Result<Self> {
        Ok(Self {
            given: layout.offsets().bytes().slice(..0)?,
            packed: None,
            rows: layout.cuts(),
            len: layout.value_count(),
            longest: layout.columns(),
            layout: Some(layout),
        })
    }

    fn pack(mut self, device: &'a Device, value_bytes: usize, what: &str) -> Result<Self> {
        device.check_owns(self.given.device(), what)?;
        if let Rows::Even(even) = self.rows
            && even.pitch > even.len
        {
            let (packed, even) = packed_rows(self.given, value_bytes, even)?;
            (self.packed, self.rows) = (Some(packed), Rows::Even(even));
        } else {
            self.given = self.given.slice(..self.len * value_bytes)?;
        }
        Ok(self)
    }

    /// The same rows with other values, of which there are as many.
    pub fn with_values<'b>(&'b self, values: View<'b, u8>) -> Input<'b> {
        Input { given: values, packed: None, ..*self }
    }

    pub fn device(&self) -> &'a Device {
        self.given.device()
    }

    /// The values' bytes.
    pub fn bytes(&self) -> View<'_, u8> {
        self.packed.as_ref().map_or(self.given, Scratch::view)
    }

    /// The values of the CPU, as the type that they were given with or another of its width.
    pub fn host<T: Pod>(&self) -> &[T] {
        if self.len == 0 { &[] } else { bytemuck::cast_slice(self.bytes().host()) }
    }
}

/// Fails unless `out` is this device's and has `len` elements, one for `each` thing.
pub(crate) fn check_output<T: Pod>(device: &Device, out: &ViewMut<T>, len: usize, each: &str) -> Result<()> {
    check_room(device, out.device(), out.len(), len, each)
}

fn check_room(device: &Device, owner: &Device, room: usize, len: usize, each: &str) -> Result<()> {
    device.check_owns(owner, "the output")?;
    ensure!(room == len, "the output has {room} elements, but must have {len}: one for each {each}");
    Ok(())
}
