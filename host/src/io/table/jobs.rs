//! Divides the input into jobs. A small file is one. A large file or a stream is cut into pieces by
//! whichever thread needs a job, and each piece is one.

use std::sync::Arc;
use std::vec;

use super::steps::{Step, Steps};
use crate::error::Result;
use crate::io::Input;
use crate::io::text::{Options, Piece};

/// A file up to this size is read by one thread.
pub(super) const SMALL_FILE: u64 = 2 << 20;

pub(super) enum Work {
    File(Steps),
    Step(Result<Step<Piece<'static>>>),
}

pub(super) struct ReadJob {
    /// The number of jobs before this one.
    pub index: u64,
    /// The bytes of input that it covers.
    pub size: u64,
    pub work: Work,
}

pub(super) struct Jobs {
    inputs: vec::IntoIter<Input>,
    options: Arc<Options>,
    large_file: Steps,
    issued: u64,
}

impl Jobs {
    pub(super) fn new(inputs: Vec<Input>, options: Arc<Options>) -> Self {
        Self { inputs: inputs.into_iter(), options, large_file: Steps::Done, issued: 0 }
    }

    pub(super) fn are_done(&self) -> bool {
        self.inputs.len() == 0 && matches!(self.large_file, Steps::Done)
    }

    pub(super) fn next(&mut self) -> Option<ReadJob> {
        let (work, size) = loop {
            if let Some(step) = self.large_file.next() {
                let size = step.as_ref().map_or(0, Step::size);
                break (Work::Step(step), size);
            }
            let input = self.inputs.next()?;
            let (size, steps) = (input.expected_size(), Steps::Closed(input, Arc::clone(&self.options)));
            match size {
                Some(size @ ..=SMALL_FILE) => break (Work::File(steps), size),
                _ => self.large_file = steps,
            }
        };
        self.issued += 1;
        Some(ReadJob { index: self.issued - 1, size, work })
    }
}
