//! The GPU's half: PTX instructions.
//!
//! Memory is reached through `asm!` alone. That fixes each access's width and state space, keeps
//! pointers inside struct arguments from turning into generic loads, and makes a race between
//! threads yield an unspecified value instead of undefined behaviour.

use core::arch::{asm, nvptx};
use core::mem::MaybeUninit;

use bytemuck::Pod;

use super::{Register, Shuffle, Update};
use crate::slice::Kind;

unsafe extern "C" {
    #[link_name = "llvm.nvvm.shfl.sync.idx.i32"]
    safe fn shfl_idx(mask: u32, value: u32, lane: u32, clamp: u32) -> u32;
    #[link_name = "llvm.nvvm.shfl.sync.up.i32"]
    safe fn shfl_up(mask: u32, value: u32, delta: u32, clamp: u32) -> u32;
    #[link_name = "llvm.nvvm.shfl.sync.down.i32"]
    safe fn shfl_down(mask: u32, value: u32, delta: u32, clamp: u32) -> u32;
    #[link_name = "llvm.nvvm.shfl.sync.bfly.i32"]
    safe fn shfl_bfly(mask: u32, value: u32, lanes: u32, clamp: u32) -> u32;
    #[link_name = "llvm.nvvm.vote.ballot.sync"]
    safe fn vote_ballot(mask: u32, predicate: bool) -> u32;
    #[link_name = "llvm.nvvm.bar.warp.sync"]
    safe fn bar_warp_sync(mask: u32);
    #[link_name = "llvm.nvvm.prmt"]
    safe fn prmt(low: u32, high: u32, selector: u32) -> u32;
    #[link_name = "llvm.fshr.i32"]
    safe fn fshr(high: u32, low: u32, bits: u32) -> u32;
    #[link_name = "llvm.nvvm.idp4a.u.u"]
    safe fn idp4a(a: u32, b: u32, sum: u32) -> u32;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    trap()
}

#[inline(always)]
fn trap() -> ! {
    // SAFETY: a trap ends the launch, and the host gets an error.
    unsafe { nvptx::trap() }
}

#[inline(always)]
pub fn out_of_bounds(_start: usize, _count: usize, _len: usize) -> ! {
    trap()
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
    unsafe { asm!("// warpline_signature {}; marks 1", const HASH, options(nomem)) }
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
pub fn sync_threads() {
    // SAFETY: a barrier touches no memory.
    unsafe { nvptx::_syncthreads() }
}

#[inline(always)]
pub fn sync_warp() {
    bar_warp_sync(!0);
}

#[inline(always)]
pub fn shuffle(mode: Shuffle, value: u32, operand: u32) -> u32 {
    match mode {
        Shuffle::Index => shfl_idx(!0, value, operand, 31),
        Shuffle::Up => shfl_up(!0, value, operand, 0),
        Shuffle::Down => shfl_down(!0, value, operand, 31),
        Shuffle::Xor => shfl_bfly(!0, value, operand, 31),
    }
}

#[inline(always)]
pub fn ballot(predicate: bool) -> u32 {
    vote_ballot(!0, predicate)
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
pub fn fence() {
    // SAFETY: a fence only orders accesses.
    unsafe { asm!("fence.acq_rel.gpu;") }
}

#[inline(always)]
pub fn yield_now() {
    // SAFETY: the thread only sleeps.
    unsafe { asm!("nanosleep.u32 40;") }
}

/// Runs the instruction `$verb.SPACE$rest`, in which `{at}` is the address.
macro_rules! access {
    ($kind:expr, $address:expr, $verb:literal, $rest:literal, $($operands:tt)*) => {
        match $kind {
            Kind::Shared => asm!(concat!($verb, ".shared", $rest), $($operands)*, at = in(reg32) $address as u32),
            _ => asm!(concat!($verb, ".global", $rest), $($operands)*, at = in(reg64) $address),
        }
    };
}

/// A load, through the read-only cache where nothing can write the memory.
macro_rules! load {
    ($kind:expr, $address:expr, $rest:literal, $($operands:tt)*) => {
        match $kind {
            Kind::ReadOnly => asm!(concat!("ld.global.nc", $rest), $($operands)*, at = in(reg64) $address),
            Kind::Streamed => asm!(concat!("ld.global.cs.nc", $rest), $($operands)*, at = in(reg64) $address),
            _ => access!($kind, $address, "ld", $rest, $($operands)*),
        }
    };
}

/// Loads a `T` in pieces of `width` bytes.
///
/// # Safety
/// The memory is readable, and `width` (1, 2, 4, 8 or 16) divides `address` and the size of `T`.
#[inline(always)]
pub unsafe fn load<T: Pod>(kind: Kind, address: usize, width: usize) -> T {
    let mut value = MaybeUninit::<T>::uninit();
    for piece in 0..size_of::<T>() / width {
        let at = address.wrapping_add(piece * width);
        let (mut w, mut d) = ([0u32; 4], [0u64; 2]);
        let wide = align_of::<T>() == 8 && width >= 8;
        // SAFETY: the caller vouches for `at`. The pieces tile `value`, and are little-endian.
        unsafe {
            match (width, wide) {
                (16, true) => {
                    load!(kind, at, ".v2.b64 {{{}, {}}}, [{at}];", out(reg64) d[0], out(reg64) d[1])
                }
                (_, true) => load!(kind, at, ".b64 {}, [{at}];", out(reg64) d[0]),
                (16, _) => load!(
                    kind, at, ".v4.b32 {{{}, {}, {}, {}}}, [{at}];",
                    out(reg32) w[0], out(reg32) w[1], out(reg32) w[2], out(reg32) w[3]
                ),
                (8, _) => load!(kind, at, ".v2.b32 {{{}, {}}}, [{at}];", out(reg32) w[0], out(reg32) w[1]),
                (4, _) => load!(kind, at, ".b32 {}, [{at}];", out(reg32) w[0]),
                (2, _) => load!(kind, at, ".u16 {}, [{at}];", out(reg32) w[0]),
                _ => load!(kind, at, ".u8 {}, [{at}];", out(reg32) w[0]),
            }
            let from = if wide { d.as_ptr().cast::<u8>() } else { w.as_ptr().cast() };
            from.copy_to_nonoverlapping(value.as_mut_ptr().cast::<u8>().add(piece * width), width);
        }
    }
    // SAFETY: every byte was written, and any bytes are a valid `T`.
    unsafe { value.assume_init() }
}

/// Stores a `T` in pieces of `width` bytes.
///
/// # Safety
/// The memory is writable, and `width` (1, 2, 4, 8 or 16) divides `address` and the size of `T`.
#[inline(always)]
pub unsafe fn store<T: Pod>(kind: Kind, address: usize, width: usize, value: T) {
    for piece in 0..size_of::<T>() / width {
        let at = address.wrapping_add(piece * width);
        let (mut w, mut d) = ([0u32; 4], [0u64; 2]);
        let wide = align_of::<T>() == 8 && width >= 8;
        // SAFETY: the caller vouches for `at`. The pieces tile `value`, which has no padding.
        unsafe {
            let to = if wide { d.as_mut_ptr().cast::<u8>() } else { w.as_mut_ptr().cast() };
            to.copy_from_nonoverlapping((&raw const value).cast::<u8>().add(piece * width), width);
            match (width, wide) {
                (16, true) => {
                    access!(kind, at, "st", ".v2.b64 [{at}], {{{}, {}}};", in(reg64) d[0], in(reg64) d[1])
                }
                (_, true) => access!(kind, at, "st", ".b64 [{at}], {};", in(reg64) d[0]),
                (16, _) => access!(
                    kind, at, "st", ".v4.b32 [{at}], {{{}, {}, {}, {}}};",
                    in(reg32) w[0], in(reg32) w[1], in(reg32) w[2], in(reg32) w[3]
                ),
                (8, _) => {
                    access!(kind, at, "st", ".v2.b32 [{at}], {{{}, {}}};", in(reg32) w[0], in(reg32) w[1])
                }
                (4, _) => access!(kind, at, "st", ".b32 [{at}], {};", in(reg32) w[0]),
                (2, _) => access!(kind, at, "st", ".u16 [{at}], {};", in(reg32) w[0]),
                _ => access!(kind, at, "st", ".u8 [{at}], {};", in(reg32) w[0]),
            }
        }
    }
}

/// Runs an atomic instruction on 4 or 8 bytes, and yields its result.
macro_rules! atomic {
    ($kind:expr, $at:expr, $bytes:expr, $verb:literal, $narrow:literal, $wide:literal $(, $operand:expr)*) => {
        if $bytes == 4 {
            let old: u32;
            access!($kind, $at, $verb, $narrow, out(reg32) old $(, in(reg32) $operand as u32)*);
            u64::from(old)
        } else {
            let old: u64;
            access!($kind, $at, $verb, $wide, out(reg64) old $(, in(reg64) $operand)*);
            old
        }
    };
}

/// # Safety
/// `at` is writable and aligned for `bytes`, which is 4 or 8.
#[inline(always)]
#[rustfmt::skip]
pub unsafe fn atomic_update(kind: Kind, at: usize, bytes: usize, update: Update, operand: u64) -> u64 {
    // SAFETY: the caller vouches for `at`.
    unsafe {
        match update {
            Update::Add => atomic!(kind, at, bytes, "atom", ".add.u32 {}, [{at}], {};", ".add.u64 {}, [{at}], {};", operand),
            Update::Min => atomic!(kind, at, bytes, "atom", ".min.u32 {}, [{at}], {};", ".min.u64 {}, [{at}], {};", operand),
            Update::Max => atomic!(kind, at, bytes, "atom", ".max.u32 {}, [{at}], {};", ".max.u64 {}, [{at}], {};", operand),
            Update::Or => atomic!(kind, at, bytes, "atom", ".or.b32 {}, [{at}], {};", ".or.b64 {}, [{at}], {};", operand),
            Update::Swap => atomic!(kind, at, bytes, "atom", ".exch.b32 {}, [{at}], {};", ".exch.b64 {}, [{at}], {};", operand),
            Update::Replace(old) => atomic!(kind, at, bytes, "atom", ".cas.b32 {}, [{at}], {}, {};", ".cas.b64 {}, [{at}], {}, {};", old, operand),
        }
    }
}

/// # Safety
/// `at` is readable and aligned for `bytes`, which is 4 or 8.
#[inline(always)]
pub unsafe fn atomic_load(kind: Kind, at: usize, bytes: usize) -> u64 {
    // SAFETY: the caller vouches for `at`.
    unsafe { atomic!(kind, at, bytes, "ld.relaxed.gpu", ".b32 {}, [{at}];", ".b64 {}, [{at}];") }
}

/// # Safety
/// `at` is writable and aligned for `bytes`, which is 4 or 8.
#[inline(always)]
pub unsafe fn atomic_store(kind: Kind, at: usize, bytes: usize, value: u64) {
    // SAFETY: the caller vouches for `at`.
    unsafe {
        match bytes {
            4 => access!(kind, at, "st.relaxed.gpu", ".b32 [{at}], {};", in(reg32) value as u32),
            _ => access!(kind, at, "st.relaxed.gpu", ".b64 [{at}], {};", in(reg64) value),
        }
    }
}

/// A strong store at system scope, the only scope that includes the host.
///
/// # Safety
/// `at` is writable global memory, aligned for `bytes`, which is 1, 2, 4 or 8.
#[inline(always)]
pub unsafe fn system_store(at: usize, bytes: usize, value: u64) {
    // SAFETY: the caller vouches for `at`.
    unsafe {
        match bytes {
            1 => asm!("st.relaxed.sys.global.u8 [{}], {};", in(reg64) at, in(reg32) value as u32),
            2 => asm!("st.relaxed.sys.global.u16 [{}], {};", in(reg64) at, in(reg32) value as u32),
            4 => asm!("st.relaxed.sys.global.b32 [{}], {};", in(reg64) at, in(reg32) value as u32),
            _ => asm!("st.relaxed.sys.global.b64 [{}], {};", in(reg64) at, in(reg64) value),
        }
    }
}
