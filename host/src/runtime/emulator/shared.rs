//! A block's shared memory, with a record of each byte's last accesses by which the emulator finds races.

use std::any::TypeId;
use std::cell::Cell;

use warpline_device::internal::Access;
use warpline_device::thread::block_rank;

use super::{POISON, label};
use crate::runtime::shape::Shape;

/// The static shared memory that every GPU gives a block.
const CAPACITY: usize = 48 << 10;
/// The greatest alignment of a shared static.
const ALIGN: usize = 1024;

/// One access: who made it, and the clock then. Time 0 is before everything.
#[derive(Clone, Copy, Default, PartialEq)]
struct Stamp {
    rank: u32,
    time: u32,
}

/// A byte's last write, and its reads and atomic accesses, of which many may be under way at once.
#[derive(Clone, Copy, Default, PartialEq)]
struct History {
    write: Stamp,
    reads: [Stamp; 2],
    atomics: [Stamp; 2],
}

struct SharedArray {
    id: TypeId,
    start: usize,
    bytes: usize,
}

/// The times of the last barriers. Each barrier of either kind advances the clock.
struct Clock {
    now: u32,
    block: u32,
    warps: [u32; 32],
}

impl Clock {
    const START: Self = Self { now: 1, block: 1, warps: [1; 32] };

    /// Whether an earlier access surely happens before what thread `rank` does now.
    fn orders(&self, earlier: Stamp, rank: u32) -> bool {
        earlier.time < self.block
            || earlier.rank == rank
            || (earlier.rank / 32 == rank / 32 && earlier.time < self.warps[rank as usize / 32])
    }

    /// Keeps `own`, and of the earlier accesses the one that the fewest barriers would order: one
    /// from another warp, if there is any.
    fn record(&self, [last, earlier]: &mut [Stamp; 2], own: Stamp) {
        let keeps_other_warp = earlier.rank / 32 != own.rank / 32 && !self.orders(*earlier, own.rank);
        if !self.orders(*last, own.rank) && !keeps_other_warp {
            *earlier = *last;
        }
        *last = own;
    }
}

pub(super) struct SharedMemory {
    block_dim: [u32; 3],
    /// The dynamic shared memory, which is at address 0, and then the arrays in the order of their first use.
    arrays: Vec<SharedArray>,
    /// Empty until the first use. It never moves after that, as kernels hold pointers into it.
    bytes: Vec<Cell<u8>>,
    /// The CPU device keeps none.
    history: Option<Vec<History>>,
    clock: Clock,
}

impl SharedMemory {
    pub fn new(shape: Shape, finds_races: bool) -> Self {
        let dynamic = SharedArray { id: TypeId::of::<Self>(), start: 0, bytes: shape.shared_bytes as usize };
        let history = finds_races.then(|| vec![History::default(); dynamic.bytes]);
        Self {
            block_dim: shape.block,
            arrays: vec![dynamic],
            bytes: Vec::new(),
            history,
            clock: Clock::START,
        }
    }

    /// Makes the memory fresh for another block.
    pub fn reset(&mut self) {
        let used = self.used();
        if let Some(history) = &mut self.history {
            history.fill(History::default());
            self.bytes.iter().take(used + ALIGN).for_each(|byte| byte.set(POISON));
            self.clock = Clock::START;
        }
    }

    /// The bytes up to the end of the last array.
    pub fn used(&self) -> usize {
        self.arrays.last().map_or(0, |array| array.start + array.bytes)
    }

    /// The address past which no array may reach.
    fn limit(&self) -> usize {
        self.arrays[0].bytes.next_multiple_of(16) + CAPACITY
    }

    pub fn pointer(&mut self, address: usize) -> *mut u8 {
        if self.bytes.is_empty() {
            self.bytes = vec![Cell::new(POISON); ALIGN + self.limit()];
        }
        let first = self.bytes.as_ptr().cast::<u8>().cast_mut();
        first.map_addr(|first| first.next_multiple_of(ALIGN) + address)
    }

    pub fn sync_threads(&mut self) {
        self.clock.now = self.clock.now.wrapping_add(1);
        self.clock.block = self.clock.now;
    }

    pub fn sync_warp(&mut self, warp: usize) {
        self.clock.now = self.clock.now.wrapping_add(1);
        self.clock.warps[warp] = self.clock.now;
    }

    /// The address of an array, which its first use places.
    pub fn array(&mut self, id: TypeId, bytes: usize, align: usize) -> Result<usize, String> {
        if let Some(array) = self.arrays.iter().find(|array| (array.id, array.bytes) == (id, bytes)) {
            return Ok(array.start);
        }
        if align > ALIGN {
            return Err(format!("a shared static is aligned to {align} bytes, and the limit is {ALIGN}"));
        }
        let start = self.used().next_multiple_of(align);
        if start + bytes > self.limit() {
            let taken = start + bytes + CAPACITY - self.limit();
            return Err(format!(
                "its shared arrays take {taken} bytes, and a block may have {CAPACITY}; use dynamic shared memory"
            ));
        }
        self.arrays.push(SharedArray { id, start, bytes });
        if let Some(history) = &mut self.history {
            history.resize(start + bytes, History::default());
        }
        Ok(start)
    }

    /// Checks and records an access by the running thread, and returns where its bytes are.
    pub fn access(&mut self, access: Access, address: usize, bytes: usize) -> Result<*mut u8, String> {
        let range = address..address.saturating_add(bytes);
        if !self
            .arrays
            .iter()
            .any(|array| array.start <= range.start && range.end <= array.start + array.bytes)
        {
            return Err(format!("{bytes} bytes at {address:#x} are out of bounds of every shared array"));
        }
        let pointer = self.pointer(address);
        let Some(history) = &mut self.history else { return Ok(pointer) };
        let (clock, block_dim) = (&self.clock, self.block_dim);
        let own = Stamp { rank: block_rank(), time: clock.now };
        let check = |earlier: Stamp, did: &str| {
            if clock.orders(earlier, own.rank) {
                return Ok(());
            }
            let does = if access == Access::Load { "reads" } else { "writes" };
            let other = label(earlier.rank.into(), block_dim);
            Err(format!(
                "a race in shared memory: it {does} what thread {other} {did}, with no barrier in between"
            ))
        };
        // The bytes of a word mostly have one history, which is then checked once.
        for alike in history[range].chunk_by_mut(History::eq) {
            let History { write, reads, atomics } = &mut alike[0];
            check(*write, "wrote")?;
            if access != Access::Load {
                reads.iter().try_for_each(|read| check(*read, "read"))?;
            }
            if access != Access::Atomic {
                atomics.iter().try_for_each(|atomic| check(*atomic, "used atomically"))?;
            }
            match access {
                Access::Load => clock.record(reads, own),
                Access::Store => *write = own,
                Access::Atomic => clock.record(atomics, own),
            }
            alike.fill(alike[0]);
        }
        Ok(pointer)
    }
}
