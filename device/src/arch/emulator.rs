//! The host's half: hooks into the emulator, which lives in the `warpline` crate.

use core::any::TypeId;
use core::cell::Cell;
use core::fmt::Arguments;
use core::panic::Location;
use core::ptr::NonNull;

use bytemuck::Pod;

use super::{Register, Shuffle, Update};
use crate::slice::Kind;

/// A place in a kernel's source.
pub type Site = &'static Location<'static>;

/// Where a thread is in its launch.
#[derive(Clone, Copy, Debug, Default)]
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

/// The emulator, as the running thread sees it.
///
/// # Safety
/// `memory` returns a pointer that is valid for that access, and that no other OS thread uses.
pub unsafe trait Machine {
    /// Where the running thread is.
    fn position(&self) -> Position;
    /// Waits for the rest of the block.
    fn barrier(&self, site: Site);
    /// Waits for the rest of the warp, and returns each lane's value (`None` if there is no such lane).
    fn exchange(&self, value: u32, orders_memory: bool, site: Site) -> [Option<u32>; 32];
    /// Lets other threads and blocks run.
    fn yield_now(&self);
    /// The address of the shared array with this identity and size.
    fn shared_array(&self, id: TypeId, bytes: usize) -> usize;
    /// Checks an access, and returns where its bytes are.
    fn memory(&self, kind: Kind, access: Access, address: usize, bytes: usize, align: usize) -> *mut u8;
    /// Fails the launch.
    fn fail(&self, message: Arguments) -> !;
}

std::thread_local! {
    static MACHINE: Cell<Option<NonNull<dyn Machine>>> = const { Cell::new(None) };
}

/// Runs `body` with `machine` behind this crate's functions.
pub fn with_machine<R>(machine: &(dyn Machine + 'static), body: impl FnOnce() -> R) -> R {
    struct Restore(Option<NonNull<dyn Machine>>);
    impl Drop for Restore {
        fn drop(&mut self) {
            MACHINE.set(self.0);
        }
    }
    let _restore = Restore(MACHINE.replace(Some(NonNull::from(machine))));
    body()
}

fn machine<'a>() -> &'a dyn Machine {
    let machine =
        MACHINE.get().expect("device code runs only inside a kernel: start one with `Device::launch`");
    // SAFETY: the pointer is set only while `with_machine` borrows the machine, and the callers
    // below keep the reference for one call.
    unsafe { machine.as_ref() }
}

#[cold]
#[track_caller]
pub fn out_of_bounds(start: usize, count: usize, len: usize) -> ! {
    let site = Location::caller();
    match count {
        1 => machine().fail(format_args!("index {start} is out of bounds for length {len}, at {site}")),
        // A range that ends before it starts.
        _ if start.checked_add(count).is_none() => machine().fail(format_args!(
            "the range {start}..{} is out of bounds for length {len}, at {site}",
            start.wrapping_add(count)
        )),
        _ => machine().fail(format_args!(
            "{count} elements from index {start} are out of bounds for length {len}, at {site}"
        )),
    }
}

pub fn register(register: Register, axis: usize) -> u32 {
    let position = machine().position();
    match register {
        Register::ThreadIdx => position.thread[axis],
        Register::BlockIdx => position.block[axis],
        Register::BlockDim => position.block_dim[axis],
        Register::GridDim => position.grid_dim[axis],
    }
}

pub fn launch_bounds<const THREADS: u32, const BLOCKS: u32>() {
    let threads = crate::thread::block_size();
    if threads > THREADS {
        machine()
            .fail(format_args!("the block has {threads} threads, but the launch bounds allow {THREADS}"));
    }
}

pub fn signature<const HASH: u64>() {}

pub fn shared_address<Site: 'static, Array>() -> usize {
    machine().shared_array(TypeId::of::<Site>(), size_of::<Array>())
}

#[track_caller]
pub fn sync_threads() {
    machine().barrier(Location::caller());
}

#[track_caller]
pub fn sync_warp() {
    machine().exchange(0, true, Location::caller());
}

#[track_caller]
pub fn shuffle(mode: Shuffle, value: u32, operand: u32) -> u32 {
    let lanes = machine().exchange(value, false, Location::caller());
    let (lane, operand) = (crate::warp::lane_id(), operand % 32);
    let source = match mode {
        Shuffle::Index => operand,
        Shuffle::Up => lane.wrapping_sub(operand),
        Shuffle::Down => lane + operand,
        Shuffle::Xor => lane ^ operand,
    };
    // On a GPU, a lane that the block lacks gives an unspecified value.
    lanes.get(source as usize).map_or(value, |found| found.unwrap_or(0xFBFB_FBFB))
}

#[track_caller]
pub fn ballot(predicate: bool) -> u32 {
    let lanes = machine().exchange(predicate.into(), false, Location::caller());
    lanes.iter().rev().fold(0, |mask, lane| mask << 1 | lane.unwrap_or(0))
}

#[inline]
pub fn byte_permute(low: u32, high: u32, selector: u32) -> u32 {
    let bytes = (u64::from(high) << 32 | u64::from(low)).to_le_bytes();
    u32::from_le_bytes([0, 4, 8, 12].map(|shift| bytes[(selector >> shift & 7) as usize]))
}

#[inline]
pub fn funnel_shift_right(low: u32, high: u32, bits: u32) -> u32 {
    ((u64::from(high) << 32 | u64::from(low)) >> (bits % 32)) as u32
}

#[inline]
pub fn dot4(a: u32, b: u32, sum: u32) -> u32 {
    let pairs = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
    pairs.fold(sum, |sum, (a, b)| sum.wrapping_add(u32::from(a) * u32::from(b)))
}

#[inline]
pub fn keep_rolled(counter: u32) -> u32 {
    counter
}

pub fn multiprocessors() -> usize {
    1
}

/// # Safety
/// As for [`load`].
pub unsafe fn prefetch(address: usize) {
    machine().memory(Kind::ReadOnly, Access::Load, address, 1, 1);
}

/// One OS thread runs the whole launch, so accesses are in order already.
pub fn fence() {}

pub fn yield_now() {
    machine().yield_now();
}

/// # Safety
/// None here, where every access is checked; the GPU's half has the rules.
#[inline(never)]
pub unsafe fn load<T: Pod>(kind: Kind, address: usize, width: usize) -> T {
    let memory = machine().memory(kind, Access::Load, address, size_of::<T>(), width);
    // SAFETY: the machine vouches for the pointer, and any bytes are a valid `T`.
    unsafe { memory.cast::<T>().read_unaligned() }
}

/// # Safety
/// As for [`load`].
#[inline(never)]
pub unsafe fn store<T: Pod>(kind: Kind, address: usize, width: usize, value: T) {
    let memory = machine().memory(kind, Access::Store, address, size_of::<T>(), width);
    // SAFETY: the machine vouches for the pointer.
    unsafe { memory.cast::<T>().write_unaligned(value) }
}

/// # Safety
/// As for [`load`].
pub unsafe fn atomic_update(kind: Kind, at: usize, bytes: usize, update: Update, operand: u64) -> u64 {
    let memory = machine().memory(kind, Access::Atomic, at, bytes, bytes);
    // SAFETY: the machine vouches for the pointer, and nothing else runs until this returns.
    let memory = unsafe { core::slice::from_raw_parts_mut(memory, bytes) };
    let old = memory.iter().rev().fold(0, |old, &byte| old << 8 | u64::from(byte));
    let new = match update {
        Update::Add => old.wrapping_add(operand),
        Update::Min => old.min(operand),
        Update::Max => old.max(operand),
        Update::Or => old | operand,
        Update::Swap => operand,
        Update::Replace(expected) if old == expected => operand,
        Update::Replace(_) => old,
    };
    memory.copy_from_slice(&new.to_le_bytes()[..bytes]);
    old
}

/// # Safety
/// As for [`load`].
pub unsafe fn atomic_load(kind: Kind, at: usize, bytes: usize) -> u64 {
    // SAFETY: the access is checked.
    unsafe { atomic_update(kind, at, bytes, Update::Or, 0) }
}

/// # Safety
/// As for [`load`].
pub unsafe fn atomic_store(kind: Kind, at: usize, bytes: usize, value: u64) {
    // SAFETY: the access is checked.
    unsafe { atomic_update(kind, at, bytes, Update::Swap, value) };
}

/// # Safety
/// As for [`load`].
pub unsafe fn system_store(at: usize, bytes: usize, value: u64) {
    // SAFETY: the access is checked.
    unsafe { atomic_store(Kind::Global, at, bytes, value) };
}
