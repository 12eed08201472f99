//! The host's half: hooks into the emulator and the CPU device, which live in the `warpline` crate.

mod atomic;
mod machine;
mod memory;
mod sync;

use core::any::TypeId;
use core::fmt::Arguments;
use core::panic::Location;

use self::machine::{machine, try_machine};
pub use self::{atomic::*, machine::*, memory::*, sync::*};
use super::OutOfBounds;

#[cold]
#[track_caller]
pub fn out_of_bounds(start: usize, count: usize, len: usize) -> ! {
    machine().fail(format_args!("{}, at {}", OutOfBounds { start, count, len }, Location::caller()))
}

/// Fails the launch, or panics outside a kernel.
#[cold]
#[track_caller]
pub fn fail_at(file: &core::ffi::CStr, line: u32, message: Arguments) -> ! {
    match try_machine() {
        Some(machine) => machine.fail(format_args!("{message}, at {}:{line}", file.to_string_lossy())),
        None => panic!("{message}"),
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
    machine().shared_array(TypeId::of::<Site>(), size_of::<Array>(), 16)
}

/// The running block's copy of the shared static that `Site` stands for.
pub fn shared_static<Site: 'static, T>() -> *mut T {
    let address = machine().shared_array(TypeId::of::<Site>(), size_of::<T>(), align_of::<T>());
    machine().shared_pointer(address).cast()
}

pub fn dynamic_shared_address() -> usize {
    0
}

pub fn dynamic_shared_pointer() -> *mut u8 {
    machine().shared_pointer(0)
}

pub fn dynamic_shared_bytes() -> u32 {
    machine().shared_bytes().0 as u32
}

pub fn total_shared_bytes() -> u32 {
    machine().shared_bytes().1 as u32
}

/// Nanoseconds stand in for cycles.
pub fn clock() -> u64 {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed().as_nanos() as u64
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

pub fn opaque(value: usize) -> usize {
    value
}

#[inline]
pub fn opaque_32(value: u32) -> u32 {
    value
}

pub fn multiprocessors() -> usize {
    1
}
