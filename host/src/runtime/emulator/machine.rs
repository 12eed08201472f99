//! What a running thread's calls into `warpline-device` do.

use std::any::TypeId;
use std::cell::{Cell, RefCell, RefMut};
use std::fmt::Arguments;

use corosensei::Yielder;
use warpline_device::internal::{Access, Kind, Machine, Position, Region, Site};

use super::coordinates;
use super::shared::SharedMemory;
use crate::runtime::shape::Shape;

/// Why a thread hands control back.
pub(super) enum Pause {
    Barrier(Site),
    Exchange { value: u32, orders_memory: bool, site: Site },
    Spin,
    Fault(String),
}

/// What the threads of a running block share. The next block takes the seat when this one ends.
pub(super) struct Seat {
    pub shared: SharedMemory,
    /// Each warp's last exchange. It stays until all its lanes have read it and met again.
    ///
    /// A vector, because LLVM takes most of a minute to compile the filling of a nested array.
    pub lanes: Vec<[Option<u32>; 32]>,
}

pub(super) struct Emulation {
    pub shape: Shape,
    regions: Vec<Region>,
    seats: Vec<RefCell<Seat>>,
    position: Cell<Position>,
    /// The running thread's seat and rank.
    running: Cell<(usize, usize)>,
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
    /// While this exists, `regions` are host memory that it may read, and write where they say so.
    pub unsafe fn new(shape: Shape, regions: Vec<Region>, seats: usize) -> Self {
        let seat =
            |_| RefCell::new(Seat { shared: SharedMemory::new(shape.block), lanes: vec![[None; 32]; 32] });
        let (position, running) = Default::default();
        Self {
            shape,
            regions,
            seats: (0..seats).map(seat).collect(),
            position,
            running,
            yielder: Cell::new(std::ptr::null()),
            started_while_panicking: std::thread::panicking(),
        }
    }

    pub fn seat(&self, seat: usize) -> RefMut<'_, Seat> {
        self.seats[seat].borrow_mut()
    }

    /// Says which thread is about to be resumed.
    pub fn switch_to(&self, seat: usize, block: [u32; 3], rank: usize) {
        let Shape { grid: grid_dim, block: block_dim } = self.shape;
        self.position.set(Position {
            thread: coordinates(rank as u64, block_dim),
            block,
            block_dim,
            grid_dim,
        });
        self.running.set((seat, rank));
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
        if self.regions.iter().any(holds) {
            return Ok(std::ptr::with_exposed_provenance_mut(address));
        }
        let verb = if access == Access::Load { "read" } else { "write" };
        Err(format!("{bytes} bytes at {address:#x} are out of bounds of every argument that it may {verb}"))
    }
}

// SAFETY: `memory` returns only pointers into a region or the block's shared memory, and the whole
// launch runs on one OS thread.
unsafe impl Machine for Emulation {
    fn position(&self) -> Position {
        self.position.get()
    }

    fn barrier(&self, site: Site) {
        self.pause(Pause::Barrier(site));
    }

    fn exchange(&self, value: u32, orders_memory: bool, site: Site) -> [Option<u32>; 32] {
        self.pause(Pause::Exchange { value, orders_memory, site });
        let (seat, rank) = self.running.get();
        self.seat(seat).lanes[rank / 32]
    }

    fn yield_now(&self) {
        self.pause(Pause::Spin);
    }

    fn shared_array(&self, id: TypeId, bytes: usize) -> usize {
        let address = self.seat(self.running.get().0).shared.array(id, bytes);
        address.unwrap_or_else(|message| self.fail(format_args!("{message}")))
    }

    fn memory(&self, kind: Kind, access: Access, address: usize, bytes: usize, align: usize) -> *mut u8 {
        if address & (align - 1) != 0 {
            self.fail(format_args!("an access of {align} bytes at {address:#x} is misaligned"));
        }
        let (seat, rank) = self.running.get();
        let pointer = match kind {
            Kind::Shared => self.seat(seat).shared.access(rank, access, address, bytes),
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
