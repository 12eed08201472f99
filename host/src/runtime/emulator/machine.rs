//! What a running thread's calls into `warpline-device` do.

use std::any::TypeId;
use std::cell::{Cell, RefCell, RefMut};
use std::fmt::Arguments;

use corosensei::Yielder;
use warpline_device::internal::{self, Access, Exchanged, Kind, Machine, Party, Position, Region, Site};
use warpline_device::thread::block_rank;

use super::coordinates;
use super::shared::SharedMemory;
use crate::runtime::shape::Shape;

/// A call at which a thread waits for others.
#[derive(Clone, Copy)]
pub(super) struct Meeting {
    pub party: Party,
    pub site: Site,
}

/// Why a thread hands control back.
pub(super) enum Pause {
    Barrier { meeting: Meeting, vote: bool },
    Exchange { meeting: Meeting, value: u32, orders_memory: bool },
    Spin,
    Fault(String),
}

/// What the threads of a running block share. The next block takes the seat when this one ends.
pub(super) struct Seat {
    pub shared: SharedMemory,
    /// The votes at the last barrier.
    pub votes: u32,
    /// For each thread, its value at its last exchange, and the lanes that it met there. Every lane reads them
    /// before the next exchange completes.
    pub values: Vec<u32>,
    pub lanes: Vec<u32>,
}

/// The machine behind the blocks that one host thread runs.
pub(super) struct Emulation {
    pub shape: Shape,
    /// The memory that a kernel may use. The CPU device checks neither this nor races.
    regions: Option<Vec<Region>>,
    seats: Vec<RefCell<Seat>>,
    /// The running thread's seat.
    seat: Cell<usize>,
    /// The running thread's, and null while none runs.
    yielder: Cell<*const Yielder<(), Pause>>,
    started_while_panicking: bool,
}

/// Sets the yielder when dropped, because a thread may end or be resumed by being unwound.
struct SetYielder<'a>(&'a Emulation, *const Yielder<(), Pause>);

impl Drop for SetYielder<'_> {
    fn drop(&mut self) {
        self.0.yielder.set(self.1);
    }
}

impl Emulation {
    /// # Safety
    /// While this exists, the memory of the kernel's parameters is host memory that it may use as their types
    /// say. `regions`, if given, lists that memory.
    pub unsafe fn new(shape: Shape, regions: Option<Vec<Region>>, seats: usize) -> Self {
        let words = vec![0; shape.threads().next_multiple_of(32)];
        let seat = |_| {
            let shared = SharedMemory::new(shape, regions.is_some());
            RefCell::new(Seat { shared, votes: 0, values: words.clone(), lanes: words.clone() })
        };
        Self {
            shape,
            seats: (0..seats).map(seat).collect(),
            regions,
            seat: Cell::new(0),
            yielder: Cell::new(std::ptr::null()),
            started_while_panicking: std::thread::panicking(),
        }
    }

    /// Runs `schedule` with this machine behind the functions of `warpline-device`.
    pub fn install<R>(&self, schedule: impl FnOnce() -> R) -> R {
        // SAFETY: whoever made this vouched for the kernel's memory.
        unsafe { internal::with_machine(self, self.regions.is_none(), schedule) }
    }

    pub fn seat(&self, seat: usize) -> RefMut<'_, Seat> {
        self.seats[seat].borrow_mut()
    }

    fn own_seat(&self) -> RefMut<'_, Seat> {
        self.seat(self.seat.get())
    }

    /// Says which thread is about to be resumed, and how many may follow it if it returns.
    pub fn switch_to(&self, seat: usize, block: [u32; 3], rank: usize, followers: usize) {
        let Shape { grid: grid_dim, block: block_dim, .. } = self.shape;
        let thread = coordinates(rank as u64, block_dim);
        internal::switch_to(Position { thread, block, block_dim, grid_dim }, followers as u32);
        self.seat.set(seat);
    }

    /// The body of a thread's coroutine.
    pub fn run(&self, yielder: &Yielder<(), Pause>, thread: &dyn Fn()) {
        let _at_the_end = SetYielder(self, self.yielder.replace(yielder));
        thread();
    }

    fn pause(&self, pause: Pause) {
        let own = SetYielder(self, self.yielder.replace(std::ptr::null()));
        // A destructor has no one left to wait for, whether it runs as its thread unwinds or afterwards.
        if own.1.is_null() || std::thread::panicking() && !self.started_while_panicking {
            return;
        }
        // SAFETY: the pointer is set only while its thread runs, so this is that thread.
        unsafe { &*own.1 }.suspend(pause);
    }

    fn global(&self, access: Access, address: usize, bytes: usize) -> Result<*mut u8, String> {
        let holds = |region: &Region| {
            let offset = address.wrapping_sub(region.address);
            offset <= region.bytes
                && bytes <= region.bytes - offset
                && (region.writable || access == Access::Load)
        };
        if self.regions.as_ref().is_none_or(|regions| regions.iter().any(holds)) {
            return Ok(std::ptr::with_exposed_provenance_mut(address));
        }
        let verb = if access == Access::Load { "read" } else { "write" };
        Err(format!("{bytes} bytes at {address:#x} are out of bounds of every argument that it may {verb}"))
    }
}

// SAFETY: `memory` returns only aligned pointers, into the parameters' memory or the block's shared memory.
unsafe impl Machine for Emulation {
    fn barrier(&self, party: Party, vote: bool, site: Site) -> u32 {
        self.pause(Pause::Barrier { meeting: Meeting { party, site }, vote });
        self.own_seat().votes
    }

    fn exchange(&self, party: Party, value: u32, orders_memory: bool, site: Site) -> Exchanged {
        let rank = block_rank() as usize;
        if let Party::Running(mask) = party
            && mask >> (rank % 32) & 1 == 0
        {
            self.fail(format_args!(
                "its own lane, {}, is not in the mask {mask:#010x}, at {site}",
                rank % 32
            ));
        }
        self.pause(Pause::Exchange { meeting: Meeting { party, site }, value, orders_memory });
        let seat = self.own_seat();
        Exchanged { lanes: seat.lanes[rank], values: seat.values.as_chunks().0[rank / 32] }
    }

    fn yield_now(&self) {
        self.pause(Pause::Spin);
    }

    fn shared_array(&self, id: TypeId, bytes: usize, align: usize) -> usize {
        let address = self.own_seat().shared.array(id, bytes, align);
        address.unwrap_or_else(|message| self.fail(format_args!("{message}")))
    }

    fn shared_bytes(&self) -> (usize, usize) {
        (self.shape.shared_bytes as usize, self.own_seat().shared.used())
    }

    fn shared_pointer(&self, address: usize) -> *mut u8 {
        self.own_seat().shared.pointer(address)
    }

    fn memory(&self, kind: Kind, access: Access, address: usize, bytes: usize, align: usize) -> *mut u8 {
        if address & (align - 1) != 0 {
            self.fail(format_args!("an access of {align} bytes at {address:#x} is misaligned"));
        }
        let pointer = match kind {
            Kind::Shared => self.own_seat().shared.access(access, address, bytes),
            _ => self.global(access, address, bytes),
        };
        pointer.unwrap_or_else(|message| self.fail(format_args!("{message}")))
    }

    fn fail(&self, message: Arguments) -> ! {
        self.pause(Pause::Fault(message.to_string()));
        // A thread that failed is unwound, not resumed, so only a destructor gets here.
        std::panic::resume_unwind(Box::new(message.to_string()))
    }
}
