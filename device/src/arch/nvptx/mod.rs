//! The GPU's half: PTX instructions.

mod atomic;
mod failure;
mod memory;
mod pointer;
mod sync;

use core::arch::{asm, nvptx};

pub use self::{atomic::*, failure::*, memory::*, pointer::*, sync::*};
use super::Register;

unsafe extern "C" {
    #[link_name = "llvm.nvvm.prmt"]
    safe fn prmt(low: u32, high: u32, selector: u32) -> u32;
    #[link_name = "llvm.fshr.i32"]
    safe fn fshr(high: u32, low: u32, bits: u32) -> u32;
    #[link_name = "llvm.nvvm.idp4a.u.u"]
    safe fn idp4a(a: u32, b: u32, sum: u32) -> u32;
}

#[inline(always)]
pub fn register(register: Register, axis: usize) -> u32 {
    // SAFETY: these read special registers, which every thread has.
    let value = unsafe {
        match register {
            Register::ThreadIdx => [nvptx::_thread_idx_x(), nvptx::_thread_idx_y(), nvptx::_thread_idx_z()],
            Register::BlockIdx => [nvptx::_block_idx_x(), nvptx::_block_idx_y(), nvptx::_block_idx_z()],
            Register::BlockDim => [nvptx::_block_dim_x(), nvptx::_block_dim_y(), nvptx::_block_dim_z()],
            Register::GridDim => [nvptx::_grid_dim_x(), nvptx::_grid_dim_y(), nvptx::_grid_dim_z()],
        }
    };
    value[axis] as u32
}

/// Leaves a mark that `warpline-builder` turns into the entry's limits on threads and registers.
#[inline(always)]
pub fn launch_bounds<const THREADS: u32, const BLOCKS: u32>() {
    // SAFETY: the text is a comment.
    unsafe { asm!("// warpline_bounds {} {}", const THREADS, const BLOCKS, options(nomem)) }
}

/// Leaves a mark by which the host knows the entry's declaration.
///
/// It ends in the version of all marks in this file, which `warpline-builder` must share.
#[inline(always)]
pub fn signature<const HASH: u64>() {
    // SAFETY: the text is a comment.
    unsafe { asm!("// warpline_signature {}; marks 2", const HASH, options(nomem)) }
}

/// The address of a shared array, which `warpline-builder` declares on seeing its name.
#[inline(always)]
pub fn shared_address<Site, Array>() -> usize {
    /// Exists for its symbol, which differs for each `Site`. The builder removes it.
    #[allow(clippy::extra_unused_type_parameters)]
    fn warpline_site<Site>() {}
    let address: u32;
    // SAFETY: this only takes an address.
    unsafe {
        asm!(
            "mov.u32 {}, warpline_shared_{}_{};",
            out(reg32) address, sym warpline_site::<Site>, const size_of::<Array>(),
            options(pure, nomem)
        );
    }
    address as usize
}

#[inline(always)]
pub fn byte_permute(low: u32, high: u32, selector: u32) -> u32 {
    prmt(low, high, selector)
}

#[inline(always)]
pub fn funnel_shift_right(low: u32, high: u32, bits: u32) -> u32 {
    fshr(high, low, bits)
}

#[inline(always)]
pub fn dot4(a: u32, b: u32, sum: u32) -> u32 {
    idp4a(a, b, sum)
}

/// Keeps both compilers from unrolling the loop whose body starts by passing its counter through here.
///
/// `warpline-builder` moves the pragma to the start of the loop, where PTX wants it.
#[inline(always)]
pub fn keep_rolled(mut counter: u32) -> u32 {
    // SAFETY: there is no instruction.
    unsafe { asm!(".pragma \"nounroll\"; // {}", inout(reg32) counter, options(nomem)) };
    counter
}

/// Hides where `value` came from, so that nothing which depends on it is worked out earlier and kept in registers.
#[inline(always)]
pub fn opaque(mut value: usize) -> usize {
    // SAFETY: there is no instruction.
    unsafe { asm!("// {}", inout(reg64) value, options(nomem)) };
    value
}

/// [`opaque`] for 32 bits.
#[inline(always)]
pub fn opaque_32(mut value: u32) -> u32 {
    // SAFETY: there is no instruction.
    unsafe { asm!("// {}", inout(reg32) value, options(nomem)) };
    value
}

/// The number of multiprocessors, or a little more.
#[inline(always)]
pub fn multiprocessors() -> usize {
    let count: u32;
    // SAFETY: this reads a special register.
    unsafe { asm!("mov.u32 {}, %nsmid;", out(reg32) count, options(pure, nomem)) };
    count as usize
}

/// Starts to bring the line at a global address into the second-level cache.
///
/// # Safety
/// The memory is readable.
#[inline(always)]
pub unsafe fn prefetch(address: usize) {
    // SAFETY: the caller vouches for the address, and nothing is written.
    unsafe { asm!("prefetch.global.L2 [{}];", in(reg64) address) }
}

#[inline(always)]
pub fn dynamic_shared_bytes() -> u32 {
    let bytes;
    // SAFETY: this reads a special register.
    unsafe { asm!("mov.u32 {}, %dynamic_smem_size;", out(reg32) bytes, options(pure, nomem)) };
    bytes
}

#[inline(always)]
pub fn total_shared_bytes() -> u32 {
    let bytes;
    // SAFETY: this reads a special register.
    unsafe { asm!("mov.u32 {}, %total_smem_size;", out(reg32) bytes, options(pure, nomem)) };
    bytes
}

/// The multiprocessor's count of cycles.
#[inline(always)]
pub fn clock() -> u64 {
    let cycles;
    // SAFETY: this reads a special register.
    unsafe { asm!("mov.u64 {}, %clock64;", out(reg64) cycles) };
    cycles
}

#[inline(always)]
pub fn breakpoint() {
    // SAFETY: the thread only stops.
    unsafe { asm!("brkpt;") }
}

#[inline(always)]
pub fn profiler_event<const EVENT: u32>() {
    // SAFETY: only a profiler sees this.
    unsafe { asm!("pmevent {};", const EVENT, options(nomem)) }
}
