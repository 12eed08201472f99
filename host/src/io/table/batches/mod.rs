//! Reads text in *batches* for a device to parse: many files, or a *stretch* of one, side by side in the caller's memory.
//!
//! The files' sizes tell where each goes, so all threads read at once, straight into place. The text is cut into pieces
//! where it lies, by the same splitter as for the CPU. Text that must be unpacked or decoded is copied there.

mod laid;
mod plain;

use std::collections::VecDeque;
use std::sync::Arc;

use rayon::prelude::*;

pub(crate) use self::laid::Laid;
use self::laid::{Laying, copy_pieces};
use self::plain::{Unread, open};
use super::steps::{Step, Steps};
use crate::error::Result;
use crate::io::Input;
use crate::io::chunk::End;
use crate::io::text::{Options, PIECE, Tasks};

/// The least memory for a batch.
pub(crate) const MIN_BATCH: usize = 2 * PIECE;

/// What a file counts for at least, so that a batch's tasks and names are small beside its text.
const MIN_FILE: u64 = if cfg!(fuzzing) { 16 } else { 1 << 10 };

pub(crate) struct Batch {
    pub steps: VecDeque<Result<Step<Laid>>>,
    pub tasks: Tasks,
    /// The bytes of input that it covers.
    pub size: u64,
    /// What ends with it. After [`End::Row`], the file goes on and its row may too.
    pub end: End,
}

pub(crate) struct Batches {
    inputs: VecDeque<Input>,
    options: Arc<Options>,
    /// The file that takes more than one batch.
    long: Option<Unread>,
}

/// The memory that `input` needs, with a byte in which to see that it has grown.
fn room_for(input: &Input) -> u64 {
    input.likely_text().map_or(u64::MAX, |size| size.saturating_add(1).max(MIN_FILE))
}

impl Batches {
    pub fn new(inputs: Vec<Input>, options: Arc<Options>) -> Self {
        Self { inputs: inputs.into(), options, long: None }
    }

    /// The memory in which all input would be one batch.
    pub fn room(&self) -> u64 {
        self.inputs.iter().map(room_for).fold(0, u64::saturating_add)
    }

    /// Reads the next batch into `memory`, which has at least [`MIN_BATCH`] bytes. None follows [`End::Input`].
    pub fn next(&mut self, memory: &mut [u8]) -> Batch {
        let is_long = |input: &mut Input| room_for(input) > memory.len() as u64;
        let long = self
            .long
            .take()
            .or_else(|| self.inputs.pop_front_if(is_long).map(|input| open(&self.options, input)));
        let (mut steps, size) = match long {
            Some(long) => self.lay_long(long, memory),
            None => self.lay_files(memory),
        };
        let mut tasks = Tasks::default();
        for step in &mut steps {
            if let Ok(Step::Piece(Laid { piece, place: Some(place), task })) = step {
                *task = tasks.add(piece, place.clone(), &self.options);
            }
        }
        let end = match self.long {
            _ if steps.iter().any(|step| matches!(step, Err(_) | Ok(Step::Unreadable(_)))) => End::Input,
            Some(_) => End::Row,
            None if self.inputs.is_empty() => End::Input,
            None => End::File,
        };
        Batch { steps: steps.into(), tasks, size, end }
    }

    fn lay_long(&mut self, long: Unread, memory: &mut [u8]) -> (Laying, u64) {
        let mut steps = Vec::new();
        let long = match long {
            Unread::Plain(file) => file.lay(memory, 0, &mut steps),
            stream => Some(stream),
        };
        self.long = match long {
            Some(Unread::Stream(stream)) if steps.is_empty() => {
                copy_pieces(stream, memory, 0, &mut steps).map(Unread::Stream)
            }
            long => long,
        };
        let size = |step: &Step<Laid>| match step {
            Step::Piece(laid) => laid.size() as u64,
            Step::Array(array) => array.size(),
            _ => 0,
        };
        let size = steps.iter().flatten().map(size).sum();
        (steps, size)
    }

    /// Lays as many whole files as fit.
    fn lay_files(&mut self, mut memory: &mut [u8]) -> (Laying, u64) {
        let (mut files, mut origin, mut size) = (Vec::new(), 0, 0);
        while let Some(input) = self.inputs.pop_front_if(|input| room_for(input) <= memory.len() as u64) {
            let room = memory.split_off_mut(..room_for(&input) as usize).expect("the file fits");
            let start = origin;
            (origin, size) = (origin + room.len(), size + input.size().unwrap_or(0));
            files.push((input, room, start));
        }
        let options = &self.options;
        let laid: Vec<_> = files
            .into_par_iter()
            .map(|(input, room, origin)| lay_file(options, input, room, origin))
            .collect();
        (laid.into_iter().flatten().collect(), size)
    }
}

/// Lays a whole file in its `room`, which starts at `origin` in the batch.
fn lay_file(options: &Arc<Options>, input: Input, room: &mut [u8], origin: usize) -> Laying {
    let (path, mut steps) = (input.name().to_owned(), Vec::new());
    let unread = match open(options, input) {
        Unread::Plain(file) => file.lay(room, origin, &mut steps),
        stream => Some(stream),
    };
    let rest = match unread {
        Some(Unread::Stream(started @ Steps::Text(..))) => started,
        Some(Unread::Stream(closed)) => {
            if copy_pieces(closed, room, origin, &mut steps).is_none() {
                return steps;
            }
            // It is read again in its turn, as a batch of such files would hold far too much.
            steps.clear();
            Steps::Closed(Input::path(path), Arc::clone(options))
        }
        _ => return steps,
    };
    steps.push(Ok(Step::Rest(Box::new(rest))));
    steps
}
