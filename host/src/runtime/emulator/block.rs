//! One block's threads, and the barriers and exchanges at which they meet.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use corosensei::{Coroutine, CoroutineResult};
use warpline_device::internal::Site;

use super::machine::{Emulation, Pause};
use super::stacks::Stacks;
use super::{coordinates, label};

/// How a block's turn ended.
pub(super) enum TurnEnd {
    Barrier,
    /// The thread with this rank waits in a loop.
    Spinning(usize),
    Finished,
}

#[derive(Clone, Copy, PartialEq)]
enum ThreadState {
    Ready,
    AtBarrier(Site),
    AtExchange(Site),
    Returned,
}

struct Thread {
    state: ThreadState,
    /// Made when the thread first runs, so that threads without barriers all use one stack.
    coroutine: Option<Coroutine<(), Pause, ()>>,
    /// What it brought to its warp's exchange, and whether that orders memory.
    offer: (u32, bool),
}

pub(super) struct Block {
    emulation: Rc<Emulation>,
    body: Rc<dyn Fn()>,
    seat: usize,
    index: u64,
    threads: Vec<Thread>,
    ready: Vec<usize>,
}

impl Block {
    pub fn new(emulation: Rc<Emulation>, body: Rc<dyn Fn()>, seat: usize, index: u64) -> Self {
        emulation.seat(seat).shared.reset();
        let count = emulation.shape.block.iter().product::<u32>() as usize;
        let threads = (0..count)
            .map(|_| Thread { state: ThreadState::Ready, coroutine: None, offer: (0, false) })
            .collect();
        Self { emulation, body, seat, index, threads, ready: (0..count).collect() }
    }

    pub fn seat(&self) -> usize {
        self.seat
    }

    /// Runs the threads up to the block's next barrier, a waiting loop or their end.
    pub fn take_turn(&mut self, stacks: &mut Stacks, random: &mut fastrand::Rng) -> Result<TurnEnd, String> {
        let block = coordinates(self.index, self.emulation.shape.grid);
        while !self.ready.is_empty() {
            let mut order = std::mem::take(&mut self.ready);
            random.shuffle(&mut order);
            for rank in order {
                self.emulation.switch_to(self.seat, block, rank);
                self.resume(rank, stacks).map_err(|fault| self.blame(rank, &fault))?;
            }
            let spinning = self.ready.first().copied();
            self.release_warps();
            if let Some(rank) = spinning {
                return Ok(TurnEnd::Spinning(rank));
            }
        }
        self.release_block()
    }

    fn resume(&mut self, rank: usize, stacks: &mut Stacks) -> Result<(), String> {
        let thread = &mut self.threads[rank];
        let mut coroutine = match thread.coroutine.take() {
            Some(coroutine) => coroutine,
            None => {
                let stack =
                    stacks.take().map_err(|error| format!("there is no memory for its stack: {error}"))?;
                let (emulation, body) = (Rc::clone(&self.emulation), Rc::clone(&self.body));
                Coroutine::with_stack(stack, move |yielder, ()| emulation.run(yielder, &*body))
            }
        };
        let resumed = contain(|| coroutine.resume(())).map_err(|text| format!("it panicked: {text}"))?;
        let CoroutineResult::Yield(pause) = resumed else {
            thread.state = ThreadState::Returned;
            stacks.put(coroutine.into_stack());
            return Ok(());
        };
        thread.coroutine = Some(coroutine);
        match pause {
            Pause::Barrier(site) => thread.state = ThreadState::AtBarrier(site),
            Pause::Exchange { value, orders_memory, site } => {
                (thread.state, thread.offer) = (ThreadState::AtExchange(site), (value, orders_memory));
            }
            Pause::Spin => self.ready.push(rank),
            Pause::Fault(message) => return Err(message),
        }
        Ok(())
    }

    /// Completes the exchange of each warp whose lanes are all at it.
    fn release_warps(&mut self) {
        let mut seat = self.emulation.seat(self.seat);
        for (warp, lanes) in self.threads.chunks_mut(32).enumerate() {
            let first = lanes[0].state;
            if !matches!(first, ThreadState::AtExchange(_))
                || lanes.iter().any(|lane| !lane.state.meets(first))
            {
                continue;
            }
            if lanes[0].offer.1 {
                seat.shared.sync_warp(warp);
            }
            for (lane, thread) in lanes.iter_mut().enumerate() {
                seat.lanes[warp][lane] = Some(thread.offer.0);
                thread.state = ThreadState::Ready;
                self.ready.push(warp * 32 + lane);
            }
        }
    }

    /// With no thread able to run: ends the block, completes its barrier, or names the threads that disagree.
    fn release_block(&mut self) -> Result<TurnEnd, String> {
        let states = || self.threads.iter().map(|thread| thread.state).enumerate();
        let stuck = states().find(|(_, state)| matches!(state, ThreadState::AtExchange(_)));
        let Some((rank, state)) =
            stuck.or_else(|| states().find(|(_, state)| *state != ThreadState::Returned))
        else {
            return Ok(TurnEnd::Finished);
        };
        let must_join = |other: usize| stuck.is_none() || other / 32 == rank / 32;
        if let Some((other, found)) = states().find(|&(other, found)| must_join(other) && !found.meets(state))
        {
            let other = label(other as u64, self.emulation.shape.block);
            return Err(self.blame(rank, &format!("threads diverge: it {state}, but thread {other} {found}")));
        }
        self.emulation.seat(self.seat).shared.sync_threads();
        self.threads.iter_mut().for_each(|thread| thread.state = ThreadState::Ready);
        self.ready.extend(0..self.threads.len());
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

impl ThreadState {
    /// Equality, with a short cut for the usual case of one and the same site.
    fn meets(self, other: Self) -> bool {
        match (self, other) {
            (Self::AtBarrier(a), Self::AtBarrier(b)) | (Self::AtExchange(a), Self::AtExchange(b)) => {
                std::ptr::eq(a, b) || a == b
            }
            _ => false,
        }
    }
}

impl std::fmt::Display for ThreadState {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Ready => write!(f, "is running"),
            Self::AtBarrier(site) => write!(f, "waits at the barrier at {site}"),
            Self::AtExchange(site) => write!(f, "waits for its warp at {site}"),
            Self::Returned => write!(f, "has returned"),
        }
    }
}
