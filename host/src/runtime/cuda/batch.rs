//! Holding back a stream's steps, to launch them together as a graph.
//!
//! A batch changes when steps reach the driver, and never their order. It takes those of all threads. Anything else
//! that uses the stream first queues the held steps one by one, and memory is freed only after them.

use super::Stream;
use super::graph::Graph;
use super::memory::Block;
use super::step::Step;
use crate::error::{Result, ensure};
use crate::sys::lock;

#[derive(Default)]
pub(super) struct Batch {
    /// How many [`Hold`]s there are. Without one, the lists are empty.
    holds: usize,
    steps: Vec<Step<'static>>,
    frees: Vec<Block>,
    /// How often a step could not be queued, which drops those after it too.
    losses: u64,
}

/// Holds back a stream's steps. Dropping it queues those that are left one by one.
pub(in crate::runtime) struct Hold<'a> {
    stream: &'a Stream,
    /// The batch's count when the hold began.
    losses: u64,
}

impl Stream {
    pub fn hold(&self) -> Hold<'_> {
        let mut batch = lock(&self.batch);
        batch.holds += 1;
        Hold { stream: self, losses: batch.losses }
    }

    /// # Safety
    /// The context is current, and the step's memory is freed only in this stream's order.
    pub(super) unsafe fn submit(&self, step: Step) -> Result<()> {
        let mut batch = lock(&self.batch);
        if batch.holds > 0 {
            batch.steps.push(step.into_owned());
            return Ok(());
        }
        drop(batch);
        // SAFETY: passed on to the caller.
        unsafe { step.queue(self.raw()) }
    }

    /// Frees memory of this stream after the work that it has now. The context must be current.
    pub(super) fn free(&self, block: Block) {
        let mut batch = lock(&self.batch);
        if batch.holds > 0 {
            return batch.frees.push(block);
        }
        drop(batch);
        block.free(self);
    }

    /// Queues the steps that are held back. The context must be current.
    pub(super) fn flush(&self) -> Result<()> {
        lock(&self.batch).send(self, queue_each)
    }
}

impl Batch {
    /// Has `queue` queue the steps, and then frees the memory that waited for them.
    fn send(
        &mut self,
        stream: &Stream,
        queue: impl FnOnce(&Stream, &[Step<'static>]) -> Result<()>,
    ) -> Result<()> {
        let queued = if self.steps.is_empty() { Ok(()) } else { queue(stream, &self.steps) };
        self.steps.clear();
        self.losses += u64::from(queued.is_err());
        self.frees.drain(..).for_each(|block| block.free(stream));
        queued
    }
}

fn queue_each(stream: &Stream, steps: &[Step]) -> Result<()> {
    // SAFETY: whoever submitted a step vouched for its memory.
    steps.iter().try_for_each(|step| unsafe { step.queue(stream.raw()) })
}

impl Hold<'_> {
    /// Queues the held steps with one launch of `graph`, which is built if it does not fit them.
    pub fn launch(self, graph: &mut Option<Graph>) -> Result<()> {
        let _current = self.stream.context().enter()?;
        let mut batch = lock(&self.stream.batch);
        ensure!(
            batch.losses == self.losses,
            "a step of the graph could not be launched: run the steps outside the graph to see why"
        );
        batch.send(self.stream, |stream, steps| {
            let fitting = graph.take().and_then(|mut graph| graph.update(steps).then_some(graph));
            match fitting.map_or_else(|| Graph::new(stream.context(), steps), Ok) {
                // SAFETY: whoever submitted a step vouched for its memory.
                Ok(fitting) => unsafe { graph.insert(fitting).launch(stream.raw()) },
                // If a step is to blame, its own launch names it.
                Err(error) => queue_each(stream, steps).and(Err(error)),
            }
        })
    }
}

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        let (_current, mut batch) = (self.stream.context().enter(), lock(&self.stream.batch));
        batch.holds -= 1;
        // Steps are left over only after an error, which the caller reports, or if another thread added them.
        let _ = batch.send(self.stream, queue_each);
    }
}
