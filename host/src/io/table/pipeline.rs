//! Spreads the reading over threads, and keeps its results in order.
//!
//! A thread that finishes a job queues the result, and passes all that are next in turn to the sink, so the
//! first fault in the input is the one reported. It copies their values after it has let go of the queue.
//!
//! No thread waits for its turn. When too much is queued, the threads take no more jobs, which ends a
//! round. Between rounds, the caller's thread deals with what held the queue up.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{iter, mem};

use rayon::prelude::*;

use super::TableReader;
use super::jobs::{Jobs, ReadJob, Step, Work};
use super::sink::Sink;
use super::values::{Tail, Values};
use crate::error::Result;
use crate::io::text::{Options, Parsed, Piece};
use crate::io::{Input, Real};
use crate::sys::lock;

/// What a job counts for at least, so that few tiny files are under way too.
const MIN_JOB: u64 = 4 << 10;

/// The bytes of input that may be under way.
const WINDOW_PER_THREAD: u64 = 6 << 20;
const MAX_WINDOW: u64 = 48 << 20;

/// Reads `inputs` into `sink`, and gives their values.
pub(super) fn run<T: Real>(
    reader: &TableReader,
    options: &Options,
    inputs: Vec<Input>,
    sink: &mut Sink,
) -> Result<Vec<T>> {
    let total: Option<u64> = inputs.iter().map(Input::expected_size).sum();
    let mut values = Values::expecting(total.unwrap_or(0));
    let mut jobs = Jobs::new(inputs, options);
    let window = (WINDOW_PER_THREAD * rayon::current_num_threads() as u64).min(MAX_WINDOW);
    let mut queue = Queue { reader, sink, jobs: BTreeMap::new(), next: 0, read: 0, total, failed: false };
    let spare = Spare(Mutex::new(Vec::new()));

    while !jobs.are_done() {
        let under_way = AtomicU64::new(0);
        let round = iter::from_fn(|| {
            let job = (under_way.load(Relaxed) < window).then(|| jobs.next())??;
            under_way.fetch_add(job.size.max(MIN_JOB), Relaxed);
            Some(job)
        });
        let shared = Mutex::new((&mut queue, values.tail()));
        round.par_bridge().try_for_each(|job| -> Result<()> {
            let (index, done) = (job.index, spare.work(job, options));
            let taken = {
                let (queue, tail) = &mut *lock(&shared);
                queue.jobs.insert(index, done);
                queue.take_text(tail)?
            };
            under_way.fetch_sub(taken.finish(&spare), Relaxed);
            Ok(())
        })?;
        while !queue.jobs.is_empty() {
            queue.take_binary(values.growing())?;
            queue.take_text(&mut values.tail())?.finish(&spare);
        }
    }
    sink.end_text()?;
    Ok(values.into_vec())
}

/// Buffers to reuse. The page faults of fresh ones cost a good part of what parsing does.
struct Spare<T>(Mutex<Vec<Parsed<T>>>);

impl<T: Real> Spare<T> {
    fn work(&self, job: ReadJob, options: &Options) -> Done<T> {
        let parse = |step: Result<Step<Piece>>| {
            Ok(match step? {
                Step::Start(path, head) => Step::Start(path, head),
                Step::Binary(input) => Step::Binary(input),
                Step::Piece(piece) => {
                    let buffers = lock(&self.0).pop().unwrap_or_default();
                    Step::Piece(buffers.parse(piece, options))
                }
            })
        };
        let steps = match job.work {
            Work::File(steps) => {
                // A small file may unpack to a lot, which is not worth reading after a fault.
                let mut is_sound = true;
                let fails = |step: &_| matches!(step, Ok(Step::Piece(Parsed { fault: Some(_), .. })));
                steps.map(parse).take_while(|step| mem::replace(&mut is_sound, !fails(step))).collect()
            }
            Work::Step(step) => [parse(step)].into(),
        };
        Done { size: job.size, steps }
    }
}

/// The result of a job.
struct Done<T> {
    size: u64,
    steps: VecDeque<Result<Step<Parsed<T>>>>,
}

/// Results that wait for their turn at the sink.
struct Queue<'a, T> {
    reader: &'a TableReader<'a>,
    sink: &'a mut Sink,
    jobs: BTreeMap<u64, Done<T>>,
    /// The index of the job whose turn it is.
    next: u64,
    read: u64,
    total: Option<u64>,
    failed: bool,
}

impl<T: Real> Queue<'_, T> {
    /// Takes the steps in turn, up to a binary file or a piece that `tail` has no room for.
    fn take_text<'v>(&mut self, tail: &mut Tail<'v, T>) -> Result<Taken<'v, T>> {
        let mut taken = Taken { pieces: Vec::new(), size: 0 };
        // An early return with an error leaves this set, so that no other thread reports a later one.
        if mem::replace(&mut self.failed, true) {
            return Ok(taken);
        }
        while let Some(done) = self.jobs.get_mut(&self.next) {
            match done.steps.pop_front().transpose()? {
                Some(Step::Start(path, head)) => self.sink.start_text(path, head)?,
                Some(Step::Piece(mut parsed)) if tail.has_room(parsed.values.len()) => {
                    self.sink.piece(&mut parsed)?;
                    taken.pieces.push((tail.append(&parsed.values)?, parsed));
                }
                Some(step) => {
                    done.steps.push_front(Ok(step));
                    break;
                }
                None => {
                    taken.size += done.size.max(MIN_JOB);
                    self.read += done.size;
                    self.jobs.remove(&self.next);
                    self.next += 1;
                    if let Some(report) = &self.reader.progress {
                        report(self.read.min(self.total.unwrap_or(u64::MAX)), self.total);
                    }
                }
            }
        }
        self.failed = false;
        Ok(taken)
    }

    /// Reads a binary file if it is in turn.
    fn take_binary(&mut self, values: &mut Vec<T>) -> Result<()> {
        let steps = self.jobs.get_mut(&self.next).map(|done| &mut done.steps);
        match steps.and_then(|steps| steps.pop_front_if(|step| matches!(step, Ok(Step::Binary(_))))) {
            Some(Ok(Step::Binary(input))) => self.sink.array(input, &self.reader.options, values),
            _ => Ok(()),
        }
    }
}

/// Pieces that the sink has accepted, each with the place that its values have yet to be copied to.
#[must_use]
struct Taken<'v, T> {
    pieces: Vec<(Option<&'v mut [T]>, Parsed<T>)>,
    /// What the finished jobs counted for.
    size: u64,
}

impl<T: Real> Taken<'_, T> {
    fn finish(self, spare: &Spare<T>) -> u64 {
        for (place, parsed) in self.pieces {
            if let Some(place) = place {
                place.copy_from_slice(&parsed.values);
            }
            lock(&spare.0).push(parsed);
        }
        self.size
    }
}
