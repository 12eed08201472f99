//! Runs a launch on the host: on the emulator, or as native code on the CPU device.
//!
//! In both, a GPU thread that must wait for others is a coroutine. The emulator runs on one host thread, and checks
//! every access. A few blocks are under way at a time and take turns. Blocks start in a seeded order, and between
//! barriers a block's threads run in a seeded order, so a kernel that leans on either shows it.

mod block;
mod job;
mod machine;
mod meeting;
pub(super) mod native;
mod shared;
mod stacks;

use std::rc::Rc;

use block::{Block, TurnEnd};
pub(super) use job::{HostKernel, Job};
use machine::Emulation;
use stacks::Stacks;

/// What fresh memory holds: a huge integer, and as a float a huge negative number.
pub(super) const POISON: u8 = 0xFB;
/// The size of a persistent grid: small and odd, so that small inputs take several uneven steps.
pub(super) const PERSISTENT_GRID: usize = 3;
/// Turns that end with a thread waiting in a loop. After this many with no block finishing, the launch counts as hung.
const PATIENCE: u32 = 1_000_000;
const HUNG: &str = "it waits in a loop for something that no running thread does";

pub(super) struct Emulator {
    random: fastrand::Rng,
}

impl Emulator {
    pub fn new(seed: u64) -> Self {
        Self { random: fastrand::Rng::with_seed(seed) }
    }

    /// A seed for another emulator, which follows from this one's.
    pub fn next_seed(&mut self) -> u64 {
        self.random.u64(..)
    }

    /// Runs each thread of a job, or says which one broke which rule.
    pub fn launch(&mut self, job: &Job) -> Result<(), String> {
        let (at_once, thread, mut regions) = (job.blocks_at_once(), job.kernel.thread(), Vec::new());
        job.kernel.regions(&mut |region| regions.push(region));
        // SAFETY: whoever made the job vouched for its memory.
        let emulation = Rc::new(unsafe { Emulation::new(job.shape, Some(regions), at_once) });
        let mut stacks = Stacks::reserve(at_once * job.shape.threads());
        let mut waiting = shuffled(job.shape.blocks(), &mut self.random);

        emulation.install(|| {
            let start = |seat, index| {
                job.poison_statics();
                Block::new(Rc::clone(&emulation), Rc::clone(&thread), seat, index)
            };
            let mut blocks: Vec<Block> =
                (0..at_once).zip(&mut waiting).map(|(seat, index)| start(seat, index)).collect();
            let mut idle_turns = 0;
            while !blocks.is_empty() {
                let chosen = self.random.usize(..blocks.len());
                match blocks[chosen].take_turn(&mut stacks, Some(&mut self.random))? {
                    TurnEnd::Barrier => {}
                    TurnEnd::Spinning(_) if idle_turns < PATIENCE => idle_turns += 1,
                    TurnEnd::Spinning(rank) => return Err(blocks[chosen].blame(rank, HUNG)),
                    TurnEnd::Finished => {
                        idle_turns = 0;
                        let seat = blocks.swap_remove(chosen).seat();
                        blocks.extend(waiting.next().map(|index| start(seat, index)));
                    }
                }
            }
            Ok(())
        })
    }
}

/// The numbers below `count`, each once, in steps of a random size that is coprime with it.
fn shuffled(count: u64, random: &mut fastrand::Rng) -> impl Iterator<Item = u64> + use<> {
    fn gcd(a: u64, b: u64) -> u64 {
        if b == 0 { a } else { gcd(b, a % b) }
    }
    let mut step = random.u64(1..=count);
    while gcd(step, count) != 1 {
        step -= 1;
    }
    std::iter::successors(Some(random.u64(..count)), move |index| Some((index + step) % count))
        .take(count as usize)
}

/// Splits a flat index into x, y and z.
fn coordinates(index: u64, size: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = size.map(u64::from);
    if index < x {
        return [index as u32, 0, 0];
    }
    [index % x, index / x % y, index / x / y].map(|coordinate| coordinate as u32)
}

/// Names a block or thread as its kernel sees it: `7`, or `(1, 2, 0)` in more dimensions.
fn label(index: u64, size: [u32; 3]) -> String {
    let [x, y, z] = coordinates(index, size);
    if size[1..] == [1, 1] { x.to_string() } else { format!("({x}, {y}, {z})") }
}
