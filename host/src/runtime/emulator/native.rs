//! Runs a user's kernel on the CPU device: its blocks spread over the cores, and nothing checked but indices.
//!
//! Each worker takes the next few blocks, and runs one after the other. A block's threads are a plain loop until
//! one of them waits. If a block waits in a loop, perhaps for a later block, its worker starts another beside it.

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use super::block::{Block, TurnEnd};
use super::machine::Emulation;
use super::stacks::Stacks;
use super::{HUNG, HostKernel, Job, PATIENCE};
use crate::runtime::shape::Shape;

/// The most threads that a worker takes at a time: enough that workers do not write next to each other.
const THREADS_TAKEN: u64 = 1 << 14;

struct Launch<'a> {
    shape: Shape,
    kernel: &'a dyn HostKernel,
    seats: usize,
    blocks_taken: u64,
    next_block: AtomicU64,
    /// The workers that are running and have not run out of patience.
    hopeful: AtomicUsize,
    failure: OnceLock<String>,
}

/// Runs each thread of a job, or says which one failed.
pub fn launch(job: &Job) -> Result<(), String> {
    let (shape, blocks) = (job.shape, job.shape.blocks());
    let workers = if job.is_serial() { 1 } else { blocks.min(rayon::current_num_threads() as u64) };
    let launch = Launch {
        shape,
        kernel: job.kernel,
        seats: job.blocks_at_once(),
        blocks_taken: (blocks / (32 * workers)).clamp(1, THREADS_TAKEN / shape.threads() as u64),
        next_block: AtomicU64::new(0),
        hopeful: AtomicUsize::new(0),
        failure: OnceLock::new(),
    };
    rayon::in_place_scope(|scope| {
        (1..workers).for_each(|_| scope.spawn(|_| launch.work()));
        launch.work();
    });
    launch.failure.into_inner().map_or(Ok(()), Err)
}

impl Launch<'_> {
    fn work(&self) {
        let mut stacks = Stacks::reserve(self.shape.threads());
        // SAFETY: whoever made the job vouched for its memory.
        let emulation = Rc::new(unsafe { Emulation::new(self.shape, None, self.seats) });
        self.hopeful.fetch_add(1, Relaxed);
        if let Err(failure) = emulation.install(|| self.run_blocks(&emulation, &mut stacks)) {
            self.failure.get_or_init(|| failure);
        }
        self.hopeful.fetch_sub(1, Relaxed);
    }

    fn take_block(&self, taken: &mut Range<u64>) -> Option<u64> {
        if taken.is_empty() {
            let first = self.next_block.fetch_add(self.blocks_taken, Relaxed);
            *taken = first..self.shape.blocks().min(first + self.blocks_taken);
        }
        taken.next()
    }

    fn run_blocks(&self, emulation: &Rc<Emulation>, stacks: &mut Stacks) -> Result<(), String> {
        let (thread, mut taken, mut idle_turns) = (self.kernel.thread(), 0..0, 0);
        let (mut under_way, mut free_seats) = (VecDeque::new(), Vec::from_iter((0..self.seats).rev()));
        while self.failure.get().is_none() {
            if let Some(&seat) = free_seats.last()
                && stacks.try_reserve((under_way.len() + 1) * self.shape.threads())
                && let Some(index) = self.take_block(&mut taken)
            {
                free_seats.pop();
                under_way.push_back(Block::new(Rc::clone(emulation), Rc::clone(&thread), seat, index));
            }
            let Some(mut block) = under_way.pop_front() else { break };
            let spinning = loop {
                match block.take_turn(stacks, None)? {
                    TurnEnd::Barrier => {}
                    TurnEnd::Spinning(rank) => break Some(rank),
                    TurnEnd::Finished => break None,
                }
            };
            match spinning {
                Some(rank) if self.is_hung(&mut idle_turns) => return Err(block.blame(rank, HUNG)),
                Some(_) => under_way.push_back(block),
                None => {
                    free_seats.push(block.seat());
                    if std::mem::take(&mut idle_turns) >= PATIENCE {
                        self.hopeful.fetch_add(1, Relaxed);
                    }
                }
            }
        }
        Ok(())
    }

    /// Counts a turn that ended in waiting. Another worker's block may take any time, so a worker that is out of
    /// patience counts on only while all are.
    fn is_hung(&self, idle_turns: &mut u32) -> bool {
        *idle_turns += 1;
        if *idle_turns == PATIENCE {
            self.hopeful.fetch_sub(1, Relaxed);
        } else if *idle_turns > PATIENCE && self.hopeful.load(Relaxed) > 0 {
            *idle_turns = PATIENCE;
            std::thread::yield_now();
        }
        *idle_turns >= 2 * PATIENCE
    }
}
