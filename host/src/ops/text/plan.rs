//! The plans that parse a batch of text, and that put its results in place.

#![allow(unsafe_code)]

use warpline_device::kernels::text::tuning::{BLOCKS_PER_MOVE, STRIP, THREADS};
use warpline_device::kernels::text::{self as kernels, Column, Move, Tally, Task};

use crate::error::Result;
use crate::runtime::{Buffer, Device, Launch, PinnedBuffer, View, ViewMut};

/// The most device memory that parsing takes for so many bytes of text. Beside the text and its slots, that covers the
/// tasks, tallies and columns.
pub fn parse_bytes(text: usize) -> usize {
    text + text / 2 * (size_of::<f64>() + size_of::<u32>()) + 2 * text
}

/// A batch on the device, with room for each piece's results.
pub struct Slots {
    text: Buffer<u8>,
    tasks: Buffer<Task>,
    columns: Buffer<Column>,
    words: usize,
    values: Buffer<u32>,
    row_ends: Buffer<u32>,
    tallies: Buffer<Tally>,
}

/// The values and the rows' ends that moves write into.
pub struct Target<'a> {
    pub values: ViewMut<'a, u32>,
    pub row_ends: ViewMut<'a, u64>,
    /// The words of a value.
    pub words: usize,
}

impl Slots {
    /// Queues the upload of at least one task and its text, to the device of `text`. A value has `words` words.
    ///
    /// The tasks are in the order of their text, which they do not reach past.
    pub fn upload(text: &PinnedBuffer<u8>, tasks: &[Task], columns: &[Column], words: usize) -> Result<Self> {
        let (device, last) = (text.device(), tasks[tasks.len() - 1]);
        let (len, room) = ((last.start + last.len) as usize, (last.slot + last.room()) as usize);
        let (tasks, columns) = (device.buffer_from(tasks)?, device.buffer_from(columns)?);
        let mut uploaded = device.uninit((len + 1).next_multiple_of(STRIP as usize))?;
        uploaded.slice_mut(..len)?.queue_upload(text)?;
        let (values, row_ends, tallies) =
            (device.uninit(room * words)?, device.uninit(room)?, device.uninit(tasks.len())?);
        Ok(Self { text: uploaded, tasks, columns, words, values, row_ends, tallies })
    }

    /// Queues the parsing.
    pub fn parse(&mut self) -> Result<()> {
        let Self { text, tasks, columns, words, values, row_ends, tallies } = self;
        let args = (&*text, &*tasks, &*columns, u32::from(*words == 2), values, row_ends, tallies);
        // SAFETY: allocations are aligned, and the text has whole strips and a byte to spare.
        text.device().launch(unsafe { kernels::parse() }, Launch::blocks(tasks.len(), THREADS), args)
    }

    /// Waits for the parsing.
    pub fn tallies(&self) -> Result<Vec<Tally>> {
        self.tallies.download()
    }

    /// Makes `moves` from the slots, once their [`tallies`](Self::tallies) have come. The target may belong to another
    /// stream of the same hardware. This waits for that stream, so that the slots can be dropped.
    pub fn place(&self, moves: &[Move], target: &mut Target) -> Result<()> {
        let placed = place(moves, self.values.view(), self.row_ends.view(), target);
        target.values.device().wait().and(placed)
    }
}

/// Uploads values and rows' ends, and makes `moves` from those.
pub fn place_from_host(moves: &[Move], values: &[u32], row_ends: &[u32], target: &mut Target) -> Result<()> {
    let device: &Device = target.values.device();
    place(moves, device.buffer_from(values)?.view(), device.buffer_from(row_ends)?.view(), target)
}

fn place(moves: &[Move], values: View<u32>, row_ends: View<u32>, target: &mut Target) -> Result<()> {
    let device = target.values.device();
    let (blocks, moves) = (moves.len() * BLOCKS_PER_MOVE as usize, device.buffer_from(moves)?);
    let Target { values: all_values, row_ends: all_row_ends, words } = target;
    let params = (
        moves.view().param(),
        *words,
        values.param(),
        row_ends.param(),
        all_values.param(),
        all_row_ends.param(),
    );
    // SAFETY: the views are borrowed, and on this hardware. Nothing writes the sources, and the kernel checks its indices.
    unsafe { device.launch_params(kernels::place(), Launch::blocks(blocks, THREADS), params) }
}
