//! The kernels alone, for the benchmark that times them.

use super::gathered::Gathered;
use crate::error::{Result, ensure};
use crate::io::chunk::End;
use crate::io::table::batches::{Batches, MIN_BATCH};
use crate::io::table::merge::{Merge, Tallied};
use crate::io::{Input, TableReader};
use crate::ops::text::Slots;
use crate::runtime::Device;

impl Device {
    /// Uploads plain text as one batch, and gives work that parses it as `f64` and puts the results in place. It is not
    /// part of the public API, and may change in any release.
    #[doc(hidden)]
    pub fn text_kernels(&self, input: Input) -> Result<Box<dyn FnMut() -> Result<()>>> {
        let reading = TableReader::new().reading([input])?;
        let mut batches = Batches::new(reading.inputs, reading.options.clone());
        ensure!(batches.room() < 1 << 31, "the text must be less than 2 GiB");
        let mut text = self.pinned_zeros(MIN_BATCH.max(batches.room() as usize))?;
        let mut batch = batches.next(text.values_mut()?);
        ensure!(!batch.tasks.tasks.is_empty(), "there is no text");
        let mut slots = Slots::upload(&text, &batch.tasks.tasks, &batch.tasks.columns, 2)?;
        slots.parse()?;
        let (mut merge, tallies) = (Merge::<f64>::new(reading.options), slots.tallies()?);
        let (moves, end, _) =
            merge.advance(&mut Tallied { batch: &mut batch, text: text.values()?, tallies: &tallies }, 1)?;
        ensure!(end == End::Input && moves.from_host.is_empty(), "the kernels declined some of the text");
        let mut gathered = Gathered::<f64>::new(self)?;
        Ok(Box::new(move || {
            slots.parse()?;
            slots.place(&moves.from_slots, &mut gathered.grow(merge.count, 1.0)?)
        }))
    }
}
