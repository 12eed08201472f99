//! The coroutines' stacks, which launches reuse because mapping one takes two system calls.

use std::sync::{Condvar, Mutex, PoisonError};

use corosensei::stack::DefaultStack;

use crate::sys::lock;

/// Room for unoptimised code, `println!` and a panic's backtrace. Only touched pages cost memory.
const STACK_BYTES: usize = 256 << 10;
/// Launches that run at once. Each may hold 2048 stacks of two mappings, and Linux allows 65,530 mappings.
const LAUNCHES: usize = 8;

static IDLE: Mutex<[Option<Vec<DefaultStack>>; LAUNCHES]> =
    Mutex::new([const { Some(Vec::new()) }; LAUNCHES]);
static RETURNED: Condvar = Condvar::new();

/// One launch's stacks that no thread is using.
pub(super) struct Stacks {
    place: usize,
    stacks: Vec<DefaultStack>,
}

impl Stacks {
    pub fn borrow() -> Self {
        let mut idle = lock(&IDLE);
        loop {
            if let Some((place, stacks)) =
                idle.iter_mut().enumerate().find_map(|(place, set)| Some((place, set.take()?)))
            {
                return Self { place, stacks };
            }
            idle = RETURNED.wait(idle).unwrap_or_else(PoisonError::into_inner);
        }
    }

    pub fn take(&mut self) -> std::io::Result<DefaultStack> {
        self.stacks.pop().map_or_else(|| DefaultStack::new(STACK_BYTES), Ok)
    }

    pub fn put(&mut self, stack: DefaultStack) {
        self.stacks.push(stack);
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        lock(&IDLE)[self.place] = Some(std::mem::take(&mut self.stacks));
        RETURNED.notify_one();
    }
}
