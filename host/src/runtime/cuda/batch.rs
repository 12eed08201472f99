//! Holding back a stream's steps, to launch them together as a graph.
//!
//! A batch changes when steps reach the driver, and never their order. It takes those of the threads that have a
//! [`Hold`]. Anything else that uses the stream first queues the held steps one by one, and memory is freed only after
//! them.
//!
//! The caller of a held step is told that it succeeded, and may rely on what it writes. So a step that the driver is
//! expected to refuse is never held. If the driver refuses a held one all the same, the stream takes no more work.

use std::thread::{self, ThreadId};

use super::Stream;
use super::graph::Graph;
use super::memory::Block;
use super::step::Step;
use crate::error::{Error, Result};
use crate::sys::lock;

/// The most freed memory that waits for a launch. Steps that drop more run too long to gain from a graph.
const MOST_WAITING_BYTES: usize = 64 << 20;

#[derive(Default)]
pub(super) struct Batch {
    /// The threads whose steps are held. Without one, the other lists are empty.
    holders: Vec<ThreadId>,
    steps: Vec<Step<'static>>,
    frees: Vec<Block>,
    waiting_bytes: usize,
    /// Why held steps never reached the driver.
    loss: Option<String>,
}

/// Holds back a thread's steps on a stream. Dropping it queues those that are left one by one.
pub(in crate::runtime) struct Hold<'a> {
    stream: &'a Stream,
    thread: ThreadId,
}

impl Stream {
    pub fn hold(&self) -> Hold<'_> {
        let thread = thread::current().id();
        lock(&self.batch).holders.push(thread);
        Hold { stream: self, thread }
    }

    /// # Safety
    /// The context is current, and the step's memory is freed only in this stream's order.
    pub(super) unsafe fn submit(&self, step: Step) -> Result<()> {
        let mut batch = lock(&self.batch);
        if !batch.holders.is_empty() && batch.holders.contains(&thread::current().id()) && step.fits() {
            return batch.check().map(|()| batch.steps.push(step.into_owned()));
        }
        batch.flush(self)?;
        drop(batch);
        // SAFETY: passed on to the caller.
        unsafe { step.queue(self.raw()) }
    }

    /// Frees memory of this stream after the work that it has now. The context must be current.
    pub(super) fn free(&self, block: Block) {
        let mut batch = lock(&self.batch);
        if batch.steps.is_empty() {
            drop(batch);
            return block.free(self);
        }
        batch.frees.push(block);
        batch.waiting_bytes += block.bytes;
        if batch.waiting_bytes > MOST_WAITING_BYTES {
            // The next use of the stream reports a loss.
            let _ = batch.flush(self);
        }
    }

    /// Queues the steps that are held back. The context must be current.
    pub(super) fn flush(&self) -> Result<()> {
        lock(&self.batch).flush(self)
    }

    /// Queues the steps that are held back, and lets the later steps of the present holds pass.
    #[cfg(feature = "cudarc")]
    pub fn end_holds(&self) -> Result<()> {
        let (_current, mut batch) = (self.context().enter()?, lock(&self.batch));
        batch.holders.clear();
        batch.flush(self)
    }
}

impl Batch {
    fn check(&self) -> Result<()> {
        self.loss.as_ref().map_or(Ok(()), |cause| {
            Err(Error::invalid(format!(
                "the steps of a graph could not be launched ({cause}), so this device's buffers are incomplete: open a new device"
            )))
        })
    }

    fn flush(&mut self, stream: &Stream) -> Result<()> {
        // SAFETY: whoever submitted a step vouched for its memory.
        self.send(stream, |steps| steps.iter().try_for_each(|step| unsafe { step.queue(stream.raw()) }))
    }

    /// Has `queue` queue the steps, and then frees the memory that waited for them.
    fn send(&mut self, stream: &Stream, queue: impl FnOnce(&[Step<'static>]) -> Result<()>) -> Result<()> {
        if !self.steps.is_empty() {
            self.loss = queue(&self.steps).err().map(|error| error.to_string());
            self.steps.clear();
            self.frees.drain(..).for_each(|block| block.free(stream));
            self.waiting_bytes = 0;
        }
        self.check()
    }
}

impl Hold<'_> {
    /// Queues the held steps with one launch of `graph`, which is built if it does not fit them.
    pub fn launch(self, graph: &mut Option<Graph>) -> Result<()> {
        let (context, stream) = (self.stream.context(), self.stream);
        let (_current, mut batch) = (context.enter()?, lock(&stream.batch));
        if batch.steps.is_empty() {
            return batch.check();
        }
        let fitting = graph.take().and_then(|mut graph| graph.update(&batch.steps).then_some(graph));
        match fitting.map_or_else(|| Graph::new(context, &batch.steps), Ok) {
            // SAFETY: whoever submitted a step vouched for its memory.
            Ok(fitting) => batch.send(stream, |_| unsafe { graph.insert(fitting).launch(stream.raw()) }),
            // If a step is to blame, its own launch names it.
            Err(error) => batch.flush(stream).and(Err(error)),
        }
    }
}

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        let (_current, mut batch) = (self.stream.context().enter(), lock(&self.stream.batch));
        if let Some(index) = batch.holders.iter().position(|&holder| holder == self.thread) {
            batch.holders.swap_remove(index);
        }
        // Steps are left over only after an error, or if another thread added them. The next use reports a loss.
        let _ = batch.flush(self.stream);
    }
}
