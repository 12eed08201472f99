//! Spreads the reading over threads, and keeps its results in order.
//!
//! Work goes in batches of a few megabytes a thread. A small file is one job. A large file or a stream is
//! cut into pieces by whichever thread needs a job, and each piece is one. After a batch its results are
//! appended to the sink in order, so the first fault in the input is the one reported.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::vec;

use rayon::prelude::*;

use super::TableReader;
use super::sink::Sink;
use crate::error::Result;
use crate::io::input::Content;
use crate::io::text::{Options, Parsed, Piece, Splitter};
use crate::io::{Input, Note, Number};

/// A file up to this size is read by one thread.
const SMALL_FILE: u64 = 2 << 20;

/// What a job counts for at least, so that a batch of tiny files stays small too.
const MIN_JOB: u64 = 4 << 10;

const BATCH_PER_THREAD: u64 = 6 << 20;
const MAX_BATCH: u64 = 48 << 20;

/// One step of the input, in which a piece of text is a `P`.
enum Step<P> {
    /// A text file starts, after so many lines that hold no data.
    Start(PathBuf, u64, Option<Note>),
    Piece(P),
    /// A file that needs no parsing. The sink reads it straight into place.
    Binary(Input),
}

/// The steps of one file. It is opened by the first call of `next`.
enum Steps {
    Closed(Input, Options),
    Text(Splitter),
    Done,
}

impl Steps {
    fn advance(&mut self) -> Result<Option<Step<Piece>>> {
        match std::mem::replace(self, Self::Done) {
            Self::Closed(mut input, options) => match input.open()? {
                Content::Text(stream) => {
                    let mut splitter = Splitter::new(input.name(), stream, options)?;
                    let (skipped, note) = splitter.take_preamble();
                    *self = Self::Text(splitter);
                    Ok(Some(Step::Start(input.name().into(), skipped, note)))
                }
                binary => {
                    input.put_back(binary);
                    Ok(Some(Step::Binary(input)))
                }
            },
            Self::Text(mut splitter) => Ok(splitter.next_piece()?.map(|piece| {
                *self = Self::Text(splitter);
                Step::Piece(piece)
            })),
            Self::Done => Ok(None),
        }
    }
}

impl Iterator for Steps {
    type Item = Result<Step<Piece>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.advance().transpose()
    }
}

enum Job {
    File(Steps),
    Step(Result<Step<Piece>>),
}

struct Jobs {
    inputs: vec::IntoIter<Input>,
    options: Options,
    large_file: Steps,
    /// The bytes of all jobs so far.
    read: u64,
}

impl Jobs {
    /// The next job and its size in bytes.
    fn next(&mut self) -> Option<(Job, u64)> {
        let (job, size) = loop {
            if let Some(step) = self.large_file.next() {
                let size = match &step {
                    Ok(Step::Piece(piece)) => piece.size() as u64,
                    Ok(Step::Binary(input)) => input.size().unwrap_or(0),
                    _ => 0,
                };
                break (Job::Step(step), size);
            }
            let input = self.inputs.next()?;
            match input.size() {
                Some(size @ ..=SMALL_FILE) => break (Job::File(Steps::Closed(input, self.options)), size),
                _ => self.large_file = Steps::Closed(input, self.options),
            }
        };
        self.read += size;
        Some((job, size))
    }

    fn batch(&mut self, mut room: u64) -> impl Iterator<Item = Job> + Send {
        std::iter::from_fn(move || {
            let (job, size) = (room > 0).then(|| self.next())??;
            room = room.saturating_sub(size.max(MIN_JOB));
            Some(job)
        })
    }
}

pub(super) fn run<T: Number>(reader: &TableReader, inputs: Vec<Input>, mut sink: Sink<T>) -> Result<Sink<T>> {
    let total: Option<u64> = inputs.iter().map(Input::size).sum();
    sink.expect_bytes(total.unwrap_or(0));
    let options = reader.options;
    let mut jobs = Jobs { inputs: inputs.into_iter(), options, large_file: Steps::Done, read: 0 };
    let room = (BATCH_PER_THREAD * rayon::current_num_threads() as u64).min(MAX_BATCH);

    // Reused buffers spare the page faults of fresh ones, which cost a good part of what parsing does.
    let spare = Mutex::new(Vec::<Parsed<T>>::new());
    let spare = || spare.lock().unwrap_or_else(PoisonError::into_inner);
    let parse = |step: Result<Step<Piece>>| {
        Ok(match step? {
            Step::Start(path, skipped, note) => Step::Start(path, skipped, note),
            Step::Binary(input) => Step::Binary(input),
            Step::Piece(piece) => {
                let buffers = spare().pop().unwrap_or_default();
                Step::Piece(buffers.parse(piece, &options))
            }
        })
    };
    let work = |job| -> Vec<Result<Step<Parsed<T>>>> {
        match job {
            Job::File(steps) => steps.map(parse).collect(),
            Job::Step(step) => vec![parse(step)],
        }
    };

    loop {
        let batch = jobs.batch(room).enumerate().par_bridge();
        let mut results: Vec<_> = batch.map(|(index, job)| (index, work(job))).collect();
        if results.is_empty() {
            sink.end_text()?;
            return Ok(sink);
        }
        results.sort_unstable_by_key(|&(index, _)| index);
        // On a thread of the pool, the sink shares out its copies without a hand-over for each.
        rayon::scope(|_| {
            results.into_iter().flat_map(|(_, steps)| steps).try_for_each(|step: Result<_>| match step? {
                Step::Start(path, skipped, note) => sink.start_text(path, skipped, note),
                Step::Binary(input) => sink.binary(input),
                Step::Piece(mut parsed) => sink.piece(&mut parsed).map(|()| spare().push(parsed)),
            })
        })?;
        if let Some(report) = &reader.progress {
            report(total.map_or(jobs.read, |total| jobs.read.min(total)), total);
        }
    }
}
