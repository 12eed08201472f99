//! Spreads the reading over threads, and keeps its results in order.
//!
//! A thread that finishes a job queues the result, and passes all that are next in turn to the sink, so the
//! first fault in the input is the one reported. It copies their values after it has let go of the queue.
//!
//! No thread waits for its turn. When too much is queued or the chunk is full, the threads take no more jobs, which
//! ends a round. Between rounds, the caller's thread deals with what held the queue up, or hands out the chunk.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::{iter, mem};

use rayon::prelude::*;

use super::jobs::{Jobs, ReadJob, SMALL_FILE, Work};
use super::reading::{Meter, Reading};
use super::sink::{Rows, Sink};
use super::steps::Step;
use super::values::{Tail, Values};
use crate::error::Result;
use crate::io::text::{Options, Parsed, Piece};
use crate::io::{Chunk, Dataset, Real};
use crate::sys::{address_space_is_free, lock};

/// What a job counts for at least, so that few tiny files are under way too.
const MIN_JOB: u64 = 4 << 10;

/// The bytes of input that may be under way. Their values can take eight times as much, which a `ulimit` may not allow.
const WINDOW_PER_THREAD: u64 = 6 << 20;
const MAX_WINDOW: u64 = 48 << 20;
const LIMITED_WINDOW: u64 = 6 << 20;

/// The bytes of values that are too many for one thread to copy.
const MANY: usize = 3 << 20;

pub(super) struct Pipeline<'a, T> {
    jobs: Jobs,
    spare: Spare<T>,
    queue: Queue<'a, T>,
    pub values: Values<T>,
    /// What the jobs count for that the sink has not taken.
    under_way: AtomicU64,
}

impl<'a, T: Real> Pipeline<'a, T> {
    pub(super) fn new(reading: Reading<'a>, rows: Rows) -> Self {
        let Reading { inputs, options, meter, cutting } = reading;
        let values = Values::expecting(meter.total.unwrap_or(0), cutting.bytes);
        let sink = Sink::new(rows, cutting, size_of::<T>());
        Self {
            jobs: Jobs::new(inputs, Arc::clone(&options)),
            spare: Spare { buffers: Mutex::default(), options },
            queue: Queue { sink, meter, jobs: BTreeMap::new(), next: 0, failed: false },
            values,
            under_way: 0.into(),
        }
    }

    pub(super) fn sink(&self) -> &Sink {
        &self.queue.sink
    }

    /// Reads the next chunk. There is none after an error, or after the last.
    pub(super) fn chunk(&mut self) -> Result<Chunk<Dataset<T>>> {
        self.values.resume();
        let cut = loop {
            let taken = self.queue.take_text(&mut self.values.tail())?;
            *self.under_way.get_mut() -= taken.finish(&self.spare);
            match self.queue.sink.full() {
                Some(cut) => break cut,
                None if !self.queue.jobs.is_empty() => {
                    self.queue.take_other(&mut self.values, &self.spare)?
                }
                None if self.jobs.are_done() => break self.queue.sink.end()?,
                None => self.round()?,
            }
        };
        self.queue.sink.chunk(cut, self.values.take(cut))
    }

    fn round(&mut self) -> Result<()> {
        let Self { jobs, spare, queue, values, under_way } = self;
        let most = if address_space_is_free() { MAX_WINDOW } else { LIMITED_WINDOW };
        let window = (WINDOW_PER_THREAD * rayon::current_num_threads() as u64).min(most);
        let is_full = AtomicBool::new(false);
        let round = iter::from_fn(|| {
            let job = (under_way.load(Relaxed) < window && !is_full.load(Relaxed)).then(|| jobs.next())??;
            under_way.fetch_add(job.size.max(MIN_JOB), Relaxed);
            Some(job)
        });
        let shared = Mutex::new((queue, values.tail()));
        round.par_bridge().try_for_each(|job| {
            let (index, done) = (job.index, spare.work(job));
            under_way.fetch_add(done.weight - done.size.max(MIN_JOB), Relaxed);
            let taken = {
                let (queue, tail) = &mut *lock(&shared);
                queue.jobs.insert(index, done);
                queue.take_text(tail)?
            };
            is_full.fetch_or(taken.is_full, Relaxed);
            under_way.fetch_sub(taken.finish(spare), Relaxed);
            Ok(())
        })
    }
}

/// Parses pieces, into buffers that it reuses. The page faults of fresh ones cost a good part of what parsing does.
struct Spare<T> {
    buffers: Mutex<Vec<Parsed<T>>>,
    options: Arc<Options>,
}

impl<T: Real> Spare<T> {
    fn parse(&self, step: Result<Step<Piece>>) -> Result<Step<Parsed<T>>> {
        Ok(step?.map(|piece| {
            let buffers = lock(&self.buffers).pop().unwrap_or_default();
            buffers.parse(piece, &self.options)
        }))
    }

    fn work(&self, job: ReadJob) -> Done<T> {
        let (mut steps, mut unpacked) = (VecDeque::new(), 0);
        match job.work {
            Work::Step(step) => steps.push_back(self.parse(step)),
            Work::File(mut file) => {
                while let Some(step) = file.next() {
                    unpacked += step.as_ref().map_or(0, Step::size);
                    steps.push_back(self.parse(step));
                    let has_fault =
                        matches!(steps.back(), Some(Ok(Step::Piece(Parsed { fault: Some(_), .. }))));
                    if has_fault || unpacked > SMALL_FILE {
                        steps.push_back(Ok(Step::Rest(Box::new(file))));
                        break;
                    }
                }
            }
        }
        Done { size: job.size, weight: job.size.max(MIN_JOB).max(unpacked), steps }
    }
}

/// The result of a job.
struct Done<T> {
    size: u64,
    /// What it counts for while it is under way.
    weight: u64,
    steps: VecDeque<Result<Step<Parsed<T>>>>,
}

/// Results that wait for their turn at the sink.
struct Queue<'a, T> {
    sink: Sink,
    meter: Meter<'a>,
    jobs: BTreeMap<u64, Done<T>>,
    /// The index of the job whose turn it is.
    next: u64,
    failed: bool,
}

impl<T: Real> Queue<'_, T> {
    /// Takes the steps in turn until the chunk is full, up to one that is no piece of text with room in `tail`.
    fn take_text<'v>(&mut self, tail: &mut Tail<'v, T>) -> Result<Taken<'v, T>> {
        let mut taken = Taken { pieces: Vec::new(), weight: 0, is_full: false };
        // An early return with an error leaves this set, so that no other thread reports a later one.
        if mem::replace(&mut self.failed, true) {
            return Ok(taken);
        }
        self.meter.check()?;
        while let Some(done) = self.jobs.get_mut(&self.next) {
            taken.is_full = self.sink.full().is_some();
            if taken.is_full {
                break;
            }
            match done.steps.pop_front().transpose()? {
                Some(Step::Start(path, head)) => {
                    let before = self.sink.count();
                    self.sink.ledger.start_text(path, head, before)?;
                }
                Some(Step::Unreadable(error)) => return Err(self.sink.ledger.unreadable(error)),
                Some(Step::Piece(mut parsed)) if tail.has_room(parsed.values.len()) => {
                    self.sink.piece(&mut parsed)?;
                    taken.pieces.push((tail.append(&parsed.values)?, parsed));
                }
                Some(step) => {
                    done.steps.push_front(Ok(step));
                    break;
                }
                None => {
                    taken.weight += done.weight;
                    self.meter.advance(done.size);
                    self.jobs.remove(&self.next);
                    self.next += 1;
                }
            }
        }
        self.failed = false;
        Ok(taken)
    }

    /// Gets on with the step that [`take_text`](Self::take_text) has stopped at.
    fn take_other(&mut self, values: &mut Values<T>, spare: &Spare<T>) -> Result<()> {
        let steps = &mut self.jobs.get_mut(&self.next).expect("a round finishes its jobs").steps;
        let is_done = match steps.front_mut() {
            Some(Ok(Step::Array(array))) => self.sink.array(array, &spare.options, values.growing())?,
            Some(Ok(Step::Rest(file))) => {
                file.next().map(|step| steps.push_front(spare.parse(step))).is_none()
            }
            _ => {
                values.growing();
                false
            }
        };
        steps.drain(..usize::from(is_done));
        Ok(())
    }
}

/// Pieces that the sink has accepted, each with the place that its values have yet to be copied to.
#[must_use]
struct Taken<'v, T> {
    pieces: Vec<(Option<&'v mut [T]>, Parsed<T>)>,
    /// What the finished jobs counted for.
    weight: u64,
    is_full: bool,
}

impl<T: Real> Taken<'_, T> {
    fn finish(self, spare: &Spare<T>) -> u64 {
        let finish = |(place, parsed): (Option<&mut [T]>, Parsed<T>)| {
            if let Some(place) = place {
                place.copy_from_slice(&parsed.values);
            }
            lock(&spare.buffers).push(parsed);
        };
        // Many have waited at the start and the end of a round, when other threads are idle.
        match self.pieces.iter().map(|(_, parsed)| size_of_val(&parsed.values[..])).sum() {
            ..MANY => self.pieces.into_iter().for_each(finish),
            _ => self.pieces.into_par_iter().for_each(finish),
        }
        self.weight
    }
}
