//! One block's threads, and the barriers and exchanges at which they meet.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use corosensei::{Coroutine, CoroutineResult};
use warpline_device::internal::threads_left;

use super::machine::{Emulation, Pause};
use super::meeting::ThreadState;
use super::stacks::Stacks;
use super::{coordinates, label};

/// How a block's turn ended.
pub(super) enum TurnEnd {
    Barrier,
    /// The thread with this rank waits in a loop.
    Spinning(usize),
    Finished,
}

/// A thread that has paused, `None` for one that has returned, or what went wrong.
type Outcome = Result<Option<(Coroutine<(), Pause, ()>, Pause)>, String>;

struct Thread {
    state: ThreadState,
    /// Made when the thread first runs, so that threads without barriers all use one stack.
    coroutine: Option<Coroutine<(), Pause, ()>>,
    /// What it brought to its barrier or exchange, and whether an exchange orders memory.
    offer: (u32, bool),
}

impl Thread {
    fn new(state: ThreadState) -> Self {
        Self { state, coroutine: None, offer: (0, false) }
    }
}

pub(super) struct Block {
    emulation: Rc<Emulation>,
    body: Rc<dyn Fn()>,
    seat: usize,
    index: u64,
    /// Empty until the first turn. On the CPU device it stays so unless a thread waits.
    threads: Vec<Thread>,
    ready: Vec<usize>,
}

impl Block {
    pub fn new(emulation: Rc<Emulation>, body: Rc<dyn Fn()>, seat: usize, index: u64) -> Self {
        emulation.seat(seat).shared.reset();
        Self { emulation, body, seat, index, threads: Vec::new(), ready: Vec::new() }
    }

    pub fn seat(&self) -> usize {
        self.seat
    }

    /// Runs the threads up to the block's next barrier, a waiting loop or their end. They run in the order
    /// of their ranks, or in a `random` one.
    pub fn take_turn(
        &mut self,
        stacks: &mut Stacks,
        mut random: Option<&mut fastrand::Rng>,
    ) -> Result<TurnEnd, String> {
        let block = coordinates(self.index, self.emulation.shape.grid);
        if self.threads.is_empty() && random.is_some() {
            self.ready.extend(0..self.emulation.shape.threads());
            self.threads.resize_with(self.ready.len(), || Thread::new(ThreadState::Ready));
        } else if self.threads.is_empty() {
            self.start_in_order(block, stacks)?;
        }
        loop {
            let turn = self.ready.len();
            if let Some(random) = &mut random {
                random.shuffle(&mut self.ready);
            }
            for place in 0..turn {
                let rank = self.ready[place];
                self.emulation.switch_to(self.seat, block, rank, 0);
                let coroutine = self.threads[rank].coroutine.take();
                let outcome = self.resume(coroutine, stacks);
                self.settle(rank, outcome)?;
            }
            self.ready.drain(..turn);
            let spinning = self.ready.first().copied();
            self.release_warps();
            match spinning {
                Some(rank) => return Ok(TurnEnd::Spinning(rank)),
                None if self.ready.is_empty() => return self.release_block(),
                None => {}
            }
        }
    }

    /// Runs thread after thread on one stack. Only a thread that waits keeps that stack, and the next gets another.
    fn start_in_order(&mut self, block: [u32; 3], stacks: &mut Stacks) -> Result<(), String> {
        let last = self.emulation.shape.threads() - 1;
        while let first = self.threads.len()
            && first <= last
        {
            self.emulation.switch_to(self.seat, block, first, last - first);
            let outcome = self.resume(None, stacks);
            if first == 0 && matches!(outcome, Ok(None)) {
                break;
            }
            let rank = last - threads_left() as usize;
            self.threads.resize_with(rank + 1, || Thread::new(ThreadState::Returned));
            self.settle(rank, outcome)?;
        }
        Ok(())
    }

    /// Runs a thread until it pauses, returns or panics.
    fn resume(&self, coroutine: Option<Coroutine<(), Pause, ()>>, stacks: &mut Stacks) -> Outcome {
        let mut coroutine = match coroutine {
            Some(coroutine) => coroutine,
            None => {
                let stack =
                    stacks.take().map_err(|error| format!("there is no memory for its stack: {error}"))?;
                let (emulation, body) = (Rc::clone(&self.emulation), Rc::clone(&self.body));
                Coroutine::with_stack(stack, move |yielder, ()| emulation.run(yielder, &*body))
            }
        };
        match contain(|| coroutine.resume(())).map_err(|text| format!("it panicked: {text}"))? {
            CoroutineResult::Yield(pause) => Ok(Some((coroutine, pause))),
            CoroutineResult::Return(()) => {
                stacks.put(coroutine.into_stack());
                Ok(None)
            }
        }
    }

    /// Notes how a thread's run ended.
    fn settle(&mut self, rank: usize, outcome: Outcome) -> Result<(), String> {
        let paused = outcome.map_err(|fault| self.blame(rank, &fault))?;
        let thread = &mut self.threads[rank];
        let Some((coroutine, pause)) = paused else {
            *thread = Thread::new(ThreadState::Returned);
            return Ok(());
        };
        thread.coroutine = Some(coroutine);
        (thread.state, thread.offer) = match pause {
            Pause::Barrier { meeting, vote } => (ThreadState::AtBarrier(meeting), (vote.into(), true)),
            Pause::Exchange { meeting, value, orders_memory } => {
                (ThreadState::AtExchange(meeting), (value, orders_memory))
            }
            Pause::Spin => {
                self.ready.push(rank);
                (ThreadState::Ready, (0, false))
            }
            Pause::Fault(message) => return Err(self.blame(rank, &message)),
        };
        Ok(())
    }

    /// Completes each exchange that has all the lanes that it waits for.
    fn release_warps(&mut self) {
        let mut seat = self.emulation.seat(self.seat);
        for (warp, lanes) in self.threads.chunks_mut(32).enumerate() {
            let mut seen = 0_u32;
            for lane in 0..lanes.len() {
                let state = lanes[lane].state;
                if !matches!(state, ThreadState::AtExchange(_)) || seen >> lane & 1 == 1 {
                    continue;
                }
                let party =
                    lanes.iter().rev().fold(0, |mask, other| mask << 1 | u32::from(state.meets(other.state)));
                seen |= party;
                let mut absent = lanes.iter().enumerate().filter(|(other, _)| party >> other & 1 == 0);
                if absent.any(|(other, thread)| state.is_held_up_by(other, thread.state)) {
                    continue;
                }
                if lanes[lane].offer.1 {
                    seat.shared.sync_warp(warp);
                }
                for (rank, thread) in
                    (warp * 32..).zip(&mut *lanes).filter(|(rank, _)| party >> (rank % 32) & 1 == 1)
                {
                    (seat.values[rank], seat.lanes[rank], thread.state) =
                        (thread.offer.0, party, ThreadState::Ready);
                    self.ready.push(rank);
                }
            }
        }
    }

    /// With no thread able to run: ends the block, completes its barrier, or names the threads that disagree.
    fn release_block(&mut self) -> Result<TurnEnd, String> {
        let states = || self.threads.iter().map(|thread| thread.state).enumerate();
        let stuck = states().find(|(_, state)| matches!(state, ThreadState::AtExchange(_)));
        let Some((rank, state)) =
            stuck.or_else(|| states().find(|(_, state)| !matches!(state, ThreadState::Returned)))
        else {
            return Ok(TurnEnd::Finished);
        };
        let must_join = |other: usize| stuck.is_none() || other / 32 == rank / 32;
        if let Some((other, found)) =
            states().find(|&(other, found)| must_join(other) && state.is_held_up_by(other, found))
        {
            let other = label(other as u64, self.emulation.shape.block);
            return Err(self.blame(rank, &format!("threads diverge: it {state}, but thread {other} {found}")));
        }
        let mut seat = self.emulation.seat(self.seat);
        seat.shared.sync_threads();
        seat.votes = 0;
        for (rank, thread) in
            self.threads.iter_mut().enumerate().filter(|(_, thread)| thread.coroutine.is_some())
        {
            (thread.state, seat.votes) = (ThreadState::Ready, seat.votes + thread.offer.0);
            self.ready.push(rank);
        }
        Ok(TurnEnd::Barrier)
    }

    pub fn blame(&self, rank: usize, fault: &str) -> String {
        let shape = self.emulation.shape;
        format!(
            "block {}, thread {}: {fault}",
            label(self.index, shape.grid),
            label(rank as u64, shape.block)
        )
    }
}

impl Drop for Block {
    /// A thread may catch its unwinding and panic anew, on which a coroutine's own drop would abort.
    fn drop(&mut self) {
        for coroutine in self.threads.iter_mut().filter_map(|thread| thread.coroutine.as_mut()) {
            let _ = contain(|| coroutine.force_unwind());
        }
    }
}

/// Runs a kernel's code, and turns its panic into a line of text.
fn contain<R>(code: impl FnOnce() -> R) -> Result<R, String> {
    catch_unwind(AssertUnwindSafe(code)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        let text = text.unwrap_or("(no message)").replace('\n', " ");
        // The payload's destructor is the kernel's code too, and so is that of whatever it panics with.
        std::mem::forget(catch_unwind(AssertUnwindSafe(|| drop(payload))));
        text
    })
}
