//! The coroutines' stacks, which launches reuse because mapping one takes two system calls.

use std::sync::{Condvar, Mutex, PoisonError};

use corosensei::stack::DefaultStack;

use crate::sys::lock;

/// Room for unoptimised code, `println!` and a panic's backtrace. Only touched pages cost memory.
const STACK_BYTES: usize = 256 << 10;
/// The stacks that the process may have. Each takes two mappings, and Linux allows 65,530 of those.
const STACKS: usize = 20 << 10;

struct Pool {
    idle: Vec<DefaultStack>,
    unreserved: usize,
}

static POOL: Mutex<Pool> = Mutex::new(Pool { idle: Vec::new(), unreserved: STACKS });
static RETURNED: Condvar = Condvar::new();

/// The right to use a number of stacks, and those of them that exist but are not in use.
pub(super) struct Stacks {
    reserved: usize,
    stacks: Vec<DefaultStack>,
}

impl Stacks {
    /// Waits until there is room for `count` stacks.
    pub fn reserve(count: usize) -> Self {
        let pool = RETURNED.wait_while(lock(&POOL), |pool| pool.unreserved < count);
        let mut stacks = Self { reserved: 0, stacks: Vec::new() };
        stacks.add(&mut pool.unwrap_or_else(PoisonError::into_inner), count);
        stacks
    }

    /// Makes the reservation at least `count`, if there is room now.
    pub fn try_reserve(&mut self, count: usize) -> bool {
        if let more @ 1.. = count.saturating_sub(self.reserved) {
            let mut pool = lock(&POOL);
            if more <= pool.unreserved {
                self.add(&mut pool, more);
            }
        }
        count <= self.reserved
    }

    fn add(&mut self, pool: &mut Pool, count: usize) {
        (self.reserved, pool.unreserved) = (self.reserved + count, pool.unreserved - count);
        let kept = pool.idle.len().saturating_sub(count);
        self.stacks.extend(pool.idle.drain(kept..));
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
        let mut pool = lock(&POOL);
        pool.idle.append(&mut self.stacks);
        pool.unreserved += self.reserved;
        RETURNED.notify_all();
    }
}
