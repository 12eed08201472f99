//! What runs a kernel on the host, as the running thread sees it.

use core::any::TypeId;
use core::cell::Cell;
use core::fmt::Arguments;
use core::panic::Location;
use core::ptr::NonNull;

use crate::slice::Kind;

/// A place in a kernel's source.
pub type Site = &'static Location<'static>;

/// Where a thread is in its launch.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    /// The thread's index in its block.
    pub thread: [u32; 3],
    /// The block's index in the grid.
    pub block: [u32; 3],
    /// The size of a block.
    pub block_dim: [u32; 3],
    /// The size of the grid.
    pub grid_dim: [u32; 3],
}

/// What a thread does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// A plain read.
    Load,
    /// A plain write.
    Store,
    /// An atomic read, write or both.
    Atomic,
}

/// The threads that a barrier or an exchange waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Party {
    /// Every thread of the block or warp, at this same call.
    All,
    /// The threads that have not returned. In a warp, those of this mask, at any call that has it.
    Running(u32),
    /// The lanes that happen to be at this same call.
    Converged,
}

/// What the lanes of a warp brought to an exchange.
#[derive(Clone, Copy)]
pub struct Exchanged {
    /// A bit for each lane that took part. The other lanes' values mean nothing.
    pub lanes: u32,
    /// Each lane's value.
    pub values: [u32; 32],
}

/// The emulator, or one worker of the CPU device.
///
/// # Safety
/// `memory` returns a pointer that is valid and aligned for that access, and `shared_pointer` one to a
/// block's own memory.
pub unsafe trait Machine {
    /// Waits for the rest of the block, and returns the number of threads that voted.
    fn barrier(&self, party: Party, vote: bool, site: Site) -> u32;
    /// Waits for the rest of the warp.
    fn exchange(&self, party: Party, value: u32, orders_memory: bool, site: Site) -> Exchanged;
    /// Lets other threads and blocks run.
    fn yield_now(&self);
    /// The address of the shared array with this identity, size and alignment.
    fn shared_array(&self, id: TypeId, bytes: usize, align: usize) -> usize;
    /// The bytes of dynamic shared memory, whose address is 0, and of all shared memory used so far.
    fn shared_bytes(&self) -> (usize, usize);
    /// Where the shared memory at `address` is, for accesses that nothing checks.
    fn shared_pointer(&self, address: usize) -> *mut u8;
    /// Checks an access, and returns where its bytes are.
    fn memory(&self, kind: Kind, access: Access, address: usize, bytes: usize, align: usize) -> *mut u8;
    /// Fails the launch.
    fn fail(&self, message: Arguments) -> !;
}

/// What a kernel reads too often to ask its machine for.
#[derive(Clone)]
struct Running {
    machine: Cell<Option<NonNull<dyn Machine>>>,
    is_native: Cell<bool>,
    thread: [Cell<u32>; 3],
    /// The block's index, the block's size and the grid's size.
    rest: Cell<[[u32; 3]; 3]>,
    threads_left: Cell<u32>,
}

std::thread_local! {
    static RUNNING: Running = const {
        Running {
            machine: Cell::new(None),
            is_native: Cell::new(false),
            thread: [const { Cell::new(0) }; 3],
            rest: Cell::new([[0; 3]; 3]),
            threads_left: Cell::new(0),
        }
    };
}

/// Runs `body` with `machine` behind this crate's functions.
///
/// # Safety
/// With `is_native`, spans of global memory are used without asking the machine. They must then be valid.
pub unsafe fn with_machine<R>(
    machine: &(dyn Machine + 'static),
    is_native: bool,
    body: impl FnOnce() -> R,
) -> R {
    struct Restore(Running);
    impl Drop for Restore {
        fn drop(&mut self) {
            let Running { machine, is_native, thread, rest, threads_left } = &self.0;
            let [block, block_dim, grid_dim] = rest.get();
            let thread = thread.each_ref().map(Cell::get);
            switch_to(Position { thread, block, block_dim, grid_dim }, threads_left.get());
            set_machine(machine.get(), is_native.get());
        }
    }
    let _restore = Restore(RUNNING.with(Running::clone));
    set_machine(Some(NonNull::from(machine)), is_native);
    body()
}

fn set_machine(machine: Option<NonNull<dyn Machine>>, is_native: bool) {
    RUNNING.with(|running| (running.machine.set(machine), running.is_native.set(is_native)));
}

/// Says which thread runs next, and how many of those after it may follow on the same stack.
#[inline]
pub fn switch_to(position: Position, threads_left: u32) {
    RUNNING.with(|running| {
        running.thread.iter().zip(position.thread).for_each(|(axis, index)| axis.set(index));
        running.rest.set([position.block, position.block_dim, position.grid_dim]);
        running.threads_left.set(threads_left);
    });
}

/// How many more threads may follow the running one.
#[inline]
pub fn threads_left() -> u32 {
    RUNNING.with(|running| running.threads_left.get())
}

/// Moves on to the block's next thread, if that may follow. A kernel's host code is a loop over this, so
/// that a thread costs no call.
#[inline]
pub fn next_thread() -> bool {
    RUNNING.with(|running| {
        let Some(left) = running.threads_left.get().checked_sub(1) else { return false };
        running.threads_left.set(left);
        let ([x, y, z], [_, [width, height, _], _]) = (&running.thread, running.rest.get());
        x.set(x.get() + 1);
        if x.get() == width {
            x.set(0);
            y.set((y.get() + 1) % height);
            z.set(z.get() + u32::from(y.get() == 0));
        }
        true
    })
}

#[inline]
pub fn register(register: crate::arch::Register, axis: usize) -> u32 {
    machine();
    RUNNING.with(|running| match register as usize {
        0 => running.thread[axis].get(),
        other => running.rest.get()[other - 1][axis],
    })
}

#[inline]
pub(crate) fn is_native() -> bool {
    RUNNING.with(|running| running.is_native.get())
}

#[inline]
pub(super) fn try_machine<'a>() -> Option<&'a dyn Machine> {
    // SAFETY: the pointer is set only while `with_machine` borrows the machine, and the callers keep the
    // reference for one call.
    RUNNING.with(|running| running.machine.get()).map(|machine| unsafe { machine.as_ref() })
}

#[inline]
pub(super) fn machine<'a>() -> &'a dyn Machine {
    try_machine().expect("device code runs only inside a kernel: start one with `Device::launch`")
}
